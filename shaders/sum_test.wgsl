// The start-up test of sum_over_lanes: every lane should get 1 + 2 + ... + SUM_LANES.

struct Parameters {
    zero: u32,
}

@compute @workgroup_size(SUM_LANES)
fn main(team: Team, @builtin(local_invocation_index) lane: u32) {
    let sums = sum_over_lanes(f32(lane + 1u + frame.parameters.zero) * vec4f(1.0, 2.0, 4.0, 8.0), lane, team);
    sums_store(lane, 0u, dot(sums, vec4f(0.25, 0.125, 0.0625, 0.03125)));
    finish(0u, lane);
}
