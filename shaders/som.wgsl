// One node for each invocation: finds its nearest unit, and adds it to that unit's sums.
// Goes with nearest.wgsl; twin of src/som/batch/cpu.rs.

struct Parameters {
    first_node: u32,
    nodes: u32,
    scale: f32,
}

// A sum is 64 bits in two words, since core WGSL has only 32. The upper one seldom changes.
fn add_to_sum(cell: u32, value: i32) {
    let bits = bitcast<u32>(value);
    let before = sums_add(cell, 0u, bits);
    let carry = u32(before + bits < before) - u32(value < 0);
    if carry != 0u {
        sums_add(cell, 1u, carry);
    }
}

// The node's first entry, and their end.
var<private> first: u32;
var<private> end: u32;

// The table gives distances, and the search is for the highest product.
fn block_products(block: u32) -> Products {
    var products = Products();
    for (var entry = first; entry < end; entry++) {
        let feature = entries_load(entry, 0u);
        let value = bitcast<f32>(entries_load(entry, 1u));
        for (var quad = 0u; quad < QUADS; quad++) { // unrolled
            products[quad] -= value * table_load(feature, QUADS * block + quad);
        }
    }
    return products;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = group_number(id);
    if group * LANES + lane >= frame.parameters.nodes {
        return;
    }
    let node = frame.parameters.first_node + group * LANES + lane;
    first = offsets_load(node, 0u);
    end = offsets_load(node + 1u, 0u);
    forget_matches(-3e38);
    search(0u, UNITS, NO_MATCH);
    let winner = min(matches[0].row, UNITS - 1u);
    winners_store(node, 0u, winner);
    for (var entry = first; entry < end; entry++) {
        let value = bitcast<f32>(entries_load(entry, 1u)) * frame.parameters.scale;
        add_to_sum(winner * FEATURES + entries_load(entry, 0u), i32(value));
    }
    finish(group, lane);
}
