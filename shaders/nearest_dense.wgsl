// For each point, its nearest among a range of dense candidates; goes with nearest.wgsl.
// A dispatch searches a part of each range, and the next goes on from its matches.

struct Parameters {
    first_point: u32,
    points: u32,
    // The part: so many candidates of each range are done, and so many are searched now.
    done: u32,
    searched: u32,
    last_candidate: u32,
    // Whether the points are the candidates. None is then its own match.
    are_candidates: u32,
    // A match has a higher product than this.
    least: f32,
}

var<private> point: u32;

fn block_products(block: u32) -> Products {
    var products = Products();
    for (var vector = 0u; vector < VECTORS; vector++) {
        let values = points_load(point, vector);
        for (var quad = 0u; quad < QUADS; quad++) { // unrolled
            let rows = min(vec4u(4u * (block * QUADS + quad)) + vec4u(0u, 1u, 2u, 3u), vec4u(frame.parameters.last_candidate));
            products[quad] += values * mat4x4f(
                candidates_load(rows.x, vector),
                candidates_load(rows.y, vector),
                candidates_load(rows.z, vector),
                candidates_load(rows.w, vector),
            );
        }
    }
    return products;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = group_number(id);
    if group * LANES + lane >= frame.parameters.points {
        return;
    }
    point = frame.parameters.first_point + group * LANES + lane;
    forget_matches(frame.parameters.least);
    if frame.parameters.done > 0u {
        for (var rank = 0u; rank < COUNT; rank++) {
            matches[rank] = Match(found_load(point, 2u * rank), bitcast<f32>(found_load(point, 2u * rank + 1u)));
        }
    }
    let first = ranges_load(point, 0u) + frame.parameters.done;
    let end = min(ranges_load(point, 1u), first + frame.parameters.searched);
    search(first, end, select(NO_MATCH, point, frame.parameters.are_candidates != 0u));
    for (var rank = 0u; rank < COUNT; rank++) {
        found_store(point, 2u * rank, matches[rank].row);
        found_store(point, 2u * rank + 1u, bitcast<u32>(matches[rank].product));
    }
    finish(group, lane);
}
