// glTF's metallic-roughness material. material.rs fills it, and sets IS_MASKED and HAS_MAPS.
#include <srgb>

struct Parameters {
    colour: vec4f,
    emissive: vec3f,
    is_unlit: f32,
    roughness: f32,
    metalness: f32,
    normal_scale: f32,
    occlusion: f32,
    cutoff: f32,
}

@group(0) @binding(2) var<uniform> parameters: Parameters;
@group(0) @binding(3) var linear_sampler: sampler;
@group(0) @binding(4) var colour_map: texture_2d<f32>;
@group(0) @binding(5) var metallic_roughness_map: texture_2d<f32>;
@group(0) @binding(6) var normal_map: texture_2d<f32>;
@group(0) @binding(7) var occlusion_map: texture_2d<f32>;
@group(0) @binding(8) var emissive_map: texture_2d<f32>;

fn to_linear(colour: vec4f) -> vec4f {
    return vec4(sg_to_linear(colour.r), sg_to_linear(colour.g), sg_to_linear(colour.b), colour.a);
}

fn base_colour(input: Varyings) -> vec4f {
    let colour = parameters.colour * input.colour * to_linear(textureSample(colour_map, linear_sampler, input.uv));
    if IS_MASKED && colour.a < parameters.cutoff { discard; }
    return colour;
}

// The direction along the surface in which a coordinate grows.
fn along(input: Varyings, coordinate: f32) -> vec3f {
    let slopes = vec2(dpdx(coordinate), dpdy(coordinate));
    return sg_unit_vec3(sg_surface_gradient(input.normal, dpdx(input.position), dpdy(input.position), slopes));
}

fn material(input: Varyings) -> vec4f {
    let colour = base_colour(input);
    var normal = input.normal;
    var finish = vec3(parameters.roughness, parameters.metalness, 1.0);
    var emissive = parameters.emissive;
    if HAS_MAPS {
        let lean = 2.0 * textureSample(normal_map, linear_sampler, input.uv).xyz - 1.0;
        let across = lean.x * along(input, input.uv.x) - lean.y * along(input, input.uv.y);
        normal = normalize(parameters.normal_scale * across + max(lean.z, 0.01) * normal);
        let occlusion = mix(1.0, textureSample(occlusion_map, linear_sampler, input.uv).r, parameters.occlusion);
        finish *= vec3(textureSample(metallic_roughness_map, linear_sampler, input.uv).gb, occlusion);
        emissive *= to_linear(textureSample(emissive_map, linear_sampler, input.uv)).rgb;
    }
    if parameters.is_unlit > 0.0 { return cnn_encode_srgb(colour); }
    let eye = normalize(frame.camera_position - input.position);
    return vec4(to_display(sg_light(colour.rgb, normal, eye, saturate(finish)) + emissive), colour.a);
}

@fragment
fn shadow_fragment(input: Varyings) {
    _ = base_colour(input);
}
