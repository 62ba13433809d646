/* The layer's callbacks, for the facade. Each goes to the JavaScript listener whose number is its
 * userdata, as a status, a value and a message. */
#pragma once

#include <webgpu.h>

#define JS_IMPORT(name) __attribute__((import_module("env"), import_name(#name))) name

#define JS_EXPORT(Result, name, ...)                                                               \
    __attribute__((export_name(#name))) Result js_export_##name(__VA_ARGS__);                      \
    Result js_export_##name(__VA_ARGS__)

#define JS_ANSWER(Kind, listener)                                                                  \
    ((WGPU##Kind##CallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,                         \
                                .callback = js_on_##Kind,                                          \
                                .userdata1 = (listener)})

/* The status that a device's own listener gets. */
typedef enum js_news {
    JS_ERROR,
    JS_ENDED,
    JS_LOST,
    JS_RECOVERED
} js_news;

void JS_IMPORT(js_answer)(void *listener, int status, uintptr_t value, const char *text,
                          size_t length);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define JS_PASS_ON(Kind, Status, Value)                                                            \
    static inline void js_on_##Kind(Status status, Value value, WGPUStringView message,            \
                                    void *listener, void *unused)                                  \
    {                                                                                              \
        (void)unused;                                                                              \
        js_answer(listener, (int)status, (uintptr_t)value, message.data, message.length);          \
    }

#define JS_PASS_ON_STATUS(Kind, Status)                                                            \
    static inline void js_on_##Kind(Status status, WGPUStringView message, void *listener,         \
                                    void *unused)                                                  \
    {                                                                                              \
        (void)unused;                                                                              \
        js_answer(listener, (int)status, 0, message.data, message.length);                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

JS_PASS_ON(RequestAdapter, WGPURequestAdapterStatus, WGPUAdapter)
JS_PASS_ON(RequestDevice, WGPURequestDeviceStatus, WGPUDevice)
JS_PASS_ON(CreateComputePipelineAsync, WGPUCreatePipelineAsyncStatus, WGPUComputePipeline)
JS_PASS_ON(CreateRenderPipelineAsync, WGPUCreatePipelineAsyncStatus, WGPURenderPipeline)
JS_PASS_ON(PopErrorScope, WGPUPopErrorScopeStatus, WGPUErrorType)
JS_PASS_ON_STATUS(BufferMap, WGPUMapAsyncStatus)
JS_PASS_ON_STATUS(QueueWorkDone, WGPUQueueWorkDoneStatus)

static inline void js_on_CompilationInfo(WGPUCompilationInfoRequestStatus status,
                                         const WGPUCompilationInfo *info, void *listener,
                                         void *unused)
{
    (void)info, (void)unused;
    js_answer(listener, (int)status, 0, NULL, 0);
}
