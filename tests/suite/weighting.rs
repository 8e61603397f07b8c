//! Similarities and alias tables.
