#include "map/source/mbtiles.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/param.h>

#include "common/clock.h"
#include "map/source/html.h"
#include "map/support/column.h"
#include "map/support/fail.h"

enum {
    QUERY_LIMIT_MS = 10000 /* The tables may be views, and a view may never end. */
};

struct ul_mbtiles {
    pthread_mutex_t lock;
    sqlite3 *database;
    sqlite3_stmt *select;
    uint64_t deadline_ms;
};

static int is_overdue(void *userdata)
{
    return ul_now_ms() > ((const ul_mbtiles *)userdata)->deadline_ms;
}

/* The file can be shown without it. */
static void read_metadata(sqlite3 *database, ul_tileset *tileset)
{
    static const char query[] =
        "SELECT (SELECT value FROM metadata WHERE name = 'bounds'),"
        " (SELECT value FROM metadata WHERE name = 'center'),"
        " (SELECT value FROM metadata WHERE name IN ('attribution', 'name') AND value <> ''"
        "  ORDER BY name LIMIT 1)";
    sqlite3_stmt *row = NULL;
    if (sqlite3_prepare_v2(database, query, -1, &row, NULL) == SQLITE_OK &&
        sqlite3_step(row) == SQLITE_ROW) {
        ul_tileset_read_bounds(tileset, ul_column_text(row, 0));
        ul_tileset_read_center(tileset, ul_column_text(row, 1));
        ul_html_to_text(ul_column_text(row, 2), tileset->attribution, sizeof tileset->attribution);
    }
    sqlite3_finalize(row);
}

/* The levels and the extent are taken from the tiles, since the metadata often misstates them. */
static bool survey_tiles(sqlite3 *database, ul_tileset *tileset, ul_survey *survey)
{
    static const char query[] = "SELECT zoom_level, tile_column, (1 << zoom_level) - 1 - tile_row,"
                                " (SELECT zoom_level FROM tiles ORDER BY zoom_level DESC LIMIT 1)"
                                " FROM tiles ORDER BY zoom_level LIMIT ?";
    sqlite3_stmt *row = NULL;
    if (sqlite3_prepare_v2(database, query, -1, &row, NULL) != SQLITE_OK)
        return false;
    sqlite3_bind_int(row, 1, 2 * UL_SURVEY_SIZE);
    while (sqlite3_step(row) == SQLITE_ROW &&
           ul_survey_add(survey, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                         sqlite3_column_int64(row, 2))) {
        const int deepest = sqlite3_column_int(row, 3);
        tileset->max_zoom = MAX(0, MIN(deepest, UL_MAX_ZOOM));
    }
    return sqlite3_finalize(row) == SQLITE_OK;
}

static unlost_status open_database(ul_mbtiles *file, const char *path, ul_tileset *tileset,
                                   unlost_error *error)
{
    /* An absolute path, so that SQLite takes no name for a URI or a database in memory. */
    char absolute[PATH_MAX];
    if (!realpath(path, absolute))
        return unlost_fail(error, UNLOST_ERROR_IO, "cannot open %s: %s", path, strerror(errno));
    if (sqlite3_open_v2(absolute, &file->database, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK)
        return unlost_fail(error, UNLOST_ERROR_IO, "cannot open %s: %s", path,
                           strerror(sqlite3_system_errno(file->database)));

    sqlite3_db_config(file->database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_limit(file->database, SQLITE_LIMIT_LENGTH, UL_MAX_TILE_BYTES);
    sqlite3_busy_timeout(file->database, 1000);
    sqlite3_progress_handler(file->database, 10000, is_overdue, file);
    file->deadline_ms = ul_now_ms() + QUERY_LIMIT_MS;
    read_metadata(file->database, tileset);
    ul_survey survey = {0};
    const bool readable =
        sqlite3_prepare_v2(file->database,
                           "SELECT tile_data FROM tiles"
                           " WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?",
                           -1, &file->select, NULL) == SQLITE_OK &&
        survey_tiles(file->database, tileset, &survey);
    const bool any = ul_survey_finish(&survey, tileset);
    if (readable)
        return any ? UNLOST_OK
                   : unlost_fail(error, UNLOST_ERROR_BAD_DATA, "%s holds no tiles", path);
    if (is_overdue(file))
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "%s takes more than %d s to answer a query; its tiles need an index",
                           path, QUERY_LIMIT_MS / 1000);
    const bool is_database = sqlite3_errcode(file->database) != SQLITE_NOTADB;
    return unlost_fail(error, is_database ? UNLOST_ERROR_BAD_DATA : UNLOST_ERROR_UNSUPPORTED,
                       "%s is not an MBTiles file: %s", path, sqlite3_errmsg(file->database));
}

ul_mbtiles *ul_mbtiles_open(const char *path, ul_tileset *tileset, unlost_error *error)
{
    ul_mbtiles *file = calloc(1, sizeof *file);
    if (!file) {
        ul_map_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&file->lock, NULL);
    if (open_database(file, path, tileset, error) == UNLOST_OK)
        return file;
    ul_mbtiles_close(file);
    return NULL;
}

void ul_mbtiles_close(ul_mbtiles *file)
{
    if (!file)
        return;
    sqlite3_finalize(file->select);
    sqlite3_close(file->database);
    pthread_mutex_destroy(&file->lock);
    free(file);
}

unlost_status ul_mbtiles_read(ul_mbtiles *file, ul_tile_id id, unlost_bytes *bytes,
                              unlost_error *error)
{
    *bytes = (unlost_bytes){0};
    pthread_mutex_lock(&file->lock);
    file->deadline_ms = ul_now_ms() + QUERY_LIMIT_MS;
    sqlite3_bind_int64(file->select, 1, id.z);
    sqlite3_bind_int64(file->select, 2, id.x);
    sqlite3_bind_int64(file->select, 3, ul_tile_row_from_south(id));
    const int result = sqlite3_step(file->select);
    unlost_status status = UNLOST_OK;
    if (result == SQLITE_ROW && !ul_copy_column(file->select, 0, bytes))
        status = ul_map_no_memory(error);
    else if (result != SQLITE_ROW && result != SQLITE_DONE)
        status = unlost_fail(error, UNLOST_ERROR_IO, "%s", sqlite3_errmsg(file->database));
    sqlite3_reset(file->select);
    pthread_mutex_unlock(&file->lock);
    return status;
}
