#include <inttypes.h>

#include "steps.h"

enum {
    LARGE_BUFFER_BYTES = 1 << 20 /* From here on, a checkpoint compares blocks. */
};

static flaw take_resource_flaw(program *p)
{
    const flaw wanted = p->flaw;
    return wanted != BAD_RANGE && wanted != FLAWLESS && take_flaw(p, wanted) ? wanted : FLAWLESS;
}

static bool suits(const program *p, const resource *r, object_kind kind, WGPUFlags usage, flaw f)
{
    return r->base.kind == kind && r->base.handle && r->idle_until <= p->step &&
           r->base.invalid == (f == IS_INVALID) && r->destroyed == (f == IS_DESTROYED) &&
           ((r->usage & usage) != usage) == (f == LACKS_USAGE);
}

/* Each bit of `optional` by chance. Copies are likelier, or little could be read back. */
static WGPUFlags some_of(program *p, WGPUFlags optional, WGPUFlags likely)
{
    WGPUFlags chosen = 0;
    for (WGPUFlags bit = 1; bit <= optional; bit <<= 1)
        if ((optional & bit) && chance(&p->dice, likely & bit ? 78 : 50))
            chosen |= bit;
    return chosen;
}

static WGPUBufferUsage choose_buffer_usage(program *p, buffer_wish wish, flaw f)
{
    const WGPUBufferUsage upload = WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc;
    const WGPUBufferUsage download = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst;
    const WGPUBufferUsage maps = WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite;
    const WGPUBufferUsage likely =
        WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst | WGPUBufferUsage_Storage;
    WGPUBufferUsage usage = wish.usage;

    const bool mappable = (usage & maps) || chance(&p->dice, 20);
    if (mappable && !(usage & ~upload))
        usage |= WGPUBufferUsage_MapWrite | some_of(p, upload, upload);
    else if (mappable && !(usage & ~download))
        usage |= WGPUBufferUsage_MapRead | some_of(p, download, download);
    else
        usage |= some_of(p,
                         likely | WGPUBufferUsage_Uniform | WGPUBufferUsage_Vertex |
                             WGPUBufferUsage_Index | WGPUBufferUsage_Indirect |
                             WGPUBufferUsage_QueryResolve,
                         likely);

    if (f == LACKS_USAGE)
        usage &= ~wish.usage;
    if (f == IS_INVALID)
        usage |= maps;
    return usage ? usage : WGPUBufferUsage_Vertex;
}

static uint64_t choose_buffer_size(program *p, buffer_wish wish, WGPUBufferUsage usage)
{
    static const uint32_t common[] = {4, 16, 64, 64, 256, 320, 320, 1024};
    if (p->large_buffers && (usage & WGPUBufferUsage_Storage) && chance(&p->dice, 30))
        return LARGE_BUFFER_BYTES + (4 * below(&p->dice, 20000));
    const uint64_t size =
        chance(&p->dice, 70) ? ONE_OF(&p->dice, common) : between(&p->dice, 0, 700);
    return size < wish.size ? wish.size : size;
}

static buffer *create_flawed_buffer(program *p, buffer_wish wish, flaw f)
{
    buffer *b = new_resource(p, BUFFER, sizeof *b);
    if (!b)
        return NULL;
    b->base.usage = choose_buffer_usage(p, wish, f);
    b->size = choose_buffer_size(p, wish, b->base.usage);
    b->arguments = wish.arguments || (!wish.any_bytes && chance(&p->dice, 15));
    const WGPUBufferDescriptor descriptor = {
        .label = TEST_TEXT(NAME(b)),
        .usage = b->base.usage,
        .size = b->size,
        .mappedAtCreation = b->size % 4 == 0 && chance(&p->dice, 45),
    };
    watch(p);
    say(p, "%s = CreateBuffer size %" PRIu64 ", usage %#" PRIx64 "%s", NAME(b), b->size,
        b->base.usage, descriptor.mappedAtCreation ? ", mapped" : "");
    b->base.base.handle = wgpuDeviceCreateBuffer(p->gpu.device, &descriptor);
    b->base.base.invalid = rejected(p);
    if (b->base.base.invalid)
        return b;

    if (descriptor.mappedAtCreation) {
        b->map = MAPPED;
        b->map_mode = WGPUMapMode_Write;
        b->map_size = b->size;
        b->base.initialised = true;
        if (chance(&p->dice, 85))
            end_mapping(p, b);
    } else if ((b->base.usage & WGPUBufferUsage_CopyDst) && chance(&p->dice, 65)) {
        write_whole_buffer(p, b);
    }
    if (f == IS_DESTROYED)
        destroy(p, &b->base);
    return b;
}

