/* A window with a configured surface, for the windowed programs and tests. */
#pragma once

#include "support/window.h"

enum {
    SCREEN_MAX_SIDE = 64
};

typedef struct screen {
    test_gpu *gpu;
    test_window window;
    WGPUSurface surface;
    WGPURenderPipeline brush;

    WGPUTexture frame; /* The acquired one. */
    WGPUTextureView view;
} screen;

typedef struct picture {
    size_t size; /* In bytes. */
    uint32_t pixels[SCREEN_MAX_SIDE * SCREEN_MAX_SIDE];
} picture;

void screen_open(screen *self, test_gpu *gpu, uint32_t side);
void screen_resize(screen *self, uint32_t width, uint32_t height);
void screen_close(screen *self);

/* False if there is no frame, which only a device that was reported lost may say. */
bool screen_acquire(screen *self);
/* Submits a stroke on the acquired frame. */
void screen_draw(screen *self, bool clear, uint32_t number);
bool screen_read_frame(screen *self, picture *out);
void screen_present(screen *self);

/* Whether the window shows `expected` within `patience_ms`: presenting is asynchronous. */
bool screen_shows(const screen *self, const picture *expected, unsigned patience_ms);
