layout(binding = $1) uniform TEXTURE tex$0;
