/* What each writing command reads, writes and overwrites. It runs before the backend has validated
 * the command; if that fails, the answers here are never used. */
#include "generated/commands.h"
#include "layer/objects/buffer.h"
#include "layer/objects/query_set.h"
#include "layer/objects/view.h"

enum {
    CLEARS = UL_WRITES | UL_OVERWRITES,
    ZEROES = CLEARS | UL_ZEROES
};

/* `touched` bytes, which lie within `box`. */
static void use_bytes(ul_recording *recording, WGPUBuffer handle, ul_box box, uint64_t touched,
                      uint8_t access)
{
    ul_buffer *buffer = ul_as_buffer(handle);
    ul_use use = buffer->read_whole;
    bool covers = access & UL_WRITES && touched == buffer->size;
    use.access = covers ? access | UL_OVERWRITES : access & ~UL_ZEROES;
    recording->fills_readable |= access & UL_WRITES && buffer->resource.readable;
    ul_step_add_box_use(recording, use, &box);
}

static void copy_bytes(ul_recording *recording, WGPUBuffer handle, ul_box box, uint64_t touched,
                       uint8_t access)
{
    WGPUBufferUsage needed = access & UL_WRITES ? WGPUBufferUsage_CopyDst : WGPUBufferUsage_CopySrc;
    recording->masked |= !(ul_as_buffer(handle)->usage & needed);
    use_bytes(recording, handle, box, touched, access);
}

static void copy_rows(ul_recording *recording, const WGPUTexelCopyBufferInfo *place, ul_shape shape,
                      uint8_t access)
{
    const WGPUTexelCopyBufferLayout *layout = &place->layout;
    uint64_t touched = ul_shape_bytes(shape);
    /* A stride that is left undefined is multiplied by zero. */
    uint64_t rows_before_last = (uint64_t)(shape.depth - 1) * layout->rowsPerImage + shape.rows - 1;
    ul_box box = touched ? ul_byte_range(layout->offset,
                                         rows_before_last * layout->bytesPerRow + shape.row_bytes)
                         : ul_byte_range(0, ul_as_buffer(place->buffer)->size); /* Or not known. */
    copy_bytes(recording, place->buffer, box, touched, access);
}

/* Returns the shape of what is copied. */
static ul_shape copy_texels(ul_recording *recording, const WGPUTexelCopyTextureInfo *place,
                            const WGPUExtent3D *size, uint8_t access)
{
    ul_resource *texture = ul_as_resource(place->texture);
    recording->masked |= ul_texture_masks(texture, access & UL_WRITES ? WGPUTextureUsage_CopyDst
                                                                      : WGPUTextureUsage_CopySrc);
    ul_box box;
    if (!ul_texture_box(place, size, &box)) {
        /* Even a copy of nothing needs the texture to be there. */
        ul_step_add_use(recording, (ul_use){.resource = texture, .access = UL_READS});
        return (ul_shape){0};
    }
    ul_use use = ul_box_use(texture, &box, access);
    use.planes = ul_format_planes(&texture->format, place->aspect);
    if (use.planes == 1U << box.plane)
        ul_step_add_box_use(recording, use, &box);
    else
        ul_step_add_use(recording, use);
    return box.shape;
}

void ul_analyse_CommandEncoderClearBuffer(ul_recording *recording,
                                          ul_CommandEncoderClearBuffer *command)
{
    uint64_t size = command->size == WGPU_WHOLE_SIZE
                        ? ul_as_buffer(command->buffer)->size - command->offset
                        : command->size;
    ul_step_begin(recording);
    copy_bytes(recording, command->buffer, ul_byte_range(command->offset, size), size,
               UL_WRITES | UL_ZEROES);
    ul_step_end(recording);
}

void ul_analyse_CommandEncoderCopyBufferToBuffer(ul_recording *recording,
                                                 ul_CommandEncoderCopyBufferToBuffer *command)
{
    ul_step_begin(recording);
    uint64_t size = command->size == WGPU_WHOLE_SIZE
                        ? ul_as_buffer(command->source)->size - command->sourceOffset
                        : command->size;
    copy_bytes(recording, command->source, ul_byte_range(command->sourceOffset, size), size,
               UL_READS);
    copy_bytes(recording, command->destination, ul_byte_range(command->destinationOffset, size),
               size, UL_WRITES);
    ul_step_end(recording);
}

