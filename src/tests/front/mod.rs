//! Reading, messages, and the measures.

mod columns;
mod damage;
mod folders;
mod formats;
mod matrices;
mod metrics;
mod reading;
