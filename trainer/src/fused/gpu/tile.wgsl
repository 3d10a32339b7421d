// The tile of a patch that a workgroup is working on: its planes and its sources.
//
// A tile and its halo are treated as a small picture, clamped at its own edges. Where those are not the picture's,
// what is wrong never reaches the tile. The stem and the halved levels treat the patch's context in the same way.

// For each workgroup, PART_VECTORS vectors: PLANE_VECTORS of planes, then SLICES partial sums for each vector of
// weights, then three sets of PROJECTIONS for the texture loss.
@group(0) @binding(3) var<storage, read_write> scratch: array<vec4f>;

// This thread's index among those of its part, that part, and where its scratch starts.
var<private> thread: i32;
var<private> part: i32;
var<private> base: i32;

var<private> drawn: Patch;
// The small picture's top left within the patch, and its size.
var<private> origin: vec2i;
var<private> size: vec2i;
// The tile's corners within the small picture. The high one lies just outside the tile.
var<private> tile_low: vec2i;
var<private> tile_high: vec2i;

// A rectangle of the small picture.
struct Area {
    low: vec2i,
    size: vec2i,
}

struct Level {
    // Where its planes start, and the vectors in each.
    start: i32,
    plane: i32,
    halvings: u32,
    // Whether it is the small picture, and not the context at some size.
    is_full: bool,
}

fn size_of(level: Level) -> vec2i {
    return select(((drawn.context_size - 5) >> vec2(level.halvings)) + 5, size, level.is_full);
}

// Where a level's planes lie within the context.
fn origin_of(level: Level) -> vec2i {
    return select(vec2(0), drawn.context_before + origin, level.is_full);
}

// The index in `scratch` of a pixel of a plane.
fn at(level: Level, plane: i32, pixel: vec2i) -> i32 {
    return base + level.start + plane * level.plane + pixel.y * size_of(level).x + pixel.x;
}

// What lies within `reach` of the tile, as `Level::within` has it. An empty tile has nothing near it.
fn area_within(level: Level, reach: i32) -> Area {
    var low = tile_low - reach;
    var high = tile_high + reach;
    if !level.is_full {
        let shift = vec2(level.halvings + 1);
        let offset = 2 * (drawn.context_before + origin) + 3 * ((1i << level.halvings) - 1);
        low = -(-(2 * low + offset) >> shift);
        high = ((2 * high + offset - 2) >> shift) + 1;
    }
    low = max(low, vec2(0));
    high = min(high, size_of(level));
    return Area(low, select(high - low, vec2(0), any(tile_high <= tile_low)));
}

fn holds(area: Area, pixel: vec2i) -> bool {
    return all((pixel >= area.low) & (pixel < area.low + area.size));
}

fn pixel_count(area: Area) -> i32 {
    return area.size.x * area.size.y;
}

fn pixel_of(area: Area, index: i32) -> vec2i {
    let row = i32(u32(index) / u32(area.size.x));
    return area.low + vec2(index - row * area.size.x, row);
}

// Zeroes a source's unused channels, so that the weights which would read them get no gradient.
fn first_channels(value: vec4f, count: i32) -> vec4f {
    return select(vec4(0.0), value, vec4(0, 1, 2, 3) < vec4(count));
}

// Hands each pixel of the output to `end_forward`.
fn take_output() {
    let step = step_at(OUTPUT);
    let area = area_of(step);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        end_forward(step, pixel, scratch[at(step.level, step.activated, pixel)]);
    }
}
