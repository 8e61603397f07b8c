//! Methods, profiles and saved models.

mod awkward;
mod changes;
mod exports;
mod fused;
mod maps;
mod optimiser;
mod profiles;
