/* Render passes and their attachments. */
#include "steps.h"

typedef struct pass_plan {
    const target *target;
    recording *recording;
    usage_scope scope;
    uint32_t width, height; /* Zero until the first attachment is chosen. */
    uint64_t attached;
    WGPURenderPassColorAttachment colours[2];
    WGPURenderPassDepthStencilAttachment depth;
} pass_plan;

static const view *attach(program *p, pass_plan *plan, texture_wish wish, bool writes)
{
    wish.usage = WGPUTextureUsage_RenderAttachment;
    wish.width = plan->width;
    wish.height = plan->height;
    wish.except = plan->attached;
    texture *t = find_texture(p, wish);
    if (!t || t->dimension == WGPUTextureDimension_1D)
        return NULL;
    view_shape shape = {
        .texture = t,
        .dimension = t->dimension == WGPUTextureDimension_3D ? WGPUTextureViewDimension_3D
                                                             : WGPUTextureViewDimension_2D,
        .aspect = WGPUTextureAspect_All,
        .mips = 1,
        .layer = below(&p->dice, layer_count(t)),
        .layers = 1,
        .srgb = wish.srgb_views && t->srgb_views,
    };
    if (plan->width)
        shape.mip = mip_of_size(t, plan->width, plan->height);
    else if (chance(&p->dice, 30))
        shape.mip = below(&p->dice, t->mips);
    plan->width = mip_size(t, shape.mip).width;
    plan->height = mip_size(t, shape.mip).height;
    plan->attached |= BIT(t);
    claim(&plan->scope, &t->base, cells_of(shape), writes);
    return find_view(p, shape);
}

static WGPULoadOp choose_load(program *p)
{
    return chance(&p->dice, 55) ? WGPULoadOp_Load : WGPULoadOp_Clear;
}

static WGPUStoreOp choose_store(program *p, pass_plan *plan, const texture *t)
{
    if (!t->discardable || chance(&p->dice, 70))
        return WGPUStoreOp_Store;
    plan->recording->discards |= BIT(t);
    return WGPUStoreOp_Discard;
}

static const char *operations(WGPULoadOp load, WGPUStoreOp store)
{
    if (!load)
        return "untouched";
    if (load == WGPULoadOp_Load)
        return store == WGPUStoreOp_Store ? "load, store" : "load, discard";
    return store == WGPUStoreOp_Store ? "clear, store" : "clear, discard";
}

static bool attach_colour(program *p, pass_plan *plan, unsigned index)
{
    dice *d = &p->dice;
    const format *f = plan->target->colours[index];
    texture_wish wish = {.formats = only_format(f->id),
                         .samples = plan->target->samples,
                         .srgb_views = plan->target->srgb && index == 0};
    const view *v = attach(p, plan, wish, true);
    if (!v)
        return false;
    const texture *t = v->shape.texture;
    WGPURenderPassColorAttachment *a = &plan->colours[index];
    const double level = f->traits & UINT ? below(d, 200) : below(d, 200) / 200.0;
    *a = (WGPURenderPassColorAttachment){.view = HANDLE(v),
                                         .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                         .loadOp = choose_load(p),
                                         .clearValue = {level, 1, 0, level}};
    a->storeOp = choose_store(p, plan, t);
    if (t->dimension == WGPUTextureDimension_3D) {
        a->depthSlice = below(d, mip_size(t, v->shape.mip).depthOrArrayLayers);
        /* Clearing one slice makes wgpu take the others for zeroed too. */
        if (!t->base.initialised)
            a->loadOp = WGPULoadOp_Load;
    }

    wish.samples = 1;
    wish.dimension = WGPUTextureDimension_2D;
    const bool resolves = t->samples > 1 && (f->traits & FLOAT) && chance(d, 60);
    const view *resolved = resolves ? attach(p, plan, wish, true) : NULL;
    a->resolveTarget = resolved ? HANDLE(resolved) : NULL;
    say(p, "    colour %s, slice %d: %s, clear value %g, resolve to %s", NAME(v),
        (int)a->depthSlice, operations(a->loadOp, a->storeOp), level,
        resolved ? NAME(resolved) : "none");
    return true;
}

static bool attach_depth(program *p, pass_plan *plan)
{
    const target *t = plan->target;
    const bool writes_depth = (t->depth->traits & DEPTH) && !t->depth_read_only;
    const bool writes_stencil = (t->depth->traits & STENCIL) && !t->stencil_read_only;
    const texture_wish wish = {.formats = only_format(t->depth->id), .samples = t->samples};
    const view *v = attach(p, plan, wish, writes_depth || writes_stencil);
    if (!v)
        return false;
    WGPURenderPassDepthStencilAttachment *a = &plan->depth;
    *a = (WGPURenderPassDepthStencilAttachment){.view = HANDLE(v),
                                                .depthReadOnly = t->depth_read_only,
                                                .stencilReadOnly = t->stencil_read_only};
    if (writes_depth) {
        a->depthLoadOp = choose_load(p);
        a->depthStoreOp = choose_store(p, plan, v->shape.texture);
        a->depthClearValue = (float)below(&p->dice, 60) / 100;
    }
    if (writes_stencil) {
        a->stencilLoadOp = choose_load(p);
        a->stencilStoreOp = choose_store(p, plan, v->shape.texture);
        a->stencilClearValue = below(&p->dice, 256);
    }
    /* wgpu forgets that both aspects were discarded unless they were loaded alike. */
    if (a->depthStoreOp == WGPUStoreOp_Discard && a->stencilStoreOp == WGPUStoreOp_Discard)
        a->stencilLoadOp = a->depthLoadOp;
    say(p, "    depth %s: %s, clear value %g; stencil: %s, clear value %u", NAME(v),
        operations(a->depthLoadOp, a->depthStoreOp), a->depthClearValue,
        operations(a->stencilLoadOp, a->stencilStoreOp), a->stencilClearValue);
    return true;
}

