//! The forms of the training kernels that a sweep tries, each one change away from the default.

use crate::compute::gpu::Tuning;
use crate::device::Device;
use crate::embed::Objective;

pub struct Variant {
    pub name: String,
    pub device: Device,
    pub sharing_tiles: u32,
}

pub fn around(device: &Device, objective: Objective) -> Vec<Variant> {
    let mut variants = Vec::new();
    if let Device::Gpu(gpu) = device {
        let own = gpu.tuning;
        let lanes = [16, 32, 64].map(|lanes| (format!("{lanes} lanes"), Tuning { lanes, ..own }));
        let held = [1, 2, 3, 6].map(|held| {
            (
                format!("up to {} vectors in registers", 4 * held),
                Tuning { held_matrices: held, ..own },
            )
        });
        let plain = [("no subgroups".to_owned(), Tuning { subgroups: false, ..own })];
        let others =
            plain.into_iter().chain(lanes).chain(held).filter(|(_, tuning)| *tuning != own);
        variants.extend(others.map(|(name, tuning)| Variant {
            name,
            device: Device::Gpu(Box::new(gpu.tuned(tuning))),
            sharing_tiles: 1,
        }));
    }
    if objective == Objective::Negative {
        variants.extend([2, 4].map(|sharing_tiles| Variant {
            name: format!("{sharing_tiles} tiles share negatives"),
            device: device.clone(),
            sharing_tiles,
        }));
    }
    variants
}
