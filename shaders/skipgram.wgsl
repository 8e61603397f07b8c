// The gradients of one pass over one tile, added to the integer sums. Weights are only read.
//
// The lanes share out the dimensions. A pass *holds* a few rows and their gradients in registers,
// in quads of four, and *streams* their partners past them. So it reads each row once, and adds
// to each row's sum once. The objective's file says which rows those are:
//
//   prepare(walk, pass_number, lane)            fills what the next three need
//   held_row(walk, pass_number, held)           a row, or NO_ROW
//   streamed_row(walk, pass_number, streamed)   asked only if some pair with it has a weight
//   pair_weight(pass_number, streamed, held)    above 0 for the label true, below 0 for false

const NO_ROW = 0xffffffffu;
const HELD = 4u * QUADS;

// One lane's share of a row.
alias Slices = array<vec4f, SLICES>;

struct Listed {
    row: u32,
    scale: f32,
}

var<workgroup> held_rows: array<Listed, HELD>;
// One more, for the fetch that runs ahead.
var<workgroup> streamed_rows: array<Listed, STREAMED + 1u>;
var<workgroup> pair_weights: array<vec4f, STREAMED * QUADS>;
// For each streamed row, the quads that it has a pair with, as bits.
var<workgroup> met_quads: array<u32, STREAMED>;

fn node_at(walk: u32, position: u32) -> u32 {
    return walks_load(walk - frame.parameters.batch_walk, position);
}

// A walk that met a dead end has its length in its last position.
fn length_of(walk: u32) -> u32 {
    let last = node_at(walk, TOKENS - 1u);
    return select(TOKENS, last - ENDED, last >= ENDED);
}

fn radius_at(walk: u32, position: u32) -> u32 {
    return 1u + below(draw(frame.parameters.radius_key, walk, position), WINDOW);
}

fn listed(row: u32) -> Listed {
    if row == NO_ROW {
        return Listed(NO_ROW, 0.0);
    }
    touched_store(row, 0u, 1u);
    return Listed(row, scalings_load(row, 0u));
}

fn list_rows(walk: u32, pass_number: u32, lane: u32) {
    for (var held = lane; held < HELD; held += SUM_LANES) {
        held_rows[held] = listed(held_row(walk, pass_number, held));
    }
    for (var streamed = lane; streamed < STREAMED; streamed += SUM_LANES) {
        var met = 0u;
        for (var quad = 0u; quad < QUADS; quad++) {
            let weights = vec4f(
                pair_weight(pass_number, streamed, 4u * quad),
                pair_weight(pass_number, streamed, 4u * quad + 1u),
                pair_weight(pass_number, streamed, 4u * quad + 2u),
                pair_weight(pass_number, streamed, 4u * quad + 3u),
            );
            pair_weights[streamed * QUADS + quad] = weights;
            met |= u32(any(weights != vec4f())) << quad;
        }
        met_quads[streamed] = met;
        var row = NO_ROW;
        if met != 0u {
            row = streamed_row(walk, pass_number, streamed);
        }
        streamed_rows[streamed] = listed(row);
    }
    if lane == 0u {
        streamed_rows[STREAMED] = Listed(NO_ROW, 0.0);
    }
}

fn fetch(row: u32, vector: u32) -> vec4f {
    if row == NO_ROW || vector >= VECTORS {
        return vec4f();
    }
    return weights_load(row, vector);
}

// The same, but the product makes the lane wait for the row here. Otherwise it would wait where the
// row is first used, inside the loop, and there for the fetch that runs ahead as well.
fn fetch_now(row: u32, vector: u32) -> vec4f {
    let exists = row != NO_ROW && vector < VECTORS;
    return weights_load(select(0u, row, exists), min(vector, VECTORS - 1u)) * f32(exists);
}

