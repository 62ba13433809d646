/* Paints trails with a custom shader into a target that is never cleared. Only the GPU holds the
 * painting, and the device is lost halfway. Usage: trails OUT.png */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unlost/sprite.h>

#include "trails.wgsl.h"

enum {
    SIDE = 400,
    FRAMES = 240,
    BRUSHES = 5
};

static unlost_error error;

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "trails: %s\n", error.message);
        exit(1);
    }
}

/* A layer whose only frame is all of `texture`. */
static unlost_sprite_layer *layer_of(unlost_sprite_renderer *renderer, unlost_texture *texture,
                                     unlost_sprite_layer_desc desc)
{
    check(renderer && texture);
    desc.atlas =
        unlost_sprite_atlas_create(&(unlost_sprite_atlas_desc){.texture = texture}, &error);
    check(desc.atlas);
    unlost_sprite_layer *layer = unlost_sprite_layer_create(renderer, &desc, &error);
    check(layer);
    unlost_sprite_atlas_release(desc.atlas);
    unlost_texture_release(texture);
    return layer;
}

static void move_brushes(unlost_sprite_layer *layer, int frame)
{
    for (size_t i = 0; i < BRUSHES; i++) {
        const float angle = (float)(frame * 0.012 + (double)i * 2 * M_PI / BRUSHES);
        const float radius = 110 + 65 * sinf((float)frame * 0.035f);
        const unlost_sprite brush = {.x = radius * cosf(angle),
                                     .y = radius * sinf(angle),
                                     .anchor_x = 0.5f,
                                     .anchor_y = 0.5f,
                                     .scale_x = 22,
                                     .scale_y = 22};
        check(unlost_sprite_layer_set(layer, i, &brush, 1, &error) == UNLOST_OK);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: trails OUT.png\n", stderr);
        return 2;
    }
    unlost_engine *engine = unlost_engine_create(&(unlost_engine_desc){.fixed_step = 0.02}, &error);
    check(engine);
    unlost_enable_sprite_recovery(engine, NULL);
    unlost_surface *surface = unlost_surface_create(
        engine, &(unlost_surface_desc){.width = SIDE, .height = SIDE}, &error);
    unlost_texture *canvas = unlost_texture_create_target(engine, SIDE, SIDE, 0, NULL, &error);
    unlost_sprite_shader *shader = unlost_sprite_shader_create(engine, "glow", trails_wgsl, &error);
    check(surface && canvas && shader);

    unlost_sprite_renderer *painter = unlost_sprite_renderer_create(
        &(unlost_sprite_renderer_desc){.target = canvas, .accumulate = true}, &error);
    unlost_sprite_layer *brushes =
        layer_of(painter, unlost_texture_from_color(engine, 0xffffff60, NULL, &error),
                 (unlost_sprite_layer_desc){.shader = shader, .style = {.x = 200, .y = 200}});
    check(unlost_sprite_layer_add(brushes, (unlost_sprite[BRUSHES]){0}, BRUSHES, &error) ==
          UNLOST_OK);

    unlost_sprite_renderer *screen =
        unlost_sprite_renderer_create(&(unlost_sprite_renderer_desc){.surface = surface}, &error);
    unlost_sprite_layer *painting = layer_of(screen, canvas, (unlost_sprite_layer_desc){0});
    check(unlost_sprite_layer_add(painting, &(unlost_sprite){0}, 1, &error) == UNLOST_OK);

    for (int frame = 0; frame < FRAMES; frame++) {
        /* The painting is shown only at the end. */
        const unlost_sprite_style style = {.hidden = frame + 1 < FRAMES};
        unlost_sprite_layer_set_style(painting, &style, NULL);
        move_brushes(brushes, frame);
        check(unlost_engine_render(engine, &error) == UNLOST_OK);
#ifndef UNLOST_NO_DEBUG_LOSS
        if (frame == FRAMES / 2)
            unlost_lose_device(unlost_engine_device(engine), 0);
#endif
    }
    check(unlost_surface_write_png(surface, argv[1], &error) == UNLOST_OK);

    unlost_sprite_renderer_destroy(screen);
    unlost_sprite_renderer_destroy(painter);
    unlost_sprite_shader_release(shader);
    unlost_engine_destroy(engine);
    return 0;
}
