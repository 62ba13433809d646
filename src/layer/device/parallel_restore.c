#include "layer/device/parallel_restore.h"

#include "layer/device/device.h"
#include "layer/device/lookup.h"
#include "layer/device/twin.h"
#include "layer/support/numbers.h"
#include "layer/support/worker.h"

enum {
    FEWEST_PARTS = 32,
    MOST_PIPELINES = 256,
    MOST_WORKERS = 8
};

typedef struct compilation {
    ul_object *pipelines[MOST_PIPELINES];
    void *twins[MOST_PIPELINES];
    size_t count;
    atomic_size_t next;
} compilation;

static bool is_missing(const ul_object *object)
{
    return !object->twin && object->created && !object->rejected;
}

static bool can_go_on(ul_device *device)
{
    return !ul_trap_sprung() && !ul_device_is_troubled(device);
}

static void add_if_pipeline(compilation *all, ul_object *part)
{
    ul_type type = part->class->type;
    if ((type != UL_RenderPipeline && type != UL_ComputePipeline) || !is_missing(part) ||
        all->count == MOST_PIPELINES)
        return;
    for (size_t i = 0; i < all->count; i++)
        if (all->pipelines[i] == part)
            return;
    if (ul_parts_make_current(&part->kept, 0, part->kept.parts.count))
        all->pipelines[all->count++] = part;
}

/* Reads only recipes and the twins of their parts, which the lock's holder leaves alone. */
static void compile(void *context)
{
    compilation *all = context;
    for (size_t i = all->next++; i < all->count; i = all->next++) {
        ul_object *pipeline = all->pipelines[i];
        ul_trap trap;
        ul_trap_open(&trap);
        ul_lookup lookup = ul_lookup_begin(UL_TWINS);
        void *twin = pipeline->class->build(pipeline, &lookup);
        bool whole = ul_lookup_end(&lookup);
        if (ul_trap_close(&trap) || !whole)
            ul_backend_release(pipeline->class->type, twin);
        else
            all->twins[i] = twin;
    }
}

/* Before any view or bind group, since a driver may make those wait for the uploads under way. */
static void restore_resources(ul_device *device, ul_object *const *parts, size_t count)
{
    for (size_t i = 0; i < count && can_go_on(device); i++) {
        if (!is_missing(parts[i]))
            continue;
        const ul_array *inner = &parts[i]->made_from->parts;
        if (parts[i]->class->fill)
            ul_object_make_current(parts[i]);
        else
            restore_resources(device, (ul_object *const *)inner->items, inner->count);
    }
}

void ul_restore_in_parallel(ul_device *device, ul_object *const *parts, size_t count)
{
    if (!UL_HAS_THREADS || count < FEWEST_PARTS ||
        (ul_quirk.opengl_needs_one_thread &&
         device->gpu.identity.backend != WGPUBackendType_Vulkan))
        return;
    compilation all = {0};
    for (size_t i = 0; i < count && can_go_on(device); i++)
        add_if_pipeline(&all, parts[i]);

    ul_worker workers[MOST_WORKERS];
    size_t worker_count = ul_min(ul_min(all.count, MOST_WORKERS), ul_spare_cores());
    for (size_t i = 0; i < worker_count; i++)
        ul_worker_start(&workers[i], compile, &all, true);
    restore_resources(device, parts, count);
    compile(&all);
    for (size_t i = 0; i < worker_count; i++)
        ul_worker_join(&workers[i]);

    for (size_t i = 0; i < all.count; i++) {
        ul_object *pipeline = all.pipelines[i];
        /* Another's layout may have been derived from it. */
        if (pipeline->twin) {
            ul_backend_release(pipeline->class->type, all.twins[i]);
            continue;
        }
        ul_object_set_twin(pipeline, all.twins[i]);
        if (pipeline->twin && !pipeline->users)
            ul_twin_borrow(pipeline);
    }
}
