// An island village, ray-marched from a distance field. Y is up, the sea is the plane y = 0, and a house is about
// one unit wide. Everything that moves is driven by `phase`, which turns once a loop, times a whole number.
#include <scene>

const TAU = 6.2831853;
const LOOP_SECONDS = 24.0;
const SEA_RADIUS = 125.0; // The sea ends, so that the horizon is an edge in depth too.
const CEILING = 17.0; // Nothing is higher.
const BOUND_MARGIN = 0.5; // Wider than any penumbra or occlusion probe, so that bounding volumes cast no shade.

const SUN = vec3f(-0.58, 0.62, 0.5284); // Unit length.
const SUN_LIGHT = vec3f(2.1, 1.75, 1.25);
const SKY_LIGHT = vec3f(0.25, 0.38, 0.68);
const BOUNCE_LIGHT = vec3f(0.5, 0.35, 0.24);

const WHITE = vec3f(0.9, 0.87, 0.8);
const RED = vec3f(0.72, 0.035, 0.03);
const YELLOW = vec3f(0.95, 0.55, 0.04);
const WOOD = vec3f(0.4, 0.19, 0.07);
const TAR = vec3f(0.025, 0.022, 0.035);
const GRASS = vec3f(0.15, 0.36, 0.03);

const VILLAGE = vec3f(1.4, 0.0, 0.0);
const LIGHTHOUSE = vec3f(-5.7, 0.0, 1.3);
const QUAY_HEIGHT = 0.6;
const HILL_HEIGHT = 2.3;

struct Surface { distance: f32, albedo: vec3f }
struct Ray { origin: vec3f, direction: vec3f }
struct Sector { position: vec3f, index: u32 }

// 0..1.
fn random(seed: u32) -> f32 {
    var bits = (seed + 17u) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return f32(bits >> 8u) / 16777216.0;
}

fn rotate(v: vec2f, angle: f32) -> vec2f {
    return vec2f(v.x * cos(angle) - v.y * sin(angle), v.x * sin(angle) + v.y * cos(angle));
}

fn yaw(p: vec3f, angle: f32) -> vec3f {
    let turned = rotate(p.xz, angle);
    return vec3f(turned.x, p.y, turned.y);
}

fn bearing(p: vec3f) -> f32 { return atan2(p.x, p.z); }
fn stripes(x: f32, a: vec3f, b: vec3f) -> vec3f { return select(a, b, fract(x) > 0.5); }

// Brightness of staggered unit cells with dark joints: bricks, tiles, cobbles or planks.
fn courses(uv: vec2f) -> f32 {
    let staggered = vec2f(uv.x + 0.5 * floor(uv.y), uv.y);
    let cell = vec2u(vec2i(floor(staggered)) + 4096);
    let edge = 0.5 - abs(fract(staggered) - 0.5);
    return (0.72 + 0.36 * random(cell.x + cell.y * 8191u)) * mix(0.5, 1.0, smoothstep(0.0, 0.13, min(edge.x, edge.y)));
}

// -1..1, with a slope of at most about 1.
fn lumps(p: vec3f) -> f32 {
    let waves = sin(vec3f(p.x + 0.6 * p.y, p.y + 0.7 * p.z, p.z - 0.5 * p.x));
    return waves.x * waves.y * waves.z;
}

fn paint(index: u32) -> vec3f {
    switch index % 7u {
        case 0u: { return RED; }
        case 1u: { return vec3f(0.02, 0.4, 0.38); }
        case 2u: { return YELLOW; }
        case 3u: { return vec3f(0.03, 0.14, 0.62); }
        case 4u: { return vec3f(0.85, 0.18, 0.03); }
        case 5u: { return vec3f(0.25, 0.08, 0.45); }
        default: { return vec3f(0.8, 0.12, 0.28); }
    }
}

fn cuboid(p: vec3f, half_size: vec3f) -> f32 {
    let outside = abs(p) - half_size;
    return length(max(outside, vec3f(0.0))) + min(max(outside.x, max(outside.y, outside.z)), 0.0);
}

