/* Uses each renderer's library, and prints a hash of the last frame if that is not blank. */
#include <stdio.h>
#include <stdlib.h>
#include <unlost/map.h>
#include <unlost/scene.h>
#include <unlost/sprite.h>
#include <unlost/text.h>

static unlost_error error;

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "renderers: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

/* The font is the system's, so fontconfig must find its configuration. */
static void add_text(unlost_engine *engine, unlost_surface *surface)
{
    unlost_font *font = unlost_font_find(&(unlost_font_query){0}, &error);
    check(font);
    unlost_glyph_atlas *atlas = unlost_glyph_atlas_create(engine, &error);
    check(atlas);
    unlost_text *text = unlost_text_create(
        atlas, &(unlost_text_desc){.string = "kept", .font = font, .size = 40}, &error);
    check(text);
    unlost_text_renderer *renderer =
        unlost_text_renderer_create(&(unlost_text_renderer_desc){.surface = surface}, &error);
    check(renderer);
    check(unlost_text_layer_create(renderer, text, &(unlost_text_style){.color = 0xff0000ff},
                                   &error));
}

int main(void)
{
    unlost_engine *engine = unlost_engine_create(NULL, &error);
    check(engine);
    unlost_enable_map_recovery(engine, NULL);
    unlost_enable_scene_recovery(engine, NULL);
    unlost_enable_sprite_recovery(engine, NULL);
    unlost_enable_text_recovery(engine, NULL);
    unlost_surface *surface =
        unlost_surface_create(engine, &(unlost_surface_desc){.width = 128, .height = 64}, &error);
    check(surface);
    check(unlost_map_create(surface, &(unlost_map_desc){.no_disk_cache = true}, &error));
    check(unlost_scene_create(surface, &(unlost_scene_desc){0}, &error));
    check(
        unlost_sprite_renderer_create(&(unlost_sprite_renderer_desc){.surface = surface}, &error));
    add_text(engine, surface);
    for (int frame = 0; frame < 4; frame++)
        check(unlost_engine_render(engine, &error) == UNLOST_OK);

    unlost_image image;
    check(unlost_surface_read(surface, &image, &error) == UNLOST_OK);
    uint32_t hash = 0;
    size_t red = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height * 4; i++) {
        hash = hash * 31 + image.pixels[i];
        red += i % 4 == 0 && image.pixels[i] == 255 && image.pixels[i + 1] == 0;
    }
    printf("%u\n", (unsigned)hash);
    return red > 100 ? EXIT_SUCCESS : EXIT_FAILURE;
}
