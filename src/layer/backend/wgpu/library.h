/* How a program that has wgpu-native linked in gives it to the layer. */
#pragma once

#include "layer/backend/backend.h"

/* The generated linked.c calls this before the program starts, so that no library is opened. */
__attribute__((visibility("default"))) void
unlost_use_linked_backend(const ul_functions *functions);
