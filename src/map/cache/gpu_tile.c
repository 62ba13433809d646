#include "map/cache/gpu_tile.h"

static unlost_status supply(unlost_reload *reload, void *userdata)
{
    const ul_content *content = userdata;
    return unlost_supply(reload, 0, 0, content->bytes.data, content->bytes.size);
}

static void release(void *userdata)
{
    ul_content_release(userdata);
}

WGPUBindGroup ul_bind_texture(unlost_engine *engine, WGPUBindGroupLayout layout,
                              WGPUTexture texture)
{
    WGPUTextureView view = wgpuTextureCreateView(texture, NULL);
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        unlost_engine_device(engine),
        &(WGPUBindGroupDescriptor){.layout = layout,
                                   .entryCount = 1,
                                   .entries = &(WGPUBindGroupEntry){.textureView = view}});
    wgpuTextureViewRelease(view);
    return group;
}

unlost_status ul_gpu_tile_create(ul_gpu_tile *tile, unlost_engine *engine,
                                 WGPUBindGroupLayout layout, const ul_decoded *decoded,
                                 bool transient, unlost_error *error)
{
    const unlost_bytes bytes = decoded->content->bytes;
    const WGPUExtent3D size = {decoded->form.width, decoded->form.height, 1};
    const unlost_retention_desc retention =
        transient
            ? (unlost_retention_desc){.retention = UNLOST_RETAIN_TRANSIENT}
            : (unlost_retention_desc){UNLOST_RETAIN_SOURCE, supply, release, decoded->content};
    *tile = (ul_gpu_tile){0};
    if (size.width > 0) {
        const WGPUTextureDescriptor desc = {.label = UNLOST_STRING("map tile"),
                                            .usage = WGPUTextureUsage_TextureBinding |
                                                     WGPUTextureUsage_CopyDst,
                                            .dimension = WGPUTextureDimension_2D,
                                            .size = size,
                                            .format = WGPUTextureFormat_RGBA8Unorm,
                                            .mipLevelCount = 1,
                                            .sampleCount = 1};
        tile->texture =
            unlost_kind_create_texture(engine, UNLOST_KIND_MAP, &desc, &retention, error);
    } else {
        const WGPUBufferDescriptor desc = {.label = UNLOST_STRING("map tile"),
                                           .usage =
                                               WGPUBufferUsage_Vertex | WGPUBufferUsage_CopyDst,
                                           .size = bytes.size};
        tile->vertices =
            unlost_kind_create_buffer(engine, UNLOST_KIND_MAP, &desc, &retention, error);
    }
    if (!ul_gpu_tile_exists(tile))
        return error->status;
    if (!transient)
        ul_content_retain(decoded->content);

    WGPUQueue queue = unlost_engine_queue(engine);
    if (tile->vertices) {
        wgpuQueueWriteBuffer(queue, tile->vertices, 0, bytes.data, bytes.size);
        return UNLOST_OK;
    }
    wgpuQueueWriteTexture(
        queue,
        &(WGPUTexelCopyTextureInfo){.texture = tile->texture, .aspect = WGPUTextureAspect_All},
        bytes.data, bytes.size,
        &(WGPUTexelCopyBufferLayout){.bytesPerRow = size.width * 4, .rowsPerImage = size.height},
        &size);
    tile->group = ul_bind_texture(engine, layout, tile->texture);
    return UNLOST_OK;
}

void ul_gpu_tile_release(ul_gpu_tile *tile, unlost_engine *engine)
{
    if (tile->group)
        wgpuBindGroupRelease(tile->group);
    unlost_kind_release_texture(engine, tile->texture);
    unlost_kind_release_buffer(engine, tile->vertices);
    *tile = (ul_gpu_tile){0};
}
