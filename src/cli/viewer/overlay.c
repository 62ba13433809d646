#include "cli/viewer/overlay.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unlost/sprite.h>
#include <unlost/text.h>

#include "common/notice.h"

/* In points of the desktop. */
static const float text_size = 12, margin = 6, padding = 5, column_gap = 9;
static const float bar_width = 160, bar_height = 3;

static const uint32_t panel_color = 0x14181ed8, backdrop_color = 0x262b33ff;
static const uint32_t accent_color = 0xffd166ff, track_color = 0xffffff40;

enum {
    KEYS,
    ACTIONS,
    STATUS,
    NOTE,
    PROGRESS,
    CAPTIONS
};

/* From the bottom up. */
enum {
    BACKDROP,
    KEYS_PANEL,
    NOTE_PANEL,
    PROGRESS_PANEL,
    TRACK,
    BAR,
    BOXES
};

typedef struct caption {
    unlost_text *text;
    unlost_text_layer *layer;
    char *string;
    float width, height; /* In points; zero if it is empty. */
} caption;

/* All that the layout depends on, besides the strings. */
typedef struct frame {
    float width, height; /* In points. */
    float scale;
    float bar; /* The points that are filled, or -1. */
    bool alone;
} frame;

struct ul_overlay {
    unlost_surface *surface;
    unlost_font *font;
    unlost_text_renderer *texts;
    unlost_sprite_renderer *sprites;
    unlost_sprite_layer *boxes;
    caption captions[CAPTIONS];
    frame frame;
};

static bool create_captions(ul_overlay *overlay, unlost_engine *engine, unlost_error *error)
{
    const unlost_text_renderer_desc on_top = {.surface = overlay->surface, .order = INT_MAX};
    if (!(overlay->font = unlost_font_find(NULL, error)) ||
        !(overlay->texts = unlost_text_renderer_create(&on_top, error)))
        return false;
    unlost_glyph_atlas *atlas = unlost_glyph_atlas_create(engine, error);
    bool whole = atlas != NULL;
    for (caption *each = overlay->captions; whole && each < overlay->captions + CAPTIONS; each++) {
        each->text = unlost_text_create(atlas, &(unlost_text_desc){.font = overlay->font}, error);
        if (each->text)
            each->layer = unlost_text_layer_create(overlay->texts, each->text, NULL, error);
        whole = each->layer != NULL;
    }
    unlost_glyph_atlas_release(atlas);
    return whole;
}

/* Each box is one white pixel, tinted and stretched. */
static bool create_boxes(ul_overlay *overlay, unlost_engine *engine, unlost_error *error)
{
    const unlost_sprite_renderer_desc beneath = {.surface = overlay->surface, .order = INT_MAX - 1};
    unlost_texture *white = unlost_texture_from_color(engine, 0xffffffff, NULL, error);
    unlost_sprite_atlas *atlas =
        white ? unlost_sprite_atlas_create(&(unlost_sprite_atlas_desc){.texture = white}, error)
              : NULL;
    if (atlas && (overlay->sprites = unlost_sprite_renderer_create(&beneath, error)))
        overlay->boxes = unlost_sprite_layer_create(
            overlay->sprites, &(unlost_sprite_layer_desc){.atlas = atlas}, error);
    unlost_sprite_atlas_release(atlas);
    unlost_texture_release(white);
    return overlay->boxes && unlost_sprite_layer_add(overlay->boxes, (unlost_sprite[BOXES]){0},
                                                     BOXES, error) == UNLOST_OK;
}

ul_overlay *ul_overlay_create(unlost_surface *surface, unlost_error *error)
{
    ul_overlay *overlay = calloc(1, sizeof *overlay);
    if (!overlay) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
        return NULL;
    }
    overlay->surface = surface;
    unlost_engine *engine = unlost_surface_get_info(surface).engine;
    if (create_captions(overlay, engine, error) && create_boxes(overlay, engine, error))
        return overlay;
    ul_overlay_destroy(overlay);
    return NULL;
}

void ul_overlay_destroy(ul_overlay *overlay)
{
    if (!overlay)
        return;
    unlost_sprite_renderer_destroy(overlay->sprites);
    unlost_text_renderer_destroy(overlay->texts);
    for (int i = 0; i < CAPTIONS; i++) {
        unlost_text_release(overlay->captions[i].text);
        free(overlay->captions[i].string);
    }
    unlost_font_release(overlay->font);
    free(overlay);
}

/* Returns whether it has changed. */
static bool set_caption(ul_overlay *overlay, int which, const char *string, bool resized)
{
    caption *self = &overlay->captions[which];
    string = string ? string : "";
    if (!resized && self->string && strcmp(self->string, string) == 0)
        return false;
    free(self->string);
    self->string = strdup(string);
    const bool column = which == KEYS || which == ACTIONS;
    const unlost_text_desc desc = {
        .string = string,
        .font = overlay->font,
        .size = which == NOTE ? text_size - 1 : text_size,
        .line_spacing = 1.15F,
        .align = which == NOTE ? UNLOST_ALIGN_RIGHT : UNLOST_ALIGN_LEFT,
        .wrap_width = column ? 0 : fmaxf(overlay->frame.width - 2 * (margin + padding), 1)};
    unlost_error error;
    const bool shown = unlost_text_set(self->text, &desc, &error) == UNLOST_OK;
    if (!shown) {
        ul_notice("a caption is left out: %s", error.message);
        unlost_text_set_string(self->text, "", NULL);
    }
    const unlost_text_metrics metrics = unlost_text_get_metrics(self->text);
    self->width = metrics.width;
    self->height = shown && *string ? metrics.height : 0;
    return true;
}

