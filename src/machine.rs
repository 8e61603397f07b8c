//! What the host has: its CPU's name, its memory and its threads.

use indicatif::DecimalBytes;
use sysinfo::{
    CpuRefreshKind, MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System,
};

use crate::error::{Error, ErrorKind, Result};
use crate::message::{Message, Setting, message};

pub fn cpu_name() -> String {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let brand = system.iter().flat_map(System::cpus).next().map(|cpu| cpu.brand().trim());
    brand.filter(|brand| !brand.is_empty()).unwrap_or("CPU").to_owned()
}

/// The most memory that this process can have: the machine's, its control group's, or its `ulimit`.
pub fn memory() -> u64 {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let mut system = System::new_with_specifics(ram).ok();
    // Slurm and systemd limit a group below the root, and a container may show only the root.
    let of_process =
        system.as_mut().zip(sysinfo::get_current_pid().ok()).and_then(|(system, pid)| {
            let only = ProcessesToUpdate::Some(&[pid]);
            system.refresh_processes_specifics(
                only,
                false,
                ProcessRefreshKind::nothing().without_tasks(),
            );
            system.process(pid)?.cgroup_limits()
        });
    let groups = [of_process, system.as_ref().and_then(System::cgroup_limits)];
    #[cfg(target_os = "linux")]
    let ulimits = {
        use rustix::process::{Resource, getrlimit};
        [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current)
    };
    #[cfg(not(target_os = "linux"))]
    let ulimits = [None; 0];
    let limits = groups.map(|group| Some(group?.total_memory)).into_iter().chain(ulimits);
    let limits = limits.chain([system.as_ref().map(System::total_memory)]);
    limits.flatten().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
}

/// The most memory that this process has held so far, where the system tells.
pub fn peak_memory() -> Option<u64> {
    #[cfg(unix)]
    {
        // SAFETY: all zeros are a valid `rusage`, and the call only fills it in.
        let (status, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::getrusage(libc::RUSAGE_SELF, &mut usage), usage)
        };
        let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
        (status == 0).then_some(usage.ru_maxrss as u64 * unit)
    }
    #[cfg(not(unix))]
    None
}

/// Starts [`peak_memory`] afresh, where the system can.
pub fn forget_peak_memory() {
    if cfg!(target_os = "linux") {
        // If this is not allowed, the peak merely stays an upper bound.
        let _ = std::fs::write("/proc/self/clear_refs", "5");
    }
}

/// Refuses work that would need more memory than there is.
pub fn check_memory(needed: u64, remedy: impl Into<Message>) -> Result<()> {
    let available = memory();
    if needed <= available {
        return Ok(());
    }
    let (needed, available) = (DecimalBytes(needed), DecimalBytes(available));
    let problem = format!("this needs about {needed} of memory, and there is {available}");
    Err(Error::new(ErrorKind::Device, problem, remedy))
}

/// Runs `work` on a pool of so many threads, or of one for each core.
pub fn on_threads<T: Send>(
    threads: Option<u16>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let mut handles = Vec::new();
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from));
    let builder = builder.spawn_handler(|thread| {
        std::thread::Builder::new().spawn(|| thread.run()).map(|handle| handles.push(handle))
    });
    let pool = builder.build().map_err(|cause| {
        Error::new(
            ErrorKind::Device,
            format!("cannot start threads: {cause}"),
            message!["Give fewer ", Setting::Threads, "."],
        )
    })?;
    let result = pool.install(work);
    drop(pool);
    // Mesa's EGL corrupts the heap if a thread that used it ends while the process exits.
    handles.into_iter().for_each(|handle| drop(handle.join()));
    result
}
