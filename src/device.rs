//! Chooses where training runs.

use serde::{Deserialize, Serialize};

use crate::compute::Backend;
use crate::compute::gpu::{Adapter, AdapterKind, Gpu, may_have_hardware};
use crate::compute::simd::InstructionSet;
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::words::{quoted, quoted_list};

/// Below this many tokens, the CPU is done before a GPU's shaders have compiled.
pub const GPU_FROM_TOKENS: u64 = 20_000_000;
/// From so many nodes, `auto` gives the fused method a discrete GPU, on which it trains far more.
pub const CARD_FROM_NODES: usize = 100_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceChoice {
    #[default]
    Auto,
    Gpu,
    Software,
    Cpu,
    Reference,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceSettings {
    pub device: DeviceChoice,
    /// An adapter's number, or a part of its name.
    pub adapter: Option<String>,
    /// The CPU's instruction set, by name; the fastest if `None`.
    pub simd: Option<String>,
    /// The most GPU memory to use, in megabytes.
    pub gpu_memory: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Device {
    Reference,
    Cpu(InstructionSet),
    Gpu(Box<Gpu>),
}

#[derive(Clone, Debug, Serialize)]
pub struct DeviceRecord {
    pub kind: &'static str,
    pub name: String,
}

impl DeviceSettings {
    /// Opens the device that the user asked for; `None` if the choice is left to the job's size.
    pub(crate) fn open(&self) -> Result<Option<Device>> {
        let cpu = self.cpu()?;
        let kind = match (self.device, &self.adapter) {
            (DeviceChoice::Auto, None) => return Ok(None),
            (DeviceChoice::Cpu, None) => return Ok(Some(cpu)),
            (DeviceChoice::Reference, None) => return Ok(Some(Device::Reference)),
            (DeviceChoice::Cpu | DeviceChoice::Reference, Some(_)) => {
                return Err(Error::input(
                    message![Setting::Adapter, " does not go with that ", Setting::Device],
                    "Leave out one of the two.",
                ));
            }
            (DeviceChoice::Auto, Some(_)) => None,
            (DeviceChoice::Gpu, _) => Some(AdapterKind::Hardware),
            (DeviceChoice::Software, _) => Some(AdapterKind::Software),
        };
        self.gpu(Adapter::choose(kind, self.adapter.as_deref())?).map(Some)
    }

    pub(crate) fn gpu(&self, adapter: Adapter) -> Result<Device> {
        let mut gpu = Gpu::open(adapter)?;
        let limits = [
            gpu.tuning.memory_bytes,
            self.gpu_memory.map(|megabytes| megabytes.saturating_mul(1_000_000)),
        ];
        gpu.tuning.memory_bytes = limits.into_iter().flatten().min();
        Ok(Device::Gpu(Box::new(gpu)))
    }

    pub(crate) fn cpu(&self) -> Result<Device> {
        let available = InstructionSet::available();
        let is_wanted =
            |set: &&InstructionSet| self.simd.as_ref().is_none_or(|name| name == set.name());
        available.iter().find(is_wanted).map(|&set| Device::Cpu(set)).ok_or_else(|| {
            Error::input(
                format!(
                    "this CPU has no instruction set {}",
                    quoted(self.simd.as_deref().unwrap_or_default())
                ),
                format!("It has {}.", quoted_list(available.iter().map(|set| set.name()), 8)),
            )
        })
    }
}

impl Device {
    /// The adapter that `auto` takes for a job of this many tokens, if any.
    pub fn adapter_for(tokens: u64) -> Option<Adapter> {
        (tokens >= GPU_FROM_TOKENS && may_have_hardware())
            .then(|| Adapter::choose(Some(AdapterKind::Hardware), None).ok())?
    }

    /// Whether it is a discrete GPU.
    pub fn is_card(&self) -> bool {
        matches!(self, Self::Gpu(gpu) if gpu.adapter.is_discrete())
    }

    pub fn backend(&self) -> Backend<'_> {
        match self {
            Self::Reference => Backend::Reference,
            Self::Cpu(instructions) => Backend::Cpu(*instructions),
            Self::Gpu(gpu) => Backend::Gpu(gpu),
        }
    }

    /// As `--device` spells it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Reference => "reference",
            Self::Cpu(_) => "cpu",
            Self::Gpu(gpu) => gpu.adapter.kind().name(),
        }
    }

    pub fn record(&self) -> DeviceRecord {
        let name = match self {
            Self::Reference => "plain reference".to_owned(),
            Self::Cpu(instructions) => {
                format!("{} ({})", crate::machine::cpu_name(), instructions.name())
            }
            Self::Gpu(gpu) => gpu.adapter.name(),
        };
        DeviceRecord { kind: self.kind(), name }
    }
}
