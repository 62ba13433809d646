#include "layer/device/process.h"

void ul_process_count(size_t offset, uint64_t amount)
{
    (void)offset, (void)amount;
}

void ul_process_note_guard(const ul_device *device)
{
    (void)device;
}
