
#if defined(BUFFER_COLOR_SPACE) && BUFFER_COLOR_SPACE > 1
#error "A Scumble look needs a game that is not in HDR."
#endif

#define SCUMBLE_USES_DEPTH USES_DEPTH
#define SCUMBLE_USES_GUIDE USES_GUIDE
#define SCUMBLE_MAKES_MARKS MAKES_MARKS
#define SCUMBLE_LEARNED_HEIGHT LEARNED_HEIGHT
#define SCUMBLE_UNFILTERED MagFilter = POINT; MinFilter = POINT; MipFilter = POINT;

// ReShade's own description of the game's depth.
#ifndef RESHADE_DEPTH_INPUT_IS_REVERSED
#define RESHADE_DEPTH_INPUT_IS_REVERSED 1
#endif
#ifndef RESHADE_DEPTH_INPUT_IS_UPSIDE_DOWN
#define RESHADE_DEPTH_INPUT_IS_UPSIDE_DOWN 0
#endif
#ifndef RESHADE_DEPTH_INPUT_IS_MIRRORED
#define RESHADE_DEPTH_INPUT_IS_MIRRORED 0
#endif
#ifndef RESHADE_DEPTH_INPUT_IS_LOGARITHMIC
#define RESHADE_DEPTH_INPUT_IS_LOGARITHMIC 0
#endif
#ifndef RESHADE_DEPTH_MULTIPLIER
#define RESHADE_DEPTH_MULTIPLIER 1
#endif
#ifndef RESHADE_DEPTH_INPUT_X_SCALE
#define RESHADE_DEPTH_INPUT_X_SCALE 1
#endif
#ifndef RESHADE_DEPTH_INPUT_Y_SCALE
#define RESHADE_DEPTH_INPUT_Y_SCALE 1
#endif
#ifndef RESHADE_DEPTH_INPUT_X_OFFSET
#define RESHADE_DEPTH_INPUT_X_OFFSET 0
#endif
#ifndef RESHADE_DEPTH_INPUT_Y_OFFSET
#define RESHADE_DEPTH_INPUT_Y_OFFSET 0
#endif

uniform float ScumbleStrength < ui_type = "slider"; ui_label = "Strength"; ui_min = 0.0; ui_max = 2.0; > = 1.0;
uniform float ScumbleScale < ui_type = "slider"; ui_label = "Scale"; ui_min = 1.0; ui_max = 8.0;
    ui_tooltip = "How large lines and marks are."; > = 1.0;
#if SCUMBLE_LEARNED_HEIGHT
uniform bool ScumbleAutoScale < ui_label = "Scale with the screen";
    ui_tooltip = "Keeps the look the size that it was learned at, whatever the resolution."; > = false;
#define SCUMBLE_SCALE (ScumbleAutoScale ? float(BUFFER_HEIGHT) / SCUMBLE_LEARNED_HEIGHT : ScumbleScale)
#else
#define SCUMBLE_SCALE ScumbleScale
#endif
uniform bool ScumbleAtLearnedSize < ui_label = "Faster and softer"; ui_tooltip = "From a scale of 2 on."; > = false;
#if SCUMBLE_MAKES_MARKS
uniform int ScumbleMarksSeed < ui_type = "slider"; ui_label = "Marks seed"; ui_min = 0; ui_max = 100; > = 0;
#else
#define ScumbleMarksSeed 0
#endif
#if SCUMBLE_USES_DEPTH || SCUMBLE_USES_GUIDE
uniform float ScumbleDepthScale < ui_type = "drag"; ui_label = "Depth scale"; ui_min = 0.01; ui_max = 1000.0; ui_step = 0.01;
    ui_tooltip = "More makes everything seem nearer."; > = 1.0;
uniform bool ScumbleShowDepth < ui_label = "Show depth"; > = false;
#else
#define ScumbleDepthScale 1.0
#endif
#if SCUMBLE_USES_GUIDE
uniform float ScumbleFieldOfView < ui_type = "slider"; ui_label = "The game's field of view"; ui_min = 10.0; ui_max = 120.0;
    ui_tooltip = "In degrees, from top to bottom."; > = 60.0;
#endif

#define cnn_controls float4(ScumbleStrength, ScumbleDepthScale, 0.0, ScumbleMarksSeed)
#define cnn_view float4(SCUMBLE_SCALE, ScumbleAtLearnedSize ? 1.0 : 0.0, 0.0, 0.0)

