#ifdef VULKAN
#define INDEX gl_VertexIndex
#else
#define INDEX gl_VertexID
#endif

void main() {
    gl_Position = vec4(float(INDEX / 2) * 4.0 - 1.0, float(INDEX % 2) * 4.0 - 1.0, 0.0, 1.0);
}
