// Four sums at once over a workgroup of SUM_LANES, in core WebGPU. Every lane must call it.

// So many lanes share the adding of each of the four.
const ADDERS = min(4u, SUM_LANES / 4u);

// The spare words put the adders in different banks.
var<workgroup> lane_parts: array<array<f32, SUM_LANES + 4u>, 4>;
var<workgroup> part_sums: array<f32, 16>;

fn sum_through_memory(value: vec4f, lane: u32) -> vec4f {
    lane_parts[0][lane] = value.x;
    lane_parts[1][lane] = value.y;
    lane_parts[2][lane] = value.z;
    lane_parts[3][lane] = value.w;
    // This also keeps the last call's sums until every lane has read them.
    workgroupBarrier();
    if lane < 4u * ADDERS {
        var sum = 0.0;
        for (var other = lane / 4u; other < SUM_LANES; other += ADDERS) {
            sum += lane_parts[lane % 4u][other];
        }
        part_sums[lane] = sum;
    }
    // This also keeps the parts from the next call until they are summed.
    workgroupBarrier();
    var sums = vec4f();
    for (var first = 0u; first < 4u * ADDERS; first += 4u) {
        sums += vec4f(part_sums[first], part_sums[first + 1u], part_sums[first + 2u], part_sums[first + 3u]);
    }
    return sums;
}
