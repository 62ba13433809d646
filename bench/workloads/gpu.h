/* For the workloads that link only the backend, so that one file runs both bare and under
 * `unlost run`. Any WebGPU error ends the program. */
#pragma once

#include <unlost/unlost.h>
#include <wgpu.h>

#define BENCH_TEXT(text) ((WGPUStringView){(text), WGPU_STRLEN})

typedef struct bench_gpu {
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;
} bench_gpu;

bench_gpu bench_open(void);

WGPUShaderModule bench_shader(const bench_gpu *gpu, const char *wgsl);
WGPUBuffer bench_buffer(const bench_gpu *gpu, WGPUBufferUsage usage, uint64_t size);

/* Releases `encoder`. */
void bench_submit(const bench_gpu *gpu, WGPUCommandEncoder encoder);
void bench_wait(const bench_gpu *gpu);

/* Reads `buffer` back for bench_print_output. */
void bench_print_buffer(const bench_gpu *gpu, const char *name, WGPUBuffer buffer);

/* All zero on the bare backend. */
unlost_counters bench_counters(const bench_gpu *gpu);

/* The adapter, whether the layer is there, and its counters. */
void bench_print_device(const bench_gpu *gpu);
