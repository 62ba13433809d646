/* What the probe asks of each backend in its own way. */
#pragma once

#include <unlost/unlost.h>

/* The backend's name and version, in brackets after a space, or nothing. */
void ul_print_version(void);
/* An array that ends in NULL, for the caller to free. NULL when memory is short. */
WGPUAdapter *ul_probe_adapters(WGPUInstance instance);
