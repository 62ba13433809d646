#include "layer/recovery/trim.h"

#include "layer/commands/encoder.h"
#include "layer/objects/buffer.h"
#include "layer/objects/texture.h"
#include "layer/recovery/backlog.h"
#include "layer/recovery/fit.h"

typedef struct effects {
    bool submits;
    bool needs_misfit, writes_kept_misfit;
    bool matters; /* It changes something else that is kept, or may. */
} effects;

static void add_use(effects *sum, const ul_resource *resource, bool writes,
                    const WGPULimits *limits)
{
    const bool misfit = !resource->base.handles && !ul_resource_fits(resource, limits);
    const bool writes_kept = writes && ul_resource_is_replayed(resource);
    sum->needs_misfit |= misfit;
    sum->writes_kept_misfit |= writes_kept && misfit;
    sum->matters |= writes_kept && !misfit;
}

/* The uses of a bind group or a bundle are known only once the backend has seen it. Until then,
 * whatever can be bound as storage counts as written. */
static void add_possible_uses(effects *sum, const ul_object *object, const WGPULimits *limits)
{
    const ul_type type = object->class->type;
    if (type == UL_Buffer)
        add_use(sum, ul_as_resource(object), ul_as_buffer(object)->usage & WGPUBufferUsage_Storage,
                limits);
    else if (type == UL_Texture)
        add_use(sum, ul_as_resource(object),
                ul_as_texture(object)->info.usage & WGPUTextureUsage_StorageBinding, limits);
    else if (type == UL_TextureView || type == UL_BindGroup || type == UL_RenderBundle)
        UL_ARRAY_EACH (ul_object *, part, &object->made_from->parts)
            add_possible_uses(sum, *part, limits);
}

static void add_commands(effects *sum, const ul_recording *recording, const WGPULimits *limits)
{
    UL_ARRAY_EACH (ul_object *, part, &recording->kept.parts)
        if (!(*part)->created)
            add_possible_uses(sum, *part, limits);
    UL_ARRAY_EACH (ul_step, step, &recording->steps)
        UL_EACH_USE (use, recording, step)
            add_use(sum, use->resource, use->access & UL_WRITES, limits);
}

/* A queue's call is a submission if it names command buffers, and a write if it names a resource.
 */
static effects effects_on_queue(const ul_deferred *call, const WGPULimits *limits)
{
    effects sum = {0};
    UL_ARRAY_EACH (ul_object *, part, &call->kept.parts) {
        if (ul_resource_or_null(*part)) {
            add_use(&sum, ul_as_resource(*part), true, limits);
        } else if ((*part)->class->type == UL_CommandBuffer) {
            const ul_recording *recording = ((const ul_finished *)*part)->recording;
            sum.submits = true;
            if (recording && ul_recording_is_whole(recording))
                add_commands(&sum, recording, limits);
            else
                sum.matters = true;
        }
    }
    return sum;
}

/* Whether the call makes an object that nothing but the call itself still uses. */
static bool creates_in_vain(const ul_deferred *call)
{
    const ul_object *object = call->target;
    const ul_type type = object->class->type;
    const bool leads_to_texture = type == UL_CommandBuffer || type == UL_RenderBundle ||
                                  type == UL_BindGroup || type == UL_TextureView ||
                                  type == UL_Texture;
    return leads_to_texture && !object->created && !object->handles && object->users == 1 &&
           !ul_lane_names(object) && call->kept.parts.count == 1;
}

bool ul_backlog_trim(ul_device *device, const WGPULimits *limits)
{
    ul_recovery *recovery = ul_recovery_of(device);
    bool dropped_kept_write = false;
    /* Backwards, since each call uses only what earlier ones made. */
    for (ul_link *earlier, *link = recovery->backlog.previous; link != &recovery->backlog;
         link = earlier) {
        earlier = link->previous;
        ul_deferred *call = UL_CONTAINER(link, ul_deferred, link);
        const effects sum =
            call->target->class->type == UL_Queue ? effects_on_queue(call, limits) : (effects){0};
        if (!(sum.needs_misfit && !sum.matters) && !creates_in_vain(call))
            continue;
        dropped_kept_write |= sum.writes_kept_misfit;
        recovery->backlog_submissions -= sum.submits;
        ul_backlog_remove(call);
    }
    return dropped_kept_write;
}
