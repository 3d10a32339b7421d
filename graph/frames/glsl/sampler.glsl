#ifdef VULKAN
layout(binding = 3) uniform sampler linear_sampler;
#define TEXTURE texture2D
#define SAMPLED(slot) sampler2D(slot, linear_sampler)
#else
#define TEXTURE sampler2D
#define SAMPLED(slot) slot
#endif
