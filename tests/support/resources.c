#include "support/gpu.h"

#include "support/test.h"

enum {
    ROW_ALIGNMENT = 256
};

WGPUBuffer test_buffer(test_gpu *gpu, WGPUBufferUsage usage, size_t size, const void *data)
{
    const WGPUBufferDescriptor descriptor = {
        .usage = usage, .size = size, .mappedAtCreation = data != NULL};
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(gpu->device, &descriptor);
    if (data) {
        void *mapped = wgpuBufferGetMappedRange(buffer, 0, size);
        if (mapped)
            memcpy(mapped, data, size);
        wgpuBufferUnmap(buffer);
        assert_true(mapped || gpu->lost_calls > 0);
    }
    return buffer;
}

WGPUTexture test_texture(test_gpu *gpu, WGPUTextureFormat format, WGPUTextureUsage usage,
                         uint32_t width, uint32_t height, uint32_t samples)
{
    const WGPUTextureDescriptor descriptor = {
        .usage = usage,
        .dimension = WGPUTextureDimension_2D,
        .size = {width, height, 1},
        .format = format,
        .mipLevelCount = 1,
        .sampleCount = samples,
    };
    return wgpuDeviceCreateTexture(gpu->device, &descriptor);
}

bool test_map(test_gpu *gpu, WGPUBuffer buffer, WGPUMapMode mode)
{
    test_answer answer;
    test_map_async(buffer, mode, &answer);
    test_await(gpu, &answer);
    assert_int_equal(answer.calls, 1);
    return answer.status == WGPUMapAsyncStatus_Success;
}

static bool read_rows(test_gpu *gpu, WGPUBuffer buffer, char *out, size_t rows, size_t row_bytes,
                      size_t pitch)
{
    if (!test_map(gpu, buffer, WGPUMapMode_Read))
        return false;
    const char *mapped = wgpuBufferGetConstMappedRange(buffer, 0, rows * pitch);
    for (size_t row = 0; mapped && row < rows; row++)
        memcpy(out + (row * row_bytes), mapped + (row * pitch), row_bytes);
    wgpuBufferUnmap(buffer);
    return mapped != NULL;
}

bool test_read_mappable(test_gpu *gpu, WGPUBuffer buffer, void *out, size_t size)
{
    return read_rows(gpu, buffer, out, 1, size, size);
}

bool test_read_buffer(test_gpu *gpu, WGPUBuffer buffer, void *out, size_t size)
{
    WGPUBuffer staging =
        test_buffer(gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, size, NULL);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, staging, 0, size);
    test_submit(gpu, encoder);
    const bool read = test_read_mappable(gpu, staging, out, size);
    wgpuBufferRelease(staging);
    return read;
}

bool test_read_texture(test_gpu *gpu, WGPUTexture texture, uint32_t texel_bytes, void *out)
{
    const WGPUExtent3D size = {wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture), 1};
    const uint32_t row_bytes = size.width * texel_bytes;
    const uint32_t pitch = (row_bytes + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
    WGPUBuffer staging = test_buffer(gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                     (size_t)pitch * size.height, NULL);
    const WGPUTexelCopyTextureInfo from = {.texture = texture, .aspect = WGPUTextureAspect_All};
    const WGPUTexelCopyBufferInfo to = {
        .layout = {.bytesPerRow = pitch, .rowsPerImage = size.height}, .buffer = staging};
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &size);
    test_submit(gpu, encoder);
    const bool read = read_rows(gpu, staging, out, size.height, row_bytes, pitch);
    wgpuBufferRelease(staging);
    return read;
}
