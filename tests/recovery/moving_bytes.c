/* Bytes move no more, and no later, than they must. */
#include <stdlib.h>

#include "harness/harness.h"
#include "support/dice.h"

enum {
    SMALL = 256,
    LARGE = 4 << 20,
    MANY = 100,
    SIDE = 1024,
    TILE = 64
};

#define STORAGE (WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)
#define READABLE (WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst)

static void open_device(void)
{
    never_checkpoint();
    test_gpu_open(&gpu, NULL);
}

TEST(a_map_of_finished_work_does_not_wait_for_later_work)
{
    set("HANG_TIMEOUT", "0");
    open_device();
    WGPUBuffer readable = download_buffer(SMALL, 1);
    wgpuDevicePoll(gpu.device, true, NULL);
    test_faults("slow=always");
    wgpuBufferRelease(computed_buffer(SMALL, 2));
    test_answer answer;
    test_map_async(readable, WGPUMapMode_Read, &answer);
    assert_false(wgpuDevicePoll(gpu.device, false, NULL));
    assert_int_equal(answer.calls, 1);
    assert_true(mapping_holds(readable, SMALL, 1));
    wgpuBufferRelease(readable);
    test_no_faults();
    lose_and_poll();
    end_recovered(1);
}

static void map_all(WGPUBuffer *buffers)
{
    static test_answer answers[MANY];
    for (int i = 0; i < MANY; i++)
        test_map_async(buffers[i], WGPUMapMode_Read, &answers[i]);
    wgpuDevicePoll(gpu.device, true, NULL);
    for (int i = 0; i < MANY; i++) {
        assert_true(mapping_holds(buffers[i], SMALL, 1));
        wgpuBufferUnmap(buffers[i]);
    }
}

TEST(maps_cost_no_submission_or_share_one)
{
    open_device();
    WGPUBuffer source = uploaded_buffer(WGPUBufferUsage_CopySrc, SMALL, 1), buffers[MANY];
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    for (int i = 0; i < MANY; i++) {
        buffers[i] = test_buffer(&gpu, READABLE, SMALL, NULL);
        wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 0, buffers[i], 0, SMALL);
    }
    test_submit(&gpu, encoder);
    uint64_t submits = injected().submits;
    map_all(buffers);
    /* On a busy machine, the work may have been slow enough to need confirming. */
    assert_uint_in_range(injected().submits - submits, 0, 2);

    lose_and_poll();
    submits = injected().submits;
    map_all(buffers);
    assert_uint_in_range(injected().submits - submits, 1, 3);
    for (int i = 0; i < MANY; i++)
        wgpuBufferRelease(buffers[i]);
    wgpuBufferRelease(source);
    end_recovered(1);
}

static void write_words(WGPUBuffer buffer, const uint32_t *words, size_t first, size_t stride)
{
    for (size_t i = first; i < SMALL / 4; i += stride)
        wgpuQueueWriteBuffer(gpu.queue, buffer, i * 4, &words[i], 4);
}

TEST(small_writes_keep_their_order_among_large_ones_and_outlast_a_loss)
{
    static uint32_t wrong[LARGE / 4], right[SMALL / 4];
    test_fill(right, SMALL, 1);
    open_device();
    WGPUBuffer target = test_buffer(&gpu, STORAGE, LARGE, NULL);
    for (int round = 0; round < 3; round++) {
        WGPUBuffer destroyed = test_buffer(&gpu, STORAGE, SMALL, NULL);
        write_words(target, wrong, 0, 2);
        write_words(target, right, 1, 2);
        wgpuQueueWriteBuffer(gpu.queue, target, 0, wrong, LARGE);
        wgpuQueueWriteBuffer(gpu.queue, target, 0, right, SMALL / 2);
        write_words(destroyed, wrong, 0, 3);
        if (round == 0)
            wgpuBufferDestroy(destroyed);
        wgpuBufferRelease(destroyed);
        write_words(target, wrong, SMALL / 8, 3);
        write_words(target, right, SMALL / 8, 2);
        write_words(target, right, SMALL / 8 + 1, 2);
        if (round == 2)
            test_lose_now();
        assert_holds(target, SMALL, 1);
    }
    wgpuBufferRelease(target);
    end_recovered(1);
}

static WGPUCommandBuffer finish_copy(WGPUBuffer from, WGPUBuffer to, uint64_t offset, uint64_t size)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, from, offset, to, offset, size);
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuCommandEncoderRelease(encoder);
    return commands;
}

