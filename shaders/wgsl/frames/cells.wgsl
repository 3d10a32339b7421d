// What a compact shader needs to run cells. Each round is an entry, in which a workgroup takes 16×8 pixels of the
// round's level. The entry calls `perceive`, and then its cell with the round's biases. The cell hands the change to the
// state to `end_round`.
//
// A level is named by how many of the frame's pixels one of its own spans: 1, 2, 4 and so on. The words in capitals are how the
// shader reads and writes: see `Surroundings` in cells.rs.

alias Pixel = vec2i;
alias State = mat2x4f;

struct Invocation {
    @builtin(workgroup_id) corner: vec3u,
    @builtin(local_invocation_index) lane: Word
}

// The state of the workgroup's pixels and those round them: 18×10.
var<workgroup> tile: array<State, 180>;
// This invocation's, and the colour under it from -1 to 1.
var<private> state: State;
var<private> under: Value;
var<private> level = 0;

// The state is kept in 16 bits a channel, two to a word. The lower one is too small to matter to the upper.
fn load(a: Pixel) -> State {
    let x = KEPT;
    return State(Value(x * 65536), Value(x));
}

// The tile's state at `a`, with its neighbours `b` away: the taps 1 2 1.
fn smoothed(a: i32, b: i32) -> State {
    return tile[a - b] + tile[a] * 2 + tile[a + b];
}

// Adds the colour at `pixel` of the frame to that of a pixel of this level.
fn add_colour() {
    under += (COLOUR * 2 - 1) / f32(max(level * level, 4));
}

// Sets what the cell sees: the state through four filters, and then colour and grain as one.
// `b` is the level, and `c` counts the rounds. `x` is 1 if the last
// round ran at the coarser level, and `d` is 1 if this one sees the picture.
fn perceive(a: Invocation, b: i32, c: i32, x: i32, d: i32) {
    BEGIN
    level = b;
    last = FRAME_SIZE - 1;
    let lane = i32(a.lane);
    let corner = Pixel(a.corner.xy) * Pixel(16, 8);
    let own = corner + Pixel(lane % 16, lane / 16);
    // Four loads at a time are under way together. At full size, they are the same one.
    for (var turn = 0; turn < (b * b + 3) / 4 * d; turn++) {
        let apart = i32(b > 1);
        pixel = own * b - 2 * b + 2 + Pixel(2 * turn % b, 2 * turn / b * 2);
        add_colour();
        pixel.x += apart;
        add_colour();
        pixel.y += apart;
        add_colour();
        pixel.x -= apart;
        add_colour();
    }
    pixel = own;
    last = (last - 4 + 4 * b) / b;
    for (var turn = lane; turn < 180; turn += 128) {
        // Doubling blends the nearest coarser pixel 3 to 1 with the next nearest.
        let own = clamp(corner + Pixel(turn % 18, turn / 18) - 1, Pixel(), last);
        let near = own / (1 + x) + x;
        let far = near + x * (own % 2 * 2 - 1);
        // The first round starts from zeros. The divisor is the blend's 16, times 8,191 × 65,536.
        tile[turn] = (load(near) * 9 + (load(Pixel(far.x, near.y)) + load(Pixel(near.x, far.y))) * 3 + load(far))
            * (f32(c > 0) / 8588886016);
    }
    workgroupBarrier();
    let near = lane + lane / 16 * 2 + 19;
    state = tile[near];
    let e = (smoothed(near + 1, 18) - smoothed(near - 1, 18)) * 0.5;
    let f = (smoothed(near + 18, 1) - smoothed(near - 18, 1)) * 0.5;
    let g = (smoothed(near - 18, 1) + smoothed(near, 1) * 2 + smoothed(near + 18, 1)) * 0.25 - state * 4;
    top = Triple(state[0], state[1], e[0]);
    middle = Triple(e[1], f[0], f[1]);
    bottom = Triple(g[0], g[1], Value(under.xyz, grain(b).x));
}

// Adds the change to the state. After the last round, the output layer reads that from `a` and `b`.
fn end_round(e: Value, f: Value) {
    let a = clamp(state[0] + e, Value(-4), Value(4));
    let b = clamp(state[1] + f, Value(-4), Value(4));
    if level > 1 {
        let x = vec4i(round(a * 8191)) + vec4i(round(b * 8191)) * 65536;
        KEEP
    } else {
        OUTPUT
        WRITE
    }
}
