//: version
#version 450
//: uniforms
layout(std140, binding = 0) uniform PerFrame { mat4 ViewProjection; vec3 CameraPos; float Time; };

//: mesh vertex
layout(std140, binding = 1) uniform PerObject { mat4 World; mat4 WorldInvTranspose; };

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec2 uv;

void main() {
    vec4 world = World * vec4(vertex_position, 1.0);
    gl_Position = ViewProjection * world;
    position = world.xyz;
    normal = normalize((WorldInvTranspose * vec4(vertex_normal, 0.0)).xyz);
    uv = vertex_uv;
}
//: mesh pixel
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
//: screen vertex
#ifdef VULKAN
#define INDEX gl_VertexIndex
#else
#define INDEX gl_VertexID
#endif

void main() {
    gl_Position = vec4(float(INDEX / 2) * 4.0 - 1.0, float(INDEX % 2) * 4.0 - 1.0, 0.0, 1.0);
}
//: screen pixel
layout(location = 0) out vec4 color;

void main() {
    vec2 size = vec2(textureSize(SAMPLED(tex0), 0));
    vec2 uv = gl_FragCoord.xy / size;
//: sampler
#ifdef VULKAN
layout(binding = 3) uniform sampler linear_sampler;
#define TEXTURE texture2D
#define SAMPLED(slot) sampler2D(slot, linear_sampler)
#else
#define TEXTURE sampler2D
#define SAMPLED(slot) slot
#endif
//: texture
layout(binding = $1) uniform TEXTURE tex$0;
//: parameters
layout(std140, binding = 2) uniform Parameters {
$0};

