/* A command for an encoder or pass that is not open. It goes into a recording of its own, which is
 * played at once for the error that it earns. */
#pragma once

#include "layer/commands/encoder.h"

/* NULL if the command is simply to be ignored. */
ul_recording *ul_stray_begin(ul_encoder *encoder);
void ul_stray_end(ul_encoder *encoder, ul_recording *recording);
