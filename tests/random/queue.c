/* Encoders, submissions and polls. */
#include <inttypes.h>

#include "steps.h"

enum {
    MAX_BATCH = 3
};

recording *open_encoder(program *p)
{
    recording *r = new_object(p, ENCODER, sizeof *r);
    say(p, "%s = CreateCommandEncoder", NAME(r));
    r->base.handle = wgpuDeviceCreateCommandEncoder(
        p->gpu.device, &(WGPUCommandEncoderDescriptor){.label = TEST_TEXT(NAME(r))});
    return r;
}

static void mark(program *p, recording *r)
{
    say(p, "%s PushDebugGroup, InsertDebugMarker, PopDebugGroup", NAME(r));
    wgpuCommandEncoderPushDebugGroup(HANDLE(r), TEST_TEXT("group"));
    wgpuCommandEncoderInsertDebugMarker(HANDLE(r), TEST_TEXT("marker"));
    wgpuCommandEncoderPopDebugGroup(HANDLE(r));
}

static void record(program *p, recording *r)
{
    static void (*const commands[COMMAND_KINDS])(program *, recording *) = {
        compute_pass,
        compute_pass,
        render_pass,
        render_pass,
        clear_buffer,
        copy_buffer_to_buffer,
        copy_buffer_to_texture,
        copy_texture_to_buffer,
        copy_texture_to_texture,
        resolve_queries,
    };
    r->base.pinned = true;
    for (unsigned count = between(&p->dice, 1, 3); count > 0; count--)
        commands[weighted(&p->dice, p->command_weights, COMMAND_KINDS)](p, r);
    if (chance(&p->dice, 3))
        mark(p, r);
    r->base.pinned = false;
}

/* wgpu may abort on finishing such an encoder. */
static bool binds_destroyed_buffer(const program *p, const recording *encoder)
{
    for (unsigned i = 0; i < p->resource_count; i++) {
        const resource *r = p->resources[i];
        if ((encoder->uses_in_passes & BIT(r)) && r->base.kind == BUFFER && r->destroyed)
            return true;
    }
    return false;
}

recording *finish_encoder(program *p, recording *encoder)
{
    recording *commands = new_object(p, COMMANDS, sizeof *commands);
    if (binds_destroyed_buffer(p, encoder)) {
        commands->base.invalid = true;
        release(p, encoder);
        return commands;
    }
    commands->uses = encoder->uses | encoder->uses_in_passes;
    commands->discards = encoder->discards;
    memcpy(commands->queries_written, encoder->queries_written, sizeof commands->queries_written);
    watch(p);
    say(p, "%s = %s Finish", NAME(commands), NAME(encoder));
    commands->base.handle = wgpuCommandEncoderFinish(
        HANDLE(encoder), &(WGPUCommandBufferDescriptor){.label = TEST_TEXT(NAME(commands))});
    commands->base.invalid = rejected(p);
    encoder->base.kind = FINISHED_ENCODER;
    let_go(p, encoder);
    return commands;
}

/* wgpu decides at Finish what needs zeroing, so a discard that is submitted later goes unseen by
 * command buffers that were finished before. */
static void drop_overtaken(program *p, const recording *submitted)
{
    for (unsigned i = 0; i < p->object_count; i++) {
        recording *other = (recording *)p->objects[i];
        if (other->base.kind == COMMANDS && other != submitted &&
            (other->uses & submitted->discards))
            other->base.invalid = true;
    }
}

/* wgpu-native aborts on a command buffer that is invalid, or uses what is destroyed or mapped. */
static bool prepare(program *p, recording *commands)
{
    if (commands->base.invalid || any_destroyed(p, commands->uses))
        return false;
    for (unsigned i = 0; i < p->resource_count; i++) {
        resource *r = p->resources[i];
        if (r->base.kind == BUFFER && (commands->uses & BIT(r)))
            end_mapping(p, (buffer *)r);
        if (r->base.kind == QUERY_SET)
            ((query_set *)r)->written |= commands->queries_written[i];
    }
    drop_overtaken(p, commands);
    return true;
}

void submit(program *p, recording **commands, unsigned count)
{
    WGPUCommandBuffer handles[MAX_BATCH];
    size_t ready = 0;
    for (unsigned i = 0; i < count; i++) {
        if (!prepare(p, commands[i]))
            continue;
        say(p, "    command buffer %s", NAME(commands[i]));
        handles[ready++] = HANDLE(commands[i]);
    }
    say(p, "Submit those %zu", ready);
    if (chance(&p->dice, 25)) {
        p->last_index = wgpuQueueSubmitForIndex(p->gpu.queue, ready, handles);
        say(p, "  -> index %" PRIu64, p->last_index);
    } else {
        wgpuQueueSubmit(p->gpu.queue, ready, handles);
    }
    p->unflushed = 0;
    p->totals.submissions += ready;
    for (unsigned i = 0; i < count; i++) {
        commands[i]->base.kind = SPENT_COMMANDS;
        let_go(p, commands[i]);
    }
}

void record_and_submit(program *p)
{
    recording *r = open_encoder(p);
    record(p, r);
    r = finish_encoder(p, r);
    submit(p, &r, 1);
}

void record_and_keep(program *p)
{
    recording *r = any_object(p, ENCODER);
    if (!r || chance(&p->dice, 40))
        r = open_encoder(p);
    record(p, r);
    if (chance(&p->dice, 50))
        finish_encoder(p, r);
}

void submit_something(program *p)
{
    recording *open = any_object(p, ENCODER);
    if (open && chance(&p->dice, 60))
        finish_encoder(p, open);
    recording *batch[MAX_BATCH];
    unsigned count = 0;
    while (count < MAX_BATCH && chance(&p->dice, 85) && (batch[count] = any_object(p, COMMANDS)))
        batch[count++]->base.pinned = true;
    submit(p, batch, count);
}

void wait_for_all(program *p)
{
    say(p, "Poll, waiting");
    /* wgpu-native sets only the low byte of the result. */
    say(p, "  -> queue empty: %u", wgpuDevicePoll(p->gpu.device, true, NULL) & 0xff);
    say(p, "  -> %u work-done callbacks so far", p->work_done_calls);
    for (unsigned i = 0; i < p->resource_count; i++) {
        buffer *b = (buffer *)p->resources[i];
        if (b->base.base.kind == BUFFER)
            settle_map(p, b, true);
    }
}

/* What the other polls complete depends on timing, so nothing is looked at after them. */
void poll_somehow(program *p)
{
    const unsigned way = below(&p->dice, 5);
    if (way == 0) {
        say(p, "Poll");
        wgpuDevicePoll(p->gpu.device, false, NULL);
    } else if (way == 1) {
        say(p, "ProcessEvents");
        wgpuInstanceProcessEvents(p->gpu.instance);
    } else if (way == 2 && p->last_index) {
        say(p, "Poll, waiting for index %" PRIu64, p->last_index);
        wgpuDevicePoll(p->gpu.device, true, &p->last_index);
    } else {
        wait_for_all(p);
    }
}

static void on_work_done(TEST_WORK_DONE_PARAMETERS(status, data, unused))
{
    (void)unused;
    program *p = data;
    p->work_done_calls++;
    if (status != WGPUQueueWorkDoneStatus_Success)
        say(p, "  -> work done, status %d", (int)status);
}

void ask_work_done(program *p)
{
    say(p, "OnSubmittedWorkDone");
    wgpuQueueOnSubmittedWorkDone(
        p->gpu.queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                      .callback = on_work_done,
                                                      .userdata1 = p});
}
