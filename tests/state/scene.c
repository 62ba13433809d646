#include "scene.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/faults.h"

static const char *const way_names[] = {"unbroken", "by replay", "from a checkpoint"};

void *own_handle(scene *s, void *handle, void (*release)(void *handle))
{
    if (s->owned_count >= MAX_OWNED)
        abort();
    s->owned[s->owned_count].handle = handle;
    s->owned[s->owned_count++].release = release;
    return handle;
}

void release_since(scene *s, unsigned mark)
{
    for (unsigned i = mark; i < s->owned_count; i++)
        s->owned[i].release(s->owned[i].handle);
    s->owned_count = mark;
}

uint8_t *new_observation(scene *s, size_t size, const char *name, ...)
{
    if (s->observation_count >= MAX_OBSERVATIONS)
        abort();
    observation *o = &s->observations[s->observation_count++];
    va_list arguments;
    va_start(arguments, name);
    vsnprintf(o->name, sizeof o->name, name, arguments);
    va_end(arguments);
    o->size = size;
    o->bytes = calloc(1, size);
    assert_non_null(o->bytes);
    return o->bytes;
}

const uint8_t *observe_buffer(scene *s, WGPUBuffer buffer, const char *name)
{
    const size_t size = wgpuBufferGetSize(buffer);
    uint8_t *bytes = new_observation(s, size, "%s", name);
    assert_true(test_read_buffer(&s->gpu, buffer, bytes, size));
    return bytes;
}

const uint8_t *observe_image(scene *s, WGPUTexture texture, const char *name)
{
    const size_t size = (size_t)wgpuTextureGetWidth(texture) * wgpuTextureGetHeight(texture) * 4;
    uint8_t *bytes = new_observation(s, size, "%s", name);
    assert_true(test_read_texture(&s->gpu, texture, 4, bytes));
    return bytes;
}

void settle(scene *s)
{
    /* One poll may finish a checkpoint that began earlier and start the next. */
    for (int i = 0; i < 3; i++)
        wgpuDevicePoll(s->gpu.device, true, NULL);
#ifdef TEST_ON_DAWN /* Its waits cover only the program's own work. */
    if (s->way == FROM_CHECKPOINT)
        assert_int_equal(unlost_checkpoint(s->gpu.device, NULL), UNLOST_OK);
#endif
    if (s->gpu.errors > 0)
        fail_msg("%s: %s", way_names[s->way], s->gpu.error);
}

void lose_device(scene *s)
{
    settle(s);
    s->losses++;
    if (s->way != UNBROKEN)
        test_lose_now();
}

static void open_device(scene *s, WGPUFeatureName extra)
{
    const WGPUFeatureName features[] = {
        WGPUFeatureName_Depth32FloatStencil8,
        WGPUFeatureName_TextureCompressionBC,
        WGPUFeatureName_TimestampQuery,
        WGPUFeatureName_RG11B10UfloatRenderable,
        TEST_FEATURE_PUSH_CONSTANTS,
        TEST_FEATURE_MORE_FORMATS,
#ifdef TEST_ON_DAWN
        WGPUFeatureName_MultiDrawIndirect,
#else
        (WGPUFeatureName)WGPUNativeFeature_TextureFormat16bitNorm,
        (WGPUFeatureName)WGPUNativeFeature_PipelineStatisticsQuery,
        (WGPUFeatureName)WGPUNativeFeature_TimestampQueryInsideEncoders,
        (WGPUFeatureName)WGPUNativeFeature_MultiDrawIndirectCount,
        (WGPUFeatureName)WGPUNativeFeature_TextureBindingArray,
        (WGPUFeatureName)WGPUNativeFeature_BufferBindingArray,
        (WGPUFeatureName)WGPUNativeFeature_StorageResourceBindingArray,
#endif
        extra,
    };
    TEST_LIMITS(limits, PUSH_BYTES);
#if TEST_ABI == 29 && !defined(TEST_ON_DAWN)
    WGPUNativeLimits native = {{.sType = (WGPUSType)WGPUSType_NativeLimits},
                               WGPU_LIMIT_U32_UNDEFINED,
                               ARRAY_ELEMENTS,
                               ARRAY_ELEMENTS,
                               WGPU_LIMIT_U32_UNDEFINED};
    limits.nextInChain = &native.chain;
#endif
    const WGPUDeviceDescriptor wanted = {.requiredFeatureCount = TEST_COUNT(features) - !extra,
                                         .requiredFeatures = features,
                                         .requiredLimits = &limits};
    test_gpu_open(&s->gpu, &wanted);
}

