/* Every difference between the headers of wgpu-native 27, 29 and Dawn that the tests meet. */
#pragma once

#include <string.h>
#include <webgpu.h>
#include <wgpu.h>

#ifdef WGPU_PASS_TIMESTAMP_WRITES_INIT /* The stable header. */

#define TEST_ABI 29 /* Dawn has this header too. */
#ifdef TEST_ON_DAWN
#define TEST_FAIL_NEXT_ALLOCATION "oom=1"
#define TEST_FEATURE_PUSH_CONSTANTS WGPUFeatureName_CoreFeaturesAndLimits
#define TEST_FEATURE_MORE_FORMATS WGPUFeatureName_Unorm16TextureFormats
#define TEST_FEATURE_MAPPABLE_STORAGE WGPUFeatureName_BufferMapExtendedUsages
#else
#define TEST_FAIL_NEXT_ALLOCATION "oom=1,2" /* This backend tries twice. */
#define TEST_FEATURE_PUSH_CONSTANTS ((WGPUFeatureName)WGPUNativeFeature_Immediates)
#endif
/* The parameters of a work-done callback. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared. */
#define TEST_WORK_DONE_PARAMETERS(status, first, second)                                           \
    __attribute__((unused)) WGPUQueueWorkDoneStatus status,                                        \
        __attribute__((unused)) WGPUStringView message, void *first,                               \
        __attribute__((unused)) void *second
/* NOLINTEND(bugprone-macro-parentheses) */
#define TEST_COMPUTE_PUSH(pass, offset, data, size)                                                \
    wgpuComputePassEncoderSetImmediates(pass, offset, data, size)
#define TEST_RENDER_PUSH(pass, stages, offset, data, size)                                         \
    wgpuRenderPassEncoderSetImmediates(pass, offset, data, size)
#define TEST_BUNDLE_PUSH(bundle, stages, offset, data, size)                                       \
    wgpuRenderBundleEncoderSetImmediates(bundle, offset, data, size)

typedef WGPUPassTimestampWrites test_compute_timestamps;
typedef WGPUPassTimestampWrites test_render_timestamps;

/* The limits of a device request, all undefined but the size of push constants. */
#define TEST_LIMITS(name, push_bytes)                                                              \
    WGPULimits name = test_undefined_limits();                                                     \
    (name).maxImmediateSize = (push_bytes)

/* A pipeline layout's descriptor with push constants and nothing else. */
#define TEST_PUSH_LAYOUT(name, push_stages, push_bytes)                                            \
    WGPUPipelineLayoutDescriptor name = {.immediateSize = (push_bytes)}

static inline void test_enable_timed_waits(WGPUInstanceDescriptor *descriptor)
{
    static const WGPUInstanceFeatureName feature = WGPUInstanceFeatureName_TimedWaitAny;
    descriptor->requiredFeatureCount = 1;
    descriptor->requiredFeatures = &feature;
}

#else

#define TEST_ABI 27
#define TEST_FAIL_NEXT_ALLOCATION "oom=1"
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared. */
#define TEST_WORK_DONE_PARAMETERS(status, first, second)                                           \
    __attribute__((unused)) WGPUQueueWorkDoneStatus status, void *first,                           \
        __attribute__((unused)) void *second
/* NOLINTEND(bugprone-macro-parentheses) */
#define TEST_FEATURE_PUSH_CONSTANTS ((WGPUFeatureName)WGPUNativeFeature_PushConstants)
#define TEST_COMPUTE_PUSH(pass, offset, data, size)                                                \
    wgpuComputePassEncoderSetPushConstants(pass, offset, size, data)
#define TEST_RENDER_PUSH(pass, stages, offset, data, size)                                         \
    wgpuRenderPassEncoderSetPushConstants(pass, stages, offset, size, data)
#define TEST_BUNDLE_PUSH(bundle, stages, offset, data, size)                                       \
    wgpuRenderBundleEncoderSetPushConstants(bundle, stages, offset, size, data)

typedef WGPUComputePassTimestampWrites test_compute_timestamps;
typedef WGPURenderPassTimestampWrites test_render_timestamps;

#define TEST_LIMITS(name, push_bytes)                                                              \
    WGPUNativeLimits name##_native = {.chain.sType = (WGPUSType)WGPUSType_NativeLimits,            \
                                      .maxPushConstantSize = (push_bytes),                         \
                                      .maxNonSamplerBindings = WGPU_LIMIT_U32_UNDEFINED};          \
    WGPULimits name = test_undefined_limits();                                                     \
    (name).nextInChain = &name##_native.chain

#define TEST_PUSH_LAYOUT(name, push_stages, push_bytes)                                            \
    WGPUPushConstantRange name##_range = {.stages = (push_stages), .end = (push_bytes)};           \
    WGPUPipelineLayoutExtras name##_extras = {.chain.sType =                                       \
                                                  (WGPUSType)WGPUSType_PipelineLayoutExtras,       \
                                              .pushConstantRangeCount = 1,                         \
                                              .pushConstantRanges = &name##_range};                \
    WGPUPipelineLayoutDescriptor name = {.nextInChain = &name##_extras.chain}

static inline void test_enable_timed_waits(WGPUInstanceDescriptor *descriptor)
{
    descriptor->features.timedWaitAnyEnable = 1;
}

#endif

#ifdef TEST_ON_DAWN
/* It makes a new swapchain itself, and gives up if that is outdated too. */
#define TEST_OUTDATED_FRAME WGPUSurfaceGetCurrentTextureStatus_Lost
#define TEST_INSTANCES_AT_FIRST 1 /* That a recovery makes for its first attempt. */
#define TEST_WAIT_FOR_IDLE "vkQueueWaitIdle"
#define TEST_MULTI_DRAW(pass, arguments, count)                                                    \
    wgpuRenderPassEncoderMultiDrawIndirect(pass, arguments, 0, count, NULL, 0)
#define TEST_MULTI_DRAW_COUNTED(pass, arguments, most, count_offset)                               \
    wgpuRenderPassEncoderMultiDrawIndirect(pass, arguments, 0, most, arguments, count_offset)
#else
#define TEST_OUTDATED_FRAME WGPUSurfaceGetCurrentTextureStatus_Outdated
#define TEST_INSTANCES_AT_FIRST 0
#define TEST_WAIT_FOR_IDLE "vkDeviceWaitIdle"
#define TEST_MULTI_DRAW(pass, arguments, count)                                                    \
    wgpuRenderPassEncoderMultiDrawIndirect(pass, arguments, 0, count)
#define TEST_MULTI_DRAW_COUNTED(pass, arguments, most, count_offset)                               \
    wgpuRenderPassEncoderMultiDrawIndirectCount(pass, arguments, 0, arguments, count_offset, most)
#define TEST_FEATURE_MORE_FORMATS                                                                  \
    ((WGPUFeatureName)WGPUNativeFeature_TextureAdapterSpecificFormatFeatures)
#define TEST_FEATURE_MAPPABLE_STORAGE ((WGPUFeatureName)WGPUNativeFeature_MappablePrimaryBuffers)
#endif

/* Limits that ask for nothing beyond the defaults. */
static inline WGPULimits test_undefined_limits(void)
{
    WGPULimits limits;
    memset(&limits, 0xff, sizeof limits);
    limits.nextInChain = NULL;
    return limits;
}
