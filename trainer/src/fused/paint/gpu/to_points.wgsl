// Winograd's transform of a layer's input, Bᵀ d B. If POOLED is 1, the map is twice as large, and is averaged first.

@group(0) @binding(0) var<storage, read_write> map: array<f32>;
@group(0) @binding(1) var<storage, read_write> points: array<f32>;
@group(0) @binding(2) var<uniform> sizes: Sizes;

fn read(job: Job, pixel: vec2i) -> f32 {
    // A load with no branch round it can be under way with all the others.
    let inside = clamp(pixel, vec2(0), vec2(sizes.side - 1));
    let weight = f32(all(inside == pixel));
    if POOLED == 0 {
        return weight * map[map_index(job, sizes.side, inside)];
    }
    let top = map_index(job, 2 * sizes.side, 2 * inside);
    let bottom = top + 2 * sizes.side * sizes.channels;
    return 0.25 * weight * (map[top] + map[top + sizes.channels] + map[bottom] + map[bottom + sizes.channels]);
}

fn transform(d: array<f32, 6>) -> array<f32, 6> {
    return array(
        4.0 * d[0] - 5.0 * d[2] + d[4],
        d[3] + d[4] - 4.0 * (d[1] + d[2]),
        d[4] - d[3] + 4.0 * (d[1] - d[2]),
        d[4] - d[2] + 2.0 * (d[3] - d[1]),
        d[4] - d[2] + 2.0 * (d[1] - d[3]),
        4.0 * d[1] - 5.0 * d[3] + d[5],
    );
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = job_of(id);
    var rows: array<array<f32, 6>, 6>;
    for (var y = 0; y < 6; y++) {
        var row: array<f32, 6>;
        for (var x = 0; x < 6; x++) {
            row[x] = read(job, job.corner + vec2(x, y) - 1);
        }
        rows[y] = transform(row);
    }
    for (var x = 0; x < 6; x++) {
        var column = transform(array(rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x]));
        for (var y = 0; y < 6; y++) {
            points[point_index(job, 6 * y + x)] = column[y];
        }
    }
}
