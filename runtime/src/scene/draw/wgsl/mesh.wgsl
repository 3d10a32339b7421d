// Draws a mesh whose material supplies `fn material(input: Varyings) -> vec4f` and `material_offset`, and lights it.

@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
    // The columns of its copy's matrix.
    @location(4) x: vec4f,
    @location(5) y: vec4f,
    @location(6) z: vec4f,
    @location(7) w: vec4f,
    @location(8) tiles: vec2f,
}

// Where the standard material reads each map but its colour's.
struct MapUvs {
    @location(9) metallic_roughness: vec2f,
    @location(10) normal: vec2f,
    @location(11) occlusion: vec2f,
    @location(12) emissive: vec2f,
}

struct Varyings {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    // At an edge, the middle of a pixel can lie far outside its triangle.
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) @interpolate(perspective, centroid) colour: vec4f,
    @location(4) metallic_roughness_uv: vec2f,
    @location(5) normal_uv: vec2f,
    @location(6) occlusion_uv: vec2f,
    @location(7) emissive_uv: vec2f,
}

// What graphs read of the frame.
struct Frame { camera_position: vec3f, time: f32, to_sun: vec3f, sunlight: vec3f }
var<private> frame: Frame;
// The point being shaded, for `sg_light`, whose arguments the node table fixes.
var<private> shaded: Varyings;
// 1 on the front of a surface, and -1 on its back.
var<private> shaded_side: f32;

fn current_frame() -> Frame {
    return Frame(scene_view.camera_position, scene_view.time, scene_view.to_sun, scene_view.sun);
}

fn transform_vertex(vertex: Vertex, maps: MapUvs, projection: mat4x4f) -> Varyings {
    let world = mat4x4f(vertex.x, vertex.y, vertex.z, vertex.w) * vec4(vertex.position, 1.0);
    // The columns are at right angles, so this is the inverse transpose.
    let axes = mat3x3f(vertex.x.xyz, vertex.y.xyz, vertex.z.xyz);
    let lengths = vec3(length(axes[0]), length(axes[1]), length(axes[2]));
    let normal = sg_unit_vec3(axes * (vertex.normal / lengths * (lengths.x / lengths)));
    var output = Varyings(
        vec4f(), world.xyz, normal, vertex.uv * vertex.tiles, vertex.colour,
        maps.metallic_roughness, maps.normal, maps.occlusion, maps.emissive,
    );
    frame = current_frame();
    output.position += material_offset(output);
    output.pixel = projection * vec4(output.position, world.w);
    output.pixel += vec4(scene_view.shift * output.pixel.w, 0.0, 0.0);
    return output;
}

@vertex
fn mesh_vertex(vertex: Vertex, maps: MapUvs) -> Varyings {
    return transform_vertex(vertex, maps, scene_view.view_projection);
}

@vertex
fn depth_vertex(vertex: Vertex) -> Varyings {
    return transform_vertex(vertex, MapUvs(), scene_view.view_projection);
}

@vertex
fn shadow_vertex(vertex: Vertex) -> Varyings {
    return transform_vertex(vertex, MapUvs(), scene_view.shadow_projection);
}

// The share of the sun that reaches a point.
fn sun_shadow(position: vec3f, normal: vec3f) -> f32 {
    let lifted = position + (2.5 * normal + scene_view.to_sun) * scene_view.shadow_texel;
    let at = (scene_view.shadow_projection * vec4(lifted, 1.0)).xyz;
    if scene_view.shadow_texel == 0.0 || any(abs(at.xy) > vec2(1.0)) { return 1.0; }
    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    var total = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let uv = at.xy * vec2(0.5, -0.5) + 0.5 + vec2f(vec2(tap % 3, tap / 3) - 1) * texel;
        total += textureSampleCompareLevel(shadow_map, shadow_sampler, uv, saturate(at.z));
    }
    return total / 9.0;
}

// Linear light towards the eye. `finish` is (roughness, metalness, AO).
fn sg_light(albedo: vec3f, n: vec3f, eye: vec3f, finish: vec3f) -> vec3f {
    let surface = vec4(albedo, finish.y);
    let facing = vec4(n, finish.x);
    var light = sun_shadow(shaded.position, shaded.normal) * scene_view.sun * sg_reflected(surface, facing, eye, scene_view.to_sun);
    for (var lamp = 0; lamp < i32(scene_view.lamp_count); lamp++) {
        let to_lamp = scene_view.lamps[lamp].position - shaded.position;
        let falloff = 1.0 / (dot(to_lamp, to_lamp) + 0.01);
        light += falloff * scene_view.lamps[lamp].light * sg_reflected(surface, facing, eye, sg_unit_vec3(to_lamp));
    }
    let gloss = sky(reflect(-eye, n), finish.x) * sg_mirrored(surface, finish.x, dot(n, eye));
    return light + finish.z * (gloss + albedo * (1.0 - finish.y) * sky_glow(n, 1.0));
}

// It points out of the side that is seen. A mesh without normals is flat.
fn surface_normal(input: Varyings, is_front: bool) -> vec3f {
    let flat = sg_unit_vec3(cross(sg_unit_vec3(dpdy(input.position)), sg_unit_vec3(dpdx(input.position))));
    let interpolated = sg_unit_vec3(input.normal) * select(-1.0, 1.0, is_front);
    return select(interpolated, flat, all(input.normal == vec3(0.0)));
}

// The same as a guide holds it.
fn stored_normal(input: Varyings, is_front: bool) -> vec4f {
    return vec4(0.5 * (surface_normal(input, is_front) * scene_axes()) + 0.5, 1.0);
}

@fragment
fn normal_fragment(input: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return stored_normal(input, is_front);
}

// Pixels are tone-mapped before their samples are averaged, so that bright edges are smooth too.
@fragment
fn mesh_fragment(input: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    frame = current_frame();
    shaded = input;
    shaded_side = select(-1.0, 1.0, is_front);
    shaded.normal = surface_normal(input, is_front);
    let colour = saturate(material(shaded));
    let ray = input.position - scene_view.camera_position;
    // Fog has the colour of the sky behind the point, and of the horizon where that would be the ground.
    let haze = to_display(sky_glow(normalize(vec3(ray.x, max(ray.y, 1e-6), ray.z)), 0.0));
    return vec4(mix(haze, colour.rgb, exp(-scene_view.fog * length(ray))), colour.a);
}
