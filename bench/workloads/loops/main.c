/*
 * Times one of the loops, from its third frame on. It runs for FRAMES, or else for LEAST_MS and
 * then until it has had several checkpoints or MOST_MS have passed.
 */
#include <math.h>
#include <string.h>
#include <time.h>

#include "loop.h"

enum {
    WARM_UP = 2,
    SEVERAL_CHECKPOINTS = 3
};

static const loop *find_loop(const char *name)
{
    static const loop *const loops[] = {
        &loop_writes,  &loop_belt,      &loop_atlas,  &loop_video_in, &loop_answer,
        &loop_maps,    &loop_video_out, &loop_racing, &loop_layers,   &loop_weights,
        &loop_decoder, &loop_scattered, &loop_table};
    for (size_t i = 0; i < sizeof loops / sizeof(const loop *); i++)
        if (strcmp(loops[i]->name, name) == 0)
            return loops[i];
    bench_fail("there is no loop '%s'", name);
}

static double cpu_ms(void)
{
    return (double)clock() * 1000 / CLOCKS_PER_SEC;
}

static uint64_t checkpoints(void)
{
    return bench_counters(&loop_gpu).checkpoints;
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5)
        bench_fail("usage: loops NAME SIZE FRAMES | LEAST_MS MOST_MS");
    const loop *chosen = find_loop(argv[1]);
    const uint32_t size = bench_number("SIZE", argv[2], 1, 1000000);
    const bool by_time = argc == 5;
    const uint32_t length = bench_number(by_time ? "LEAST_MS" : "FRAMES", argv[3], 1, 100000000);
    const uint32_t most_ms = by_time ? bench_number("MOST_MS", argv[4], length, 100000000) : 0;
    loop_gpu = bench_open();

    const double opened = bench_now_ms();
    WGPUBuffer result = chosen->prepare(size);
    for (uint32_t i = 0; i < WARM_UP; i++)
        chosen->frame(i);
    const uint64_t earlier = checkpoints();
    const double start_cpu = cpu_ms();
    const double start = bench_now_ms();
    bench_print("load_ms", start - opened);

    double worst_ms = 0;
    double now = start;
    uint32_t frames = 0;
    for (bool done = false; !done;) {
        const double before = now;
        chosen->frame(WARM_UP + frames++);
        now = bench_now_ms();
        worst_ms = fmax(worst_ms, now - before);
        if ((by_time ? now - start : frames) >= length)
            done = now - start >= most_ms || checkpoints() - earlier >= SEVERAL_CHECKPOINTS;
    }
    bench_print("cpu_ms", (cpu_ms() - start_cpu) / frames);
    bench_print("timed_checkpoints", (double)(checkpoints() - earlier));
    bench_print("frames", frames);
    bench_print("total_ms", now - start);
    bench_print("frame_ms", (now - start) / frames);
    bench_print("worst_ms", worst_ms);
    bench_print("peak_mib", bench_peak_mib());
    bench_print_device(&loop_gpu);
    loop_print_reads();
    bench_print_buffer(&loop_gpu, "result", result);
    return 0;
}
