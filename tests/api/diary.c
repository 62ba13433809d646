#include "diary.h"

#include <stdio.h>
#include <time.h>

enum {
    MOST_PUMPS = 60000
};

diary heard;

void note(const char *word, const char *name)
{
    size_t used = strlen(heard.entries);
    (void)snprintf(heard.entries + used, sizeof heard.entries - used, "%s%s ", word, name);
}

static void on_lost(TEST_UNUSED WGPUDevice device, unlost_loss_reason reason, const char *message,
                    void *name)
{
    note("lost", name);
    heard.reason = reason;
    (void)snprintf(heard.message, sizeof heard.message, "%s", message);
}

static void on_recovered(TEST_UNUSED WGPUDevice device, void *name)
{
    note("recovered", name);
}

static void on_failed(TEST_UNUSED WGPUDevice device, unlost_status code, const char *message,
                      void *name)
{
    note("failed", name);
    heard.failure = code;
    (void)snprintf(heard.message, sizeof heard.message, "%s", message);
}

unlost_listener_desc listener(const char *name)
{
    return (unlost_listener_desc){.on_lost = on_lost,
                                  .on_recovered = on_recovered,
                                  .on_recovery_failed = on_failed,
                                  .userdata = (void *)name};
}

unlost_registration add_listener(unlost_listener_desc desc)
{
    unlost_registration registration = unlost_add_listener(gpu.device, &desc, NULL);
    assert_int_not_equal(registration.id, 0);
    return registration;
}

void open_and_listen(void)
{
    heard = (diary){0};
    test_gpu_open(&gpu, NULL);
    add_listener(listener(""));
}

void retain(WGPUBuffer buffer, unlost_retention retention)
{
    assert_int_equal(
        unlost_retain_buffer(buffer, &(unlost_retention_desc){.retention = retention}, NULL),
        UNLOST_OK);
}

unlost_state pump_through(void)
{
    for (int i = 0; i < MOST_PUMPS && unlost_pump(gpu.device) == UNLOST_LOST; i++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return unlost_get_state(gpu.device);
}

void end_failed(unlost_status code, const char *cause)
{
    assert_int_equal(test_occurrences(heard.entries, "failed "), 1);
    assert_int_equal(test_occurrences(heard.entries, "recovered "), counters().recoveries);
    assert_int_equal(heard.failure, code);
    assert_contains(heard.message, cause);
    assert_int_equal(unlost_get_state(gpu.device), UNLOST_FAILED);
    end_given_up(cause);
}
