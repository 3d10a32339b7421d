## The shaders before and after a look.
##
## A compositor effect gets light that has yet to be tone-mapped, and a look is learned from finished pictures. So the
## first shader maps the light as Godot will, and the last writes the light that Godot will map to the look's colours.

const SHARED = """
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) uniform image2D scene;
layout(binding = 8, std140) uniform Settings {
	float mode, exposure, white, contrast;
	// The distance at a depth d is -(x d + y) / (z d + w).
	vec4 to_distance;
};

const float LINEAR = 0.0, REINHARD = 1.0, FILMIC = 2.0, ACES = 3.0, AGX = 4.0;
const float GREY = 0.18;

// Each tone mapper mixes the channels, takes each through a curve, and mixes them again.
mat3 before_curve() {
	if (mode == ACES) return 1.8 * mat3(0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
	if (mode == AGX) return mat3(0.544815, 0.140417, 0.08881, 0.373787, 0.754138, 0.178872, 0.081398, 0.105445, 0.732318);
	return mat3(1.0);
}

mat3 after_curve() {
	if (mode == ACES) return mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
	if (mode == AGX) return mat3(1.964887, -0.299313, -0.164353, -0.855988, 1.326398, -0.238184, -0.108899, -0.027085, 1.402537);
	return mat3(1.0);
}

vec3 quadratic(vec3 terms, vec3 x) {
	return (terms.x * x + terms.y) * x + terms.z;
}

// The curve is one quadratic over another. For AgX, that is its part above middle grey, counted from there.
mat2x3 fraction() {
	if (mode == LINEAR) return mat2x3(0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
	if (mode == REINHARD) return mat2x3(1.0 / (white * white), 1.0, 0.0, 0.0, 1.0, 1.0);
	if (mode == AGX) {
		float slope = contrast * (1.0 - GREY);
		return mat2x3((1.0 - GREY) / ((white - GREY) * (white - GREY)), slope, 0.0, 0.0, contrast, 1.0);
	}
	vec3 below = mode == ACES ? vec3(0.983729, 0.432951, 0.238081) : vec3(0.88, 0.6, 0.06);
	vec3 above = mode == ACES ? vec3(1.0, 0.0245786, -0.000090537) : vec3(0.88, 0.06, 0.002) - below / 30.0;
	vec3 at_white = vec3(mode == ACES ? 1.8 * white : white);
	return mat2x3(above * quadratic(below, at_white) / quadratic(above, at_white), below);
}

vec3 tone_mapped(vec3 light) {
	mat2x3 curve = fraction();
	vec3 x = before_curve() * max(exposure * light, 0.0);
	if (mode != AGX) return after_curve() * (quadratic(curve[0], x) / quadratic(curve[1], x));
	vec3 shoulder = GREY + quadratic(curve[0], x - GREY) / quadratic(curve[1], x - GREY);
	vec3 power = pow(x / GREY, vec3(contrast));
	vec3 toe = power / (power + 1.0 / GREY - 1.0);
	return after_curve() * min(mix(shoulder, toe, lessThan(x, vec3(GREY))), 1.0);
}

vec3 light_for(vec3 colour) {
	mat2x3 curve = fraction();
	vec3 y = max(inverse(after_curve()) * colour, 0.0);
	vec3 rest = mode == AGX ? max(y - GREY, 0.0) : y;
	vec3 a = curve[0].x - rest * curve[1].x;
	vec3 b = curve[0].y - rest * curve[1].y;
	vec3 c = curve[0].z - rest * curve[1].z;
	vec3 root = sqrt(b * b - 4.0 * a * c);
	vec3 x = mix((root - b) / (2.0 * a), -2.0 * c / (root + b), greaterThan(b, vec3(0.0)));
	if (mode == AGX) {
		vec3 toe = GREY * pow((1.0 / GREY - 1.0) * y / (1.0 - y), vec3(1.0 / contrast));
		x = mix(x + GREY, toe, lessThan(y, vec3(GREY)));
	}
	return max(inverse(before_curve()) * x, 0.0) / exposure;
}
"""

const GATHER = """
layout(binding = 1, rgba8) writeonly uniform image2D colour;
layout(binding = 2) uniform sampler2D scene_depth;
layout(binding = 3, r32f) writeonly uniform image2D depth;
layout(binding = 4) uniform sampler2D guide_source;
layout(binding = 5, rgba8) writeonly uniform image2D guide;

float distance_at(float d) {
	return -(to_distance.x * d + to_distance.y) / (to_distance.z * d + to_distance.w);
}

void main() {
	ivec2 at = ivec2(gl_GlobalInvocationID.xy);
	if (any(greaterThanEqual(at, imageSize(scene)))) return;
	vec4 light = imageLoad(scene, at);
	vec3 x = clamp(tone_mapped(light.rgb), 0.0, 1.0);
	imageStore(colour, at, vec4(min(12.92 * x, 1.055 * pow(max(x, 0.0031308), vec3(1.0 / 2.4)) - 0.055), light.a));

	float d = texelFetch(scene_depth, at, 0).x;
	if (USES_DEPTH == 1) imageStore(depth, at, vec4(d > 0.0 ? distance_at(1.0) / distance_at(d) : 0.0));
	vec4 texel = textureLod(guide_source, (vec2(at) + 0.5) / vec2(imageSize(scene)), 0.0);
	if (GUIDE == 1) imageStore(guide, at, vec4(d > 0.0 ? normalize(2.0 * texel.xyz - 1.0) * 0.5 + 0.5 : vec3(0.0), 1.0));
	if (GUIDE == 2) imageStore(guide, at, texel);
}
"""

const PUT_BACK = """
layout(binding = 1, rgba8) readonly uniform image2D result;

void main() {
	ivec2 at = ivec2(gl_GlobalInvocationID.xy);
	if (any(greaterThanEqual(at, imageSize(scene)))) return;
	vec4 before = imageLoad(scene, at);
	vec4 styled = imageLoad(result, at);
	vec3 x = mix(styled.rgb / 12.92, pow((styled.rgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, styled.rgb));
	// Where the look has changed nothing that shows, the light stays as it was, so what was beyond white still glows.
	vec3 change = abs(x - clamp(tone_mapped(before.rgb), 0.0, 1.0));
	bool is_white = any(equal(styled.rgb, vec3(1.0))) && all(lessThan(change, 0.005 * sqrt(x) + 0.0002));
	imageStore(scene, at, vec4(is_white ? before.rgb : light_for(x), styled.a));
}
"""