void ul_analyse_CommandEncoderCopyBufferToTexture(ul_recording *recording,
                                                  ul_CommandEncoderCopyBufferToTexture *command)
{
    ul_step_begin(recording);
    ul_shape shape = copy_texels(recording, command->destination, command->copySize, UL_WRITES);
    copy_rows(recording, command->source, shape, UL_READS);
    ul_step_end(recording);
}

void ul_analyse_CommandEncoderCopyTextureToBuffer(ul_recording *recording,
                                                  ul_CommandEncoderCopyTextureToBuffer *command)
{
    ul_step_begin(recording);
    ul_shape shape = copy_texels(recording, command->source, command->copySize, UL_READS);
    copy_rows(recording, command->destination, shape, UL_WRITES);
    ul_step_end(recording);
}

void ul_analyse_CommandEncoderCopyTextureToTexture(ul_recording *recording,
                                                   ul_CommandEncoderCopyTextureToTexture *command)
{
    ul_step_begin(recording);
    copy_texels(recording, command->source, command->copySize, UL_READS);
    copy_texels(recording, command->destination, command->copySize, UL_WRITES);
    ul_step_end(recording);
}

void ul_analyse_unknown_use(ul_recording *recording, WGPUBuffer buffer)
{
    ul_use use = ul_as_buffer(buffer)->read_whole;
    use.access = UL_READS | UL_WRITES;
    ul_step_begin(recording);
    ul_step_add_use(recording, use);
    ul_step_end(recording);
}

#ifdef UL_HAS_CommandEncoderWriteBuffer
void ul_analyse_CommandEncoderWriteBuffer(ul_recording *recording,
                                          ul_CommandEncoderWriteBuffer *command)
{
    ul_step_begin(recording);
    copy_bytes(recording, command->buffer, ul_byte_range(command->bufferOffset, command->size),
               command->size, UL_WRITES);
    ul_step_end(recording);
}
#endif

#ifdef UL_HAS_CommandEncoderClearTexture
void ul_analyse_CommandEncoderClearTexture(ul_recording *recording,
                                           ul_CommandEncoderClearTexture *command)
{
    WGPUTextureViewDescriptor as_view = UL_WHOLE_VIEW;
    if (command->range) {
        as_view.baseMipLevel = command->range->baseMipLevel;
        as_view.mipLevelCount = command->range->mipLevelCount;
        as_view.baseArrayLayer = command->range->baseArrayLayer;
        as_view.arrayLayerCount = command->range->arrayLayerCount;
        as_view.aspect = command->range->aspect;
    }
    ul_use use = ul_view_range(ul_as_resource(command->texture), &as_view);
    use.access = ZEROES;
    ul_step_begin(recording);
    ul_step_add_use(recording, use);
    ul_step_end(recording);
}
#endif

static void write_query(ul_recording *recording, WGPUQuerySet set, uint32_t index)
{
    if (set && index != WGPU_QUERY_SET_INDEX_UNDEFINED)
        ul_step_add_use(recording, ul_query_use(ul_as_query_set(set), index, 1, UL_WRITES));
}

void ul_analyse_CommandEncoderResolveQuerySet(ul_recording *recording,
                                              ul_CommandEncoderResolveQuerySet *command)
{
    ul_query_set *set = ul_as_query_set(command->querySet);
    ul_step_begin(recording);
    ul_step_add_use(recording,
                    ul_query_use(set, command->firstQuery, command->queryCount, UL_READS));
    uint64_t size = command->queryCount * set->resource.width;
    use_bytes(recording, command->destination, ul_byte_range(command->destinationOffset, size),
              size, UL_WRITES);
    ul_step_end(recording);
}

void ul_analyse_CommandEncoderWriteTimestamp(ul_recording *recording,
                                             ul_CommandEncoderWriteTimestamp *command)
{
    ul_step_begin(recording);
    write_query(recording, command->querySet, command->queryIndex);
    ul_step_end(recording);
}

#define WRITES_A_QUERY(name)                                                                       \
    void ul_analyse_##name(ul_recording *recording, ul_##name *command)                            \
    {                                                                                              \
        write_query(recording, command->querySet, command->queryIndex);                            \
    }

