/* Writes down which callbacks ran, in order. */
#pragma once

#include "harness/harness.h"

typedef struct diary {
    char entries[512]; /* Words, each followed by a space. */
    unlost_loss_reason reason;
    unlost_status failure;
    char message[1024];
} diary;

extern diary heard;

void note(const char *word, const char *name);
/* Opens `gpu`, empties the diary, and adds a listener whose name is empty. */
void open_and_listen(void);
/* Its entries are lost`name`, recovered`name` and failed`name`. */
unlost_listener_desc listener(const char *name);
unlost_registration add_listener(unlost_listener_desc desc);

void retain(WGPUBuffer buffer, unlost_retention retention);
/* Pumps until the device is no longer lost. */
unlost_state pump_through(void);
void end_failed(unlost_status code, const char *cause);
