// The rows of a pass under negative sampling; twin of src/embed/skipgram/noise.rs.
// A pass holds consecutive centres. It streams one set of negatives and, with the first set,
// the positions around those centres.

// The negatives that a centre meets. They wrap around at SET_SIZE.
struct Hand {
    start: u32,
    size: u32,
    weight: f32,
}

var<workgroup> centre_nodes: array<u32, CENTRES>;
// 0 past the end of the tile.
var<workgroup> radii: array<u32, CENTRES>;
var<workgroup> hands: array<Hand, HELD>;

var<private> walk_length: u32;

fn centre_of(pass_number: u32, held: u32) -> u32 {
    return pass_number / SETS * HELD + held;
}

// A position before the walk's start wraps around, and so is not below its length either.
fn position_at(pass_number: u32, streamed: u32) -> u32 {
    return frame.parameters.first_centre + centre_of(pass_number, 0u) + (streamed - SET_SIZE) - WINDOW;
}

fn prepare(walk: u32, pass_number: u32, lane: u32) {
    walk_length = length_of(walk);
    for (var centre = lane; centre < CENTRES; centre += SUM_LANES) {
        let position = frame.parameters.first_centre + centre;
        centre_nodes[centre] = NO_ROW;
        radii[centre] = 0u;
        if position < min(frame.parameters.end_centre, walk_length) {
            centre_nodes[centre] = node_at(walk, position);
            radii[centre] = radius_at(walk, position);
        }
    }
    workgroupBarrier();
    for (var held = lane; held < HELD; held += SUM_LANES) {
        hands[held] = hand_of(walk, centre_of(pass_number, held));
    }
}

// A node's first visit in the tile takes the hand for all of them.
fn hand_of(walk: u32, centre: u32) -> Hand {
    if centre >= CENTRES || radii[centre] == 0u {
        return Hand();
    }
    let node = centre_nodes[centre];
    var weight = 0u;
    for (var other = 0u; other < CENTRES; other++) {
        if centre_nodes[other] == node {
            if other < centre {
                return Hand();
            }
            let position = frame.parameters.first_centre + other;
            let radius = radii[other];
            weight += NEGATIVES * (min(radius, position) + min(radius, walk_length - 1u - position));
        }
    }
    let block_weight = NEGATIVE_WEIGHT * BLOCK_SIZE * SETS;
    let size = min(BLOCK_SIZE * ((weight + block_weight - 1u) / block_weight), SET_SIZE);
    let first_block = below(draw(frame.parameters.noise_key, walk, ~node), SET_SIZE / BLOCK_SIZE);
    return Hand(first_block * BLOCK_SIZE, size, f32(weight) / f32(SETS * size));
}

fn held_row(walk: u32, pass_number: u32, held: u32) -> u32 {
    let centre = centre_of(pass_number, held);
    return select(NO_ROW, centre_nodes[min(centre, CENTRES - 1u)], centre < CENTRES);
}

fn streamed_row(walk: u32, pass_number: u32, streamed: u32) -> u32 {
    if streamed >= SET_SIZE {
        return FIRST_OUTPUT + node_at(walk, position_at(pass_number, streamed));
    }
    let key = frame.parameters.noise_key;
    let number = pass_number % SETS * SET_SIZE + streamed;
    let counter = 2u * (frame.parameters.first_centre * SETS * SET_SIZE + number);
    let slot = below(draw(key, walk, counter), NOISE_SLOTS);
    let keeps_outcome = draw(key, walk, counter + 1u) < noise_load(slot, 0u);
    return FIRST_OUTPUT + noise_load(slot, select(2u, 1u, keeps_outcome));
}

fn pair_weight(pass_number: u32, streamed: u32, held: u32) -> f32 {
    if streamed < SET_SIZE {
        let hand = hands[held];
        return select(0.0, -hand.weight, (streamed + SET_SIZE - hand.start) % SET_SIZE < hand.size);
    }
    let centre = centre_of(pass_number, held);
    if centre >= CENTRES || pass_number % SETS != 0u || position_at(pass_number, streamed) >= walk_length {
        return 0.0;
    }
    let distance = u32(abs(i32(streamed - SET_SIZE) - i32(held + WINDOW)));
    return f32(distance != 0u && distance <= radii[centre]);
}
