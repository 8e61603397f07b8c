//! The types of node columns.
