/* The command line of a subcommand. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/settings.h"

typedef struct ul_options {
    /* Each flag of this table is put into the environment, where the layer reads it. */
    ul_settings settings;
    const char *given[UL_SETTING_TOTAL]; /* As typed; NULL if absent. */

    bool unprotected;

    uint64_t losses;
    uint64_t timeout_ms; /* 0: follows from the unbroken run. */
    const char *input;
    const char **outputs;
    size_t output_count;
    bool json;

    char **operands; /* The program and its arguments, ending in NULL. */
} ul_options;

typedef enum ul_command_id {
    UL_RUN = 1,
    UL_CHECK = 2,
    UL_INFO = 4,
    UL_LAYER = 8
} ul_command_id;

typedef struct ul_command {
    const char *name;
    ul_command_id id;
    int (*main)(const ul_options *options);
    const char *usage;
    const char *summary;
} ul_command;

/* Exits after --help, and on a bad flag or variable. */
void ul_options_read(ul_options *options, const ul_command *command, int argc, char **argv);
void ul_options_free(ul_options *options);
