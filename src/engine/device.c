/* Opens the device, and makes plain objects on it. The layer finds its successors, with the same
 * request. */
#include <string.h>
#include <wgpu.h>

#include "common/notice.h"
#include "engine/state.h"

typedef struct answer {
    bool given;
    void *handle;
    unlost_error why;
} answer;

static void take_answer(answer *slot, void *handle, WGPUStringView message)
{
    slot->given = true;
    slot->handle = handle;
    unlost_fail(&slot->why, UNLOST_ERROR_NO_DEVICE, "%.*s", UL_PRINT_VIEW(message));
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *slot, void *unused)
{
    (void)unused;
    take_answer(slot, status == WGPURequestAdapterStatus_Success ? adapter : NULL, message);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *slot, void *unused)
{
    (void)unused;
    take_answer(slot, status == WGPURequestDeviceStatus_Success ? device : NULL, message);
}

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                     void *engine, void *unused)
{
    (void)device, (void)type, (void)unused;
    ul_report_uncaptured(engine, message);
}

/* Gives the cause of an end that no listener hears of, since no loss led to it. */
static void on_ended(const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView message,
                     void *userdata, void *unused)
{
    (void)device, (void)reason, (void)unused;
    unlost_engine *engine = userdata;
    if (engine->failure.status == UNLOST_OK)
        unlost_fail(&engine->failure, UNLOST_ERROR_DEVICE_LOST, "%.*s", UL_PRINT_VIEW(message));
}

static void *await_answer(WGPUInstance instance, const answer *slot)
{
    while (!slot->given)
        wgpuInstanceProcessEvents(instance);
    return slot->handle;
}

/* To WebGPU a limit of zero means zero, and "undefined" is all ones. */
static WGPULimits resolve_limits(const WGPULimits *wanted)
{
    WGPULimits limits = *wanted;
    for (size_t at = offsetof(WGPULimits, maxTextureDimension1D); at < sizeof limits; at += 4) {
        if (memcmp((char *)&limits + at, &(uint32_t){0}, 4) == 0)
            memset((char *)&limits + at, 0xff, 4);
    }
#define RESOLVE_WIDE(field) limits.field = wanted->field ? wanted->field : WGPU_LIMIT_U64_UNDEFINED
    RESOLVE_WIDE(maxUniformBufferBindingSize);
    RESOLVE_WIDE(maxStorageBufferBindingSize);
    RESOLVE_WIDE(maxBufferSize);
    return limits;
}

static unlost_status open_adapter(unlost_engine *engine, const unlost_engine_desc *desc,
                                  unlost_error *error)
{
    /* OpenGL is left out, since its losses cannot be guarded. */
    WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                 .backends = WGPUInstanceBackend_Primary};
    engine->instance = wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
    if (!engine->instance)
        return unlost_fail(error, UNLOST_ERROR_NO_DEVICE, "WebGPU cannot be started");

    /* The backend itself offers a software adapter last. */
    answer slot = {0};
    wgpuInstanceRequestAdapter(
        engine->instance, &(WGPURequestAdapterOptions){.powerPreference = desc->power_preference},
        (WGPURequestAdapterCallbackInfo){
            .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_adapter, .userdata1 = &slot});
    engine->adapter = await_answer(engine->instance, &slot);
    if (!engine->adapter)
        return unlost_fail(error, UNLOST_ERROR_NO_DEVICE, "there is no GPU adapter: %s",
                           slot.why.message);

    for (size_t i = 0; i < desc->required_feature_count; i++) {
        if (!wgpuAdapterHasFeature(engine->adapter, desc->required_features[i]))
            return unlost_fail(error, UNLOST_ERROR_UNSUPPORTED,
                               "the adapter lacks required_features[%zu], 0x%x", i,
                               (unsigned)desc->required_features[i]);
    }
    return UNLOST_OK;
}

