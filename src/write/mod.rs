//! Results out to files. Nothing is computed here.

mod folder;
mod tables;

use std::io::{self, Write};

use npyz::WriterBuilder;

pub use folder::{Destination, Draft};
pub use tables::{clusters_csv, generated_csvs, ids_csv};

use crate::graph::NodeId;

/// The rows of `vectors` in this order, as a NumPy file.
pub fn npy(
    file: &mut dyn Write,
    vectors: &ndarray::Array2<f32>,
    order: &[NodeId],
) -> io::Result<()> {
    let shape = [order.len() as u64, vectors.ncols() as u64];
    let mut file = io::BufWriter::new(file);
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(&shape).writer(&mut file).begin_nd()?;
    for &node in order {
        vectors.row(node as usize).iter().try_for_each(|value| writer.push(value))?;
    }
    writer.finish()?;
    file.flush()
}
