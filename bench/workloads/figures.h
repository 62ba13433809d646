/* How a workload talks to the driver: numbers as arguments, and `name=value` lines back. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <unlost/unlost.h>

__attribute__((format(printf, 1, 2))) _Noreturn void bench_fail(const char *format, ...);

/* Ends the program unless `text` is a whole number from `least` to `most`. */
uint32_t bench_number(const char *name, const char *text, uint32_t least, uint32_t most);

/* Zeroed. Ends the program if there is no memory. */
void *bench_allocate(size_t count, size_t size);

double bench_now_ms(void);
double bench_peak_mib(void);

/* Sorts `values`. */
double bench_median(double *values, size_t count);

void bench_print(const char *name, double value);

/* NULL on the bare backend. */
void bench_print_counters(const unlost_counters *counters);

/* Prints a hash of four-byte `words`, and ends the program if they are all alike. */
void bench_print_output(const char *name, const void *words, size_t size);
