/* Host writes, and copies in every direction. */
#include <inttypes.h>
#include <stdlib.h>

#include "steps.h"

/* A box of texels, and where it lies in linear memory. */
typedef struct region {
    texture *texture;
    WGPUTexelCopyTextureInfo info;
    WGPUExtent3D size;
    WGPUTexelCopyBufferLayout layout;
    uint64_t bytes; /* Up to the end of its last row. */
} region;

span choose_span(program *p, uint64_t size, uint32_t alignment)
{
    span s = {0, size / 4 * 4};
    if (s.size == 0 || chance(&p->dice, 35))
        return s;
    if (chance(&p->dice, 70))
        s.offset = (uint64_t)below(&p->dice, (s.size + alignment - 1) / alignment) * alignment;
    s.size -= s.offset;
    if (chance(&p->dice, 75))
        s.size = UINT64_C(4) * between(&p->dice, !chance(&p->dice, 4), s.size / 4);
    return s;
}

static void perhaps_spoil(program *p, span *s, const buffer *b)
{
    if (!take_flaw(p, BAD_RANGE))
        return;
    switch (below(&p->dice, 3)) {
    case 0:
        s->offset += 2;
        break;
    case 1:
        s->size += 2;
        break;
    default:
        s->size = (b->size / 4 * 4) + 4 - s->offset;
    }
}

void fill_for(program *p, const buffer *b, void *bytes, size_t size)
{
    test_fill(bytes, size, roll(&p->dice));
    if (chance(&p->dice, 5))
        memset(bytes, 0, size);
    for (size_t i = 0; b && b->arguments && i < size; i++)
        ((uint8_t *)bytes)[i] &= i % 4 ? 0 : 7;
}

static void *random_bytes(program *p, const buffer *b, size_t size)
{
    void *bytes = malloc(size + 1);
    if (!bytes)
        abort();
    fill_for(p, b, bytes, size);
    return bytes;
}

static void write_span(program *p, buffer *b, span s)
{
    void *bytes = random_bytes(p, b, s.size);
    say(p, "WriteBuffer %s %" PRIu64 "+%" PRIu64, NAME(b), s.offset, s.size);
    wgpuQueueWriteBuffer(p->gpu.queue, HANDLE(b), s.offset, bytes, s.size);
    free(bytes);
    p->unflushed |= BIT(b);
}

void write_whole_buffer(program *p, buffer *b)
{
    write_span(p, b, (span){0, b->size / 4 * 4});
    b->base.initialised = true;
}

static void write_once(program *p)
{
    buffer *b = find_buffer(p, (buffer_wish){.usage = WGPUBufferUsage_CopyDst});
    /* wgpu 27 accepts a write to a mapped buffer, and races with the host. */
    if (!b || b->map != UNMAPPED)
        return;
    span s = choose_span(p, b->size, 4);
    perhaps_spoil(p, &s, b);
    write_span(p, b, s);
}

void write_buffer(program *p)
{
    for (unsigned count = p->writes_in_bursts ? between(&p->dice, 1, 24) : 1; count > 0; count--)
        write_once(p);
}

static void choose_run(dice *d, uint32_t length, uint32_t block, uint32_t *start, uint32_t *size)
{
    if (chance(d, 35))
        return;
    *start = below(d, length / block) * block;
    *size = between(d, 1, (length - *start) / block) * block;
}

/* wgpu forgets to zero a volume when a copy starts past its first slice. */
static bool can_start_at_any_depth(const texture *t)
{
    return t->dimension != WGPUTextureDimension_3D || t->base.initialised;
}

static bool copies_whole_images(const texture *t)
{
    return t->samples > 1 || (t->format->traits & (DEPTH | STENCIL));
}

static region whole_mip(texture *t, uint32_t mip)
{
    return (region){
        .texture = t,
        .info = {.texture = HANDLE(t), .mipLevel = mip, .aspect = WGPUTextureAspect_All},
        .size = mip_size(t, mip),
    };
}

