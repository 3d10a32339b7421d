// A workgroup runs the plan forward and backward over its share of the tiles, and gives one part of the loss with its
// gradient. mod.rs declares the constants in capitals, and generate.rs the functions that no file here has.

@group(0) @binding(4) var<storage, read_write> part_gradients: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> part_losses: array<f32>;

var<workgroup> squared_errors: array<f32, THREADS>;

// Adds a tile's slices to the part's gradient.
fn add_up_gradient(part: i32, is_first_tile: bool) {
    for (var vector = thread; vector < VECTORS; vector += THREADS) {
        var sum = vec4(0.0);
        if !is_first_tile {
            sum = part_gradients[part * VECTORS + vector];
        }
        for (var slice = 0; slice < SLICES; slice++) {
            sum += scratch[slice_index(vector, slice)];
        }
        part_gradients[part * VECTORS + vector] = sum;
    }
}

// Adds up the threads' errors: first into 32 sums, and then into one.
fn add_up_loss(part: i32) {
    squared_errors[thread] = squared_error;
    workgroupBarrier();
    if thread < 32 {
        for (var other = thread + 32; other < THREADS; other += 32) {
            squared_errors[thread] += squared_errors[other];
        }
    }
    workgroupBarrier();
    if thread == 0 {
        var total = 0.0;
        for (var other = 0; other < 32; other++) {
            total += squared_errors[other];
        }
        part_losses[part] = draw.scale * total;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    let part = i32(id.x);
    // Keeps these bindings in the layout, which is derived from the shader.
    _ = &directions;
    _ = &anchors;
    thread = i32(index);
    base = part * PART_VECTORS;
    for (var tile = part; tile < TILES; tile += PARTS) {
        begin_tile(tile);
        run_steps();
        storageBarrier();
        add_up_gradient(part, tile == part);
    }
    add_up_loss(part);
}
