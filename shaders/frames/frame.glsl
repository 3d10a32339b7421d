//: vertex
// Draw three vertices, with no buffers.
void main() {
    gl_Position = vec4(4.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0, 0.0, 1.0);
}
//: head
// Strength, depth scale, and 1 if the textures' first row is the bottom one, as it is in what OpenGL has drawn.
uniform vec4 cnn_controls;
out vec4 cnn_result;

ivec2 cnn_size() { return textureSize(cnn_colour, 0); }
int cnn_down() { return cnn_controls.z > 0.5 ? -1 : 1; }
vec4 cnn_picture(ivec2 at) { return clamp(texelFetch(cnn_colour, at, 0), 0.0, 1.0); }

//: main
void main() {
    cnn_result = cnn_pass(ivec2(gl_FragCoord.xy));
}
