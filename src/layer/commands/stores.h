/* What the shaders of a recording store to. That depends on which pipeline meets which bind group
 * at each draw and dispatch, so it is worked out once the backend has accepted the commands. */
#pragma once

#include "layer/commands/encoder.h"

/* Each fills in the recording's `stores`. False when memory is short. */
bool ul_find_stores_of_steps(ul_recording *recording);
bool ul_find_stores_of_bundle(ul_finished *bundle);
