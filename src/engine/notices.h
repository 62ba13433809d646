/* What the engine tells people about a loss, by ways that need no GPU. */
#pragma once

#include "engine/state.h"

/* Says that a recovery is under way, or stops saying so. Call it at each turn and change of phase.
 */
void ul_notices_follow(unlost_engine *engine);

/* Both show a box if a window is open, and block until it is answered. The first is the device's
 * retry prompt. The second shows nothing if the user has just declined that. */
bool ul_offer_retry(WGPUDevice device, unlost_status code, const char *message, void *userdata);
void ul_show_failure(unlost_engine *engine);
