/* Sets up this process's environment for the program that will inherit it. Errors end it. */
#pragma once

#include "cli/options.h"

void ul_set_variable(const char *name, const char *value);

/* Puts the layer under the program; with --unprotected, the injector alone. */
void ul_prepare_environment(const ul_options *options);
