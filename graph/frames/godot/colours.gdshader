// The Compatibility renderer takes and gives sRGB-encoded colours where the others have linear light.
vec3 sg_to_godot(vec3 in_linear, bool in_is_srgb) {
    return in_is_srgb ? sg_to_encoded_vec3(in_linear) : in_linear;
}

vec3 sg_from_godot(vec3 in_color, bool in_is_srgb) {
    return in_is_srgb ? in_color : sg_to_encoded_vec3(in_color);
}

