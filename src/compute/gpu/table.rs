//! A table on the device, cut by rows into shards that each fit one binding.

use std::sync::mpsc;

use bytemuck::Pod;

use super::Gpu;
use crate::error::Result;

/// The host holds at most this much of a transfer at a time.
const TRANSFER_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Word,
    Integer,
    Float,
    FourFloats,
}

impl Element {
    pub(super) fn wgsl(self) -> &'static str {
        match self {
            Self::Word => "u32",
            Self::Integer => "i32",
            Self::Float => "f32",
            Self::FourFloats => "vec4f",
        }
    }
}

/// A table's size, as plain data that is known before anything is allocated.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub rows: usize,
    /// Elements in a row.
    pub width: usize,
    pub element: Element,
}

impl Shape {
    pub fn new(rows: usize, width: usize, element: Element) -> Self {
        Self { rows, width, element }
    }

    fn row_bytes(self) -> usize {
        self.width * if self.element == Element::FourFloats { 16 } else { 4 }
    }

    pub fn bytes(self) -> u64 {
        self.rows as u64 * self.row_bytes() as u64
    }

    /// All rows if they fit one binding, or else the largest power of two that does.
    fn shard_rows(self, gpu: &Gpu) -> usize {
        match (gpu.tuning.binding_bytes / self.row_bytes() as u64).max(1) as usize {
            fitting if fitting >= self.rows => self.rows.max(1),
            fitting => 1 << fitting.ilog2(),
        }
    }
}

#[derive(Debug)]
pub struct Table {
    pub shape: Shape,
    pub(super) shard_rows: usize,
    pub(super) shards: Vec<wgpu::Buffer>,
}

impl Table {
    pub fn zeroed(gpu: &Gpu, shape: Shape) -> Result<Self> {
        let shard_rows = shape.shard_rows(gpu);
        let shard = |first: usize| {
            let rows = shard_rows.min(shape.rows - first).max(1);
            let usage = wgpu::BufferUsages::STORAGE
                | wgpu::BufferUsages::COPY_SRC
                | wgpu::BufferUsages::COPY_DST;
            new_buffer(gpu, rows * shape.row_bytes(), usage)
        };
        let shards =
            (0..shape.rows.max(1)).step_by(shard_rows).map(shard).collect::<Result<_>>()?;
        Ok(Self { shape, shard_rows, shards })
    }

    /// A table with one row for each `width` elements of `values`.
    pub fn upload<T: Pod>(gpu: &Gpu, values: &[T], width: usize, element: Element) -> Result<Self> {
        let rows = size_of_val(values) / Shape::new(1, width, element).row_bytes();
        let table = Self::zeroed(gpu, Shape::new(rows, width, element))?;
        table.write(gpu, values).map(|()| table)
    }

    /// Replaces the table's rows, before any later dispatch.
    pub fn write<T: Pod>(&self, gpu: &Gpu, values: &[T]) -> Result<()> {
        let shards =
            bytemuck::cast_slice::<T, u8>(values).chunks(self.shard_rows * self.shape.row_bytes());
        for (shard, bytes) in self.shards.iter().zip(shards) {
            for (number, piece) in bytes.chunks(TRANSFER_BYTES).enumerate() {
                gpu.queue.write_buffer(shard, (number * TRANSFER_BYTES) as u64, piece);
                if piece.len() == TRANSFER_BYTES {
                    gpu.wait(gpu.queue.submit([]))?;
                }
            }
        }
        gpu.check()
    }

    /// The first `columns` values of each of the first `rows` rows, once all work is done.
    pub fn read<T: Pod>(&self, gpu: &Gpu, rows: usize, columns: usize) -> Result<Vec<T>> {
        let row_bytes = self.shape.row_bytes();
        let piece_rows = (TRANSFER_BYTES / row_bytes).min(rows).max(1);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = new_buffer(gpu, piece_rows * row_bytes, usage)?;
        let mut values = Vec::with_capacity(rows * columns);
        let mut row = 0;
        while row < rows {
            let (shard, first) = (&self.shards[row / self.shard_rows], row % self.shard_rows);
            let count = piece_rows.min(rows - row).min(self.shard_rows - first);
            let size = (count * row_bytes) as u64;
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(shard, (first * row_bytes) as u64, &staging, 0, size);
            gpu.queue.submit([encoder.finish()]);
            let (sender, mapped) = mpsc::channel();
            staging.map_async(wgpu::MapMode::Read, ..size, move |result| drop(sender.send(result)));
            gpu.wait(None)?;
            // Another thread's poll may be the one that runs the callback, so wait for it.
            let view = mapped
                .recv()
                .ok()
                .and_then(Result::ok)
                .and_then(|()| staging.get_mapped_range(..size).ok());
            let view = view.ok_or_else(|| gpu.error("did not hand back its results"))?;
            for bytes in view.chunks_exact(row_bytes) {
                values.extend_from_slice(&bytemuck::cast_slice(bytes)[..columns]);
            }
            drop(view);
            staging.unmap();
            row += count;
        }
        Ok(values)
    }
}

pub(super) fn new_buffer(
    gpu: &Gpu,
    bytes: usize,
    usage: wgpu::BufferUsages,
) -> Result<wgpu::Buffer> {
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes as u64,
        usage,
        mapped_at_creation: false,
    });
    gpu.check().map(|()| buffer)
}
