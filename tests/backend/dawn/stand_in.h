/* Dawn's manners, over the conforming backend. Adapters and devices come after their request has
 * returned, every callback comes on another thread, and the queue is followed through futures. */
#pragma once

#include <stdint.h>

#include "backend/conforming.h"

typedef struct stand_in_counters {
    unsigned late_answers, callbacks_on_other_threads, fences;
    char toggle[32]; /* The first that the last device was asked for with. */
} stand_in_counters;

CONFORMING_EXPORT stand_in_counters stand_in_get_counters(void);
/* The 20 bytes that name this Dawn. */
CONFORMING_EXPORT uint8_t *stand_in_commit(void) __asm__("_ZN4dawn6native8GetProcsEv");

/* The next lost callback is kept back. Delivering it gives false if there was none. */
CONFORMING_EXPORT void stand_in_withhold_loss(void);
CONFORMING_EXPORT bool stand_in_deliver_loss(void);

/* From within the next submission, but on another thread: an error that is not that call's, and a
 * line of the log. */
CONFORMING_EXPORT void stand_in_interrupt_submission(void);
