// What effect.wgsl needs besides `grid.wgsl` to run on a grid. It prepares nothing: each read works its learned pixel out.
// The change waits in `scratch`, a word for each pixel, so here `scratch` is an array of words.

fn read_four(a: i32) -> vec4u {
    return vec4(scratch[4 * a], scratch[4 * a + 1], scratch[4 * a + 2], scratch[4 * a + 3]);
}

fn write_four(a: i32, x: vec4u) {
    scratch[4 * a] = x.x;
    scratch[4 * a + 1] = x.y;
    scratch[4 * a + 2] = x.z;
    scratch[4 * a + 3] = x.w;
}

// The index in `scratch` of the change at pixel `a` of the fine picture.
fn change_place(a: vec2i) -> i32 {
    CHANGE_PLACE
}

// Packs the change at `pixel` as `digits` reads it.
fn keep_change(x: Value) {
    let a = cnn_fine(pixel);
    let b = vec4i(round(clamp(x * CHANGE_STEPS, Value(-LARGEST_DIGIT), Value(LARGEST_DIGIT))));
    if all(a < cnn_fine_size()) {
        scratch[change_place(a)] = dot(vec4u(b + BASE) % BASE, vec4u(1, BASE, BASE * BASE, BASE * BASE * BASE));
    }
}

fn kept_change(a: vec2i) -> Value {
    return digits(scratch[change_place(a)], BASE) / CHANGE_STEPS;
}

@compute @workgroup_size(16, 16)
fn spread(@builtin(global_invocation_id) a: vec3u) {
    use_bindings();
    pixel = vec2i(a.xy);
    if all(pixel < cnn_frame_size()) {
        textureStore(result, pixel, cnn_blend(pixel, cnn_spread(pixel)));
    }
}

// For cells. A workgroup that lies outside its level has nothing to do, and only a struct of its own shows Tint that all
// its invocations agree on that.
struct Group {
    @builtin(workgroup_id) corner: vec3u
}

struct Lane {
    @builtin(local_invocation_index) lane: Word
}

fn is_within(a: Group, b: i32) -> bool {
    return all(vec2i(a.corner.xy) * vec2(16, 8) <= (cnn_size() - 5 + 4 * b) / b);
}
