//! Delimited text: its dialects, the cleaning rules, and bad input.
