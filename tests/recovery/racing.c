/* Work that does not repeat exactly: a GPU allocator, whose table the host keeps. On a software
 * adapter the injector changes the order of its workgroups after each loss. */
#include "harness/harness.h"

#include <stdio.h>

enum {
    GROUPS = 61,
    ITEMS = GROUPS * 64,
    BYTES = ITEMS * 4,
    LARGE = 4 << 20
};

#define STORAGE (WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)
#define READABLE (WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst)
#define MAIN "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u)"
#define BINDINGS(first)                                                                            \
    "@group(0) @binding(0) var<storage, read_write> first: " first ";"                             \
    "@group(0) @binding(1) var<storage, read_write> second: array<u32>;"

static const char allocate[] =
    BINDINGS("atomic<u32>") MAIN "{ second[id.x] = atomicAdd(&first, 1u); }";
static const char count[] =
    BINDINGS("atomic<u32>") MAIN "{ atomicAdd(&first, 1u); second[id.x] += id.x; }";
static const char triple[] = BINDINGS("array<u32>") MAIN "{ second[id.x] += first[id.x] * 3u; }";
/* A race on plain memory, which no analysis sees. */
static const char plain_race[] =
    BINDINGS("array<u32>") MAIN "{ second[id.x] = first[id.x % 64u]; first[id.x % 64u] = id.x; }";

static WGPUBuffer counter, slots;
static uint32_t books[ITEMS + 4], again[ITEMS + 4];

static void encode(WGPUCommandEncoder encoder, const char *wgsl, WGPUBuffer first,
                   WGPUBuffer second)
{
    WGPUComputePipeline pipeline = test_compute_pipeline(&gpu, wgsl);
    WGPUBindGroup group = test_bind_buffers(&gpu, pipeline, 2, (WGPUBuffer[]){first, second});
    test_dispatch(encoder, pipeline, group, GROUPS);
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
}

static void run(const char *wgsl, WGPUBuffer first, WGPUBuffer second)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    encode(encoder, wgsl, first, second);
    test_submit(&gpu, encoder);
}

static void open_with(const char *faults)
{
    const WGPUFeatureName feature = WGPUFeatureName_TimestampQuery;
    never_checkpoint();
    test_faults("reorder=%d %s", GROUPS, faults);
    test_gpu_open(&gpu,
                  &(WGPUDeviceDescriptor){.requiredFeatureCount = 1, .requiredFeatures = &feature});
    counter = test_buffer(&gpu, STORAGE, BYTES, NULL);
    slots = test_buffer(&gpu, STORAGE, BYTES, NULL);
}

static void read_words(WGPUBuffer buffer, uint32_t *words)
{
    assert_true(test_read_buffer(&gpu, buffer, words, BYTES));
    assert_false(test_is_blank(words, BYTES));
}

static void assert_as_in_books(void)
{
    read_words(slots, again);
    assert_memory_equal(again, books, BYTES);
}

static void release(void)
{
    wgpuBufferRelease(counter);
    wgpuBufferRelease(slots);
}

/* Without this, the others could pass because nothing races. */
TEST(with_divergence_accepted_nothing_is_saved_and_the_table_changes)
{
    test_needs_software_adapter();
    set("ACCEPT_DIVERGENCE", "1");
    open_with("");
    run(allocate, counter, slots);
    read_words(slots, books);
    lose_and_poll();
    read_words(slots, again);
    assert_memory_not_equal(again, books, BYTES);
    release();
    assert_int_equal(end_recovered(1).checkpoints, 0);
}

/* `work` leaves in `books` what it last read of the slots. */
static void lose_at_every_driver_call(void (*work)(void))
{
    uint64_t recoveries = 0;
    for (unsigned call = 1, losses = 1; losses; call += test_stride()) {
        char faults[32];
        snprintf(faults, sizeof faults, "call=%u", call);
        open_with(faults);
        work();
        losses = (unsigned)injected().losses;
        lose_and_poll();
        assert_as_in_books();
        release();
        recoveries += end_recovered(counters().recoveries).recoveries - 1;
    }
    assert_true(recoveries > 2);
}

static void read_in_later_submissions(void)
{
    for (int round = 0; round < 2; round++) {
        run(allocate, counter, slots);
        read_words(slots, books);
        assert_as_in_books();
    }
}

TEST(what_was_read_of_racing_work_survives_a_loss_at_every_driver_call)
{
    lose_at_every_driver_call(read_in_later_submissions);
}

