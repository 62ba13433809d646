/* How every part of unlost reports a failure: a code for the program and a message for people. */
#ifndef UNLOST_ERROR_H
#define UNLOST_ERROR_H

#define UNLOST_EXPORT __attribute__((visibility("default")))

typedef enum unlost_status {
    UNLOST_OK,
    UNLOST_PENDING, /* From a rebuilder that will finish later. */

    UNLOST_ERROR_INVALID_ARGUMENT,
    UNLOST_ERROR_OUT_OF_MEMORY,
    UNLOST_ERROR_UNSUPPORTED,
    UNLOST_ERROR_IO,          /* A file, URL or window could not be opened, read or written. */
    UNLOST_ERROR_BAD_DATA,    /* It could, but is not what it should be. */
    UNLOST_ERROR_OVER_LIMIT,  /* The input is past a stated limit. */
    UNLOST_ERROR_DEVICE_LOST, /* The device has ended, or is away just now. */

    /* Why a recovery failed, besides want of memory: */
    UNLOST_ERROR_VETOED,
    UNLOST_ERROR_NO_DEVICE,
    UNLOST_ERROR_DOES_NOT_FIT,  /* Only a weaker adapter remains, and something is too large. */
    UNLOST_ERROR_REPEATED_LOSS, /* The work itself seems to kill every device. */
    UNLOST_ERROR_NOT_KEPT,      /* Contents that should come back could not be kept. */
    UNLOST_ERROR_DIVERGED,      /* The replay contradicts what the program has read. */
    UNLOST_ERROR_RESTORE,       /* The new device refused an object or a command. */
    UNLOST_ERROR_SOURCE,
    UNLOST_ERROR_REBUILDER
} unlost_status;

/* A function that takes one fills it in when it fails, and accepts NULL. */
typedef struct unlost_error {
    unlost_status status;
    char message[512];
} unlost_error;

#endif