static void set_state(program *p, const pass_plan *plan, WGPURenderPassEncoder pass)
{
    dice *d = &p->dice;
    if (chance(d, 15)) {
        const uint32_t x = below(d, plan->width);
        const uint32_t width = plan->width - x + take_flaw(p, BAD_RANGE);
        say(p, "    SetScissorRect from x %u, width %u", x, width);
        wgpuRenderPassEncoderSetScissorRect(pass, x, 0, width, plan->height);
    }
    if (chance(d, 10)) {
        say(p, "    SetViewport, the upper half");
        wgpuRenderPassEncoderSetViewport(pass, 0, 0, (float)plan->width, (float)plan->height / 2,
                                         0.25F, 1);
    }
    if (chance(d, 50)) {
        const uint32_t reference = below(d, 4);
        say(p, "    SetStencilReference %u", reference);
        wgpuRenderPassEncoderSetStencilReference(pass, reference);
    }
}

static void fill_pass(program *p, pass_plan *plan, WGPURenderPassEncoder pass, const query_set *q)
{
    dice *d = &p->dice;
    uint32_t query = below(d, QUERIES_PER_SET);
    for (unsigned count = between(d, 1, 3); count > 0; count--) {
        set_state(p, plan, pass);
        const bool counts = q && chance(d, 75);
        if (counts) {
            query = (query + 1) % QUERIES_PER_SET;
            say(p, "    BeginOcclusionQuery %u", query);
            wgpuRenderPassEncoderBeginOcclusionQuery(pass, query);
            plan->recording->queries_written[q->base.index] |= 1U << query;
        }
        if (chance(d, 25))
            execute_bundles(p, plan->target, &plan->scope, pass);
        else
            draw(p, plan->target, &plan->scope, pass, NULL);
        if (counts) {
            say(p, "    EndOcclusionQuery");
            wgpuRenderPassEncoderEndOcclusionQuery(pass);
        }
        interlude(p);
    }
}

void render_pass(program *p, recording *r)
{
    dice *d = &p->dice;
    pass_plan plan = {.target = &ONE_OF(d, p->targets), .recording = r};
    const bool draws = chance(d, 75);
    /* A pass that only loads, clears, resolves or discards needs no pipeline, so any target does.
     */
    target other = {0};
    if (!draws && chance(d, 50)) {
        other = choose_target(p);
        plan.target = &other;
    }

    WGPURenderPassDescriptor descriptor = {.colorAttachments = plan.colours};
    for (unsigned i = 0; i < 2 && plan.target->colours[i]; i++, descriptor.colorAttachmentCount++)
        if (!attach_colour(p, &plan, i))
            return;
    if (plan.target->depth && !attach_depth(p, &plan))
        return;
    descriptor.depthStencilAttachment = plan.target->depth ? &plan.depth : NULL;
    const query_set *q = draws && chance(d, 35) ? find_query_set(p) : NULL;
    descriptor.occlusionQuerySet = q ? HANDLE(q) : NULL;

    object *pass = new_object(p, RENDER_PASS, sizeof *pass);
    pass->encoder = &r->base;
    descriptor.label = LABEL(pass);
    say(p, "%s = %s BeginRenderPass on those, queries %s", pass->name, NAME(r),
        q ? NAME(q) : "none");
    pass->handle = wgpuCommandEncoderBeginRenderPass(HANDLE(r), &descriptor);
    pass->pinned = true;
    if (draws)
        fill_pass(p, &plan, pass->handle, q);
    say(p, "%s End", pass->name);
    wgpuRenderPassEncoderEnd(pass->handle);
    let_go(p, pass);
    r->uses_in_passes |= resources_in(&plan.scope);
}

target choose_target(program *p)
{
    static const binding sources[] = {READS_UNIFORM, READS_BUFFER, READS_FLOAT, READS_FLOAT};
    dice *d = &p->dice;
    target t = {.samples = chance(d, 35) ? 4 : 1};
    const unsigned needed = t.samples > 1 ? MULTISAMPLES : RENDERS;
    const unsigned colours = chance(d, 15) ? 0 : 1 + chance(d, 15);
    for (unsigned i = 0; i < colours; i++)
        t.colours[i] = choose_format(d, formats_with(needed, DEPTH | STENCIL), p->palette);
    t.srgb = colours && t.colours[0]->id == WGPUTextureFormat_RGBA8Unorm && chance(d, 25);
    if (colours == 0 || chance(d, 55)) {
        t.depth = choose_format(d, formats_with(DEPTH, 0) | formats_with(STENCIL, 0), p->palette);
        t.depth_read_only = !(t.depth->traits & DEPTH) || chance(d, 20);
        t.stencil_read_only = !(t.depth->traits & STENCIL) || chance(d, 20);
    }
    t.source = t.depth && t.depth_read_only && chance(d, 50) ? READS_DEPTH : ONE_OF(d, sources);
    t.sink = chance(d, 25) ? COUNTS_FRAGMENTS : WRITES_NOTHING;
    return t;
}
