// A look as compute shaders. README.md says how to run it. A compiler drops whatever of this a program doesn't use.
#ifndef SCUMBLE_LOOK_H
#define SCUMBLE_LOOK_H

#define SCUMBLE_USES_DEPTH USES_DEPTH
#define SCUMBLE_USES_GUIDE USES_GUIDE
// What it was baked --with: a scale or marks, a mask, a fade and hdr.
#define SCUMBLE_HAS_VIEW HAS_VIEW
#define SCUMBLE_HAS_MASK HAS_MASK
#define SCUMBLE_HAS_FADE HAS_FADE
#define SCUMBLE_IS_HDR IS_HDR
// The height of the pictures that it learned from, or 0 if that is unknown.
#define SCUMBLE_LEARNED_HEIGHT LEARNED_HEIGHT

#define SCUMBLE_PASSES PASS_COUNT
#define SCUMBLE_WGSL_SIZE WGSL_SIZE
#define SCUMBLE_GLSL_SIZE GLSL_SIZE
// The size of the storage buffer at binding 4.
#define SCUMBLE_SCRATCH_BYTES(width, height) (SCRATCH_BYTES * (((width) + 63) & -64) * (((height) + 63) & -64))
// The workgroups of a pass along an axis, which is 0 or 1, for a frame with such a side.
#define SCUMBLE_GROUPS(pass, axis, side) (((SCUMBLE_HAS_VIEW && (side) < 64 ? 64 : (side)) - 1) / scumble_tiles[pass][axis] + 1)

static const char *const scumble_entries[SCUMBLE_PASSES] = {ENTRIES};
static const short scumble_tiles[SCUMBLE_PASSES][2] = {TILES};

static const char scumble_wgsl_text[] =
WGSL_TEXT;
static const unsigned char scumble_wgsl_weights[] = {
WGSL_WEIGHTS
};

static const char scumble_glsl_text[] =
GLSL_TEXT;
static const unsigned char scumble_glsl_weights[] = {
GLSL_WEIGHTS
};

// Writes a text with a number in place of each $. That number is the next four weights, as digits in base 255.
static inline char *scumble_unpack(char *shader, const char *text, const unsigned char *weights) {
    char *end = shader;
    do {
        unsigned number = 0, place;
        if (*text != '$') {
            *end++ = *text;
            continue;
        }
        for (place = 0; place < 4; place++) number = number * 255 + *weights++;
        for (place = 1000000000; place; place /= 10)
            if (number / place) *end++ = (char)('0' + number / place % 10);
    } while (*text++);
    return shader;
}

// The shader for WebGPU, with the bindings of effect.wgsl and an entry for each pass.
static inline const char *scumble_wgsl(void) {
    static char shader[SCUMBLE_WGSL_SIZE];
    return scumble_unpack(shader, scumble_wgsl_text, scumble_wgsl_weights);
}

// The shader for OpenGL 4.3, with the same bindings. Put a version before it, and define PASS as the index of a pass.
static inline const char *scumble_glsl(void) {
    static char shader[SCUMBLE_GLSL_SIZE];
    return scumble_unpack(shader, scumble_glsl_text, scumble_glsl_weights);
}

#ifdef GL_COMPUTE_SHADER

typedef struct {
    // 1 is the look as learned.
    float strength;
    // Multiplies near/z.
    float depth_scale;
    // The camera's near plane over its far one.
    float near_over_far;
    float marks_seed;
    // Textures, as OpenGL drew them: sRGB-encoded colour, and a depth buffer that is 1 at the far plane.
    GLuint colour, depth, guide, mask, under;
    // From 1 to 8; 1 to run only at the learned size; and the marks' offset, right and down.
    float scale, at_learned_size, marks_offset[2];
} scumble_frame;

static inline void scumble_gl_texture(int unit, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    // A texture that waits for mipmaps would read as black.
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
}

static inline void scumble_gl_buffer(GLenum kind, int binding, GLuint buffer, GLsizeiptr bytes, const float *data) {
    glBindBufferBase(kind, binding, buffer);
    glBufferData(kind, bytes, data, GL_DYNAMIC_DRAW);
}

// Gives the texture that holds the styled frame until the next call. The first call compiles. It leaves no program in
// use, and other textures and buffers bound.
static inline GLuint scumble_gl_apply(const scumble_frame *frame) {
    static GLuint programs[SCUMBLE_PASSES], buffers[3], result;
    static GLint last_width, last_height;
    const GLenum format = SCUMBLE_IS_HDR ? GL_RGBA16F : GL_RGBA8;
    GLint width, height;
    int pass;
    if (!result) {
        char start[] = "#version 430\n#define PASS 00\n";
        const char *parts[2];
        parts[0] = start;
        parts[1] = scumble_glsl();
        for (pass = 0; pass < SCUMBLE_PASSES; pass++) {
            start[26] = (char)(pass < 10 ? ' ' : '0' + pass / 10);
            start[27] = (char)('0' + pass % 10);
            programs[pass] = glCreateShaderProgramv(GL_COMPUTE_SHADER, 2, parts);
        }
        glGenBuffers(3, buffers);
        glGenTextures(1, &result);
    }

    if (SCUMBLE_USES_DEPTH) scumble_gl_texture(1, frame->depth);
    if (SCUMBLE_HAS_MASK) scumble_gl_texture(6, frame->mask);
    if (SCUMBLE_USES_GUIDE) scumble_gl_texture(7, frame->guide);
    if (SCUMBLE_HAS_FADE) scumble_gl_texture(10, frame->under);
    scumble_gl_texture(0, frame->colour);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &height);
    if (width != last_width || height != last_height) {
        last_width = width;
        last_height = height;
        scumble_gl_texture(2, result);
        glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, GL_RGBA, GL_FLOAT, 0);
        glActiveTexture(GL_TEXTURE0);
        if (SCUMBLE_SCRATCH_BYTES(1, 1))
            scumble_gl_buffer(GL_SHADER_STORAGE_BUFFER, 4, buffers[0], SCUMBLE_SCRATCH_BYTES(width, height), 0);
    }
    if (SCUMBLE_SCRATCH_BYTES(1, 1)) glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, buffers[0]);
    scumble_gl_buffer(GL_UNIFORM_BUFFER, 3, buffers[1], 16, &frame->strength);
    if (SCUMBLE_HAS_VIEW) scumble_gl_buffer(GL_UNIFORM_BUFFER, 5, buffers[2], 16, &frame->scale);
    glBindImageTexture(2, result, 0, GL_FALSE, 0, GL_WRITE_ONLY, format);

    for (pass = 0; pass < SCUMBLE_PASSES; pass++) {
        glUseProgram(programs[pass]);
        glDispatchCompute(SCUMBLE_GROUPS(pass, 0, width), SCUMBLE_GROUPS(pass, 1, height), 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
    }
    glUseProgram(0);
    return result;
}

#endif
#endif
