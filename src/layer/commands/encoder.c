#include "layer/commands/encoder.h"

#include "layer/commands/play.h"
#include "layer/commands/ride.h"
#include "layer/commands/stores.h"
#include "layer/device/device.h"
#include "layer/objects/pipeline.h"

static void dispose_encoder(ul_object *object)
{
    ul_recording_free(ul_as_encoder(object)->open);
}

static void retire_pass(ul_object *object)
{
    ul_encoder *pass = ul_as_encoder(object);
    if (pass->open)
        pass->parent->pass = NULL;
    ul_object_unuse(&pass->parent->base);
}

#define ENCODER_CLASS(text, Type) .name = (text), .type = UL_##Type, .size = sizeof(ul_encoder)

static const ul_class command_encoder_class = {ENCODER_CLASS("command encoder", CommandEncoder),
                                               .dispose = dispose_encoder};
static const ul_class bundle_encoder_class = {ENCODER_CLASS("bundle encoder", RenderBundleEncoder),
                                              .dispose = dispose_encoder};
static const ul_class compute_pass_class = {ENCODER_CLASS("compute pass", ComputePassEncoder),
                                            .retire = retire_pass};
static const ul_class render_pass_class = {ENCODER_CLASS("render pass", RenderPassEncoder),
                                           .retire = retire_pass};

ul_encoder *ul_encoder_new(ul_device *device, ul_type type, const void *descriptor)
{
    bool bundle = type == UL_RenderBundleEncoder;
    ul_recording *recording = ul_recording_new(device);
    ul_encoder *encoder =
        recording
            ? ul_object_new(bundle ? &bundle_encoder_class : &command_encoder_class, device, NULL)
            : NULL;
    if (!encoder) {
        ul_recording_free(recording);
        return NULL;
    }
    recording->descriptor = ul_copy_struct(&recording->kept.copier, descriptor,
                                           bundle ? &ul_layout_RenderBundleEncoderDescriptor
                                                  : &ul_layout_CommandEncoderDescriptor);
    if (!bundle && recording->descriptor)
        recording->name = ((const WGPUCommandEncoderDescriptor *)recording->descriptor)->label;
    if (!bundle)
        ul_lane_enter(&recording->kept);
    encoder->open = recording;
    encoder->base.made_from = &recording->kept;
    return encoder;
}

ul_encoder *ul_pass_new(ul_encoder *parent, ul_type type)
{
    ul_encoder *pass =
        ul_object_new(type == UL_ComputePassEncoder ? &compute_pass_class : &render_pass_class,
                      parent->base.device, NULL);
    if (!pass)
        return NULL;
    pass->parent = parent;
    ul_object_use(&parent->base);
    if (parent->open && !parent->locked) {
        pass->open = parent->open;
        parent->pass = pass;
        parent->locked = true;
    } else if (parent->open) {
        pass->nested = !parent->invalid;
        parent->invalid = true;
    }
    return pass;
}

void ul_pass_end(ul_encoder *pass)
{
    if (pass->open) {
        pass->parent->pass = NULL;
        pass->parent->locked = false;
    }
    pass->open = NULL;
    pass->ended = true;
}

static void plan_ride(ul_object *object)
{
    ul_finished *commands = ul_as_finished(object);
    assert(!commands->ride);
    if (!ul_quirk.errors_come_late && commands->recording)
        commands->ride = ul_ride_plan(commands->recording);
}

static void drop_ride(ul_object *object)
{
    ul_ride_free(ul_as_finished(object)->ride);
    ul_as_finished(object)->ride = NULL;
}

static void *build_command_buffer(ul_object *object, ul_lookup *lookup)
{
    const ul_recording *recording = ul_as_finished(object)->recording;
    const ul_ride *ride = ul_as_finished(object)->ride;
    if (ride) {
        WGPUCommandBuffer commands =
            ul_play_encoder(recording, lookup, object->recipe, false, &ride->readback);
        if (!ul_trap_sprung())
            return commands;
        /* The error must not name a command of ours. */
        ul_backend_release(UL_CommandBuffer, commands);
        ul_trap_clear();
        drop_ride(object);
    }
    if (recording)
        return ul_play_encoder(recording, lookup, object->recipe, false, NULL);
    WGPUCommandEncoder spent = ul_spent_encoder(object->device);
    WGPUCommandBuffer invalid = ul_gpu.CommandEncoderFinish(spent, object->recipe);
    ul_gpu.CommandEncoderRelease(spent);
    return invalid;
}

