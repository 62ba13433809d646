/* Entry points that concern the whole process. */
#include "layer/objects/events.h"
#include "layer/support/array.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static ul_callback log_callback;

/* The backend logs from inside calls that we make under a lock. */
static void on_log(WGPULogLevel level, WGPUStringView message, void *unused)
{
    (void)unused;
    pthread_mutex_lock(&log_lock);
    ul_event *event = ul_event_new(log_callback);
    pthread_mutex_unlock(&log_lock);
    if (!event)
        return;
    event->outcome =
        (ul_outcome){.status = (int)level,
                     .message = strndup(message.data ? message.data : "", ul_text_length(message))};
    ul_event_post(event);
}

void wgpuSetLogCallback(WGPULogCallback callback, void *userdata)
{
    pthread_mutex_lock(&log_lock);
    log_callback = (ul_callback){UL_EVENT_LOG, (void (*)(void))callback, userdata, NULL};
    pthread_mutex_unlock(&log_lock);
    if (ul_backend_load())
        ul_gpu.SetLogCallback(callback ? on_log : NULL, NULL);
}

WGPUProc wgpuGetProcAddress(WGPUStringView procName)
{
    static const struct {
        const char *name;
        WGPUProc function;
    } entries[] = {
#define ENTRY(name) {"wgpu" #name, (WGPUProc)wgpu##name},
        UL_EACH_FUNCTION(ENTRY)
#undef ENTRY
    };
    size_t length = ul_text_length(procName);
    for (size_t i = 0; length && i < UL_COUNT(entries); i++)
        if (strlen(entries[i].name) == length &&
            memcmp(entries[i].name, procName.data, length) == 0)
            return entries[i].function;
    return NULL;
}
