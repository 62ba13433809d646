/* What a loss takes with it when some contents were not kept. */
#pragma once

#include "layer/journal/journal.h"

/* Follows the missing bytes through the journal. Those of transient resources are missing from the
 * entry after `lost_at` on, whatever came before. A readable buffer that they reach cannot be
 * mapped, an open frame is not shown, and any other kept resource fails the device. */
void ul_follow_taint(ul_device *device, uint64_t lost_at);
/* Whether a loss now would have any such effect. */
bool ul_loss_would_take_contents(ul_device *device);
