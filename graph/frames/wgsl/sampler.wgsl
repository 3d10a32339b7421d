@group(0) @binding(3) var linear_sampler: sampler;
