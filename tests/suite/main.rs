//! All integration tests, in one binary so that it is linked once.

mod bench;
mod cli;
mod clustering;
mod columns;
mod exports;
mod folders;
mod formats;
mod fused;
mod limits;
mod matrices;
mod metrics;
mod reading;
mod shaders;
mod support;
mod training;
mod walks;
mod weighting;