#ifdef UL_HAS_ComputePassEncoderBeginPipelineStatisticsQuery
WRITES_A_QUERY(ComputePassEncoderBeginPipelineStatisticsQuery)
WRITES_A_QUERY(RenderPassEncoderBeginPipelineStatisticsQuery)
#endif
#ifdef UL_HAS_ComputePassEncoderWriteTimestamp
WRITES_A_QUERY(ComputePassEncoderWriteTimestamp)
WRITES_A_QUERY(RenderPassEncoderWriteTimestamp)
#endif

void ul_analyse_RenderPassEncoderBeginOcclusionQuery(
    ul_recording *recording, ul_RenderPassEncoderBeginOcclusionQuery *command)
{
    write_query(recording, (WGPUQuerySet)recording->occlusion_set, command->queryIndex);
}

static void begin_pass(ul_recording *recording, WGPUStringView label)
{
    ul_step_begin(recording);
    if (!ul_text_length(recording->name))
        recording->name = label;
}

/* A macro, since the two kinds of pass have a struct each in the older header. */
#define WRITE_TIMESTAMPS(recording, writes)                                                        \
    do {                                                                                           \
        if (writes) {                                                                              \
            write_query(recording, (writes)->querySet, (writes)->beginningOfPassWriteIndex);       \
            write_query(recording, (writes)->querySet, (writes)->endOfPassWriteIndex);             \
        }                                                                                          \
    } while (0)

void ul_analyse_CommandEncoderBeginComputePass(ul_recording *recording,
                                               ul_CommandEncoderBeginComputePass *command)
{
    const WGPUComputePassDescriptor *pass = command->descriptor;
    begin_pass(recording, pass ? pass->label : (WGPUStringView){0});
    if (pass)
        WRITE_TIMESTAMPS(recording, pass->timestampWrites);
}

static uint8_t attachment_access(WGPULoadOp load, WGPUStoreOp store)
{
    uint8_t access = load == WGPULoadOp_Clear ? CLEARS : UL_READS | UL_WRITES;
    return store == WGPUStoreOp_Discard ? access | ZEROES : access;
}

static void attach(ul_recording *recording, WGPUTextureView view, WGPUTextureAspect aspect,
                   uint8_t access)
{
    if (!view)
        return;
    ul_use use = ul_as_view(view)->range;
    recording->masked |= ul_texture_masks(use.resource, WGPUTextureUsage_RenderAttachment);
    recording->discards |= access & UL_ZEROES;
    use.planes &= ul_format_planes(&use.resource->format, aspect);
    /* A pass draws to one slice of a 3D texture, and so to part of a cell. */
    use.access = use.resource->depth > 1 ? UL_READS | UL_WRITES : access;
    ul_step_add_use(recording, use);
}

void ul_analyse_CommandEncoderBeginRenderPass(ul_recording *recording,
                                              ul_CommandEncoderBeginRenderPass *command)
{
    const WGPURenderPassDescriptor *pass = command->descriptor;
    begin_pass(recording, pass->label);
    recording->occlusion_set = ul_as_query_set(pass->occlusionQuerySet);
    WRITE_TIMESTAMPS(recording, pass->timestampWrites);

    for (size_t i = 0; i < pass->colorAttachmentCount; i++) {
        const WGPURenderPassColorAttachment *colour = &pass->colorAttachments[i];
        attach(recording, colour->view, WGPUTextureAspect_All,
               attachment_access(colour->loadOp, colour->storeOp));
        /* The one further way to load, an extension, starts from the resolved image. */
        bool expands = colour->loadOp > WGPULoadOp_Clear;
        if (colour->view)
            attach(recording, colour->resolveTarget, WGPUTextureAspect_All,
                   expands ? UL_READS | UL_WRITES : CLEARS);
    }
    const WGPURenderPassDepthStencilAttachment *both = pass->depthStencilAttachment;
    if (both) {
        attach(recording, both->view, WGPUTextureAspect_DepthOnly,
               both->depthReadOnly ? UL_READS
                                   : attachment_access(both->depthLoadOp, both->depthStoreOp));
        attach(recording, both->view, WGPUTextureAspect_StencilOnly,
               both->stencilReadOnly
                   ? UL_READS
                   : attachment_access(both->stencilLoadOp, both->stencilStoreOp));
    }
}

void ul_analyse_ComputePassEncoderEnd(ul_recording *recording, ul_ComputePassEncoderEnd *command)
{
    (void)command;
    ul_step_end(recording);
}

void ul_analyse_RenderPassEncoderEnd(ul_recording *recording, ul_RenderPassEncoderEnd *command)
{
    (void)command;
    ul_step_end(recording);
}
