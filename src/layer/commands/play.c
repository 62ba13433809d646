#include "layer/commands/play.h"

#include "generated/commands.h"
#include "layer/device/device.h"
#include "layer/device/twin.h"
#include "layer/objects/buffer.h"
#include "layer/objects/query_set.h"

enum {
    RESOLVE_ALIGNMENT = 256
};

typedef struct player {
    const ul_recording *recording;
    ul_lookup *lookup;
    const ul_readback *ride;
    WGPUCommandEncoder encoder;
    void *pass;
    ul_type pass_type;
    bool primes, primed; /* See prime_stencil. */
} player;

/* The set itself may be new and empty. A faulty resolve goes to the backend, for its error. */
static bool resolve_from_shadow(const player *self, const ul_CommandEncoderResolveQuerySet *resolve)
{
    const ul_query_set *set = ul_as_query_set(resolve->querySet);
    const ul_buffer *buffer = ul_as_buffer(resolve->destination);
    uint64_t offset = resolve->destinationOffset;
    uint64_t size = resolve->queryCount * set->resource.width;
    bool valid = ul_query_set_has(set, resolve->firstQuery, resolve->queryCount) &&
                 !buffer->resource.base.rejected && buffer->usage & WGPUBufferUsage_QueryResolve &&
                 offset % RESOLVE_ALIGNMENT == 0 && offset <= buffer->size &&
                 size <= buffer->size - offset;
    if (!valid || self->lookup->mode == UL_DECOYS)
        return false;
    ul_gpu.CommandEncoderCopyBufferToBuffer(self->encoder, set->shadow,
                                            resolve->firstQuery * set->resource.width,
                                            buffer->resource.base.twin, offset, size);
    return true;
}

static void capture_queries(const player *self, const ul_step *step)
{
    const ul_use *uses = self->recording->uses.items;
    for (size_t i = step->first_use, count; i < step->end_use; i += count) {
        const ul_use *first = &uses[i];
        count = 1;
        if (first->resource->base.class->type != UL_QuerySet || !(first->access & UL_WRITES))
            continue;
        while (i + count < step->end_use && first[count].resource == first->resource &&
               first[count].first_layer == first->first_layer + count)
            count++;
        ul_query_set_capture(ul_as_query_set(first->resource), self->encoder, first->first_layer,
                             (uint32_t)count);
    }
}

static ul_type pass_begun_by(const ul_command *command)
{
    return command->op == UL_OP_CommandEncoderBeginComputePass ? UL_ComputePassEncoder
                                                               : UL_RenderPassEncoder;
}

static void release_pass(player *self)
{
    ul_backend_release(self->pass_type, self->pass);
    self->pass = NULL;
}

/* Otherwise bundles draw with whatever reference the GPU was left with, which a loss changes. The
 * pipeline itself does not outlast them. */
static void prime_stencil(player *self, const ul_RenderPassEncoderExecuteBundles *execute)
{
    for (size_t i = 0; i < execute->bundleCount; i++) {
        const ul_finished *bundle = ul_as_finished(execute->bundles[i]);
        if (bundle && bundle->stencil_pipeline) {
            ul_gpu.RenderPassEncoderSetPipeline(self->pass, bundle->stencil_pipeline->twin);
            self->primed = true;
            return;
        }
    }
}

__attribute__((noinline)) static void play_with_care(player *self, const ul_command *command)
{
    if (command->role != UL_OUTSIDE_PASS) {
        if (command->op == UL_OP_RenderPassEncoderExecuteBundles && self->pass && self->primes)
            prime_stencil(self, (const ul_RenderPassEncoderExecuteBundles *)command);
        if (self->pass)
            ul_command_play(self->lookup, self->pass, command);
        if (command->op == UL_OP_ComputePassEncoderEnd || command->op == UL_OP_RenderPassEncoderEnd)
            release_pass(self);
        return;
    }
    if (command->op == UL_OP_CommandEncoderResolveQuerySet &&
        resolve_from_shadow(self, (const ul_CommandEncoderResolveQuerySet *)command))
        return;

    void *pass = ul_command_play(self->lookup, self->encoder, command);
    ul_type type = pass_begun_by(command);
    if (self->pass) {
        ul_backend_release(type, pass); /* Begun inside another, it only invalidates the encoder. */
    } else {
        self->pass = pass;
        self->pass_type = type;
    }
}

static inline void play_command(player *self, const ul_command *command)
{
    __builtin_prefetch((const char *)command + UL_COMMAND_LOOKAHEAD);
    if (command->role == UL_WITHIN_PASS && self->pass)
        ul_command_play(self->lookup, self->pass, command);
    else
        play_with_care(self, command);
}

static void play_all(player *self)
{
    const ul_array *steps = &self->recording->steps;
    size_t step = 0;
    for (const ul_command *command = self->recording->first; command; command = command->next) {
        play_command(self, command);
        if (step < steps->count && command == UL_ARRAY_AT(ul_step, steps, step).last)
            capture_queries(self, &UL_ARRAY_AT(ul_step, steps, step++));
    }
}

/* wgpu 27 aborts on a copy whose layers need more than two barriers, which may come about only once
 * earlier steps are dropped. One layer never does. */