buffer *create_buffer(program *p, buffer_wish wish)
{
    return create_flawed_buffer(p, wish, FLAWLESS);
}

buffer *find_buffer(program *p, buffer_wish wish)
{
    const flaw f = take_resource_flaw(p);
    buffer *chosen = NULL;
    for (unsigned i = 0, seen = 0; i < p->resource_count; i++) {
        buffer *b = (buffer *)p->resources[i];
        if (suits(p, &b->base, BUFFER, wish.usage, f) && !(wish.except & BIT(b)) &&
            b->size >= wish.size && !(b->arguments ? wish.any_bytes : wish.arguments) &&
            (b->map == UNMAPPED || chance(&p->dice, 15)) && prefer(&p->dice, &seen))
            chosen = b;
    }
    return chosen && chance(&p->dice, 96) ? chosen : create_flawed_buffer(p, wish, f);
}

static uint32_t shrink(uint32_t side, uint32_t mip)
{
    return side >> mip ? side >> mip : 1;
}

WGPUExtent3D mip_size(const texture *t, uint32_t mip)
{
    const uint32_t block = block_side(t->format);
    return (WGPUExtent3D){
        (shrink(t->size.width, mip) + block - 1) / block * block,
        (shrink(t->size.height, mip) + block - 1) / block * block,
        shrink(t->size.depthOrArrayLayers, t->dimension == WGPUTextureDimension_3D ? mip : 0),
    };
}

uint32_t mip_of_size(const texture *t, uint32_t width, uint32_t height)
{
    uint32_t mip = 0;
    while (mip < t->mips && (mip_size(t, mip).width != width || mip_size(t, mip).height != height))
        mip++;
    return mip;
}

uint32_t layer_count(const texture *t)
{
    return t->dimension == WGPUTextureDimension_2D ? t->size.depthOrArrayLayers : 1;
}

uint32_t cells_of(view_shape shape)
{
    uint32_t cells = 0;
    for (uint32_t mip = shape.mip; mip < shape.mip + shape.mips; mip++)
        cells |= ((1U << shape.layers) - 1) << ((mip * MAX_LAYERS) + shape.layer);
    return cells;
}

static void choose_texture_shape(program *p, texture *t, texture_wish wish)
{
    dice *d = &p->dice;
    const unsigned traits = t->format->traits;
    const bool plain = !(traits & (DEPTH | STENCIL | COMPRESSED));
    t->samples = wish.samples;
    if (!t->samples)
        t->samples = (traits & MULTISAMPLES) && chance(d, 30) ? 4 : 1;
    t->dimension = wish.dimension ? wish.dimension : WGPUTextureDimension_2D;
    if (!wish.dimension && t->samples == 1 && plain && chance(d, 25))
        t->dimension =
            wish.width || wish.usage == WGPUTextureUsage_RenderAttachment || chance(d, 70)
                ? WGPUTextureDimension_3D
                : WGPUTextureDimension_1D;

    t->size = (WGPUExtent3D){p->width, p->height, 1};
    if (wish.width)
        t->size = (WGPUExtent3D){wish.width, wish.height, 1};
    else if (chance(d, 15))
        t->size.width = between(d, 1, 70);
    if (wish.cube)
        t->size.width = t->size.height;
    t->size = mip_size(t, 0);

    t->mips = 1;
    if (t->dimension == WGPUTextureDimension_1D)
        t->size.height = 1;
    if (t->samples > 1 || t->dimension == WGPUTextureDimension_1D)
        return;
    if (wish.cube)
        t->size.depthOrArrayLayers = MAX_LAYERS;
    else if (t->dimension == WGPUTextureDimension_3D || chance(d, 50))
        t->size.depthOrArrayLayers = between(d, 2, 4);
    while (t->mips < 3 && (t->size.width | t->size.height) >> t->mips && chance(d, 55))
        t->mips++;
}

