// Takes one of the shots that mod.rs describes: demo N WIDTH HEIGHT STRENGTH DEPTH_SCALE SEED SCALE RIGHT DOWN
// With no arguments, it writes the header's shaders instead.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdio.h>
#include <stdlib.h>

#include "scumble_look.h"

#define NEAR 0.1f
#define FAR 100.0f

static int width, height;

static void write_shaders(void) {
    fputs(scumble_wgsl(), fopen("unpacked.wgsl", "w"));
    FILE *file = fopen("packed-wgsl", "wb");
    fputs(scumble_wgsl_text, file);
    fwrite(scumble_wgsl_weights, 1, sizeof scumble_wgsl_weights, file);
    file = fopen("packed-glsl", "wb");
    fputs(scumble_glsl_text, file);
    fwrite(scumble_glsl_weights, 1, sizeof scumble_glsl_weights, file);
}

static GLuint create_texture(GLenum format, int columns, int rows) {
    GLuint texture;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, 1, format, columns, rows);
    return texture;
}

// The floor and the cube's face, in colours or with their normals as colours.
static GLuint draw(GLuint depth, int shows_normals) {
    GLuint colour = create_texture(GL_RGBA8, width, height), framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, colour, 0);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, depth, 0);
    glViewport(0, 0, width, height);
    glClearColor(shows_normals ? 0 : 0.6f, shows_normals ? 0 : 0.7f, shows_normals ? 0 : 0.9f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glLoadIdentity();
    glFrustum(-0.05 * width / height, 0.05 * width / height, -0.05, 0.05, NEAR, FAR);
    glTranslatef(0, -1, -4);
    glBegin(GL_QUADS);
    for (int corner = 0; corner < 8; corner++) {
        float x = corner % 4 == 1 || corner % 4 == 2 ? 1 : -1, y = corner % 4 < 2 ? -1 : 1;
        int is_floor = corner < 4;
        if (shows_normals) glColor3f(0.5f, is_floor ? 1 : 0.5f, is_floor ? 0.5f : 1);
        else glColor3f(is_floor ? 0.3f : 0.8f, 0.5f + 0.3f * x, 0.4f + 0.3f * y);
        if (is_floor) glVertex3f(10 * x, 0, 10 * y);
        else glVertex3f(0.5f * x + 0.2f * y, 1 + 0.5f * y, 0.5f);
    }
    glEnd();
    return colour;
}

static void save(const char *shot, const char *part, GLuint texture, GLenum format) {
    char name[40];
    snprintf(name, sizeof name, "%s.%s", shot, part);
    float *pixels = malloc(4 * width * height);
    glGetTextureImage(texture, 0, format, format == GL_RGBA ? GL_UNSIGNED_BYTE : GL_FLOAT, 4 * width * height, pixels);
    for (int index = 0; format != GL_RGBA && index < width * height; index++) {
        double z = NEAR * FAR / (FAR - (double)pixels[index] * (FAR - NEAR));
        pixels[index] = pixels[index] < 1 ? (float)(NEAR / z) : 0;
    }
    FILE *file = fopen(name, "wb");
    for (int row = height - 1; row >= 0; row--) fwrite(pixels + row * width, 4, width, file);
    fclose(file);
    free(pixels);
}

static GLuint load_mask(void) {
    GLuint mask = create_texture(GL_RGBA8, 16, 8);
    FILE *file = fopen("mask", "rb");
    unsigned char bytes[4 * 16];
    for (int row = 7; fread(bytes, sizeof bytes, 1, file); row--) glTextureSubImage2D(mask, 0, 0, row, 16, 1, GL_RGBA, GL_UNSIGNED_BYTE, bytes);
    return mask;
}

int main(int count, char **words) {
    if (count == 1) {
        write_shaders();
        return 0;
    }
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, 0, 0);
    eglInitialize(display, 0, 0);
    eglBindAPI(EGL_OPENGL_API);
    if (!eglMakeCurrent(display, 0, 0, eglCreateContext(display, 0, 0, 0))) return 1;

    // A smaller frame comes first, so that the look must follow a resize.
    for (int shrunk = 3; shrunk > 0; shrunk -= 2) {
        width = atoi(words[2]) / shrunk;
        height = atoi(words[3]) / shrunk;
        scumble_frame frame = {.depth_scale = atof(words[5]), .near_over_far = NEAR / FAR, .marks_seed = atof(words[6]), .scale = atof(words[7])};
        frame.marks_offset[0] = atof(words[8]);
        frame.marks_offset[1] = atof(words[9]);
        frame.depth = create_texture(GL_DEPTH_COMPONENT24, width, height);
        frame.guide = draw(frame.depth, 1);
        frame.colour = draw(frame.depth, 0);
        frame.mask = load_mask();
        save(words[1], "plain", frame.colour, GL_RGBA);
        save(words[1], "guide", frame.guide, GL_RGBA);
        save(words[1], "depth", frame.depth, GL_DEPTH_COMPONENT);
        save(words[1], "before", scumble_gl_apply(&frame), GL_RGBA);
        frame.strength = atof(words[4]);
        save(words[1], "after", scumble_gl_apply(&frame), GL_RGBA);
    }
    return glGetError() != GL_NO_ERROR;
}
