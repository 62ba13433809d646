#include "map/source/pmtiles.h"

#include <endian.h>
#include <pthread.h>
#include <sys/param.h>

#include "map/source/pmtiles_directory.h"
#include "map/support/fail.h"

enum {
    LAST_COMPRESSION = 4,
    MAX_LEAF_DEPTH = 3,
    KEPT_LEAVES = 64,
    KEPT_ENTRIES = 2 * UL_MAX_ENTRIES
};

/* Offsets in the header. */
enum {
    VERSION = 7,
    ROOT_SECTION = 8,
    METADATA_SECTION = 24,
    LEAF_SECTION = 40,
    TILE_SECTION = 56,
    INDEX_COMPRESSION = 97,
    TILE_COMPRESSION = 98,
    TILE_TYPE = 99,
    MAX_ZOOM = 101,
    BOUNDS = 102,
    CENTER_ZOOM = 118,
    CENTER = 119,
    HEADER_SIZE = 127
};

typedef struct leaf {
    uint64_t offset;
    ul_directory directory;
} leaf;

struct ul_pmtiles {
    pthread_mutex_t lock;
    uint8_t header[HEADER_SIZE];
    uint64_t version;
    ul_directory root;
    leaf leaves[KEPT_LEAVES]; /* Newest first. */
    size_t leaf_count, leaf_entries;
};

/* ---- The header ---- */

static ul_byte_range section(const uint8_t *header, size_t at)
{
    uint64_t words[2];
    memcpy(words, header + at, sizeof words);
    return (ul_byte_range){le64toh(words[0]), le64toh(words[1])};
}

static double degrees(const uint8_t *header, size_t at)
{
    uint32_t word;
    memcpy(&word, header + at, sizeof word);
    return (int32_t)le32toh(word) / 1e7;
}

/* 0 is "unknown", where a tile's own bytes may still tell, and 1 is "none". */
static ul_compression compression(const uint8_t *header, size_t at)
{
    switch (header[at]) {
    case 2:
        return UL_DEFLATE;
    case 3:
        return UL_BROTLI;
    case LAST_COMPRESSION:
        return UL_ZSTD;
    default:
        return UL_UNCOMPRESSED;
    }
}

static bool fits(ul_byte_range range, uint64_t size)
{
    return range.offset <= size && range.length <= size - range.offset;
}

bool ul_is_pmtiles(unlost_bytes head)
{
    return head.size > VERSION && (memcmp(head.data, "PMTiles", 7) == 0 ||
                                   (memcmp(head.data, "PM", 2) == 0 && head.data[2] <= 2));
}

static unlost_status check_header(unlost_bytes head, uint64_t file_size, unlost_error *error)
{
    if (!ul_is_pmtiles(head))
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "it is not a PMTiles archive");
    const uint8_t *header = head.data;
    const int version = header[2] == 'T' ? header[VERSION] : header[2];
    if (version != 3)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                           "it is PMTiles version %d, and only version 3 is read", version);
    if (head.size < HEADER_SIZE)
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "it is cut short");
    if (MAX(header[INDEX_COMPRESSION], header[TILE_COMPRESSION]) > LAST_COMPRESSION)
        return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                           "its compression is none of gzip, Brotli and Zstandard");
    static const char *const other_types[] = {"AVIF", "MapLibre Tiles", "of an unknown type"};
    if (header[TILE_TYPE] > 4)
        return unlost_fail(
            error, UNLOST_ERROR_UNSUPPORTED,
            "its tiles are %s; only PNG, JPEG, WebP and Mapbox Vector Tiles are read",
            other_types[MIN(header[TILE_TYPE] - 5, 2)]);
    for (size_t at = ROOT_SECTION; at <= TILE_SECTION; at += sizeof(ul_byte_range)) {
        const ul_byte_range range = section(header, at);
        if (range.length > 0 && !fits(range, file_size ? file_size : INT64_MAX))
            return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "it is cut short");
    }
    if (!fits(section(header, ROOT_SECTION), head.size))
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA,
                           "its root directory is not within its first 16 KiB");
    return UNLOST_OK;
}

/* ---- The archive ---- */

ul_pmtiles *ul_pmtiles_create(void)
{
    ul_pmtiles *archive = calloc(1, sizeof *archive);
    if (archive)
        pthread_mutex_init(&archive->lock, NULL);
    return archive;
}

static void drop_oldest_leaf(ul_pmtiles *archive)
{
    const ul_directory oldest = archive->leaves[--archive->leaf_count].directory;
    archive->leaf_entries -= oldest.count;
    free(oldest.entries);
}

static void drop_directories(ul_pmtiles *archive)
{
    while (archive->leaf_count > 0)
        drop_oldest_leaf(archive);
    free(archive->root.entries);
}

void ul_pmtiles_destroy(ul_pmtiles *archive)
{
    if (!archive)
        return;
    drop_directories(archive);
    pthread_mutex_destroy(&archive->lock);
    free(archive);
}

unlost_status ul_pmtiles_read_head(ul_pmtiles *archive, unlost_bytes head, uint64_t file_size,
                                   uint64_t version, unlost_error *error)
{
    unlost_status status = check_header(head, file_size, error);
    if (status != UNLOST_OK)
        return status;
    const ul_byte_range range = section(head.data, ROOT_SECTION);
    ul_directory root;
    status = ul_directory_read(&root, compression(head.data, INDEX_COMPRESSION),
                               (unlost_bytes){head.data + range.offset, range.length}, error);
    if (status != UNLOST_OK)
        return status;
    pthread_mutex_lock(&archive->lock);
    drop_directories(archive);
    memcpy(archive->header, head.data, HEADER_SIZE);
    archive->root = root;
    archive->version = version;
    pthread_mutex_unlock(&archive->lock);
    return UNLOST_OK;
}

