/* A long chain of work is checkpointed without a pruning, and its entries go a few at a time. */
#include "harness/harness.h"

enum {
    WORD = sizeof(uint32_t),
    SMALL = SMALL_SIDE * SMALL_SIDE * WORD,
    SHEDDING_STEPS = 128,
    TABLE = 16 << 10,
    LONG_AFTER_PRUNING = 400, /* Steps. */
    MOST_STEPS = 500000,      /* A fast GPU takes many before a checkpoint is due. */
    MOST_HOGS = 512
};

typedef struct parts {
    WGPUBuffer sums, table;
    WGPUBuffer copied, cleared, refilled; /* Untouched until the chain is long. */
    WGPUComputePipeline pipeline;
    WGPUBindGroup group;
} parts;

static const char shader[] =
    "@group(0) @binding(0) var<storage, read_write> sums: array<u32>;\n"
    "@group(0) @binding(1) var<storage> table: array<u32>;\n"
    "@compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) {\n"
    "    sums[i] = sums[i] * 31u + table[i] + table[sums[i] % arrayLength(&table)];\n"
    "}\n";

static void write_noise(const job *self, WGPUBuffer buffer, uint64_t offset, size_t size)
{
    uint8_t bytes[TABLE];
    test_fill(bytes, size, self->steps + 1);
    wgpuQueueWriteBuffer(self->gpu->queue, buffer, offset, bytes, size);
}

static WGPUBuffer noisy_buffer(const job *self, WGPUBufferUsage usage, size_t size)
{
    WGPUBuffer buffer = test_buffer(
        self->gpu, usage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, size, NULL);
    write_noise(self, buffer, 0, size);
    return buffer;
}

static void set_up(job *self)
{
    parts *s = self->state;
    s->sums = noisy_buffer(self, WGPUBufferUsage_Storage, SMALL);
    s->table = noisy_buffer(self, WGPUBufferUsage_Storage, TABLE);
    s->copied = noisy_buffer(self, 0, SMALL);
    s->cleared = noisy_buffer(self, 0, SMALL);
    s->refilled = noisy_buffer(self, 0, SMALL);

    const WGPUBindGroupLayoutEntry entries[] = {
        {.binding = 0,
         .visibility = WGPUShaderStage_Compute,
         .buffer.type = WGPUBufferBindingType_Storage},
        {.binding = 1,
         .visibility = WGPUShaderStage_Compute,
         .buffer.type = WGPUBufferBindingType_ReadOnlyStorage}};
    WGPUBindGroupLayout group = wgpuDeviceCreateBindGroupLayout(
        self->gpu->device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 2, .entries = entries});
    const WGPUComputePipelineDescriptor pipeline = {
        .layout = wgpuDeviceCreatePipelineLayout(
            self->gpu->device,
            &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = 1, .bindGroupLayouts = &group}),
        .compute = {.module = test_shader(self->gpu, shader), .entryPoint = TEST_TEXT("main")}};
    s->pipeline = wgpuDeviceCreateComputePipeline(self->gpu->device, &pipeline);
    s->group = test_bind_buffers(self->gpu, s->pipeline, 2, (WGPUBuffer[]){s->sums, s->table});
    wgpuShaderModuleRelease(pipeline.compute.module);
    wgpuPipelineLayoutRelease(pipeline.layout);
    wgpuBindGroupLayoutRelease(group);
}

/* Only the host writes the table: a word at every step, and once all of it. */
static void step(job *self)
{
    const parts *s = self->state;
    if (self->steps == LONG_AFTER_PRUNING)
        write_noise(self, s->table, 0, TABLE);
    write_noise(self, s->table, (uint64_t)self->steps * WORD % TABLE, WORD);
    if (self->steps == LONG_AFTER_PRUNING + 1)
        write_noise(self, s->refilled, WORD, WORD);

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu->device, NULL);
    test_dispatch(encoder, s->pipeline, s->group, 1);
    if (self->steps == LONG_AFTER_PRUNING) {
        wgpuCommandEncoderCopyBufferToBuffer(encoder, s->sums, 0, s->copied, WORD, WORD);
        wgpuCommandEncoderClearBuffer(encoder, s->cleared, 0, SMALL);
        wgpuCommandEncoderClearBuffer(encoder, s->refilled, 0, SMALL);
    }
    test_submit(self->gpu, encoder);
}

static void finish(job *self)
{
    const parts *s = self->state;
    /* Zeros by themselves would count as a blank output. */
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(self->gpu->device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, s->cleared, 0, s->copied, SMALL / 2, SMALL / 2);
    test_submit(self->gpu, encoder);
    const WGPUBuffer buffers[] = {s->sums, s->table, s->copied, s->refilled};
    for (size_t i = 0; i < TEST_COUNT(buffers); i++) {
        job_record_buffer(self, buffers[i]);
        wgpuBufferRelease(buffers[i]);
    }
    wgpuBufferRelease(s->cleared);
    wgpuBindGroupRelease(s->group);
    wgpuComputePipelineRelease(s->pipeline);
}

static const program chain = {"chain", sizeof(parts), false, set_up, step, finish};

