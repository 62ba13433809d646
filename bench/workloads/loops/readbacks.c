/* Loops that read from the GPU in every frame. */
#include "loop.h"

enum {
    SMALL_MAP = 16,
    NEAR = 64, /* Bytes from one result to the next. */
    FAR = 4096,
    VIDEO_WIDTH = 1920
};

static uint32_t words, map_count, map_size, stride;
static WGPUBuffer state, counter, *mapped;
static WGPUComputePipeline pipeline;
static WGPUBindGroup group;

static void make_maps(uint32_t count, uint32_t size)
{
    map_count = count;
    map_size = size;
    mapped = (WGPUBuffer *)bench_allocate(count, sizeof(WGPUBuffer));
    for (uint32_t i = 0; i < count; i++)
        mapped[i] = bench_buffer(&loop_gpu, WGPUBufferUsage_MapRead, size);
}

static WGPUBuffer make_state(uint32_t count)
{
    words = count;
    state = loop_storage((uint64_t)words * 4);
    pipeline = loop_pipeline("advance");
    group = LOOP_GROUP(pipeline, LOOP_BUFFER(0, state));
    return state;
}

static void step_and_read(WGPUCommandEncoder encoder, WGPUBuffer from)
{
    loop_dispatch(encoder, pipeline, group, words);
    for (uint32_t i = 0; i < map_count; i++)
        wgpuCommandEncoderCopyBufferToBuffer(encoder, from, (uint64_t)i * stride, mapped[i], 0,
                                             map_size);
    bench_submit(&loop_gpu, encoder);
    for (uint32_t i = 0; i < map_count; i++)
        loop_map(mapped[i], WGPUMapMode_Read);
    bench_wait(&loop_gpu);
    for (uint32_t i = 0; i < map_count; i++)
        loop_read(mapped[i]);
}

static void read_state(uint32_t frame)
{
    (void)frame;
    step_and_read(loop_encoder(), state);
}

static WGPUBuffer prepare_answer(uint32_t cells)
{
    make_maps(1, 4);
    return make_state(cells);
}

static WGPUBuffer prepare_results(uint32_t count, uint32_t apart)
{
    stride = apart;
    make_maps(count, SMALL_MAP);
    WGPUBuffer results = make_state(count * apart / 4);
    words = count * NEAR / 4;
    return results;
}

static WGPUBuffer prepare_maps(uint32_t count)
{
    return prepare_results(count, NEAR);
}

static WGPUBuffer prepare_scattered(uint32_t count)
{
    return prepare_results(count, FAR);
}

static WGPUBuffer prepare_video(uint32_t rows)
{
    make_maps(1, rows * VIDEO_WIDTH * 4);
    return make_state(rows * VIDEO_WIDTH);
}

static WGPUBuffer prepare_racing(uint32_t particles)
{
    make_maps(1, 4);
    words = particles;
    state = loop_storage((uint64_t)words * 4);
    counter = loop_storage(4);
    WGPUBuffer list = loop_storage((uint64_t)words * 4);
    pipeline = loop_pipeline("select_some");
    group =
        LOOP_GROUP(pipeline, LOOP_BUFFER(0, state), LOOP_BUFFER(4, list), LOOP_BUFFER(5, counter));
    return state;
}

static void read_count(uint32_t frame)
{
    (void)frame;
    WGPUCommandEncoder encoder = loop_encoder();
    wgpuCommandEncoderClearBuffer(encoder, counter, 0, 4);
    step_and_read(encoder, counter);
}

const loop loop_answer = {"answer", prepare_answer, read_state};
const loop loop_maps = {"maps", prepare_maps, read_state};
const loop loop_scattered = {"scattered", prepare_scattered, read_state};
const loop loop_video_out = {"video-out", prepare_video, read_state};
const loop loop_racing = {"racing", prepare_racing, read_count};