ul_archive_part ul_pmtiles_metadata(ul_pmtiles *archive)
{
    pthread_mutex_lock(&archive->lock);
    const ul_byte_range range = section(archive->header, METADATA_SECTION);
    const ul_archive_part part = {range.length > 0 ? UL_METADATA_PART : UL_NO_PART, range,
                                  compression(archive->header, INDEX_COMPRESSION),
                                  archive->version};
    pthread_mutex_unlock(&archive->lock);
    return part;
}

/* A leaf's first tile is known without reading it, and there the survey ends. */
static void survey_root(const ul_directory *root, ul_survey *survey)
{
    for (const ul_entry *entry = root->entries; entry < root->entries + root->count; entry++) {
        for (uint64_t i = 0; i < MAX(entry->run, 1); i++) {
            const ul_tile_id id = ul_tile_of_number(entry->first + i);
            if (id.z > UL_MAX_ZOOM || !ul_survey_add(survey, id.z, id.x, id.y))
                return;
        }
        if ((survey->cut_short = entry->run == 0))
            return;
    }
}

bool ul_pmtiles_describe(ul_pmtiles *archive, ul_tileset *tileset)
{
    pthread_mutex_lock(&archive->lock);
    const uint8_t *header = archive->header;
    tileset->max_zoom = MIN(header[MAX_ZOOM], UL_MAX_ZOOM);
    ul_tileset_set_bounds(tileset,
                          (double[]){degrees(header, BOUNDS), degrees(header, BOUNDS + 4),
                                     degrees(header, BOUNDS + 8), degrees(header, BOUNDS + 12)});
    const double center[] = {degrees(header, CENTER), degrees(header, CENTER + 4),
                             header[CENTER_ZOOM]};
    if (center[0] != 0 || center[1] != 0) /* Writers with no centre leave zeros. */
        ul_tileset_set_center(tileset, center);
    ul_survey survey = {0};
    survey_root(&archive->root, &survey);
    pthread_mutex_unlock(&archive->lock);
    return ul_survey_finish(&survey, tileset);
}

static const ul_directory *find_leaf(const ul_pmtiles *archive, uint64_t offset)
{
    for (size_t i = 0; i < archive->leaf_count; i++) {
        if (archive->leaves[i].offset == offset)
            return &archive->leaves[i].directory;
    }
    return NULL;
}

static unlost_status locate(const ul_pmtiles *archive, const ul_entry *entry, ul_archive_part *part,
                            unlost_error *error)
{
    const bool is_leaf = entry->run == 0;
    const char *what = is_leaf ? "a directory" : "it";
    const ul_byte_range within = section(archive->header, is_leaf ? LEAF_SECTION : TILE_SECTION);
    if (entry->length == 0 || !fits((ul_byte_range){entry->offset, entry->length}, within.length))
        return unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s lies outside its section", what);
    if (entry->length > UL_MAX_TILE_BYTES)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "%s is larger than %d MiB", what,
                           UL_MAX_TILE_BYTES >> 20);
    *part = (ul_archive_part){
        is_leaf ? UL_LEAF_PART : UL_TILE_PART,
        {within.offset + entry->offset, entry->length},
        compression(archive->header, is_leaf ? INDEX_COMPRESSION : TILE_COMPRESSION),
        archive->version};
    return UNLOST_OK;
}

static unlost_status find(const ul_pmtiles *archive, uint64_t number, ul_archive_part *part,
                          unlost_error *error)
{
    const ul_directory *directory = &archive->root;
    for (int depth = 0; depth <= MAX_LEAF_DEPTH; depth++) {
        *part = (ul_archive_part){0};
        const ul_entry *entry = ul_directory_find(directory, number);
        if (!entry)
            return UNLOST_OK;
        const unlost_status status = locate(archive, entry, part, error);
        if (status != UNLOST_OK || part->kind == UL_TILE_PART ||
            !(directory = find_leaf(archive, part->range.offset)))
            return status;
    }
    return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                       "its leaf directories nest more than %d deep", MAX_LEAF_DEPTH);
}

unlost_status ul_pmtiles_find(ul_pmtiles *archive, ul_tile_id id, ul_archive_part *part,
                              unlost_error *error)
{
    pthread_mutex_lock(&archive->lock);
    const unlost_status status = find(archive, ul_number_of_tile(id), part, error);
    pthread_mutex_unlock(&archive->lock);
    return status;
}

unlost_status ul_pmtiles_read_leaf(ul_pmtiles *archive, const ul_archive_part *part,
                                   unlost_bytes bytes, unlost_error *error)
{
    leaf fresh = {.offset = part->range.offset};
    const unlost_status status =
        ul_directory_read(&fresh.directory, part->compression, bytes, error);
    if (status != UNLOST_OK)
        return status;
    pthread_mutex_lock(&archive->lock);
    if (part->version == archive->version && !find_leaf(archive, fresh.offset)) {
        while (archive->leaf_count == KEPT_LEAVES ||
               archive->leaf_entries + fresh.directory.count > KEPT_ENTRIES)
            drop_oldest_leaf(archive);
        memmove(archive->leaves + 1, archive->leaves, archive->leaf_count++ * sizeof fresh);
        archive->leaves[0] = fresh;
        archive->leaf_entries += fresh.directory.count;
    } else {
        free(fresh.directory.entries);
    }
    pthread_mutex_unlock(&archive->lock);
    return UNLOST_OK;
}
