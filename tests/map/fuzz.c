/* The entry point for libFuzzer, and for the seeded mutator in formats.c. */
#include "map/fuzz.h"

#include <stdio.h>
#include <sys/param.h>

#include "map/decode/decode.h"
#include "map/http/response.h"
#include "map/source/pmtiles.h"
#include "map/source/tilejson.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))

size_t test_fuzz_accepted[FUZZ_TOTAL];

static bool try_tile(unlost_bytes bytes)
{
    static const atomic_bool never;
    ul_decoded decoded;
    if (ul_decode_tile(bytes, &never, &decoded, NULL) != UNLOST_OK)
        return false;
    for (uint32_t i = 0; i < decoded.form.batch_count; i++) {
        const ul_batch *batch = &decoded.form.batches[i];
        REQUIRE(batch->role < UL_ROLE_TOTAL);
        for (const ul_range *range = batch->shapes; range < batch->shapes + UL_SHAPE_TOTAL; range++)
            REQUIRE((range->first + range->count) * sizeof(ul_vertex) <=
                    decoded.content->bytes.size);
    }
    ul_decoded_clear(&decoded);
    return true;
}

static void check_tileset(const ul_tileset *tileset)
{
    REQUIRE(tileset->min_zoom <= tileset->max_zoom && tileset->max_zoom <= UL_MAX_ZOOM);
    const ul_rect rects[] = {tileset->bounds, tileset->reach};
    for (const ul_rect *rect = rects; rect < rects + 2; rect++) {
        REQUIRE(0 <= rect->left && rect->left < rect->right && rect->right <= 1);
        REQUIRE(0 <= rect->top && rect->top < rect->bottom && rect->bottom <= 1);
    }
    REQUIRE(fabs(tileset->center.x - 0.5) <= 0.5 && fabs(tileset->center.y - 0.5) <= 0.5);
    REQUIRE(tileset->center.zoom >= 0 && tileset->center.zoom <= UL_MAX_ZOOM);
    REQUIRE(memchr(tileset->attribution, '\0', sizeof tileset->attribution));
}

static unlost_bytes bytes_of_part(unlost_bytes file, const ul_archive_part *part)
{
    REQUIRE(part->range.offset <= file.size &&
            part->range.length <= file.size - part->range.offset);
    return (unlost_bytes){file.data + part->range.offset, part->range.length};
}

static bool find_in_archive(ul_pmtiles *archive, unlost_bytes file, ul_tile_id id)
{
    ul_archive_part part;
    for (int leaves = 0; ul_pmtiles_find(archive, id, &part, NULL) == UNLOST_OK; leaves++) {
        REQUIRE(leaves <= 3);
        if (part.kind != UL_LEAF_PART)
            return part.kind == UL_TILE_PART && bytes_of_part(file, &part).size > 0;
        if (ul_pmtiles_read_leaf(archive, &part, bytes_of_part(file, &part), NULL) != UNLOST_OK)
            break;
    }
    return false;
}

static bool try_archive(unlost_bytes file)
{
    ul_pmtiles *archive = ul_pmtiles_create();
    const unlost_bytes head = {file.data, MIN(file.size, UL_ARCHIVE_HEAD.range.length)};
    bool any = false;
    if (ul_pmtiles_read_head(archive, head, file.size, 0, NULL) == UNLOST_OK) {
        ul_tileset tileset = UL_ANY_TILESET;
        const ul_archive_part part = ul_pmtiles_metadata(archive);
        unlost_bytes json = {0};
        if (part.kind != UL_NO_PART &&
            ul_decompress(part.compression, bytes_of_part(file, &part), &json, NULL) == UNLOST_OK)
            ul_read_metadata(json, &tileset, NULL);
        free(json.data);
        if (ul_pmtiles_describe(archive, &tileset))
            check_tileset(&tileset);
        for (uint32_t z = 0; z <= UL_MAX_ZOOM; z++) {
            for (uint32_t x = 0; x < MIN(4, 1U << z); x++)
                any |= find_in_archive(archive, file, (ul_tile_id){z, x, (1U << z) / 2});
        }
    }
    ul_pmtiles_destroy(archive);
    return any;
}

static void expand(const ul_template *pattern)
{
    char url[UL_MAX_URL];
    ul_template_expand(pattern, (ul_tile_id){UL_MAX_ZOOM, (1 << UL_MAX_ZOOM) - 1, 1 << 23}, url);
    REQUIRE(!strpbrk(url, "{}"));
}

static bool try_tilejson(unlost_bytes json)
{
    ul_tileset tileset = UL_ANY_TILESET;
    ul_template pattern = {0};
    if (!ul_is_json(json) || ul_read_tilejson(json, &tileset, &pattern, NULL) != UNLOST_OK)
        return false;
    check_tileset(&tileset);
    expand(&pattern);
    return true;
}

static bool try_template(char *lines)
{
    ul_template pattern = {.doubled = true};
    if (ul_template_set(&pattern, strsep(&lines, "\n"), NULL) != UNLOST_OK)
        return false;
    expand(&pattern);
    const char *rest =
        lines ? ul_template_match(&pattern, pattern.text, lines, &(ul_tile_id){3, 0, 0}) : NULL;
    REQUIRE(!rest || (rest >= lines && rest <= strchr(lines, '\0')));
    return rest != NULL;
}

static bool try_headers(char *text)
{
    const char *lines[8];
    for (size_t i = 0; i < UL_COUNT(lines); i++)
        lines[i] = strsep(&text, "\n");
    const int64_t now = 1000000000;
    ul_response response = {.code = 206, .body.size = 10};
    ul_response_read_headers(
        &response,
        &(ul_headers){lines[0], lines[1], lines[2], lines[3], lines[4], lines[5], lines[6]}, now,
        now);
    REQUIRE(response.born <= now && memchr(response.etag, '\0', sizeof response.etag));
    ul_response_read_range(&response, lines[7], 0);
    ul_response_version(&response);
    return ul_response_is_fresh(&response, now) && ul_response_is_worth_storing(&response);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const int parser = data[0] % FUZZ_TOTAL;
    /* Each is of its exact size, so that a sanitizer sees a read past it. */
    const unlost_bytes bytes = {memcpy(malloc(MAX(size - 1, 1)), data + 1, size - 1), size - 1};
    char *text = strndup((const char *)data + 1, size - 1);
    test_fuzz_accepted[parser] += parser == FUZZ_TILE       ? try_tile(bytes)
                                  : parser == FUZZ_ARCHIVE  ? try_archive(bytes)
                                  : parser == FUZZ_TILEJSON ? try_tilejson(bytes)
                                  : parser == FUZZ_TEMPLATE ? try_template(text)
                                                            : try_headers(text);
    free(text);
    free(bytes.data);
    return 0;
}