static region choose_region(program *p, texture *t)
{
    dice *d = &p->dice;
    region r = whole_mip(t, below(d, t->mips));
    if (!copies_whole_images(t) && chance(d, 60)) {
        choose_run(d, r.size.width, block_side(t->format), &r.info.origin.x, &r.size.width);
        choose_run(d, r.size.height, block_side(t->format), &r.info.origin.y, &r.size.height);
    }
    choose_run(d, r.size.depthOrArrayLayers, 1, &r.info.origin.z, &r.size.depthOrArrayLayers);
    if (!can_start_at_any_depth(t))
        r.info.origin.z = 0;
    if (take_flaw(p, BAD_RANGE))
        r.info.origin.x += mip_size(t, 0).width;
    return r;
}

/* Picks the aspect too, since the size of a texel depends on it. */
static void choose_layout(program *p, region *r, bool uploads, uint32_t row_alignment)
{
    dice *d = &p->dice;
    const format *f = r->texture->format;
    uint32_t texel = f->bytes;
    if ((f->traits & STENCIL) && (uploads || texel == 0 || chance(d, 50))) {
        r->info.aspect = WGPUTextureAspect_StencilOnly;
        texel = 1;
    } else if (f->traits & DEPTH) {
        r->info.aspect = WGPUTextureAspect_DepthOnly;
        texel = texel ? texel : 4; /* The copy will be rejected, but a zero stride would abort. */
    }

    const uint32_t row = r->size.width / block_side(f) * texel;
    const uint32_t rows = r->size.height / block_side(f);
    const uint32_t padded = row + (chance(d, 30) ? between(d, 1, 9) * texel : 0);
    r->layout.bytesPerRow = (padded + row_alignment - 1) / row_alignment * row_alignment;
    r->layout.rowsPerImage = rows + (chance(d, 30) ? between(d, 1, 2) : 0);
    if (chance(d, 50))
        r->layout.offset = (uint64_t)below(d, 20) * (f->traits & (DEPTH | STENCIL) ? 4 : texel);
    const uint64_t rows_before_last =
        ((uint64_t)(r->size.depthOrArrayLayers - 1) * r->layout.rowsPerImage) + rows - 1;
    r->bytes = r->layout.offset + (rows_before_last * r->layout.bytesPerRow) + row;

    if (r->size.depthOrArrayLayers == 1 && chance(d, 40))
        r->layout.rowsPerImage = WGPU_COPY_STRIDE_UNDEFINED;
    if (rows_before_last == 0 && chance(d, 40))
        r->layout.bytesPerRow = WGPU_COPY_STRIDE_UNDEFINED;
}

static void say_region(program *p, const char *role, const region *r)
{
    say(p, "    %s %s mip %u, at %u,%u,%u, size %ux%ux%u, aspect %d", role, NAME(r->texture),
        r->info.mipLevel, r->info.origin.x, r->info.origin.y, r->info.origin.z, r->size.width,
        r->size.height, r->size.depthOrArrayLayers, (int)r->info.aspect);
    if (r->bytes)
        say(p, "    offset %" PRIu64 ", %d bytes a row, %d rows an image", r->layout.offset,
            (int)r->layout.bytesPerRow, (int)r->layout.rowsPerImage);
}

/* An upload to one aspect makes wgpu take the other for zeroed too. */
static bool can_upload(const texture *t)
{
    return !has_both_aspects(t->format) || (t->base.initialised && !t->discardable);
}

static void write_region(program *p, region r)
{
    choose_layout(p, &r, true, 1);
    const size_t size = r.bytes - take_flaw(p, BAD_RANGE);
    void *bytes = random_bytes(p, NULL, size);
    say(p, "WriteTexture of %zu bytes", size);
    say_region(p, "to", &r);
    wgpuQueueWriteTexture(p->gpu.queue, &r.info, bytes, size, &r.layout, &r.size);
    free(bytes);
}

void write_every_mip(program *p, texture *t)
{
    if (!(t->base.usage & WGPUTextureUsage_CopyDst) || !(t->format->traits & UPLOADS) ||
        t->samples > 1 || !can_upload(t) || p->flaw == BAD_RANGE)
        return;
    for (uint32_t mip = 0; mip < t->mips; mip++)
        write_region(p, whole_mip(t, mip));
    t->base.initialised = true;
}

