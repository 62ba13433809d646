#include "layer/api/native/binding.h"

#include "common/notice.h"
#include "common/presence.h"
#include "layer/base/events.h"
#include "layer/recovery/hooks.h"

static _Atomic unlost_binding_listener the_listener;
static atomic_bool settings_read;

unlost_binding_setting unlost_binding_get_setting(size_t index)
{
    if (index >= UL_SETTING_TOTAL)
        return (unlost_binding_setting){0};
    const ul_setting *setting = &ul_setting_table[index];
    return (unlost_binding_setting){setting->flag, setting->variable,
                                    setting->kind == UL_SETTING_DURATION,
                                    setting->kind == UL_SETTING_PATH};
}

const char *unlost_binding_check_setting(size_t index, const char *text)
{
    return ul_setting_parse(&ul_setting_table[index], text, &(ul_settings){0});
}

void ul_binding_note_settings_read(void)
{
    settings_read = true;
}

bool unlost_binding_has_read_settings(void)
{
    return settings_read;
}

uint64_t unlost_binding_get_stat(const char *name)
{
    for (int i = 0; i < UL_STAT_TOTAL; i++)
        if (strcmp(ul_stat_names[i], name) == 0)
            return ul_presence_self()->stats[i];
    return 0;
}

static void tell(int happening, WGPUDevice device, const char *message)
{
    unlost_binding_listener listener = the_listener;
    if (listener)
        listener(happening, device, message);
}

static void on_notice(WGPULogLevel level, WGPUStringView text, void *unused)
{
    (void)level, (void)unused;
    tell(UL_BINDING_NOTICE, NULL, text.data);
}

/* A notice may be given under a lock, so it travels as the backend's log lines do. */
static bool post_notice(const char *text)
{
    ul_event *event =
        ul_event_new((ul_callback){.kind = UL_EVENT_LOG, .function = (void (*)(void))on_notice});
    if (event)
        ul_event_settle(event, (ul_outcome){.message = text});
    return event != NULL;
}

void unlost_binding_listen(unlost_binding_listener listener)
{
    the_listener = listener;
    ul_notice_divert(listener ? post_notice : NULL);
}

static void on_lost(WGPUDevice device, unlost_loss_reason reason, const char *message, void *unused)
{
    (void)unused;
    tell(reason == UNLOST_LOSS_INJECTED ? UL_BINDING_LOST_BY_INJECTION : UL_BINDING_LOST, device,
         message);
}

static void on_recovered(WGPUDevice device, void *unused)
{
    (void)unused;
    tell(UL_BINDING_RECOVERED, device, NULL);
}

static void on_failed(WGPUDevice device, unlost_status code, const char *message, void *unused)
{
    (void)code, (void)unused;
    tell(UL_BINDING_FAILED, device, message);
}

bool ul_binding_add_device(ul_device *device)
{
    const unlost_listener_desc listener = {
        .on_lost = on_lost, .on_recovered = on_recovered, .on_recovery_failed = on_failed};
    return !the_listener || ul_hook_add(device, (ul_hook){.listener = listener});
}
