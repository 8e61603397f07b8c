// The input rows' first values; twin of Training::start_value. One workgroup for each row.

struct Parameters {
    key: vec2u,
    first_row: u32,
    range: f32,
}

const LANES = 32u;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = group_number(id);
    if group >= frame.groups {
        return;
    }
    let row = frame.parameters.first_row + group;
    for (var vector = lane; 4u * vector < DIMENSIONS; vector += LANES) {
        var values = vec4f();
        for (var part = 0u; part < 4u; part++) {
            let dimension = 4u * vector + part;
            let value = (unit(draw(frame.parameters.key, row, dimension)) - 0.5) * frame.parameters.range;
            values[part] = select(0.0, value, dimension < DIMENSIONS);
        }
        weights_store(row, vector, values);
    }
    finish(group, lane);
}