unlost_status ul_device_open(unlost_engine *engine, const unlost_engine_desc *desc,
                             unlost_error *error)
{
    const unlost_status status = open_adapter(engine, desc, error);
    if (status != UNLOST_OK)
        return status;

    const WGPULimits limits =
        resolve_limits(desc->required_limits ? desc->required_limits : &(WGPULimits){0});
    const WGPUDeviceDescriptor request = {
        .label = UNLOST_STRING(desc->label),
        .requiredFeatureCount = desc->required_feature_count,
        .requiredFeatures = desc->required_features,
        .requiredLimits = desc->required_limits ? &limits : NULL,
        .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                   .callback = on_ended,
                                   .userdata1 = engine},
        .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = engine},
    };
    answer slot = {0};
    wgpuAdapterRequestDevice(engine->adapter, &request,
                             (WGPURequestDeviceCallbackInfo){
                                 .mode = WGPUCallbackMode_AllowSpontaneous,
                                 .callback = on_device,
                                 .userdata1 = &slot,
                             });
    engine->device = await_answer(engine->instance, &slot);
    engine->failure = (unlost_error){0};
    if (!engine->device)
        return unlost_fail(
            error, desc->required_limits ? UNLOST_ERROR_UNSUPPORTED : UNLOST_ERROR_NO_DEVICE,
            "the adapter refuses a device: %s", slot.why.message);
    engine->queue = wgpuDeviceGetQueue(engine->device);

    const unlost_capabilities capabilities = unlost_get_capabilities(engine->device);
    const bool software = capabilities.adapter_type == WGPUAdapterType_CPU;
    if (software && desc->policy.no_fallback)
        return unlost_fail(error, UNLOST_ERROR_NO_DEVICE,
                           "there is no hardware adapter, and the policy forbids the fallback");
    if (software)
        ul_notice("hardware acceleration is unavailable; using the fallback adapter %s",
                  capabilities.adapter);
    return UNLOST_OK;
}

unlost_status ul_check_extent(const unlost_engine *engine, const char *name, uint32_t width,
                              uint32_t height, unlost_error *error)
{
    const uint32_t side = unlost_get_capabilities(engine->device).limits.maxTextureDimension2D;
    if (!width || !height)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "%s: %u x %u pixels is empty",
                           name, width, height);
    if (width > side || height > side)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "%s: %u x %u pixels is past the device's limit of %u a side", name,
                           width, height, side);
    return UNLOST_OK;
}

void ul_submit_labelled(const unlost_engine *engine, WGPUCommandEncoder encoder, const char *label)
{
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(
        encoder, &(WGPUCommandBufferDescriptor){.label = UNLOST_STRING(label)});
    wgpuQueueSubmit(engine->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}

WGPUSampler ul_create_sampler(const unlost_engine *engine, const unlost_sampler_desc *desc)
{
    const bool linear = desc->mag_filter != WGPUFilterMode_Nearest &&
                        desc->min_filter != WGPUFilterMode_Nearest &&
                        desc->mipmap_filter != WGPUMipmapFilterMode_Nearest;
    const WGPUSamplerDescriptor sampler = {
        .addressModeU = desc->address_u ? desc->address_u : WGPUAddressMode_ClampToEdge,
        .addressModeV = desc->address_v ? desc->address_v : WGPUAddressMode_ClampToEdge,
        .addressModeW = WGPUAddressMode_ClampToEdge,
        .magFilter = desc->mag_filter ? desc->mag_filter : WGPUFilterMode_Linear,
        .minFilter = desc->min_filter ? desc->min_filter : WGPUFilterMode_Linear,
        .mipmapFilter = desc->mipmap_filter == WGPUMipmapFilterMode_Nearest || desc->no_mipmaps
                            ? WGPUMipmapFilterMode_Nearest
                            : WGPUMipmapFilterMode_Linear,
        /* Not zero, which would never choose the minifying filter. */
        .lodMaxClamp = desc->no_mipmaps ? 0.25F : 32,
        .maxAnisotropy = linear && !desc->no_mipmaps && desc->anisotropy ? desc->anisotropy : 1,
    };
    return wgpuDeviceCreateSampler(engine->device, &sampler);
}

WGPUShaderModule unlost_engine_create_shader(unlost_engine *engine, const char *label,
                                             const char *wgsl, unlost_error *error)
{
    if (!engine->callback_depth && !ul_device_is_here(engine))
        ul_engine_await_device(engine, NULL);
    WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                   .code = UNLOST_STRING(wgsl ? wgsl : "")};
    ul_catch_begin(engine);
    WGPUShaderModule module = wgpuDeviceCreateShaderModule(
        engine->device,
        &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain, .label = UNLOST_STRING(label)});
    if (ul_catch_end(engine, label ? label : "shader", UNLOST_ERROR_BAD_DATA, error) == UNLOST_OK)
        return module;
    wgpuShaderModuleRelease(module);
    return NULL;
}
