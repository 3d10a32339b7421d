SamplerState linearSampler : register(s0);
