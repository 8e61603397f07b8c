//! Finds and chooses adapters.

use wgpu::{Backend, DeviceType};

use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::words::{quoted, quoted_list};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdapterKind {
    Hardware,
    /// Shaders on the CPU: lavapipe or WARP.
    Software,
}

impl AdapterKind {
    /// As `--device` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hardware => "gpu",
            Self::Software => "software",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Adapter {
    pub(super) inner: wgpu::Adapter,
    pub info: wgpu::AdapterInfo,
}

/// Without a desktop, turns off the layer in which Mesa looks for the display's GPU, and prints errors.
///
/// # Safety
/// No other thread uses the environment meanwhile.
pub unsafe fn expect_no_display() {
    let is_unset = |variable| std::env::var_os(variable).is_none();
    let variables = ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "NODEVICE_SELECT"];
    if cfg!(target_os = "linux") && variables.into_iter().all(is_unset) {
        // SAFETY: passed on to the caller.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// On a Linux server without a GPU, Mesa's drivers would take a tenth of a second to say so.
pub fn may_have_hardware() -> bool {
    let has_file = |path| std::path::Path::new(path).exists();
    let names_driver = |variable| std::env::var_os(variable).is_some();
    !cfg!(target_os = "linux")
        || ["/dev/dri", "/dev/nvidiactl", "/proc/driver/nvidia", "/dev/dxg"]
            .into_iter()
            .any(has_file)
        || ["VK_DRIVER_FILES", "VK_ADD_DRIVER_FILES", "VK_ICD_FILENAMES"]
            .into_iter()
            .any(names_driver)
}

impl Adapter {
    /// Every adapter, the most promising first.
    pub fn all() -> Vec<Self> {
        Self::all_of(wgpu::Backends::all())
    }

    /// The best card with a memory of its own. OpenGL, which is slow to start, never names one.
    pub fn discrete() -> Option<Self> {
        may_have_hardware()
            .then(|| Self::all_of(wgpu::Backends::PRIMARY))?
            .into_iter()
            .find(Self::is_discrete)
    }

    fn all_of(backends: wgpu::Backends) -> Vec<Self> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        descriptor.backends &= backends;
        // An error is better than a driver that pages the weights in and out.
        descriptor.memory_budget_thresholds.for_resource_creation = Some(98);
        let backends = descriptor.backends;
        let found =
            pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
        let computes = |adapter: &wgpu::Adapter| {
            adapter
                .get_downlevel_capabilities()
                .flags
                .contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
        };
        let describe = |inner: wgpu::Adapter| Self { info: inner.get_info(), inner };
        let mut adapters: Vec<_> = found.into_iter().filter(computes).map(describe).collect();
        adapters.sort_by_key(|Self { info, .. }| {
            let is_software = info.device_type == DeviceType::Cpu;
            (is_software, info.backend == Backend::Gl, info.device_type != DeviceType::DiscreteGpu)
        });
        adapters
    }

    /// The best adapter of a kind, or of any. `wanted` is its number in [`Self::all`], or a part
    /// of its name.
    pub fn choose(kind: Option<AdapterKind>, wanted: Option<&str>) -> Result<Self> {
        let all = Self::all();
        let is_wanted = |number: usize, adapter: &Self| {
            wanted.is_none_or(|wanted| match wanted.parse::<usize>() {
                // Larger numbers are models, such as 4090.
                Ok(wanted) if wanted < 100 => wanted == number,
                _ => adapter.name().to_lowercase().contains(&wanted.to_lowercase()),
            })
        };
        let of_kind =
            all.iter().enumerate().filter(|(_, a)| kind.is_none_or(|kind| a.kind() == kind));
        if let Some((_, adapter)) =
            of_kind.clone().find(|&(number, adapter)| is_wanted(number, adapter))
        {
            return Ok(adapter.clone());
        }
        Err(match (wanted, kind) {
            (Some(wanted), _) if of_kind.clone().count() > 0 => Error::input(
                format!("no adapter matches {}", quoted(wanted)),
                format!("Choose among {}.", quoted_list(of_kind.map(|(_, a)| a.name()), 8)),
            ),
            (_, Some(AdapterKind::Hardware)) => Error::input(
                "no hardware GPU was found",
                message![
                    "Install its driver and, on Linux, the Vulkan loader (Debian: libvulkan1). In a \
                 container, add `graphics` to NVIDIA_DRIVER_CAPABILITIES. Or pass ",
                    Setting::Device.set_to("cpu"),
                    "."
                ],
            ),
            _ => Error::input(
                "no software adapter was found",
                message![
                    "Install one (Debian: mesa-vulkan-drivers and libvulkan1), or pass ",
                    Setting::Device.set_to("cpu"),
                    "."
                ],
            ),
        })
    }

    pub fn kind(&self) -> AdapterKind {
        match self.info.device_type {
            DeviceType::Cpu => AdapterKind::Software,
            _ => AdapterKind::Hardware,
        }
    }

    pub fn name(&self) -> String {
        format!("{} ({})", self.info.name, self.info.backend)
    }

    pub fn limits(&self) -> wgpu::Limits {
        self.inner.limits()
    }

    /// The size of the adapter's own memory. Only Vulkan tells.
    pub fn memory_bytes(&self) -> Option<u64> {
        // SAFETY: the handles are only queried, while the adapter keeps them alive.
        #[cfg(any(target_os = "linux", windows))]
        if let Some(vulkan) = unsafe { self.inner.as_hal::<wgpu::hal::api::Vulkan>() } {
            const DEVICE_LOCAL: u32 = 1;
            let instance = vulkan.shared_instance().raw_instance();
            // SAFETY: as above.
            let memory = unsafe {
                instance.get_physical_device_memory_properties(vulkan.raw_physical_device())
            };
            let heaps = memory.memory_heaps_as_slice().iter();
            let on_device = heaps.filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0);
            // An integrated GPU can also use the host's heap.
            return on_device.map(|heap| heap.size).max().filter(|_| !self.shares_host_memory());
        }
        None
    }

    pub fn is_discrete(&self) -> bool {
        self.info.device_type == DeviceType::DiscreteGpu
    }

    pub fn shares_host_memory(&self) -> bool {
        matches!(self.info.device_type, DeviceType::Cpu | DeviceType::IntegratedGpu)
    }

    pub fn offers_subgroups(&self) -> bool {
        self.inner.features().contains(wgpu::Features::SUBGROUP)
    }
}
