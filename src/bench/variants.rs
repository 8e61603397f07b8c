//! The forms of the training kernels that a sweep tries, each one change away from the default.

use crate::compute::gpu::Tuning;
use crate::device::Device;

pub struct Variant {
    pub name: String,
    pub device: Device,
}

/// Only a GPU has any.
pub fn around(device: &Device) -> Vec<Variant> {
    let Device::Gpu(gpu) = device else { return Vec::new() };
    let usual = gpu.tuning;
    let mut tunings = vec![("no subgroups".to_owned(), Tuning { subgroups: false, ..usual })];
    for lanes in [16, 32, 64] {
        tunings.push((format!("{lanes} lanes"), Tuning { lanes, ..usual }));
    }
    for held_matrices in [1, 2, 3, 6] {
        let name = format!("up to {} vectors in registers", 4 * held_matrices);
        tunings.push((name, Tuning { held_matrices, ..usual }));
    }
    tunings.retain(|(_, tuning)| *tuning != usual);
    let variant =
        |(name, tuning)| Variant { name, device: Device::Gpu(Box::new(gpu.tuned(tuning))) };
    tunings.into_iter().map(variant).collect()
}
