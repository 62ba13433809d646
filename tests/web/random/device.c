#define TEST_PLAIN_CALLS
#include "support/gpu.h"

#include <emscripten/emscripten.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(Info, function, context)                                                              \
    ((Info){.mode = WGPUCallbackMode_AllowProcessEvents,                                           \
            .callback = (function),                                                                \
            .userdata1 = (context)})

static test_gpu *current;
static struct pending_map {
    WGPUBuffer buffer;
    WGPUFuture future;
} maps[1024];
static size_t map_count;

/* clang-format off */
EM_ASYNC_JS(void, test_yield, (void), { await Module.yield(); });
/* clang-format on */

void test_await(WGPUFuture future)
{
    WGPUFutureWaitInfo info = {.future = future};
    while (wgpuInstanceWaitAny(current->instance, 1, &info, 0) != WGPUWaitStatus_Success)
        test_yield();
}

/* NULL: those of every buffer. */
static void await_maps(WGPUBuffer buffer)
{
    size_t kept = 0;
    for (size_t i = 0; i < map_count; i++) {
        if (buffer && maps[i].buffer != buffer)
            maps[kept++] = maps[i];
        else
            test_await(maps[i].future);
    }
    map_count = kept;
}

void test_map(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
              WGPUBufferMapCallbackInfo info)
{
    if (map_count == TEST_COUNT(maps))
        abort();
    maps[map_count++] =
        (struct pending_map){buffer, wgpuBufferMapAsync(buffer, mode, offset, size, info)};
}

void test_end_maps(WGPUBuffer buffer, void (*how)(WGPUBuffer))
{
    how(buffer);
    await_maps(buffer);
}

static void on_work_done(TEST_UNUSED WGPUQueueWorkDoneStatus status,
                         TEST_UNUSED WGPUStringView message, TEST_UNUSED void *first,
                         TEST_UNUSED void *second)
{
}

WGPUBool wgpuDevicePoll(TEST_UNUSED WGPUDevice device, WGPUBool wait,
                        TEST_UNUSED const WGPUSubmissionIndex *index)
{
    if (!wait) {
        test_yield();
        return false;
    }
    await_maps(NULL);
    test_await(wgpuQueueOnSubmittedWorkDone(
        current->queue, CALL(WGPUQueueWorkDoneCallbackInfo, on_work_done, NULL)));
    wgpuInstanceProcessEvents(current->instance);
    return true;
}

WGPUSubmissionIndex wgpuQueueSubmitForIndex(WGPUQueue queue, size_t count,
                                            const WGPUCommandBuffer *commands)
{
    wgpuQueueSubmit(queue, count, commands);
    return 1;
}

static void on_adapter(TEST_UNUSED WGPURequestAdapterStatus status, WGPUAdapter adapter,
                       TEST_UNUSED WGPUStringView message, TEST_UNUSED void *first,
                       TEST_UNUSED void *second)
{
    current->adapter = adapter;
}

static void on_device(TEST_UNUSED WGPURequestDeviceStatus status, WGPUDevice device,
                      TEST_UNUSED WGPUStringView message, TEST_UNUSED void *first,
                      TEST_UNUSED void *second)
{
    current->device = device;
}

void test_gpu_open(test_gpu *gpu, const WGPUDeviceDescriptor *wanted)
{
    current = gpu;
    gpu->instance = wgpuCreateInstance(NULL);
    test_await(wgpuInstanceRequestAdapter(gpu->instance, NULL,
                                          CALL(WGPURequestAdapterCallbackInfo, on_adapter, NULL)));
    test_await(wgpuAdapterRequestDevice(gpu->adapter, wanted,
                                        CALL(WGPURequestDeviceCallbackInfo, on_device, NULL)));
    if (!gpu->device)
        abort();
    gpu->queue = wgpuDeviceGetQueue(gpu->device);
}

void test_gpu_close(test_gpu *gpu)
{
    wgpuDevicePoll(gpu->device, true, NULL);
    wgpuQueueRelease(gpu->queue);
    wgpuDeviceRelease(gpu->device);
    wgpuAdapterRelease(gpu->adapter);
    wgpuInstanceRelease(gpu->instance);
}

WGPUBuffer test_buffer(test_gpu *gpu, WGPUBufferUsage usage, size_t size, const void *data)
{
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(
        gpu->device,
        &(WGPUBufferDescriptor){.usage = usage, .size = size, .mappedAtCreation = data != NULL});
    if (data) {
        wgpuBufferWriteMappedRange(buffer, 0, data, size);
        wgpuBufferUnmap(buffer);
    }
    return buffer;
}

WGPUTexture test_create_texture(WGPUDevice device, const WGPUTextureDescriptor *descriptor)
{
    WGPUTextureDescriptor changed = *descriptor;
    if (changed.format == WGPUTextureFormat_BC1RGBAUnorm)
        changed.usage &= ~WGPUTextureUsage_TextureBinding;
    return wgpuDeviceCreateTexture(device, &changed);
}

static void on_map(TEST_UNUSED WGPUMapAsyncStatus status, TEST_UNUSED WGPUStringView message,
                   TEST_UNUSED void *first, TEST_UNUSED void *second)
{
}

bool test_read_mappable(TEST_UNUSED test_gpu *gpu, WGPUBuffer buffer, void *out, size_t size)
{
    test_await(wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, WGPU_WHOLE_MAP_SIZE,
                                  CALL(WGPUBufferMapCallbackInfo, on_map, NULL)));
    bool read = wgpuBufferReadMappedRange(buffer, 0, out, size) == WGPUStatus_Success;
    wgpuBufferUnmap(buffer);
    return read;
}

void test_copy_text(char *to, size_t size, WGPUStringView text)
{
    (void)snprintf(to, size, "%.*s", (int)text.length, text.data ? text.data : "");
}

void test_fill(void *bytes, size_t size, uint32_t seed)
{
    for (size_t i = 0; i < size; i++) {
        seed = seed * 747796405U + 2891336453U;
        ((unsigned char *)bytes)[i] = (unsigned char)(seed >> 24);
    }
}
