/* When to stop: work that kills every device must not be retried until the machine itself gives up.
 */
#pragma once

#include "layer/device/device.h"

typedef struct ul_recent_losses {
    uint64_t in_a_row; /* Since a call of the program's last ended without one. */
    ul_array recent;   /* The times of real ones, within the last minute. */
    char suspect[128]; /* The label of the submission that was running. */
} ul_recent_losses;

void ul_suspect(ul_recent_losses *losses, WGPUStringView label);
/* Counts a loss, and fails the device if it is one too many. It may call the program. */
void ul_count_loss(ul_device *device, ul_recent_losses *losses, const char *cause, bool injected);
