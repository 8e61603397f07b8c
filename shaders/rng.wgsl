// Counter-based random numbers; twin of src/compute/rng.rs.

fn mix_bits(value: u32) -> u32 {
    var x = value;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn draw(key: vec2u, item: u32, step: u32) -> u32 {
    return mix_bits(mix_bits(item ^ key.x) ^ mix_bits(step + key.y));
}

// The high word of random * bound. Core WGSL has no 64-bit integers.
fn below(random: u32, bound: u32) -> u32 {
    let a = vec2u(random & 0xffffu, random >> 16u);
    let b = vec2u(bound & 0xffffu, bound >> 16u);
    let middle = a.y * b.x + ((a.x * b.x) >> 16u);
    let other_middle = a.x * b.y + (middle & 0xffffu);
    return a.y * b.y + (middle >> 16u) + (other_middle >> 16u);
}

fn unit(random: u32) -> f32 {
    return f32(random >> 8u) * (1.0 / 16777216.0);
}
