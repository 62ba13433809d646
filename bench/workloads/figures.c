#include "figures.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(1);
}

uint32_t bench_number(const char *name, const char *text, uint32_t least, uint32_t most)
{
    char *end;
    const long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        bench_fail("%s must be from %" PRIu32 " to %" PRIu32 ", not '%s'", name, least, most, text);
    return (uint32_t)value;
}

void *bench_allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        bench_fail("out of memory");
    return memory;
}

double bench_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((double)now.tv_sec * 1e3) + ((double)now.tv_nsec / 1e6);
}

double bench_peak_mib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static int compare(const void *left, const void *right)
{
    const double difference = *(const double *)left - *(const double *)right;
    return difference < 0 ? -1 : difference > 0;
}

double bench_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void bench_print(const char *name, double value)
{
    printf("%s=%.12g\n", name, value);
}

void bench_print_output(const char *name, const void *words, size_t size)
{
    const uint32_t *word = words;
    if (memcmp(word, word + 1, size - sizeof *word) == 0)
        bench_fail("%s is blank", name);
    uint64_t hash = 0;
    for (size_t i = 0; i < size / sizeof *word; i++) {
        hash = (hash + word[i] + 1) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    printf("output.%s=%016" PRIx64 "\n", name, hash);
}

void bench_print_counters(const unlost_counters *counters)
{
    bench_print("layer", counters != NULL);
    if (!counters)
        return;
    bench_print("recoveries", (double)counters->recoveries);
    bench_print("recovery_ms", (double)counters->recovery_us / 1000);
    bench_print("replayed_submissions", (double)counters->replayed_submissions);
    bench_print("restored_bytes", (double)counters->restored_bytes);
    bench_print("checkpoints", (double)counters->checkpoints);
    bench_print("checkpoint_bytes", (double)counters->checkpoint_bytes);
    bench_print("saved_bytes", (double)counters->saved_bytes);
    bench_print("spilled_bytes", (double)counters->spilled_bytes);
}