static WGPUTextureUsage choose_texture_usage(program *p, const texture *t, texture_wish wish,
                                             flaw f)
{
    WGPUTextureUsage optional =
        WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst | WGPUTextureUsage_TextureBinding;
    if ((t->format->traits & RENDERS) && t->dimension != WGPUTextureDimension_1D)
        optional |= WGPUTextureUsage_RenderAttachment;
    if ((t->format->traits & STORES) && t->samples == 1)
        optional |= WGPUTextureUsage_StorageBinding;

    WGPUTextureUsage usage = wish.usage | some_of(p, optional, optional);
    if (t->samples > 1)
        usage |= WGPUTextureUsage_RenderAttachment;
    if (f == LACKS_USAGE)
        usage &= ~wish.usage;
    if (f == IS_INVALID)
        return t->samples > 1 ? usage & ~WGPUTextureUsage_RenderAttachment : 0;
    return usage ? usage : optional & ~wish.usage;
}

static texture *create_flawed_texture(program *p, texture_wish wish, flaw f)
{
    if (wish.samples > 1)
        wish.formats &= formats_with(MULTISAMPLES, 0);
    if (wish.dimension && wish.dimension != WGPUTextureDimension_2D)
        wish.formats &= formats_with(0, DEPTH | STENCIL | COMPRESSED);
    texture *t = wish.formats ? new_resource(p, TEXTURE, sizeof *t) : NULL;
    if (!t)
        return NULL;
    t->format = choose_format(&p->dice, wish.formats, p->palette);
    choose_texture_shape(p, t, wish);
    t->base.usage = choose_texture_usage(p, t, wish, f);
    t->srgb_views =
        t->format->id == WGPUTextureFormat_RGBA8Unorm && (wish.srgb_views || chance(&p->dice, 30));
    if (t->srgb_views && wish.usage != WGPUTextureUsage_StorageBinding)
        t->base.usage &= ~WGPUTextureUsage_StorageBinding; /* No sRGB view can have it. */
    t->srgb_views &= !(t->base.usage & WGPUTextureUsage_StorageBinding);
    /* wgpu tracks discards by layer. It would zero all the slices of a volume, and among three or
     * more layers its list falls out of order. */
    t->discardable =
        t->dimension == WGPUTextureDimension_2D && layer_count(t) <= 2 && chance(&p->dice, 60);

    const WGPUTextureFormat srgb = WGPUTextureFormat_RGBA8UnormSrgb;
    const WGPUTextureDescriptor descriptor = {
        .label = TEST_TEXT(NAME(t)),
        .usage = t->base.usage,
        .dimension = t->dimension,
        .size = t->size,
        .format = t->format->id,
        .mipLevelCount = t->mips,
        .sampleCount = t->samples,
        .viewFormatCount = t->srgb_views,
        .viewFormats = &srgb,
    };
    watch(p);
    say(p, "%s = CreateTexture %s %dD %ux%ux%u, %u mips, %u samples, usage %#" PRIx64 "%s", NAME(t),
        t->format->name, (int)t->dimension, t->size.width, t->size.height,
        t->size.depthOrArrayLayers, t->mips, t->samples, t->base.usage,
        t->srgb_views ? ", sRGB views" : "");
    t->base.base.handle = wgpuDeviceCreateTexture(p->gpu.device, &descriptor);
    t->base.base.invalid = rejected(p);
    if (f == IS_DESTROYED)
        destroy(p, &t->base);
    else if (f == FLAWLESS && !t->base.base.invalid && chance(&p->dice, 60))
        write_every_mip(p, t);
    return t;
}

texture *create_texture(program *p, texture_wish wish)
{
    return create_flawed_texture(p, wish, FLAWLESS);
}

