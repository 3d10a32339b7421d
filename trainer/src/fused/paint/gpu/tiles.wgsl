// What both of Winograd's transforms need. A map is [crop][y][x][channel], and its points are [point][tile][channel]. A
// tile is 4×4 pixels, and a thread takes one channel of one tile.

struct Sizes {
    // Those of the map that the tiles cover.
    side: i32,
    channels: i32,
    // Of all crops.
    tiles: i32,
    unused: i32,
}

// The crop, the tile's top left pixel, the channel, and the place in each point.
struct Job {
    crop: i32,
    corner: vec2i,
    channel: i32,
    index: i32,
}

fn job_of(id: vec3u) -> Job {
    let across = u32(sizes.side + 3) / 4u;
    let tile = id.x / u32(sizes.channels);
    let index = (id.y * across * across) * u32(sizes.channels) + id.x;
    return Job(i32(id.y), 4 * vec2i(vec2(tile % across, tile / across)), i32(id.x % u32(sizes.channels)), i32(index));
}

fn point_index(job: Job, point: i32) -> i32 {
    return point * sizes.tiles * sizes.channels + job.index;
}

// In a map with this side.
fn map_index(job: Job, side: i32, pixel: vec2i) -> i32 {
    return ((job.crop * side + pixel.y) * side + pixel.x) * sizes.channels + job.channel;
}
