/* The subcommands. Each returns the exit status. */
#pragma once

#include "cli/options.h"

int ul_run(const ul_options *options);
int ul_check(const ul_options *options);
int ul_info(const ul_options *options);
int ul_layer(const ul_options *options);
