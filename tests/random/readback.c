/* Reads all of a resource that its usage lets a program read: by a map, a copy or a shader. */
#include <inttypes.h>
#include <stdlib.h>

#include "steps.h"

enum {
    MAX_PARTS = 8
};

/* Staging buffers, each of which gets one part of a resource. */
typedef struct readback {
    recording *encoder;
    WGPUBuffer staging[MAX_PARTS];
    char names[MAX_PARTS][64];
    size_t sizes[MAX_PARTS];
    unsigned count;
} readback;

static WGPUBuffer add_part(program *p, readback *rb, const resource *r, const char *part,
                           unsigned number, size_t size)
{
    const unsigned i = rb->count++;
    snprintf(rb->names[i], sizeof rb->names[i], "%s %s %u", NAME(r), part, number);
    say(p, "%s copies %s to new staging", NAME(rb->encoder), rb->names[i]);
    rb->sizes[i] = size;
    rb->staging[i] =
        test_buffer(&p->gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, size, NULL);
    rb->encoder->uses |= BIT(r);
    return rb->staging[i];
}

static void copy_out(program *p, readback *rb, const resource *r, WGPUBuffer from, size_t size)
{
    WGPUBuffer to = add_part(p, rb, r, from == HANDLE(r) ? "part" : "digest", rb->count, size);
    wgpuCommandEncoderCopyBufferToBuffer(HANDLE(rb->encoder), from, 0, to, 0, size);
}

static void digest(program *p, readback *rb, resource *r, binding source)
{
    const pipeline *pipe = find_pipeline(
        p, (pipeline_shape){.source = source, .sink = WRITES_BUFFER, .for_reading = true});
    group *input = group_of_whole(p, pipe, 0, r);
    group *output = group_of_whole(p, pipe, 1, &p->digests->base);
    say(p, "%s ClearBuffer %s", NAME(rb->encoder), NAME(p->digests));
    wgpuCommandEncoderClearBuffer(HANDLE(rb->encoder), HANDLE(p->digests), 0, WGPU_WHOLE_SIZE);
    object *pass = begin_compute_pass(p, rb->encoder);
    set_compute_state(p, rb->encoder, pass, pipe, input, output);
    dispatch(p, pass, 1);
    end_compute_pass(p, pass);
    copy_out(p, rb, r, HANDLE(p->digests), p->digests->size);
    release(p, input);
    release(p, output);
}

static void read_buffer(program *p, readback *rb, buffer *b)
{
    const WGPUBufferUsage usage = b->base.usage;
    if (b->size < 4)
        return;
    if (usage & WGPUBufferUsage_CopySrc) {
        copy_out(p, rb, &b->base, HANDLE(b), b->size / 4 * 4);
        b->base.initialised = true;
    } else if (usage & WGPUBufferUsage_Storage) {
        digest(p, rb, &b->base, READS_BUFFER);
    } else if ((usage & WGPUBufferUsage_Uniform) && b->size >= 16) {
        digest(p, rb, &b->base, READS_UNIFORM);
    }
}

static void copy_aspect(program *p, readback *rb, texture *t, WGPUTextureAspect aspect)
{
    const bool stencil = aspect == WGPUTextureAspect_StencilOnly;
    const uint32_t block = block_side(t->format);
    for (uint32_t mip = 0; mip < t->mips; mip++) {
        const WGPUExtent3D size = mip_size(t, mip);
        const uint32_t row = size.width / block * (stencil ? 1 : t->format->bytes);
        const WGPUTexelCopyBufferLayout layout = {
            .bytesPerRow = (row + OFFSET_ALIGNMENT - 1) / OFFSET_ALIGNMENT * OFFSET_ALIGNMENT,
            .rowsPerImage = size.height / block};
        const size_t bytes =
            (size_t)layout.bytesPerRow * layout.rowsPerImage * size.depthOrArrayLayers;
        const WGPUTexelCopyTextureInfo from = {
            .texture = HANDLE(t), .mipLevel = mip, .aspect = aspect};
        const WGPUTexelCopyBufferInfo to = {
            layout, add_part(p, rb, &t->base, stencil ? "stencil mip" : "mip", mip, bytes)};
        wgpuCommandEncoderCopyTextureToBuffer(HANDLE(rb->encoder), &from, &to, &size);
    }
}

