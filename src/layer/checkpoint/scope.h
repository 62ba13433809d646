/* A checkpoint that only has to settle order-dependent work need not save the rest. It saves a set
 * of resources that no step which writes any other touches, so the other steps can still be
 * replayed. */
#pragma once

#include "layer/checkpoint/state.h"

/* Sets `being_saved` on such a set. False, with none set, if saving everything is as good. */
bool ul_choose_part(ul_device *device);
