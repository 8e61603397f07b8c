// The gradients of one pass over one tile, added to the integer sums. Weights are only read.
//
// A pass has three kinds of row. Each centre has LEVELS *anchors*. An anchor pairs with the
// *span* rows within its centre's radius, and with a hand of the *noise* rows. The objective's
// file says which rows those are.
//
// The rows do not fit in workgroup memory, so they go through it twice, CHUNK vectors at a time:
// first for the pairs' dot products, then for the gradients.

const NO_ROW = 0xffffffffu;
const ANCHORS = LEVELS * CENTRES;
const SPAN = CENTRES + 2u * WINDOW;
const ROWS = ANCHORS + SPAN + NOISE;
// An anchor's pairs: one for each offset from -WINDOW to WINDOW, and then the noise rows.
// Pairs with the same partner lie together, so that unused ones leave whole subgroups idle.
const BAND = 2u * WINDOW + 1u;
const PARTNERS = BAND + NOISE;
// The spare vector puts neighbouring rows in different banks.
const PITCH = CHUNK + 1u;

struct Anchor {
    row: u32,
    // The label of its pairs with the span.
    label: f32,
    // 0 if it has no such pairs in this pass.
    radius: u32,
    contexts: u32,
}

// The noise rows that an anchor meets. They wrap around at NOISE.
struct Hand {
    start: u32,
    size: u32,
    weight: f32,
}

var<workgroup> anchors: array<Anchor, ANCHORS>;
var<workgroup> hands: array<Hand, ANCHORS>;
var<workgroup> rows: array<u32, ROWS>;
var<workgroup> scales: array<f32, ROWS>;
// Dot products, and then their coefficients.
var<workgroup> pairs: array<f32, ANCHORS * PARTNERS>;
var<workgroup> staged: array<vec4f, ROWS * PITCH>;
var<workgroup> has_anchors: bool;

fn node_at(walk: u32, position: u32) -> u32 {
    return walks_load(walk - frame.parameters.batch_walk, position);
}

fn radius_at(walk: u32, position: u32) -> u32 {
    return 1u + below(draw(frame.parameters.radius_key, walk, position), WINDOW);
}

fn list_rows(walk: u32, pass_number: u32, lane: u32) {
    for (var slot = lane; slot < ROWS; slot += LANES) {
        var row = NO_ROW;
        if slot < ANCHORS {
            let position = frame.parameters.first_centre + slot % CENTRES;
            var anchor = Anchor(NO_ROW, 0.0, 0u, 0u);
            if position < frame.parameters.end_centre {
                anchor = anchor_at(walk, position, pass_number * LEVELS + slot / CENTRES);
            }
            anchors[slot] = anchor;
            row = anchor.row;
        } else if slot < ANCHORS + SPAN {
            // Positions before the walk's start wrap around, and so fail this test too.
            let position = frame.parameters.first_centre + (slot - ANCHORS) - WINDOW;
            if position < TOKENS {
                row = span_row(node_at(walk, position), pass_number);
            }
        } else {
            row = noise_row(walk, pass_number * NOISE + (slot - ANCHORS - SPAN));
        }
        rows[slot] = row;
    }
}

fn noise_slot(number: u32) -> u32 {
    return ANCHORS + SPAN + number % max(NOISE, 1u);
}

// The slot of an anchor's partner, or NO_ROW if the two are no pair.
fn partner_slot(anchor: u32, partner: u32) -> u32 {
    if partner >= BAND {
        let card = partner - BAND;
        return select(NO_ROW, noise_slot(hands[anchor].start + card), card < hands[anchor].size);
    }
    let slot = ANCHORS + anchor % CENTRES + partner;
    let distance = max(partner, WINDOW) - min(partner, WINDOW);
    let is_pair = distance != 0u && distance <= anchors[anchor].radius && rows[slot] != NO_ROW;
    return select(NO_ROW, slot, is_pair);
}

fn stage(first_vector: u32, lane: u32) {
    // The last chunk's readers must be done, and this one's must wait.
    workgroupBarrier();
    for (var item = lane; item < ROWS * CHUNK; item += LANES) {
        let slot = item / CHUNK;
        var values = vec4f();
        if rows[slot] != NO_ROW {
            values = weights_load(rows[slot], first_vector + item % CHUNK);
        }
        staged[slot * PITCH + item % CHUNK] = values;
    }
    workgroupBarrier();
}

