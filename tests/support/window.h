/* Windows on an X server of the test's own. */
#pragma once

#include <X11/Xlib.h>

#include "support/gpu.h"

/* Starts Xvfb, which ends with this process, and points DISPLAY at it. Returns false, saying so,
 * if Xvfb is not installed: `main` then returns TEST_SKIPPED. */
bool test_display_start(void);
void test_display_stop(void);

typedef struct test_window {
    Display *display;
    Window id;
    uint32_t width, height;
} test_window;

test_window test_window_open(uint32_t width, uint32_t height);
void test_window_resize(test_window *window, uint32_t width, uint32_t height);
void test_window_close(test_window *window);
WGPUSurface test_window_surface(const test_window *window, WGPUInstance instance);
/* What the window shows, as width * height pixels of 0x00RRGGBB. */
void test_window_read(const test_window *window, uint32_t *pixels);
