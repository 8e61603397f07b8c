//! An open device, and its failures as errors.
//!
//! Subgroup sums are used only if a test finds them right: lavapipe with
//! `LP_NATIVE_VECTOR_WIDTH=1024` claims 32 lanes and adds them wrongly.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use indicatif::DecimalBytes;

use super::kernel::Pipeline;
use super::{Access, Adapter, AdapterKind, Element, Program, Queue, Shape, Table};
use crate::error::{Error, ErrorKind, Result};
use crate::guard::guarded;
use crate::message::{Setting, message};

/// A submission aims at 50 ms. A GPU that takes this long has hung, and a software adapter ten times that.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Choices that change a kernel's speed and, at most, its rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// Invocations in a workgroup that takes sums over its lanes: at least 4.
    pub lanes: u32,
    /// Whether those sums use subgroup operations.
    pub subgroups: bool,
    /// How many 4 by 4 matrices of weights a lane keeps in registers, beside their gradients.
    pub held_matrices: u32,
    /// Larger tables are cut into shards.
    pub binding_bytes: u64,
    /// Wider dispatches take a second dimension.
    pub dispatch_width: u32,
    /// The most memory that a job may take, where that is known.
    pub memory_bytes: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Gpu {
    pub adapter: Adapter,
    pub tuning: Tuning,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// The first thing that went wrong. wgpu reports most faults through callbacks.
    failure: Arc<OnceLock<String>>,
    /// By their source, so that nothing is compiled twice.
    pipelines: Arc<Mutex<HashMap<String, Pipeline>>>,
    /// Gets each shader's name and source, and gives the source to compile.
    #[cfg(test)]
    pub editor: Option<fn(&str, String) -> String>,
}

impl Gpu {
    pub fn open(adapter: Adapter) -> Result<Self> {
        Self::open_with(adapter.limits(), adapter.offers_subgroups(), adapter)
    }

    /// Opens the device with no more than core WebGPU promises.
    #[cfg(test)]
    pub fn open_core(adapter: Adapter) -> Result<Self> {
        Self::open_with(
            wgpu::Limits::defaults().or_worse_values_from(&adapter.limits()),
            false,
            adapter,
        )
    }

    fn open_with(limits: wgpu::Limits, subgroups: bool, adapter: Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: if subgroups {
                wgpu::Features::SUBGROUP
            } else {
                wgpu::Features::empty()
            },
            required_limits: limits.clone(),
            // Uploads pass through a heap of only 256 MB on many cards, which large blocks would fill.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.inner.request_device(&descriptor))
            .map_err(|cause| device_error(&adapter, &format!("cannot be opened: {cause}")))?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&failure), Arc::clone(&failure));
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => "ran out of memory".to_owned(),
                other => format!("failed: {other}"),
            });
        }));
        device.set_device_lost_callback(move |reason, message| {
            on_loss
                .get_or_init(|| format!("was lost ({reason:?}) {message}").trim_end().to_owned());
        });

        let info = &adapter.info;
        let has_one_size = subgroups && info.subgroup_min_size == info.subgroup_max_size;
        let is_software = adapter.kind() == AdapterKind::Software;
        let tuning = Tuning {
            lanes: match (has_one_size, is_software) {
                (true, _) => info.subgroup_min_size.max(4),
                (false, true) => 8,
                (false, false) => 32,
            },
            subgroups,
            // 96 of a GPU's 255 registers a lane. A CPU spills to its cache, at little cost.
            held_matrices: if is_software { 12 } else { 3 },
            binding_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
            dispatch_width: limits.max_compute_workgroups_per_dimension,
            memory_bytes: adapter.memory_bytes(),
        };
        let gpu = Self {
            adapter,
            tuning,
            device,
            queue,
            failure,
            pipelines: Arc::default(),
            #[cfg(test)]
            editor: None,
        };
        if subgroups && !gpu.sums_correctly().unwrap_or(false) {
            return Self::open_with(limits, false, gpu.adapter);
        }
        Ok(gpu)
    }

    /// The same device, tuned otherwise.
    #[must_use]
    pub fn tuned(&self, tuning: Tuning) -> Self {
        Self { tuning, ..self.clone() }
    }

    /// Some drivers claim wider subgroups than they add up.
    pub fn sums_correctly(&self) -> Result<bool> {
        let lanes = self.tuning.lanes;
        let sums = Table::zeroed(self, Shape::new(lanes as usize, 1, Element::Float))?;
        let program = Program::new("sum_test", include_str!("../../../shaders/sum_test.wgsl"));
        let kernel =
            program.with_sums(self, lanes).bind("sums", &sums, Access::Write).compile(self)?;
        let mut queue = Queue::new(self)?;
        queue.dispatch(&kernel, &[0_u32; 4], 1, 1)?;
        queue.finish()?;
        let expected = (lanes * (lanes + 1) / 2) as f32;
        Ok(sums.read::<f32>(self, lanes as usize, 1)?.iter().all(|&sum| sum == expected))
    }

    /// Refuses a job whose tables would not fit.
    pub fn check_memory(&self, needed: u64) -> Result<()> {
        match self.tuning.memory_bytes.filter(|&available| needed > available) {
            None => Ok(()),
            Some(available) => {
                let (needed, available) = (DecimalBytes(needed), DecimalBytes(available));
                Err(self
                    .error(&format!("has {available} to use, and this job needs about {needed}")))
            }
        }
    }

    /// Returns the first failure, if there was one.
    pub fn check(&self) -> Result<()> {
        let Some(failure) = self.failure.get() else { return Ok(()) };
        // Dropping the last of these would wait for the device with no limit, or panic over its unfinished work.
        std::mem::forget((self.queue.clone(), self.device.clone()));
        Err(self.error(failure))
    }

    /// Waits for a submission, or for all.
    pub(super) fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.check()?;
        let timeout =
            Some(LONGEST_WAIT * if self.adapter.kind() == AdapterKind::Software { 10 } else { 1 });
        let wait = wgpu::PollType::Wait { submission_index: submission, timeout };
        // wgpu panics here if the device is lost.
        match guarded(|| self.device.poll(wait)) {
            Some(Ok(_)) => {}
            Some(Err(cause)) => _ = self.failure.set(format!("stopped answering: {cause}")),
            None => _ = self.failure.set("was lost".to_owned()),
        }
        self.check()
    }

    /// An error that starts with the adapter's name.
    pub fn error(&self, what_it_did: &str) -> Error {
        device_error(&self.adapter, what_it_did)
    }

    pub(super) fn pipelines(&self) -> MutexGuard<'_, HashMap<String, Pipeline>> {
        self.pipelines.lock().expect("nothing panics under this lock")
    }

    #[cfg(test)]
    pub(super) fn edited(&self, name: &str, source: String) -> String {
        match self.editor {
            Some(edit) => edit(name, source),
            None => source,
        }
    }

    /// Gives the device up, as a driver's reset would.
    #[cfg(test)]
    pub fn destroy(&self) {
        self.device.destroy();
    }
}

fn device_error(adapter: &Adapter, what_it_did: &str) -> Error {
    let remedy = message![
        "Pass ",
        Setting::Device.set_to("cpu"),
        ", or close other programs that use the GPU and try again."
    ];
    Error::new(ErrorKind::Device, format!("{} {what_it_did}", adapter.name()), remedy)
}
