//! Reading, and the measures.
