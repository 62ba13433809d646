#include "map/http/disk_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "map/support/column.h"
#include "map/support/fail.h"

enum {
    GET,
    TOUCH,
    PUT,
    REMOVE,
    MEASURE,
    EVICT,
    STATEMENT_TOTAL
};

struct ul_disk_cache {
    pthread_mutex_t lock;
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENT_TOTAL];
    uint64_t max_bytes;
    const char *agent;
};

/* A table of another form gets another name. Version 0.1.0 called its own `responses`. */
static const char schema[] =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
    "PRAGMA journal_size_limit = 4194304;"
    "DROP TABLE IF EXISTS responses;"
    "CREATE TABLE IF NOT EXISTS responses_2 (key TEXT PRIMARY KEY, used INTEGER, agent TEXT,"
    " code INTEGER, whole_size INTEGER, etag TEXT, last_modified TEXT, date INTEGER,"
    " expires INTEGER, born INTEGER, max_age INTEGER, must_revalidate INTEGER, body BLOB);"
    "CREATE INDEX IF NOT EXISTS by_use_2 ON responses_2 (used)";

/* From 0, as GET returns them. PUT takes the key first, so there they count from 2. */
enum {
    AGENT, /* NULL unless the response is for this one alone. */
    CODE,
    WHOLE_SIZE,
    ETAG,
    LAST_MODIFIED,
    DATE,
    EXPIRES,
    BORN,
    MAX_AGE, /* NULL if there is none. */
    MUST_REVALIDATE,
    BODY
};

static const char *const texts[STATEMENT_TOTAL] = {
    [GET] =
        "SELECT agent, code, whole_size, etag, last_modified, date, expires, born, max_age,"
        " must_revalidate, body FROM responses_2 WHERE key = ? AND (agent IS NULL OR agent = ?)",
    [TOUCH] = "UPDATE responses_2 SET used = unixepoch() WHERE key = ? AND used < unixepoch() - 60",
    [PUT] = "REPLACE INTO responses_2 VALUES (?, unixepoch(), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    [REMOVE] = "DELETE FROM responses_2 WHERE key = ?",
    [MEASURE] = "SELECT (page_count - freelist_count) * page_size"
                " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    [EVICT] = "DELETE FROM responses_2"
              " WHERE rowid = (SELECT rowid FROM responses_2 ORDER BY used, rowid LIMIT 1)",
};

static bool choose_path(const char *folder, char path[PATH_MAX])
{
    const char *under = "";
    if (!folder) {
        under = "/unlost";
        folder = getenv("XDG_CACHE_HOME");
        if (!folder || folder[0] != '/') {
            under = "/.cache/unlost";
            folder = getenv("HOME");
        }
    }
    if (!folder || !*folder) {
        errno = ENOENT;
        return false;
    }
    /* "./" keeps SQLite from taking a relative path for a URI. */
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s%s%s/tiles.sqlite", *folder == '/' ? "" : "./", folder,
                    under) < PATH_MAX;
}

/* Only the user may read it: URLs hold keys, and tell where the user has looked. */
static bool create_private(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0700);
        *slash = '/';
    }
    /* Exclusive, since closing a file that SQLite has open would drop this process's locks. */
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return file >= 0 ? close(file) == 0 : errno == EEXIST;
}

