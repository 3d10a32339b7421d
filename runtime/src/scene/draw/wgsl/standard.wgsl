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
    // Whether the colour map is read sRGB-encoded. Otherwise it is read as linear light, as the emissive map is.
    is_colour_encoded: f32,
}

@group(0) @binding(2) var<uniform> parameters: Parameters;
@group(0) @binding(4) var colour_map: texture_2d<f32>;
@group(0) @binding(5) var metallic_roughness_map: texture_2d<f32>;
@group(0) @binding(6) var normal_map: texture_2d<f32>;
@group(0) @binding(7) var occlusion_map: texture_2d<f32>;
@group(0) @binding(8) var emissive_map: texture_2d<f32>;
@group(0) @binding(32) var colour_sampler: sampler;
@group(0) @binding(33) var metallic_roughness_sampler: sampler;
@group(0) @binding(34) var normal_sampler: sampler;
@group(0) @binding(35) var occlusion_sampler: sampler;
@group(0) @binding(36) var emissive_sampler: sampler;

fn to_linear(colour: vec4f) -> vec4f {
    return vec4(sg_to_linear(colour.r), sg_to_linear(colour.g), sg_to_linear(colour.b), colour.a);
}

fn base_colour(input: Varyings) -> vec4f {
    var texel = textureSample(colour_map, colour_sampler, input.uv);
    if parameters.is_colour_encoded > 0.0 { texel = to_linear(texel); }
    let colour = parameters.colour * input.colour * texel;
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
        let lean = 2.0 * textureSample(normal_map, normal_sampler, input.normal_uv).xyz - 1.0;
        let across = lean.x * along(input, input.normal_uv.x) - lean.y * along(input, input.normal_uv.y);
        // On the back the whole normal is reversed, as `input.normal` is already.
        normal = normalize(shaded_side * parameters.normal_scale * across + max(lean.z, 0.01) * normal);
        let openness = textureSample(occlusion_map, occlusion_sampler, input.occlusion_uv).r;
        let mapped = textureSample(metallic_roughness_map, metallic_roughness_sampler, input.metallic_roughness_uv);
        finish *= vec3(mapped.gb, mix(1.0, openness, parameters.occlusion));
        emissive *= textureSample(emissive_map, emissive_sampler, input.emissive_uv).rgb;
    }
    if parameters.is_unlit > 0.0 { return cnn_encode_srgb(colour); }
    let eye = normalize(frame.camera_position - input.position);
    return vec4(to_display(sg_light(colour.rgb, normal, eye, saturate(finish)) + emissive), colour.a);
}

// It drops the pixels of a shadow, or of redrawn depth, that the material drops.
@fragment
fn mask_fragment(input: Varyings) {
    // The lit pass keeps or drops all of a pixel's samples by what lies at its centre, which has moved with the picture.
    var centre = input;
    centre.uv += scene_view.shift_in_pixels.x * dpdx(input.uv) + scene_view.shift_in_pixels.y * dpdy(input.uv);
    _ = base_colour(centre);
}

@fragment
fn masked_normal_fragment(input: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let normal = stored_normal(input, is_front);
    _ = base_colour(input);
    return normal;
}