static void read_texture(program *p, readback *rb, texture *t)
{
    const unsigned traits = t->format->traits;
    const bool many = t->samples > 1;
    const bool copies = (t->base.usage & WGPUTextureUsage_CopySrc) && !many;
    const bool binds = t->base.usage & WGPUTextureUsage_TextureBinding;

    if (copies && t->format->bytes)
        copy_aspect(p, rb, t, traits & DEPTH ? WGPUTextureAspect_DepthOnly : WGPUTextureAspect_All);
    else if (binds && (traits & DEPTH))
        digest(p, rb, &t->base, many ? READS_DEPTH_SAMPLES : READS_DEPTH);
    else if (binds && (traits & FLOAT) && t->dimension == WGPUTextureDimension_2D)
        digest(p, rb, &t->base, many ? READS_FLOAT_SAMPLES : READS_FLOAT);
    else if (binds && (traits & FLOAT))
        digest(p, rb, &t->base,
               t->dimension == WGPUTextureDimension_3D ? READS_VOLUME : READS_LINE);
    else if (binds && (traits & UINT) && t->dimension == WGPUTextureDimension_2D)
        digest(p, rb, &t->base, many ? READS_UINT_SAMPLES : READS_UINT);

    if (copies && (traits & STENCIL))
        copy_aspect(p, rb, t, WGPUTextureAspect_StencilOnly);
    else if (binds && (traits & STENCIL))
        digest(p, rb, &t->base, many ? READS_UINT_SAMPLES : READS_UINT);
    t->base.initialised |= rb->count > 0;
}

static void read_queries(program *p, readback *rb, const query_set *q)
{
    for (uint32_t query = 0; query < QUERIES_PER_SET; query++) {
        if (!(q->written >> query & 1))
            continue;
        say(p, "%s ResolveQuerySet %s %u+1", NAME(rb->encoder), NAME(q), query);
        wgpuCommandEncoderResolveQuerySet(HANDLE(rb->encoder), HANDLE(q), query, 1,
                                          HANDLE(p->digests), 0);
        copy_out(p, rb, &q->base, HANDLE(p->digests), p->digests->size);
    }
}

static void say_parts(program *p, const readback *rb)
{
    for (unsigned i = 0; i < rb->count; i++) {
        void *bytes = malloc(rb->sizes[i]);
        say(p, "Map, wait for, read and release the staging of %s", rb->names[i]);
        const bool read = bytes && test_read_mappable(&p->gpu, rb->staging[i], bytes, rb->sizes[i]);
        say_bytes(p, rb->names[i], read ? bytes : NULL, rb->sizes[i]);
        wgpuBufferRelease(rb->staging[i]);
        free(bytes);
    }
}

void read_resource(program *p, resource *r)
{
    if (!HANDLE(r) || r->base.pinned || any_destroyed(p, BIT(r)))
        return;
    if (r->base.kind == BUFFER &&
        (r->usage & (WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite))) {
        buffer *b = (buffer *)r;
        end_mapping(p, b);
        request_map(p, b, r->usage & WGPUBufferUsage_MapRead ? WGPUMapMode_Read : WGPUMapMode_Write,
                    (span){0, b->size / 4 * 4});
        wait_for_all(p);
        end_mapping(p, b);
        return;
    }

    p->flaw = FLAWLESS;
    readback rb = {.encoder = open_encoder(p)};
    if (r->base.kind == BUFFER)
        read_buffer(p, &rb, (buffer *)r);
    else if (r->base.kind == TEXTURE)
        read_texture(p, &rb, (texture *)r);
    else
        read_queries(p, &rb, (query_set *)r);
    recording *commands = finish_encoder(p, rb.encoder);
    submit(p, &commands, 1);
    say_parts(p, &rb);
}

void read_something(program *p)
{
    resource *r = any_object(p, (object_kind)between(&p->dice, BUFFER, QUERY_SET));
    if (r && r->idle_until <= p->step)
        read_resource(p, r);
}

void prepare_readbacks(program *p)
{
    buffer *b = p->digests = new_resource(p, BUFFER, sizeof *b);
    b->size = sizeof(uint64_t);
    b->base.base.pinned = true;
    b->base.idle_until = ~0U;
    say(p, "%s = CreateBuffer for digests", NAME(b));
    b->base.base.handle = test_buffer(&p->gpu,
                                      WGPUBufferUsage_Storage | WGPUBufferUsage_QueryResolve |
                                          WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst,
                                      b->size, NULL);
}
