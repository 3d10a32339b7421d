float4 main(Varyings input) : SV_TARGET {
