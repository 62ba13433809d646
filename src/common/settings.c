#include "common/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/units.h"

#define FIELD(kind, name) UL_SETTING_##kind, offsetof(ul_settings, name)

const ul_setting ul_setting_table[] = {
    {"backend", "UNLOST_BACKEND", FIELD(PATH, backend), 0, NULL,
     "the WebGPU library, if not the program's own"},
    {"quiet", "UNLOST_QUIET", FIELD(SWITCH, quiet), 0, "0", "print nothing for a recovery"},
    {"stats", "UNLOST_STATS", FIELD(SWITCH, stats), 0, "0", "print counters at exit"},

    {"first-delay", "UNLOST_FIRST_DELAY", FIELD(DURATION, first_delay_ms), 0, "0",
     "wait before asking for a new device"},
    {"retry-delay", "UNLOST_RETRY_DELAY", FIELD(DURATION, retry_delay_ms), 0, "500ms",
     "wait before asking again"},
    {"attempts", "UNLOST_ATTEMPTS", FIELD(COUNT, attempts), 0, "0",
     "ask at most N times; 0: until the deadline"},
    {"deadline", "UNLOST_DEADLINE", FIELD(DURATION, deadline_ms), 0, "10s",
     "stop asking after this long"},
    {"fallback", "UNLOST_FALLBACK", FIELD(SWITCH, fallback), 0, "1",
     "then try a last-resort adapter"},
    {"losses-in-a-row", "UNLOST_LOSSES_IN_A_ROW", FIELD(COUNT, losses_in_a_row), 1, "3",
     "give up at N losses with no progress"},
    {"losses-per-minute", "UNLOST_LOSSES_PER_MINUTE", FIELD(COUNT, losses_per_minute), 1, "5",
     "give up at N real losses in a minute"},
    {"hang-timeout", "UNLOST_HANG_TIMEOUT", FIELD(DURATION, hang_ms), 0, "30s",
     "no progress this long is a loss; 0: never"},
    {"accept-divergence", "UNLOST_ACCEPT_DIVERGENCE", FIELD(SWITCH, accept_divergence), 0, "0",
     "go on if a replay contradicts a readback"},

    {"checkpoint-interval", "UNLOST_CHECKPOINT_INTERVAL", FIELD(DURATION, checkpoint_ms), 0,
     "500ms", "GPU work between checkpoints"},
    {"journal-cap", "UNLOST_JOURNAL_CAP", FIELD(SIZE, journal_bytes), 0, "256MiB",
     "wait for a checkpoint past this much"},
    {"memory-budget", "UNLOST_MEMORY_BUDGET", FIELD(SIZE, memory_bytes), 0, "25%",
     "move saved data to disk past this much"},
    {"spill-dir", "UNLOST_SPILL_DIR", FIELD(PATH, spill_dir), 0, NULL,
     "where, if not in a usual folder on a disk"},
};

const char *ul_setting_parse(const ul_setting *setting, const char *text, ul_settings *settings)
{
    void *field = (char *)settings + setting->offset;

    switch (setting->kind) {
    case UL_SETTING_PATH:
        *(const char **)field = text;
        return *text ? NULL : "a path";
    case UL_SETTING_SWITCH:
        *(bool *)field = strcmp(text, "1") == 0;
        return *(bool *)field || strcmp(text, "0") == 0 ? NULL : "0 or 1";
    case UL_SETTING_COUNT:
        if (ul_parse_count(text, field) && *(uint64_t *)field >= setting->minimum)
            return NULL;
        return setting->minimum ? "a whole number from 1 to 10^18" : "a whole number up to 10^18";
    case UL_SETTING_DURATION:
        return ul_parse_duration(text, field) ? NULL : "a time like 250ms or 1.5s, up to 100000h";
    case UL_SETTING_SIZE:
        return ul_parse_size(text, field) ? NULL : "a size like 64MiB or 25%, up to 1000000TB";
    }
    return NULL;
}

/* An empty variable counts as unset. */
static const char *variable_or(const char *name, const char *preset)
{
    const char *text = getenv(name);
    return text && *text ? text : preset;
}

bool ul_settings_read(ul_settings *settings, char *error, size_t error_size)
{
    *settings = (ul_settings){.spill_dir = ""};

    for (size_t i = 0; i < UL_SETTING_TOTAL; i++) {
        const ul_setting *setting = &ul_setting_table[i];
        const char *text = variable_or(setting->variable, setting->preset);
        const char *expected = text ? ul_setting_parse(setting, text, settings) : NULL;
        if (expected) {
            snprintf(error, error_size, "%s must be %s, not '%s'", setting->variable, expected,
                     text);
            return false;
        }
    }
    return true;
}
