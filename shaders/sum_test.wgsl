// The start-up test of sum_over_lanes: every lane should get 1 + 2 + ... + SUM_LANES.

struct Parameters {
    zero: u32,
}

@compute @workgroup_size(SUM_LANES)
fn main(@builtin(local_invocation_index) lane: u32) {
    sums_store(lane, 0u, sum_over_lanes(f32(lane + 1u + frame.parameters.zero), lane));
    finish(0u, lane);
}
