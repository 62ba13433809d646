#include "board.h"

#include <stdlib.h>

static unlost_error error;

static void *made(void *result)
{
    if (!result)
        fail_msg("%s", error.message);
    return result;
}

unlost_image board_image(const char *picture)
{
    static const char letters[] = "rgbwk.";
    static const uint32_t colors[] = {RED, GREEN, BLUE, WHITE, BLACK, 0};
    unlost_image image = {.width = (uint32_t)strcspn(picture, "/"),
                          .height = (uint32_t)test_occurrences(picture, "/") + 1,
                          .pixels = calloc(strlen(picture) + 1, 4)};
    assert_int_equal(strlen(picture) + 1, (image.width + 1) * image.height);
    for (uint8_t *pixel = image.pixels; *picture; picture++) {
        const char *letter = strchr(letters, *picture);
        for (int shift = 24; letter && shift >= 0; shift -= 8)
            *pixel++ = (uint8_t)(colors[letter - letters] >> shift);
    }
    return image;
}

unlost_texture *board_texture(test_board *board, const char *picture)
{
    unlost_image image = board_image(picture);
    unlost_texture *texture = made(unlost_texture_from_pixels(
        board->stage.engine, image.pixels, image.width, image.height, NULL, &error));
    unlost_image_free(&image);
    return texture;
}

unlost_sprite_atlas *board_atlas(unlost_texture *texture)
{
    unlost_sprite_atlas *atlas =
        made(unlost_sprite_atlas_create(&(unlost_sprite_atlas_desc){.texture = texture}, &error));
    unlost_texture_release(texture);
    return atlas;
}

test_board board_open(uint32_t width, uint32_t height)
{
    test_board board = {.stage = test_stage_open(width, height, NULL)};
    board.renderer = board_renderer((unlost_sprite_renderer_desc){.surface = board.stage.surface});
    unlost_texture *texture =
        made(unlost_texture_create_dynamic(board.stage.engine, 10, 8, NULL, &error));
    board.atlas = made(unlost_sprite_atlas_create(
        &(unlost_sprite_atlas_desc){.texture = texture, .empty = true}, &error));
    unlost_texture_release(texture);
    const char *frames[] = {"rr/rr", "gg/gg", "bb/bb", "ww/ww", "rg/bw"};
    for (size_t i = 0; i < TEST_COUNT(frames); i++) {
        unlost_image image = board_image(frames[i]);
        assert_ok(unlost_sprite_atlas_append(board.atlas, frames[i], &image, NULL, &error), error);
        unlost_image_free(&image);
    }
    return board;
}

void board_close(test_board *board)
{
    unlost_sprite_atlas_release(board->atlas);
    unlost_sprite_renderer_destroy(board->renderer);
    assert_int_equal(unlost_engine_get_info(board->stage.engine).textures, 0);
    test_stage_close(&board->stage);
}

unlost_sprite_renderer *board_renderer(unlost_sprite_renderer_desc desc)
{
    return made(unlost_sprite_renderer_create(&desc, &error));
}

unlost_sprite_shader *board_shader(test_board *board, const char *wgsl)
{
    return made(unlost_sprite_shader_create(board->stage.engine, NULL, wgsl, &error));
}

unlost_sprite_layer *board_layer_on(unlost_sprite_renderer *renderer, unlost_sprite_layer_desc desc,
                                    unlost_sprite sprite)
{
    unlost_sprite_layer *layer = made(unlost_sprite_layer_create(renderer, &desc, &error));
    assert_ok(unlost_sprite_layer_add(layer, &sprite, 1, &error), error);
    return layer;
}

unlost_sprite_layer *board_layer(test_board *board, unlost_sprite_layer_desc desc,
                                 unlost_sprite sprite)
{
    desc.atlas = desc.atlas ? desc.atlas : board->atlas;
    return board_layer_on(board->renderer, desc, sprite);
}

void board_assert_shows(test_board *board, const char *picture)
{
    unlost_image frame = test_stage_frame(&board->stage), expected = board_image(picture);
    for (uint32_t y = 0; y < frame.height; y++) {
        for (uint32_t x = 0; x < frame.width; x++) {
            const bool inside = x < expected.width && y < expected.height;
            if (test_pixel(&frame, x, y) != ((inside ? test_pixel(&expected, x, y) : 0) | BLACK))
                fail_msg("%08x at %u, %u is not in \"%s\"", test_pixel(&frame, x, y), x, y,
                         picture);
        }
    }
    unlost_image_free(&frame);
    unlost_image_free(&expected);
}

void board_assert_pixel(test_board *board, uint32_t x, uint32_t y, uint32_t rgba)
{
    unlost_image frame = test_stage_frame(&board->stage);
    const uint32_t pixel = test_pixel(&frame, x, y);
    unlost_image_free(&frame);
    for (int shift = 0; shift < 32; shift += 8)
        if (abs((int)(pixel >> shift & 0xff) - (int)(rgba >> shift & 0xff)) > 1)
            fail_msg("the pixel is %08x, not %08x", pixel, rgba);
}
