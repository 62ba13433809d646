#include <inttypes.h>

#include "steps.h"

static binding binding_at(const pipeline *pipe, unsigned index)
{
    return index ? pipe->shape.sink : pipe->shape.source;
}

static bool writes(binding b)
{
    return b >= WRITES_BUFFER;
}

static object *create_sampler(program *p)
{
    object *sampler = new_object(p, SAMPLER, sizeof *sampler);
    const bool smooth = chance(&p->dice, 50);
    const WGPUFilterMode filter = smooth ? WGPUFilterMode_Linear : WGPUFilterMode_Nearest;
    const WGPUSamplerDescriptor descriptor = {.label = LABEL(sampler),
                                              .magFilter = filter,
                                              .minFilter = filter,
                                              .lodMaxClamp = 32,
                                              .maxAnisotropy = 1};
    say(p, "%s = CreateSampler %s", sampler->name, smooth ? "linear" : "nearest");
    sampler->handle = wgpuDeviceCreateSampler(p->gpu.device, &descriptor);
    return sampler;
}

/* `bound` is the buffer or view of `entry`. */
static group *create_group(program *p, const pipeline *pipe, unsigned index, resource *r,
                           WGPUBindGroupEntry entry, const object *bound)
{
    const binding b = binding_at(pipe, index);
    object *sampler = b == READS_CUBE ? create_sampler(p) : NULL;
    object *layout = layout_for(p, pipe, index);
    group *g = new_object(p, GROUP, sizeof *g);
    g->binding = b;
    g->owner = pipe->shape.automatic ? pipe : NULL;
    g->dynamic = pipe->shape.dynamic && entry.buffer;
    g->resource = r;
    g->cells = entry.buffer ? 1 : cells_of(((const view *)bound)->shape);

    const WGPUBindGroupEntry entries[] = {
        entry, {.binding = 1, .sampler = sampler ? sampler->handle : NULL}};
    const WGPUBindGroupDescriptor descriptor = {.label = TEST_TEXT(NAME(g)),
                                                .layout = layout->handle,
                                                .entryCount = sampler ? 2 : 1,
                                                .entries = entries};
    watch(p);
    say(p, "%s = CreateBindGroup %s, %s %" PRIu64 "+%" PRId64, NAME(g), layout->name, bound->name,
        entry.offset, (int64_t)entry.size);
    g->base.handle = wgpuDeviceCreateBindGroup(p->gpu.device, &descriptor);
    g->base.invalid = rejected(p);
    let_go(p, layout);
    if (sampler)
        let_go(p, sampler);
    return g;
}

static group *bind_buffer(program *p, const pipeline *pipe, unsigned index, usage_scope *scope)
{
    const binding kind = binding_at(pipe, index);
    const uint64_t least = kind == READS_UNIFORM ? 16 : 4;
    buffer *b =
        find_buffer(p, (buffer_wish){.usage = kind == READS_UNIFORM ? WGPUBufferUsage_Uniform
                                                                    : WGPUBufferUsage_Storage,
                                     .size = kind == WRITES_ARGUMENTS ? ARGUMENT_BYTES : least,
                                     .arguments = kind == WRITES_ARGUMENTS,
                                     .any_bytes = kind == WRITES_BUFFER || kind == COUNTS_FRAGMENTS,
                                     .except = resources_in(scope)});
    if (!b || !claim(scope, &b->base, 1, writes(kind)))
        return NULL;

    const uint64_t room = b->size / 4 * 4;
    span s = choose_span(p, room - least + 4, OFFSET_ALIGNMENT);
    s.size = (s.size ? s.size : 4) + least - 4;
    if (pipe->shape.dynamic && s.size > 32 && chance(&p->dice, 70))
        s.size = 32;
    if (kind == READS_UNIFORM && s.size > 1024)
        s.size = 1024;
    const uint64_t slack = room - s.offset - s.size;
    /* wgpu pads vertex buffers, and a binding of no stated size shows the padding to shaders. */
    if (s.offset + s.size == b->size && chance(&p->dice, 70) &&
        !(b->base.usage & WGPUBufferUsage_Vertex))
        s.size = WGPU_WHOLE_SIZE;
    if (take_flaw(p, BAD_RANGE))
        s.offset += 4;
    const WGPUBindGroupEntry entry = {.buffer = HANDLE(b), .offset = s.offset, .size = s.size};
    group *g = create_group(p, pipe, index, &b->base, entry, &b->base.base);
    g->slack = slack;
    return g;
}

static WGPUTextureViewDimension view_dimension(const WGPUBindGroupLayoutEntry *entry)
{
    return entry->texture.sampleType ? entry->texture.viewDimension
                                     : entry->storageTexture.viewDimension;
}