TEST(a_map_shows_the_last_write_whatever_order_the_commands_were_finished_in)
{
    open_device();
    WGPUBuffer right = uploaded_buffer(WGPUBufferUsage_CopySrc, LARGE, 1),
               wrong = uploaded_buffer(WGPUBufferUsage_CopySrc, LARGE, 2);
    for (int round = 0; round < 6; round++) {
        const uint64_t size = round % 2 ? LARGE : SMALL, last = round % 3 ? 16 : size;
        WGPUBuffer readable = test_buffer(&gpu, READABLE, size, NULL);
        WGPUCommandBuffer commands[3];
        commands[2] = finish_copy(right, readable, 0, last);
        commands[1] = finish_copy(wrong, readable, 0, last);
        commands[0] = finish_copy(right, readable, 0, size);
        if (round == 4)
            lose_and_poll();
        wgpuQueueSubmit(gpu.queue, TEST_COUNT(commands), commands);
        assert_true(test_map(&gpu, readable, WGPUMapMode_Read));
        assert_true(mapping_holds(readable, size, 1));
        for (size_t i = 0; i < TEST_COUNT(commands); i++)
            wgpuCommandBufferRelease(commands[i]);
        wgpuBufferRelease(readable);
    }
    wgpuBufferRelease(right);
    wgpuBufferRelease(wrong);
    end_recovered(1);
}

/* Copies between buffers, and the same between their bytes on the host. */
enum {
    SOURCES = 2,
    MODELLED = SOURCES + 6,
    PART = 16
};

typedef struct modelled {
    WGPUBuffer buffer;
    uint32_t size;
    unsigned char bytes[SMALL];
} modelled;

static void encode_random_copy(WGPUCommandEncoder encoder, modelled *all, dice *luck)
{
    const modelled *from = &all[below(luck, SOURCES)];
    modelled *to = &all[below(luck, MODELLED)];
    const uint32_t size =
        from != to && to->size <= 2 * PART && below(luck, 4) ? to->size : PART / 2;
    const uint32_t source_offset = below(luck, 8) * PART / 2;
    const uint32_t offset = below(luck, to->size / size) * size;
    if (from == to) {
        wgpuCommandEncoderClearBuffer(encoder, to->buffer, source_offset, size);
        memset(to->bytes + source_offset, 0, size);
        return;
    }
    wgpuCommandEncoderCopyBufferToBuffer(encoder, from->buffer, source_offset, to->buffer, offset,
                                         size);
    memcpy(to->bytes + offset, from->bytes + source_offset, size);
}

TEST(a_map_shows_what_was_copied_wherever_it_lay_and_whatever_became_of_that)
{
    open_device();
    modelled all[MODELLED] = {0};
    for (int i = 0; i < MODELLED; i++) {
        all[i].size = i < SOURCES ? 6 * PART : PART << (i % 2);
        all[i].buffer = test_buffer(&gpu, i < SOURCES ? STORAGE : READABLE, all[i].size, NULL);
    }
    dice luck = {1};
    for (uint32_t round = 0; round < 200; round++) {
        for (int i = 0; i < SOURCES; i++) {
            test_fill(all[i].bytes, all[i].size, (round * SOURCES) + i + 1);
            wgpuQueueWriteBuffer(gpu.queue, all[i].buffer, 0, all[i].bytes, all[i].size);
        }
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        for (int i = 0; i < 12; i++)
            encode_random_copy(encoder, all, &luck);
        test_submit(&gpu, encoder);
        if (round == 100)
            lose_and_poll();
        for (const modelled *each = all + SOURCES; each < all + MODELLED; each++) {
            assert_true(test_map(&gpu, each->buffer, WGPUMapMode_Read));
            assert_memory_equal(wgpuBufferGetConstMappedRange(each->buffer, 0, each->size),
                                each->bytes, each->size);
            wgpuBufferUnmap(each->buffer);
        }
    }
    for (int i = 0; i < MODELLED; i++)
        wgpuBufferRelease(all[i].buffer);
    end_recovered(1);
}

static uintptr_t misalignment(WGPUBuffer buffer, size_t offset)
{
    const void *range = wgpuBufferGetConstMappedRange(buffer, offset, 16);
    assert_non_null(range);
    return ((uintptr_t)range - offset) % 256;
}

static void ignore_answer(TEST_UNUSED WGPUMapAsyncStatus status, TEST_UNUSED WGPUStringView message,
                          TEST_UNUSED void *first, TEST_UNUSED void *second)
{
}

