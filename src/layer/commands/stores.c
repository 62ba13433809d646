#include "layer/commands/stores.h"

#include "generated/commands.h"
#include "layer/objects/bind_group.h"
#include "layer/objects/pipeline.h"

enum {
    MOST_GROUPS = 32, /* Far beyond any maxBindGroups. */
    LOOK_BACK = 8     /* Stores, for one that is the same. Duplicates only cost time. */
};

typedef struct finder {
    ul_array *stores;
    size_t first; /* Of this step's. */
    const ul_pipeline *pipeline;
    const ul_bind_group *groups[MOST_GROUPS];
    uint32_t bound, unseen; /* A bit for each group; `unseen` with this pipeline. */
    bool order_dependent, failed;
} finder;

static bool are_same(const ul_use *a, const ul_use *b)
{
    bool same_box = a->box && b->box ? a->box->x == b->box->x &&
                                           a->box->shape.row_bytes == b->box->shape.row_bytes
                                     : a->box == b->box;
    return a->resource == b->resource && a->first_layer == b->first_layer &&
           a->layers == b->layers && a->first_mip == b->first_mip && a->mips == b->mips &&
           a->planes == b->planes && same_box;
}

static void add_store(finder *self, const ul_use *use)
{
    size_t count = self->stores->count;
    for (size_t i = count; i > self->first && count - i < LOOK_BACK; i--)
        if (are_same(&UL_ARRAY_AT(ul_use, self->stores, i - 1), use))
            return;
    ul_use *slot = ul_array_push(self->stores, sizeof *slot);
    if (slot)
        *slot = *use;
    else
        self->failed = true;
}

static void run_shaders(finder *self)
{
    if (!self->pipeline || !self->pipeline->base.writes)
        return;
    self->order_dependent |= self->pipeline->order_dependent;
    for (; self->unseen; self->unseen &= self->unseen - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(self->unseen);
        const ul_bind_group *group = self->groups[index];
        for (size_t i = 0; group && i < group->storage_count; i++)
            if (ul_pipeline_stores_to(self->pipeline, index, group->storage[i].binding))
                add_store(self, &group->storage[i].use);
    }
}

static void set_pipeline(finder *self, const void *pipeline)
{
    self->pipeline = ul_as_pipeline(pipeline);
    self->unseen = self->bound;
}

static void set_group(finder *self, uint32_t index, WGPUBindGroup group)
{
    if (index >= MOST_GROUPS)
        return;
    self->groups[index] = ul_as_bind_group(group);
    self->bound |= 1U << index;
    self->unseen |= 1U << index;
}

static void execute_bundles(finder *self, const ul_RenderPassEncoderExecuteBundles *execute)
{
    for (size_t i = 0; i < execute->bundleCount; i++) {
        const ul_finished *bundle = ul_as_finished(execute->bundles[i]);
        if (!bundle || !bundle->base.writes)
            continue;
        self->order_dependent |= bundle->order_dependent;
        UL_ARRAY_EACH (ul_use, use, &bundle->recording->stores)
            add_store(self, use);
    }
}

#define SETS_STATE(Encoder)                                                                        \
    case UL_OP_##Encoder##SetPipeline:                                                             \
        set_pipeline(self, ((const ul_##Encoder##SetPipeline *)command)->pipeline);                \
        break;                                                                                     \
    case UL_OP_##Encoder##SetBindGroup:                                                            \
        set_group(self, ((const ul_##Encoder##SetBindGroup *)command)->groupIndex,                 \
                  ((const ul_##Encoder##SetBindGroup *)command)->group);                           \
        break

static void follow(finder *self, const ul_command *command, const ul_command *end)
{
    for (; command != end; command = command->next) {
        switch (command->op) {
            SETS_STATE(ComputePassEncoder);
            SETS_STATE(RenderPassEncoder);
            SETS_STATE(RenderBundleEncoder);
        case UL_OP_RenderPassEncoderExecuteBundles:
            execute_bundles(self, (const ul_RenderPassEncoderExecuteBundles *)command);
            break;
        default:
            if (ul_command_runs_shaders(command))
                run_shaders(self);
        }
    }
}

bool ul_find_stores_of_steps(ul_recording *recording)
{
    UL_ARRAY_EACH (ul_step, step, &recording->steps) {
        if (!step->may_store)
            continue;
        finder self = {.stores = &recording->stores, .first = recording->stores.count};
        follow(&self, step->first, step->last->next);
        if (self.failed)
            return false;
        step->first_store = (uint32_t)self.first;
        step->end_store = (uint32_t)recording->stores.count;
        step->order_dependent = self.order_dependent;
    }
    return true;
}

bool ul_find_stores_of_bundle(ul_finished *bundle)
{
    finder self = {.stores = &bundle->recording->stores};
    if (bundle->base.writes)
        follow(&self, bundle->recording->first, NULL);
    bundle->order_dependent = self.order_dependent;
    return !self.failed;
}
