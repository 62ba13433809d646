/* The program's way out on an error. */
#pragma once

#include <unlost/error.h>

/* `close` runs before the exit: a driver that is still at work would crash in it. */
void ul_before_giving_up(void (*close)(void *userdata), void *userdata);
/* Returns what a call made, or else prints that call's error and exits. */
__attribute__((returns_nonnull)) void *ul_must(void *made, const unlost_error *error);
