/* What a device's resources share. */
#pragma once

#include "layer/device/device.h"
#include "layer/support/blob.h"

struct ul_resource;

/* Whoever keeps the queue's history answers these. */
typedef struct ul_history_hooks {
    /* The bytes that it wants for a new resource. It finds them, zeroed, in `history`. */
    size_t (*size)(size_t cell_count);
    /* Whether a replay would use the resource. */
    bool (*replays)(const struct ul_resource *resource);
    /* The resource is no longer alive. Returns whether its saved contents are still needed. */
    bool (*outlives)(struct ul_resource *resource);
    void (*dispose)(struct ul_resource *resource);
} ul_history_hooks;

typedef struct ul_resources {
    ul_device device;
    const ul_history_hooks *history;
    ul_store store;
    uint64_t orphaned_bytes; /* Saved contents of resources that are no longer alive. */
    bool transient_by_default;
    _Atomic uint64_t destructions; /* So that a submission need not look for one. */

    /* Of the present connection: */
    ul_array staging;      /* See staging.h. */
    uint64_t unsent_bytes; /* Our uploads since the batch with the index `last_upload`. */
    uint64_t last_upload;
    uint64_t canary_seed;
    uint64_t staging_numbered;

    /* The last readback that was found good: */
    uint64_t proven_serial; /* The last submission before it. */
    uint64_t proven_time;   /* When it was sent, by ul_now_with_sleep. */
} ul_resources;

static inline ul_resources *ul_resources_of(const ul_device *device)
{
    return (ul_resources *)device;
}

void ul_resources_init(ul_device *device, const ul_history_hooks *history);
/* Before the connection is closed. */
void ul_resources_disconnect(ul_device *device);
void ul_resources_dispose(ul_device *device);

/* For a blob that could not be made or written. */
void ul_unprotect_for_storage(ul_device *device);
