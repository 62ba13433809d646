/* A function that is not defined here is found in the libraries that this one links. */
#include "backend/dawn/stand_in.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#pragma GCC visibility push(default)
#include <webgpu.h>
#include <wgpu.h>
#pragma GCC visibility pop

#include "common/clock.h"

#define NEXT(function)                                                                             \
    (*(__typeof__(&(function)) *)&(void *){dlsym(dlopen(CONFORMING_BACKEND, RTLD_NOW), #function)})
#define TEXT(text) ((WGPUStringView){(text), WGPU_STRLEN})
#define UNUSED __attribute__((unused))

/* A callback with its arguments. */
typedef struct answer {
    enum {
        ADAPTER,
        DEVICE,
        MAP,
        WORK,
        LOSS,
        INTERRUPTION
    } kind;
    void (*function)(void);
    void *first, *second;
    uint64_t future;
    int status;
    void *handle;
} answer;

#define ANSWER(kind, info)                                                                         \
    ((answer){kind, (void (*)(void))(info).callback, (info).userdata1, (info).userdata2, 0, 0,     \
              NULL})

static atomic_uint late_answers, callbacks_on_other_threads, fences;
static char toggle[sizeof(stand_in_counters){0}.toggle];
static _Atomic uint64_t last_future, finished_future;
static _Atomic(WGPUDevice) current;
static atomic_bool withholds, interrupts;
static _Atomic(answer *) withheld;
static WGPUUncapturedErrorCallbackInfo on_error;
static WGPULoggingCallbackInfo on_log;

stand_in_counters stand_in_get_counters(void)
{
    stand_in_counters counters = {late_answers, callbacks_on_other_threads, fences, ""};
    snprintf(counters.toggle, sizeof counters.toggle, "%s", toggle);
    return counters;
}

uint8_t *stand_in_commit(void)
{
    static uint8_t commit[] = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                               11, 12, 13, 14, 15, 16, 17, 18, 19, 20};
    return commit;
}

static answer *keep(answer what)
{
    answer *kept = malloc(sizeof *kept);
    if (!kept)
        abort();
    *kept = what;
    return kept;
}

static void *give(void *data)
{
    const answer it = *(answer *)data;
    free(data);
    WGPUDevice device = current;
    if (it.kind == ADAPTER || it.kind == DEVICE) {
        usleep(1000);
        late_answers++;
    }
    callbacks_on_other_threads++;
#define CALL(type, ...) ((type)it.function)(__VA_ARGS__, TEXT(""), it.first, it.second)
    switch (it.kind) {
    case ADAPTER:
        CALL(WGPURequestAdapterCallback, it.status, it.handle);
        break;
    case DEVICE:
        CALL(WGPURequestDeviceCallback, it.status, it.handle);
        break;
    case MAP:
        CALL(WGPUBufferMapCallback, it.status);
        break;
    case WORK:
        CALL(WGPUQueueWorkDoneCallback, it.status);
        finished_future = it.future;
        break;
    case LOSS:
        CALL(WGPUDeviceLostCallback, &device, it.status);
        break;
    case INTERRUPTION:
        CALL(WGPUUncapturedErrorCallback, &device, WGPUErrorType_Validation);
        on_log.callback(WGPULoggingType_Info, TEXT("from elsewhere"), on_log.userdata1,
                        on_log.userdata2);
        break;
    }
#undef CALL
    return NULL;
}

static void give_on_a_thread(answer *what, int status, void *handle)
{
    const bool is_late = what->kind == ADAPTER || what->kind == DEVICE;
    what->status = status;
    what->handle = handle;
    pthread_t thread;
    if (pthread_create(&thread, NULL, give, what) != 0)
        abort();
    if (is_late)
        pthread_detach(thread);
    else
        pthread_join(thread, NULL);
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter,
                       UNUSED WGPUStringView message, void *what, UNUSED void *second)
{
    give_on_a_thread(what, (int)status, adapter);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device,
                      UNUSED WGPUStringView message, void *what, UNUSED void *second)
{
    current = device;
    give_on_a_thread(what, (int)status, device);
}

static void on_map(WGPUMapAsyncStatus status, UNUSED WGPUStringView message, void *what,
                   UNUSED void *second)
{
    give_on_a_thread(what, (int)status, NULL);
}

static void on_work(WGPUQueueWorkDoneStatus status, UNUSED WGPUStringView message, void *what,
                    UNUSED void *second)
{
    give_on_a_thread(what, (int)status, NULL);
}

static void on_lost(UNUSED const WGPUDevice *device, WGPUDeviceLostReason reason,
                    UNUSED WGPUStringView message, void *what, UNUSED void *second)
{
    if (atomic_exchange(&withholds, false))
        withheld = what;
    else
        give_on_a_thread(what, (int)reason, NULL);
}

void stand_in_withhold_loss(void)
{
    withholds = true;
}

bool stand_in_deliver_loss(void)
{
    answer *loss = atomic_exchange(&withheld, NULL);
    if (loss)
        give_on_a_thread(loss, WGPUDeviceLostReason_Unknown, NULL);
    return loss != NULL;
}

void stand_in_interrupt_submission(void)
{
    interrupts = true;
}

WGPUInstance wgpuCreateInstance(UNUSED const WGPUInstanceDescriptor *descriptor)
{
    /* The system's OpenGL driver, if it has one, leaks each time that it is loaded. */
    WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                 .backends = WGPUInstanceBackend_Vulkan};
    return NEXT(wgpuCreateInstance)(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
}

#define THROUGH(type, function, what)                                                              \
    ((type){.mode = WGPUCallbackMode_AllowSpontaneous,                                             \
            .callback = (function),                                                                \
            .userdata1 = keep(what)})

WGPUFuture wgpuInstanceRequestAdapter(WGPUInstance instance,
                                      const WGPURequestAdapterOptions *options,
                                      WGPURequestAdapterCallbackInfo callbackInfo)
{
    return NEXT(wgpuInstanceRequestAdapter)(
        instance, options,
        THROUGH(WGPURequestAdapterCallbackInfo, on_adapter, ANSWER(ADAPTER, callbackInfo)));
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor,
                                    WGPURequestDeviceCallbackInfo callbackInfo)
{
    /* Without it, Dawn would be corrupted by the layer's threads. */
    const size_t count = descriptor->requiredFeatureCount;
    if (!count ||
        descriptor->requiredFeatures[count - 1] != WGPUFeatureName_ImplicitDeviceSynchronization)
        abort();
    const WGPUDawnTogglesDescriptor *toggles = (void *)descriptor->nextInChain;
    snprintf(toggle, sizeof toggle, "%s", toggles ? toggles->enabledToggles[0] : "");
    on_error = descriptor->uncapturedErrorCallbackInfo;

    WGPUDeviceDescriptor plain = *descriptor;
    plain.nextInChain = NULL;
    plain.requiredFeatureCount--;
    plain.deviceLostCallbackInfo = THROUGH(WGPUDeviceLostCallbackInfo, on_lost,
                                           ANSWER(LOSS, descriptor->deviceLostCallbackInfo));
    return NEXT(wgpuAdapterRequestDevice)(
        adapter, &plain,
        THROUGH(WGPURequestDeviceCallbackInfo, on_device, ANSWER(DEVICE, callbackInfo)));
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
                              WGPUBufferMapCallbackInfo callbackInfo)
{
    return NEXT(wgpuBufferMapAsync)(
        buffer, mode, offset, size,
        THROUGH(WGPUBufferMapCallbackInfo, on_map, ANSWER(MAP, callbackInfo)));
}

WGPUFuture wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo callbackInfo)
{
    answer work = ANSWER(WORK, callbackInfo);
    work.future = ++last_future;
    NEXT(wgpuQueueOnSubmittedWorkDone)(queue,
                                       THROUGH(WGPUQueueWorkDoneCallbackInfo, on_work, work));
    return (WGPUFuture){work.future};
}

void wgpuQueueSubmit(WGPUQueue queue, size_t commandCount, const WGPUCommandBuffer *commands)
{
    if (atomic_exchange(&interrupts, false))
        give_on_a_thread(keep(ANSWER(INTERRUPTION, on_error)), 0, NULL);
    NEXT(wgpuQueueSubmit)(queue, commandCount, commands);
}

void wgpuDeviceTick(WGPUDevice device)
{
    NEXT(wgpuDevicePoll)(device, false, NULL);
}

/* The layer waits only for one future of the queue's at a time. */
WGPUWaitStatus wgpuInstanceWaitAny(WGPUInstance instance, UNUSED size_t futureCount,
                                   WGPUFutureWaitInfo *futures, uint64_t timeoutNS)
{
    for (const uint64_t start = ul_now();; usleep(50)) {
        NEXT(wgpuInstanceProcessEvents)(instance);
        futures->completed = futures->future.id <= finished_future;
        if (futures->completed || ul_now() - start >= timeoutNS)
            return futures->completed ? WGPUWaitStatus_Success : WGPUWaitStatus_TimedOut;
    }
}

WGPUFuture wgpuShaderModuleGetCompilationInfo(UNUSED WGPUShaderModule shaderModule,
                                              WGPUCompilationInfoCallbackInfo callbackInfo)
{
    const WGPUCompilationMessage warning = {.message = TEXT("a warning"),
                                            .type = WGPUCompilationMessageType_Warning};
    callbackInfo.callback(WGPUCompilationInfoRequestStatus_Success,
                          &(WGPUCompilationInfo){.messageCount = 1, .messages = &warning},
                          callbackInfo.userdata1, callbackInfo.userdata2);
    return (WGPUFuture){0};
}

void wgpuDeviceSetLoggingCallback(UNUSED WGPUDevice device, WGPULoggingCallbackInfo callbackInfo)
{
    on_log = callbackInfo;
}

void wgpuDeviceForceLoss(WGPUDevice device, UNUSED WGPUDeviceLostReason type,
                         UNUSED WGPUStringView message)
{
    conforming_lose();
    wgpuDeviceTick(device);
}

WGPUSharedFence wgpuDeviceImportSharedFence(UNUSED WGPUDevice device,
                                            UNUSED const WGPUSharedFenceDescriptor *descriptor)
{
    fences++;
    return (WGPUSharedFence)&fences;
}

void wgpuSharedFenceAddRef(UNUSED WGPUSharedFence sharedFence)
{
    fences++;
}

void wgpuSharedFenceRelease(UNUSED WGPUSharedFence sharedFence)
{
    fences--;
}

/* The layer answers these itself. */
WGPUDevice wgpuAdapterCreateDevice(UNUSED WGPUAdapter adapter,
                                   UNUSED const WGPUDeviceDescriptor *descriptor)
{
    abort();
}

WGPUInstance wgpuAdapterGetInstance(UNUSED WGPUAdapter adapter)
{
    abort();
}

WGPUAdapter wgpuDeviceGetAdapter(UNUSED WGPUDevice device)
{
    abort();
}
