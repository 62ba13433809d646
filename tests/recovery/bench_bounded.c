/* Prints how memory and recovery time grow with a program's age, under the settings of the
 * environment. Each figure comes from a process of its own. Usage: bench_bounded [N] */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/settings.h"
#include "harness/harness.h"

enum {
    DEFAULT_STEPS = 10000,
    LARGE_SIDE = 2040,
    LARGE_STEPS = 200,
    WEIGHTS = 64 << 20
};

static const double mebibyte = 1 << 20;

typedef struct workload {
    const char *name;
    const program *program;
    bool never_polls;
    uint32_t side;
    size_t constant_bytes; /* Uploaded once, and then left alone. */
} workload;

typedef struct figures {
    double peak_mib;
    double recovery_ms;
    uint64_t replayed, read_back;
} figures;

static figures run(const workload *what, uint32_t steps, bool bare)
{
    test_use_bare_backend(bare);
    test_gpu_open(&gpu, NULL);
    if (what->constant_bytes > 0)
        uploaded_buffer(WGPUBufferUsage_Storage, what->constant_bytes, 1);
    running = (job){.program = what->program,
                    .gpu = &gpu,
                    .side = what->side,
                    .never_polls = what->never_polls};
    job_start(&running);
    advance(steps);
    wgpuDevicePoll(gpu.device, true, NULL);

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    figures result = {.peak_mib = (double)usage.ru_maxrss / 1024};
    if (!bare) {
        lose_and_poll();
        assert_int_equal(counters().recoveries, 1);
        result.recovery_ms = (double)counters().last_recovery_us / 1000;
        result.read_back = counters().checkpoint_bytes;
        result.replayed = counters().replayed_submissions;
    }
    job_finish(&running);
    assert_true(running.output.parts[0].arrived && !running.output.blank);
    return result;
}

static figures measure(const workload *what, uint32_t steps, bool bare)
{
    figures *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        *shared = run(what, steps, bare);
        _exit(0);
    }
    int status = -1;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
        fprintf(stderr, "bench_bounded: %s failed at %u steps\n", what->name, steps);
        exit(1);
    }
    const figures result = *shared;
    munmap(shared, sizeof *shared);
    return result;
}

static void print_growth(uint32_t steps, const ul_settings *settings)
{
    static const workload workloads[] = {
        {.name = "simulation", .program = &simulation},
        {.name = "painting", .program = &painting},
        {.name = "streaming", .program = &streaming},
        {.name = "never polls", .program = &simulation, .never_polls = true},
    };
    printf("Peak RSS at N = %u and 10N steps (target: ratio <= 1.25), and recovery at 10N against\n"
           "recovery after 2 steps plus the checkpoint interval (target: ratio <= 1).\n\n",
           steps);
    printf("%-12s %9s %9s %6s   %9s %11s %10s %6s\n", "workload", "N MiB", "10N MiB", "ratio",
           "replayed", "recovery ms", "allowed ms", "ratio");
    for (size_t i = 0; i < TEST_COUNT(workloads); i++) {
        const figures fresh = measure(&workloads[i], 2, false);
        const figures young = measure(&workloads[i], steps, false);
        const figures old = measure(&workloads[i], 10 * steps, false);
        const double allowed_ms = fresh.recovery_ms + (double)settings->checkpoint_ms;
        printf("%-12s %9.1f %9.1f %6.2f   %9llu %11.0f %10.0f %6.2f\n", workloads[i].name,
               young.peak_mib, old.peak_mib, old.peak_mib / young.peak_mib,
               (unsigned long long)old.replayed, old.recovery_ms, allowed_ms,
               old.recovery_ms / allowed_ms);
    }
}

static void print_host_memory(const ul_settings *settings)
{
    const workload large = {.name = "large simulation",
                            .program = &simulation,
                            .side = LARGE_SIDE,
                            .constant_bytes = WEIGHTS};
    const double cells = (double)job_bytes(&(job){.side = LARGE_SIDE}) / mebibyte;
    const double uploaded = (WEIGHTS / mebibyte) + cells;
    const double written = 2 * cells;
    const double cap = (double)settings->journal_bytes / mebibyte;
    const double added =
        measure(&large, LARGE_STEPS, false).peak_mib - measure(&large, LARGE_STEPS, true).peak_mib;
    printf("\nPeak RSS above the bare backend's: %.0f MiB, with %.0f MiB uploaded and %.0f MiB "
           "GPU-written.\n",
           added, uploaded, written);
    printf("Against uploaded + 3 x GPU-written + the journal's cap (target: <= 1): %.2f\n",
           added / (uploaded + (3 * written) + cap));
    printf("The same without the cap: %.2f\n", added / (uploaded + (3 * written)));
}

int main(int argc, char **argv)
{
    const unsigned long steps = argc > 1 ? strtoul(argv[1], NULL, 10) : DEFAULT_STEPS;
    if (argc > 2 || steps < 2 || steps > UINT32_MAX / 10) {
        fputs("usage: bench_bounded [STEPS]\n", stderr);
        return 2;
    }
    ul_settings settings;
    char error[256];
    if (!ul_settings_read(&settings, error, sizeof error)) {
        fprintf(stderr, "bench_bounded: %s\n", error);
        return 2;
    }
    set("FAULTS", "");
    set("QUIET", "1");
    print_growth((uint32_t)steps, &settings);
    print_host_memory(&settings);
    const workload renderer = {.name = "drawing", .program = &drawing};
    printf("\nRead back from a renderer that only clears and draws (target: 0): %llu bytes\n",
           (unsigned long long)measure(&renderer, (uint32_t)steps, false).read_back);
    return 0;
}
