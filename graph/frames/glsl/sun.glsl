layout(std140, binding = 20) uniform Sun { mat4 ShadowProjection; vec3 ToSun; float ShadowTexel; vec3 Sunlight; };

