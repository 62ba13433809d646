/* Why a program was not protected, and what its user can do. */
#pragma once

#include "cli/phrase.h"
#include "common/presence.h"

/* For a process that used WebGPU around the layer. */
ul_phrase ul_explain_bypass(const ul_bypass *bypass);

/* For a program that ended with `status`, as waitpid gives it, and showed no sign of WebGPU. */
ul_phrase ul_explain_absence(const char *program, int status);
