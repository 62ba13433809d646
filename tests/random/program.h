/* Random WebGPU programs. A seed gives the same program on every backend, which writes all that it
 * does and sees to a transcript. */
#pragma once

#include "model.h"

/* What the caller does around a program. */
typedef struct program_hooks {
    void (*device_created)(void);
    void (*before_final_readback)(void);
    void (*after_final_readback)(WGPUDevice device);
} program_hooks;

/* `dump_bytes` adds every byte that was read to the transcript, and not only hashes. */
program_totals run_program(uint64_t seed, FILE *transcript, bool dump_bytes,
                           const program_hooks *hooks);
