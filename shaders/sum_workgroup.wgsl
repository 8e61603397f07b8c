// Four sums at once over a workgroup of SUM_LANES, in core WebGPU. Every lane must call it.

// The spare word puts the four parts in different banks.
var<workgroup> lane_parts: array<array<f32, SUM_LANES + 1u>, 4>;
var<workgroup> part_sums: array<f32, 4>;

fn sum_through_memory(value: vec4f, lane: u32) -> vec4f {
    lane_parts[0][lane] = value.x;
    lane_parts[1][lane] = value.y;
    lane_parts[2][lane] = value.z;
    lane_parts[3][lane] = value.w;
    // This also keeps the last call's sums until every lane has read them.
    workgroupBarrier();
    if lane < 4u {
        var sum = 0.0;
        for (var other = 0u; other < SUM_LANES; other++) {
            sum += lane_parts[lane][other];
        }
        part_sums[lane] = sum;
    }
    // This also keeps the parts from the next call until they are summed.
    workgroupBarrier();
    return vec4f(part_sums[0], part_sums[1], part_sums[2], part_sums[3]);
}
