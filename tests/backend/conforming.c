/* A function that is not defined here is found in wgpu-native, which this library links. */
#include "backend/conforming.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#pragma GCC visibility push(default)
#include <wgpu.h>
#pragma GCC visibility pop

#include "vulkan/guard.h"

#define REAL(function) (*(__typeof__(&(function)) *)&(void *){find(REAL_BACKEND, #function)})
#define TEXT(text) ((WGPUStringView){(text), WGPU_STRLEN})

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Over the cue and the counters. */
static conforming_cue cue;
static conforming_counters counters;

static struct device {
    WGPUDevice handle;
    unsigned references;
    atomic_bool lost, announced;
    unsigned calls_since_loss;
    WGPUDeviceLostCallbackInfo on_lost;
    WGPUUncapturedErrorCallbackInfo on_error;
} current;

void conforming_set_cue(conforming_cue next)
{
    pthread_mutex_lock(&lock);
    cue = next;
    counters = (conforming_counters){0};
    pthread_mutex_unlock(&lock);
}

void conforming_lose(void)
{
    pthread_mutex_lock(&lock);
    cue = (conforming_cue){.calls = {counters.calls + 1}};
    pthread_mutex_unlock(&lock);
}

conforming_counters conforming_get_counters(void)
{
    pthread_mutex_lock(&lock);
    const conforming_counters now = counters;
    pthread_mutex_unlock(&lock);
    return now;
}

bool conforming_holds_device(void)
{
    return current.handle != NULL;
}

static void *find(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    void *symbol = library ? dlsym(library, name) : NULL;
    if (!symbol)
        abort();
    return symbol;
}

static void announce(void)
{
    if (atomic_exchange(&current.announced, true))
        return;
    current.on_lost.callback(&current.handle,
                             current.lost ? WGPUDeviceLostReason_Unknown
                                          : WGPUDeviceLostReason_Destroyed,
                             TEXT(current.lost ? "lost on cue" : "released"),
                             current.on_lost.userdata1, current.on_lost.userdata2);
}

/* Returns whether the device is still alive. */
static bool count_call(void)
{
    pthread_mutex_lock(&lock);
    counters.calls++;
    if (!current.lost && (counters.calls == cue.calls[0] || counters.calls == cue.calls[1])) {
        current.lost = true;
        counters.losses++;
    }
    const bool is_due = current.lost && current.calls_since_loss++ == cue.lateness;
    pthread_mutex_unlock(&lock);
    if (is_due)
        announce();
    return !current.lost;
}

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                     __attribute__((unused)) void *first, __attribute__((unused)) void *second)
{
    const bool silent = cue.validates_still ? current.announced : current.lost;
    if (!silent)
        current.on_error.callback(device, type, message, current.on_error.userdata1,
                                  current.on_error.userdata2);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *asked, __attribute__((unused)) void *second)
{
    const WGPURequestDeviceCallbackInfo *info = asked;
    current.handle = device;
    info->callback(status, device, message, info->userdata1, info->userdata2);
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor,
                                    WGPURequestDeviceCallbackInfo callbackInfo)
{
    if (current.handle) {
        callbackInfo.callback(WGPURequestDeviceStatus_Error, NULL, TEXT("the old device is held"),
                              callbackInfo.userdata1, callbackInfo.userdata2);
        return (WGPUFuture){0};
    }
    const ul_guard_api *guard = find(PRIVATE_DIR "/" UL_GUARD_LIBRARY, UL_GUARD_SYMBOL);
    guard->disarm();

    current = (struct device){.references = 1,
                              .on_lost = descriptor->deviceLostCallbackInfo,
                              .on_error = descriptor->uncapturedErrorCallbackInfo};
    WGPUDeviceDescriptor ours = *descriptor;
    ours.uncapturedErrorCallbackInfo = (WGPUUncapturedErrorCallbackInfo){.callback = on_error};
    /* wgpu-native answers before it returns. */
    return REAL(wgpuAdapterRequestDevice)(
        adapter, &ours,
        (WGPURequestDeviceCallbackInfo){
            .mode = callbackInfo.mode, .callback = on_device, .userdata1 = &callbackInfo});
}

