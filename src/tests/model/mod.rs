//! Methods, profiles and saved models.

mod awkward;
mod budget;
mod changes;
mod exports;
mod fused;
mod maps;
mod optimiser;
mod profiles;
