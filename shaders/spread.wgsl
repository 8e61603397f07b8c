// Gives each node its trained row at unit length, plus noise; twin of Spread::fill_row.
// One workgroup for each node.

struct Parameters {
    key: vec2u,
    first_node: u32,
    // The size of the noise in each value.
    noise: f32,
}

const MISSING = 0xffffffffu;

@compute @workgroup_size(SUM_LANES)
fn main(team: Team, @builtin(local_invocation_index) lane: u32) {
    let group = group_number(team.id);
    if group >= frame.groups {
        return;
    }
    let node = frame.parameters.first_node + group;
    let source = sources_load(node, 0u);
    var squares = vec4f();
    for (var vector = lane; vector < VECTORS && source != MISSING; vector += SUM_LANES) {
        let values = trained_load(source, vector);
        squares += values * values;
    }
    let scale = inverseSqrt(max(dot(sum_over_lanes(squares, lane, team), vec4f(1.0)), 1e-30));
    for (var vector = lane; vector < VECTORS && source != MISSING; vector += SUM_LANES) {
        let dimensions = vec4u(4u * vector) + vec4u(0u, 1u, 2u, 3u);
        let bits = (vec4u(draw(frame.parameters.key, node, vector / 8u)) >> (dimensions % 32u)) & vec4u(1u);
        let noise = frame.parameters.noise * (2.0 * vec4f(bits) - 1.0);
        spread_store(node, vector, scale * trained_load(source, vector) + select(vec4f(), noise, dimensions < vec4u(DIMENSIONS)));
    }
    finish(group, lane);
}
