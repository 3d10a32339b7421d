// Draws a step's patches, as patches.rs does on the CPU.

struct Window {
    start: u32,
    edges: u32,
    size: vec2u,
    position: vec2f,
    pitch: vec2f,
}

struct Draw {
    key: u32,
    symmetric: u32,
    // Turns a sum of squared errors into their mean.
    scale: f32,
    noise: f32,
}

// Five words each: the input and the target in 16 bits a channel, and the depth input.
@group(0) @binding(0) var<storage, read_write> texels: array<u32>;
@group(0) @binding(1) var<storage, read_write> windows: array<Window>;
@group(0) @binding(7) var<uniform> draw: Draw;

struct Patch {
    corner: i32,
    key: u32,
    steps: vec2i,
    size: vec2i,
    // Whether its left and top, and its right and bottom, are the picture's.
    low_edges: vec2<bool>,
    high_edges: vec2<bool>,
    position: vec2f,
    pitch: vec2f,
}

fn hash(value: u32) -> u32 {
    let state = value * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn window_holding(texel: u32) -> Window {
    var low = 0;
    var high = WINDOWS;
    while high - low > 1 {
        let middle = (low + high) / 2;
        if windows[middle].start <= texel { low = middle; } else { high = middle; }
    }
    return windows[low];
}

fn draw_patch(index: i32) -> Patch {
    let key = draw.key + 4u * u32(index);
    let window = window_holding(hash(key) % TEXELS);
    let symmetry = hash(key + 1u) % 8u * draw.symmetric;

    let side = vec2i(window.size);
    let size = min(side, vec2(PATCH));
    let overhang = max(size - 2 * RADIUS, vec2(0)) / 2;
    let choice = vec2(hash(key + 2u), hash(key + 3u)) % vec2u(side - size + 1 + 2 * overhang);
    let start = clamp(vec2i(choice) - overhang, vec2(0), side - size);
    let low = (start == vec2(0)) & ((vec2(window.edges) & vec2(1u, 2u)) != vec2(0u));
    let high = (start + size == side) & ((vec2(window.edges) & vec2(4u, 8u)) != vec2(0u));

    let mirrored = (vec2(symmetry) & vec2(1u, 2u)) != vec2(0u);
    let direction = select(vec2(1), vec2(-1), mirrored);
    let first = select(start, start + size - 1, mirrored);
    let it = Patch(
        i32(window.start) + first.y * side.x + first.x,
        hash(~key),
        direction * vec2(1, side.x),
        size,
        select(low, high, mirrored),
        select(high, low, mirrored),
        vec2f(direction) * (window.position + vec2f(first) * window.pitch),
        window.pitch,
    );
    if symmetry < 4u {
        return it;
    }
    return Patch(it.corner, it.key, it.steps.yx, it.size.yx, it.low_edges.yx, it.high_edges.yx, it.position.yx, it.pitch.yx);
}

fn texel_index(it: Patch, pixel: vec2i) -> i32 {
    return it.corner + dot(it.steps, pixel);
}

// Exact at 0 and 1, which the loss relies on.
fn unpack_colour(word: i32) -> vec4f {
    let samples = (vec2(texels[word], texels[word + 1]).xxyy >> vec4(0u, 16u, 0u, 16u)) & vec4(65535u);
    return select(vec4f(samples) * (1.0 / 65535.0), vec4(1.0), samples == vec4(65535u));
}

fn colour_before(index: i32) -> vec4f {
    let bits = (vec3(hash(draw.key ^ u32(index))) >> vec3(0u, 10u, 20u)) & vec3(1023u);
    return saturate(unpack_colour(5 * index) + vec4(sqrt(3.0) * draw.noise * (vec3f(bits) / 511.5 - 1.0), 0.0));
}

fn colour_after(index: i32) -> vec4f {
    return unpack_colour(5 * index + 2);
}

fn depth_input(index: i32) -> f32 {
    return bitcast<f32>(texels[5 * index + 4]);
}
