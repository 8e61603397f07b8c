//! The numerical stages and their back ends.

mod operations;
