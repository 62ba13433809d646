/* What the layer holds follows the live data and not the age of the process. */
#include "harness/harness.h"

enum {
    CAP = 64 << 10,
    YOUNG = 200,
    OLD = 10 * YOUNG,
    LONG_RUN = 20000
};

typedef struct peaks {
    uint64_t journal, saved, objects, driver;
} peaks;

static void raise_to(uint64_t *peak, uint64_t value)
{
    if (value > *peak)
        *peak = value;
}

static peaks run_watching(uint32_t steps)
{
    peaks highest = {0};
    for (uint32_t i = 0; i < steps; i++) {
        advance(1);
        const unlost_counters now = counters();
        raise_to(&highest.journal, now.journal_bytes);
        raise_to(&highest.saved, now.saved_bytes);
        raise_to(&highest.objects, now.backend_objects);
        raise_to(&highest.driver, injected().live_bytes);
    }
    return highest;
}

static void cap_the_journal(void)
{
    never_checkpoint(); /* So that no clock has a say. */
    set("JOURNAL_CAP", "65536");
}

/* Growth would make each figure tenfold; twofold allows for where the checkpoints fall. */
static void assert_stays_bounded(const program *what, bool never_polls)
{
    cap_the_journal();
    begin(what, 0);
    running.never_polls = never_polls;
    const peaks young = run_watching(YOUNG);
    const peaks old = run_watching(OLD - YOUNG);
    assert_uint_in_range(old.journal, 1, CAP + (CAP / 4));
    assert_uint_in_range(old.saved, 0, (2 * young.saved) + CAP);
    assert_uint_in_range(old.objects, 1, 2 * young.objects);
    assert_uint_in_range(old.driver, 1, 2 * young.driver);

    test_lose_now();
    advance(1);
    const unlost_counters last = end_recovered(1);
    assert_true(last.checkpoints > 0);
    assert_uint_in_range(last.replayed_submissions, 0, OLD / 4);
}

TEST(a_feedback_simulation_stays_bounded)
{
    assert_stays_bounded(&simulation, false);
}

TEST(multisampled_painting_stays_bounded)
{
    assert_stays_bounded(&painting, false);
}

TEST(streaming_stays_bounded)
{
    assert_stays_bounded(&streaming, false);
}

TEST(a_program_that_never_polls_stays_bounded)
{
    assert_stays_bounded(&simulation, true);
}

TEST(a_program_that_never_polls_still_has_its_loss_noticed)
{
    cap_the_journal();
    begin(&simulation, 0);
    running.never_polls = true;
    test_faults("submit=5 late=always");
    advance(OLD);
    assert_int_equal(counters().recoveries, 1);
    end_recovered(1);
}

TEST(a_loss_after_tens_of_thousands_of_steps_replays_few_of_them)
{
    set("CHECKPOINT_INTERVAL", "10");
    begin(&simulation, LONG_RUN);
    assert_uint_in_range(counters().journal_submissions, 0, LONG_RUN / 4);
    lose_and_poll();
    advance(2);
    assert_uint_in_range(end_recovered(1).replayed_submissions, 0, LONG_RUN / 4);
}

TEST(a_renderer_that_clears_each_frame_reads_nothing_back)
{
    cap_the_journal();
    begin(&drawing, OLD);
    assert_int_equal(counters().checkpoint_bytes, 0);
    lose_and_poll();
    assert_uint_in_range(end_recovered(1).replayed_submissions, 1, 4);
}

TEST(rewriting_a_buffer_keeps_one_copy)
{
    uint8_t bytes[4096];
    test_gpu_open(&gpu, NULL);
    WGPUBuffer buffer =
        test_buffer(&gpu, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, sizeof bytes, NULL);
    for (uint32_t i = 1; i <= OLD; i++) {
        test_fill(bytes, sizeof bytes, i);
        wgpuQueueWriteBuffer(gpu.queue, buffer, 0, bytes, sizeof bytes);
        wgpuQueueSubmit(gpu.queue, 0, NULL);
    }
    assert_uint_in_range(counters().journal_bytes + counters().saved_bytes, sizeof bytes,
                         OLD / 10 * sizeof bytes);
    lose_and_poll();
    assert_holds(buffer, sizeof bytes, OLD);
    wgpuBufferRelease(buffer);
    assert_int_equal(end_recovered(1).checkpoint_bytes, 0);
}

TEST(releasing_everything_leaves_nothing_saved)
{
    always_checkpoint();
    begin(&streaming, 6);
    assert_true(counters().saved_bytes > 0);
    job_finish(&running);
    lose_and_poll();
    const unlost_counters last = end_recovered(1);
    assert_int_equal(last.saved_bytes, 0);
    assert_int_equal(last.restored_bytes, 0);
}

