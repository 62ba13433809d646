/* Bytes read back from one point of the queue, and the proof that they are real.
 *
 * A dead device may drop work while its waits and maps succeed, and video memory may turn to junk
 * in a sleep. So each connection has a *canary*: a table of random words in video memory, written
 * once. Behind the bytes, the GPU copies some of them, never those that the staging memory held
 * before. The bytes count only if those words match, and the device is still not flagged once they
 * have been copied out. A readback of nothing proves that all earlier work ran.
 *
 * Everything up to the submission needs a trap of the caller's own, where failures land. */
#pragma once

#include "layer/resources/resources.h"

typedef struct ul_readback {
    ul_device *device;
    WGPUCommandEncoder encoder;
    WGPUBuffer canary; /* Borrowed. */
    ul_array pieces, chunks;
    uint64_t index;        /* Of its submission; 0 before. */
    uint64_t serial, time; /* What it proves; see ul_resources. */
    uint64_t bytes;
    ul_check *check;
    bool check_ended;
    char refusal[256]; /* If the backend turns out to reject it, why. */
} ul_readback;

/* Where the bytes are to go, in the caller's own terms. */
typedef struct ul_address {
    size_t item;
    uint64_t offset;
} ul_address;

typedef struct ul_image {
    WGPUTexelCopyTextureInfo place;
    uint32_t width; /* In texels. */
    uint32_t block_height;
    uint32_t row_bytes, rows;
    bool indivisible; /* Depth and stencil can only be copied whole. */
} ul_image;

typedef bool ul_sink(void *context, ul_address to, const void *bytes, size_t size);

/* Before the first submission, so that it shares the fate of all that the program has there. NULL
 * on failure. */
WGPUBuffer ul_canary(ul_device *device);

void ul_readback_begin(ul_readback *readback, ul_device *device);
/* What the caller puts in `encoder` runs before these copies. */
void ul_readback_add_buffer(ul_readback *readback, WGPUBuffer buffer, uint64_t offset,
                            uint64_t size, ul_address to);
void ul_readback_add_image(ul_readback *readback, ul_image image, ul_address to);
bool ul_readback_submit(ul_readback *readback);
/* The same in two parts, for one that rides behind other commands: the caller submits the command
 * buffer, which is NULL on failure, and releases it. */
WGPUCommandBuffer ul_readback_finish(ul_readback *readback);
bool ul_readback_note_submitted(ul_readback *readback);
/* In place of `finish`, for one that has no encoder, and goes into another's. Such a one starts as
 * zeros but for its `device`. The second needs no lock. */
bool ul_readback_lay_out(ul_readback *readback);
void ul_readback_encode(const ul_readback *readback, WGPUCommandEncoder encoder);

/* Whether it has arrived, and may be believed. It may submit, to make sure of that. */
bool ul_readback_is_ready(ul_readback *readback);
/* The backend index to wait for, if it is not. */
uint64_t ul_readback_awaited_index(const ul_readback *readback);
/* Hands the bytes to `sink`, perhaps on several threads at once. On false, it refused some, there
 * is a `refusal`, or the device is lost: use none of them. */
bool ul_readback_collect(ul_readback *readback, ul_sink *sink, void *context);
/* The same in three parts, of which the second needs no lock and may run on any thread. */
bool ul_readback_open(ul_readback *readback);
bool ul_readback_copy_out(const ul_readback *readback, ul_sink *sink, void *context);
bool ul_readback_close(ul_readback *readback);
/* Harmless on a zeroed readback, and leaves one. */
void ul_readback_end(ul_readback *readback);

/* A sink whose context is the memory to fill. */
ul_sink ul_sink_to_memory;
