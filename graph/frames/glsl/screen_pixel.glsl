layout(location = 0) out vec4 color;

void main() {
    vec2 size = vec2(textureSize(SAMPLED(tex0), 0));
    vec2 uv = gl_FragCoord.xy / size;