static texture *find_linear_texture(program *p, WGPUTextureUsage usage, format_trait trait)
{
    /* The layer's own copies of such textures must not make the program's legal. */
    const bool forbidden = p->flaw != FLAWLESS && chance(&p->dice, 10);
    return find_texture(p, (texture_wish){.usage = usage,
                                          .formats = formats_with(forbidden ? 0 : trait, 0),
                                          .samples = !forbidden});
}

void write_texture(program *p)
{
    texture *t = find_linear_texture(p, WGPUTextureUsage_CopyDst, UPLOADS);
    if (t && can_upload(t))
        write_region(p, choose_region(p, t));
}

void clear_buffer(program *p, recording *r)
{
    const buffer *b = find_buffer(p, (buffer_wish){.usage = WGPUBufferUsage_CopyDst, .size = 4});
    if (!b)
        return;
    span s = choose_span(p, b->size, 4);
    perhaps_spoil(p, &s, b);
    if (s.size == 0)
        return; /* wgpu-native aborts. */
    if (s.offset + s.size == b->size && chance(&p->dice, 50))
        s.size = WGPU_WHOLE_SIZE;
    say(p, "%s ClearBuffer %s %" PRIu64 "+%" PRId64, NAME(r), NAME(b), s.offset, (int64_t)s.size);
    wgpuCommandEncoderClearBuffer(HANDLE(r), HANDLE(b), s.offset, s.size);
    r->uses |= BIT(b);
}

void copy_buffer_to_buffer(program *p, recording *r)
{
    const buffer *from = find_buffer(p, (buffer_wish){.usage = WGPUBufferUsage_CopySrc});
    if (!from)
        return;
    const buffer *to = find_buffer(p, (buffer_wish){.usage = WGPUBufferUsage_CopyDst,
                                                    .any_bytes = !from->arguments,
                                                    .except = BIT(from)});
    if (!to)
        return;
    span s = choose_span(p, to->size, 4);
    if (s.size > from->size)
        s.size = from->size / 4 * 4;
    const uint64_t source = UINT64_C(4) * between(&p->dice, 0, (from->size - s.size) / 4);
    perhaps_spoil(p, &s, to);
    say(p, "%s CopyBufferToBuffer %s %" PRIu64 " to %s %" PRIu64 "+%" PRIu64, NAME(r), NAME(from),
        source, NAME(to), s.offset, s.size);
    wgpuCommandEncoderCopyBufferToBuffer(HANDLE(r), HANDLE(from), source, HANDLE(to), s.offset,
                                         s.size);
    r->uses |= BIT(from) | BIT(to);
}

static void copy_linear(program *p, recording *r, texture *t, bool uploads)
{
    if (!t || (uploads && !can_upload(t)))
        return;
    region box = choose_region(p, t);
    choose_layout(p, &box, uploads, OFFSET_ALIGNMENT);
    const buffer *b = find_buffer(
        p, (buffer_wish){.usage = uploads ? WGPUBufferUsage_CopySrc : WGPUBufferUsage_CopyDst,
                         .size = box.bytes,
                         .any_bytes = !uploads});
    if (!b)
        return;
    if (take_flaw(p, BAD_RANGE))
        box.layout.offset += b->size / 16 * 16 + 16;

    const WGPUTexelCopyBufferInfo linear = {.layout = box.layout, .buffer = HANDLE(b)};
    say(p, "%s %s %s", NAME(r), uploads ? "CopyBufferToTexture from" : "CopyTextureToBuffer to",
        NAME(b));
    say_region(p, uploads ? "to" : "from", &box);
    if (uploads)
        wgpuCommandEncoderCopyBufferToTexture(HANDLE(r), &linear, &box.info, &box.size);
    else
        wgpuCommandEncoderCopyTextureToBuffer(HANDLE(r), &box.info, &linear, &box.size);
    r->uses |= BIT(t) | BIT(b);
}

