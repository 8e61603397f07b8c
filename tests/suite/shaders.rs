//! The training shaders against the reference. These tests fail if there is no adapter.
