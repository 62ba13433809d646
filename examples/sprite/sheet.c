/* Lays out every frame of an XML or JSON sheet, loses the device, and writes the picture that
 * follows. Usage: sheet SHEET OUT.png */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unlost/sprite.h>

enum {
    SIDE = 960
};

static unlost_error error;

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "sheet: %s\n", error.message);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: sheet SHEET OUT.png\n", stderr);
        return 2;
    }
    unlost_engine *engine = unlost_engine_create(NULL, &error);
    check(engine);
    unlost_enable_sprite_recovery(engine, NULL);
    unlost_sprite_atlas *atlas =
        unlost_sprite_atlas_load(engine, &(unlost_sprite_sheet_desc){.location = argv[1]}, &error);
    check(atlas);
    const unlost_surface_desc sky = {.width = SIDE, .height = SIDE, .clear = {0.8, 0.9, 1, 1}};
    unlost_surface *surface = unlost_surface_create(engine, &sky, &error);
    check(surface);
    unlost_sprite_renderer *renderer =
        unlost_sprite_renderer_create(&(unlost_sprite_renderer_desc){.surface = surface}, &error);
    check(renderer);
    unlost_sprite_layer *layer =
        unlost_sprite_layer_create(renderer, &(unlost_sprite_layer_desc){.atlas = atlas}, &error);
    check(layer);

    const unlost_sprite_atlas_info info = unlost_sprite_atlas_get_info(atlas);
    const uint32_t columns = (uint32_t)ceil(sqrt(info.frame_count));
    const float cell = (float)SIDE / (float)columns;
    for (uint32_t i = 0; i < info.frame_count; i++) {
        const unlost_sprite_frame *frame = &info.frames[i];
        const float side = fmaxf((float)frame->full_width, (float)frame->full_height);
        const float scale = 0.9f * cell / fmaxf(side, 1);
        const uint32_t row = i / columns;
        const unlost_sprite sprite = {.x = cell * ((float)(i % columns) + 0.5f),
                                      .y = cell * ((float)row + 0.5f),
                                      .anchor_x = 0.5f,
                                      .anchor_y = 0.5f,
                                      .scale_x = scale,
                                      .scale_y = scale,
                                      .frame = i};
        check(unlost_sprite_layer_add(layer, &sprite, 1, &error) == UNLOST_OK);
        printf("%s: %u x %u at %u, %u\n", frame->name ? frame->name : "", frame->width,
               frame->height, frame->x, frame->y);
    }

    check(unlost_engine_render(engine, &error) == UNLOST_OK);
#ifndef UNLOST_NO_DEBUG_LOSS
    unlost_lose_device(unlost_engine_device(engine), 0);
#endif
    check(unlost_surface_write_png(surface, argv[2], &error) == UNLOST_OK);

    unlost_sprite_renderer_destroy(renderer);
    unlost_sprite_atlas_release(atlas);
    unlost_engine_destroy(engine);
    return 0;
}