static bool open_database(ul_disk_cache *cache, const char *path)
{
    if (sqlite3_open_v2(path, &cache->database, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        return false;
    sqlite3_busy_timeout(cache->database, 2000);
    /* Two programs that switch a new file to WAL at once get "busy" with no wait. */
    int result = SQLITE_BUSY;
    for (int attempt = 0; result == SQLITE_BUSY && attempt < 3; attempt++) {
        sqlite3_sleep(attempt * 50);
        result = sqlite3_exec(cache->database, schema, NULL, NULL, NULL);
    }
    for (int i = 0; result == SQLITE_OK && i < STATEMENT_TOTAL; i++)
        result = sqlite3_prepare_v2(cache->database, texts[i], -1, &cache->statements[i], NULL);
    return result == SQLITE_OK;
}

ul_disk_cache *ul_disk_cache_open(const char *folder, uint64_t max_bytes, const char *agent,
                                  unlost_error *error)
{
    char path[PATH_MAX] = "";
    if (!choose_path(folder, path) || !create_private(path)) {
        unlost_fail(error, UNLOST_ERROR_IO, "cannot create the tile cache %s: %s", path,
                    strerror(errno));
        return NULL;
    }
    ul_disk_cache *cache = calloc(1, sizeof *cache);
    if (!cache) {
        ul_map_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&cache->lock, NULL);
    cache->max_bytes = max_bytes;
    cache->agent = agent;
    if (open_database(cache, path))
        return cache;
    unlost_fail(error, UNLOST_ERROR_IO, "cannot use the tile cache %s: %s", path,
                sqlite3_errmsg(cache->database));
    ul_disk_cache_close(cache);
    return NULL;
}

void ul_disk_cache_close(ul_disk_cache *cache)
{
    if (!cache)
        return;
    for (int i = 0; i < STATEMENT_TOTAL; i++)
        sqlite3_finalize(cache->statements[i]);
    sqlite3_close(cache->database);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static bool run(ul_disk_cache *cache, int which, const char *key)
{
    sqlite3_stmt *statement = cache->statements[which];
    if (key)
        sqlite3_bind_text(statement, 1, key, -1, SQLITE_STATIC);
    const bool done = sqlite3_step(statement) == SQLITE_DONE;
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return done;
}

static uint64_t bytes_in_use(ul_disk_cache *cache)
{
    sqlite3_stmt *row = cache->statements[MEASURE];
    const int64_t bytes = sqlite3_step(row) == SQLITE_ROW ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_reset(row);
    return (uint64_t)bytes;
}

static bool read_row(sqlite3_stmt *row, ul_response *response)
{
    if (!ul_copy_column(row, BODY, &response->body))
        return false;
    response->varies_by_agent = sqlite3_column_type(row, AGENT) != SQLITE_NULL;
    response->code = sqlite3_column_int(row, CODE);
    response->whole_size = (uint64_t)sqlite3_column_int64(row, WHOLE_SIZE);
    (void)snprintf(response->etag, sizeof response->etag, "%s", ul_column_text(row, ETAG));
    (void)snprintf(response->last_modified, sizeof response->last_modified, "%s",
                   ul_column_text(row, LAST_MODIFIED));
    response->date = sqlite3_column_int64(row, DATE);
    response->expires = sqlite3_column_int64(row, EXPIRES);
    response->born = sqlite3_column_int64(row, BORN);
    response->has_max_age = sqlite3_column_type(row, MAX_AGE) != SQLITE_NULL;
    response->max_age = sqlite3_column_int64(row, MAX_AGE);
    response->must_revalidate = sqlite3_column_int(row, MUST_REVALIDATE);
    return true;
}

void ul_disk_cache_get(ul_disk_cache *cache, const char *key, ul_response *response)
{
    if (!cache || !key)
        return;
    pthread_mutex_lock(&cache->lock);
    sqlite3_stmt *row = cache->statements[GET];
    sqlite3_bind_text(row, 1, key, -1, SQLITE_TRANSIENT);
    sqlite3_bind_text(row, 2, cache->agent, -1, SQLITE_STATIC);
    const bool found = sqlite3_step(row) == SQLITE_ROW && read_row(row, response);
    sqlite3_reset(row);
    if (found)
        run(cache, TOUCH, key);
    pthread_mutex_unlock(&cache->lock);
}

void ul_disk_cache_put(ul_disk_cache *cache, const char *key, const ul_response *response)
{
    if (!cache || !key)
        return;
    pthread_mutex_lock(&cache->lock);
    sqlite3_stmt *put = cache->statements[PUT];
    if (response->varies_by_agent)
        sqlite3_bind_text(put, 2 + AGENT, cache->agent, -1, SQLITE_STATIC);
    sqlite3_bind_int64(put, 2 + CODE, response->code);
    sqlite3_bind_int64(put, 2 + WHOLE_SIZE, (int64_t)response->whole_size);
    sqlite3_bind_text(put, 2 + ETAG, response->etag, -1, SQLITE_STATIC);
    sqlite3_bind_text(put, 2 + LAST_MODIFIED, response->last_modified, -1, SQLITE_STATIC);
    sqlite3_bind_int64(put, 2 + DATE, response->date);
    sqlite3_bind_int64(put, 2 + EXPIRES, response->expires);
    sqlite3_bind_int64(put, 2 + BORN, response->born);
    if (response->has_max_age)
        sqlite3_bind_int64(put, 2 + MAX_AGE, response->max_age);
    sqlite3_bind_int(put, 2 + MUST_REVALIDATE, response->must_revalidate);
    sqlite3_bind_blob64(put, 2 + BODY, response->body.data, response->body.size, SQLITE_STATIC);
    bool evicting = run(cache, PUT, key);
    while (evicting && bytes_in_use(cache) > cache->max_bytes)
        evicting = run(cache, EVICT, NULL) && sqlite3_changes(cache->database) > 0;
    pthread_mutex_unlock(&cache->lock);
}

void ul_disk_cache_remove(ul_disk_cache *cache, const char *key)
{
    if (!cache || !key)
        return;
    pthread_mutex_lock(&cache->lock);
    run(cache, REMOVE, key);
    pthread_mutex_unlock(&cache->lock);
}
