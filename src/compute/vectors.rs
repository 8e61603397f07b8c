//! Vectors that stay where the last operation left them, so that the next need not move them.

use ndarray::Array2;

use super::compact::Compact;
use super::gpu::{Element, Gpu, Shape, Table};
use crate::error::{Error, Result};

/// A GPU's table of rows, each padded to whole vectors of four floats.
#[derive(Debug)]
pub struct DeviceRows {
    pub table: Table,
    /// The table may have more.
    pub rows: usize,
    pub width: usize,
}

impl DeviceRows {
    pub fn zeroed(gpu: &Gpu, rows: usize, width: usize) -> Result<Self> {
        let table = Table::zeroed(gpu, Shape::new(rows, width.div_ceil(4), Element::FourFloats))?;
        Ok(Self { table, rows, width })
    }

    pub fn upload(gpu: &Gpu, rows: ndarray::ArrayView2<'_, f32>) -> Result<Self> {
        let uploaded = Self::zeroed(gpu, rows.nrows(), rows.ncols())?;
        match rows.as_slice().filter(|_| rows.ncols().is_multiple_of(4)) {
            Some(values) => uploaded.table.write(gpu, values)?,
            None => {
                let mut padded = Array2::zeros((rows.nrows(), rows.ncols().next_multiple_of(4)));
                padded.slice_mut(ndarray::s![.., ..rows.ncols()]).assign(&rows);
                uploaded.table.write(gpu, padded.as_slice().expect("it is stored by rows"))?;
            }
        }
        Ok(uploaded)
    }

    /// The vectors of four floats in a row.
    pub fn vectors(&self) -> u32 {
        self.table.shape.width as u32
    }

    pub fn download(&self, gpu: &Gpu) -> Result<Array2<f32>> {
        let values = self.table.read(gpu, self.rows, self.width)?;
        Ok(Array2::from_shape_vec((self.rows, self.width), values).expect("whole rows"))
    }
}

#[derive(Debug)]
pub enum Vectors<'a> {
    Floats(Array2<f32>),
    Compact(Compact),
    Device(&'a Gpu, DeviceRows),
}

impl Vectors<'_> {
    pub fn width(&self) -> usize {
        match self {
            Self::Floats(rows) => rows.ncols(),
            Self::Compact(rows) => rows.width(),
            Self::Device(_, rows) => rows.width,
        }
    }

    /// Values that are not finite are an error.
    pub fn into_floats(self) -> Result<Array2<f32>> {
        let floats = match self {
            Self::Floats(rows) => rows,
            Self::Compact(rows) => rows.expanded(),
            Self::Device(gpu, rows) => rows.download(gpu)?,
        };
        super::dense::is_finite(&floats).then_some(floats).ok_or_else(Error::not_finite)
    }

    pub fn into_compact(self) -> Result<Compact> {
        match self {
            Self::Compact(rows) => Ok(rows),
            floats => Ok(Compact::new(floats.into_floats()?.view())),
        }
    }

    pub fn into_device(self, gpu: &Gpu) -> Result<DeviceRows> {
        match self {
            Self::Device(_, rows) => Ok(rows),
            on_host => DeviceRows::upload(gpu, on_host.into_floats()?.view()),
        }
    }
}
