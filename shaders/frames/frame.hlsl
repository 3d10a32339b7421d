//: vertex
// Draw three vertices, with no buffers. They run clockwise.
float4 main(uint index : SV_VertexID) : SV_Position {
    return float4(4.0 * float2(index >> 1, index & 1) - 1.0, 0.0, 1.0);
}
//: head
// Strength and depth scale.
cbuffer Controls : register(b0) { float4 cnn_controls; };

int2 cnn_size() {
    uint width, height;
    cnn_colour.GetDimensions(width, height);
    return int2(width, height);
}

int cnn_down() { return 1; }
float4 cnn_picture(int2 at) { return saturate(cnn_colour.Load(int3(at, 0))); }

//: main
float4 main(float4 position : SV_Position) : SV_Target {
    return cnn_pass(int2(position.xy));
}
