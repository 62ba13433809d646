/* Small webgpu.h programs that know nothing of unlost. They run in steps, so that a test can act
 * between any two. */
#pragma once

#include "support/gpu.h"
#include "support/test.h"

enum {
    OUTPUT_PARTS = 32,
    SMALL_SIDE = 16
};

/* Everything that a program read from its device, in order. */
typedef struct output {
    size_t count;
    struct {
        bool arrived;
        uint64_t hash;
    } parts[OUTPUT_PARTS];
    bool blank; /* Some part held one value throughout. */
} output;

typedef struct job job;

typedef struct program {
    const char *name;
    size_t state_size;
    bool windowed;
    void (*start)(job *self);
    void (*step)(job *self);
    void (*finish)(job *self); /* Reads the result, and releases everything. */
} program;

/* One run of a program. */
struct job {
    const program *program;
    test_gpu *gpu;
    uint32_t side; /* Resources hold side * side words. 0: SMALL_SIDE. */
    bool never_polls;

    uint32_t steps; /* Taken so far. */
    void *state;
    output output;
};

extern const program simulation; /* Two storage buffers, each computed from the other. */
extern const program painting;   /* Blends strokes into a multisampled target with depth. */
extern const program streaming;  /* Sums resources that it makes and drops at every step. */
extern const program staging;    /* Moves bytes through mappings, with callbacks pending. */
extern const program drawing;    /* Clears and draws; keeps nothing between frames. */
extern const program trails;     /* Feeds each presented frame into the next. */
extern const program resizing;   /* Changes its window's size at every frame. */

void job_start(job *self);
void job_run(job *self, uint32_t steps);
void job_finish(job *self);

size_t job_bytes(const job *self); /* Of one resource. */
WGPUBuffer job_seeded_buffer(job *self, WGPUBufferUsage usage, uint32_t seed);

/* Each adds a part to the output. `bytes` is NULL if they could not be read. */
void job_record(job *self, const void *bytes, size_t size);
void job_record_buffer(job *self, WGPUBuffer buffer);
void job_record_texture(job *self, WGPUTexture texture);
