/* The figures that a user can set: each is an UNLOST_* variable and a flag of `unlost run`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ul_settings {
    const char *backend; /* NULL: the library that the program would have loaded. */
    bool quiet;
    bool stats;

    uint64_t first_delay_ms;    /* Before the first request for a new device. Default 0. */
    uint64_t retry_delay_ms;    /* Between requests. Default 500. */
    uint64_t attempts;          /* Requests before the fallback. Default 0: until the deadline. */
    uint64_t deadline_ms;       /* Default 10,000. */
    bool fallback;              /* Whether a last-resort adapter may be used. Default true. */
    uint64_t losses_in_a_row;   /* Give up at this many with no progress between. Default 3. */
    uint64_t losses_per_minute; /* Give up at this many, injected ones aside. Default 5. */
    uint64_t hang_ms;       /* With no progress, until that is a loss. Default 30,000; 0: never. */
    bool accept_divergence; /* Let racing work replay differently. Default false. */

    uint64_t checkpoint_ms; /* GPU work between checkpoints. Default 500; 0: at every chance. */
    uint64_t journal_bytes; /* The journal's cap. Default 256 MiB. */
    uint64_t memory_bytes; /* Kept in RAM before spilling. Default a quarter of what may be used. */
    const char *spill_dir; /* Default empty: spill.h chooses. */
} ul_settings;

/* Reads the environment over the defaults. On a bad value, returns false with a one-line `error`
 * that names the variable. Strings point into the environment. */
bool ul_settings_read(ul_settings *settings, char *error, size_t error_size);

/* The table behind ul_settings_read, for the command's flags and help. */

typedef enum ul_setting_kind {
    UL_SETTING_PATH,
    UL_SETTING_SWITCH,
    UL_SETTING_COUNT,
    UL_SETTING_DURATION,
    UL_SETTING_SIZE,
} ul_setting_kind;

typedef struct ul_setting {
    const char *flag; /* Without the dashes. */
    const char *variable;
    ul_setting_kind kind;
    size_t offset; /* Of its field in ul_settings. */
    uint64_t minimum;
    const char *preset; /* The default, as a user would write it. NULL for a path. */
    const char *help;
} ul_setting;

enum {
    UL_SETTING_TOTAL = 16
};
extern const ul_setting ul_setting_table[UL_SETTING_TOTAL];

/* Stores `text` in the setting's field. Returns NULL, or what a good value looks like. */
const char *ul_setting_parse(const ul_setting *setting, const char *text, ul_settings *settings);
