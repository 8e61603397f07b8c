//! All integration tests, in one binary so that it is linked once.

mod baselines;
mod bench;
mod card;
mod cli;
mod exports;
mod folders;
mod known;
mod levels;
mod limits;
mod links;
mod maps;
mod models;
mod profiles;
mod questions;
mod refresh;
mod strangers;
mod support;
mod walks;