TEST(a_mapped_pointer_is_aligned_as_its_offset_is)
{
    open_device();
    const size_t sizes[] = {1024, LARGE};
    const WGPUBufferUsage usages[] = {READABLE, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc};
    for (size_t i = 0; i < 4; i++) {
        WGPUBuffer buffer =
            wgpuDeviceCreateBuffer(gpu.device, &(WGPUBufferDescriptor){.usage = usages[i % 2],
                                                                       .size = sizes[i / 2],
                                                                       .mappedAtCreation = true});
        assert_int_equal(misalignment(buffer, 8), 0);
        wgpuBufferUnmap(buffer);
        wgpuBufferMapAsync(buffer, i % 2 ? WGPUMapMode_Write : WGPUMapMode_Read, 264, 64,
                           (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                       .callback = ignore_answer});
        wgpuDevicePoll(gpu.device, true, NULL);
        assert_int_equal(misalignment(buffer, 272), 0);
        wgpuBufferRelease(buffer);
    }
    end_recovered(0);
}

TEST(only_what_was_asked_for_of_a_mapping_is_kept_again)
{
    open_device();
    WGPUBuffer belt = uploaded_buffer(WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc, LARGE, 1);
    WGPUBuffer before = test_buffer(&gpu, STORAGE, LARGE, NULL),
               after = test_buffer(&gpu, STORAGE, SMALL, NULL);
    submit_copy(belt, before, LARGE);
    assert_true(test_map(&gpu, belt, WGPUMapMode_Write));
    test_fill(wgpuBufferGetMappedRange(belt, 0, SMALL), SMALL, 2);
    wgpuBufferUnmap(belt);
    submit_copy(belt, after, SMALL);
    assert_true(counters().journal_bytes < LARGE / 8);
    lose_and_poll();
    assert_holds(before, LARGE, 1);
    assert_holds(after, SMALL, 2);
    wgpuBufferRelease(belt);
    wgpuBufferRelease(before);
    wgpuBufferRelease(after);
    end_recovered(1);
}

static void copy_tile(WGPUTexture atlas, uint32_t *expected, uint32_t number, bool from_host)
{
    static uint32_t tile[TILE * TILE];
    const WGPUOrigin3D at = {number * 100, number * 37, 0};
    test_fill(tile, sizeof tile, number);
    for (uint32_t y = 0; y < TILE; y++)
        memcpy(&expected[(at.y + y) * SIDE + at.x], &tile[y * TILE], TILE * sizeof *tile);
    WGPUBuffer source = from_host ? uploaded_buffer(WGPUBufferUsage_CopySrc, sizeof tile, number)
                                  : computed_buffer(sizeof tile, number);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    wgpuCommandEncoderCopyBufferToTexture(
        encoder, &(WGPUTexelCopyBufferInfo){.layout = {0, TILE * 4, TILE}, .buffer = source},
        &(WGPUTexelCopyTextureInfo){
            .texture = atlas, .origin = at, .aspect = WGPUTextureAspect_All},
        &(WGPUExtent3D){TILE, TILE, 1});
    test_submit(&gpu, encoder);
    wgpuBufferRelease(source);
}

TEST(a_checkpoint_reads_only_the_tiles_that_the_gpu_made)
{
    open_device();
    uint32_t *expected = test_calloc(2, LARGE), *got = expected + SIDE * SIDE;
    WGPUTexture atlas =
        test_texture(&gpu, WGPUTextureFormat_RGBA8Unorm,
                     WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst, SIDE, SIDE, 1);
    for (uint32_t number = 1; number <= 9; number++) {
        copy_tile(atlas, expected, number, number > 3 && number <= 6);
        if (number % 3 == 0)
            assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
    }
    assert_int_equal(counters().checkpoint_bytes, 6 * TILE * TILE * 4);
    lose_and_poll();
    assert_true(test_read_texture(&gpu, atlas, 4, got));
    assert_memory_equal(got, expected, LARGE);
    test_free(expected);
    wgpuTextureRelease(atlas);
    assert_int_equal(end_recovered(1).replayed_submissions, 0);
}

TEST(a_buffer_that_state_is_reset_from_is_not_kept_again_each_time)
{
    open_device();
    WGPUBuffer start = uploaded_buffer(STORAGE, LARGE, 1);
    WGPUBuffer target = computed_buffer(LARGE + SMALL, 2);
    submit_copy(start, target, LARGE);
    const uint64_t after_one = counters().journal_bytes;
    for (int i = 0; i < 4; i++)
        submit_copy(start, target, LARGE);
    assert_true(counters().journal_bytes < after_one + LARGE / 8);
    lose_and_poll();
    assert_holds(target, LARGE, 1);
    wgpuBufferRelease(start);
    wgpuBufferRelease(target);
    end_recovered(1);
}

