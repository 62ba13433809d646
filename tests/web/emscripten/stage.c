#include "stage.h"

#include <emscripten/eventloop.h>
#include <stdio.h>

#define CALL(Info, function, context)                                                              \
    ((Info){.mode = WGPUCallbackMode_AllowSpontaneous,                                             \
            .callback = (function),                                                                \
            .userdata1 = (context)})

struct stage stage;
static step *const *next_step;
static bool failed;

void check(bool holds, const char *text, int line)
{
    if (!holds)
        printf("failed at line %d: %s\n", line, text);
    failed |= !holds;
}

void note(answer *to, int status, WGPUErrorType type, WGPUStringView message)
{
    *to = (answer){.calls = to->calls + 1, .status = status, .type = type};
    if (message.data)
        (void)snprintf(to->message, sizeof to->message, "%.*s", (int)message.length, message.data);
}

static void take_step(void *unused)
{
    if ((*next_step)())
        next_step++;
    if (*next_step && !failed)
        emscripten_set_timeout(take_step, 0, unused);
    else if (!failed)
        puts("passed");
}

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message, void *to,
                     void *unused)
{
    (void)device, (void)unused;
    note(to, 0, type, message);
}

static void on_lost(const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView message,
                    void *to, void *unused)
{
    (void)device, (void)unused;
    note(to, (int)reason, WGPUErrorType_NoError, message);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *first, void *second)
{
    (void)message, (void)first, (void)second;
    CHECK(status == WGPURequestDeviceStatus_Success);
    stage.device = device;
    stage.queue = wgpuDeviceGetQueue(device);
    take_step(NULL);
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *first, void *second)
{
    (void)message, (void)first, (void)second;
    CHECK(status == WGPURequestAdapterStatus_Success);
    const WGPUDeviceDescriptor descriptor = {
        .deviceLostCallbackInfo = CALL(WGPUDeviceLostCallbackInfo, on_lost, &stage.lost),
        .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = &stage.uncaptured},
    };
    wgpuAdapterRequestDevice(adapter, &descriptor,
                             CALL(WGPURequestDeviceCallbackInfo, on_device, NULL));
    wgpuAdapterRelease(adapter);
}

void play(const scenario *chosen)
{
    next_step = chosen->steps;
    stage.instance = wgpuCreateInstance(NULL);
    wgpuInstanceRequestAdapter(stage.instance, NULL,
                               CALL(WGPURequestAdapterCallbackInfo, on_adapter, NULL));
}

WGPUBuffer make_buffer(WGPUBufferUsage usage, uint64_t size)
{
    return wgpuDeviceCreateBuffer(stage.device,
                                  &(WGPUBufferDescriptor){.usage = usage, .size = size});
}

WGPUTexture make_texture(WGPUTextureFormat format, WGPUTextureUsage usage, uint32_t samples)
{
    return wgpuDeviceCreateTexture(stage.device, &(WGPUTextureDescriptor){.usage = usage,
                                                                          .size = {SIDE, SIDE, 1},
                                                                          .format = format,
                                                                          .mipLevelCount = 1,
                                                                          .sampleCount = samples});
}

WGPUShaderModule make_shader(const char *wgsl)
{
    WGPUShaderSourceWGSL source = {{.sType = WGPUSType_ShaderSourceWGSL}, TEXT(wgsl)};
    return wgpuDeviceCreateShaderModule(
        stage.device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
}

WGPUCommandEncoder begin(void)
{
    return wgpuDeviceCreateCommandEncoder(stage.device, NULL);
}

void submit(WGPUCommandEncoder encoder)
{
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(stage.queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}

static void on_scope(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                     void *to, void *unused)
{
    (void)unused;
    note(to, (int)status, type, message);
}

void pop_scope(answer *to)
{
    wgpuDevicePopErrorScope(stage.device, CALL(WGPUPopErrorScopeCallbackInfo, on_scope, to));
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *to, void *unused)
{
    (void)unused;
    note(to, (int)status, WGPUErrorType_NoError, message);
}

WGPUFuture map(WGPUBuffer buffer, WGPUCallbackMode mode, answer *to)
{
    return wgpuBufferMapAsync(
        buffer, WGPUMapMode_Read, 0, WGPU_WHOLE_MAP_SIZE,
        (WGPUBufferMapCallbackInfo){.mode = mode, .callback = on_map, .userdata1 = to});
}
