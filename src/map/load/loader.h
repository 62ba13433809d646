/* Turns jobs into decoded tiles on threads of its own. Only one thread may call it. */
#pragma once

#include <unlost/map.h>

#include "map/load/job.h"

typedef struct ul_loader ul_loader;

/* `desc` has its defaults filled in. */
ul_loader *ul_loader_create(const unlost_map_desc *desc, unlost_error *error);
/* Frees the jobs that it still holds. Cancel them first, or it waits for their decoding. */
void ul_loader_destroy(ul_loader *loader);

/* As ul_source_open. The network and the disk cache start with the first URL. */
ul_source *ul_loader_open_source(ul_loader *loader, const char *location, bool doubled,
                                 unlost_error *error);

/* The result, unless NULL, comes back through ul_loader_collect, also when it is cancelled. */
ul_job *ul_loader_submit(ul_loader *loader, ul_source *source, ul_tile_id id,
                         uint64_t not_before_ms, bool is_retry);
void ul_loader_cancel(ul_loader *loader, ul_job *job);
/* A finished job for the caller to free, or NULL. */
ul_job *ul_loader_collect(ul_loader *loader);
void ul_job_free(ul_job *job);

uint64_t ul_loader_requests(const ul_loader *loader);