fn column(p: vec3f, radius: f32, bottom: f32, top: f32) -> f32 {
    let outside = vec2f(length(p.xz) - radius, max(bottom - p.y, p.y - top));
    return length(max(outside, vec2f(0.0))) + min(max(outside.x, outside.y), 0.0);
}

fn cone(p: vec3f, slope: f32, bottom: f32, tip: f32) -> f32 {
    return max((length(p.xz) + (p.y - tip) * slope) * inverseSqrt(1.0 + slope * slope), bottom - p.y);
}

fn join(surface: Surface, other: Surface) -> Surface {
    let albedo = select(surface.albedo, other.albedo, other.distance < surface.distance);
    return Surface(min(surface.distance, other.distance), albedo);
}

fn add(surface: Surface, gap: f32, albedo: vec3f) -> Surface { return join(surface, Surface(gap, albedo)); }

// Folds space into one of `count` slots on a ring, with +z pointing outwards. `offset` is in slots: -0.5 and 0.5
// give the slots on either side of p.
fn sector(p: vec3f, count: f32, radius: f32, offset: f32) -> Sector {
    let slot = round(bearing(p) / TAU * count + offset);
    return Sector(yaw(p, slot * TAU / count) - vec3f(0.0, 0.0, radius), u32(slot + count) % u32(count));
}

fn facade(p: vec3f, eaves: f32, index: u32) -> vec3f {
    let across = select(p.z, p.x, abs(p.z) - 0.5 > abs(p.x) - 0.53);
    let pane = abs(vec2f(abs(across) - 0.26, p.y - 0.62 * floor(p.y / 0.62) - 0.34));
    if p.z > 0.48 && abs(p.x - 0.26) < 0.15 && p.y < 0.53 { return paint(index + 3u) * 0.5; }
    if p.y > eaves {
        let porthole = length(vec2f(p.x, p.y - eaves - 0.14));
        if porthole < 0.12 { return select(WHITE, TAR, porthole < 0.08); }
    } else if pane.x < 0.14 && pane.y < 0.18 {
        return select(WHITE, vec3f(0.015, 0.035, 0.09), all(pane > vec2f(0.012)) && all(pane < vec2f(0.105, 0.145)));
    }
    let plaster = mix(paint(index * 3u + 2u), WHITE, select(0.12, 0.75, index % 3u == 1u));
    return plaster * (0.8 + 0.2 * smoothstep(0.0, 0.3, fract(p.y * 9.0)));
}

fn house(p: vec3f, index: u32) -> Surface {
    let eaves = select(0.64, 1.26, random(index + 5u) > 0.45);
    let pitch = (abs(p.x) + p.y - eaves - 0.58) * 0.7071;
    let walls = Surface(max(cuboid(p, vec3f(0.53, 2.0, 0.5)), pitch), facade(p, eaves, index));
    let roof = max(abs(pitch) - 0.04, cuboid(p, vec3f(0.67, 2.1, 0.6)));
    let tiled = add(walls, roof, paint(index) * courses(vec2f(p.z * 6.0, p.y * 8.0)));
    let chimney = cuboid(p - vec3f(0.28, eaves + 0.5, -0.2), vec3f(0.08, 0.26, 0.08));
    return add(tiled, chimney, select(WHITE * 0.8, TAR, p.y > eaves + 0.7));
}

