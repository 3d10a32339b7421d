layout(location = 0) $1 vec3 position;
layout(location = 1) $1 vec3 normal;
layout(location = 2) $1 vec2 uv;
$0
