cbuffer PerFrame : register(b0) { float4x4 ViewProjection; float3 CameraPos; float Time; };

