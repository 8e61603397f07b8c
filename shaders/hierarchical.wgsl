// The rows of a pass under hierarchical softmax; twin of Huffman::path.
// Each pass takes LEVELS levels of the tree.

fn anchor_at(walk: u32, position: u32, level: u32) -> Anchor {
    let node = node_at(walk, position);
    let depth = leaves_load(node, 0u);
    if level >= depth {
        return Anchor(NO_ROW, 0.0, 0u, 0u);
    }
    // Shifts count modulo 32. An index has at most 31 bits.
    let child = leaves_load(node, 1u) >> min(depth - 1u - level, 31u);
    let row = FIRST_OUTPUT + level_starts_load(level, 0u) + child / 2u;
    return Anchor(row, f32(child % 2u), radius_at(walk, position), 0u);
}

fn hand_of(walk: u32, anchor: u32) -> Hand {
    return Hand();
}

fn span_row(node: u32, pass_number: u32) -> u32 {
    return node;
}

fn noise_row(walk: u32, number: u32) -> u32 {
    return NO_ROW;
}
