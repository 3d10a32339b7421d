cbuffer PerObject : register(b1) { float4x4 World; float4x4 WorldInvTranspose; };

Varyings main(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0$0) {
    float4 world = mul(float4(position, 1.0), World);
    Varyings output;
    output.pixel = mul(world, ViewProjection);
    output.position = world.xyz;
    output.normal = normalize(mul(float4(normal, 0.0), WorldInvTranspose).xyz);
    output.uv = uv;
$1$2    return output;
}
