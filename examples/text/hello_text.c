/* Sets a few scripts, loses the device, and writes the picture that follows.
 * Usage: hello_text OUT.png [STRING [FAMILY]] */
#include <stdio.h>
#include <stdlib.h>
#include <unlost/text.h>

static unlost_error error;

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "hello_text: %s\n", error.message);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: hello_text OUT.png [STRING [FAMILY]]\n", stderr);
        return 2;
    }
    unlost_engine *engine = unlost_engine_create(NULL, &error);
    check(engine);
    unlost_enable_text_recovery(engine, NULL);
    const unlost_surface_desc page = {.width = 640, .height = 360, .clear = {1, 0.98, 0.94, 1}};
    unlost_surface *surface = unlost_surface_create(engine, &page, &error);
    check(surface);

    unlost_font *font =
        unlost_font_find(&(unlost_font_query){.family = argc > 3 ? argv[3] : NULL}, &error);
    check(font);
    unlost_glyph_atlas *atlas = unlost_glyph_atlas_create(engine, &error);
    check(atlas);
    const unlost_text_desc words = {
        .string = argc > 2 ? argv[2] : "Nothing is lost\nΤίποτα δεν χάνεται\nلا شيء يضيع",
        .font = font,
        .size = 40,
        .align = UNLOST_ALIGN_CENTER};
    unlost_text *text = unlost_text_create(atlas, &words, &error);
    check(text);

    /* One text in two layers: huge and faint behind, and as it is in front. */
    unlost_text_renderer *renderer =
        unlost_text_renderer_create(&(unlost_text_renderer_desc){.surface = surface}, &error);
    check(renderer);
    const unlost_text_style back = {.x = -300,
                                    .y = 20,
                                    .scale = 9,
                                    .rotation = -0.1f,
                                    .color = 0xd9480fff,
                                    .transparency = 0.85f};
    const unlost_text_style front = {
        .x = 320, .y = 180, .anchor_x = 0.5f, .anchor_y = 0.5f, .color = 0x1b2a41ff};
    check(unlost_text_layer_create(renderer, text, &back, &error));
    check(unlost_text_layer_create(renderer, text, &front, &error));

    check(unlost_engine_render(engine, &error) == UNLOST_OK);
#ifndef UNLOST_NO_DEBUG_LOSS
    unlost_lose_device(unlost_engine_device(engine), 0);
#endif
    check(unlost_surface_write_png(surface, argv[1], &error) == UNLOST_OK);

    unlost_text_renderer_destroy(renderer);
    unlost_text_release(text);
    unlost_glyph_atlas_release(atlas);
    unlost_font_release(font);
    unlost_engine_destroy(engine);
    return 0;
}
