// The loss's work on Gram matrices, in the STEP that is asked for. Each crop's four matrices are GRAM_VECTORS vectors.
// After the crops' comes a row for the batch.

// [map][crop][chunk]: each is the sum over one chunk of a crop's pixels. A map has a quarter as many chunks as the one
// before, whose matrix is a quarter as large.
@group(0) @binding(1) var<storage, read_write> chunks: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> swatches: array<vec4f>;
// For each row, the matrices less what they should be. At last the crops' hold what the maps are to be multiplied by.
@group(0) @binding(3) var<storage, read_write> gaps: array<vec4f>;
// For each row and each 1,024 vectors, the sum of the gap's squares. Then for each row and map, the gap's length.
@group(0) @binding(4) var<storage, read_write> lengths: array<f32>;
@group(0) @binding(5) var<storage, read_write> block_losses: array<f32>;
@group(0) @binding(6) var<storage, read_write> part_losses: array<f32>;

// Those of the last map's matrix.
const CHUNK_VECTORS = 65536;
const PIECES = GRAM_VECTORS / 1024;
const BLOCKS = SIDE * SIDE / 256;

var<workgroup> sums: array<f32, 64>;

// Where a map's matrix starts, in vectors.
fn start_of(map: i32) -> i32 {
    return 1024 * (((1i << u32(2 * map)) - 1) / 3);
}

fn map_of(vector: i32) -> i32 {
    return i32(vector >= start_of(1)) + i32(vector >= start_of(2)) + i32(vector >= start_of(3));
}

fn pixels_of(map: i32) -> f32 {
    return f32(i32(SIDE * SIDE) >> u32(2 * map));
}

fn swatch(index: i32, vector: i32) -> vec4f {
    return swatches[index * GRAM_VECTORS + vector];
}

// Leaves a crop's gap in its row, and its gap in the batch in its first chunk.
fn measure(crop: i32, vector: i32) {
    let map = map_of(vector);
    let first = (map * CROPS + crop) * CHUNK_VECTORS + vector - start_of(map);
    var sum = vec4(0.0);
    for (var offset = 0; offset < CHUNK_VECTORS; offset += 1024i << u32(2 * map)) {
        sum += chunks[first + offset];
    }
    let gram = sum / pixels_of(map);
    let own = aims[crop].swatches;
    let wanted = swatch(own.x, vector) + swatch(own.y, vector) + swatch(own.z, vector) + swatch(own.w, vector);
    gaps[crop * GRAM_VECTORS + vector] = gram - 0.25 * wanted;
    chunks[first] = gram - swatch(aims[crop].swatch_in_batch, vector);
}

// Sums the squares of one piece of a row. The batch's row is worked out on the way.
fn add_squares(row: i32, piece: i32, thread: i32) {
    var sum = 0.0;
    for (var vector = 1024 * piece + thread; vector < 1024 * (piece + 1); vector += 64) {
        var gap = vec4(0.0);
        if row < CROPS {
            gap = gaps[row * GRAM_VECTORS + vector];
        } else {
            let map = map_of(vector);
            for (var crop = 0; crop < CROPS; crop++) {
                gap += chunks[(map * CROPS + crop) * CHUNK_VECTORS + vector - start_of(map)] / CROPS;
            }
            gaps[row * GRAM_VECTORS + vector] = gap;
        }
        sum += dot(gap, gap);
    }
    sums[thread] = sum;
    workgroupBarrier();
    if thread == 0 {
        for (var other = 1; other < 64; other++) {
            sum += sums[other];
        }
        lengths[row * PIECES + piece] = sum;
    }
}

fn length_index(row: i32, map: i32) -> i32 {
    return (CROPS + 1) * PIECES + 4 * row + map;
}

fn find_length(row: i32, map: i32) {
    var sum = 0.0;
    for (var piece = start_of(map) / 1024; piece < start_of(map + 1) / 1024; piece++) {
        sum += lengths[row * PIECES + piece];
    }
    lengths[length_index(row, map)] = sqrt(sum);
}

// The gradient of a row's length, times its factor.
fn gradient(row: i32, vector: i32) -> vec4f {
    let map = map_of(vector);
    return gaps[row * GRAM_VECTORS + vector] * (aims[row].factors[map] / max(lengths[length_index(row, map)], 1e-20));
}

fn loss_of(row: i32) -> f32 {
    let first = length_index(row, 0);
    return dot(aims[row].factors, vec4(lengths[first], lengths[first + 1], lengths[first + 2], lengths[first + 3]));
}

fn add_up_loss(crop: i32) {
    var sum = loss_of(crop) + loss_of(CROPS) / CROPS;
    for (var block = 0; block < BLOCKS; block++) {
        sum += block_losses[crop * BLOCKS + block];
    }
    part_losses[crop] = sum;
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    let row = i32(group.y);
    let thread = i32(index);
    let vector = 64 * i32(group.x) + thread;
    if STEP == 0 {
        measure(row, vector);
    } else if STEP == 1 {
        add_squares(row, i32(group.x), thread);
    } else if STEP == 2 && thread < 4 {
        find_length(row, thread);
    } else if STEP == 3 {
        let of_gram = gradient(row, vector) + gradient(CROPS, vector) / CROPS;
        gaps[row * GRAM_VECTORS + vector] = of_gram * (2.0 / pixels_of(map_of(vector)));
    } else if STEP == 4 && thread == 0 {
        add_up_loss(row);
    }
}