fn deliver(destination: Listed, vector: u32, gradient: vec4f) {
    if destination.row != NO_ROW && vector < VECTORS {
        let rounded = vec4i(round(gradient * destination.scale));
        sums_add(destination.row, sum_index(vector, 0u), rounded.x);
        sums_add(destination.row, sum_index(vector, 1u), rounded.y);
        sums_add(destination.row, sum_index(vector, 2u), rounded.z);
        sums_add(destination.row, sum_index(vector, 3u), rounded.w);
    }
}

fn coefficients(dots: vec4f, weights: vec4f) -> vec4f {
    let odds = exp(-clamp(dots, vec4f(-30.0), vec4f(30.0)));
    return max(weights, vec4f()) - abs(weights) / (1.0 + odds);
}

@compute @workgroup_size(SUM_LANES)
fn main(team: Team, @builtin(local_invocation_index) lane: u32) {
    let group = group_number(team.id);
    if group >= frame.groups {
        return;
    }
    let walk = frame.parameters.first_walk + group / PASSES;
    prepare(walk, group % PASSES, lane);
    workgroupBarrier();
    list_rows(walk, group % PASSES, lane);
    workgroupBarrier();

    // A matrix is one slice of a quad's four rows, each row a column.
    var held: array<mat4x4f, QUADS * SLICES>;
    var held_gradients: array<mat4x4f, QUADS * SLICES>;
    var next: Slices;
    for (var slice = 0u; slice < SLICES; slice++) { // unrolled
        let vector = slice * SUM_LANES + lane;
        next[slice] = fetch_now(streamed_rows[0].row, vector);
        for (var quad = 0u; quad < QUADS; quad++) { // unrolled
            held[quad * SLICES + slice] = mat4x4f(
                fetch_now(held_rows[4u * quad].row, vector),
                fetch_now(held_rows[4u * quad + 1u].row, vector),
                fetch_now(held_rows[4u * quad + 2u].row, vector),
                fetch_now(held_rows[4u * quad + 3u].row, vector),
            );
        }
    }

    for (var streamed = 0u; streamed < STREAMED; streamed++) {
        // The load makes the branches uniform, as the barriers in sum_over_lanes need.
        let met = workgroupUniformLoad(&met_quads[streamed]);
        let streamed_values = next;
        let next_row = streamed_rows[streamed + 1u].row;
        for (var slice = 0u; slice < SLICES; slice++) { // unrolled
            next[slice] = fetch(next_row, slice * SUM_LANES + lane);
        }
        var gradient = Slices();
        for (var quad = 0u; quad < QUADS; quad++) { // unrolled
            if ((met >> quad) & 1u) != 0u {
                var dots = vec4f();
                for (var slice = 0u; slice < SLICES; slice++) { // unrolled
                    dots += streamed_values[slice] * held[quad * SLICES + slice];
                }
                let c = coefficients(sum_over_lanes(dots, lane, team), pair_weights[streamed * QUADS + quad]);
                for (var slice = 0u; slice < SLICES; slice++) { // unrolled
                    let partner = streamed_values[slice];
                    gradient[slice] += held[quad * SLICES + slice] * c;
                    held_gradients[quad * SLICES + slice] += mat4x4f(partner * c.x, partner * c.y, partner * c.z, partner * c.w);
                }
            }
        }
        let destination = streamed_rows[streamed];
        for (var slice = 0u; slice < SLICES; slice++) { // unrolled
            deliver(destination, slice * SUM_LANES + lane, gradient[slice]);
        }
    }

    // One row at a time, which keeps the code small where tables have many shards.
    for (var row = 0u; row < HELD; row++) {
        let destination = held_rows[row];
        let column = vec4f(vec4u(row % 4u) == vec4u(0u, 1u, 2u, 3u));
        for (var slice = 0u; slice < SLICES; slice++) { // unrolled
            var gradient = vec4f();
            for (var quad = 0u; quad < QUADS; quad++) { // unrolled
                if quad == row / 4u {
                    gradient = held_gradients[quad * SLICES + slice] * column;
                }
            }
            deliver(destination, slice * SUM_LANES + lane, gradient);
        }
    }
    finish(group, lane);
}
