// What a ray-marched scene's `fn scene(origin: vec3f, direction: vec3f, time: f32)` gives.
struct SceneSample {
    // Linear light, in 0..1.
    colour: vec3f,
    // Along the ray, or 0 for the sky.
    distance: f32,
}
