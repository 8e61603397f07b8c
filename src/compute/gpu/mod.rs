//! Adapters, sharded buffers, kernels and dispatch, on wgpu. Nothing here knows of graphs.

mod adapter;
mod device;
mod kernel;
#[cfg(test)]
pub(crate) mod offsets;
mod queue;
mod table;
mod unroll;

pub use adapter::{Adapter, AdapterKind, expect_no_display, may_have_hardware};
pub use device::{Gpu, Tuning};
pub use kernel::{Access, Kernel, Program};
pub use queue::Queue;
pub use table::{Element, Shape, Table};
