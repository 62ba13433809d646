#include "text/font.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The encoder holds about 8,000 units each way, so finer fonts are scaled down to this. */
    MAX_UNITS = 2048,
    /* Set above the face's number, as fontconfig does, for an instance of a variable font. */
    FACE_MASK = 0xffff
};

/* Zero past the end. */
static uint32_t word_at(const unlost_bytes *file, size_t offset)
{
    uint32_t word = 0;
    if (offset + sizeof word <= file->size)
        memcpy(&word, file->data + offset, sizeof word);
    return be32toh(word);
}

/* HarfBuzz takes a table that is cut short for a shorter one, and draws nothing for the rest. */
static bool is_cut_short(const unlost_bytes *file, uint32_t face)
{
    const bool collection = word_at(file, 0) == HB_TAG('t', 't', 'c', 'f');
    const size_t directory = collection ? word_at(file, 12 + 4 * (size_t)face) : 0;
    const size_t tables = word_at(file, directory + 4) >> 16;
    for (size_t i = 0; i < tables; i++) {
        const size_t record = directory + 12 + 16 * i;
        if ((uint64_t)word_at(file, record + 8) + word_at(file, record + 12) > file->size)
            return true;
    }
    return false;
}

static bool has_table(hb_face_t *face, const char *tag)
{
    hb_blob_t *table = hb_face_reference_table(face, hb_tag_from_string(tag, -1));
    const bool found = hb_blob_get_length(table) > 0;
    hb_blob_destroy(table);
    return found;
}

static unlost_status check(const unlost_bytes *file, hb_blob_t *blob, hb_face_t *face,
                           const char *path, uint32_t index, unlost_error *error)
{
    const uint32_t signature = word_at(file, 0);
    if (signature == HB_TAG('w', 'O', 'F', 'F') || signature == HB_TAG('w', 'O', 'F', '2'))
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                           "%s: a WOFF font; convert it to TrueType or OpenType", path);
    const unsigned faces = hb_face_count(blob);
    if (faces == 0)
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s: not a TrueType or OpenType font",
                           path);
    if (index >= faces)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "%s: has no face %u; the last is %u", path, index, faces - 1);
    if (is_cut_short(file, index))
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s: the font is cut short", path);
    if (hb_face_get_glyph_count(face) == 0)
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s: the font has no glyphs", path);
    if (!has_table(face, "glyf") && !has_table(face, "CFF ") && !has_table(face, "CFF2"))
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED, "%s: the font has no outlines", path);
    return UNLOST_OK;
}

static unlost_font *wrap(hb_face_t *face, const char *path, unlost_error *error)
{
    const size_t path_size = strlen(path) + 1;
    unlost_font *font = malloc(sizeof *font + path_size);
    if (!font) {
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "%s: out of memory", path);
        return NULL;
    }
    const unsigned native = hb_face_get_upem(face);
    const int units = native < MAX_UNITS ? (int)native : MAX_UNITS;
    atomic_init(&font->references, 1);
    font->hb = hb_font_create(face);
    hb_font_set_scale(font->hb, units, units);
    hb_font_make_immutable(font->hb);
    font->units = (float)units;
    memcpy(font->path, path, path_size);
    return font;
}

unlost_font *unlost_font_load(const char *path, uint32_t index, unlost_error *error)
{
    unlost_bytes file;
    const unlost_read_desc limit = {.max_bytes = UNLOST_MAX_FONT_BYTES};
    if (unlost_read_file(path, &limit, &file, error) != UNLOST_OK)
        return NULL;

    hb_blob_t *blob = hb_blob_create((const char *)file.data, (unsigned)file.size,
                                     HB_MEMORY_MODE_READONLY, NULL, NULL);
    hb_face_t *face = hb_face_create(blob, index);
    unlost_font *font = NULL;
    if (check(&file, blob, face, path, index & FACE_MASK, error) == UNLOST_OK)
        font = wrap(face, path, error);
    hb_face_destroy(face);
    hb_blob_destroy(blob);
    if (font)
        font->file = file.data;
    else
        free(file.data);
    return font;
}

const char *unlost_font_path(const unlost_font *font)
{
    return font->path;
}

bool ul_font_covers(const unlost_font *font, uint32_t character)
{
    hb_codepoint_t glyph;
    return hb_font_get_nominal_glyph(font->hb, character, &glyph);
}

unlost_font *ul_font_acquire(unlost_font *font)
{
    if (font)
        atomic_fetch_add(&font->references, 1);
    return font;
}

void unlost_font_release(unlost_font *font)
{
    if (!font || atomic_fetch_sub(&font->references, 1) > 1)
        return;
    hb_font_destroy(font->hb);
    free(font->file);
    free(font);
}
