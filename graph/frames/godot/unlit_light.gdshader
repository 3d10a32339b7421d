
// The graph's sun is the scene's DirectionalLight3D, without which it is black.
void light() {
$0    DIFFUSE_LIGHT = LIGHT_IS_DIRECTIONAL ? out_color : DIFFUSE_LIGHT;
}