TEST(an_idle_buffer_is_restored_only_when_it_is_touched)
{
    enum {
        SIZE = 1 << 20
    };
    test_gpu_open(&gpu, NULL);
    WGPUBuffer idle = uploaded_buffer(WGPUBufferUsage_CopySrc, SIZE, 1);
    lose_and_poll();
    assert_int_equal(counters().restored_bytes, 0);
    assert_holds(idle, SIZE, 1);
    wgpuBufferRelease(idle);
    assert_int_equal(end_recovered(1).restored_bytes, SIZE);
}

enum {
    WEIGHT_WORDS = 4 << 20,
    CACHE_WORDS = 64,
    TOKENS = 24
};

/* Reads scattered weights into the cache, and changes one weight too. */
static const char inference[] =
    "@group(0) @binding(0) var<storage, read_write> weights: array<u32>;\n"
    "@group(0) @binding(1) var<storage, read_write> cache: array<u32>;\n"
    "@compute @workgroup_size(1) fn main() {\n"
    "    for (var i = 0u; i < 64u; i++) {\n"
    "        cache[i] = cache[i] * 31u + weights[(cache[i] + i) % arrayLength(&weights)];\n"
    "    }\n"
    "    weights[3000001] += 1u;\n"
    "    cache[0] += weights[3000001];\n"
    "}\n";

TEST(constant_weights_in_writable_storage_are_not_saved_again_and_again)
{
    const size_t weight_bytes = WEIGHT_WORDS * sizeof(uint32_t);
    uint32_t *weights = test_malloc(weight_bytes);
    uint32_t expected[CACHE_WORDS] = {0};
    test_fill(weights, weight_bytes, 1);
    always_checkpoint();
    test_gpu_open(&gpu, NULL);
    const WGPUBufferUsage usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc;
    const WGPUBuffer buffers[] = {test_buffer(&gpu, usage, weight_bytes, weights),
                                  test_buffer(&gpu, usage, sizeof expected, NULL)};
    WGPUComputePipeline pipeline = test_compute_pipeline(&gpu, inference);
    WGPUBindGroup group = test_bind_buffers(&gpu, pipeline, 2, buffers);

    for (int token = 0; token < TOKENS; token++) {
        if (token == TOKENS - 2) {
            assert_true(counters().checkpoints >= TOKENS / 4);
            assert_uint_in_range(counters().checkpoint_bytes, 1, 2 * weight_bytes);
            test_lose_now();
        }
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        test_dispatch(encoder, pipeline, group, 1);
        test_submit(&gpu, encoder);
        wgpuDevicePoll(gpu.device, true, NULL);
        for (uint32_t i = 0; i < CACHE_WORDS; i++)
            expected[i] = (expected[i] * 31) + weights[(expected[i] + i) % WEIGHT_WORDS];
        expected[0] += ++weights[3000001];
    }

    uint32_t cache[CACHE_WORDS];
    assert_true(test_read_buffer(&gpu, buffers[1], cache, sizeof cache));
    assert_memory_equal(cache, expected, sizeof cache);
    test_free(weights);
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
    wgpuBufferRelease(buffers[0]);
    wgpuBufferRelease(buffers[1]);
    end_recovered(1);
}

TEST(a_buffer_that_has_calmed_down_is_no_longer_read_back_whole)
{
    const size_t size = 9 << 20; /* Several pieces of staging. */
    always_checkpoint();
    test_gpu_open(&gpu, NULL);
    WGPUBuffer source = uploaded_buffer(WGPUBufferUsage_CopySrc, size, 1);
    WGPUBuffer calm = test_buffer(
        &gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, size,
        NULL);
    for (int i = 0; i < TOKENS; i++) {
        submit_copy(source, calm, i == 0 ? size : size / 2);
        for (int polls = 0; polls < 2; polls++)
            wgpuDevicePoll(gpu.device, true, NULL);
    }
    assert_true(counters().checkpoints >= TOKENS / 2);
    assert_uint_in_range(counters().checkpoint_bytes, size, 3 * size);
    lose_and_poll();
    assert_holds(calm, size, 1);
    wgpuBufferRelease(source);
    wgpuBufferRelease(calm);
    end_recovered(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_feedback_simulation_stays_bounded),
        CASE(multisampled_painting_stays_bounded),
        CASE(streaming_stays_bounded),
        CASE(a_program_that_never_polls_stays_bounded),
        CASE(a_program_that_never_polls_still_has_its_loss_noticed),
        CASE(a_loss_after_tens_of_thousands_of_steps_replays_few_of_them),
        CASE(a_renderer_that_clears_each_frame_reads_nothing_back),
        CASE(rewriting_a_buffer_keeps_one_copy),
        CASE(releasing_everything_leaves_nothing_saved),
        CASE(an_idle_buffer_is_restored_only_when_it_is_touched),
        CASE(constant_weights_in_writable_storage_are_not_saved_again_and_again),
        CASE(a_buffer_that_has_calmed_down_is_no_longer_read_back_whole),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
