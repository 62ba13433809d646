/* What the Python package calls. It is released with the layer, so this is no public API. */
#pragma once

#include "layer/device/device.h"

typedef struct unlost_binding_setting {
    const char *flag, *variable; /* NULL past the last one. */
    int is_time, is_path;
} unlost_binding_setting;

UNLOST_EXPORT unlost_binding_setting unlost_binding_get_setting(size_t index);
/* Returns NULL, or what a good value looks like. */
UNLOST_EXPORT const char *unlost_binding_check_setting(size_t index, const char *text);
UNLOST_EXPORT bool unlost_binding_has_read_settings(void);

/* By its name in unlost_counters. */
UNLOST_EXPORT uint64_t unlost_binding_get_stat(const char *name);

enum {
    UL_BINDING_NOTICE,
    UL_BINDING_LOST,
    UL_BINDING_LOST_BY_INJECTION,
    UL_BINDING_RECOVERED,
    UL_BINDING_FAILED
};

typedef void (*unlost_binding_listener)(int happening, void *device, const char *message);

/* The listener gets the notices, in place of stderr, and the losses of every later device. It is
 * called as any callback is, with no lock held. NULL ends that. */
UNLOST_EXPORT void unlost_binding_listen(unlost_binding_listener listener);

/* For the host. The second returns false when memory is short. */
void ul_binding_note_settings_read(void);
bool ul_binding_add_device(ul_device *device);
