// What the scene's passes know of the frame. It starts as a compiled graph's frame does, and uniform.rs fills it.
struct SceneView {
    view_projection: mat4x4f,
    camera_position: vec3f,
    time: f32,
    shadow_projection: mat4x4f,
    // From the middle of the frame to its edges, one unit ahead.
    right: vec3f,
    near: f32,
    up: vec3f,
    // A shadow texel's width in the world, or 0 for no shadows.
    shadow_texel: f32,
    forward: vec3f,
    fog: f32,
    to_sun: vec3f,
    clouds: f32,
    // Colours are linear light.
    sun: vec3f,
    lamp_count: f32,
    top: vec3f,
    depth_scale: f32,
    horizon: vec3f,
    ground: vec3f,
    // How far the picture is moved, in clip space and in pixels. It is 0 but where depth is drawn again for one sample.
    shift: vec2f,
    shift_in_pixels: vec2f,
    lamps: array<SceneLamp, 16>,
}

struct SceneLamp {
    position: vec3f,
    // At a distance of 1.
    light: vec3f,
}

@group(0) @binding(0) var<uniform> scene_view: SceneView;

// The camera's right, up and backward.
fn scene_axes() -> mat3x3f {
    return mat3x3(normalize(scene_view.right), normalize(scene_view.up), -scene_view.forward);
}

struct SceneCorner {
    position: vec4f,
    // From the camera, of any length.
    direction: vec3f,
}

// A corner of one triangle over the frame, as far away as can be.
fn scene_backdrop(index: u32) -> SceneCorner {
    let corner = vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    let ray = scene_view.forward + corner.x * scene_view.right + corner.y * scene_view.up;
    return SceneCorner(vec4(corner + scene_view.shift, 0.0, 1.0), ray);
}
