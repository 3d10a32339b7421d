//: uniforms
cbuffer PerFrame : register(b0) { float4x4 ViewProjection; float3 CameraPos; float Time; };

//: mesh varyings
struct Varyings {
    float4 pixel : SV_POSITION;
    float3 position : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float2 uv : TEXCOORD2;
};

//: mesh vertex
cbuffer PerObject : register(b1) { float4x4 World; float4x4 WorldInvTranspose; };

Varyings main(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0) {
    float4 world = mul(float4(position, 1.0), World);
    Varyings output;
    output.pixel = mul(world, ViewProjection);
    output.position = world.xyz;
    output.normal = normalize(mul(float4(normal, 0.0), WorldInvTranspose).xyz);
    output.uv = uv;
    return output;
}
//: mesh pixel
float4 main(Varyings input) : SV_TARGET {
//: screen vertex
float4 main(uint index : SV_VertexID) : SV_POSITION {
    return float4(float(index / 2u) * 4.0 - 1.0, float(index % 2u) * 4.0 - 1.0, 0.0, 1.0);
}
//: screen pixel
float4 main(float4 pixel : SV_POSITION) : SV_TARGET {
    uint width, height;
    tex0.GetDimensions(width, height);
    float2 size = float2(width, height);
    float2 uv = pixel.xy / size;
//: sampler
SamplerState linearSampler : register(s0);
//: texture
Texture2D tex$0 : register(t$0);
//: parameters
cbuffer Parameters : register(b2) {
$0};

