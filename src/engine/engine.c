#include <math.h>
#include <stdlib.h>

#include "common/settings.h"
#include "engine/state.h"

unlost_engine *ul_engine_hold(unlost_engine *engine)
{
    engine->holds++;
    return engine;
}

void ul_engine_drop(unlost_engine *engine)
{
    if (--engine->holds == 0)
        free(engine);
}

static bool is_quiet_by_setting(void)
{
    ul_settings settings;
    char ignored[1];
    return ul_settings_read(&settings, ignored, sizeof ignored) && settings.quiet;
}

unlost_engine *unlost_engine_create(const unlost_engine_desc *desc, unlost_error *error)
{
    unlost_engine_desc wanted = desc ? *desc : (unlost_engine_desc){0};
    if (!isfinite(wanted.fixed_step) || wanted.fixed_step < 0) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                    "fixed_step must be 0 or a positive number of seconds, not %g",
                    wanted.fixed_step);
        return NULL;
    }
    unlost_engine *engine = malloc(sizeof *engine);
    if (!engine) {
        ul_fail_for_memory(error);
        return NULL;
    }
    *engine = (unlost_engine){.holds = 1,
                              .epoch = 1,
                              .fixed_step = wanted.fixed_step,
                              .on_demand = wanted.on_demand,
                              .no_message_box = wanted.no_message_box,
                              .quiet = wanted.policy.quiet || is_quiet_by_setting(),
                              .start_over = wanted.start_over,
                              .userdata = wanted.userdata};
    TAILQ_INIT(&engine->storages);
    TAILQ_INIT(&engine->surfaces);
    TAILQ_INIT(&engine->contexts);
    TAILQ_INIT(&engine->timers);
    TAILQ_INIT(&engine->handles);
    TAILQ_INIT(&engine->rebuilders);

    if (ul_device_open(engine, &wanted, error) != UNLOST_OK ||
        ul_recovery_attach(engine, error) != UNLOST_OK) {
        unlost_engine_destroy(engine);
        return NULL;
    }
    wanted.policy.pumped = true;
    unlost_set_policy(engine->device, &wanted.policy);
    ul_exit_watch(engine);
    return engine;
}

void unlost_engine_destroy(unlost_engine *engine)
{
    if (!engine)
        return;
    ul_exit_forget(engine);
    for (unlost_surface *next, *each = TAILQ_FIRST(&engine->surfaces); each; each = next) {
        next = TAILQ_NEXT(each, link);
        unlost_surface_destroy(each);
    }
    for (unlost_context *next, *each = TAILQ_FIRST(&engine->contexts); each; each = next) {
        next = TAILQ_NEXT(each, link);
        unlost_context_destroy(each);
    }
    for (ul_timer *next, *each = TAILQ_FIRST(&engine->timers); each; each = next) {
        next = TAILQ_NEXT(each, link);
        free(each);
    }
    if (engine->device) {
        /* This also settles every callback that points at the engine. */
        wgpuDeviceDestroy(engine->device);
        unlost_pump(engine->device);
        ul_recovery_clear(engine);
        ul_resources_clear(engine);
        ul_mipmappers_clear(engine);
        wgpuQueueRelease(engine->queue);
        wgpuDeviceRelease(engine->device);
    }
    if (engine->adapter)
        wgpuAdapterRelease(engine->adapter);
    if (engine->instance)
        wgpuInstanceRelease(engine->instance);
    ul_engine_drop(engine);
}

WGPUDevice unlost_engine_device(const unlost_engine *engine)
{
    return engine->device;
}

WGPUQueue unlost_engine_queue(const unlost_engine *engine)
{
    return engine->queue;
}

unlost_engine_info unlost_engine_get_info(const unlost_engine *engine)
{
    const unlost_capabilities capabilities = unlost_get_capabilities(engine->device);
    return (unlost_engine_info){
        .state = unlost_get_state(engine->device),
        .running = engine->running,
        .busy = engine->busy,
        .fallback = capabilities.fallback || capabilities.adapter_type == WGPUAdapterType_CPU,
        .frames = engine->frames,
        .time = engine->time,
        .webgpu_errors = engine->webgpu_errors,
        .textures = engine->textures,
    };
}
