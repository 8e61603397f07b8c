// The fast path of the sums: no memory and no barrier, if the workgroup is one subgroup.

// Drivers choose the subgroups' size for each pipeline, so the host cannot know their number. A
// barrier may depend on it only as a parameter: WGSL takes no other variable for uniform.
struct Team {
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_subgroups) subgroups: u32,
}

fn sum_over_lanes(value: vec4f, lane: u32, team: Team) -> vec4f {
    if team.subgroups == 1u {
        return subgroupAdd(value);
    }
    return sum_through_memory(value, lane);
}
