/* The counters of unlost.h. */
#include "layer/api/call.h"

unlost_counters unlost_get_counters(WGPUDevice device)
{
    ul_device *self = ul_as_device(device);
    ul_call call = ul_call_begin(self);
    unlost_counters counters = self->counters;
    counters.journal_submissions = ul_journal_of(self)->submissions;
    counters.journal_bytes = ul_journal_bytes(self);
    counters.saved_bytes -= ul_resources_of(self)->orphaned_bytes; /* The journal counts those. */
    counters.spilled_bytes = ul_resources_of(self)->store.spilled_bytes;
    ul_call_end(&call);
    return counters;
}

bool unlost_device_is_guarded(WGPUDevice device)
{
    ul_call call = ul_call_begin(ul_as_device(device));
    bool guarded = call.device->gpu.watch != NULL;
    ul_call_end(&call);
    return guarded;
}
