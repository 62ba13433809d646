#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/notice.h"
#include "engine/state.h"

enum {
    MOST_PRINTED_ERRORS = 20
};

unlost_status unlost_fail(unlost_error *error, unlost_status status, const char *format, ...)
{
    if (error) {
        unlost_error fresh = {.status = status};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
        va_end(arguments);
        *error = fresh;
    }
    return status;
}

unlost_status ul_fail_for_memory(unlost_error *error)
{
    return unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory");
}

int ul_text_length(WGPUStringView text)
{
    return text.data ? (int)(text.length == WGPU_STRLEN ? strlen(text.data) : text.length) : 0;
}

void ul_report_uncaptured(unlost_engine *engine, WGPUStringView message)
{
    if (++engine->webgpu_errors <= MOST_PRINTED_ERRORS)
        ul_notice("WebGPU error: %.*s", UL_PRINT_VIEW(message));
}

/* On the heap, since a scope that meets a loss is answered after its caller has gone on. */
typedef struct catch_result {
    unlost_engine *engine;
    unsigned holders;
    bool awaited;
    WGPUErrorType type;
    char message[sizeof((unlost_error *)0)->message];
} catch_result;

static void drop_result(catch_result *result)
{
    if (--result->holders == 0) {
        ul_engine_drop(result->engine);
        free(result);
    }
}

static void on_scope(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                     void *userdata, void *unused)
{
    (void)unused;
    catch_result *result = userdata;
    if (!result)
        return;
    if (status == WGPUPopErrorScopeStatus_Success && type != WGPUErrorType_NoError) {
        result->type = type;
        snprintf(result->message, sizeof result->message, "%.*s", UL_PRINT_VIEW(message));
        if (!result->awaited)
            ul_report_uncaptured(result->engine, message);
    }
    drop_result(result);
}

void ul_catch_begin(unlost_engine *engine)
{
    wgpuDevicePushErrorScope(engine->device, WGPUErrorFilter_OutOfMemory);
    wgpuDevicePushErrorScope(engine->device, WGPUErrorFilter_Validation);
}

unlost_status ul_catch_end(unlost_engine *engine, const char *what, unlost_status invalid,
                           unlost_error *error)
{
    catch_result *result = malloc(sizeof *result);
    if (result)
        *result = (catch_result){ul_engine_hold(engine), 3, true, WGPUErrorType_NoError, ""};
    const WGPUPopErrorScopeCallbackInfo callback = {
        .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_scope, .userdata1 = result};
    wgpuDevicePopErrorScope(engine->device, callback);
    wgpuDevicePopErrorScope(engine->device, callback);
    if (!result)
        return ul_fail_for_memory(error);

    unlost_status status = UNLOST_OK;
    if (result->type != WGPUErrorType_NoError) {
        /* wgpu-native calls most failed allocations validation errors. */
        const bool no_memory = result->type == WGPUErrorType_OutOfMemory ||
                               strstr(result->message, "Not enough memory left");
        status = no_memory ? UNLOST_ERROR_OUT_OF_MEMORY : invalid;
        unlost_fail(error, status, "%s: %s", what, result->message);
    }
    result->awaited = false;
    drop_result(result);
    return status;
}
