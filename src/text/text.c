#include "text/text.h"

#include <math.h>
#include <stdlib.h>

#include "text/layout.h"

static unlost_status resolve(unlost_text_desc *desc, unlost_error *error)
{
    if (!desc->font)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a text needs a font");
    if (!isfinite(desc->size) || desc->size < 0)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "size is %g, but must be positive",
                           desc->size);
    if (!isfinite(desc->line_spacing) || desc->line_spacing < 0)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "line_spacing is %g, but must be positive", desc->line_spacing);
    if (!(desc->wrap_width >= 0))
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "wrap_width is %g, but must be positive, or 0 for none",
                           desc->wrap_width);
    if ((unsigned)desc->align > UNLOST_ALIGN_RIGHT)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "align is %d, which is unknown",
                           (int)desc->align);
    desc->string = desc->string ? desc->string : "";
    desc->size = desc->size > 0 ? desc->size : 16;
    desc->line_spacing = desc->line_spacing > 0 ? desc->line_spacing : 1;
    for (size_t i = 1; i < UNLOST_MAX_FALLBACK_FONTS; i++)
        if (!desc->fallbacks[i - 1])
            desc->fallbacks[i] = NULL;
    return UNLOST_OK;
}

static unlost_status upload(unlost_text *text, const ul_glyph_instance *instances, uint32_t count,
                            unlost_error *error)
{
    unlost_engine *engine = text->atlas->engine;
    const size_t size = count * sizeof *instances;
    if (size > (text->instances ? wgpuBufferGetSize(text->instances) : 0)) {
        const WGPUBufferDescriptor desc = {
            .label = UNLOST_STRING("text"),
            .usage = WGPUBufferUsage_Vertex | WGPUBufferUsage_CopyDst,
            .size = text->instances ? 2 * size : size, /* One that has grown will grow again. */
        };
        WGPUBuffer larger = unlost_kind_create_buffer(engine, UNLOST_KIND_TEXT, &desc, NULL, error);
        if (!larger)
            return error->status;
        unlost_kind_release_buffer(engine, text->instances);
        text->instances = larger;
    }
    if (size > 0)
        wgpuQueueWriteBuffer(unlost_engine_queue(engine), text->instances, 0, instances, size);
    text->instance_count = count;
    text->curve_bytes = text->atlas->curves.count;
    return UNLOST_OK;
}

static unlost_status show(unlost_text *text, const ul_layout *layout, float size,
                          unlost_error *error)
{
    ul_glyph_instance *instances = calloc((size_t)layout->metrics.glyphs + 1, sizeof *instances);
    if (!instances)
        return unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for a text");
    unlost_status status = UNLOST_OK;
    uint32_t count = 0;
    for (uint32_t i = 0; status == UNLOST_OK && i < layout->metrics.glyphs; i++) {
        const ul_placed_glyph *placed = &UL_ARRAY_AT(ul_placed_glyph, &layout->glyphs, i);
        ul_glyph glyph = {0};
        status = ul_atlas_glyph(text->atlas, placed->font, placed->id, &glyph, error);
        if (glyph.left != glyph.right)
            instances[count++] =
                (ul_glyph_instance){placed->x, placed->y, size / placed->font->units, glyph};
    }
    if (status == UNLOST_OK)
        status = ul_atlas_upload(text->atlas, error);
    if (status == UNLOST_OK)
        status = upload(text, instances, count, error);
    free(instances);
    return status;
}

static void release_fonts(unlost_text_desc *desc)
{
    unlost_font_release(desc->font);
    for (size_t i = 0; i < UNLOST_MAX_FALLBACK_FONTS; i++)
        unlost_font_release(desc->fallbacks[i]);
}

unlost_status unlost_text_set(unlost_text *text, const unlost_text_desc *desc, unlost_error *error)
{
    unlost_error ignored;
    error = error ? error : &ignored;
    unlost_text_desc wanted = desc ? *desc : (unlost_text_desc){0};
    ul_layout layout = {0};
    unlost_status status = resolve(&wanted, error);
    if (status == UNLOST_OK)
        status = ul_lay_out(&wanted, &text->atlas->installed, &layout, error);
    if (status == UNLOST_OK)
        status = show(text, &layout, wanted.size, error);
    ul_array_free(&layout.glyphs);
    if (status != UNLOST_OK)
        return status;

    ul_font_acquire(wanted.font);
    for (size_t i = 0; i < UNLOST_MAX_FALLBACK_FONTS; i++)
        ul_font_acquire(wanted.fallbacks[i]);
    release_fonts(&text->desc);
    text->desc = wanted;
    text->desc.string = NULL;
    text->metrics = layout.metrics;
    return UNLOST_OK;
}

unlost_status unlost_text_set_string(unlost_text *text, const char *string, unlost_error *error)
{
    unlost_text_desc desc = text->desc;
    desc.string = string;
    return unlost_text_set(text, &desc, error);
}

unlost_text *unlost_text_create(unlost_glyph_atlas *atlas, const unlost_text_desc *desc,
                                unlost_error *error)
{
    if (!atlas) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a text needs a glyph atlas");
        return NULL;
    }
    unlost_text *text = malloc(sizeof *text);
    if (!text) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for a text");
        return NULL;
    }
    *text = (unlost_text){.references = 1, .atlas = atlas};
    atlas->references++;
    if (unlost_text_set(text, desc, error) == UNLOST_OK)
        return text;
    unlost_text_release(text);
    return NULL;
}

unlost_text_metrics unlost_text_get_metrics(const unlost_text *text)
{
    return text->metrics;
}

void unlost_text_release(unlost_text *text)
{
    if (!text || --text->references > 0)
        return;
    unlost_kind_release_buffer(text->atlas->engine, text->instances);
    unlost_glyph_atlas_release(text->atlas);
    release_fonts(&text->desc);
    free(text);
}