static bool has_shape(const texture *t, texture_wish wish)
{
    return (wish.formats & only_format(t->format->id)) &&
           (!wish.dimension || t->dimension == wish.dimension) &&
           (!wish.samples || t->samples == wish.samples) &&
           (!wish.width || mip_of_size(t, wish.width, wish.height) < t->mips) &&
           (!wish.cube || (layer_count(t) == MAX_LAYERS && t->size.width == t->size.height)) &&
           (!wish.srgb_views || t->srgb_views);
}

texture *find_texture(program *p, texture_wish wish)
{
    const flaw f = take_resource_flaw(p);
    texture *chosen = NULL;
    for (unsigned i = 0, seen = 0; i < p->resource_count; i++) {
        texture *t = (texture *)p->resources[i];
        if (suits(p, &t->base, TEXTURE, wish.usage, f) && !(wish.except & BIT(t)) &&
            has_shape(t, wish) && prefer(&p->dice, &seen))
            chosen = t;
    }
    return chosen && chance(&p->dice, 96) ? chosen : create_flawed_texture(p, wish, f);
}

query_set *find_query_set(program *p)
{
    query_set *q = any_object(p, QUERY_SET);
    if (q || !(q = new_resource(p, QUERY_SET, sizeof *q)))
        return q;
    say(p, "%s = CreateQuerySet occlusion", NAME(q));
    const WGPUQuerySetDescriptor descriptor = {
        .label = TEST_TEXT(NAME(q)), .type = WGPUQueryType_Occlusion, .count = QUERIES_PER_SET};
    q->base.base.handle = wgpuDeviceCreateQuerySet(p->gpu.device, &descriptor);
    return q;
}

static bool same_shape(const view_shape *a, const view_shape *b)
{
    return a->texture == b->texture && a->dimension == b->dimension && a->aspect == b->aspect &&
           cells_of(*a) == cells_of(*b) && a->srgb == b->srgb;
}

view *find_view(program *p, view_shape shape)
{
    for (unsigned i = 0; i < p->object_count; i++) {
        view *v = (view *)p->objects[i];
        if (v->base.kind == VIEW && HANDLE(v) && !v->base.invalid && same_shape(&v->shape, &shape))
            return v;
    }

    view *v = new_object(p, VIEW, sizeof *v);
    v->shape = shape;
    const bool to_last_mip = shape.mip + shape.mips == shape.texture->mips;
    WGPUTextureViewDescriptor descriptor = {
        .label = TEST_TEXT(NAME(v)),
        .format = shape.srgb ? WGPUTextureFormat_RGBA8UnormSrgb : WGPUTextureFormat_Undefined,
        .dimension = shape.dimension,
        .baseMipLevel = shape.mip,
        .mipLevelCount = shape.mips,
        .baseArrayLayer = shape.layer,
        .arrayLayerCount = shape.layers,
        .aspect = shape.aspect,
    };
    if (to_last_mip && chance(&p->dice, 50))
        descriptor.mipLevelCount = WGPU_MIP_LEVEL_COUNT_UNDEFINED;
    /* Left out, the count is the rest of the layers for an array, and implied for the others. */
    if ((shape.dimension != WGPUTextureViewDimension_2DArray ||
         shape.layer + shape.layers == layer_count(shape.texture)) &&
        chance(&p->dice, 50))
        descriptor.arrayLayerCount = WGPU_ARRAY_LAYER_COUNT_UNDEFINED;
    if (take_flaw(p, BAD_RANGE))
        descriptor.baseMipLevel += shape.texture->mips;

    watch(p);
    say(p, "%s = CreateView %s, dimension %d, aspect %d, mips %u+%d, layers %u+%d%s", NAME(v),
        NAME(shape.texture), (int)shape.dimension, (int)shape.aspect, descriptor.baseMipLevel,
        (int)descriptor.mipLevelCount, shape.layer, (int)descriptor.arrayLayerCount,
        shape.srgb ? ", sRGB" : "");
    v->base.handle = wgpuTextureCreateView(HANDLE(shape.texture), &descriptor);
    v->base.invalid = rejected(p);
    return v;
}
