#include "program.h"

#include <stdlib.h>

#include "extras.h"
#include "steps.h"

enum {
    /* Leaves room for the last step and the final readback. */
    OBJECT_BUDGET = MAX_OBJECTS / 2
};

static void create_something(program *p)
{
    if (chance(&p->dice, 50))
        create_buffer(p, (buffer_wish){0});
    else
        create_texture(p, (texture_wish){.formats = p->palette});
}

static void push_or_pop_scope(program *p)
{
    if (p->scopes == MAX_SCOPES || (p->scopes > 0 && chance(&p->dice, 65))) {
        p->scopes--;
        pop_error_scope(p);
        return;
    }
    const bool validation = chance(&p->dice, 75);
    say(p, "PushErrorScope %s", validation ? "validation" : "out of memory");
    wgpuDevicePushErrorScope(p->gpu.device,
                             validation ? WGPUErrorFilter_Validation : WGPUErrorFilter_OutOfMemory);
    p->scopes++;
}

static const struct {
    void (*run)(program *p);
    unsigned weight;
} steps[] = {
    {record_and_submit, 30}, {record_and_keep, 10}, {submit_something, 9}, {write_buffer, 12},
    {write_texture, 9},      {map_something, 5},    {unmap_something, 3},  {poll_somehow, 6},
    {ask_work_done, 2},      {read_something, 3},   {create_something, 1}, {release_something, 6},
    {destroy_something, 2},  {rest_something, 1},   {query_getters, 1},    {push_or_pop_scope, 2},
    {misuse_encoder, 1},     {misuse_device, 1},
};

void interlude(program *p)
{
    if (p->interludes > 0 || !chance(&p->dice, 6))
        return;
    p->interludes++;
    ONE_OF(&p->dice, steps).run(p);
    p->interludes--;
}

/* Each program does without some things and overdoes others: some never poll, some only copy. */
static unsigned skew(dice *d, unsigned weight)
{
    static const unsigned factors[] = {0, 1, 2, 2, 2, 2, 6};
    return weight * ONE_OF(d, factors);
}

static void choose_taste(program *p)
{
    dice *d = &p->dice;
    for (int i = 0; i < 2; i++)
        p->palette |= only_format(choose_format(d, formats_with(0, DEPTH | STENCIL), 0)->id);
    p->palette |=
        only_format(choose_format(d, formats_with(DEPTH, 0) | formats_with(STENCIL, 0), 0)->id);
    if (chance(d, 40))
        p->palette |= only_format(WGPUTextureFormat_RGBA8Unorm);
    p->width = between(d, 2, 9);
    p->height = between(d, 2, 7);
    p->large_buffers = chance(d, 3);

    for (size_t i = 0; i < TEST_COUNT(p->targets); i++)
        p->targets[i] = choose_target(p);
    p->sources[0] = (binding)between(d, READS_UNIFORM, READS_BUFFER);
    p->sources[1] = (binding)between(d, READS_BUFFER, READS_UINT);
    p->sources[2] = (binding)between(d, READS_UINT, READS_DEPTH_SAMPLES);
    p->sinks[0] = WRITES_BUFFER;
    p->sinks[1] = (binding)between(d, WRITES_ARGUMENTS, WRITES_VOLUME);
    for (unsigned i = 0; i < COMMAND_KINDS; i++)
        p->command_weights[i] = 1 + skew(d, 5);
}

static void run_steps(program *p, books *racing)
{
    dice *d = &p->dice;
    unsigned weights[TEST_COUNT(steps)];
    for (size_t i = 0; i < TEST_COUNT(steps); i++)
        weights[i] = skew(d, steps[i].weight);
    weights[0] += steps[0].weight;
    const unsigned flaw_percent = skew(d, 4);

    const unsigned count = between(d, 10, 90);
    for (; p->step < count && p->object_count < OBJECT_BUDGET; p->step++) {
        p->flaw = chance(d, flaw_percent) ? (flaw)between(d, LACKS_USAGE, BAD_RANGE) : FLAWLESS;
        steps[weighted(d, weights, TEST_COUNT(steps))].run(p);
        if (racing)
            keep_books(racing);
    }
    p->flaw = FLAWLESS;
}

static void read_everything(program *p)
{
    while (any_object(p, COMMANDS) && chance(&p->dice, 80))
        submit_something(p);
    for (unsigned i = 0; i < p->resource_count; i++)
        read_resource(p, p->resources[i]);
    for (; p->scopes > 0; p->scopes--)
        pop_error_scope(p);
    wait_for_all(p);
}

static void on_error(TEST_UNUSED const WGPUDevice *device, WGPUErrorType type,
                     WGPUStringView message, void *p, TEST_UNUSED void *unused)
{
    say_error(p, "uncaptured error", type, message);
}

static void on_lost(TEST_UNUSED const WGPUDevice *device, WGPUDeviceLostReason reason,
                    WGPUStringView message, void *p, TEST_UNUSED void *unused)
{
    char text[1024];
    test_copy_text(text, sizeof text, message);
    say(p, "  -> device lost, reason %d: %s", (int)reason, text);
}

static void open_device(program *p, const program_hooks *hooks)
{
    static const WGPUFeatureName features[] = {
        WGPUFeatureName_Depth32FloatStencil8,
        WGPUFeatureName_TextureCompressionBC,
        WGPUFeatureName_IndirectFirstInstance,
        TEST_FEATURE_MORE_FORMATS,
    };
    const WGPUDeviceDescriptor wanted = {
        .requiredFeatureCount = TEST_COUNT(features),
        .requiredFeatures = features,
        .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                   .callback = on_lost,
                                   .userdata1 = p},
        .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = p},
    };
    test_gpu_open(&p->gpu, &wanted);
    hooks->device_created();
}

program_totals run_program(uint64_t seed, FILE *transcript, bool dump_bytes,
                           const program_hooks *hooks)
{
    program *p = calloc(1, sizeof *p);
    if (!p)
        abort();
    p->dice.state = seed;
    p->transcript = transcript;
    p->dump_bytes = dump_bytes;
    p->writes_in_bursts = seed % 5 == 1;
    choose_taste(p);
    open_device(p, hooks);
    prepare_readbacks(p);

    books *racing = seed % 3 == 0 ? open_books(p, seed) : NULL;
    run_steps(p, racing);
    if (seed % 3 == 2)
        check_stores(p, &(dice){.state = seed * 31});
    hooks->before_final_readback();
    if (racing)
        close_books(racing);
    read_everything(p);
    hooks->after_final_readback(p->gpu.device);

    release_all(p);
    say(p, "Release the device");
    test_gpu_close(&p->gpu);
    for (unsigned i = 0; i < p->object_count; i++)
        free(p->objects[i]);
    const program_totals totals = p->totals;
    free(p);
    return totals;
}
