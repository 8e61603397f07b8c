//! Methods, profiles and saved models.

mod changes;
mod exports;
mod fused;
mod maps;
mod profiles;