/* The journal's size brings it about, so that no clock has a say. */
static void run_to_first_checkpoint(void)
{
    never_checkpoint();
    begin(&chain, LONG_AFTER_PRUNING + 2);
    assert_int_equal(counters().checkpoints, 0);
    while (counters().checkpoints == 0 && running.steps < MOST_STEPS)
        advance(1);
    assert_int_equal(counters().checkpoints, 1);
}

TEST(a_loss_just_after_the_checkpoint_replays_nothing_that_it_covers)
{
    run_to_first_checkpoint();
    lose_and_poll();
    advance(2);
    assert_uint_in_range(end_recovered(1).replayed_submissions, 0, LONG_AFTER_PRUNING);
}

TEST(the_covered_entries_go_as_the_program_runs_on)
{
    run_to_first_checkpoint();
    advance(SHEDDING_STEPS);
    assert_uint_in_range(counters().journal_submissions, SHEDDING_STEPS, LONG_AFTER_PRUNING);
    lose_and_poll();
    advance(2);
    end_recovered(1);
}

TEST(a_chain_goes_on_through_losses_between_several_checkpoints)
{
    run_to_first_checkpoint();
    for (int i = 0; i < 3; i++) {
        advance(2 * LONG_AFTER_PRUNING);
        lose_and_poll();
    }
    assert_true(end_recovered(3).checkpoints >= 2);
}

/* Enough state for its staging to be allocated while the checkpoint draws near. */
static void begin_large_simulation(void)
{
    test_gpu_open(&gpu, NULL);
    running = (job){.program = &simulation, .gpu = &gpu, .side = 1024};
    job_start(&running);
    advance(2);
}

TEST(a_large_checkpoint_comes_back_from_staging_allocated_ahead)
{
    begin_large_simulation();
    while (counters().checkpoints == 0 && running.steps < MOST_STEPS)
        advance(1);
    const uint32_t steps = running.steps;
    lose_and_poll();
    advance(2);
    assert_uint_in_range(end_recovered(1).replayed_submissions, 0, steps - 1);
}

/* The device's thread hashes the saved blocks for it, while the program goes on. */
static void change_little_of_a_large_upload(void)
{
    enum {
        LARGE = (9 << 20) + WORD
    };
    test_gpu_open(&gpu, NULL);
    WGPUBuffer buffer =
        uploaded_buffer(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, LARGE, 1);
    WGPUComputePipeline pipeline = test_compute_pipeline(
        &gpu, "@group(0) @binding(0) var<storage, read_write> all: array<u32>;"
              "@compute @workgroup_size(1) fn main() { all[1000000] += 1u; }");
    WGPUBindGroup group = test_bind_buffers(&gpu, pipeline, 1, &buffer);
    uint32_t *expected = test_malloc((size_t)2 * LARGE), *got = expected + (LARGE / WORD);
    test_fill(expected, LARGE, 1);
    for (int steps = 0; counters().checkpoints == 0 && steps < MOST_STEPS; steps++) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        test_dispatch(encoder, pipeline, group, 1);
        test_submit(&gpu, encoder);
        expected[1000000]++;
    }
    /* A wrong hash would count its block as changed, and too many would have it all read. */
    assert_eventually(counters().checkpoint_bytes > 0);
    assert_true(counters().checkpoint_bytes < LARGE / 8);
    lose_and_poll();
    assert_true(test_read_buffer(&gpu, buffer, got, LARGE));
    assert_true(memcmp(got, expected, LARGE) == 0);
    test_free(expected);
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
    wgpuBufferRelease(buffer);
    end_recovered(1);
}

TEST(the_first_checkpoint_of_a_large_upload_reads_only_what_changed)
{
    set("CHECKPOINT_INTERVAL", "20ms");
    change_little_of_a_large_upload();
    set("MEMORY_BUDGET", "0");
    change_little_of_a_large_upload();
}

/* The backend allocates in large blocks. Returns how many buffers it took to fill what it had. */
static size_t use_up_the_reserve(WGPUBuffer hogs[MOST_HOGS])
{
    const WGPUBufferDescriptor hog = {.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                      .size = 3 << 20};
    size_t count = 0;
    while (gpu.errors == 0 && count < MOST_HOGS)
        hogs[count++] = wgpuDeviceCreateBuffer(gpu.device, &hog);
    assert_int_equal(atomic_exchange(&gpu.errors, 0), 1);
    return count;
}

TEST(the_program_hears_nothing_of_staging_that_cannot_be_had)
{
    WGPUBuffer hogs[MOST_HOGS];
    begin_large_simulation();
    test_faults("oom_above=1048576");
    size_t count = use_up_the_reserve(hogs);
    const uint64_t failed = injected().failed_allocations;
    while (injected().failed_allocations == failed && running.steps < MOST_STEPS)
        advance(1);
    assert_true(injected().failed_allocations > failed);
    advance(2);
    while (count > 0)
        wgpuBufferRelease(hogs[--count]);
    test_no_faults();
    lose_and_poll();
    end_recovered(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_loss_just_after_the_checkpoint_replays_nothing_that_it_covers),
        CASE(the_covered_entries_go_as_the_program_runs_on),
        CASE(a_chain_goes_on_through_losses_between_several_checkpoints),
        CASE(a_large_checkpoint_comes_back_from_staging_allocated_ahead),
        CASE(the_first_checkpoint_of_a_large_upload_reads_only_what_changed),
        CASE(the_program_hears_nothing_of_staging_that_cannot_be_had),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
