/* What wgpu.h has entry points for, and the layer needs without it too. */
#pragma once

#include "layer/backend/backend.h"

/* Returns the submission's serial. */
uint64_t ul_submit_for_serial(WGPUQueue queue, size_t commandCount,
                              const WGPUCommandBuffer *commands);
/* As wgpuDevicePoll. */
bool ul_poll(WGPUDevice device, bool wait, const uint64_t *serial);
