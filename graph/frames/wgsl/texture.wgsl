@group(0) @binding($1) var tex$0: texture_2d<f32>;
