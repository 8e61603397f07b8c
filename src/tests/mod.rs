//! Tests of the private modules. Those of the binary and the public face are in `tests/suite`.
