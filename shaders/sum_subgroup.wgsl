// The sum of a value over a workgroup of SUM_LANES, with subgroups. Every lane must call it.

var<workgroup> subgroup_sums: array<f32, SUM_LANES>;

fn sum_over_lanes(value: f32, lane: u32) -> f32 {
    var sum = subgroupAdd(value);
    // Uniform: either one subgroup holds every lane, or none does.
    if subgroupAdd(1u) != SUM_LANES {
        subgroup_sums[lane] = select(0.0, sum, subgroupMin(lane) == lane);
        workgroupBarrier();
        sum = 0.0;
        for (var other = 0u; other < SUM_LANES; other++) {
            sum += subgroup_sums[other];
        }
        workgroupBarrier();
    }
    return sum;
}
