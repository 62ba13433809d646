/* Plays a scenario on a real device. A page cannot wait, so a scenario is a list of steps. */
#pragma once

#include <unlost/unlost.h>

#define TEXT(string) ((WGPUStringView){(string), WGPU_STRLEN})
#define CHECK(condition) check(condition, #condition, __LINE__)

/* Called again, a moment later, until it returns true. */
typedef bool step(void);

typedef struct scenario {
    const char *name;
    step *steps[16];
} scenario;

/* What a callback was told. */
typedef struct answer {
    int calls, status;
    WGPUErrorType type;
    char message[256];
} answer;

extern struct stage {
    WGPUInstance instance;
    WGPUDevice device;
    WGPUQueue queue;
    answer uncaptured, lost;
} stage;

/* Prints "passed" after the last step. */
void play(const scenario *chosen);
void check(bool holds, const char *text, int line);
void note(answer *to, int status, WGPUErrorType type, WGPUStringView message);

WGPUBuffer make_buffer(WGPUBufferUsage usage, uint64_t size);
WGPUTexture make_texture(WGPUTextureFormat format, WGPUTextureUsage usage, uint32_t samples);
WGPUShaderModule make_shader(const char *wgsl);
WGPUCommandEncoder begin(void);
/* Takes over `encoder`. */
void submit(WGPUCommandEncoder encoder);
void pop_scope(answer *to);
WGPUFuture map(WGPUBuffer buffer, WGPUCallbackMode mode, answer *to);

enum {
    SIDE = 4 /* Of each texture. */
};
