// Copies one table to another, to measure the device's bandwidth. A row is one workgroup's.

struct Parameters {
    first_row: u32,
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = group_number(id);
    if group >= frame.groups {
        return;
    }
    let row = frame.parameters.first_row + group;
    for (var part = 0u; part < PARTS; part++) { // unrolled
        copy_store(row, part * LANES + lane, original_load(row, part * LANES + lane));
    }
    finish(group, lane);
}
