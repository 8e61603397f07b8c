// The sum of a value over a workgroup of SUM_LANES, in core WebGPU. Every lane must call it.

var<workgroup> lane_values: array<f32, SUM_LANES>;

fn sum_over_lanes(value: f32, lane: u32) -> f32 {
    lane_values[lane] = value;
    workgroupBarrier();
    var sum = 0.0;
    for (var other = 0u; other < SUM_LANES; other++) {
        sum += lane_values[other];
    }
    // No lane may start the next sum before all have read this one.
    workgroupBarrier();
    return sum;
}
