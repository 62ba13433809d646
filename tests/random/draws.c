/* Draws, in passes and in bundles. */
#include "steps.h"

#define RECORD(command, ...)                                                                       \
    (pass ? wgpuRenderPassEncoder##command(pass, __VA_ARGS__)                                      \
          : wgpuRenderBundleEncoder##command(bundle_encoder, __VA_ARGS__))

static const buffer *find_input(program *p, WGPUBufferUsage usage, usage_scope *scope)
{
    uint64_t written = 0;
    for (unsigned i = 0; i < MAX_RESOURCES; i++)
        written |= (uint64_t)(scope->written[i] != 0) << i;
    const buffer *b = find_buffer(p, (buffer_wish){.usage = usage,
                                                   .size = ARGUMENT_BYTES,
                                                   .arguments = usage != WGPUBufferUsage_Vertex,
                                                   .except = written});
    return b && claim(scope, &b->base, 1, false) ? b : NULL;
}

static uint32_t choose_input_offset(program *p, const buffer *b)
{
    return 4 * between(&p->dice, 0, (b->size - ARGUMENT_BYTES) / 4);
}

/* Few kinds for each target, since every one costs a compilation. */
static pipeline_shape choose_shape(program *p, const target *t)
{
    pipeline_shape shape = {.target = t, .source = t->source, .sink = t->sink};
    if (chance(&p->dice, 15))
        shape = (pipeline_shape){.target = t, .source = READS_UNIFORM, .sink = WRITES_NOTHING};
    return shape;
}

void draw(program *p, const target *t, usage_scope *scope, WGPURenderPassEncoder pass,
          WGPURenderBundleEncoder bundle_encoder)
{
    dice *d = &p->dice;
    const pipeline *pipe = find_pipeline(p, choose_shape(p, t));
    say(p, "    SetPipeline %s", NAME(pipe));
    RECORD(SetPipeline, HANDLE(pipe));
    for (unsigned index = 0; index < (pipe->shape.sink == WRITES_NOTHING ? 1 : 2); index++) {
        const group *g = find_group(p, pipe, index, scope);
        if (!g || (bundle_encoder && g->base.invalid))
            return;
        const uint32_t offset = choose_dynamic_offset(p, g);
        say(p, "    SetBindGroup %u %s, offset %u", index, NAME(g), offset);
        RECORD(SetBindGroup, index, HANDLE(g), g->dynamic, &offset);
    }

    if (pipe->shape.vertices) {
        const buffer *b = find_input(p, WGPUBufferUsage_Vertex, scope);
        if (!b)
            return;
        const uint32_t offset = choose_input_offset(p, b);
        const uint64_t size = chance(d, 50) ? WGPU_WHOLE_SIZE : ARGUMENT_BYTES;
        say(p, "    SetVertexBuffer %s %u+%d", NAME(b), offset, (int)size);
        RECORD(SetVertexBuffer, 0, HANDLE(b), offset, size);
    }

    const buffer *indices = chance(d, 35) ? find_input(p, WGPUBufferUsage_Index, scope) : NULL;
    if (indices) {
        const uint32_t offset = choose_input_offset(p, indices);
        const WGPUIndexFormat width =
            chance(d, 80) ? WGPUIndexFormat_Uint32 : WGPUIndexFormat_Uint16;
        say(p, "    SetIndexBuffer %s %u, format %d", NAME(indices), offset, (int)width);
        RECORD(SetIndexBuffer, HANDLE(indices), width, offset, ARGUMENT_BYTES);
    }

    const buffer *arguments = chance(d, 25) ? find_input(p, WGPUBufferUsage_Indirect, scope) : NULL;
    if (arguments) {
        const uint32_t offset = 4 * below(d, 12);
        say(p, "    Draw%sIndirect %s %u", indices ? "Indexed" : "", NAME(arguments), offset);
        if (indices)
            RECORD(DrawIndexedIndirect, HANDLE(arguments), offset);
        else
            RECORD(DrawIndirect, HANDLE(arguments), offset);
        return;
    }
    const uint32_t count = 3 * between(d, 1, 3);
    const uint32_t instances = between(d, 1, 2);
    const uint32_t first = below(d, 7);
    const uint32_t first_instance = below(d, 1000);
    say(p, "    Draw%s %u from %u, %u instances from %u", indices ? "Indexed" : "", count, first,
        instances, first_instance);
    if (indices)
        RECORD(DrawIndexed, count, instances, first, 1, first_instance);
    else
        RECORD(Draw, count, instances, first, first_instance);
}

/* wgpu-native aborts on any error in a bundle, so nothing here has a flaw. */
static bundle *create_bundle(program *p, const target *t)
{
    const flaw postponed = p->flaw;
    p->flaw = FLAWLESS;
    bundle *b = new_object(p, BUNDLE, sizeof *b);
    b->target = t;
    WGPUTextureFormat colours[2];
    WGPURenderBundleEncoderDescriptor descriptor = {
        .label = TEST_TEXT(NAME(b)),
        .colorFormats = colours,
        .depthStencilFormat = t->depth ? t->depth->id : WGPUTextureFormat_Undefined,
        .sampleCount = t->samples,
        .depthReadOnly = t->depth_read_only,
        .stencilReadOnly = t->stencil_read_only,
    };
    for (unsigned i = 0; i < 2 && t->colours[i]; i++)
        colours[descriptor.colorFormatCount++] = colour_format(t, i);

    say(p, "CreateRenderBundleEncoder");
    WGPURenderBundleEncoder encoder =
        wgpuDeviceCreateRenderBundleEncoder(p->gpu.device, &descriptor);
    for (unsigned count = between(&p->dice, 1, 2); count > 0; count--)
        draw(p, t, &b->scope, NULL, encoder);
    say(p, "%s = Finish", NAME(b));
    b->base.handle = wgpuRenderBundleEncoderFinish(
        encoder, &(WGPURenderBundleDescriptor){.label = TEST_TEXT(NAME(b))});
    wgpuRenderBundleEncoderRelease(encoder);
    p->flaw = postponed;
    return b;
}

static const pipeline *any_pipeline_for(program *p, const target *t)
{
    for (unsigned i = 0; i < p->object_count; i++) {
        const pipeline *pipe = (pipeline *)p->objects[i];
        if (pipe->base.kind == RENDER_PIPELINE && HANDLE(pipe) && pipe->shape.target == t)
            return pipe;
    }
    return find_pipeline(p, choose_shape(p, t));
}

void execute_bundles(program *p, const target *t, usage_scope *scope, WGPURenderPassEncoder pass)
{
    WGPURenderBundle handles[2];
    size_t count = 0;
    for (unsigned tries = between(&p->dice, 1, 2); tries > 0; tries--) {
        const bundle *b = any_object(p, BUNDLE);
        if (!b || b->target != t || chance(&p->dice, 15) ||
            (p->flaw != IS_DESTROYED && any_destroyed(p, resources_in(&b->scope))))
            b = create_bundle(p, t);
        if (!claim_all(scope, &b->scope))
            continue;
        say(p, "    bundle %s", NAME(b));
        handles[count++] = HANDLE(b);
    }
    /* Without one, bare wgpu leaves the stencil reference undefined. */
    if (t->depth && (t->depth->traits & STENCIL)) {
        const pipeline *pipe = any_pipeline_for(p, t);
        say(p, "    SetPipeline %s", NAME(pipe));
        wgpuRenderPassEncoderSetPipeline(pass, HANDLE(pipe));
    }
    say(p, "    ExecuteBundles, those %zu", count);
    wgpuRenderPassEncoderExecuteBundles(pass, count, handles);
}
