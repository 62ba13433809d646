/* HTTP responses by key, in one SQLite file that threads and processes share. Once it is open, a
 * cache that fails only misses. Every function takes NULL for a cache that holds nothing, and for a
 * key. */
#pragma once

#include <unlost/error.h>

#include "map/http/response.h"

typedef struct ul_disk_cache ul_disk_cache;

/* `folder` NULL: unlost's, under the user's cache folder. `agent` is borrowed until it is closed.
 */
ul_disk_cache *ul_disk_cache_open(const char *folder, uint64_t max_bytes, const char *agent,
                                  unlost_error *error);
void ul_disk_cache_close(ul_disk_cache *cache);

/* Leaves `response` alone on a miss. */
void ul_disk_cache_get(ul_disk_cache *cache, const char *key, ul_response *response);
/* Makes room by dropping what was used longest ago. */
void ul_disk_cache_put(ul_disk_cache *cache, const char *key, const ul_response *response);
void ul_disk_cache_remove(ul_disk_cache *cache, const char *key);
