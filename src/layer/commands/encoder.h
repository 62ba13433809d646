/* Encoders and passes, which have no twins, and the command buffers and bundles that they make. */
#pragma once

#include "layer/commands/recording.h"

typedef struct ul_encoder {
    ul_object base;
    ul_recording *open; /* Where commands go. NULL once they have nowhere to. */

    /* A command encoder's: */
    struct ul_encoder *pass;
    bool locked, invalid;

    /* A pass's: */
    struct ul_encoder *parent;
    bool nested; /* Begun inside another, which made the encoder invalid. */
    bool ended;
} ul_encoder;

/* A command buffer or a bundle. */
typedef struct ul_finished {
    union {
        ul_object base;
        ul_bindable bindable;
    };
    uint64_t destructions;   /* The device's count before the backend validated it. */
    ul_recording *recording; /* NULL once submitted, or if the encoder was finished before. */
    const ul_object *stencil_pipeline; /* One of a bundle's that uses the stencil reference. */
    bool order_dependent;              /* Of a bundle. */
    struct ul_ride *ride; /* What the twin of a command buffer ends with, if anything. */
} ul_finished;

static inline ul_encoder *ul_as_encoder(const void *handle)
{
    const ul_object *object = handle;
    assert(ul_object_is_void(object) || object->class->type == UL_CommandEncoder ||
           object->class->type == UL_RenderBundleEncoder ||
           object->class->type == UL_ComputePassEncoder ||
           object->class->type == UL_RenderPassEncoder);
    return (ul_encoder *)object;
}

static inline ul_finished *ul_as_finished(const void *handle)
{
    const ul_object *object = handle;
    assert(!object || ul_object_is_void(object) || object->class->type == UL_CommandBuffer ||
           object->class->type == UL_RenderBundle);
    return (ul_finished *)object;
}

/* `type` is UL_CommandEncoder or UL_RenderBundleEncoder. Each returns NULL when memory is short. */
ul_encoder *ul_encoder_new(ul_device *device, ul_type type, const void *descriptor);
ul_encoder *ul_pass_new(ul_encoder *parent, ul_type type);
ul_finished *ul_encoder_finish(ul_encoder *encoder, const void *descriptor);

void ul_pass_end(ul_encoder *pass);

/* Takes the recording of a command buffer that has been submitted. Its parts are then only held. */
ul_recording *ul_finished_hand_over(ul_finished *commands);
WGPUStringView ul_finished_name(const ul_finished *commands);
