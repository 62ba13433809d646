/* Has the device's thread run the steps of a recovery, for a thread of the program's: the *driver*.
 */
#pragma once

#include "layer/recovery/recovery.h"

/* Runs it to the end, or waits for the thread that does. It returns sooner inside one of the
 * recovery's callbacks, and where a pending rebuilder may need this thread. Without
 * UL_MAY_BLOCK, it only pumps. */
void ul_recovery_run(ul_device *device);
/* Takes the steps that need no waiting. */
void ul_recovery_pump(ul_device *device);

/* Whether a call from this thread may go to the backend now. */
bool ul_recovery_admits(ul_device *device);
