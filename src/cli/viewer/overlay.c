#include "cli/viewer/overlay.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unlost/text.h>

#include "common/notice.h"

enum {
    /* A dark copy on each side keeps white text legible on any picture. */
    OUTLINE_LAYERS = 8,
    LAYERS = OUTLINE_LAYERS + 1
};

static const float margin = 10;

typedef struct caption {
    unlost_text *text;
    unlost_text_layer *layers[LAYERS];
    char *string;
} caption;

struct ul_overlay {
    unlost_surface *surface;
    unlost_text_renderer *renderer;
    caption status, note;
    uint32_t width, height;
};

static bool create_caption(caption *self, unlost_text_renderer *renderer, unlost_glyph_atlas *atlas,
                           const unlost_text_desc *desc, unlost_error *error)
{
    self->text = unlost_text_create(atlas, desc, error);
    for (int i = 0; self->text && i < LAYERS; i++) {
        self->layers[i] = unlost_text_layer_create(renderer, self->text, NULL, error);
        if (!self->layers[i])
            return false;
    }
    return self->text != NULL;
}

ul_overlay *ul_overlay_create(unlost_surface *surface, unlost_error *error)
{
    ul_overlay *overlay = calloc(1, sizeof *overlay);
    if (!overlay) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
        return NULL;
    }
    overlay->surface = surface;
    unlost_font *font = unlost_font_find(NULL, error);
    unlost_glyph_atlas *atlas =
        font ? unlost_glyph_atlas_create(unlost_surface_get_info(surface).engine, error) : NULL;
    if (atlas)
        overlay->renderer = unlost_text_renderer_create(
            &(unlost_text_renderer_desc){.surface = surface, .order = INT_MAX}, error);
    const unlost_text_desc status = {.font = font, .size = 15};
    const unlost_text_desc note = {.font = font, .size = 13, .align = UNLOST_ALIGN_RIGHT};
    const bool whole = overlay->renderer &&
                       create_caption(&overlay->status, overlay->renderer, atlas, &status, error) &&
                       create_caption(&overlay->note, overlay->renderer, atlas, &note, error);
    unlost_glyph_atlas_release(atlas);
    unlost_font_release(font);
    if (whole)
        return overlay;
    ul_overlay_destroy(overlay);
    return NULL;
}

void ul_overlay_destroy(ul_overlay *overlay)
{
    if (!overlay)
        return;
    unlost_text_renderer_destroy(overlay->renderer);
    unlost_text_release(overlay->status.text);
    unlost_text_release(overlay->note.text);
    free(overlay->status.string);
    free(overlay->note.string);
    free(overlay);
}

/* Returns whether it has changed. */
static bool set_string(caption *self, const char *string)
{
    if (self->string && strcmp(self->string, string) == 0)
        return false;
    free(self->string);
    self->string = strdup(string);
    unlost_error error;
    if (unlost_text_set_string(self->text, string, &error) != UNLOST_OK) {
        ul_notice("a caption is left out: %s", error.message);
        unlost_text_set_string(self->text, "", NULL);
    }
    return true;
}

/* `corner` is 0 for the top left, and 1 for the bottom right. A long line shrinks to fit. */
static void place(const caption *self, float corner, float width, float height)
{
    static const float offsets[LAYERS][2] = {{-1, 0},     {1, 0},       {0, -1},
                                             {0, 1},      {-.7F, -.7F}, {.7F, -.7F},
                                             {-.7F, .7F}, {.7F, .7F},   {0, 0}};
    const float room = fmaxf(width - 2 * margin, 1);
    const float scale = room / fmaxf(unlost_text_get_metrics(self->text).width, room);
    for (int i = 0; i < LAYERS; i++) {
        const unlost_text_style style = {
            .x = margin + corner * (width - 2 * margin) + offsets[i][0] * scale,
            .y = margin + corner * (height - 2 * margin) + offsets[i][1] * scale,
            .anchor_x = corner,
            .anchor_y = corner,
            .scale = scale,
            .color = i < OUTLINE_LAYERS ? 0x101418b0 : 0xffffffff,
            .gamma = 1.4F,
        };
        unlost_text_layer_set_style(self->layers[i], &style, NULL);
    }
}

void ul_overlay_show(ul_overlay *overlay, const char *status, const char *note)
{
    const unlost_surface_info info = unlost_surface_get_info(overlay->surface);
    bool changed = info.width != overlay->width || info.height != overlay->height;
    changed |= set_string(&overlay->status, status);
    changed |= set_string(&overlay->note, note);
    if (!changed)
        return;
    overlay->width = info.width;
    overlay->height = info.height;
    place(&overlay->status, 0, (float)info.width, (float)info.height);
    place(&overlay->note, 1, (float)info.width, (float)info.height);
    unlost_engine_request_frame(info.engine);
}
