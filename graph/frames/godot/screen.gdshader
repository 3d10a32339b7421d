uniform sampler2D sg_screen : hint_screen_texture, filter_nearest, repeat_disable;
uniform sampler2D sg_depth : hint_depth_texture, filter_nearest, repeat_disable;
// How far away SceneDepth is 1. Scumble's scenes put it at 0.4 of the way to what the camera looks at.
uniform float sg_near = 2.0;

// From a stored depth to 1/z, as a factor and a constant; whether rows count from the bottom; whether colour is encoded.
varying flat vec4 sg_view;

void vertex() {
    POSITION = vec4(VERTEX.xy, 1.0, 1.0);
    float in_range = 1.0 - CLIP_SPACE_FAR;
    vec2 in_depth = vec2(INV_PROJECTION_MATRIX[2][3], INV_PROJECTION_MATRIX[3][3]);
    sg_view = vec4(in_range * in_depth.x, CLIP_SPACE_FAR * in_depth.x + in_depth.y, step(0.0, PROJECTION_MATRIX[1][1]), float(OUTPUT_IS_SRGB));
}

vec2 sg_upright(vec2 in_uv) {
    return vec2(in_uv.x, mix(in_uv.y, 1.0 - in_uv.y, sg_view.z));
}

// Godot's projection with y up, and with near/z as its depth.
mat4 sg_projection(mat4 in_own) {
    float in_up = sign(in_own[1][1]);
    vec4 in_z = vec4(in_own[2][0], in_up * in_own[2][1], 0.0, -1.0);
    return mat4(vec4(in_own[0][0], 0.0, 0.0, 0.0), vec4(0.0, in_up * in_own[1][1], 0.0, 0.0), in_z, vec4(0.0, 0.0, sg_near, 0.0));
}

vec4 sg_load0(vec2 in_pixel, vec2 in_size) {
    return vec4(sg_from_godot(textureLod(sg_screen, sg_upright((in_pixel + 0.5) / in_size), 0.0).rgb, sg_view.w > 0.5), 1.0);
}

vec4 sg_load1(vec2 in_pixel, vec2 in_size) {
    float in_stored = textureLod(sg_depth, sg_upright((in_pixel + 0.5) / in_size), 0.0).x;
    return vec4(in_stored > 0.0 ? sg_near * (sg_view.x * in_stored + sg_view.y) : 0.0);
}

