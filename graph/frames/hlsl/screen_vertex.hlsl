float4 main(uint index : SV_VertexID) : SV_POSITION {
    return float4(float(index / 2u) * 4.0 - 1.0, float(index % 2u) * 4.0 - 1.0, 0.0, 1.0);
}