fn tree(p: vec3f, index: u32) -> Surface {
    let size = 0.36 + 0.2 * random(index + 40u);
    let trunk = Surface(column(p, 0.06, -0.3, 0.6), WOOD * 0.5);
    if index % 3u == 0u {
        let boughs = min(cone(p, 0.48, 0.25, size * 2.5), cone(p, 0.4, size * 1.5, size * 3.3));
        return add(trunk, boughs, vec3f(0.015, 0.17, 0.06) * (1.0 + 0.4 * lumps(p * 30.0)));
    }
    let crown = length(p - vec3f(0.0, 0.35 + size, 0.0)) - size + 0.06 * lumps(p * 9.0 + f32(index));
    let blossom = select(vec3f(0.95, 0.3, 0.42), vec3f(0.9, 0.33, 0.02), index % 2u == 0u);
    let leaves = select(vec3f(0.16, 0.42, 0.02), blossom, index % 3u == 2u);
    return add(trunk, crown * 0.85, leaves * (0.9 + 0.3 * lumps(p * 34.0)));
}

fn windmill(p: vec3f, phase: f32) -> Surface {
    let opening = abs(fract(bearing(p) * 4.0 / TAU + 0.5) - 0.5) < 0.13 && fract(p.y + 0.9) < 0.35;
    let masonry = select(WHITE * sqrt(courses(vec2f(bearing(p) * 14.0 / TAU, p.y * 6.0))), TAR, opening);
    var mill = Surface(column(p, 0.78 - 0.13 * p.y, -0.3, 2.1), masonry);
    mill = add(mill, cone(p, 0.75, 2.05, 2.95), paint(3u) * courses(vec2f(bearing(p) * 16.0 / TAU, p.y * 7.0)));
    let hub = p - vec3f(0.0, 2.15, 0.85);
    mill = add(mill, column(hub.xzy, 0.1, -0.6, 0.1), RED);
    let spun = rotate(hub.xy, phase * 3.0 + 0.5);
    let folded = select(spun, vec2f(spun.y, -spun.x), abs(spun.y) > abs(spun.x));
    let arm = vec3f(folded * sign(folded.x), hub.z);
    mill = add(mill, cuboid(arm, vec3f(1.65, 0.035, 0.04)), WOOD * 0.5);
    let lattice = fract(arm.x * 5.0) < 0.15 || abs(arm.y - 0.2) < 0.012;
    return add(mill, cuboid(arm - vec3f(1.03, 0.2, 0.0), vec3f(0.6, 0.18, 0.015)), select(WHITE, WOOD, lattice));
}

fn terraces(p: vec3f) -> Surface {
    let around = bearing(p) / TAU;
    let shore = length(p - vec3f(0.3, -11.4, -0.9)) - 12.35 + 0.08 * lumps(p * 1.3);
    let sand = vec3f(0.85, 0.58, 0.26) * (0.7 + 0.3 * smoothstep(0.03, 0.1, p.y));
    var land = Surface(max(shore, max(-p.y - 0.2, p.y - 0.4)), sand);
    let wall = vec3f(0.42, 0.35, 0.3) * courses(vec2f(around * 64.0, p.y * 5.0)) * smoothstep(-0.15, 0.25, p.y);
    let paving = vec3f(0.72, 0.56, 0.38) * courses(vec2f(around * 90.0, length(p.xz) * 4.0));
    land = add(land, column(p, 4.55, -1.0, QUAY_HEIGHT - 0.04) - 0.04, select(wall, paving, p.y > QUAY_HEIGHT - 0.03));
    let hill = column(p, 2.3, 0.0, HILL_HEIGHT - 0.3) - 0.3 + 0.07 * lumps(p * 3.0);
    let meadow = select(GRASS * (1.0 + 0.4 * lumps(p * 5.0)), YELLOW, lumps(p * 19.0) > 0.75);
    let cliff = vec3f(0.42, 0.27, 0.17) * courses(vec2f(around * 30.0, p.y * 3.5));
    return add(land, hill * 0.9, select(cliff, meadow, p.y > HILL_HEIGHT - 0.35 + 0.15 * lumps(p * 7.0)));
}

