// The sky's light, which is also what surfaces mirror and what fog fades to.

// Without clouds or the sun's disc, and blurred by so much.
fn sky_glow(direction: vec3f, blur: f32) -> vec3f {
    let height = direction.y + 0.3 * blur;
    let above = mix(scene_view.top, scene_view.horizon, exp(-(5.0 - 3.0 * blur) * max(height, 0.0)));
    let halo = 0.25 * scene_view.sun * pow(saturate(0.5 + 0.5 * dot(direction, scene_view.to_sun)), 24.0);
    return mix(scene_view.ground, above + (1.0 - blur) * halo, smoothstep(-0.3 - 0.7 * blur, 0.7 * blur, direction.y));
}

fn sky(direction: vec3f, blur: f32) -> vec3f {
    let glow = sky_glow(direction, blur);
    let clarity = saturate(1.0 - 3.0 * blur) * smoothstep(0.0, 0.12, direction.y);
    if scene_view.clouds * clarity == 0.0 { return glow; }
    let place = 1.4 * direction.xz / (direction.y + 0.12) + 0.02 * scene_view.time;
    let density = sg_fractal_noise(place, 0.5) + scene_view.clouds - 0.5;
    // A cloud is lit where it thins towards the sun.
    let thinning = density - (sg_fractal_noise(place + 0.12 * scene_view.to_sun.xz, 0.5) + scene_view.clouds - 0.5);
    let shade = mix(scene_view.horizon, scene_view.top, 0.5 * smoothstep(0.0, 0.5, density));
    let cloud = shade + scene_view.sun * (0.08 + 0.3 * smoothstep(-0.08, 0.25, thinning));
    return mix(glow, cloud, clarity * smoothstep(0.0, 0.25, density));
}

fn to_display(light: vec3f) -> vec3f {
    return vec3(sg_to_display(light.r), sg_to_display(light.g), sg_to_display(light.b));
}

struct SkyRay {
    @builtin(position) pixel: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn scene_vertex(@builtin(vertex_index) index: u32) -> SkyRay {
    let corner = scene_backdrop(index);
    return SkyRay(corner.position, corner.direction);
}

@fragment
fn scene_fragment(ray: SkyRay) -> @location(0) vec4f {
    let direction = normalize(ray.direction);
    let disc = 4.0 * scene_view.sun * smoothstep(0.9995, 0.9997, dot(direction, scene_view.to_sun));
    return vec4(to_display(sky(direction, 0.0) + disc), 1.0);
}