static void assert_recovered_as_meant(const scene *s)
{
    const unlost_counters counters = unlost_get_counters(s->gpu.device);
    assert_true(s->losses > 0);
    assert_int_equal(test_injector()->counters().losses, s->losses);
    assert_int_equal(counters.recoveries, s->losses);
    assert_int_equal(counters.failures, 0);
    if (s->way == BY_REPLAY) {
        assert_int_equal(counters.checkpoints, 0);
        assert_true(counters.replayed_submissions > 0);
    } else {
        assert_true(counters.checkpoints > 0);
        assert_true(counters.restored_bytes > 0);
        assert_int_equal(counters.replayed_submissions, 0);
    }
}

static scene *play(way how, WGPUFeatureName feature, void (*scenario)(scene *s))
{
    scene *s = calloc(1, sizeof *s);
    assert_non_null(s);
    s->way = how;
    setenv("UNLOST_QUIET", "1", 1);
    setenv("UNLOST_CHECKPOINT_INTERVAL", how == BY_REPLAY ? "1000000" : "0", 1);
    test_use_bare_backend(how == UNBROKEN);
    open_device(s, feature);
    if (how != UNBROKEN)
        test_no_faults();

    scenario(s);
    settle(s);
    if (s->gpu.lost_calls > 0)
        fail_msg("%s: the device was lost: %s", way_names[how], s->gpu.lost_message);
    if (how != UNBROKEN)
        assert_recovered_as_meant(s);

    release_since(s, 0);
    test_gpu_close(&s->gpu);
    return s;
}

static unsigned count_differences(const scene *expected, const scene *actual)
{
    assert_int_equal(actual->observation_count, expected->observation_count);
    unsigned count = 0;
    for (unsigned i = 0; i < expected->observation_count; i++) {
        const observation *want = &expected->observations[i];
        const uint8_t *got = actual->observations[i].bytes;
        size_t at = 0;
        while (at < want->size && got[at] == want->bytes[at])
            at++;
        if (at == want->size)
            continue;
        at -= at % 4;
        uint32_t words[2] = {0};
        memcpy(&words[0], got + at, want->size - at < 4 ? want->size - at : 4);
        memcpy(&words[1], want->bytes + at, want->size - at < 4 ? want->size - at : 4);
        print_error("%s, %s: the word at byte %zu of %zu is %#010x, not %#010x\n", want->name,
                    way_names[actual->way], at, want->size, words[0], words[1]);
        count++;
    }
    return count;
}

static void free_scene(scene *s)
{
    for (unsigned i = 0; i < s->observation_count; i++)
        free(s->observations[i].bytes);
    free(s);
}

void assert_comes_back(WGPUFeatureName feature, void (*scenario)(scene *s))
{
    scene *unbroken = play(UNBROKEN, feature, scenario);
    assert_true(unbroken->observation_count > 0);
    for (unsigned i = 0; i < unbroken->observation_count; i++) {
        const observation *o = &unbroken->observations[i];
        if (test_is_blank(o->bytes, o->size))
            fail_msg("%s is blank even with no loss", o->name);
    }

    unsigned differences = 0;
    for (way how = BY_REPLAY; how <= FROM_CHECKPOINT; how++) {
        scene *recovered = play(how, feature, scenario);
        differences += count_differences(unbroken, recovered);
        free_scene(recovered);
    }
    free_scene(unbroken);
    assert_int_equal(differences, 0);
}