void copy_buffer_to_texture(program *p, recording *r)
{
    copy_linear(p, r, find_linear_texture(p, WGPUTextureUsage_CopyDst, UPLOADS), true);
}

void copy_texture_to_buffer(program *p, recording *r)
{
    copy_linear(p, r, find_linear_texture(p, WGPUTextureUsage_CopySrc, DOWNLOADS), false);
}

/* Shortens a run to fit in `length`, and places it there. */
static void fit_run(dice *d, uint32_t length, uint32_t block, uint32_t *start, uint32_t *size)
{
    if (*size > length)
        *size = length;
    *start = between(d, 0, (length - *size) / block) * block;
}

void copy_texture_to_texture(program *p, recording *r)
{
    dice *d = &p->dice;
    texture *source = find_texture(
        p, (texture_wish){.usage = WGPUTextureUsage_CopySrc, .formats = formats_with(0, 0)});
    if (!source)
        return;
    region from = choose_region(p, source);
    const bool exact = copies_whole_images(source);
    texture *sink = find_texture(p, (texture_wish){.usage = WGPUTextureUsage_CopyDst,
                                                   .formats = only_format(source->format->id),
                                                   .dimension = source->dimension,
                                                   .samples = source->samples,
                                                   .width = exact ? from.size.width : 0,
                                                   .height = from.size.height,
                                                   .except = chance(d, 60) ? BIT(source) : 0});
    if (!sink)
        return;

    region to = whole_mip(sink, exact ? mip_of_size(sink, from.size.width, from.size.height)
                                      : below(d, sink->mips));
    const uint32_t block = block_side(sink->format);
    fit_run(d, to.size.width, block, &to.info.origin.x, &from.size.width);
    fit_run(d, to.size.height, block, &to.info.origin.y, &from.size.height);
    fit_run(d, to.size.depthOrArrayLayers, 1, &to.info.origin.z, &from.size.depthOrArrayLayers);
    if (!can_start_at_any_depth(sink))
        to.info.origin.z = 0;
    to.size = from.size;
    const uint32_t apart = (uint32_t)abs((int)from.info.origin.z - (int)to.info.origin.z);
    if (source == sink && from.info.mipLevel == to.info.mipLevel &&
        (apart < to.size.depthOrArrayLayers || sink->dimension != WGPUTextureDimension_2D))
        return;

    say(p, "%s CopyTextureToTexture", NAME(r));
    say_region(p, "from", &from);
    say_region(p, "to", &to);
    wgpuCommandEncoderCopyTextureToTexture(HANDLE(r), &from.info, &to.info, &to.size);
    r->uses |= BIT(source) | BIT(sink);
}

void resolve_queries(program *p, recording *r)
{
    const query_set *q = any_object(p, QUERY_SET);
    const unsigned written = q ? q->written | r->queries_written[q->base.index] : 0;
    if (!written)
        return;
    uint32_t first = below(&p->dice, QUERIES_PER_SET);
    while (!(written >> first & 1))
        first = (first + 1) % QUERIES_PER_SET;
    uint32_t count = 1;
    while ((written >> (first + count) & 1) && chance(&p->dice, 80))
        count++;

    const uint64_t bytes = count * sizeof(uint64_t);
    const buffer *to = find_buffer(
        p, (buffer_wish){.usage = WGPUBufferUsage_QueryResolve, .size = bytes, .any_bytes = true});
    if (!to)
        return;
    const uint32_t offset =
        between(&p->dice, 0, (to->size - bytes) / OFFSET_ALIGNMENT) * OFFSET_ALIGNMENT;
    if (take_flaw(p, BAD_RANGE))
        count += QUERIES_PER_SET;
    say(p, "%s ResolveQuerySet %s %u+%u to %s %u", NAME(r), NAME(q), first, count, NAME(to),
        offset);
    wgpuCommandEncoderResolveQuerySet(HANDLE(r), HANDLE(q), first, count, HANDLE(to), offset);
    r->uses |= BIT(to);
}
