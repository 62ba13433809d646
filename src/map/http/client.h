/* What all of a map's requests share. */
#pragma once

#include <stdatomic.h>
#include <unlost/map.h>

#include "map/http/request.h"

typedef struct ul_http_client {
    char *user_agent, *cache_folder;
    uint32_t timeout_ms;
    uint64_t disk_bytes; /* 0: no disk cache. */

    bool started;
    ul_disk_cache *disk; /* Set once, by ul_http_start. */
    atomic_uint_fast64_t transfers;
} ul_http_client;

/* `desc` has its defaults filled in. Close it also after a failure, which is want of memory. */
bool ul_http_open(ul_http_client *client, const unlost_map_desc *desc);
void ul_http_close(ul_http_client *client);

/* Call it before the first request, and as often as you like. A map of files never does, and so
 * makes no disk cache. */
unlost_status ul_http_start(ul_http_client *client, unlost_error *error);
/* Takes a request to its end, on this thread. */
void ul_http_get(ul_http_client *client, ul_request *request);
