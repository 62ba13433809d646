#pragma once

#include <webgpu/webgpu.h>

/* NULL until the browser has granted it. */
extern WGPUDevice coral_device;

/* In button.c, for the page to call. */
void lose_device(void);