static texture_wish wish_for(const WGPUBindGroupLayoutEntry *entry)
{
    const WGPUTextureViewDimension dimension = view_dimension(entry);
    texture_wish wish = {
        .usage = WGPUTextureUsage_TextureBinding,
        .formats = formats_with(FLOAT, 0),
        .dimension = WGPUTextureDimension_2D,
        .samples = entry->texture.multisampled ? 4 : 1,
        .cube = dimension == WGPUTextureViewDimension_Cube,
    };
    if (dimension == WGPUTextureViewDimension_1D)
        wish.dimension = WGPUTextureDimension_1D;
    if (dimension == WGPUTextureViewDimension_3D)
        wish.dimension = WGPUTextureDimension_3D;

    if (entry->texture.sampleType == WGPUTextureSampleType_Depth)
        wish.formats = formats_with(DEPTH, 0);
    if (entry->texture.sampleType == WGPUTextureSampleType_Uint)
        wish.formats = formats_with(UINT, 0) | formats_with(STENCIL, 0);
    if (entry->storageTexture.access) {
        wish.usage = WGPUTextureUsage_StorageBinding;
        wish.formats = only_format(entry->storageTexture.format);
    }
    return wish;
}

static view_shape whole_view(texture *t, const WGPUBindGroupLayoutEntry *entry)
{
    view_shape shape = {
        t, view_dimension(entry), WGPUTextureAspect_All, 0, t->mips, 0, layer_count(t), false};
    if (has_both_aspects(t->format))
        shape.aspect = entry->texture.sampleType == WGPUTextureSampleType_Depth
                           ? WGPUTextureAspect_DepthOnly
                           : WGPUTextureAspect_StencilOnly;
    return shape;
}

static group *bind_view(program *p, const pipeline *pipe, unsigned index, view_shape shape)
{
    view *v = find_view(p, shape);
    return create_group(p, pipe, index, &shape.texture->base,
                        (WGPUBindGroupEntry){.textureView = HANDLE(v)}, &v->base);
}

static group *bind_texture(program *p, const pipeline *pipe, unsigned index, usage_scope *scope)
{
    dice *d = &p->dice;
    const binding kind = binding_at(pipe, index);
    const WGPUBindGroupLayoutEntry *entry = &layout_entries[kind];
    texture_wish wish = wish_for(entry);
    /* The first try may land on another mip or layer of a texture that the scope already has. */
    for (int tries = 0; tries < 2; tries++) {
        texture *t = find_texture(p, wish);
        if (!t)
            break;
        view_shape shape = whole_view(t, entry);
        if (entry->storageTexture.access || chance(d, 60)) {
            shape.mip = below(d, t->mips);
            shape.mips = entry->storageTexture.access ? 1 : between(d, 1, t->mips - shape.mip);
        }
        if (shape.dimension == WGPUTextureViewDimension_2D ||
            (shape.dimension == WGPUTextureViewDimension_2DArray && chance(d, 60))) {
            shape.layer = below(d, shape.layers);
            shape.layers = shape.dimension == WGPUTextureViewDimension_2D
                               ? 1
                               : between(d, 1, shape.layers - shape.layer);
        }
        shape.srgb = t->srgb_views && chance(d, 50);
        if (claim(scope, &t->base, cells_of(shape), writes(kind)))
            return bind_view(p, pipe, index, shape);
        wish.except = resources_in(scope);
    }
    return NULL;
}

group *find_group(program *p, const pipeline *pipe, unsigned index, usage_scope *scope)
{
    const binding kind = binding_at(pipe, index);
    const bool is_buffer = layout_entries[kind].buffer.type;
    group *chosen = NULL;
    for (unsigned i = 0, seen = 0; i < p->object_count; i++) {
        group *g = (group *)p->objects[i];
        if (g->base.kind == GROUP && HANDLE(g) && !g->base.invalid && g->binding == kind &&
            g->owner == (pipe->shape.automatic ? pipe : NULL) &&
            g->dynamic == (pipe->shape.dynamic && is_buffer) &&
            g->resource->idle_until <= p->step &&
            g->resource->destroyed == (p->flaw == IS_DESTROYED) && prefer(&p->dice, &seen))
            chosen = g;
    }
    if (chosen && chance(&p->dice, 60) &&
        claim(scope, chosen->resource, chosen->cells, writes(kind)))
        return chosen;
    return is_buffer ? bind_buffer(p, pipe, index, scope) : bind_texture(p, pipe, index, scope);
}

group *group_of_whole(program *p, const pipeline *pipe, unsigned index, resource *r)
{
    const binding kind = binding_at(pipe, index);
    if (r->base.kind == TEXTURE)
        return bind_view(p, pipe, index, whole_view((texture *)r, &layout_entries[kind]));
    const uint64_t size = kind == READS_UNIFORM ? 16 : ((buffer *)r)->size / 4 * 4;
    return create_group(p, pipe, index, r, (WGPUBindGroupEntry){.buffer = HANDLE(r), .size = size},
                        &r->base);
}

uint32_t choose_dynamic_offset(program *p, const group *g)
{
    /* wgpu zeroes what a group binds without regard to the dynamic offset. */
    if (!g->dynamic || !g->resource->initialised)
        return 0;
    return between(&p->dice, 0, g->slack / OFFSET_ALIGNMENT) * OFFSET_ALIGNMENT;
}
