/* The process: its environment, and the line that UNLOST_STATS asks for. */
#include "layer/api/host.h"
#include "common/notice.h"
#include "common/presence.h"
#include "layer/api/native/binding.h"

bool ul_host_read_settings(ul_settings *settings)
{
    ul_report_presence();
    char error[256];
    if (!ul_settings_read(settings, error, sizeof error)) {
        ul_notice("%s", error);
        return false;
    }
    ul_binding_note_settings_read();
    ul_presence_self()->owes_stats = settings->stats;
    return true;
}

bool ul_host_add_device(ul_device *device)
{
    ul_presence_self()->owes_stats = device->settings.stats;
    return ul_binding_add_device(device);
}

void ul_host_remove_device(ul_device *device)
{
    (void)device;
}

/* Nothing is owed by a program that never used WebGPU, nor by a fork that has not used it since. */
__attribute__((destructor)) static void report(void)
{
    ul_presence_print_stats(ul_presence_self());
}
