/* The functions of unlost.h. */
#include "layer/api/call.h"
#include "layer/api/queue.h"
#include "layer/checkpoint/checkpoint.h"
#include "layer/checkpoint/retention.h"
#include "layer/checkpoint/scheduler.h"
#include "layer/recovery/hooks.h"
#include "layer/recovery/reload.h"

#include <stdio.h>

static unlost_status fail(unlost_error *error, unlost_status status, const char *message)
{
    if (error) {
        error->status = status;
        (void)snprintf(error->message, sizeof error->message, "%.*s",
                       (int)sizeof error->message - 1, message);
    }
    return status;
}

static unlost_registration add_hook(WGPUDevice device, ul_hook hook, unlost_error *error)
{
    ul_call call = ul_call_begin(ul_as_device(device));
    unlost_registration registration = {ul_hook_add(call.device, hook)};
    ul_call_end(&call);
    if (!registration.id)
        fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "there is no memory for the registration");
    return registration;
}

unlost_registration unlost_add_listener(WGPUDevice device, const unlost_listener_desc *desc,
                                        unlost_error *error)
{
    if (device && desc)
        return add_hook(device, (ul_hook){.listener = *desc}, error);
    fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a listener needs a device and a desc");
    return (unlost_registration){0};
}

unlost_registration unlost_add_rebuilder(WGPUDevice device, const unlost_rebuilder_desc *desc,
                                         unlost_error *error)
{
    if (device && desc && desc->rebuild)
        return add_hook(device, (ul_hook){.rebuilder = *desc}, error);
    fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a rebuilder needs a device and desc->rebuild");
    return (unlost_registration){0};
}

void unlost_finish_rebuild(WGPUDevice device, uint64_t token, const char *failure)
{
    ul_call call = ul_call_begin(ul_as_device(device));
    ul_recovery_finish_rebuild(call.device, token, failure);
    ul_call_end(&call);
}

void unlost_disable(WGPUDevice device, unlost_registration registration)
{
    ul_call call = ul_call_begin(ul_as_device(device));
    ul_hook_disable(call.device, registration.id);
    ul_call_end(&call);
}

static unlost_status retain(ul_resource *resource, const unlost_retention_desc *desc,
                            unlost_error *error)
{
    desc = desc ? desc : &(const unlost_retention_desc){0};
    bool sourced = desc->retention == UNLOST_RETAIN_SOURCE;
    if (!resource)
        return fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "the resource is NULL");
    if ((unsigned)desc->retention > UNLOST_RETAIN_SOURCE)
        return fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "desc->retention is no unlost_retention");
    if (sourced != (desc->source != NULL))
        return fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                    "desc->source and UNLOST_RETAIN_SOURCE go together");
    ul_source *source = sourced && resource->base.device ? ul_source_new(desc) : NULL;
    if (!resource->base.device || (sourced && !source))
        return fail(error, UNLOST_ERROR_OUT_OF_MEMORY,
                    "there is no memory for the resource or its source");

    ul_call call = ul_call_begin(resource->base.device);
    ul_checkpoint_await_finisher(call.device);
    ul_retain(resource, desc->retention, source);
    ul_call_end(&call);
    return UNLOST_OK;
}

unlost_status unlost_retain_buffer(WGPUBuffer buffer, const unlost_retention_desc *desc,
                                   unlost_error *error)
{
    return retain(ul_as_resource(buffer), desc, error);
}

unlost_status unlost_retain_texture(WGPUTexture texture, const unlost_retention_desc *desc,
                                    unlost_error *error)
{
    return retain(ul_as_resource(texture), desc, error);
}

unlost_status unlost_retain_by_default(WGPUDevice device, unlost_retention retention,
                                       unlost_error *error)
{
    if (!device || (unsigned)retention > UNLOST_RETAIN_TRANSIENT)
        return fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                    "a default needs a device, and is either KEEP or TRANSIENT");
    ul_call call = ul_call_begin(ul_as_device(device));
    ul_checkpoint_await_finisher(call.device);
    ul_retain_by_default(call.device, retention != UNLOST_RETAIN_TRANSIENT);
    ul_call_end(&call);
    return UNLOST_OK;
}

unlost_status unlost_supply(unlost_reload *reload, uint32_t mip, uint32_t layer, const void *bytes,
                            size_t size)
{
    ul_call call = ul_call_begin(reload->resource->base.device);
    unlost_status status = ul_reload_supply(reload, mip, layer, bytes, size);
    ul_call_end(&call);
    return status;
}

unlost_status unlost_checkpoint(WGPUDevice device, unlost_error *error)
{
    unlost_status status = UNLOST_OK;
    ul_call call = ul_call_begin(ul_as_device(device));
    ul_device *self = call.device;
    bool running = false;
    while (ul_call_attempt(&call)) {
        running = self->state == UL_RUNNING;
        if (!UL_MAY_BLOCK) {
            call.done = ul_journal_of(self)->owes_checkpoint = true;
            status = UNLOST_PENDING;
            continue;
        }
        call.done = running && ul_checkpoint_now(self);
        if (running && !call.done && !ul_device_is_troubled(self))
            status = fail(error, UNLOST_ERROR_NOT_KEPT,
                          !ul_device_is_protected(self) ? self->unprotected_reason
                                                        : ul_checkpoints_of(self)->failure);
    }
    if (!call.done || !running)
        status = fail(error, UNLOST_ERROR_DEVICE_LOST, "the device is away, or has ended");
    ul_call_end(&call);
    return status;
}

void unlost_set_policy(WGPUDevice device, const unlost_policy *policy)
{
    policy = policy ? policy : &(const unlost_policy){0};
    ul_call call = ul_call_begin(ul_as_device(device));
    ul_settings settings = call.device->instance->settings;
#define OVERRIDE(field) settings.field = policy->field ? policy->field : settings.field
    OVERRIDE(first_delay_ms);
    OVERRIDE(retry_delay_ms);
    OVERRIDE(attempts);
    OVERRIDE(deadline_ms);
    OVERRIDE(accept_divergence);
    OVERRIDE(quiet);
#undef OVERRIDE
    settings.fallback &= !policy->no_fallback;
    call.device->settings = settings;
    call.device->pumped = policy->pumped || !UL_MAY_BLOCK;
    ul_call_end(&call);
}

void unlost_set_retry_prompt(WGPUDevice device, unlost_retry_prompt prompt, void *userdata)
{
    ul_call call = ul_call_begin(ul_as_device(device));
    ul_recovery_of(call.device)->retry_prompt = prompt;
    ul_recovery_of(call.device)->retry_userdata = userdata;
    ul_call_end(&call);
}

unlost_state unlost_pump(WGPUDevice device)
{
    ul_poll(device, false, NULL);
    return unlost_get_state(device);
}

#ifndef UNLOST_NO_DEBUG_LOSS
void unlost_lose_device(WGPUDevice device, uint32_t delay_ms)
{
    ul_call call = ul_call_begin(ul_as_device(device));
    ul_device *self = call.device;
    if (ul_recovery_admits(self) && !self->gpu.inert) {
        ul_recovery_of(self)->requested = true;
        ul_recovery_of(self)->requested_delay_ms = delay_ms;
        /* The guard then treats the device exactly as if the driver had reported it lost. */
        if (self->gpu.watch)
            self->gpu.watch->lost_in = "unlost_lose_device";
        ul_device_mark_lost(self, "unlost_lose_device");
    }
    ul_call_end(&call);
}
#endif
