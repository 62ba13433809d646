/* An engine with an offscreen surface, for the tests of the engine and of every renderer. Link
 * `test_engine_support`. Each function fails the test on an error. */
#pragma once

#include <unlost/texture.h>

#include "support/test.h"

#define assert_ok(call, error)                                                                     \
    do {                                                                                           \
        if ((call) != UNLOST_OK)                                                                   \
            fail_msg("%s: %s", #call, (error).message);                                            \
    } while (0)

typedef struct test_stage {
    unlost_engine *engine;
    unlost_surface *surface;
    WGPUDevice device;
} test_stage;

/* No kind is enabled. A NULL `desc` is a quiet engine with a step of 1/60 s. */
test_stage test_stage_open(uint32_t width, uint32_t height, const unlost_engine_desc *desc);
/* Asserts that there was no WebGPU error. */
void test_stage_close(test_stage *stage);

/* One update and draw, read back. The caller frees the image. */
unlost_image test_stage_frame(test_stage *stage);
/* The last frame; after a loss it is drawn again, with no update. */
unlost_image test_stage_read(test_stage *stage);

/* Loses every device in the driver, turns until the recovery has ended, and returns the state.
 * Asserts that the loss was counted. */
unlost_state test_stage_try_loss(test_stage *stage);
/* The same, asserting a recovery on a new device. */
void test_stage_lose(test_stage *stage);
/* Asserts that the last frame is not blank, and is the same when drawn again after a loss. */
void test_stage_assert_survives(test_stage *stage);

/* As 0xRRGGBBAA. */
uint32_t test_pixel(const unlost_image *image, uint32_t x, uint32_t y);
void test_assert_same_image(const unlost_image *a, const unlost_image *b);
void test_assert_not_blank(const unlost_image *image);
/* Writes NAME.png into the folder UNLOST_TEST_PICTURES, if that is set. */
void test_keep_picture(const unlost_image *image, const char *name);
