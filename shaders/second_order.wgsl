// A step that depends on the node before; twin of src/embed/walk/general.rs.
// The tables are those of src/weigh/second_order.rs.

const BACK = 0u;
const NEAR = 1u;
const FAR = 2u;
const NOWHERE = 0xffffffffu;

// A row is the first and the end of a node's slots.
fn row_of(node: u32) -> vec2u {
    return vec2u(offsets_load(node, 0u), offsets_load(node + 1u, 0u));
}

// The first slot whose target (word 0) or end (word 1) is at least `value`.
fn search(row: vec2u, word: u32, value: u32) -> u32 {
    var low = row.x;
    var high = row.y;
    while low < high {
        let middle = low + (high - low) / 2u;
        if ranked_load(middle, word) < value {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

fn find(row: vec2u, node: u32) -> u32 {
    let slot = search(row, 0u, node);
    if slot < row.y && ranked_load(slot, 0u) == node {
        return slot;
    }
    return NOWHERE;
}

// The mass before a slot, and its own.
fn span(row: vec2u, slot: u32) -> vec2u {
    if slot == NOWHERE {
        return vec2u();
    }
    var start = 0u;
    if slot > row.x {
        start = ranked_load(slot - 1u, 1u);
    }
    return vec2u(start, ranked_load(slot, 1u) - start);
}

// The slot of `here` for the shorter row's target at `index`, if both rows have it.
fn shared_slot(here: vec2u, before: vec2u, index: u32) -> u32 {
    if before.y - before.x < here.y - here.x {
        return find(here, ranked_load(before.x + index, 0u));
    }
    return select(here.x + index, NOWHERE, find(before, ranked_load(here.x + index, 0u)) == NOWHERE);
}

fn choose_class(masses: vec3u, random: u32) -> u32 {
    var values = vec3u();
    var shifts = vec3u(0x7fffffffu);
    for (var kind = 0u; kind < 3u; kind++) {
        if masses[kind] != 0u {
            let zeros = countLeadingZeros(masses[kind]);
            values[kind] = below(masses[kind] << zeros, factors_load(kind, 0u));
            shifts[kind] = zeros + factors_load(kind, 1u);
        }
    }
    shifts = shifts - min(shifts.x, min(shifts.y, shifts.z)) + 2u;
    let weights = select(values >> shifts, vec3u(), shifts > vec3u(31u));
    let drawn = below(random, weights.x + weights.y + weights.z);
    return u32(drawn >= weights.x) + u32(drawn >= weights.x + weights.y);
}

fn exact_step(previous: u32, node: u32, random: vec2u) -> u32 {
    let here = row_of(node);
    let before = row_of(previous);
    let shorter_length = min(here.y - here.x, before.y - before.x);
    let back = span(here, find(here, previous));
    var near = 0u;
    for (var index = 0u; index < shorter_length; index++) {
        near += span(here, shared_slot(here, before, index)).y;
    }
    let masses = vec3u(back.y, near, ranked_load(here.y - 1u, 1u) - back.y - near);
    let chosen = choose_class(masses, random.x);
    if chosen == BACK {
        return previous;
    }
    var drawn = below(random.y, masses[chosen]);
    for (var index = 0u; index < shorter_length; index++) {
        let slot = shared_slot(here, before, index);
        let extent = span(here, slot);
        let start = extent.x;
        let mass = extent.y;
        if chosen == NEAR {
            if drawn < mass {
                return ranked_load(slot, 0u);
            }
            drawn -= mass;
        } else if start - select(0u, back.y, start > back.x) <= drawn {
            drawn += mass;
        }
    }
    return ranked_load(search(here, 1u, drawn + select(0u, back.y, drawn >= back.x) + 1u), 0u);
}

fn next_node(previous: u32, node: u32, walk: u32, position: u32) -> u32 {
    if position == 1u {
        return propose(node, walk, 2u);
    }
    var counter = BIASED_COUNTERS + position * STEP_COUNTERS;
    for (var tried = 0u; tried < TRIES; tried++) {
        let next = propose(node, walk, counter);
        var kind = BACK;
        if next != previous {
            kind = select(NEAR, FAR, find(row_of(previous), next) == NOWHERE);
        }
        if draw(frame.parameters.key, walk, counter + 2u) <= factors_load(kind, 2u) {
            return next;
        }
        counter += 3u;
    }
    let key = frame.parameters.key;
    return exact_step(previous, node, vec2u(draw(key, walk, counter), draw(key, walk, counter + 1u)));
}
