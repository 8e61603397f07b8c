//! Methods, profiles and saved models.

mod awkward;
mod budget;
mod changes;
mod exports;
mod fused;
mod invariances;
mod maps;
mod optimiser;
mod profiles;
mod sources;
mod verdicts;