static bool copy_by_layers(const player *self, const ul_command *command)
{
    if (!ul_quirk.aborts_on_layered_copies ||
        command->op != UL_OP_CommandEncoderCopyTextureToTexture)
        return false;
    ul_CommandEncoderCopyTextureToTexture copy =
        *(const ul_CommandEncoderCopyTextureToTexture *)command;
    WGPUTexelCopyTextureInfo from = *copy.source, to = *copy.destination;
    WGPUExtent3D size = *copy.copySize;
    uint32_t layers = size.depthOrArrayLayers;
    if (layers < 2 ||
        (ul_as_resource(from.texture)->layers < 2 && ul_as_resource(to.texture)->layers < 2))
        return false;
    size.depthOrArrayLayers = 1;
    copy.source = &from;
    copy.destination = &to;
    copy.copySize = &size;
    for (; layers > 0; layers--, from.origin.z++, to.origin.z++)
        ul_command_play(self->lookup, self->encoder, &copy.base);
    return true;
}

static void play_kept_steps(player *self)
{
    UL_ARRAY_EACH (ul_step, step, &self->recording->steps) {
        if (step->dropped || copy_by_layers(self, step->first))
            continue;
        for (const ul_command *command = step->first; command != step->last->next;
             command = command->next)
            play_command(self, command);
        capture_queries(self, step);
    }
}

static WGPUCommandBuffer play(player *self, const WGPUCommandBufferDescriptor *descriptor,
                              bool replaying)
{
    self->encoder = ul_gpu.DeviceCreateCommandEncoder(self->recording->kept.device->base.twin,
                                                      self->recording->descriptor);
    if (replaying)
        play_kept_steps(self);
    else
        play_all(self);
    if (self->ride)
        ul_readback_encode(self->ride, self->encoder);
    WGPUCommandBuffer commands = ul_gpu.CommandEncoderFinish(self->encoder, descriptor);
    release_pass(self);
    ul_gpu.CommandEncoderRelease(self->encoder);
    return commands;
}

WGPUCommandBuffer ul_play_encoder(const ul_recording *recording, ul_lookup *lookup,
                                  const WGPUCommandBufferDescriptor *descriptor, bool replaying,
                                  const ul_readback *ride)
{
    player self = {.recording = recording,
                   .ride = ride,
                   .lookup = lookup,
                   .primes = ul_quirk.bundles_miss_stencil_reference};
    WGPUCommandBuffer commands = play(&self, descriptor, replaying);
    if (!self.primed || replaying || !ul_trap_sprung())
        return commands;

    /* The error must not name a command of ours. */
    ul_backend_release(UL_CommandBuffer, commands);
    ul_trap_clear();
    self.primes = false;
    return play(&self, descriptor, false);
}

WGPURenderBundle ul_play_bundle(const ul_recording *recording, ul_lookup *lookup,
                                const WGPURenderBundleDescriptor *descriptor)
{
    WGPURenderBundleEncoder encoder = ul_gpu.DeviceCreateRenderBundleEncoder(
        recording->kept.device->base.twin, recording->descriptor);
    for (const ul_command *command = recording->first; command; command = command->next)
        ul_command_play(lookup, encoder, command);
    /* The backend aborts on finishing an incomplete bundle. */
    WGPURenderBundle bundle =
        lookup->copier.failed ? NULL : ul_gpu.RenderBundleEncoderFinish(encoder, descriptor);
    ul_gpu.RenderBundleEncoderRelease(encoder);
    return bundle;
}

WGPUCommandEncoder ul_spent_encoder(ul_device *device)
{
    WGPUCommandEncoder encoder = ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL);
    ul_gpu.CommandBufferRelease(ul_gpu.CommandEncoderFinish(encoder, NULL));
    return encoder;
}

static void begin_scratch_pass(player *self, bool ended)
{
    ul_trap trap;
    ul_trap_open(&trap);
    if (self->pass_type == UL_ComputePassEncoder) {
        self->pass = ul_gpu.CommandEncoderBeginComputePass(self->encoder, NULL);
        if (ended)
            ul_gpu.ComputePassEncoderEnd(self->pass);
    } else {
        self->pass =
            ul_gpu.CommandEncoderBeginRenderPass(self->encoder, &(WGPURenderPassDescriptor){0});
        if (ended)
            ul_gpu.RenderPassEncoderEnd(self->pass);
    }
    ul_trap_close(&trap);
}

void ul_play_stray(const ul_recording *recording, const ul_encoder *closed)
{
    ul_device *device = recording->kept.device;
    if (!ul_recording_is_whole(recording)) {
        ul_raise(WGPUErrorType_Validation, "The encoder has ended");
        return;
    }
    if (!ul_parts_make_current(&recording->kept, 0, recording->kept.parts.count))
        return;

    ul_lookup lookup = ul_lookup_begin(UL_TWINS);
    bool nested = closed->nested && !closed->ended;
    player self = {
        .encoder = nested ? ul_gpu.DeviceCreateCommandEncoder(device->base.twin, NULL)
                          : ul_spent_encoder(device),
        .pass_type = closed->base.class->type,
    };
    if (nested)
        ul_gpu.ComputePassEncoderRelease(ul_gpu.CommandEncoderBeginComputePass(self.encoder, NULL));
    if (self.pass_type != UL_CommandEncoder)
        begin_scratch_pass(&self, closed->ended);
    void *begun = ul_command_play(&lookup, self.pass ? self.pass : self.encoder, recording->first);
    ul_backend_release(pass_begun_by(recording->first), begun);
    release_pass(&self);
    ul_gpu.CommandEncoderRelease(self.encoder);
    if (!ul_lookup_end(&lookup))
        ul_device_fail_for_memory(device);
}
