#include "text/atlas.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    TEXEL_BYTES = 8,
    FIRST_CAPACITY = 64 << 10
};

static unlost_status out_of_memory(unlost_error *error)
{
    return unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for a glyph atlas");
}

unlost_glyph_atlas *unlost_glyph_atlas_create(unlost_engine *engine, unlost_error *error)
{
    if (!engine) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a glyph atlas needs an engine");
        return NULL;
    }
    unlost_glyph_atlas *atlas = malloc(sizeof *atlas);
    if (!atlas) {
        out_of_memory(error);
        return NULL;
    }
    *atlas = (unlost_glyph_atlas){
        .references = 1, .engine = engine, .encoder = hb_gpu_draw_create_or_fail()};
    if (atlas->encoder && ul_array_reserve(&atlas->curves, FIRST_CAPACITY, 1))
        return atlas;
    unlost_glyph_atlas_release(atlas);
    out_of_memory(error);
    return NULL;
}

unlost_glyph_atlas_info unlost_glyph_atlas_get_info(const unlost_glyph_atlas *atlas)
{
    return (unlost_glyph_atlas_info){
        .glyphs = atlas->glyphs.count,
        .bytes = atlas->curves.count,
        .capacity = atlas->buffer ? wgpuBufferGetSize(atlas->buffer) : 0,
    };
}

void unlost_glyph_atlas_release(unlost_glyph_atlas *atlas)
{
    if (!atlas || --atlas->references > 0)
        return;
    UL_ARRAY_EACH (ul_atlas_font, each, &atlas->fonts) {
        hb_map_destroy(each->glyphs);
        unlost_font_release(each->font);
    }
    ul_installed_free(&atlas->installed);
    unlost_kind_release_buffer(atlas->engine, atlas->buffer);
    hb_gpu_draw_destroy(atlas->encoder);
    ul_array_free(&atlas->curves);
    ul_array_free(&atlas->glyphs);
    ul_array_free(&atlas->fonts);
    free(atlas);
}

static hb_map_t *glyphs_of(unlost_glyph_atlas *atlas, unlost_font *font)
{
    UL_ARRAY_EACH (ul_atlas_font, each, &atlas->fonts)
        if (each->font == font)
            return each->glyphs;
    ul_atlas_font *added = ul_array_push(&atlas->fonts, sizeof *added);
    if (!added)
        return NULL;
    *added = (ul_atlas_font){ul_font_acquire(font), hb_map_create()};
    return added->glyphs;
}

static unlost_status make_room(unlost_glyph_atlas *atlas, size_t bytes, unlost_error *error)
{
    if (atlas->curves.count + bytes > UNLOST_MAX_GLYPH_ATLAS_BYTES)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "the glyph atlas is full at %d bytes; make another",
                           UNLOST_MAX_GLYPH_ATLAS_BYTES);
    if (!ul_array_reserve(&atlas->curves, atlas->curves.count + bytes, 1) ||
        !ul_array_reserve(&atlas->glyphs, atlas->glyphs.count + 1, sizeof(ul_glyph)))
        return out_of_memory(error);
    return UNLOST_OK;
}

static unlost_status append(unlost_glyph_atlas *atlas, const unlost_font *font, uint32_t id,
                            unlost_error *error)
{
    hb_glyph_extents_t box;
    hb_gpu_draw_clear(atlas->encoder);
    hb_gpu_draw_glyph(atlas->encoder, font->hb, id);
    hb_blob_t *blob = hb_gpu_draw_encode(atlas->encoder, &box);
    if (!blob)
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA,
                           "%s: glyph %u is too large or too intricate to encode", font->path, id);

    unsigned size;
    const char *curves = hb_blob_get_data(blob, &size);
    const unlost_status status = make_room(atlas, size, error);
    if (status == UNLOST_OK) {
        ul_glyph glyph = {0};
        if (size > 0) {
            glyph = (ul_glyph){.left = (int16_t)box.x_bearing,
                               .bottom = (int16_t)(box.y_bearing + box.height),
                               .right = (int16_t)(box.x_bearing + box.width),
                               .top = (int16_t)box.y_bearing,
                               .location = (uint32_t)(atlas->curves.count / TEXEL_BYTES)};
            memcpy(&UL_ARRAY_AT(char, &atlas->curves, atlas->curves.count), curves, size);
            atlas->curves.count += size;
        }
        UL_ARRAY_AT(ul_glyph, &atlas->glyphs, atlas->glyphs.count++) = glyph;
    }
    hb_gpu_draw_recycle_blob(atlas->encoder, blob);
    return status;
}

unlost_status ul_atlas_glyph(unlost_glyph_atlas *atlas, unlost_font *font, uint32_t id,
                             ul_glyph *glyph, unlost_error *error)
{
    hb_map_t *known = glyphs_of(atlas, font);
    if (!known || !hb_map_allocation_successful(known))
        return out_of_memory(error);
    uint32_t index = hb_map_get(known, id);
    if (index == HB_MAP_VALUE_INVALID) {
        index = (uint32_t)atlas->glyphs.count;
        const unlost_status status = append(atlas, font, id, error);
        if (status != UNLOST_OK)
            return status;
        hb_map_set(known, id, index);
    }
    *glyph = UL_ARRAY_AT(ul_glyph, &atlas->glyphs, index);
    return UNLOST_OK;
}

unlost_status ul_atlas_upload(unlost_glyph_atlas *atlas, unlost_error *error)
{
    if (atlas->uploaded == atlas->curves.count)
        return UNLOST_OK;
    if (!atlas->buffer || wgpuBufferGetSize(atlas->buffer) < atlas->curves.count) {
        const WGPUBufferDescriptor desc = {
            .label = UNLOST_STRING("glyph atlas"),
            .usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst,
            .size = MIN(atlas->curves.capacity, (size_t)UNLOST_MAX_GLYPH_ATLAS_BYTES)};
        WGPUBuffer larger =
            unlost_kind_create_buffer(atlas->engine, UNLOST_KIND_TEXT, &desc, NULL, error);
        if (!larger)
            return error->status;
        unlost_kind_release_buffer(atlas->engine, atlas->buffer);
        atlas->buffer = larger;
        atlas->uploaded = 0;
    }
    wgpuQueueWriteBuffer(unlost_engine_queue(atlas->engine), atlas->buffer, atlas->uploaded,
                         &UL_ARRAY_AT(char, &atlas->curves, atlas->uploaded),
                         atlas->curves.count - atlas->uploaded);
    atlas->uploaded = atlas->curves.count;
    return UNLOST_OK;
}