TEST(weights_that_are_declared_writable_and_never_written_are_never_read_back)
{
    open_device();
    WGPUBuffer buffers[] = {uploaded_buffer(STORAGE, LARGE, 1),
                            test_buffer(&gpu, STORAGE, SMALL, NULL)};
    WGPUComputePipeline pipeline = test_compute_pipeline(
        &gpu, "@group(0) @binding(0) var<storage, read_write> weights: array<u32>;"
              "@group(0) @binding(1) var<storage, read_write> out: array<u32>;"
              "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {"
              "  out[id.x] = weights[id.x]; }");
    WGPUBindGroup group = test_bind_buffers(&gpu, pipeline, 2, buffers);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    test_dispatch(encoder, pipeline, group, 1);
    test_submit(&gpu, encoder);
    assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
    assert_int_equal(counters().checkpoint_bytes, SMALL);
    lose_and_poll();
    assert_holds(buffers[0], LARGE, 1);
    assert_holds(buffers[1], SMALL, 1);
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
    wgpuBufferRelease(buffers[0]);
    wgpuBufferRelease(buffers[1]);
    end_recovered(1);
}

TEST(large_writes_keep_their_order_among_submissions)
{
    open_device();
    const size_t size = 10 * LARGE + 4; /* Restored in several slices, and a last short piece. */
    char *bytes = test_malloc(size);
    WGPUBuffer target = uploaded_buffer(STORAGE, size, 1);
    WGPUBuffer first = test_buffer(&gpu, STORAGE, size, NULL);
    submit_copy(target, first, size);
    test_fill(bytes, size, 2);
    wgpuQueueWriteBuffer(gpu.queue, target, LARGE, bytes + LARGE, size - LARGE);
    wgpuQueueWriteBuffer(gpu.queue, target, 0, bytes, LARGE);
    memset(bytes, 0, size);
    lose_and_poll();
    assert_holds(first, size, 1);
    assert_holds(target, size, 2);
    test_free(bytes);
    wgpuBufferRelease(first);
    wgpuBufferRelease(target);
    end_recovered(1);
}

TEST(a_steady_stream_of_tiles_is_saved_as_it_comes)
{
    enum {
        ATLAS = 4096,
        ROWS = 16,
        STRIP = ATLAS * ROWS * 4,
        STRIPS = 100
    };
    set("CHECKPOINT_INTERVAL", "10min");
    test_gpu_open(&gpu, NULL);
    WGPUTexture atlas =
        test_texture(&gpu, WGPUTextureFormat_RGBA8Unorm,
                     WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst, ATLAS, ATLAS, 1);
    char *expected = test_calloc(2 * ATLAS / ROWS, STRIP), *got = expected + ATLAS / ROWS * STRIP;
    for (uint32_t i = 0; i < STRIPS; i++) {
        test_fill(expected + (size_t)i * STRIP, STRIP, i + 1);
        WGPUBuffer upload = computed_buffer(STRIP, i + 1);
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        wgpuCommandEncoderCopyBufferToTexture(
            encoder, &(WGPUTexelCopyBufferInfo){.layout = {0, ATLAS * 4, ROWS}, .buffer = upload},
            &(WGPUTexelCopyTextureInfo){.texture = atlas, .origin.y = i * ROWS},
            &(WGPUExtent3D){ATLAS, ROWS, 1});
        test_submit(&gpu, encoder);
        wgpuBufferRelease(upload);
        wgpuDevicePoll(gpu.device, true, NULL);
    }
    assert_eventually(counters().checkpoints > 0);
    /* Each strip, and at most its buffer too: less than the atlas once. */
    assert_true(counters().checkpoint_bytes <= UINT64_C(2) * STRIPS * STRIP);
    lose_and_poll();
    assert_true(test_read_texture(&gpu, atlas, 4, got));
    assert_memory_equal(got, expected, (size_t)ATLAS / ROWS * STRIP);
    test_free(expected);
    wgpuTextureRelease(atlas);
    end_recovered(1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_map_of_finished_work_does_not_wait_for_later_work),
        CASE(maps_cost_no_submission_or_share_one),
        CASE(small_writes_keep_their_order_among_large_ones_and_outlast_a_loss),
        CASE(a_map_shows_the_last_write_whatever_order_the_commands_were_finished_in),
        CASE(a_map_shows_what_was_copied_wherever_it_lay_and_whatever_became_of_that),
        CASE(a_mapped_pointer_is_aligned_as_its_offset_is),
        CASE(only_what_was_asked_for_of_a_mapping_is_kept_again),
        CASE(a_checkpoint_reads_only_the_tiles_that_the_gpu_made),
        CASE(a_buffer_that_state_is_reset_from_is_not_kept_again_each_time),
        CASE(large_writes_keep_their_order_among_submissions),
        CASE(a_steady_stream_of_tiles_is_saved_as_it_comes),
        CASE(weights_that_are_declared_writable_and_never_written_are_never_read_back),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
