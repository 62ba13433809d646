#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "map/source/open.h"
#include "map/source/tilejson.h"
#include "map/support/fail.h"

static unlost_status cannot_open(const char *path, unlost_error *error)
{
    return unlost_fail(error, UNLOST_ERROR_IO, "cannot open %s: %s", path, strerror(errno));
}

/* How much of `path` up to `end` is folders, with their last slash. */
static int folder_length(const char *path, const char *end)
{
    const char *slash = memrchr(path, '/', (size_t)(end - path));
    return slash ? (int)(slash + 1 - path) : 0;
}

/* The folders before the first placeholder are the root. A relative one starts where `beside` is.
 */
static unlost_status open_template(ul_source *source, const char *text, const char *beside,
                                   unlost_error *error)
{
    const int base = *text == '/' ? 0 : folder_length(beside, strchr(beside, '\0'));
    const int fixed = folder_length(text, ul_find_placeholder(text));
    char root[PATH_MAX];
    if (snprintf(root, sizeof root, "%.*s%.*s%s", base, beside, fixed, text,
                 base + fixed ? "" : ".") >= PATH_MAX)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "the template's path is too long");
    ul_template names = source->pattern;
    const unlost_status status = ul_template_set(&names, text + fixed, error);
    if (status != UNLOST_OK)
        return status;
    source->pattern.has_ratio = names.has_ratio;
    source->kind = UL_SOURCE_FOLDER;
    return ul_folder_open(&source->folder, root, &names, &source->tileset, error);
}

static unlost_status open_tilejson(ul_source *source, const char *path, ul_http_client *http,
                                   unlost_error *error)
{
    unlost_bytes json;
    unlost_status status =
        unlost_read_file(path, &(unlost_read_desc){.max_bytes = UL_MAX_TILE_BYTES}, &json, error);
    if (status != UNLOST_OK)
        return status;
    source->tileset.max_zoom = UL_DEFAULT_URL_MAX_ZOOM;
    status = ul_read_tilejson(json, &source->tileset, &source->pattern, error);
    free(json.data);
    if (status == UNLOST_OK && strstr(source->pattern.text, "://")) {
        status = ul_open_tile_urls(source, http, error);
    } else if (status == UNLOST_OK) {
        status = open_template(source, source->pattern.text, path, error);
        source->tileset.opens_at_center = source->tileset.keeps_to_reach = false;
    }
    return ul_name_source(source, status, error);
}

static unlost_status read_part(const ul_source *source, const ul_archive_part *part,
                               ul_http_client *http, unlost_bytes *bytes, unlost_error *error)
{
    (void)http;
    return ul_source_read_part(source, part->range, bytes, error);
}

static unlost_status open_by_content(ul_source *source, const char *path, uint64_t size,
                                     ul_http_client *http, unlost_error *error)
{
    if ((source->archive_file = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return cannot_open(path, error);
    unlost_bytes head;
    unlost_status status = ul_source_read_part(
        source, (ul_byte_range){0, MIN(size, UL_ARCHIVE_HEAD.range.length)}, &head, error);
    if (status != UNLOST_OK) {
        ul_name_source(source, status, error);
    } else if (ul_is_pmtiles(head)) {
        source->kind = UL_SOURCE_PMTILES;
        status = ul_name_source(
            source, ul_open_archive(source, head, size, 0, read_part, http, error), error);
    } else if (ul_is_json(head)) {
        status = open_tilejson(source, path, http, error);
    } else {
        status = unlost_fail(error, UNLOST_ERROR_BAD_DATA,
                             "%s is not an MBTiles file, a PMTiles archive or a TileJSON%s", path,
                             size ? "" : ": it is empty");
    }
    free(head.data);
    return status;
}

unlost_status ul_open_path(ul_source *source, const char *path, ul_http_client *http,
                           unlost_error *error)
{
    (void)snprintf(source->name, sizeof source->name, "%s", path);
    struct stat facts;
    if (stat(path, &facts) != 0)
        return ul_find_placeholder(path) ? open_template(source, path, "", error)
                                         : cannot_open(path, error);
    if (S_ISDIR(facts.st_mode)) {
        source->kind = UL_SOURCE_FOLDER;
        return ul_folder_open(&source->folder, path, NULL, &source->tileset, error);
    }
    if (!S_ISREG(facts.st_mode))
        return unlost_fail(error, UNLOST_ERROR_IO, "cannot open %s: it is not a file or a folder",
                           path);
    /* SQLite looks first, since closing a file that it has open would drop this process's locks. */
    source->kind = UL_SOURCE_MBTILES;
    if (facts.st_size > 0 && (source->mbtiles = ul_mbtiles_open(path, &source->tileset, error)))
        return UNLOST_OK;
    if (facts.st_size > 0 && error->status != UNLOST_ERROR_UNSUPPORTED)
        return error->status;
    return open_by_content(source, path, (uint64_t)facts.st_size, http, error);
}
