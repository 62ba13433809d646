#include "layer/recovery/loss_limits.h"

#include "common/clock.h"
#include "layer/recovery/hooks.h"

#include <inttypes.h>
#include <stdio.h>

void ul_suspect(ul_recent_losses *losses, WGPUStringView label)
{
    (void)snprintf(losses->suspect, sizeof losses->suspect, "%.*s", UL_PRINT_TEXT(label));
}

static size_t count_real_loss(ul_array *times)
{
    uint64_t now = ul_now();
    size_t recent = 0;
    UL_ARRAY_EACH (uint64_t, time, times)
        if (now - *time < 60 * UL_SECOND)
            UL_ARRAY_AT(uint64_t, times, recent++) = *time;
    times->count = recent;
    uint64_t *slot = ul_array_push(times, sizeof *slot);
    if (slot)
        *slot = now;
    return recent + 1;
}

void ul_count_loss(ul_device *device, ul_recent_losses *losses, const char *cause, bool injected)
{
    const ul_settings *settings = &device->settings;
    uint64_t in_a_minute = injected ? 0 : count_real_loss(&losses->recent);
    bool in_a_row = ++losses->in_a_row >= settings->losses_in_a_row;
    if (!in_a_row && (injected || in_a_minute < settings->losses_per_minute))
        return;
    bool named = losses->suspect[0] != '\0';
    if (ul_retry_or_fail(
            device, UNLOST_ERROR_REPEATED_LOSS,
            "it was lost %" PRIu64 " times %s, the last time %s%s%s(%s)",
            in_a_row ? losses->in_a_row : in_a_minute, in_a_row ? "in a row" : "in a minute",
            named ? "running the submission '" : "", losses->suspect, named ? "' " : "", cause))
        losses->in_a_row = losses->recent.count = 0;
}
