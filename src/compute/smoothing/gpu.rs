//! Smoothing on the device, by `shaders/smooth.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::{Blend, Smoothing};
use crate::compute::gpu::{Access, Element, Gpu, Program, Queue, Table};
use crate::compute::sparse_rows::SparseRows;
use crate::compute::vectors::DeviceRows;
use crate::error::Result;
use crate::progress::Observer;

const LANES: u32 = 64;
/// No invocation may loop over a hub's whole row, so rows are cut into segments of so many entries.
const SEGMENT: usize = 1024;
/// Fetching a value takes about as long as this many multiply-adds.
const FETCH_COST: u64 = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    blend: Blend,
    first_segment: u32,
    segments: u32,
    is_first: u32,
}

/// Segments of different rows, which one dispatch adds up.
struct Batch {
    parameters: Parameters,
    entries: u64,
}

/// Each segment's row, first entry and end: all rows' first segments, then the second ones, and so on.
fn segments(shares: &SparseRows, most_entries: u64, blend: Blend) -> (Vec<[u32; 3]>, Vec<Batch>) {
    let (mut segments, mut batches) = (Vec::new(), Vec::<Batch>::new());
    let (mut rows, mut done) = (Vec::from_iter(0..shares.row_count()), 0);
    while !rows.is_empty() {
        let earlier_batches = batches.len();
        for &row in &rows {
            let first = shares.offsets()[row] + done;
            let end = shares.offsets()[row + 1].min(first + SEGMENT);
            if batches[earlier_batches..].last().is_none_or(|last| last.entries >= most_entries) {
                let (first_segment, is_first) = (segments.len() as u32, u32::from(done == 0));
                let parameters = Parameters { first_segment, segments: 0, blend, is_first };
                batches.push(Batch { parameters, entries: 0 });
            }
            let batch = batches.last_mut().expect("one was just made");
            batch.parameters.segments += 1;
            batch.entries += 1 + (end - first) as u64;
            segments.push([row, first, end].map(|number| number as u32));
        }
        done += SEGMENT;
        rows.retain(|&row| shares.row(row as u32).len() > done);
    }
    (segments, batches)
}

pub fn smooth(
    smoothing: &Smoothing<'_>,
    start: DeviceRows,
    gpu: &Gpu,
    observer: &dyn Observer,
) -> Result<DeviceRows> {
    let Smoothing { shares, rounds, blend } = *smoothing;
    if u32::try_from(shares.entry_count()).is_err() {
        return Err(gpu.error("cannot number this many links"));
    }
    let entry_cost = FETCH_COST * 4 * u64::from(start.vectors());
    let (segments, batches) = segments(shares, Queue::MOST_COST / entry_cost, blend);
    let segments = Table::upload(gpu, &segments, 3, Element::Word)?;
    let entries = shares.entries().iter().map(|&(row, share)| [row, share.to_bits()]);
    let entries = Table::upload(gpu, &Vec::from_iter(entries), 2, Element::Word)?;
    let odd = DeviceRows::zeroed(gpu, shares.row_count(), start.width)?;
    // Without restarts the first rows are not needed again, and their table takes the even rounds.
    let spare = blend.restarts().then(|| DeviceRows::zeroed(gpu, start.rows, start.width));
    let spare = spare.transpose()?;
    let even = spare.as_ref().unwrap_or(&start);
    let kernel = |current: &DeviceRows, next: &DeviceRows| {
        let program = Program::new("smooth", include_str!("../../../shaders/smooth.wgsl"));
        // A device may be short of bindings.
        let program = match blend.restarts() {
            true => program.bind("start", &start.table, Access::Read),
            false => {
                program.include("fn start_load(row: u32, at: u32) -> vec4f { return vec4f(); }\n")
            }
        };
        program
            .constants(&[("LANES", LANES), ("VECTORS", start.vectors())])
            .bind("segments", &segments, Access::Read)
            .bind("entries", &entries, Access::Read)
            .bind("current", &current.table, Access::Read)
            .bind("next", &next.table, Access::Write)
            .compile(gpu)
    };
    let mut queue = Queue::new(gpu)?;
    for round in 1..=rounds {
        observer.proceed()?;
        let kernel = match round {
            1 => kernel(&start, &odd)?,
            _ if round % 2 == 1 => kernel(even, &odd)?,
            _ => kernel(&odd, even)?,
        };
        for Batch { parameters, entries } in &batches {
            let groups = (parameters.segments * start.vectors()).div_ceil(LANES);
            queue.dispatch(&kernel, parameters, groups, entries * entry_cost)?;
        }
    }
    queue.finish()?;
    Ok(if rounds % 2 == 1 { odd } else { spare.unwrap_or(start) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::gpu::offsets::assert_offsets;

    #[test]
    fn parameters_lie_where_the_shader_reads_them() {
        assert_offsets!("smooth.wgsl", Parameters: blend, first_segment, segments, is_first);
    }
}
