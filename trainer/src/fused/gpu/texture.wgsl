// The texture loss of texture.rs, for a tile that is a whole patch.

struct Scale {
    side: i32,
    spacing: i32,
    groups: i32,
    weight: f32,
    slack: f32,
    // Where its directions start, in vectors.
    bank: i32,
}

const OUTPUTS = 0;
const TARGETS = 1;
const PULLS = 2;

var<workgroup> corners: array<vec2i, TEXTURE_WINDOWS>;

fn projection(kind: i32, job: i32) -> i32 {
    return base + PLANE_VECTORS + VECTORS * SLICES + kind * PROJECTIONS + job;
}

// From red, green and blue at one pixel of a window to four projections. The table holds them from the row DIRECTIONS on.
fn direction(scale: Scale, cell: i32, group: i32) -> mat3x4f {
    let index = DIRECTIONS + scale.bank + 3 * cell * BANK + group;
    return mat3x4(bitcast<vec4f>(table[index]), bitcast<vec4f>(table[index + BANK]), bitcast<vec4f>(table[index + 2 * BANK]));
}

// Adds to the gradient of the output step's sums.
fn add_texture_loss(step: Step, scale: Scale, index: u32) {
    let area = area_of(step);
    let key = hash(drawn.key + index);
    let room = area.size - (scale.side - 1) * scale.spacing;
    let jobs = select(0, scale.groups * TEXTURE_WINDOWS, all(room > vec2(0)) && !drawn.is_unpartnered);
    let first = i32(key % u32(BANK + 1 - scale.groups));

    // Projects the output's and the target's windows.
    for (var job = thread; job < jobs; job += THREADS) {
        let bits = hash(key + u32(job % TEXTURE_WINDOWS));
        let corner = area.low + vec2i(vec2(bits & 0xffffu, bits >> 16u)) % room;
        var output = vec4(0.0);
        var goal = vec4(0.0);
        var is_shown = true;
        for (var cell = 0; cell < scale.side * scale.side; cell++) {
            let pixel = corner + scale.spacing * vec2(cell % scale.side, cell / scale.side);
            let onto = direction(scale, cell, first + job / TEXTURE_WINDOWS);
            let texel = texel_index(drawn, origin + pixel);
            let after = colour_after(texel).rgb;
            is_shown &= is_visible(texel);
            output += onto * (after + scratch[at(step.level, step.activated, pixel)].rgb);
            goal += onto * after;
        }
        scratch[projection(OUTPUTS, job)] = select(vec4(0.0), output, is_shown);
        scratch[projection(TARGETS, job)] = select(vec4(0.0), goal, is_shown);
        // A window with a hidden pixel is moved off the patch, where no pixel gathers from it.
        if job < TEXTURE_WINDOWS {
            corners[job] = select(vec2(-scale.side * scale.spacing), corner, is_shown);
        }
    }
    storageBarrier();
    workgroupBarrier();

    // Pulls each of the output's projections towards the target's of the same rank.
    let strength = draw.scale * scale.weight * f32(pixel_count(area)) / f32(4 * scale.groups * TEXTURE_WINDOWS);
    for (var job = thread; job < jobs; job += THREADS) {
        let own = scratch[projection(OUTPUTS, job)];
        var lead = vec4(-0.5);
        for (var window = 0; window < TEXTURE_WINDOWS; window++) {
            let other = job - job % TEXTURE_WINDOWS + window;
            lead += vec4f(scratch[projection(TARGETS, other)] < own) - vec4f(scratch[projection(OUTPUTS, other)] < own);
        }
        scratch[projection(PULLS, job)] = strength * clamp(lead / scale.slack, vec4(-1.0), vec4(1.0));
    }
    storageBarrier();

    // Each pixel gathers from the windows that hold it, since sums of floats can't be atomic.
    for (var job = thread; jobs > 0 && job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        var sum = vec3(0.0);
        for (var window = 0; window < TEXTURE_WINDOWS; window++) {
            let offset = vec2u(pixel - corners[window]);
            let cell = offset / u32(scale.spacing);
            if all(cell < vec2(u32(scale.side))) && all(cell * u32(scale.spacing) == offset) {
                for (var group = 0; group < scale.groups; group++) {
                    let onto = direction(scale, i32(cell.y) * scale.side + i32(cell.x), first + group);
                    sum += scratch[projection(PULLS, group * TEXTURE_WINDOWS + window)] * onto;
                }
            }
        }
        scratch[at(step.level, step.sums, pixel)] += vec4(sum, 0.0);
    }
    storageBarrier();
    workgroupBarrier();
}