fn village(p: vec3f, phase: f32) -> Surface {
    var nearest = terraces(p);
    let quay = p - vec3f(0.0, QUAY_HEIGHT, 0.0);
    let hilltop = p - vec3f(0.0, HILL_HEIGHT, 0.0);
    // Neighbours differ in height, so the nearest slot does not always hold the nearest surface.
    for (var offset = -0.5; offset < 1.0; offset += 1.0) {
        let plot = sector(quay, 13.0, 3.45, offset);
        nearest = join(nearest, house(plot.position, plot.index));
        let bed = sector(yaw(hilltop, 0.45), 7.0, 1.95, offset);
        nearest = join(nearest, tree(bed.position, bed.index));
    }
    nearest = add(nearest, column(sector(quay, 26.0, 4.42, 0.0).position, 0.04, 0.0, 0.18) - 0.015, TAR);
    return join(nearest, windmill(yaw(hilltop, -0.15) - vec3f(0.0, 0.25, 0.0), phase));
}

fn lighthouse(p: vec3f) -> Surface {
    let rock = length(p + vec3f(0.0, 0.85, 0.0)) - 1.6 + 0.2 * lumps(p * 3.1) + 0.05 * lumps(p.zxy * 8.0);
    var tower = Surface(rock * 0.7, vec3f(0.25, 0.21, 0.23) * smoothstep(-0.15, 0.45, p.y));
    tower = add(tower, column(p, 0.8, 0.0, 0.85), WHITE * 0.6 * courses(vec2f(bearing(p) * 14.0 / TAU, p.y * 5.0)));
    let opening = abs(fract(bearing(p) * 3.0 / TAU + 0.3) - 0.5) < 0.09 && abs(fract(p.y * 0.75) - 0.75) < 0.11;
    let bands = select(stripes(p.y * 0.75, RED, WHITE), TAR, opening);
    tower = add(tower, column(p, 0.72 - 0.075 * p.y, 0.5, 4.0), bands);
    let rail = length(vec2f(length(p.xz) - 0.62, p.y - 4.36)) - 0.022;
    let posts = column(sector(p, 10.0, 0.62, 0.0).position, 0.018, 4.0, 4.36);
    tower = add(tower, min(column(p, 0.68, 3.97, 4.07), min(rail, posts)), TAR);
    let lamp = select(vec3f(2.4, 1.5, 0.25), TAR, fract(bearing(p) * 8.0 / TAU) < 0.2 || p.y < 4.25);
    tower = add(tower, column(p, 0.32, 4.0, 4.75), lamp);
    return add(tower, min(cone(p, 0.95, 4.72, 5.22), length(p - vec3f(0.0, 5.25, 0.0)) - 0.07), RED);
}

// Runs along z.
fn jetty(p: vec3f) -> Surface {
    let planks = WOOD * courses(vec2f(0.25, p.z * 6.0));
    let deck = Surface(cuboid(p - vec3f(0.0, 0.5, 0.0), vec3f(0.36, 0.04, 1.2)), planks);
    let pile = vec3f(abs(p.x) - 0.38, p.y, abs(abs(p.z) - 0.72) - 0.36);
    return add(deck, column(pile, 0.055, -0.2, 0.78), select(WOOD * 0.4, WHITE, p.y > 0.68));
}

// The bow points along +x.
fn boat(afloat: vec3f, index: u32, phase: f32) -> Surface {
    let swell = phase * 7.0 + f32(index) * 2.0;
    let p = vec3f(afloat.x, rotate(afloat.yz, 0.07 * sin(swell))) - vec3f(0.0, 0.03 * cos(swell), 0.0);
    let shell = length(vec3f(p.x, (p.y - 0.35) * 0.9, abs(p.z) + 0.8)) - 1.14;
    let sheer = p.y - 0.22 - 0.12 * p.x * p.x;
    let hull = max(max(shell, sheer * 0.9), -max(shell + 0.05, 0.13 - p.y));
    let planks = select(paint(index), WOOD * courses(vec2f(0.25, p.z * 12.0)), shell < -0.03);
    var craft = Surface(hull, select(planks, WHITE, sheer > -0.05));
    craft = add(craft, column(p - vec3f(0.1, 0.0, 0.0), 0.022, 0.1, 1.8), WOOD);
    let cloth = abs(p.z - 0.14 * sin(abs(p.x - 0.1) * 3.0) * (1.8 - p.y)) * 0.8 - 0.01;
    let mainsail = max(max(p.x - 0.06, 0.45 - p.y), (p.y - 1.75) * 0.5 - (p.x - 0.06) * 0.84);
    let jib = max(max(0.17 - p.x, 0.4 - p.y), (p.y - 1.55) * 0.45 + (p.x - 0.17) * 0.88);
    let canvas = select(WHITE, stripes(p.y * 2.6, WHITE, paint(index + 4u)), p.x < 0.1);
    return add(craft, max(cloth, min(mainsail, jib)), canvas);
}