// A pair stays with one lane from here until its coefficient is known.
fn add_dots(is_first_chunk: bool, lane: u32) {
    for (var pair = lane; pair < ANCHORS * PARTNERS; pair += LANES) {
        let anchor = pair % ANCHORS;
        let slot = partner_slot(anchor, pair / ANCHORS);
        var sum = 0.0;
        if slot != NO_ROW {
            var products = vec4f();
            for (var vector = 0u; vector < CHUNK; vector++) {
                products += staged[anchor * PITCH + vector] * staged[slot * PITCH + vector];
            }
            sum = products.x + products.y + products.z + products.w;
        }
        if !is_first_chunk {
            sum += pairs[pair];
        }
        pairs[pair] = sum;
    }
}

fn make_coefficients(lane: u32) {
    for (var pair = lane; pair < ANCHORS * PARTNERS; pair += LANES) {
        let anchor = pair % ANCHORS;
        let partner = pair / ANCHORS;
        let sigmoid = 1.0 / (1.0 + exp(-clamp(pairs[pair], -30.0, 30.0)));
        let coefficient = select(
            anchors[anchor].label - sigmoid,
            -hands[anchor].weight * sigmoid,
            partner >= BAND,
        );
        pairs[pair] = select(coefficient, 0.0, partner_slot(anchor, partner) == NO_ROW);
    }
}

fn gradient(slot: u32, vector: u32) -> vec4f {
    var sum = vec4f();
    if slot < ANCHORS {
        let radius = anchors[slot].radius;
        let first_span = ANCHORS + slot % CENTRES;
        for (var partner = WINDOW - radius; partner <= WINDOW + radius; partner++) {
            sum += pairs[partner * ANCHORS + slot] * staged[(first_span + partner) * PITCH + vector];
        }
        let hand = hands[slot];
        for (var card = 0u; card < hand.size; card++) {
            let other = noise_slot(hand.start + card);
            sum += pairs[(BAND + card) * ANCHORS + slot] * staged[other * PITCH + vector];
        }
    } else if slot < ANCHORS + SPAN {
        let place = slot - ANCHORS;
        let first_centre = max(place, 2u * WINDOW) - 2u * WINDOW;
        for (var level = 0u; level < LEVELS; level++) {
            for (var centre = first_centre; centre <= min(place, CENTRES - 1u); centre++) {
                let anchor = level * CENTRES + centre;
                let coefficient = pairs[(place - centre) * ANCHORS + anchor];
                if coefficient != 0.0 {
                    sum += coefficient * staged[anchor * PITCH + vector];
                }
            }
        }
    } else {
        for (var anchor = 0u; anchor < ANCHORS; anchor++) {
            let card = (slot - ANCHORS - SPAN + NOISE - hands[anchor].start) % max(NOISE, 1u);
            if card < hands[anchor].size {
                sum += pairs[(BAND + card) * ANCHORS + anchor] * staged[anchor * PITCH + vector];
            }
        }
    }
    return sum;
}

fn add_gradients(first_vector: u32, lane: u32) {
    for (var item = lane; item < ROWS * CHUNK; item += LANES) {
        let slot = item / CHUNK;
        let row = rows[slot];
        if row != NO_ROW {
            let rounded = vec4i(round(gradient(slot, item % CHUNK) * scales[slot]));
            if any(rounded != vec4i()) {
                let vector = first_vector + item % CHUNK;
                sums_add(row, sum_place(vector, 0u), rounded.x);
                sums_add(row, sum_place(vector, 1u), rounded.y);
                sums_add(row, sum_place(vector, 2u), rounded.z);
                sums_add(row, sum_place(vector, 3u), rounded.w);
            }
        }
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = group_number(id);
    if group >= frame.groups {
        return;
    }
    let walk = frame.parameters.first_walk + group / PASSES;
    list_rows(walk, group % PASSES, lane);
    workgroupBarrier();
    for (var anchor = lane; anchor < ANCHORS; anchor += LANES) {
        hands[anchor] = hand_of(walk, anchor);
    }
    if lane == 0u {
        var found = false;
        for (var centre = 0u; centre < CENTRES; centre++) {
            found |= rows[centre] != NO_ROW;
        }
        has_anchors = found;
    }
    // A pass below the tile's deepest leaf has nothing to do.
    if workgroupUniformLoad(&has_anchors) {
        for (var slot = lane; slot < ROWS; slot += LANES) {
            if rows[slot] != NO_ROW {
                scales[slot] = scalings_load(rows[slot], 0u);
                touched_store(rows[slot], 0u, 1u);
            }
        }
        for (var first = 0u; first < VECTORS; first += CHUNK) {
            stage(first, lane);
            add_dots(first == 0u, lane);
        }
        make_coefficients(lane);
        workgroupBarrier();
        // Backwards, because the last chunk is still staged.
        add_gradients(VECTORS - CHUNK, lane);
        for (var end = VECTORS - CHUNK; end > 0u; end -= CHUNK) {
            stage(end - CHUNK, lane);
            add_gradients(end - CHUNK, lane);
        }
    }
    finish(group, lane);
}
