//! k-medoids, and clustering from end to end.
