// In Unity, give a Custom Function node this file, the function's name without "_float", and a port for each argument
// in turn. Turn sRGB off on its textures, and make colours Vector3 or Vector4 properties, so that both arrive as stored.
#ifndef SG_UV
#ifdef UNITY_TEXTURE_INCLUDED
// Unity's V runs up.
#define SG_UV(uv) (float2(0.0, 1.0) + float2(1.0, -1.0) * (uv))
#define SG_TEXTURE(name) UnityTexture2D name
#define SG_IMAGE(name) name.tex
#define SG_SAMPLER(name) name.samplerstate
#define SG_ROW(m, row) m[row]
#else
#define SG_UV(uv) (uv)
#define SG_TEXTURE(name) Texture2D name, SamplerState name##_sampler
#define SG_IMAGE(name) name
#define SG_SAMPLER(name) name##_sampler
#define SG_ROW(m, row) transpose(m)[row]
#endif
#endif

