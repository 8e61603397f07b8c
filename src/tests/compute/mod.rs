//! The numerical stages and their back ends.

mod baselines;
mod clustering;
mod factor;
mod operations;
mod shaders;
mod som;
mod training;
mod validation;
mod views;
mod walks;
mod weighting;
