/* Plays a recording to the backend. What is played must have current parts. */
#pragma once

#include "layer/commands/encoder.h"
#include "layer/device/lookup.h"
#include "layer/resources/readback.h"

/* `replaying`: leaves out the steps that the journal has dropped, and all that is in no step. */
WGPUCommandBuffer ul_play_encoder(const ul_recording *recording, ul_lookup *lookup,
                                  const WGPUCommandBufferDescriptor *descriptor, bool replaying,
                                  const ul_readback *ride);
WGPURenderBundle ul_play_bundle(const ul_recording *recording, ul_lookup *lookup,
                                const WGPURenderBundleDescriptor *descriptor);

/* A call on an encoder that is closed is an error at once. To have the backend's own, the command
 * is played on a scratch encoder in the same state. */
void ul_play_stray(const ul_recording *recording, const ul_encoder *closed);
/* A backend encoder that is already finished. */
WGPUCommandEncoder ul_spent_encoder(ul_device *device);
