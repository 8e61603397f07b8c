// The fast path of the sums: no memory and no barrier, if the workgroup is one subgroup.

fn sum_in_subgroup(value: vec4f, lane: u32) -> vec4f {
    // Uniform: either one subgroup holds every lane, or none does. Drivers choose the size for
    // each pipeline, so the host cannot know.
    if subgroupAdd(1u) == SUM_LANES {
        return subgroupAdd(value);
    }
    return sum_through_memory(value, lane);
}
