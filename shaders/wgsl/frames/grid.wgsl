// Between a frame and a network that runs on a grid of learned pixels: the twin of the model's `plan/surround/`, which
// explains it. It is written as `surround.wgsl` is.
//
// A first pass prepares the learned pixels, the network leaves its change in a texture, and a last pass spreads that over
// the frame. In these textures, and those between the network's passes, the phases lie side by side.

var<private> cnn_phase: vec2i;

fn cnn_scale() -> f32 {
    return SCALE;
}

fn cnn_offset() -> vec2f {
    return OFFSET;
}

fn cnn_phases() -> i32 {
    return PHASES;
}

fn cnn_spacing() -> f32 {
    return cnn_scale() / f32(cnn_phases());
}

fn cnn_fine_size() -> vec2i {
    return max(vec2i(ceil(vec2f(cnn_frame_size()) / cnn_spacing() - 0.01)), vec2i(1)) + ADDED_SIZE;
}

fn cnn_size() -> vec2i {
    return (cnn_fine_size() + cnn_phases() - 1) / cnn_phases();
}

fn cnn_moved_origin(period: f32) -> vec2f {
    return cnn_offset() - period * ceil(cnn_offset() / period - 0.001);
}

// Takes up the phase that holds a texel, and gives the texel's pixel in it.
fn cnn_enter(at: vec2i) -> vec2i {
    cnn_phase = at / cnn_size();
    return at - cnn_phase * cnn_size();
}

fn cnn_texel(pixel: vec2i) -> vec2i {
    return PHASE * cnn_size() + pixel;
}

fn cnn_fine(pixel: vec2i) -> vec2i {
    return pixel * cnn_phases() + PHASE;
}

// In the frame's pixels.
fn cnn_centre(pixel: vec2i) -> vec2f {
    return ORIGIN + (vec2f(cnn_fine(pixel)) + 0.5) * cnn_spacing();
}

// The mean of the frame's colour over a learned pixel. Its alpha is 1.
fn cnn_learned_colour(pixel: vec2i) -> vec4f {
    let width: f32 = max(cnn_scale() - 0.8, 1.0);
    let low: vec2f = cnn_centre(pixel) - 0.5 * width;
    let high: vec2f = low + width;
    let first: vec2f = floor(low + 0.0001);
    let count: vec2i = min(vec2i(ceil(high - 0.0001) - first), vec2i(9));
    var total: vec4f = vec4f(0.0);
    for (var y: i32 = 0; y < count.y; y++) {
        for (var x: i32 = 0; x < count.x; x++) {
            let at: vec2f = first + vec2f(vec2i(x, y));
            let cover: vec2f = min(at + 1.0, high) - max(at, low);
            total += cover.x * cover.y * vec4f(cnn_frame_colour(vec2i(at)).rgb, 1.0);
        }
    }
    return total / total.a;
}

fn cnn_learned_depth(pixel: vec2i) -> f32 {
    let first: vec2f = floor(cnn_centre(pixel) - 0.5);
    let share: vec2f = cnn_centre(pixel) - 0.5 - first;
    let at: vec2i = vec2i(first);
    let upper: f32 = mix(cnn_frame_depth(at), cnn_frame_depth(at + vec2i(1, 0)), share.x);
    let lower: f32 = mix(cnn_frame_depth(at + vec2i(0, 1)), cnn_frame_depth(at + 1), share.x);
    return mix(upper, lower, share.y);
}

// What the first pass writes. Colour is centred, since 16-bit floats are finer near 0.
fn cnn_prepare(pixel: vec2i) -> vec4f {
    return vec4f(cnn_learned_colour(pixel).rgb - 0.5, LEARNED_DEPTH);
}

fn cnn_colour_at(pixel: vec2i) -> vec4f {
    return vec4f(cnn_load_prepared(cnn_texel(cnn_clamp(pixel))).rgb + 0.5, 1.0);
}

fn cnn_depth_at(pixel: vec2i) -> f32 {
    return cnn_load_prepared(cnn_texel(cnn_clamp(pixel))).a;
}

fn cnn_guide_at(pixel: vec2i) -> vec4f {
    return cnn_frame_guide(vec2i(cnn_centre(cnn_clamp(pixel)) + 0.01));
}

fn cnn_uv_at(pixel: vec2i) -> vec2f {
    return 2.0 * cnn_centre(pixel) / vec2f(cnn_frame_size()) - 1.0;
}

fn cnn_pixel_at(pixel: vec2i) -> vec2u {
    let first: vec2f = (vec2f(PHASE) + 0.5) / f32(cnn_phases()) - 0.5 + (ORIGIN - cnn_offset()) / cnn_scale();
    return vec2u(pixel * PIXEL_PARTS + vec2i(floor(f32(PIXEL_PARTS) * first + 0.501)));
}

// The linear part of the change to a colour.
fn cnn_detail(x: vec4f) -> vec4f {
    return vec4f(dot(x - 0.5, RED_SLOPES), dot(x - 0.5, GREEN_SLOPES), dot(x - 0.5, BLUE_SLOPES), 0.0);
}

fn cnn_output(pixel: vec2i, change: vec4f) -> vec4f {
    let before: vec4f = cnn_colour_at(pixel);
    let rest: vec4f = saturate(before + change) - before - cnn_detail(before);
    return vec4f(rest.rgb, clamp(change.a, -1.0, 1.0));
}

// What the network left for a pixel of the fine picture.
fn cnn_fine_change(at: vec2i) -> vec4f {
    let pixel: vec2i = at / cnn_phases();
    return cnn_load_change((at - pixel * cnn_phases()) * cnn_size() + pixel);
}

fn cnn_tap(at: vec2i, x: i32, y: i32) -> vec4f {
    return cnn_fine_change(clamp(at + vec2i(x, y), vec2i(0), cnn_fine_size() - 1));
}

fn cnn_cubic(a: vec4f, b: vec4f, c: vec4f, d: vec4f, t: f32) -> vec4f {
    let x: vec4f = b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)));
    return clamp(x, min(b, c), max(b, c));
}

fn cnn_taps(at: vec2i, y: i32, t: f32) -> vec4f {
    return cnn_cubic(cnn_tap(at, -1, y), cnn_tap(at, 0, y), cnn_tap(at, 1, y), cnn_tap(at, 2, y), t);
}

// The change at a pixel of the frame.
fn cnn_spread(pixel: vec2i) -> vec4f {
    let fine: vec2f = (vec2f(pixel) + 0.5 - ORIGIN) / cnn_spacing() - 0.5;
    let at: vec2i = vec2i(floor(fine));
    let t: vec2f = fine - floor(fine);
    let rest: vec4f = cnn_cubic(cnn_taps(at, -1, t.x), cnn_taps(at, 0, t.x), cnn_taps(at, 1, t.x), cnn_taps(at, 2, t.x), t.y);
    return rest + cnn_detail(cnn_frame_colour(pixel));
}
