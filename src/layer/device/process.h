/* What a device tells the process that it is in. A page has no use for it. */
#pragma once

#include "layer/device/device.h"

/* Adds to the process's total of the counter at this offset of unlost_counters. */
void ul_process_count(size_t offset, uint64_t amount);

/* For each new backend device. Says so, once in a process, if the guard does not cover it. */
void ul_process_note_guard(const ul_device *device);
