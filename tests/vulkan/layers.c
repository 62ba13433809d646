#include "layers.h"

#include "common/vulkan_layers.h"

void enable_layers(void)
{
    assert_true(ul_enable_guard(TEST_PRIVATE_DIR));
    assert_true(ul_enable_injector(TEST_PRIVATE_DIR));
}

int nothing_is_left(void **state)
{
    (void)state;
    test_no_faults();
    assert_true(test_guard()->await_old_devices(60 * 1000));
    const ul_injector_counters left = test_injector()->counters();
    assert_int_equal(left.live_instances, 0);
    assert_int_equal(left.live_devices, 0);
    assert_int_equal(left.live_allocations, 0);
    assert_int_equal(left.live_bytes, 0);
    return 0;
}
