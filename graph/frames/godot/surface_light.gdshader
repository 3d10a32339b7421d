
// Each light in turn is the graph's sun. Godot multiplies DIFFUSE_LIGHT by fragment()'s albedo, so all goes to the other.
void light() {
$0    vec3 in_to_light = mat3(INV_VIEW_MATRIX) * LIGHT;
    vec3 in_to_eye = mat3(INV_VIEW_MATRIX) * VIEW;
    vec3 in_share = sg_reflected(vec4(out_albedo, out_metalness), vec4(out_normal, out_roughness), in_to_eye, in_to_light);
    SPECULAR_LIGHT += in_share * ATTENUATION * LIGHT_COLOR / PI;
$1}
