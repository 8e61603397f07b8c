//! An epoch on the device, by `shaders/som.wgsl`. The features stay there between epochs.

use bytemuck::{Pod, Zeroable};
use ndarray::Array2;

use super::{Points, Tally, UNIT_BLOCK};
use crate::compute::gpu::{Access, Element, Gpu, Kernel, Program, Queue, Shape, Table};
use crate::error::Result;

const LANES: u32 = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    first_node: u32,
    nodes: u32,
    scale: f32,
}

pub struct GpuTallier<'a> {
    gpu: &'a Gpu,
    points: &'a Points,
    kernel: Kernel,
    table: Table,
    winners: Table,
    sums: Table,
}

impl<'a> GpuTallier<'a> {
    pub fn new(points: &'a Points, units: usize, gpu: &'a Gpu) -> Result<Self> {
        let (rows, blocks) = (&points.rows, units.div_ceil(UNIT_BLOCK));
        let shapes = [
            Shape::new(rows.width(), blocks * UNIT_BLOCK / 4, Element::FourFloats),
            Shape::new(rows.row_count(), 1, Element::Word),
            Shape::new(units * rows.width(), 2, Element::Word),
        ];
        if u32::try_from(rows.entry_count().max(shapes[2].rows)).is_err() {
            return Err(gpu.error("cannot number this many feature values"));
        }
        let features = 4 * rows.row_count() as u64 + 8 * rows.entry_count() as u64;
        gpu.check_memory(features + shapes.iter().map(|shape| shape.bytes()).sum::<u64>())?;
        let ends = rows.rows().scan(0, |end, row| {
            *end += row.len() as u32;
            Some(*end)
        });
        let offsets =
            Table::upload(gpu, &Vec::from_iter([0].into_iter().chain(ends)), 1, Element::Word)?;
        let entries = rows.rows().flatten().map(|&(feature, value)| [feature, value.to_bits()]);
        let entries = Table::upload(gpu, &Vec::from_iter(entries), 2, Element::Word)?;
        let [table, winners, sums] = shapes.map(|shape| Table::zeroed(gpu, shape));
        let (table, winners, sums) = (table?, winners?, sums?);
        let kernel = Program::new("som", include_str!("../../../shaders/som.wgsl"))
            .include(crate::compute::nearest::WGSL)
            .constants(&[
                ("LANES", LANES),
                ("UNITS", units as u32),
                ("FEATURES", rows.width() as u32),
            ])
            .constants(&[("COUNT", 1), ("QUADS", UNIT_BLOCK as u32 / 4)])
            .bind("offsets", &offsets, Access::Read)
            .bind("entries", &entries, Access::Read)
            .bind("table", &table, Access::Read)
            .bind("winners", &winners, Access::Write)
            .bind("sums", &sums, Access::Atomic)
            .compile(gpu)?;
        Ok(Self { gpu, points, kernel, table, winners, sums })
    }

    pub fn tally(&self, table: &Array2<f32>) -> Result<Tally> {
        let (gpu, rows, cells) = (self.gpu, &self.points.rows, self.sums.shape.rows);
        self.table.write(gpu, table.as_slice().expect("the table is stored by rows"))?;
        self.sums.write(gpu, &vec![0_i64; cells])?;
        let node_cost = (rows.entry_count().div_ceil(rows.row_count()) * table.ncols()) as u64;
        let (count, mut queue) = (rows.row_count() as u32, Queue::new(gpu)?);
        // Its atomic sums take longer than its products.
        queue.dispatch_in_parts(&self.kernel, count, 4 * node_cost, |part| {
            let (first_node, nodes) = (part.start, part.len() as u32);
            (Parameters { first_node, nodes, scale: self.points.scale }, nodes.div_ceil(LANES))
        })?;
        queue.finish()?;
        Ok(Tally {
            winners: self.winners.read(gpu, count as usize, 1)?,
            sums: bytemuck::pod_collect_to_vec(&self.sums.read::<u32>(gpu, cells, 2)?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::gpu::offsets::assert_offsets;

    #[test]
    fn parameters_lie_where_the_shader_reads_them() {
        assert_offsets!("som.wgsl", Parameters: first_node, nodes, scale);
    }
}