/* Allocates, and reads the slots into `books`. */
static void allocate_and_read_after(WGPUCommandEncoder encoder, WGPUBuffer readable, uint32_t round)
{
    encode(encoder, allocate, counter, slots);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, slots, 0, readable, 0, BYTES);
    test_submit(&gpu, encoder);
    assert_true(test_read_mappable(&gpu, readable, books, BYTES));
    assert_uint_in_range(books[0], round * ITEMS, ((round + 1) * ITEMS) - 1);
}

/* Returns how many submissions the driver got. */
static uint64_t allocate_and_read(WGPUBuffer readable, uint32_t round)
{
    const uint64_t before = injected().submits;
    allocate_and_read_after(wgpuDeviceCreateCommandEncoder(gpu.device, NULL), readable, round);
    return injected().submits - before;
}

TEST(work_that_is_read_every_frame_is_saved_in_its_own_submission)
{
    open_with("");
    WGPUBuffer readable = test_buffer(&gpu, READABLE, BYTES, NULL);
    uint32_t alone = 0;
    for (uint32_t round = 0; round < 10; round++)
        alone += allocate_and_read(readable, round) == 1;
    assert_true(alone >= 3); /* A proof, or a checkpoint that outruns the map, adds one. */
    lose_and_poll();
    assert_as_in_books();
    wgpuBufferRelease(readable);
    release();
    end_recovered(1);
}

static void read_in_the_same_submissions(void)
{
    WGPUBuffer readable = test_buffer(&gpu, READABLE, BYTES, NULL);
    for (uint32_t round = 0; round < 4; round++)
        allocate_and_read(readable, round);
    wgpuBufferRelease(readable);
}

TEST(so_saved_it_survives_a_loss_at_every_driver_call)
{
    lose_at_every_driver_call(read_in_the_same_submissions);
}

static void clear_to_white(WGPUCommandEncoder encoder, WGPUTexture texture, WGPUStoreOp store)
{
    const bool sliced = wgpuTextureGetDimension(texture) == WGPUTextureDimension_3D;
    const WGPURenderPassColorAttachment color = {.view = wgpuTextureCreateView(texture, NULL),
                                                 .depthSlice =
                                                     sliced ? 0 : WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .loadOp = WGPULoadOp_Clear,
                                                 .storeOp = store,
                                                 .clearValue = {1, 1, 1, 1}};
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &color});
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    wgpuTextureViewRelease(color.view);
}

static void discard_in_such_a_submission(WGPUTextureDimension dimension, uint32_t depth)
{
    open_with("");
    WGPUBuffer readable = test_buffer(&gpu, READABLE, BYTES, NULL);
    const WGPUTextureDescriptor descriptor = {
        .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc,
        .dimension = dimension,
        .size = {2, 2, depth},
        .format = WGPUTextureFormat_RGBA8Unorm,
        .mipLevelCount = 1,
        .sampleCount = 1,
    };
    WGPUTexture stored = wgpuDeviceCreateTexture(gpu.device, &descriptor);
    WGPUTexture discarded = wgpuDeviceCreateTexture(gpu.device, &descriptor);
    for (uint32_t round = 0; round < 4; round++) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        clear_to_white(encoder, stored, WGPUStoreOp_Store);
        clear_to_white(encoder, discarded, round < 3 ? WGPUStoreOp_Store : WGPUStoreOp_Discard);
        allocate_and_read_after(encoder, readable, round);
    }
    lose_and_poll();
    uint32_t texels[4];
    assert_true(test_read_texture(&gpu, stored, 4, texels));
    assert_int_equal(texels[3], UINT32_MAX);
    assert_true(test_read_texture(&gpu, discarded, 4, texels));
    assert_memory_equal(texels, (uint32_t[4]){0}, sizeof texels);
    assert_as_in_books();
    wgpuTextureRelease(stored);
    wgpuTextureRelease(discarded);
    wgpuBufferRelease(readable);
    release();
    end_recovered(1);
}

TEST(a_texture_that_such_a_submission_discards_comes_back_as_zeros)
{
    discard_in_such_a_submission(WGPUTextureDimension_2D, 1);
}

TEST(so_does_a_slice_of_a_3d_texture)
{
    discard_in_such_a_submission(WGPUTextureDimension_3D, 2);
}

TEST(saving_ahead_stops_when_the_reading_does)
{
    open_with("");
    WGPUBuffer readable = test_buffer(&gpu, READABLE, BYTES, NULL);
    for (uint32_t round = 0; round < 3; round++)
        allocate_and_read(readable, round);
    for (int i = 0; i < 10; i++) {
        submit_copy(slots, readable, BYTES);
        wgpuDevicePoll(gpu.device, true, NULL);
    }
    assert_uint_in_range(counters().checkpoints, 3, 4);
    lose_and_poll();
    assert_as_in_books();
    wgpuBufferRelease(readable);
    release();
    end_recovered(1);
}

