//! The algorithm itself, and the CPU path against the reference.
