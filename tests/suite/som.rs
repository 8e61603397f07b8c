//! The self-organising map's algorithms, against their definitions.
