/* Draws frames at run time, appends them to an atlas, and plays them in a window until it is
 * closed. Any key loses the device. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unlost/sprite.h>

enum {
    SIDE = 32,
    FRAMES = 16,
    ACROSS = 12
};

static unlost_error error;

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "flipbook: %s\n", error.message);
        exit(1);
    }
}

static bool on_input(const unlost_input *input, void *engine)
{
#ifndef UNLOST_NO_DEBUG_LOSS
    if (input->type == UNLOST_INPUT_KEY_DOWN)
        unlost_lose_device(unlost_engine_device(engine), 500);
#endif
    (void)engine;
    return input->type == UNLOST_INPUT_KEY_DOWN;
}

static uint32_t append_ring(unlost_sprite_atlas *atlas, double radius)
{
    uint8_t pixels[SIDE][SIDE][4];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const double off = fabs(hypot(x - 15.5, y - 15.5) - radius);
            pixels[y][x][0] = pixels[y][x][1] = pixels[y][x][2] = 255;
            pixels[y][x][3] = (uint8_t)(255 * fmax(0, 1 - off / 2));
        }
    }
    uint32_t frame;
    const unlost_image image = {SIDE, SIDE, (uint8_t *)pixels};
    check(unlost_sprite_atlas_append(atlas, NULL, &image, &frame, &error) == UNLOST_OK);
    return frame;
}

int main(void)
{
    unlost_engine *engine = unlost_engine_create(NULL, &error);
    check(engine);
    unlost_enable_sprite_recovery(engine, NULL);
    const unlost_surface_desc window = {.window = true,
                                        .title = "flipbook",
                                        .width = SIDE * ACROSS,
                                        .height = SIDE * ACROSS,
                                        .input = on_input,
                                        .userdata = engine};
    unlost_surface *surface = unlost_surface_create(engine, &window, &error);
    unlost_texture *page = unlost_texture_create_dynamic(engine, 128, 128, NULL, &error);
    check(surface && page);
    unlost_sprite_atlas *atlas = unlost_sprite_atlas_create(
        &(unlost_sprite_atlas_desc){.texture = page, .empty = true}, &error);
    check(atlas);

    uint32_t frames[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        frames[i] = append_ring(atlas, 14.0 * i / FRAMES);
    const unlost_sprite_clip_desc pulse = {frames, FRAMES, 24, UNLOST_PLAY_PING_PONG};
    const uint32_t clip = unlost_sprite_atlas_add_clip(atlas, &pulse, &error);
    check(clip);

    unlost_sprite_renderer *renderer =
        unlost_sprite_renderer_create(&(unlost_sprite_renderer_desc){.surface = surface}, &error);
    check(renderer);
    unlost_sprite_layer *layer =
        unlost_sprite_layer_create(renderer, &(unlost_sprite_layer_desc){.atlas = atlas}, &error);
    check(layer);
    for (int y = 0; y < ACROSS; y++) {
        for (int x = 0; x < ACROSS; x++) {
            const unlost_sprite ring = {.x = (float)(x * SIDE),
                                        .y = (float)(y * SIDE),
                                        .color = 0x66ccffff,
                                        .clip = clip,
                                        .start = -0.1 * hypot(x, y)};
            check(unlost_sprite_layer_add(layer, &ring, 1, &error) == UNLOST_OK);
        }
    }
    check(unlost_engine_run(engine, &error) == UNLOST_OK);

    unlost_sprite_renderer_destroy(renderer);
    unlost_sprite_atlas_release(atlas);
    unlost_texture_release(page);
    unlost_engine_destroy(engine);
    return 0;
}
