#include "steps.h"

object *begin_compute_pass(program *p, recording *r)
{
    object *pass = new_object(p, COMPUTE_PASS, sizeof *pass);
    pass->encoder = &r->base;
    const WGPUComputePassDescriptor descriptor = {.label = LABEL(pass)};
    say(p, "%s = %s BeginComputePass", pass->name, NAME(r));
    pass->handle = wgpuCommandEncoderBeginComputePass(HANDLE(r), &descriptor);
    pass->pinned = true;
    return pass;
}

void end_compute_pass(program *p, object *pass)
{
    say(p, "%s End", pass->name);
    wgpuComputePassEncoderEnd(pass->handle);
    let_go(p, pass);
}

static void set_group(program *p, recording *r, object *pass, unsigned index, const group *g)
{
    const uint32_t offset = choose_dynamic_offset(p, g);
    say(p, "%s SetBindGroup %u %s, offset %u", pass->name, index, NAME(g), offset);
    wgpuComputePassEncoderSetBindGroup(pass->handle, index, HANDLE(g), g->dynamic, &offset);
    r->uses_in_passes |= g->base.invalid ? 0 : BIT(g->resource);
}

void set_compute_state(program *p, recording *r, object *pass, const pipeline *pipe,
                       const group *source, const group *sink)
{
    const bool groups_first = chance(&p->dice, 30);
    if (groups_first)
        set_group(p, r, pass, 0, source);
    say(p, "%s SetPipeline %s", pass->name, NAME(pipe));
    wgpuComputePassEncoderSetPipeline(pass->handle, HANDLE(pipe));
    if (!groups_first)
        set_group(p, r, pass, 0, source);
    set_group(p, r, pass, 1, sink);
}

void dispatch(program *p, object *pass, uint32_t workgroups)
{
    say(p, "%s Dispatch %u", pass->name, workgroups);
    wgpuComputePassEncoderDispatchWorkgroups(pass->handle, workgroups, 1, 1);
}

static void dispatch_indirect(program *p, recording *r, object *pass, const usage_scope *scope)
{
    const buffer *b = find_buffer(p, (buffer_wish){.usage = WGPUBufferUsage_Indirect,
                                                   .size = ARGUMENT_BYTES,
                                                   .arguments = true,
                                                   .except = resources_in(scope)});
    if (!b)
        return;
    const uint32_t offset =
        take_flaw(p, BAD_RANGE) ? (uint32_t)b->size / 4 * 4 : 4 * below(&p->dice, 14);
    say(p, "%s DispatchIndirect %s %u", pass->name, NAME(b), offset);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass->handle, HANDLE(b), offset);
    r->uses |= BIT(b);
}

void compute_pass(program *p, recording *r)
{
    dice *d = &p->dice;
    object *pass = begin_compute_pass(p, r);
    for (unsigned count = between(d, 1, 3); count > 0; count--) {
        pipeline_shape shape = {.source = ONE_OF(d, p->sources)};
        shape.sink = ONE_OF(d, p->sinks);
        const pipeline *pipe = find_pipeline(p, shape);
        usage_scope scope = {0};
        const group *sink = find_group(p, pipe, 1, &scope);
        const group *source = find_group(p, pipe, 0, &scope);
        if (!sink || !source)
            break;
        set_compute_state(p, r, pass, pipe, source, sink);
        interlude(p);
        /* With no dispatch at all, the groups are set but nothing is written. */
        for (unsigned calls = chance(d, 8) ? 0 : between(d, 1, 2); calls > 0; calls--) {
            if (chance(d, 20))
                dispatch_indirect(p, r, pass, &scope);
            else
                dispatch(p, pass, chance(d, 5) ? 0 : between(d, 1, 3));
        }
    }
    end_compute_pass(p, pass);
}
