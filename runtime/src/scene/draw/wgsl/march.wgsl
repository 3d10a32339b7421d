// Draws a ray-marched scene, which supplies `fn scene(origin: vec3f, direction: vec3f, time: f32) -> SceneSample`.
#include <scene>
#include <srgb>

struct SceneRay {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(perspective, sample) direction: vec3f,
}

struct ScenePixel {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn scene_vertex(@builtin(vertex_index) index: u32) -> SceneRay {
    let corner = scene_backdrop(index);
    return SceneRay(corner.position, corner.direction);
}

// For what is hit so far along a direction of length 1.
fn scene_depth(direction: vec3f, distance: f32) -> f32 {
    return select(0.0, saturate(scene_view.near / (distance * dot(direction, scene_view.forward))), distance > 0.0);
}

@fragment
fn scene_fragment(ray: SceneRay) -> ScenePixel {
    let direction = normalize(ray.direction);
    let hit: SceneSample = scene(scene_view.camera_position, direction, scene_view.time);
    return ScenePixel(cnn_encode_srgb(vec4(saturate(hit.colour), 1.0)), scene_depth(direction, hit.distance));
}
