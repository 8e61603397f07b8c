// The input rows' first values; twin of Training::start_value. One workgroup for each row.

struct Parameters {
    key: vec2u,
    first_row: u32,
    range: f32,
}

const LANES = 32u;

fn start_value(row: u32, dimension: u32) -> f32 {
    let value = (unit(draw(frame.parameters.key, row, dimension)) - 0.5) * frame.parameters.range;
    return select(0.0, value, dimension < DIMENSIONS);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = group_number(id);
    if group >= frame.groups {
        return;
    }
    let row = frame.parameters.first_row + group;
    for (var vector = lane; 4u * vector < DIMENSIONS; vector += LANES) {
        let first = 4u * vector;
        let values = vec4f(
            start_value(row, first),
            start_value(row, first + 1u),
            start_value(row, first + 2u),
            start_value(row, first + 3u),
        );
        weights_store(row, vector, values);
    }
    finish(group, lane);
}
