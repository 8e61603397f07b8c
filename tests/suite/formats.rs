//! Formats that hold a whole graph, and Parquet.
