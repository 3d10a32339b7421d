// (strength, depth scale, 0, marks seed). A strength of 1 is the look as learned, and 0 leaves the picture as it is.
@group(0) @binding(3) var<uniform> cnn_controls: vec4f;
