/* A stage with a sprite renderer and a small atlas. Each function fails the test on an error. */
#pragma once

#include <unlost/sprite.h>

#include "engine/support/stage.h"

#define BLACK 0x000000ffu
#define RED 0xff0000ffu
#define GREEN 0x00ff00ffu
#define BLUE 0x0000ffffu
#define WHITE 0xffffffffu

#define SPRITE(...) ((unlost_sprite){__VA_ARGS__})
#define STYLE(...) ((unlost_sprite_style){__VA_ARGS__})
#define LAYER(...) ((unlost_sprite_layer_desc){__VA_ARGS__})

/* The atlas's frames, of 2 x 2 pixels each, in a row. */
enum {
    FRAME_RED,
    FRAME_GREEN,
    FRAME_BLUE,
    FRAME_WHITE,
    FRAME_FOUR /* Red and green, over blue and white. */
};

typedef struct test_board {
    test_stage stage;
    unlost_sprite_renderer *renderer;
    unlost_sprite_atlas *atlas; /* 10 x 8 pixels, so with room to append to. */
} test_board;

/* No kind is enabled. */
test_board board_open(uint32_t width, uint32_t height);
void board_close(test_board *board);

/* From a picture such as "rg/b.": rows of red, green, blue, white, black (k) and transparent. */
unlost_image board_image(const char *picture);
unlost_texture *board_texture(test_board *board, const char *picture);
/* With one frame. Takes over the reference to `texture`. */
unlost_sprite_atlas *board_atlas(unlost_texture *texture);

unlost_sprite_renderer *board_renderer(unlost_sprite_renderer_desc desc);
unlost_sprite_shader *board_shader(test_board *board, const char *wgsl);
unlost_sprite_layer *board_layer_on(unlost_sprite_renderer *renderer, unlost_sprite_layer_desc desc,
                                    unlost_sprite sprite);
/* On the board's renderer, with its atlas unless `desc` has one. */
unlost_sprite_layer *board_layer(test_board *board, unlost_sprite_layer_desc desc,
                                 unlost_sprite sprite);

/* Each draws a frame. Where `picture` is transparent or ends, the frame must be black. */
void board_assert_shows(test_board *board, const char *picture);
void board_assert_pixel(test_board *board, uint32_t x, uint32_t y, uint32_t rgba);