fn balloon(p: vec3f, index: u32) -> Surface {
    let skirt = max(cone(-p, 0.75, 0.96, 2.667), -p.y - 2.2);
    let gores = stripes(bearing(p) * 7.0 / TAU, paint(index), select(WHITE, YELLOW, index % 2u == 1u));
    let envelope = Surface(min(length(p) - 1.6, skirt), gores);
    let ropes = column(vec3f(abs(p.x) - 0.2, p.y, abs(p.z) - 0.2), 0.025, -2.7, -2.1);
    return add(envelope, min(ropes, cuboid(p + vec3f(0.0, 2.8, 0.0), vec3f(0.25, 0.17, 0.25))), WOOD);
}

// Rises from the sea to about `height`, and stays within its slot on the ring.
fn mountain(p: vec3f, height: f32) -> Surface {
    let crags = lumps(p * 0.4 + height) + 0.35 * lumps(p.zxy * 1.1);
    let level = p.y + 1.2 * crags;
    let slopes = mix(GRASS * vec3f(0.5, 0.75, 2.5), vec3f(0.24, 0.24, 0.38), smoothstep(3.0, 4.5, level));
    let ground = select(select(slopes, WHITE, level > 7.5), vec3f(0.85, 0.66, 0.36), p.y < 0.35);
    return Surface((cone(p, 1.25, -5.0, height) + crags) * 0.75, ground);
}

// A bounding volume stands in for its contents until p is within BOUND_MARGIN of it.
fn world(p: vec3f, phase: f32) -> Surface {
    var nearest = Surface(column(p - VILLAGE, 6.4, -1.0, 6.4), WHITE);
    if nearest.distance < BOUND_MARGIN { nearest = village(p - VILLAGE, phase); }

    var part = Surface(column(p - LIGHTHOUSE, 1.7, -1.0, 5.4), WHITE);
    if part.distance < BOUND_MARGIN { part = lighthouse(p - LIGHTHOUSE); }
    nearest = join(join(nearest, part), jetty(yaw(p - vec3f(-4.0, 0.0, 1.0), -1.39)));

    let mooring = sector(yaw(p - vec3f(0.6, 0.0, -0.5), -0.47), 5.0, 6.9, 0.0);
    let heading = 0.45 * cos(f32(mooring.index) * 3.0);
    part = Surface(column(mooring.position, 0.9, -1.0, 1.9), WHITE);
    if part.distance < BOUND_MARGIN { part = boat(yaw(mooring.position, heading), mooring.index, phase); }
    nearest = join(nearest, part);

    let flight = sector(yaw(p, 0.17), 5.0, 31.0, 0.0);
    let aloft = flight.position - vec3f(0.0, 7.2 + 1.8 * random(flight.index) + 0.4 * sin(phase * 2.0), 0.0);
    part = Surface(length(aloft) - 3.1, WHITE);
    if part.distance < BOUND_MARGIN { part = balloon(aloft, flight.index); }
    nearest = join(nearest, part);

    part = Surface(54.0 - length(p.xz), WHITE);
    if part.distance < BOUND_MARGIN {
        let range = sector(p, 11.0, 80.0, 0.0);
        let shift = vec3f(0.0, 0.0, 16.0 * random(range.index + 9u) - 8.0);
        part = mountain(range.position - shift, 4.0 + 9.0 * random(range.index + 70u));
        part.distance = min(part.distance, 6.0); // A longer step could land inside the next slot's mountain.
    }
    return join(nearest, part);
}