void wgpuDeviceAddRef(WGPUDevice device)
{
    current.references++;
    REAL(wgpuDeviceAddRef)(device);
}

/* The lost callback fires exactly once, at the last release if not before. */
void wgpuDeviceRelease(WGPUDevice device)
{
    if (--current.references == 0) {
        current.handle = NULL;
        announce();
    }
    REAL(wgpuDeviceRelease)(device);
}

#define COUNT_CREATION(type)                                                                       \
    WGPU##type wgpuDeviceCreate##type(WGPUDevice device, const WGPU##type##Descriptor *descriptor) \
    {                                                                                              \
        count_call();                                                                              \
        return REAL(wgpuDeviceCreate##type)(device, descriptor);                                   \
    }

COUNT_CREATION(BindGroup)
COUNT_CREATION(Buffer)
COUNT_CREATION(CommandEncoder)
COUNT_CREATION(ComputePipeline)
COUNT_CREATION(RenderPipeline)
COUNT_CREATION(ShaderModule)
COUNT_CREATION(Texture)

WGPUCommandBuffer wgpuCommandEncoderFinish(WGPUCommandEncoder commandEncoder,
                                           const WGPUCommandBufferDescriptor *descriptor)
{
    count_call();
    return REAL(wgpuCommandEncoderFinish)(commandEncoder, descriptor);
}

WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait, const WGPUSubmissionIndex *index)
{
    count_call();
    return REAL(wgpuDevicePoll)(device, wait, index);
}

/* Writes go on to be validated. Nothing can read them once the device is lost. */
void wgpuQueueWriteBuffer(WGPUQueue queue, WGPUBuffer buffer, uint64_t bufferOffset,
                          const void *data, size_t size)
{
    count_call();
    REAL(wgpuQueueWriteBuffer)(queue, buffer, bufferOffset, data, size);
}

void wgpuQueueWriteTexture(WGPUQueue queue, const WGPUTexelCopyTextureInfo *destination,
                           const void *data, size_t dataSize,
                           const WGPUTexelCopyBufferLayout *dataLayout,
                           const WGPUExtent3D *writeSize)
{
    count_call();
    REAL(wgpuQueueWriteTexture)(queue, destination, data, dataSize, dataLayout, writeSize);
}

/* An empty submission takes the place of a dropped one, so its work is reported done. */
WGPUSubmissionIndex wgpuQueueSubmitForIndex(WGPUQueue queue, size_t commandCount,
                                            const WGPUCommandBuffer *commands)
{
    const bool alive = count_call();
    counters.dropped_submissions += !alive;
    return REAL(wgpuQueueSubmitForIndex)(queue, alive ? commandCount : 0, commands);
}

void wgpuQueueSubmit(WGPUQueue queue, size_t commandCount, const WGPUCommandBuffer *commands)
{
    wgpuQueueSubmitForIndex(queue, commandCount, commands);
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *asked,
                      __attribute__((unused)) void *second)
{
    const WGPUBufferMapCallbackInfo info = *(WGPUBufferMapCallbackInfo *)asked;
    free(asked);
    if (current.lost) {
        counters.unannounced_map_failures += !current.announced;
        status = WGPUMapAsyncStatus_Aborted;
        message = TEXT("the device is lost");
    }
    info.callback(status, message, info.userdata1, info.userdata2);
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
                              WGPUBufferMapCallbackInfo callbackInfo)
{
    count_call();
    WGPUBufferMapCallbackInfo *asked = malloc(sizeof *asked);
    if (!asked)
        abort();
    *asked = callbackInfo;
    return REAL(wgpuBufferMapAsync)(buffer, mode, offset, size,
                                    (WGPUBufferMapCallbackInfo){.mode = callbackInfo.mode,
                                                                .callback = on_mapped,
                                                                .userdata1 = asked});
}