static void *build_bundle(ul_object *object, ul_lookup *lookup)
{
    return ul_play_bundle(ul_as_finished(object)->recording, lookup, object->recipe);
}

static bool gather_bundle_uses(ul_object *bundle)
{
    const ul_array *parts = &bundle->made_from->parts;
    size_t count = 0;
    UL_ARRAY_EACH (ul_object *, part, parts)
        count += ul_bindable_or_null(*part) ? ul_bindable_or_null(*part)->use_count : 0;
    ul_use *uses = ul_arena_take(&bundle->kept.copier.arena, count * sizeof *uses);
    if (!uses)
        return false;
    ul_bindable *whole = &ul_as_finished(bundle)->bindable;
    UL_ARRAY_EACH (ul_object *, part, parts) {
        const ul_bindable *bound = ul_bindable_or_null(*part);
        for (size_t i = 0; bound && i < bound->use_count; i++)
            uses[whole->use_count++] = bound->uses[i];
    }
    whole->uses = uses;
    return true;
}

static bool accept_bundle(ul_object *bundle)
{
    UL_ARRAY_EACH (ul_object *, part, &bundle->made_from->parts)
        if (ul_uses_stencil_reference(*part))
            ul_as_finished(bundle)->stencil_pipeline = *part;
    return gather_bundle_uses(bundle) && ul_find_stores_of_bundle(ul_as_finished(bundle));
}

static bool accept_command_buffer(ul_object *commands)
{
    ul_recording *recording = ul_as_finished(commands)->recording;
    return !recording || ul_find_stores_of_steps(recording);
}

static void dispose_finished(ul_object *object)
{
    ul_recording_free(ul_as_finished(object)->recording);
}

static const ul_class command_buffer_class = {
    .name = "command buffer",
    .type = UL_CommandBuffer,
    .size = sizeof(ul_finished),
    .layout = &ul_layout_CommandBufferDescriptor,
    .slow = true,
    .prepare = plan_ride,
    .build = build_command_buffer,
    .drop_twin = drop_ride,
    .accept = accept_command_buffer,
    .dispose = dispose_finished,
};

static const ul_class bundle_class = {
    .name = "render bundle",
    .type = UL_RenderBundle,
    .size = sizeof(ul_finished),
    .layout = &ul_layout_RenderBundleDescriptor,
    .build = build_bundle,
    .accept = accept_bundle,
    .dispose = dispose_finished,
};

ul_finished *ul_encoder_finish(ul_encoder *encoder, const void *descriptor)
{
    bool bundle = encoder->base.class == &bundle_encoder_class;
    ul_finished *finished = ul_object_new(bundle ? &bundle_class : &command_buffer_class,
                                          encoder->base.device, descriptor);
    if (!finished)
        return NULL;
    if (!encoder->open) {
        finished->base.kept.foreign = bundle; /* The backend has no invalid bundles. */
        return finished;
    }
    finished->destructions = ul_resources_of(encoder->base.device)->destructions;
    finished->recording = encoder->open;
    finished->base.made_from = &encoder->open->kept;
    finished->base.writes = encoder->open->kept.may_store;
    finished->base.unmasked = encoder->open->masked;
    encoder->base.made_from = &encoder->base.kept;
    encoder->open = NULL;
    if (encoder->pass)
        encoder->pass->open = NULL;
    encoder->pass = NULL;
    if (encoder->base.new_label)
        finished->recording->name =
            ul_copy_string(&finished->recording->kept.copier, UL_TEXT(encoder->base.new_label));
    return finished;
}

WGPUStringView ul_finished_name(const ul_finished *commands)
{
    WGPUStringView label = ul_object_label(&commands->base);
    return ul_text_length(label) || !commands->recording ? label : commands->recording->name;
}

ul_recording *ul_finished_hand_over(ul_finished *commands)
{
    ul_recording *recording = commands->recording;
    WGPUStringView label = ul_object_label(&commands->base);
    if (ul_text_length(label))
        recording->name = ul_copy_string(&recording->kept.copier, label);
    commands->recording = NULL;
    commands->base.made_from = &commands->base.kept;
    ul_object_drop_twin(&commands->base);
    ul_parts_unuse(&recording->kept);
    return recording;
}
