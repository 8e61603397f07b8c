//! Nearest rows on the device, by `shaders/nearest_dense.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::{Match, Matches, WGSL};
use crate::compute::gpu::{Access, Element, Gpu, Program, Queue, Shape, Table};
use crate::compute::vectors::DeviceRows;
use crate::error::Result;

const LANES: u32 = 64;
const QUADS: u32 = 4;
/// A dispatch searches so many candidates for each point. Even if every one is a new best, that
/// stays below the rounds that Mesa allows an invocation.
const SEARCHED: u32 = 1024;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    first_point: u32,
    points: u32,
    done: u32,
    searched: u32,
    last_candidate: u32,
    are_candidates: u32,
    least: f32,
}

/// For each point, the `count` highest in its entry of `ranges`: among the `centres`, or without
/// any, among the other points whose product with it is above 0.
pub fn search(
    gpu: &Gpu,
    points: &DeviceRows,
    centres: Option<&DeviceRows>,
    ranges: &[[u32; 2]],
    count: usize,
) -> Result<Matches> {
    let candidates = centres.unwrap_or(points);
    let found = Table::zeroed(gpu, Shape::new(points.rows, 2 * count, Element::Word))?;
    let kernel = Program::new("nearest", include_str!("../../../shaders/nearest_dense.wgsl"))
        .include(WGSL)
        .constants(&[("LANES", LANES), ("QUADS", QUADS)])
        .constants(&[("VECTORS", points.vectors()), ("COUNT", count as u32)])
        .bind("points", &points.table, Access::Read)
        .bind("candidates", &candidates.table, Access::Read)
        .bind("ranges", &Table::upload(gpu, ranges, 2, Element::Word)?, Access::Read)
        .bind("found", &found, Access::Write)
        .compile(gpu)?;
    let longest = ranges.iter().map(|[first, end]| end - first).max().unwrap_or(0).max(1);
    let point_cost = u64::from(longest.min(SEARCHED) * 4 * points.vectors());
    let mut queue = Queue::new(gpu)?;
    for done in (0..longest).step_by(SEARCHED as usize) {
        queue.dispatch_in_parts(&kernel, points.rows as u32, point_cost, |part| {
            let parameters = Parameters {
                first_point: part.start,
                points: part.len() as u32,
                done,
                searched: SEARCHED,
                last_candidate: candidates.rows as u32 - 1,
                are_candidates: centres.is_none().into(),
                least: if centres.is_none() { 0.0 } else { -1e30 },
            };
            (parameters, parameters.points.div_ceil(LANES))
        })?;
    }
    queue.finish()?;
    Ok(Matches { all: found.read::<Match>(gpu, points.rows, count)?, count })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::gpu::offsets::assert_offsets;

    #[test]
    fn parameters_lie_where_the_shader_reads_them() {
        assert_offsets!("nearest_dense.wgsl", Parameters: first_point, points, done, searched,
            last_candidate, are_candidates, least);
    }
}
