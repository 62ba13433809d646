/* What a random program knows of its own objects: enough to keep its calls valid, or to break them
 * on purpose in ways that the backend rejects without aborting. */
#pragma once

#include <stdio.h>

#include "support/gpu.h"
#include "support/test.h"

#include "formats.h"
#include "support/dice.h"

enum {
    MAX_RESOURCES = 64, /* A set of resources is one bit each in a uint64_t. */
    MAX_OBJECTS = 2048,
    MAX_LAYERS = 6,
    MAX_SCOPES = 3,
    COMMAND_KINDS = 10,
    QUERIES_PER_SET = 4,
    OFFSET_ALIGNMENT = 256, /* Of bindings, rows and resolved queries alike. */
    ARGUMENT_BYTES = 64,    /* Holds any index or vertex that words below 8 can reach. */
};

#ifdef TEST_ON_DAWN
#define TEST_IS_DAWN true
#else
#define TEST_IS_DAWN false
#endif

typedef enum object_kind {
    BUFFER,
    TEXTURE,
    QUERY_SET,
    VIEW,
    SAMPLER,
    SHADER,
    GROUP_LAYOUT,
    PIPELINE_LAYOUT,
    GROUP,
    COMPUTE_PIPELINE,
    RENDER_PIPELINE,
    BUNDLE,
    ENCODER,
    FINISHED_ENCODER,
    COMPUTE_PASS,
    RENDER_PASS,
    COMMANDS,
    SPENT_COMMANDS,
} object_kind;

typedef struct object {
    object_kind kind;
    char name[24]; /* Its label too. */
    void *handle;  /* NULL once released. */
    bool invalid;
    bool pinned;                  /* A step in progress needs the handle. */
    const struct object *encoder; /* A pass's. */
} object;

/* A buffer, texture or query set. */
typedef struct resource {
    object base;
    unsigned index;
    WGPUFlags usage;
    bool destroyed;
    unsigned idle_until; /* No step before this one picks it. */
    /* wgpu zeroes memory lazily, and forgets to in a few places. Those are entered only when every
     * byte has been written or read before. */
    bool initialised;
} resource;

typedef enum map_state {
    UNMAPPED,
    PENDING,
    MAPPED
} map_state;

typedef struct buffer {
    resource base;
    uint64_t size;
    bool arguments; /* Every word stays below 8, so it is safe for indices and indirect calls. */
    map_state map;
    WGPUMapMode map_mode;
    uint64_t map_offset, map_size;
    test_answer answer;
} buffer;

typedef struct texture {
    resource base;
    const format *format;
    WGPUTextureDimension dimension;
    WGPUExtent3D size;
    uint32_t mips, samples;
    bool srgb_views;
    bool discardable;
} texture;

typedef struct query_set {
    resource base;
    unsigned written; /* One bit a query. Resolving an unwritten one never returns. */
} query_set;

typedef struct view_shape {
    texture *texture;
    WGPUTextureViewDimension dimension;
    WGPUTextureAspect aspect;
    uint32_t mip, mips, layer, layers;
    bool srgb;
} view_shape;

typedef struct view {
    object base;
    view_shape shape;
} view;

/* What a dispatch, a render pass or a bundle touches: one bit for each mip and layer. */
typedef struct usage_scope {
    uint32_t read[MAX_RESOURCES], written[MAX_RESOURCES];
} usage_scope;

/* What a shader reads, in group 0, and what it writes, in group 1. */
typedef enum binding {
    READS_UNIFORM,
    READS_BUFFER,
    READS_FLOAT,
    READS_DEPTH,
    READS_UINT,
    READS_LINE,
    READS_VOLUME,
    READS_CUBE,
    READS_IMAGE,
    READS_FLOAT_SAMPLES,
    READS_UINT_SAMPLES,
    READS_DEPTH_SAMPLES,
    WRITES_BUFFER,
    WRITES_ARGUMENTS,
    WRITES_IMAGE,
    UPDATES_IMAGE,
    WRITES_VOLUME,
    COUNTS_FRAGMENTS,
    WRITES_NOTHING,
} binding;

typedef struct target {
    const format *colours[2], *depth; /* Each may be NULL. */
    uint32_t samples;
    bool srgb, depth_read_only, stencil_read_only;
    binding source, sink; /* Of most draws into it. */
} target;

typedef struct pipeline_shape {
    const target *target; /* NULL for compute. */
    binding source, sink;
    bool for_reading; /* Rules out dynamic offsets. */
    bool automatic, dynamic, vertices;
} pipeline_shape;

typedef struct pipeline {
    object base;
    pipeline_shape shape;
} pipeline;

typedef struct group {
    object base;
    binding binding;
    const pipeline *owner; /* Of an automatic layout. */
    bool dynamic;
    resource *resource;
    uint32_t cells;
    uint64_t slack; /* The room for a dynamic offset. */
} group;

typedef struct bundle {
    object base;
    const target *target;
    usage_scope scope;
} bundle;

/* An encoder, and then the command buffer made of it. */
typedef struct recording {
    object base;
    uint64_t uses, uses_in_passes, discards;
    uint8_t queries_written[MAX_RESOURCES];
} recording;

/* The next mistake to make on purpose. The first place that can make it takes it. */
typedef enum flaw {
    FLAWLESS,
    LACKS_USAGE,
    IS_DESTROYED,
    IS_INVALID,
    BAD_RANGE,
} flaw;

typedef struct program_totals {
    uint64_t submissions, errors, reads, blank_reads, racing_reads;
} program_totals;

typedef struct program {
    test_gpu gpu;
    dice dice;
    FILE *transcript;
    bool dump_bytes;
    program_totals totals;
    unsigned step;

    /* Its taste: few formats, sizes and shaders, so that its objects meet each other often. */
    format_set palette;
    uint32_t width, height;
    target targets[2];
    binding sources[3], sinks[2];
    bool large_buffers, writes_in_bursts;
    unsigned command_weights[COMMAND_KINDS];

    object *objects[MAX_OBJECTS];
    unsigned object_count;
    resource *resources[MAX_RESOURCES];
    unsigned resource_count;
    buffer *digests; /* Where readbacks put what cannot be copied out. */

    flaw flaw;
    uint64_t unflushed; /* Buffers with a queue write that no submit has followed. */
    unsigned scopes, interludes;
    uint64_t errors_before_watch;
    WGPUSubmissionIndex last_index;
    unsigned work_done_calls;
    test_answer rejected_maps;
} program;

#define LABEL(object) TEST_TEXT((object)->name)
#define NAME(thing) (((const object *)(thing))->name)
#define HANDLE(thing) (((const object *)(thing))->handle)
#define BIT(thing) (UINT64_C(1) << ((const resource *)(thing))->index)
