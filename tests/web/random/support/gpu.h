/* What tests/random takes from tests/support and wgpu.h, for a browser. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <webgpu/webgpu.h>

#define TEST_TEXT(text) ((WGPUStringView){(text), WGPU_STRLEN})
#define TEST_COUNT(array) (sizeof(array) / sizeof *(array))
#define TEST_UNUSED __attribute__((unused))
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared. */
#define TEST_WORK_DONE_PARAMETERS(status, first, second)                                           \
    WGPUQueueWorkDoneStatus status, TEST_UNUSED WGPUStringView message, void *first, void *second
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct test_gpu {
    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;
} test_gpu;

typedef struct test_answer {
    unsigned calls;
    int status;
} test_answer;

void test_copy_text(char *to, size_t size, WGPUStringView text);
void test_fill(void *bytes, size_t size, uint32_t seed);
void test_gpu_open(test_gpu *gpu, const WGPUDeviceDescriptor *wanted);
void test_gpu_close(test_gpu *gpu);
WGPUBuffer test_buffer(test_gpu *gpu, WGPUBufferUsage usage, size_t size, const void *data);
WGPUShaderModule test_shader(test_gpu *gpu, const char *wgsl);
WGPUComputePipeline test_compute_pipeline(test_gpu *gpu, const char *wgsl);
WGPUBindGroup test_bind_buffers(test_gpu *gpu, WGPUComputePipeline pipeline, size_t count,
                                const WGPUBuffer *buffers);
void test_dispatch(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline, WGPUBindGroup group,
                   uint32_t workgroups);
void test_submit(test_gpu *gpu, WGPUCommandEncoder encoder);
bool test_read_mappable(test_gpu *gpu, WGPUBuffer buffer, void *out, size_t size);
void test_await(WGPUFuture future);
/* For the page to call. */
void run_seed(uint32_t seed);

typedef uint64_t WGPUSubmissionIndex;
#define TEST_FEATURE_MORE_FORMATS WGPUFeatureName_CoreFeaturesAndLimits
WGPUSubmissionIndex wgpuQueueSubmitForIndex(WGPUQueue queue, size_t count,
                                            const WGPUCommandBuffer *commands);
WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait, const WGPUSubmissionIndex *index);

/* The programs count on a map's callback by the time that it is aborted, or the queue is idle. */
void test_map(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
              WGPUBufferMapCallbackInfo info);
void test_end_maps(WGPUBuffer buffer, void (*how)(WGPUBuffer));
WGPUTexture test_create_texture(WGPUDevice device, const WGPUTextureDescriptor *descriptor);
#ifndef TEST_PLAIN_CALLS
#define wgpuBufferMapAsync test_map
#define wgpuBufferUnmap(buffer) test_end_maps(buffer, wgpuBufferUnmap)
#define wgpuBufferDestroy(buffer) test_end_maps(buffer, wgpuBufferDestroy)
#define wgpuBufferRelease(buffer) test_end_maps(buffer, wgpuBufferRelease)

/* SwiftShader samples cubes and compressed textures from copies that it derives. After a loss,
 * seeds 4 and 30 got other values from them, though every byte that could be read was the same. So
 * cubes are not filtered here, and compressed textures not bound. */
#define WGPUFilterMode_Linear WGPUFilterMode_Nearest
#define wgpuDeviceCreateTexture test_create_texture
#endif
