/* The lives of a program's objects. */
#include <inttypes.h>
#include <stdlib.h>

#include "steps.h"

static const char *const kind_names[] = {
    [BUFFER] = "buffer",
    [TEXTURE] = "texture",
    [QUERY_SET] = "queries",
    [VIEW] = "view",
    [SAMPLER] = "sampler",
    [SHADER] = "shader",
    [GROUP_LAYOUT] = "layout",
    [PIPELINE_LAYOUT] = "layouts",
    [GROUP] = "group",
    [COMPUTE_PIPELINE] = "kernel",
    [RENDER_PIPELINE] = "painter",
    [BUNDLE] = "bundle",
    [ENCODER] = "encoder",
    [COMPUTE_PASS] = "compute",
    [RENDER_PASS] = "render",
    [COMMANDS] = "commands",
};

void *new_object(program *p, object_kind kind, size_t size)
{
    object *o = calloc(1, size);
    if (!o || p->object_count == MAX_OBJECTS)
        abort();
    o->kind = kind;
    snprintf(o->name, sizeof o->name, "%s%u", kind_names[kind], p->object_count);
    p->objects[p->object_count++] = o;
    return o;
}

void *new_resource(program *p, object_kind kind, size_t size)
{
    if (p->resource_count == MAX_RESOURCES)
        return NULL;
    resource *r = new_object(p, kind, size);
    r->index = p->resource_count;
    p->resources[p->resource_count++] = r;
    return r;
}

void *any_object(program *p, object_kind kind)
{
    object *chosen = NULL;
    for (unsigned i = 0, seen = 0; i < p->object_count; i++) {
        object *o = p->objects[i];
        if (o->kind == kind && o->handle && !o->pinned && prefer(&p->dice, &seen))
            chosen = o;
    }
    return chosen;
}

#define RELEASE_AS(kind, Type)                                                                     \
    case kind:                                                                                     \
        wgpu##Type##Release(o->handle);                                                            \
        break

void release(program *p, void *thing)
{
    object *o = thing;
    if (!o->handle)
        return;
    say(p, "Release %s", o->name);
    if (TEST_IS_DAWN && o->kind == BUFFER && ((buffer *)o)->map == MAPPED) /* It might stay so. */
        wgpuBufferUnmap(o->handle);
    switch (o->kind) {
        RELEASE_AS(BUFFER, Buffer);
        RELEASE_AS(TEXTURE, Texture);
        RELEASE_AS(QUERY_SET, QuerySet);
        RELEASE_AS(VIEW, TextureView);
        RELEASE_AS(SAMPLER, Sampler);
        RELEASE_AS(SHADER, ShaderModule);
        RELEASE_AS(GROUP_LAYOUT, BindGroupLayout);
        RELEASE_AS(PIPELINE_LAYOUT, PipelineLayout);
        RELEASE_AS(GROUP, BindGroup);
        RELEASE_AS(COMPUTE_PIPELINE, ComputePipeline);
        RELEASE_AS(RENDER_PIPELINE, RenderPipeline);
        RELEASE_AS(BUNDLE, RenderBundle);
    case FINISHED_ENCODER:
        RELEASE_AS(ENCODER, CommandEncoder);
        RELEASE_AS(COMPUTE_PASS, ComputePassEncoder);
        RELEASE_AS(RENDER_PASS, RenderPassEncoder);
    case SPENT_COMMANDS:
        RELEASE_AS(COMMANDS, CommandBuffer);
    }
    o->handle = NULL;
    if (o->kind == BUFFER) {
        settle_map(p, thing, false);
        ((buffer *)thing)->map = UNMAPPED;
    }
}

void let_go(program *p, void *thing)
{
    ((object *)thing)->pinned = false;
    if (chance(&p->dice, 75))
        release(p, thing);
}

void release_all(program *p)
{
    const bool newest_first = chance(&p->dice, 50);
    for (unsigned i = 0; i < p->object_count; i++)
        release(p, p->objects[newest_first ? p->object_count - 1 - i : i]);
}

