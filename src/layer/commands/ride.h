/* A map nearly always follows the commands that fill a readable buffer. So a small readback is put
 * at the end of the program's own command buffer, which costs far less than another one. */
#pragma once

#include "layer/commands/recording.h"
#include "layer/objects/buffer.h"
#include "layer/resources/readback.h"

typedef struct ul_buffer_range {
    ul_buffer *buffer;
    uint64_t offset, size;
} ul_buffer_range;

typedef struct ul_ride_range {
    ul_buffer_range wanted;
    const ul_buffer *source; /* Unless NULL, the bytes are read from there. */
    uint64_t source_offset;
} ul_ride_range;

typedef struct ul_ride {
    ul_readback readback; /* Laid out. Its items are the indices of the ranges. */
    ul_array ranges;      /* ul_ride_range, of parts of the recording. */
} ul_ride;

/* Widens a range, which may be empty, to what a readback can bring and a mapping can use. */
void ul_range_widen(ul_buffer_range *range, uint64_t from, uint64_t to);
/* The same, by what the program is likely to map after this write. False if that is nothing. */
bool ul_range_widen_for(ul_buffer_range *range, const ul_use *write);

static inline bool ul_may_ride(const ul_device *device)
{
    /* If the backend turned out to reject the program's commands, ours would go with them. */
    return !ul_quirk.errors_come_late && !ul_device_is_restoring(device);
}

/* NULL if there is nothing to read, too much, or no way to. Needs the lock. */
ul_ride *ul_ride_plan(const ul_recording *recording);
/* Accepts NULL. */
void ul_ride_free(ul_ride *ride);
