// Moves each touched row by its sum, cut to the clip, and clears the sum.
// A workgroup looks after GROUP_ROWS consecutive rows, at most 32.

var<workgroup> marks: array<u32, GROUP_ROWS>;
var<workgroup> touched_bits: u32;

fn sum_at(row: u32, vector: u32) -> vec4f {
    return vec4f(vec4i(
        sums_load(row, sum_index(vector, 0u)),
        sums_load(row, sum_index(vector, 1u)),
        sums_load(row, sum_index(vector, 2u)),
        sums_load(row, sum_index(vector, 3u)),
    ));
}

fn move_row(row: u32, lane: u32, team: Team) {
    let factor = frame.parameters.rate * scalings_load(row, 1u);
    var squares = vec4f();
    for (var vector = lane; vector < VECTORS; vector += SUM_LANES) {
        let movement = sum_at(row, vector) * factor;
        squares += movement * movement;
    }
    let clip = frame.parameters.clip;
    let cut = clip / max(clip, sqrt(dot(sum_over_lanes(squares, lane, team), vec4f(1.0))));
    for (var vector = lane; vector < VECTORS; vector += SUM_LANES) {
        weights_store(row, vector, weights_load(row, vector) + sum_at(row, vector) * (factor * cut));
        sums_store(row, sum_index(vector, 0u), 0);
        sums_store(row, sum_index(vector, 1u), 0);
        sums_store(row, sum_index(vector, 2u), 0);
        sums_store(row, sum_index(vector, 3u), 0);
    }
}

@compute @workgroup_size(SUM_LANES)
fn main(team: Team, @builtin(local_invocation_index) lane: u32) {
    let group = group_number(team.id);
    if group >= frame.groups {
        return;
    }
    let first_row = group * GROUP_ROWS;
    for (var at = lane; at < GROUP_ROWS; at += SUM_LANES) {
        var mark = 0u;
        if first_row + at < ROW_COUNT {
            mark = touched_load(first_row + at, 0u);
        }
        if mark != 0u {
            touched_store(first_row + at, 0u, 0u);
        }
        marks[at] = mark << at;
    }
    workgroupBarrier();
    if lane == 0u {
        var bits = 0u;
        for (var at = 0u; at < GROUP_ROWS; at++) {
            bits |= marks[at];
        }
        touched_bits = bits;
    }
    // The load makes the loop uniform, as the barriers in sum_over_lanes need.
    for (var bits = workgroupUniformLoad(&touched_bits); bits != 0u; bits &= bits - 1u) {
        move_row(first_row + firstTrailingBit(bits), lane, team);
    }
    finish(group, lane);
}