// The distance to the first surface, or at least `limit` if there is none.
fn march(ray: Ray, limit: f32, phase: f32) -> f32 {
    var travelled = 0.02;
    for (var i = 0; i < 160 && travelled < limit; i++) {
        let gap = world(ray.origin + ray.direction * travelled, phase).distance;
        if gap < 0.0003 * travelled { break; }
        travelled += gap;
    }
    return travelled;
}

// Sampled at a tetrahedron's corners, in a loop so that `world` is inlined once.
fn gradient(p: vec3f, phase: f32) -> vec3f {
    const REACH = 0.002;
    var sum = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        let corner = vec3f(vec3u(i, i >> 1u, i ^ (i >> 1u)) & vec3u(1u)) * 2.0 - 1.0;
        sum += corner * world(p + corner * REACH, phase).distance;
    }
    return sum / (4.0 * REACH);
}

fn sunlit_fraction(p: vec3f, phase: f32) -> f32 {
    var lit = 1.0;
    var travelled = 0.03;
    for (var i = 0; i < 56 && travelled < 9.0 && lit > 0.01; i++) {
        let gap = world(p + SUN * travelled, phase).distance;
        lit = min(lit, gap / (0.04 * travelled));
        travelled += max(gap * 0.8, 0.025);
    }
    return smoothstep(0.0, 1.0, lit);
}

fn openness(p: vec3f, normal: vec3f, phase: f32) -> f32 {
    var blocked = 0.0;
    for (var reach = 0.06; reach < BOUND_MARGIN; reach *= 2.0) {
        blocked += saturate(1.0 - world(p + normal * reach, phase).distance / reach);
    }
    return saturate(1.05 - 0.36 * blocked);
}

fn lighting(p: vec3f, normal: vec3f, phase: f32) -> vec3f {
    var direct = max(dot(normal, SUN), 0.0);
    if direct > 0.0 { direct *= sunlit_fraction(p + normal * 0.015, phase); }
    let bounce = saturate(0.45 - 0.4 * normal.y - 0.45 * dot(normal.xz, SUN.xz));
    let ambient = SKY_LIGHT * (0.65 + 0.35 * normal.y) + BOUNCE_LIGHT * bounce;
    return SUN_LIGHT * direct + ambient * openness(p, normal, phase);
}

// Each cloud is a row of shaded discs with a flat base, painted in one slot of the compass.
fn clouds(backdrop: vec3f, direction: vec3f, count: f32, elevation: f32) -> vec3f {
    let around = (bearing(direction) / TAU + 1.0) * count;
    let seed = (u32(around) % u32(count) + u32(count) * 16u) * 32u;
    let above = (direction.y - elevation * (0.5 + random(seed))) * count / TAU;
    let p = vec2f(fract(around) - 0.5, above) * (1.0 + 0.7 * random(seed + 1u));
    var front = vec3f(0.0);
    for (var i = 0u; i < 9u; i++) {
        let x = (f32(i) - 4.0) * 0.08;
        let radius = (0.13 - 0.24 * abs(x)) * (0.65 + 0.6 * random(seed + 2u + i));
        let offset = p - vec2f(x, radius * (0.1 + 0.7 * random(seed + 12u + i)));
        let bulge = radius * radius - dot(offset, offset);
        if bulge > front.z { front = vec3f(offset / radius, bulge); }
    }
    let lit = smoothstep(-0.4, 0.9, 0.35 * front.y - 0.3 * front.x + p.y * 7.0);
    let cover = smoothstep(0.0, 0.0005, front.z) * smoothstep(0.0, 0.012, p.y);
    return mix(backdrop, mix(vec3f(0.6, 0.66, 0.98), vec3f(2.0, 1.8, 1.55), lit * lit), cover);
}

