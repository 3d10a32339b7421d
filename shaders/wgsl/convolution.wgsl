#include <unpack>

// Four channels at a pixel and its eight neighbours, row by row from the top left.
alias CnnWindow = array<vec4f, 9>;

// Where the tap with this index in a window lies.
fn cnn_tap(pixel: vec2i, index: i32, dilation: i32) -> vec2i {
    return pixel + dilation * vec2(index % 3 - 1, index / 3 - 1);
}

// What four channels add to four outputs, in steps.
fn cnn_convolve_1x1(weights: vec4u, value: vec4f) -> vec4f {
    return cnn_unpack(weights) * value;
}

// The same over a window. It is unrolled, since weights that are indexed in a loop don't become constants.
fn cnn_convolve_3x3(weights: array<vec4u, 9>, window: CnnWindow) -> vec4f {
    return cnn_unpack(weights[0]) * window[0] + cnn_unpack(weights[1]) * window[1] + cnn_unpack(weights[2]) * window[2]
        + cnn_unpack(weights[3]) * window[3] + cnn_unpack(weights[4]) * window[4] + cnn_unpack(weights[5]) * window[5]
        + cnn_unpack(weights[6]) * window[6] + cnn_unpack(weights[7]) * window[7] + cnn_unpack(weights[8]) * window[8];
}
