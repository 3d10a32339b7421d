layout(std140, binding = 0) uniform PerFrame { mat4 ViewProjection; vec3 CameraPos; float Time; };