namespace NAMESPACE {

texture cnn_colour_texture : COLOR;
sampler cnn_colour { Texture = cnn_colour_texture; SCUMBLE_UNFILTERED };
TEXTURES

// tex2Dfetch takes other arguments in other versions.
float4 fetch(sampler picture, int2 at) {
    return tex2Dlod(picture, float4((float2(at) + 0.5) / float2(tex2Dsize(picture, 0)), 0.0, 0.0));
}

float4 cover(uint index : SV_VertexID) : SV_Position {
    return float4(index == 2 ? 3.0 : -1.0, index == 1 ? 3.0 : -1.0, 0.0, 1.0);
}

#ifdef SCUMBLE_MASK
texture cnn_mask_texture < source = SCUMBLE_MASK; > { Width = BUFFER_WIDTH; Height = BUFFER_HEIGHT; Format = R8; };
sampler cnn_mask { Texture = cnn_mask_texture; SCUMBLE_UNFILTERED };
float4 mask_at(int2 at) { return fetch(cnn_mask, at); }
#else
float4 mask_at(int2 at) { return 1.0; }
#endif

#if SCUMBLE_USES_DEPTH || SCUMBLE_USES_GUIDE
texture cnn_depth_texture : DEPTH;
sampler cnn_depth { Texture = cnn_depth_texture; SCUMBLE_UNFILTERED };

// The far plane is taken to be infinitely far.
float4 near_over_z(int2 at) {
    float2 uv = (float2(at) + 0.5) / float2(BUFFER_WIDTH, BUFFER_HEIGHT);
    if (RESHADE_DEPTH_INPUT_IS_MIRRORED) uv.x = 1.0 - uv.x;
    if (RESHADE_DEPTH_INPUT_IS_UPSIDE_DOWN) uv.y = 1.0 - uv.y;
    uv /= float2(RESHADE_DEPTH_INPUT_X_SCALE, RESHADE_DEPTH_INPUT_Y_SCALE);
    uv += 0.5 * float2(-RESHADE_DEPTH_INPUT_X_OFFSET, RESHADE_DEPTH_INPUT_Y_OFFSET);
    float4 texel = tex2Dlod(cnn_depth, float4(uv, 0.0, 0.0));
    float depth = texel.x * RESHADE_DEPTH_MULTIPLIER;
    if (RESHADE_DEPTH_INPUT_IS_LOGARITHMIC) depth = 100.0 * (pow(1.01, depth) - 1.0);
    return RESHADE_DEPTH_INPUT_IS_REVERSED ? depth : 1.0 - depth;
}

float4 show_depth(float4 position : SV_Position) : SV_Target {
    if (!ScumbleShowDepth) return fetch(cnn_colour, int2(position.xy));
    return float4(near_over_z(int2(position.xy)).xxx * ScumbleDepthScale, 1.0);
}
#endif

#if SCUMBLE_USES_GUIDE
#ifdef SCUMBLE_GUIDE
texture cnn_guide_texture < source = SCUMBLE_GUIDE; > { Width = BUFFER_WIDTH; Height = BUFFER_HEIGHT; Format = RGBA8; };
#else
texture cnn_guide_texture { Width = BUFFER_WIDTH; Height = BUFFER_HEIGHT; Format = RGBA8; };

// How near/z changes with a step. Of the two sides it takes the one that goes on more evenly, which is the same surface.
float slope(int2 at, int2 by) {
    int2 last = int2(BUFFER_WIDTH - 1, BUFFER_HEIGHT - 1);
    float here = near_over_z(at).x;
    float ahead = near_over_z(at + by).x - here;
    float behind = here - near_over_z(at - by).x;
    float bend_ahead = abs(near_over_z(at + 2 * by).x - here - 2.0 * ahead);
    float bend_behind = abs(here - near_over_z(at - 2 * by).x - 2.0 * behind);
    if (any(at + 2 * by > last)) return behind;
    return any(at - 2 * by < 0) || bend_ahead < bend_behind ? ahead : behind;
}

// Over a plane, near/z is linear on the screen, and its coefficients are the plane's normal.
float4 normals(float4 position : SV_Position) : SV_Target {
    int2 at = int2(position.xy);
    float depth = near_over_z(at).x;
    if (depth <= 0.0) return float4(0.0, 0.0, 0.0, 1.0);
    float focal_length = 0.5 * BUFFER_HEIGHT / tan(radians(0.5 * ScumbleFieldOfView));
    float2 slopes = float2(slope(at, int2(1, 0)), slope(at, int2(0, 1)));
    float at_centre = depth - dot(slopes, position.xy - 0.5 * float2(BUFFER_WIDTH, BUFFER_HEIGHT));
    return float4(0.5 * normalize(float3(float2(-slopes.x, slopes.y) * focal_length, at_centre)) + 0.5, 1.0);
}
#endif
sampler cnn_guide { Texture = cnn_guide_texture; SCUMBLE_UNFILTERED };
#endif

FUNCTIONS

technique Scumble {
#if SCUMBLE_USES_GUIDE
#ifndef SCUMBLE_GUIDE
    pass { VertexShader = cover; PixelShader = normals; RenderTarget = cnn_guide_texture; }
#endif
#endif
PASSES
#if SCUMBLE_USES_DEPTH || SCUMBLE_USES_GUIDE
    pass { VertexShader = cover; PixelShader = show_depth; }
#endif
}

}
