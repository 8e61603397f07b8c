// What every kernel has: its parameters, its workgroup's number, and a way to report back.

struct Frame {
    groups: u32,
    dispatch_width: u32,
    three: u32,
    reporting_groups: u32,
    @align(16) parameters: Parameters,
}

struct Status {
    finished: atomic<u32>,
    cut_short: atomic<u32>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read_write> status: Status;

// A dispatch in two dimensions can overshoot: a kernel returns if this is not below frame.groups.
fn group_number(group: vec3u) -> u32 {
    return group.y * frame.dispatch_width + group.x;
}

// Every invocation ends here. Mesa 22 runs each loop just once after an invocation has spent
// 65,535 rounds on all its loops together, so a last loop of three rounds shows whether it has.
fn finish(group: u32, lane: u32) {
    var rounds = 0u;
    for (var round = 0u; round < frame.three; round++) {
        rounds = 2u * rounds + 1u;
    }
    if rounds != 7u {
        atomicStore(&status.cut_short, 1u);
    }
    if lane == 0u && group % frame.reporting_groups == 0u {
        atomicAdd(&status.finished, 1u);
    }
}
