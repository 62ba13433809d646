#include "layer/recovery/hooks.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "layer/recovery/recovery.h"

uint64_t ul_hook_add(ul_device *device, ul_hook hook)
{
    static _Atomic uint64_t last_id;
    char *name = strdup(hook.rebuilder.name ? hook.rebuilder.name : "");
    ul_hook *added = name ? ul_array_push(&ul_recovery_of(device)->hooks, sizeof *added) : NULL;
    if (!added) {
        free(name);
        return 0;
    }
    *added = hook;
    added->rebuilder.name = name;
    added->id = ++last_id;
    return added->id;
}

static void remove_spent(ul_device *device)
{
    size_t kept = 0;
    UL_ARRAY_EACH (ul_hook, hook, &ul_recovery_of(device)->hooks) {
        if (hook->disabled && !hook->notified)
            free((void *)hook->rebuilder.name);
        else
            UL_ARRAY_AT(ul_hook, &ul_recovery_of(device)->hooks, kept++) = *hook;
    }
    ul_recovery_of(device)->hooks.count = kept;
}

void ul_hook_disable(ul_device *device, uint64_t id)
{
    UL_ARRAY_EACH (ul_hook, hook, &ul_recovery_of(device)->hooks)
        hook->disabled |= hook->id == id;
    remove_spent(device);
}

void ul_hooks_free(ul_device *device)
{
    UL_ARRAY_EACH (ul_hook, hook, &ul_recovery_of(device)->hooks)
        free((void *)hook->rebuilder.name);
    ul_array_free(&ul_recovery_of(device)->hooks);
}

const ul_hook *ul_next_rebuilder(const ul_device *device, uint64_t id)
{
    UL_ARRAY_EACH (ul_hook, hook, &ul_recovery_of(device)->hooks)
        if (hook->id > id && hook->rebuilder.rebuild && !hook->disabled)
            return hook;
    return NULL;
}

/* Goes by id and copies, since a callback may add and remove hooks. A destroy silences the rest. */
static bool next_notified(const ul_device *device, uint64_t *id, unlost_listener_desc *listener)
{
    UL_ARRAY_EACH (ul_hook, hook, &ul_recovery_of(device)->hooks) {
        if (hook->id > *id && hook->notified && !ul_device_is_destroyed(device)) {
            *id = hook->id;
            *listener = hook->listener;
            return true;
        }
    }
    return false;
}

typedef struct news {
    unlost_loss_reason reason;
    unlost_status status;
    const char *message;
    bool again; /* The answer of a retry prompt. */
} news;

static void tell_lost(ul_device *device, void *context)
{
    const news *told = context;
    UL_ARRAY_EACH (ul_hook, hook, &ul_recovery_of(device)->hooks)
        hook->notified = !hook->rebuilder.rebuild;

    unlost_listener_desc listener;
    for (uint64_t id = 0; next_notified(device, &id, &listener);) {
        ul_device_unlock(device);
        if (listener.on_lost)
            listener.on_lost((WGPUDevice)device, told->reason, told->message, listener.userdata);
        ul_device_lock(device);
    }
    for (uint64_t id = 0; !ul_device_must_end(device) && next_notified(device, &id, &listener);) {
        unlost_error why = {.message = "the program vetoed the recovery"};
        ul_device_unlock(device);
        bool vetoed = listener.veto && listener.veto((WGPUDevice)device, &why, listener.userdata);
        ul_device_lock(device);
        if (vetoed)
            ul_device_fail(device, UNLOST_ERROR_VETOED, "%.*s", (int)sizeof why.message,
                           why.message);
    }
}

void ul_tell_lost(ul_device *device, unlost_loss_reason reason, const char *cause)
{
    ul_run_on_program_thread(device, tell_lost, &(news){.reason = reason, .message = cause});
}

static void tell_outcome(ul_device *device, void *context)
{
    unlost_status status = ((const news *)context)->status;
    const char *message = ((const news *)context)->message;
    unlost_listener_desc listener;
    for (uint64_t id = 0; next_notified(device, &id, &listener);) {
        ul_device_unlock(device);
        if (status == UNLOST_OK && listener.on_recovered)
            listener.on_recovered((WGPUDevice)device, listener.userdata);
        if (status != UNLOST_OK && listener.on_recovery_failed)
            listener.on_recovery_failed((WGPUDevice)device, status, message, listener.userdata);
        ul_device_lock(device);
    }
    UL_ARRAY_EACH (ul_hook, hook, &ul_recovery_of(device)->hooks)
        hook->notified = false;
    remove_spent(device);
}

void ul_tell_outcome(ul_device *device, unlost_status status, const char *message)
{
    ul_run_on_program_thread(device, tell_outcome, &(news){.status = status, .message = message});
}

static void ask_to_shrink(ul_device *device, void *offered)
{
    uint64_t id = 0;
    for (const ul_hook *hook;
         !ul_device_must_end(device) && (hook = ul_next_rebuilder(device, id));) {
        unlost_rebuilder_desc rebuilder = hook->rebuilder;
        id = hook->id;
        ul_device_unlock(device);
        if (rebuilder.shrink)
            rebuilder.shrink((WGPUDevice)device, offered, rebuilder.userdata);
        ul_device_lock(device);
    }
}

void ul_ask_to_shrink(ul_device *device, const unlost_capabilities *offered)
{
    ul_run_on_program_thread(device, ask_to_shrink, (void *)offered);
}

static void ask_to_retry(ul_device *device, void *context)
{
    news *told = context;
    unlost_retry_prompt prompt = ul_recovery_of(device)->retry_prompt;
    void *userdata = ul_recovery_of(device)->retry_userdata;
    if (!prompt || ul_device_must_end(device) || !ul_device_is_protected(device))
        return;
    ul_device_unlock(device);
    told->again = prompt((WGPUDevice)device, told->status, told->message, userdata);
    ul_device_lock(device);
}

bool ul_retry_or_fail(ul_device *device, unlost_status status, const char *format, ...)
{
    char reason[UL_REASON_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    news told = {.status = status, .message = reason};
    ul_run_on_program_thread(device, ask_to_retry, &told);
    if (!told.again)
        ul_device_fail(device, status, "%s", reason);
    return told.again;
}
