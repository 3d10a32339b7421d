float4 main(float4 pixel : SV_POSITION) : SV_TARGET {
    uint width, height;
    tex0.GetDimensions(width, height);
    float2 size = float2(width, height);
    float2 uv = pixel.xy / size;
