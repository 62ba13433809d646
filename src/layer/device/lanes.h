/* Counting without atomics. A frame names thousands of objects, and an atomic count of each use
 * costs more than all the rest of recording. So a command encoder takes one of its device's few
 * *lanes*, if one is free, and writes the lane's current number, its *stamp*, into each object that
 * it names. If an object's last user goes while it bears a current stamp, the lane becomes its
 * user, until the commands are submitted or dropped. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    UL_LANES = 4
};

struct ul_keeper;
struct ul_object;

typedef struct ul_lane {
    _Atomic uint32_t stamp; /* Odd while in use. */
    struct ul_object *adopted;
} ul_lane;

/* Needs no lock. `kept` must have no parts yet. */
void ul_lane_enter(struct ul_keeper *kept);
void ul_lane_leave(struct ul_keeper *kept);

/* Whether unsubmitted commands use the object without having counted that. */
bool ul_lane_names(const struct ul_object *object);
/* If so, gives it a user again. */
bool ul_lane_adopt(struct ul_object *object);
