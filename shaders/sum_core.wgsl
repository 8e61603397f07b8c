// The sums of a device without subgroups.

struct Team {
    @builtin(workgroup_id) id: vec3u,
}

fn sum_over_lanes(value: vec4f, lane: u32, team: Team) -> vec4f {
    return sum_through_memory(value, lane);
}