static void place_caption(const ul_overlay *overlay, int which, float x, float y, uint32_t color)
{
    const caption *self = &overlay->captions[which];
    const float scale = overlay->frame.scale;
    /* Small text is sharpest with its baseline between two rows of pixels. */
    const float baseline = unlost_text_get_metrics(self->text).baseline * scale;
    const unlost_text_style style = {.x = roundf(x * scale),
                                     .y = roundf(y * scale + baseline) - baseline,
                                     .scale = scale,
                                     .color = color,
                                     .gamma = 1.5F};
    unlost_text_layer_set_style(self->layer, &style, NULL);
}

static void place_box(const ul_overlay *overlay, size_t which, float x, float y, float width,
                      float height, uint32_t color)
{
    const float scale = overlay->frame.scale;
    const unlost_sprite box = {.x = x * scale,
                               .y = y * scale,
                               .scale_x = width * scale,
                               .scale_y = height * scale,
                               .color = color,
                               .hidden = width <= 0 || height <= 0};
    unlost_sprite_layer_set(overlay->boxes, which, &box, 1, NULL);
}

/* Around contents of this place and size, if there are any. */
static void place_panel(const ul_overlay *overlay, size_t which, float x, float y, float width,
                        float height)
{
    place_box(overlay, which, x - padding, y - padding, width + 2 * padding,
              height > 0 ? height + 2 * padding : 0, panel_color);
}

static void place_keys(const ul_overlay *overlay)
{
    const caption *all = overlay->captions;
    const float corner = margin + padding;
    const float indent = all[KEYS].width + column_gap;
    const float top_of_status = all[KEYS].height + (all[STATUS].height > 0 ? padding : 0);
    place_caption(overlay, KEYS, corner, corner, accent_color);
    place_caption(overlay, ACTIONS, corner + indent, corner, 0xffffffff);
    place_caption(overlay, STATUS, corner, corner + top_of_status, 0xc4ccd6ff);
    place_panel(overlay, KEYS_PANEL, corner, corner,
                fmaxf(indent + all[ACTIONS].width, all[STATUS].width),
                top_of_status + all[STATUS].height);
}

static void place_note(const ul_overlay *overlay)
{
    const caption *note = &overlay->captions[NOTE];
    const float x = overlay->frame.width - padding - note->width;
    const float y = overlay->frame.height - padding / 2 - note->height;
    place_caption(overlay, NOTE, x, y, 0xffffffff);
    place_box(overlay, NOTE_PANEL, x - padding, y - padding / 2, note->width + 2 * padding,
              note->height > 0 ? note->height + padding : 0, panel_color);
}

static void place_progress(const ul_overlay *overlay)
{
    const frame *room = &overlay->frame;
    const caption *words = &overlay->captions[PROGRESS];
    const float track = words->height > 0 && room->bar >= 0 ? fmaxf(bar_width, words->width) : 0;
    const float width = fmaxf(words->width, track);
    const float height = words->height + (track > 0 ? padding + bar_height : 0);
    const float x =
        room->alone ? (room->width - width) / 2 : room->width - margin - padding - width;
    const float y = room->alone ? (room->height - height) / 2 : margin + padding;
    const float top_of_bar = y + height - bar_height;
    place_box(overlay, BACKDROP, 0, 0, room->alone ? room->width : 0, room->height, backdrop_color);
    place_panel(overlay, PROGRESS_PANEL, x, y, width, height);
    place_caption(overlay, PROGRESS, x, y, 0xffffffff);
    place_box(overlay, TRACK, x, top_of_bar, track, bar_height, track_color);
    place_box(overlay, BAR, x, top_of_bar, track * room->bar / bar_width, bar_height, accent_color);
}

void ul_overlay_show(ul_overlay *overlay, const ul_overlay_contents *contents)
{
    const unlost_surface_info info = unlost_surface_get_info(overlay->surface);
    const frame before = overlay->frame;
    const frame now = {.width = (float)info.width / info.scale,
                       .height = (float)info.height / info.scale,
                       .scale = info.scale,
                       .bar = contents->fraction >= 0
                                  ? floorf((float)fmin(contents->fraction, 1) * bar_width)
                                  : -1,
                       .alone = contents->alone};
    overlay->frame = now;
    const bool resized =
        now.width != before.width || now.height != before.height || now.scale != before.scale;
    bool changed = now.bar != before.bar || now.alone != before.alone;
    const char *const strings[CAPTIONS] = {contents->keys, contents->actions, contents->status,
                                           contents->note, contents->progress};
    for (int i = 0; i < CAPTIONS; i++)
        changed |= set_caption(overlay, i, strings[i], resized);
    if (!changed)
        return;
    place_keys(overlay);
    place_note(overlay);
    place_progress(overlay);
    unlost_engine_request_frame(info.engine);
}
