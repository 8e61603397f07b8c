// One round of smoothing; twin of Smoothing::reference. An invocation adds up one vector of four
// values over one segment of a row, so neighbouring lanes read neighbouring memory.

struct Parameters {
    // The factors of the mean, and of a row's current, previous and first values.
    blend: vec4f,
    first_segment: u32,
    segments: u32,
    // Whether these segments start their rows, or go on from earlier ones.
    is_first: u32,
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = group_number(id);
    let invocation = group * LANES + lane;
    if invocation / VECTORS >= frame.parameters.segments {
        return;
    }
    let segment = frame.parameters.first_segment + invocation / VECTORS;
    let vector = invocation % VECTORS;
    let row = segments_load(segment, 0u);
    let end = segments_load(segment, 2u);
    var sum = vec4f();
    for (var entry = segments_load(segment, 1u); entry < end; entry++) {
        sum += bitcast<f32>(entries_load(entry, 1u)) * current_load(entries_load(entry, 0u), vector);
    }
    let blend = frame.parameters.blend;
    var earlier = next_load(row, vector);
    if frame.parameters.is_first != 0u {
        earlier = blend.z * earlier + blend.w * start_load(row, vector);
        // In a plain product, `current` may have fewer rows.
        if blend.y != 0.0 {
            earlier += blend.y * current_load(row, vector);
        }
    }
    next_store(row, vector, earlier + blend.x * sum);
    finish(group, lane);
}
