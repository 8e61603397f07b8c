//! Spreading on the device, by `shaders/spread.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::Spread;
use crate::compute::gpu::{Access, Element, Gpu, Program, Queue, Table};
use crate::compute::rng::{self, Key};
use crate::compute::vectors::DeviceRows;
use crate::error::Result;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    key: Key,
    first_node: u32,
    noise: f32,
}

pub fn spread(spread: &Spread, trained: &DeviceRows, gpu: &Gpu) -> Result<DeviceRows> {
    let rows = DeviceRows::zeroed(gpu, spread.sources.len(), trained.width)?;
    let kernel = Program::new("spread", include_str!("../../../shaders/spread.wgsl"))
        .include(rng::WGSL)
        .with_sums(gpu, gpu.tuning.lanes)
        .constants(&[("VECTORS", trained.vectors()), ("DIMENSIONS", trained.width as u32)])
        .bind("sources", &Table::upload(gpu, &spread.sources, 1, Element::Word)?, Access::Read)
        .bind("trained", &trained.table, Access::Read)
        .bind("spread", &rows.table, Access::Write)
        .compile(gpu)?;
    let mut queue = Queue::new(gpu)?;
    queue.dispatch_in_parts(
        &kernel,
        rows.rows as u32,
        32 * trained.width.max(32) as u64,
        |nodes| {
            let noise = spread.noise_a_value(trained.width);
            (Parameters { key: spread.key, first_node: nodes.start, noise }, nodes.len() as u32)
        },
    )?;
    queue.finish().map(|()| rows)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::gpu::offsets::assert_offsets;

    #[test]
    fn parameters_lie_where_the_shader_reads_them() {
        assert_offsets!("spread.wgsl", Parameters: key, first_node, noise);
    }
}
