/* Which kinds are enabled, and who hears of a loss. The recovery itself is the layer's. */
#include <stdio.h>
#include <stdlib.h>

#include "common/clock.h"
#include "engine/notices.h"
#include "engine/window.h"

bool ul_kind_is_valid(unlost_kind kind)
{
    return kind >= UNLOST_KIND_SPRITE && kind <= UNLOST_KIND_SCENE;
}

const char *ul_kind_name(unlost_kind kind)
{
    static const char *const names[] = {[UNLOST_KIND_SPRITE] = "sprite",
                                        [UNLOST_KIND_TEXT] = "text",
                                        [UNLOST_KIND_MAP] = "map",
                                        [UNLOST_KIND_SCENE] = "scene"};
    return names[kind];
}

static void free_disabled_handles(unlost_engine *engine)
{
    for (ul_handle *next, *each = TAILQ_FIRST(&engine->handles); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (!each->enabled && !each->listening) {
            TAILQ_REMOVE(&engine->handles, each, link);
            free(each);
        }
    }
}

/* Tells the layer what to keep. A loss is judged by what was kept when it came, so this waits. */
static void apply_kinds(unlost_engine *engine)
{
    if (!ul_device_is_here(engine)) {
        engine->unsettled = true;
        return;
    }
    unsigned kinds = 0;
    const ul_handle *handle;
    TAILQ_FOREACH (handle, &engine->handles, link)
        kinds |= handle->enabled ? UL_KIND_BIT(handle->kind) : 0;
    const bool keeps_more = kinds & ~engine->kept_kinds;
    engine->kept_kinds = kinds;
    unlost_retain_by_default(engine->device, kinds ? UNLOST_RETAIN_KEEP : UNLOST_RETAIN_TRANSIENT,
                             NULL);
    ul_resources_follow_kinds(engine);
    /* If this fails, so does a later recovery that needed it, and that names the resource. */
    if (keeps_more)
        unlost_checkpoint(engine->device, NULL);
}

static void on_lost(WGPUDevice device, unlost_loss_reason reason, const char *message,
                    void *userdata)
{
    unlost_engine *engine = userdata;
    if (engine->exiting) {
        wgpuDeviceDestroy(device);
        return;
    }
    if (engine->phase == UL_NO_LOSS)
        engine->lost_ns = ul_now();
    engine->phase = UL_AWAY;
    engine->epoch++;
    ul_notices_follow(engine);

    /* To a handle that is still owed the outcome of the last loss, this is the same one. */
    ul_handle *handle;
    TAILQ_FOREACH (handle, &engine->handles, link) {
        handle->newly_lost = handle->enabled && !handle->listening;
        handle->listening |= handle->enabled;
    }
    ul_callbacks_enter(engine);
    TAILQ_FOREACH (handle, &engine->handles, link) {
        if (handle->newly_lost && handle->callbacks.on_lost)
            handle->callbacks.on_lost(engine, reason, message, handle->callbacks.userdata);
    }
    ul_callbacks_leave(engine);
}

static bool veto(WGPUDevice device, unlost_error *why, void *userdata)
{
    (void)device;
    unlost_engine *engine = userdata;
    unsigned missing = 0;
    const unlost_context *context;
    TAILQ_FOREACH (context, &engine->contexts, link)
        missing |= context->registered ? UL_KIND_BIT(context->desc.kind) & ~engine->kept_kinds : 0;

    char names[64] = "";
    int length = 0;
    for (unlost_kind kind = UNLOST_KIND_SPRITE; kind <= UNLOST_KIND_SCENE; kind++) {
        if (missing & UL_KIND_BIT(kind))
            length += snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "",
                               ul_kind_name(kind));
    }
    if (missing)
        unlost_fail(why, UNLOST_ERROR_VETOED,
                    "recovery is not enabled for these kinds of registered context: %s", names);
    else if (!engine->kept_kinds)
        unlost_fail(why, UNLOST_ERROR_VETOED, "recovery is not enabled for any kind");
    else
        ul_resources_spoil_unkept(engine);
    return missing || !engine->kept_kinds;
}

/* `failure` is NULL for a recovery. */
static void announce(unlost_engine *engine, const unlost_error *failure)
{
    engine->phase = UL_NO_LOSS;
    ul_notices_follow(engine);
    ul_callbacks_enter(engine);
    /* From the start each time, since a callback may disable any handle. */
    for (ul_handle *handle = TAILQ_FIRST(&engine->handles); handle;) {
        if (!handle->listening) {
            handle = TAILQ_NEXT(handle, link);
            continue;
        }
        const unlost_recovery_callbacks callbacks = handle->callbacks;
        handle->listening = false;
        if (failure && callbacks.on_recovery_failed)
            callbacks.on_recovery_failed(engine, failure->status, failure->message,
                                         callbacks.userdata);
        else if (!failure && callbacks.on_recovered)
            callbacks.on_recovered(engine, callbacks.userdata);
        /* If the callback met a new loss, every handle now waits for the end of that one. */
        handle = engine->phase == UL_NO_LOSS ? TAILQ_FIRST(&engine->handles) : NULL;
    }
    ul_callbacks_leave(engine);
    free_disabled_handles(engine);
}

