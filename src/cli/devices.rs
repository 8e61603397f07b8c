//! `kithmap devices`: lists what can train, and checks it against the reference.

use indicatif::HumanBytes;

use super::arguments::DevicesArguments;
use super::console::Console;
use crate::compute::gpu::{Adapter, AdapterKind};
use crate::compute::simd::InstructionSet;
use crate::device::{CARD_FROM_NODES, Device, GPU_FROM_TOKENS};
use crate::embed::check::{self, Verdict};
use crate::error::{Error, Result};
use crate::som::check::check_epoch;
use crate::views::RANK;
use crate::views::check::{FULL_CHECK, check_views};
use crate::words::{count, grouped};

pub fn run(arguments: &DevicesArguments, console: &Console) -> Result<()> {
    let settings = arguments.device.settings();
    if !arguments.check {
        return console.print(&listing());
    }
    let device = match (settings.open()?, Adapter::all().into_iter().next()) {
        (Some(device), _) => device,
        (None, Some(adapter)) => settings.gpu(adapter)?,
        (None, None) => settings.cpu()?,
    };
    if let Device::Reference = device {
        return Err(Error::input("the reference cannot check itself", "Choose another --device."));
    }
    let record = device.record();
    console.print(&format!("Checking {}: {}", record.kind, record.name))?;
    let (mut result, mut printed) = (Ok(()), Ok(()));
    let mut report = |verdict: Verdict| {
        if result.is_ok() {
            result = verdict.require(&record.name);
        }
        let word = if verdict.passed() { "ok" } else { "FAILED" };
        let Verdict { name, difference, tolerance } = verdict;
        printed = console.print(&format!(
            "{word:<7}{name:<58} differs by {difference:.6} (at most {tolerance})"
        ));
    };
    check::check_small(device.backend(), &mut report)?;
    check::check_full_size(device.backend(), &mut report)?;
    check_views(device.backend(), FULL_CHECK, RANK, &mut report)?;
    check_epoch(device.backend(), &mut report)?;
    result.and(printed)
}

fn listing() -> String {
    let sets: Vec<_> = InstructionSet::available().iter().map(|set| set.name()).collect();
    let threads = count(rayon::current_num_threads(), "thread");
    let mut lines = vec![format!(
        "   {:<9} {}: {threads}; {}",
        "cpu",
        crate::machine::cpu_name(),
        sets.join(", ")
    )];
    let adapters = Adapter::all();
    for (number, adapter) in adapters.iter().enumerate() {
        let info = &adapter.info;
        let subgroups =
            match (adapter.offers_subgroups(), info.subgroup_min_size, info.subgroup_max_size) {
                (false, ..) => "no subgroups".to_owned(),
                (true, least, most) if least == most => format!("subgroups of {least}"),
                (true, least, most) => format!("subgroups of {least} to {most}"),
            };
        lines.push(format!(
            "{number:<2} {:<9} {}: {}; {} a binding; {subgroups}",
            adapter.kind().name(),
            adapter.name(),
            format!("{} {}", info.driver, info.driver_info).trim(),
            HumanBytes(adapter.limits().max_storage_buffer_binding_size),
        ));
    }
    lines.push(match adapters.iter().find(|adapter| adapter.kind() == AdapterKind::Hardware) {
        Some(adapter) => {
            let by_nodes = adapter.is_discrete().then(|| {
                format!(
                    ", and under the fused method from {} nodes",
                    grouped(CARD_FROM_NODES as u64)
                )
            });
            let (name, tokens) = (adapter.name(), grouped(GPU_FROM_TOKENS));
            format!(
                "--device auto trains on {name} from {tokens} tokens up{}.",
                by_nodes.unwrap_or_default()
            )
        }
        None => "No hardware GPU was found, so --device auto trains on the CPU.".to_owned(),
    });
    lines.join("\n")
}
