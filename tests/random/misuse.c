#include "steps.h"

static void use_finished_encoder(program *p, recording *r)
{
    const unsigned way = below(&p->dice, 3);
    if (way == 0) {
        clear_buffer(p, r);
    } else if (way == 1) {
        end_compute_pass(p, begin_compute_pass(p, r));
    } else {
        release(p, finish_encoder(p, r));
    }
}

static object *any_ended_pass(program *p, object_kind kind)
{
    object *pass = any_object(p, kind);
    /* Dawn would keep the error for the encoder's end, against the specification. */
    return TEST_IS_DAWN && pass && pass->encoder->kind != FINISHED_ENCODER ? NULL : pass;
}

static void use_ended_passes(program *p)
{
    object *compute = any_ended_pass(p, COMPUTE_PASS);
    if (compute && chance(&p->dice, 50))
        dispatch(p, compute, 1);
    else if (compute)
        end_compute_pass(p, compute);

    const object *render = any_ended_pass(p, RENDER_PASS);
    if (render && chance(&p->dice, 50)) {
        say(p, "%s Draw", render->name);
        wgpuRenderPassEncoderDraw(render->handle, 3, 1, 0, 0);
    } else if (render) {
        say(p, "%s End", render->name);
        wgpuRenderPassEncoderEnd(render->handle);
    }
}

static void misuse_open_pass(program *p)
{
    recording *r = open_encoder(p);
    copy_buffer_to_buffer(p, r);
    object *pass = begin_compute_pass(p, r);
    switch (below(&p->dice, 6)) {
    case 0:
        clear_buffer(p, r);
        end_compute_pass(p, pass);
        break;
    case 1:
        end_compute_pass(p, begin_compute_pass(p, r));
        end_compute_pass(p, pass);
        break;
    case 2:
        dispatch(p, pass, 1); /* With no pipeline. */
        end_compute_pass(p, pass);
        break;
    case 3:
        say(p, "%s PopDebugGroup", pass->name);
        wgpuComputePassEncoderPopDebugGroup(pass->handle);
        end_compute_pass(p, pass);
        break;
    case 4:
        release(p, pass);
        break;
    default:
        release(p, finish_encoder(p, r));
        end_compute_pass(p, pass);
        return;
    }
    r = finish_encoder(p, r);
    submit(p, &r, 1);
}

void misuse_encoder(program *p)
{
    recording *finished = any_object(p, FINISHED_ENCODER);
    const unsigned way = below(&p->dice, 3);
    if (way == 0 && finished)
        use_finished_encoder(p, finished);
    else if (way == 1)
        use_ended_passes(p);
    else
        misuse_open_pass(p);
}

/* An invalid shader, a pipeline that is invalid because of it, and a pass that uses that. */
static void use_broken_shader(program *p)
{
    say(p, "CreateComputePipeline from a shader with a mistake");
    WGPUComputePipeline broken = test_compute_pipeline(&p->gpu, "fn main() { missing(); }");
    recording *r = open_encoder(p);
    copy_buffer_to_buffer(p, r);
    object *pass = begin_compute_pass(p, r);
    say(p, "%s SetPipeline, the invalid one", pass->name);
    wgpuComputePassEncoderSetPipeline(pass->handle, broken);
    end_compute_pass(p, pass);
    r = finish_encoder(p, r);
    submit(p, &r, 1);
    wgpuComputePipelineRelease(broken);
}

/* Descriptors that would be valid if only the layer's additions counted. */
static void create_impossible_buffer(program *p)
{
    static const WGPUBufferDescriptor descriptors[] = {
        {.usage = WGPUBufferUsage_None, .size = 16},
        {.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopySrc, .size = 16},
        {.usage = WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopyDst, .size = 16},
        {.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_Storage, .size = 16},
        {.usage = WGPUBufferUsage_CopyDst, .size = 6, .mappedAtCreation = true},
        {.usage = WGPUBufferUsage_CopyDst, .size = UINT64_C(1) << 40},
    };
    const unsigned which = below(&p->dice, TEST_COUNT(descriptors));
    say(p, "CreateBuffer from impossible descriptor %u", which);
    wgpuBufferRelease(wgpuDeviceCreateBuffer(p->gpu.device, &descriptors[which]));
}

static void view_with_usage(program *p)
{
    const texture *t = any_object(p, TEXTURE);
    if (!t || (TEST_IS_DAWN && t->base.destroyed)) /* See docs/dawn.md. */
        return;
    const WGPUTextureViewDescriptor descriptor = {
        .mipLevelCount = WGPU_MIP_LEVEL_COUNT_UNDEFINED,
        .arrayLayerCount = WGPU_ARRAY_LAYER_COUNT_UNDEFINED,
        .usage = UINT64_C(1) << below(&p->dice, 5),
    };
    say(p, "CreateView %s, usage %#x", NAME(t), (unsigned)descriptor.usage);
    wgpuTextureViewRelease(wgpuTextureCreateView(HANDLE(t), &descriptor));
}

void misuse_device(program *p)
{
    static void (*const ways[])(program *) = {use_broken_shader, create_impossible_buffer,
                                              view_with_usage};
    ONE_OF(&p->dice, ways)(p);
}