TEST(reading_what_was_computed_from_it_settles_the_work_too)
{
    open_with("");
    WGPUBuffer tripled = test_buffer(&gpu, STORAGE, BYTES, NULL);
    run(allocate, counter, slots);
    run(triple, slots, tripled);
    read_words(tripled, books);
    for (int i = 0; i < ITEMS; i++)
        books[i] /= 3;
    lose_and_poll();
    assert_as_in_books();
    wgpuBufferRelease(tripled);
    release();
    end_recovered(1);
}

TEST(other_work_is_not_saved_with_it_and_still_replays)
{
    open_with("");
    WGPUBuffer large = computed_buffer(LARGE, 7);
    for (int round = 0; round < 3; round++) {
        run(allocate, counter, slots);
        read_words(slots, books);
    }
    assert_uint_in_range(counters().checkpoint_bytes, BYTES, LARGE / 8);
    lose_and_poll();
    assert_as_in_books();
    assert_holds(large, LARGE, 7);
    wgpuBufferRelease(large);
    release();
    assert_true(end_recovered(1).replayed_submissions > 0);
}

TEST(counters_that_only_add_and_racing_work_that_is_not_read_cost_nothing)
{
    open_with("");
    WGPUBuffer unread = test_buffer(&gpu, STORAGE, BYTES, NULL),
               next = test_buffer(&gpu, STORAGE, 4, NULL);
    run(allocate, next, unread);
    run(count, counter, slots);
    read_words(slots, books);
    lose_and_poll();
    assert_as_in_books();
    wgpuBufferRelease(unread);
    wgpuBufferRelease(next);
    release();
    assert_int_equal(end_recovered(1).checkpoints, 0);
}

/* Reads the slots into `books`, with two timestamps behind them in the same buffer. */
static void run_timed(const char *wgsl)
{
    WGPUQuerySet set = wgpuDeviceCreateQuerySet(
        gpu.device, &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Timestamp, .count = 2});
    WGPUBuffer times =
        test_buffer(&gpu, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc, 16, NULL);
    WGPUBuffer readable = test_buffer(&gpu, READABLE, sizeof books, NULL);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    const test_compute_timestamps writes = {.querySet = set, .endOfPassWriteIndex = 1};
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(
        encoder, &(WGPUComputePassDescriptor){.timestampWrites = &writes});
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 2, times, 0);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, times, 0, readable, BYTES, 16);
    encode(encoder, wgsl, counter, slots);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, slots, 0, readable, 0, BYTES);
    test_submit(&gpu, encoder);
    assert_true(test_read_mappable(&gpu, readable, books, sizeof books));
    assert_true(books[ITEMS] || books[ITEMS + 1]);
    wgpuBufferRelease(readable);
    wgpuBufferRelease(times);
    wgpuQuerySetRelease(set);
}

TEST(timestamps_beside_racing_bytes_hide_nothing)
{
    open_with("");
    run_timed(allocate);
    lose_and_poll();
    assert_as_in_books();
    release();
    end_recovered(1);
}

TEST(timestamps_beside_repeatable_bytes_contradict_nothing)
{
    open_with("");
    run_timed(count);
    lose_and_poll();
    assert_as_in_books();
    release();
    assert_int_equal(end_recovered(1).checkpoints, 0);
}

TEST(a_plain_race_beside_timestamps_is_still_caught)
{
    test_needs_software_adapter();
    open_with("");
    run_timed(plain_race);
    lose_and_poll();
    release();
    end_given_up("contradicts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(with_divergence_accepted_nothing_is_saved_and_the_table_changes),
        CASE(what_was_read_of_racing_work_survives_a_loss_at_every_driver_call),
        CASE(work_that_is_read_every_frame_is_saved_in_its_own_submission),
        CASE(so_saved_it_survives_a_loss_at_every_driver_call),
        CASE(a_texture_that_such_a_submission_discards_comes_back_as_zeros),
        CASE(so_does_a_slice_of_a_3d_texture),
        CASE(saving_ahead_stops_when_the_reading_does),
        CASE(reading_what_was_computed_from_it_settles_the_work_too),
        CASE(other_work_is_not_saved_with_it_and_still_replays),
        CASE(counters_that_only_add_and_racing_work_that_is_not_read_cost_nothing),
        CASE(timestamps_beside_racing_bytes_hide_nothing),
        CASE(timestamps_beside_repeatable_bytes_contradict_nothing),
        CASE(a_plain_race_beside_timestamps_is_still_caught),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
