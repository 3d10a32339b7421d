cbuffer Sun : register(b3) { float4x4 ShadowProjection; float3 ToSun; float ShadowTexel; float3 Sunlight; };

