#include "layer/device/parallel_restore.h"

#include "layer/device/connection.h"
#include "layer/device/lookup.h"
#include "layer/device/twin.h"
#include "layer/support/worker.h"

enum {
    FEWEST_PARTS = 32,
    MOST_PIPELINES = 256
};

typedef struct compilation {
    ul_object *pipelines[MOST_PIPELINES];
    void *twins[MOST_PIPELINES];
    size_t count;
} compilation;

typedef struct delegation {
    ul_object *object;
    ul_lookup *lookup;
    ul_trap *trap;
    void *twin;
} delegation;

static void build_for_caller(void *context, size_t piece)
{
    (void)piece;
    delegation *self = context;
    ul_trap *own = ul_trap_replace(self->trap);
    self->twin = self->object->class->build(self->object, self->lookup);
    ul_trap_replace(own);
}

void *ul_build_on_worker(ul_object *object, ul_lookup *lookup)
{
    if (ul_is_own_thread())
        return object->class->build(object, lookup);
    delegation self = {object, lookup, ul_trap_replace(NULL), NULL};
    ul_job job = {.run = build_for_caller, .context = &self, .pieces = 1, .needs_stack = true};
    ul_job_start(&job);
    ul_job_finish(&job);
    ul_trap_replace(self.trap);
    return self.twin;
}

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
static void compile(void *context, size_t index)
{
    compilation *all = context;
    ul_object *pipeline = all->pipelines[index];
    ul_trap trap;
    ul_trap_open(&trap);
    ul_lookup lookup = ul_lookup_begin(UL_TWINS);
    void *twin = pipeline->class->build(pipeline, &lookup);
    bool whole = ul_lookup_end(&lookup);
    if (ul_trap_close(&trap) || !whole)
        ul_backend_release(pipeline->class->type, twin);
    else
        all->twins[index] = twin;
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
    if (count < FEWEST_PARTS || !ul_backend_suits_threads(device))
        return;
    compilation all = {0};
    for (size_t i = 0; i < count && can_go_on(device); i++)
        add_if_pipeline(&all, parts[i]);

    ul_job job = {.run = compile, .context = &all, .pieces = all.count, .needs_stack = true};
    ul_job_start(&job);
    restore_resources(device, parts, count);
    ul_job_finish(&job);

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
