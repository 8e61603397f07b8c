// The rows of a pass under negative sampling; twin of src/embed/skipgram/noise.rs.
// Each pass takes one set of negatives; the first also takes the true pairs.

fn anchor_at(walk: u32, position: u32, set_number: u32) -> Anchor {
    let radius = radius_at(walk, position);
    let contexts = min(radius, position) + min(radius, TOKENS - 1u - position);
    return Anchor(node_at(walk, position), 1.0, select(0u, radius, set_number == 0u), contexts);
}

// A node's first anchor takes the hand for all of them.
fn hand_of(walk: u32, anchor: u32) -> Hand {
    let node = rows[anchor];
    var weight = 0u;
    var first = anchor;
    for (var other = 0u; other < ANCHORS; other++) {
        if rows[other] == node {
            weight += NEGATIVES * anchors[other].contexts;
            first = min(first, other);
        }
    }
    if first != anchor || node == NO_ROW {
        return Hand();
    }
    let block_weight = NEGATIVE_WEIGHT * BLOCK_SIZE * PASSES;
    let size = min(BLOCK_SIZE * ((weight + block_weight - 1u) / block_weight), NOISE);
    let start = BLOCK_SIZE * below(draw(frame.parameters.noise_key, walk, ~node), NOISE / BLOCK_SIZE);
    return Hand(start, size, f32(weight) / f32(PASSES * size));
}

fn span_row(node: u32, set_number: u32) -> u32 {
    return select(NO_ROW, FIRST_OUTPUT + node, set_number == 0u);
}

fn noise_row(walk: u32, number: u32) -> u32 {
    let key = frame.parameters.noise_key;
    let leader = walk - (walk - frame.parameters.step_walk) % SHARING_TILES;
    let counter = 2u * (frame.parameters.first_centre * PASSES * NOISE + number);
    let slot = below(draw(key, leader, counter), NOISE_SLOTS);
    let keeps_own = draw(key, leader, counter + 1u) < noise_load(slot, 0u);
    return FIRST_OUTPUT + noise_load(slot, select(2u, 1u, keeps_own));
}