bool take_flaw(program *p, flaw wanted)
{
    /* Passing up some chances lets the flaw reach a step's later choices too. */
    if (p->flaw != wanted || chance(&p->dice, 35))
        return false;
    p->flaw = FLAWLESS;
    return true;
}

bool claim(usage_scope *scope, const resource *r, uint32_t cells, bool writes)
{
    if (cells & (scope->written[r->index] | (writes ? scope->read[r->index] : 0)))
        return false;
    (writes ? scope->written : scope->read)[r->index] |= cells;
    return true;
}

bool claim_all(usage_scope *scope, const usage_scope *other)
{
    for (unsigned i = 0; i < MAX_RESOURCES; i++)
        if ((scope->written[i] & other->read[i]) || (scope->read[i] & other->written[i]))
            return false;
    for (unsigned i = 0; i < MAX_RESOURCES; i++) {
        scope->read[i] |= other->read[i];
        scope->written[i] |= other->written[i];
    }
    return true;
}

uint64_t resources_in(const usage_scope *scope)
{
    uint64_t set = 0;
    for (unsigned i = 0; i < MAX_RESOURCES; i++)
        if (scope->read[i] | scope->written[i])
            set |= UINT64_C(1) << i;
    return set;
}

bool any_destroyed(const program *p, uint64_t set)
{
    for (unsigned i = 0; i < p->resource_count; i++)
        if ((set >> i & 1) && (p->resources[i]->destroyed || p->resources[i]->base.invalid))
            return true;
    return false;
}

void release_something(program *p)
{
    for (unsigned count = between(&p->dice, 1, 3); count > 0; count--) {
        object *o = any_object(p, (object_kind)between(&p->dice, BUFFER, SPENT_COMMANDS));
        if (o)
            release(p, o);
    }
}

static resource *any_memory(program *p)
{
    return any_object(p, chance(&p->dice, 50) ? BUFFER : TEXTURE);
}

/* Query sets are left out: wgpu-native aborts on releasing one that was destroyed. */
void destroy(program *p, resource *r)
{
    say(p, "Destroy %s", NAME(r));
    r->destroyed = true;
    if (r->base.kind == TEXTURE) {
        wgpuTextureDestroy(HANDLE(r));
        return;
    }
    wgpuBufferDestroy(HANDLE(r));
    settle_map(p, (buffer *)r, false);
    ((buffer *)r)->map = UNMAPPED;
}

void destroy_something(program *p)
{
    resource *r = any_memory(p);
    if (r)
        destroy(p, r);
}

void rest_something(program *p)
{
    resource *r = any_memory(p);
    if (r)
        r->idle_until = p->step + between(&p->dice, 10, 100);
}

void query_getters(program *p)
{
    const resource *r = any_memory(p);
    if (r && r->base.kind == BUFFER) {
        WGPUBuffer b = HANDLE(r);
        say(p, "Getters of %s", NAME(r));
        say(p, "  -> size %" PRIu64 ", usage %#" PRIx64, wgpuBufferGetSize(b),
            wgpuBufferGetUsage(b));
        wgpuBufferAddRef(b);
        wgpuBufferRelease(b);
    } else if (r) {
        WGPUTexture t = HANDLE(r);
        say(p, "Getters of %s", NAME(r));
        say(p, "  -> %ux%ux%u, dimension %d, format %d, %u mips, %u samples, usage %#" PRIx64,
            wgpuTextureGetWidth(t), wgpuTextureGetHeight(t), wgpuTextureGetDepthOrArrayLayers(t),
            (int)wgpuTextureGetDimension(t), (int)wgpuTextureGetFormat(t),
            wgpuTextureGetMipLevelCount(t), wgpuTextureGetSampleCount(t), wgpuTextureGetUsage(t));
        wgpuTextureAddRef(t);
        wgpuTextureRelease(t);
    }

    const query_set *q = any_object(p, QUERY_SET);
    if (q) {
        say(p, "Getters of %s", NAME(q));
        say(p, "  -> count %u, type %d", wgpuQuerySetGetCount(HANDLE(q)),
            (int)wgpuQuerySetGetType(HANDLE(q)));
    }
}