fn sky(direction: vec3f) -> vec3f {
    let height = max(direction.y + 0.04, 0.0);
    let blue = mix(vec3f(0.04, 0.2, 0.8), vec3f(0.3, 0.78, 1.2), exp(-height * 7.0));
    let clear = mix(blue, vec3f(1.4, 1.1, 0.8), exp(-height * 26.0));
    return clouds(clouds(clear, direction, 17.0, 0.025), direction, 10.0, 0.088);
}

fn ripple_normal(p: vec3f, range: f32, phase: f32) -> vec3f {
    var slope = vec2f(0.0);
    var wave = vec2f(0.9, 1.3);
    for (var i = 0; i < 5; i++) {
        slope += normalize(wave) * cos(dot(p.xz, wave) + phase * f32(5 + 2 * i) + 1.3 * slope.x);
        wave = rotate(wave, 2.2) * 1.55;
    }
    slope *= 0.022 / (1.0 + range * range * 0.002); // Distant ripples would only alias.
    return normalize(vec3f(slope.x, 1.0, slope.y));
}

// `clearance` is the distance to the nearest solid.
fn sea_albedo(p: vec3f, clearance: f32, phase: f32) -> vec3f {
    let offshore = min(length(p - VILLAGE) - 4.6, length(p - LIGHTHOUSE) - 1.2) + 0.5 * lumps(p * 0.9);
    let water = mix(vec3f(0.002, 0.055, 0.2), vec3f(0.015, 0.42, 0.36), exp(-max(offshore, 0.0) * 0.5));
    let lapping = clearance + 0.035 * lumps(p * 5.0 + vec3f(0.0, phase * 10.0, 0.0));
    return mix(WHITE, water, smoothstep(0.035, 0.06, lapping));
}

// Nearly linear in the shadows, with a shoulder that approaches 1.
fn tone_map(light: vec3f) -> vec3f { return light * inverseSqrt(0.8 + light * light); }

fn scene(origin: vec3f, direction: vec3f, time: f32) -> SceneSample {
    let phase = fract(time / LOOP_SECONDS) * TAU;
    var ray = Ray(origin, direction);
    var light = vec3f(0.0);
    var weight = 1.0;
    var nearest = 0.0;
    // The second pass is the reflection in the sea.
    for (var bounce = 0; bounce < 2; bounce++) {
        let to_plane = (select(CEILING, 0.0, ray.direction.y < 0.0) - ray.origin.y) / ray.direction.y;
        let limit = min(abs(to_plane), SEA_RADIUS);
        var range = min(march(ray, limit, phase), limit);
        let solid = range < limit;
        if !solid && (ray.direction.y >= 0.0 || limit >= SEA_RADIUS) {
            light += weight * sky(ray.direction);
            break;
        }
        let p = ray.origin + ray.direction * range;
        let surface = world(p, phase);
        var albedo = surface.albedo;
        var normal: vec3f;
        var reflectance = 0.0;
        if solid {
            let slope = gradient(p, phase);
            normal = normalize(slope + vec3f(0.0, 1e-6, 0.0));
            // One Newton step removes the terracing that the hit threshold leaves in depth.
            range += clamp(surface.distance / max(-dot(slope, ray.direction), 0.05), -0.2, 0.2);
        } else {
            normal = ripple_normal(p, range, phase);
            albedo = sea_albedo(p, surface.distance, phase);
            reflectance = 0.12 + 0.45 * pow(saturate(1.0 + dot(normal, ray.direction)), 4.0);
        }
        if bounce == 0 { nearest = range; }
        light += weight * (1.0 - reflectance) * albedo * lighting(p, normal, phase);
        if solid { break; }
        weight *= reflectance;
        let mirrored = reflect(ray.direction, normal);
        ray = Ray(p, vec3f(mirrored.x, abs(mirrored.y), mirrored.z));
    }
    return SceneSample(tone_map(light), nearest);
}
