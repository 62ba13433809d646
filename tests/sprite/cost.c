/* What a program pays for sprites: the calls that a frame makes, and the code that it loads. */
#include <dlfcn.h>
#include <link.h>

#include "board.h"

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum {
    SIDE = 400,
    MANY = 100000
};

/* The renderer's calls pass through the three functions below on their way to the layer. */
static struct calls {
    size_t draws, instances, bundles_run, bytes_written;
} calls;

UNLOST_EXPORT void wgpuRenderBundleEncoderDraw(WGPURenderBundleEncoder renderBundleEncoder,
                                               uint32_t vertexCount, uint32_t instanceCount,
                                               uint32_t firstVertex, uint32_t firstInstance)
{
    calls.draws++;
    calls.instances += instanceCount;
    NEXT(wgpuRenderBundleEncoderDraw)(renderBundleEncoder, vertexCount, instanceCount, firstVertex,
                                      firstInstance);
}

UNLOST_EXPORT void wgpuRenderPassEncoderExecuteBundles(WGPURenderPassEncoder renderPassEncoder,
                                                       size_t bundleCount,
                                                       const WGPURenderBundle *bundles)
{
    calls.bundles_run += bundleCount;
    NEXT(wgpuRenderPassEncoderExecuteBundles)(renderPassEncoder, bundleCount, bundles);
}

UNLOST_EXPORT void wgpuQueueWriteBuffer(WGPUQueue queue, WGPUBuffer buffer, uint64_t bufferOffset,
                                        const void *data, size_t size)
{
    calls.bytes_written += size;
    NEXT(wgpuQueueWriteBuffer)(queue, buffer, bufferOffset, data, size);
}

/* A sprite for each pixel. */
static unlost_sprite_layer *fill(test_board *board)
{
    static unlost_sprite sprites[MANY];
    for (uint32_t i = 0; i < MANY; i++) {
        const uint32_t row = i / SIDE;
        sprites[i] = SPRITE(.x = (float)(i % SIDE), .y = (float)row, .scale_x = 0.5f,
                            .scale_y = 0.5f, .frame = i % 3);
    }
    unlost_sprite_layer *layer = board_layer(board, LAYER(0), sprites[0]);
    assert_int_equal(unlost_sprite_layer_add(layer, sprites + 1, MANY - 1, NULL), UNLOST_OK);
    return layer;
}

TEST(a_hundred_thousand_sprites_are_one_draw_that_a_loss_does_not_record_again)
{
    test_board board = board_open(SIDE, MANY / SIDE);
    unlost_enable_sprite_recovery(board.stage.engine, NULL);
    unlost_sprite_layer *layer = fill(&board);
    unlost_image before = test_stage_frame(&board.stage);
    for (uint32_t i = 0; i < MANY; i++)
        assert_int_equal(test_pixel(&before, i % SIDE, i / SIDE), 0xff000000u >> i % 3 * 8 | 0xff);
    assert_int_equal(calls.draws, 1);
    assert_int_equal(calls.instances, MANY);
    assert_int_equal(calls.bundles_run, 1);
    const size_t all_bytes = calls.bytes_written;

    /* The renderer does nothing of its own about a loss. */
    calls = (struct calls){0};
    test_stage_lose(&board.stage);
    unlost_image after = test_stage_frame(&board.stage);
    test_assert_same_image(&before, &after);
    assert_int_equal(calls.draws, 0);
    assert_int_equal(calls.bytes_written, 0);

    unlost_sprite_layer_set(layer, 0, &SPRITE(.hidden = true), 1, NULL);
    unlost_sprite_layer_set(layer, MANY - 1, &SPRITE(.frame = FRAME_WHITE), 1, NULL);
    board_assert_pixel(&board, 0, 0, WHITE);
    assert_int_equal(calls.draws, 0);
    assert_uint_in_range(calls.bytes_written, 1, all_bytes / 20);
    unlost_image_free(&before);
    unlost_image_free(&after);
    board_close(&board);
}

static int has_name(struct dl_phdr_info *library, TEST_UNUSED size_t size, void *part)
{
    return strstr(basename(library->dlpi_name), part) != NULL;
}

TEST(a_sprite_program_loads_no_text_scene_or_map_code)
{
    assert_true(dl_iterate_phdr(has_name, "unlost_sprite"));
    assert_non_null(dlsym(RTLD_DEFAULT, "unlost_sprite_layer_add"));
    char *absent[] = {"unlost_text", "unlost_scene", "unlost_map", "harfbuzz", "fontconfig"};
    for (size_t i = 0; i < TEST_COUNT(absent); i++)
        if (dl_iterate_phdr(has_name, absent[i]))
            fail_msg("%s is loaded", absent[i]);
    assert_null(dlsym(RTLD_DEFAULT, "unlost_text_create"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hundred_thousand_sprites_are_one_draw_that_a_loss_does_not_record_again),
        cmocka_unit_test(a_sprite_program_loads_no_text_scene_or_map_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
