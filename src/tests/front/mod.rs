//! Reading, messages, and the measures.

mod columns;
mod damage;
mod folders;
mod formats;
mod matrices;
mod memory;
mod messages;
mod metrics;
mod reading;
mod text;
mod two_mode;
