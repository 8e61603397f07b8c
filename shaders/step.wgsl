// The parameters of the kernels that train; twin of `Parameters` in src/embed/skipgram/gpu.

struct Parameters {
    radius_key: vec2u,
    noise_key: vec2u,
    // The walk that is row 0 of the table of walks, and this dispatch's first.
    batch_walk: u32,
    first_walk: u32,
    first_centre: u32,
    end_centre: u32,
    rate: f32,
    clip: f32,
}

// Where the sum for one part of a row's vector lies. Neighbouring lanes have neighbouring
// vectors, so each atomic instruction hits consecutive words.
fn sum_index(vector: u32, part: u32) -> u32 {
    return part * VECTORS + vector;
}
