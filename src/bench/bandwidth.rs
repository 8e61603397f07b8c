//! How fast a device copies memory: the ceiling that the kernels are set against.

use std::time::Duration;

use rayon::prelude::*;

use super::stopwatch;
use crate::compute::Backend;
use crate::compute::gpu::{Access, AdapterKind, Element, Gpu, Program, Queue, Shape, Table};
use crate::error::Result;
use crate::progress::Observer;

/// Several times the largest cache.
const BYTES: usize = 256 << 20;
const LANES: u32 = 256;
const PARTS: u32 = 4;

/// Bytes read plus bytes written, each second.
pub fn measure(backend: Backend<'_>, duration: Duration) -> Result<f64> {
    crate::machine::check_memory(3 * BYTES as u64, "The test of the bandwidth needs that much.")?;
    stopwatch::rate(duration, |observer| match backend {
        Backend::Gpu(gpu) => copy_on_gpu(gpu, observer),
        _ => copy_on_cpu(observer),
    })
}

fn copy_on_cpu(observer: &dyn Observer) -> Result<()> {
    const PIECE: usize = 1 << 20;
    let (original, mut copy) = (vec![1_u8; BYTES], vec![2_u8; BYTES]);
    (1..).try_for_each(|round| {
        copy.par_chunks_mut(PIECE)
            .zip(original.par_chunks(PIECE))
            .for_each(|(to, from)| to.copy_from_slice(from));
        std::hint::black_box(&copy);
        observer.advance(round * 2 * BYTES as u64, u64::MAX, "bytes")
    })
}

fn copy_on_gpu(gpu: &Gpu, observer: &dyn Observer) -> Result<()> {
    let bytes = if gpu.adapter.kind() == AdapterKind::Software { BYTES / 8 } else { BYTES };
    let width = (LANES * PARTS) as usize;
    let shape = Shape::new(bytes / 16 / width, width, Element::FourFloats);
    // A device may compress zeros.
    let values: Vec<f32> = (0..bytes / 4).map(|value| value as f32).collect();
    let (original, copy) =
        (Table::upload(gpu, &values, width, shape.element)?, Table::zeroed(gpu, shape)?);
    let kernel = Program::new("copy", include_str!("../../shaders/copy.wgsl"))
        .constants(&[("LANES", LANES), ("PARTS", PARTS)])
        .bind("original", &original, Access::Read)
        .bind("copy", &copy, Access::Write)
        .compile(gpu)?;
    let mut queue = Queue::new(gpu)?;
    loop {
        queue.dispatch(&kernel, &0_u32, shape.rows as u32, shape.bytes())?;
        observer.advance(queue.count(2 * shape.bytes()), u64::MAX, "bytes")?;
    }
}
