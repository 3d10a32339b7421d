layout(std140, binding = 1) uniform PerObject { mat4 World; mat4 WorldInvTranspose; };

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
$0
void main() {
    vec4 world = World * vec4(vertex_position, 1.0);
    gl_Position = ViewProjection * world;
    position = world.xyz;
    normal = normalize((WorldInvTranspose * vec4(vertex_normal, 0.0)).xyz);
    uv = vertex_uv;
$1$2}
