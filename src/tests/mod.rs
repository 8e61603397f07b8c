//! Tests of the private modules. Those of the binary and the public face are in `tests/suite`.

mod compute;
mod front;
mod model;
pub mod support;
