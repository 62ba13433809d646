/* Brings the bytes of mappable buffers to the host. A *fetch* is one readback for several of them.
 *
 * It rides in the submission that fills them: a small one in the same command buffer (see
 * commands/ride.h), and a large one in another behind it. So the map neither
 * costs a submission nor waits for later work. Where that guess fails, all the maps that are
 * pending share a fetch of their own. */
#pragma once

#include "layer/commands/encoder.h"
#include "layer/queue/state.h"

typedef struct ul_fetch ul_fetch;

/* The fetches of a submission that is under way. */
typedef struct ul_rides {
    ul_link fetches;
    WGPUCommandBuffer behind; /* Unless NULL, to be submitted behind the program's commands. */
} ul_rides;

void ul_rides_begin(ul_rides *rides, ul_device *device, size_t count, ul_finished *const *commands);
void ul_rides_end(ul_rides *rides, bool submitted);

/* Whether the range of the buffer's pending map is in its `host`, or on its way there. */
bool ul_map_is_fetched(const ul_buffer *buffer);
/* For the pending maps that are not. One that fails gets an error. */
void ul_fetch_for_maps(ul_device *device);

/* Takes in those that have arrived, if a map wants them or nothing can any more. */
void ul_collect_fetches(ul_device *device);
/* Also small ones that nobody has asked for. Returns when it is next due, or UL_NEVER. */
uint64_t ul_collect_fetches_in_background(ul_device *device);
void ul_drop_fetches(ul_device *device);

/* For a buffer whose bytes change, or are no longer wanted. */
void ul_forget_host_copy(ul_buffer *buffer);
/* After a loss. Bytes that the program has read go into the journal, so that the work behind them
 * need not run again for their sake. */
void ul_keep_what_was_read(ul_device *device);
