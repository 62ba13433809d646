/* A thousand losses leave nothing behind: of the layer's, the backend's or the driver's. */
#include <glob.h>
#include <malloc.h>

#include "harness/harness.h"
#include "harness/heap.h"

enum {
    WARM_UP = 20,
    SAMPLES = 10,
    LOSSES = 1000,
    BARE_DEVICES = 40,
    LATE_THREADS = 4 /* Pools, ours and the backend's, start theirs when first they need them. */
};

static size_t count_entries(const char *pattern)
{
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

typedef struct holdings {
    heap_counters own;
    ul_injector_counters driver;
    unlost_counters layer;
    size_t files, threads; /* Of the whole process. */
} holdings;

static size_t heap_in_use(void)
{
    const struct mallinfo2 info = mallinfo2(); /* Zeros under a sanitizer, which looks itself. */
    return info.uordblks + info.hblkhd;
}

static holdings take_stock(void)
{
    return (holdings){heap_read(), injected(), counters(), count_entries("/proc/self/fd/*"),
                      count_entries("/proc/self/task/*")};
}

/* The driver itself leaks a little for each device and shader. */
static size_t bare_growth_for_each_device(void)
{
    const job same = {.program = &streaming, .steps = 2};
    bare_output(&same);
    const size_t before = heap_in_use();
    for (int i = 0; i < BARE_DEVICES; i++)
        bare_output(&same);
    const size_t after = heap_in_use();
    return after > before ? (after - before) / BARE_DEVICES : 0;
}

static void lose_repeatedly(unsigned times)
{
    for (unsigned i = 0; i < times; i++) {
        test_injector()->lose_now();
        advance(4);
    }
}

/* Until a checkpoint, what the layer holds depends on how far the GPU has come. */
static holdings stock_after_losses(unsigned times)
{
    lose_repeatedly(times);
    assert_int_equal(unlost_checkpoint(gpu.device, NULL), UNLOST_OK);
    return take_stock();
}

/* Work in flight swells the process's heap for a moment; a leak raises its floor. */
static size_t lowest_heap(void)
{
    size_t lowest = SIZE_MAX;
    for (int i = 0; i < SAMPLES; i++) {
        lose_repeatedly(1);
        const size_t now = heap_in_use();
        lowest = now < lowest ? now : lowest;
    }
    return lowest;
}

TEST(a_thousand_losses_leak_nothing)
{
    const unsigned losses = LOSSES / test_stride();
    const size_t allowance = (2 * bare_growth_for_each_device()) + 256;
    const uint64_t blocks_at_rest = heap_read().live_blocks;
    always_checkpoint();
    begin(&streaming, 2);
    const holdings before = stock_after_losses(WARM_UP);
    const size_t heap_before = heap_in_use();
    const holdings after = stock_after_losses(losses);

    /* The threads of the last recovery may still be ending. */
    assert_eventually(injected().live_devices <= before.driver.live_devices);
    assert_eventually(injected().live_instances <= before.driver.live_instances);
    assert_eventually(take_stock().files <= before.files);
    assert_eventually(take_stock().threads <= before.threads + LATE_THREADS);
    assert_uint_in_range(after.driver.live_allocations, 1, before.driver.live_allocations + 2);
    assert_uint_in_range(after.layer.backend_objects, 1, before.layer.backend_objects);
    assert_uint_in_range(after.own.live_blocks, 1, before.own.live_blocks + LATE_THREADS);
    assert_uint_in_range(after.own.live_bytes, 1, 2 * before.own.live_bytes);
    assert_uint_in_range(lowest_heap(), 0, heap_before + (losses * allowance) + (256 << 10));

    end_recovered(WARM_UP + losses + SAMPLES);
    assert_int_equal(heap_read().live_blocks, blocks_at_rest);
}

TEST(a_device_that_was_given_up_holds_nothing_of_the_driver)
{
    set("ATTEMPTS", "2");
    set("RETRY_DELAY", "1");
    const uint64_t blocks_at_rest = heap_read().live_blocks;
    const ul_injector_counters at_rest = injected();
    begin(&streaming, 4);
    test_faults("refuse=always");
    lose_and_poll();
    assert_int_equal(injected().live_devices, at_rest.live_devices);
    assert_int_equal(injected().live_allocations, at_rest.live_allocations);

    advance(WARM_UP);
    const uint64_t bytes = heap_read().live_bytes;
    advance(10 * WARM_UP);
    assert_uint_in_range(heap_read().live_bytes, 1, bytes + (bytes / 4));
    end_given_up("");
    assert_int_equal(heap_read().live_blocks, blocks_at_rest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_thousand_losses_leak_nothing),
        CASE(a_device_that_was_given_up_holds_nothing_of_the_driver),
    };
    return run_tests(tests, TEST_COUNT(tests), false);
}