static void on_recovered(WGPUDevice device, void *userdata)
{
    (void)device;
    unlost_engine *engine = userdata;
    engine->phase = UL_RESUMING;
    engine->redraw = true;
    engine->last_frame_ns = 0;
}

static void on_failed(WGPUDevice device, unlost_status code, const char *message, void *userdata)
{
    (void)device;
    unlost_engine *engine = userdata;
    unlost_fail(&engine->failure, code, "%s", message);
    announce(engine, &engine->failure);
}

static void fit_adapter(WGPUDevice device, const unlost_capabilities *offered, void *engine)
{
    (void)device;
    ul_textures_fit(engine, offered->limits.maxTextureDimension2D);
    ul_windows_fit(engine, offered->limits.maxTextureDimension2D);
}

/* The adapter may be a better one than the last, or than one that was refused after a shrink. */
static unlost_status fit_new_device(const unlost_rebuild *rebuild, void *engine)
{
    fit_adapter(rebuild->device, rebuild->capabilities, engine);
    return UNLOST_OK;
}

unlost_status ul_recovery_attach(unlost_engine *engine, unlost_error *error)
{
    const unlost_listener_desc listener = {.on_lost = on_lost,
                                           .on_recovered = on_recovered,
                                           .on_recovery_failed = on_failed,
                                           .veto = veto,
                                           .userdata = engine};
    const unlost_rebuilder_desc fitter = {
        .name = "engine", .rebuild = fit_new_device, .shrink = fit_adapter, .userdata = engine};
    if (!unlost_add_listener(engine->device, &listener, error).id ||
        !unlost_add_rebuilder(engine->device, &fitter, error).id)
        return UNLOST_ERROR_OUT_OF_MEMORY;
    unlost_set_retry_prompt(engine->device, ul_offer_retry, engine);
    return unlost_retain_by_default(engine->device, UNLOST_RETAIN_TRANSIENT, error);
}

void ul_recovery_follow(unlost_engine *engine, unlost_state state)
{
    if (state == UNLOST_RUNNING && engine->unsettled) {
        engine->unsettled = false;
        ul_rebuilders_sync(engine);
        apply_kinds(engine);
    }
    if (state == UNLOST_RUNNING && !engine->running)
        ul_recovery_note_frame(engine);
    if (state == UNLOST_DESTROYED)
        engine->phase = UL_NO_LOSS;
    if (state != UNLOST_FAILED)
        ul_notices_follow(engine);
    if (state == UNLOST_FAILED && !engine->failure_shown) {
        engine->failure_shown = true;
        if (engine->failure.status == UNLOST_OK)
            unlost_fail(&engine->failure, UNLOST_ERROR_DEVICE_LOST, "the device is lost for good");
        announce(engine, &engine->failure);
        /* The layer has written to stderr, which a window's user may never see. */
        ul_show_failure(engine);
    }
}

void ul_recovery_note_frame(unlost_engine *engine)
{
    if (engine->phase == UL_RESUMING)
        announce(engine, NULL);
}

void ul_recovery_clear(unlost_engine *engine)
{
    for (ul_handle *next, *each = TAILQ_FIRST(&engine->handles); each; each = next) {
        next = TAILQ_NEXT(each, link);
        free(each);
    }
    while (!TAILQ_EMPTY(&engine->rebuilders))
        ul_rebuilders_remove(engine, TAILQ_FIRST(&engine->rebuilders)->id);
}

static unlost_recovery_handle enable(unlost_engine *engine, unlost_kind kind,
                                     const unlost_recovery_callbacks *callbacks)
{
    ul_handle *handle = malloc(sizeof *handle);
    if (!handle)
        return (unlost_recovery_handle){0};
    const uint64_t id = ++engine->last_id;
    *handle = (ul_handle){.id = id, .kind = kind, .enabled = true};
    if (callbacks)
        handle->callbacks = *callbacks;
    TAILQ_INSERT_TAIL(&engine->handles, handle, link);
    apply_kinds(engine);
    return (unlost_recovery_handle){id};
}

unlost_recovery_handle unlost_enable_scene_recovery(unlost_engine *engine,
                                                    const unlost_recovery_callbacks *callbacks)
{
    return enable(engine, UNLOST_KIND_SCENE, callbacks);
}

unlost_recovery_handle unlost_enable_sprite_recovery(unlost_engine *engine,
                                                     const unlost_recovery_callbacks *callbacks)
{
    return enable(engine, UNLOST_KIND_SPRITE, callbacks);
}

unlost_recovery_handle unlost_enable_text_recovery(unlost_engine *engine,
                                                   const unlost_recovery_callbacks *callbacks)
{
    return enable(engine, UNLOST_KIND_TEXT, callbacks);
}

unlost_recovery_handle unlost_enable_map_recovery(unlost_engine *engine,
                                                  const unlost_recovery_callbacks *callbacks)
{
    return enable(engine, UNLOST_KIND_MAP, callbacks);
}

void unlost_disable_recovery(unlost_engine *engine, unlost_recovery_handle handle)
{
    ul_rebuilders_remove(engine, handle.id);
    ul_handle *each;
    TAILQ_FOREACH (each, &engine->handles, link) {
        if (each->id == handle.id && each->enabled) {
            each->enabled = false;
            apply_kinds(engine);
            free_disabled_handles(engine);
            return;
        }
    }
}
