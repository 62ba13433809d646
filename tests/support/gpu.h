/* A device, and short ways to make and read resources. All of it is plain webgpu.h. */
#pragma once

#include <stdatomic.h>

#include "support/route.h"

#define TEST_TEXT(text) ((WGPUStringView){(text), WGPU_STRLEN})

typedef struct test_gpu {
    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;

    atomic_uint errors; /* Uncaptured ones. */
    WGPUErrorType error_type;
    char error[1024]; /* The latest. */

    atomic_uint lost_calls;
    WGPUDeviceLostReason lost_reason;
    char lost_message[1024];
} test_gpu;

/* Copies as much of `text` as fits. */
void test_copy_text(char *to, size_t size, WGPUStringView text);

/* An instance with the Vulkan backend alone; `descriptor` may be NULL. */
WGPUInstance test_instance(const WGPUInstanceDescriptor *descriptor);

/* Opens a device of its own instance. `wanted`, unless NULL, gives features and limits, and may
 * replace the callbacks that fill `gpu`. `gpu` must not move until it is closed. */
void test_gpu_open(test_gpu *gpu, const WGPUDeviceDescriptor *wanted);
/* The same on `instance`, whose reference it takes over. False, with nothing held, if `instance`
 * is NULL or a request fails. */
bool test_gpu_open_on(test_gpu *gpu, WGPUInstance instance, const WGPUDeviceDescriptor *wanted);
void test_gpu_close(test_gpu *gpu);

/* Skips the running test, visibly, unless the first adapter is a software one. Call it before the
 * test holds anything. */
void test_needs_software_adapter(void);

/* `data`, unless NULL, is written through a mapping at creation. */
WGPUBuffer test_buffer(test_gpu *gpu, WGPUBufferUsage usage, size_t size, const void *data);
WGPUTexture test_texture(test_gpu *gpu, WGPUTextureFormat format, WGPUTextureUsage usage,
                         uint32_t width, uint32_t height, uint32_t samples);
WGPUShaderModule test_shader(test_gpu *gpu, const char *wgsl);
/* The shader's `main`, with an automatic layout. */
WGPUComputePipeline test_compute_pipeline(test_gpu *gpu, const char *wgsl);
/* Group 0 of `pipeline`, with whole buffers at bindings 0, 1 and so on. */
WGPUBindGroup test_bind_buffers(test_gpu *gpu, WGPUComputePipeline pipeline, size_t count,
                                const WGPUBuffer *buffers);

/* Records a pass of one dispatch. */
void test_dispatch(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline, WGPUBindGroup group,
                   uint32_t workgroups);
/* Finishes, submits and releases `encoder`. */
void test_submit(test_gpu *gpu, WGPUCommandEncoder encoder);

/* What a callback said, and how often. */
typedef struct test_answer {
    atomic_uint calls;
    int status;
    WGPUErrorType error_type; /* Of an error scope. */
} test_answer;

WGPUFuture test_map_async(WGPUBuffer buffer, WGPUMapMode mode, test_answer *answer);
WGPUFuture test_work_done(test_gpu *gpu, test_answer *answer);
WGPUFuture test_pop_error_scope(test_gpu *gpu, test_answer *answer);
/* Polls until the callback has run. */
void test_await(test_gpu *gpu, const test_answer *answer);

/* Each waits, and returns false if the map fails. */
bool test_map(test_gpu *gpu, WGPUBuffer buffer, WGPUMapMode mode);
bool test_read_mappable(test_gpu *gpu, WGPUBuffer buffer, void *out, size_t size);
bool test_read_buffer(test_gpu *gpu, WGPUBuffer buffer, void *out, size_t size);
/* The first mip and layer of an uncompressed texture, with no padding between rows. */
bool test_read_texture(test_gpu *gpu, WGPUTexture texture, uint32_t texel_bytes, void *out);
