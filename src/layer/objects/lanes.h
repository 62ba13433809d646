/* A frame names thousands of objects, and an atomic count of each use costs more than all the rest
 * of recording. So a command encoder takes one of its device's few lanes, if one is free, and only
 * stamps what it names. An object that runs out of users while it bears the stamp of a lane in use
 * is adopted by that lane, and retires when the lane is left. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    UL_LANES = 4
};

struct ul_copier;
struct ul_object;

typedef struct ul_lane {
    _Atomic uint32_t stamp; /* Odd while in use. */
    struct ul_object *adopted;
} ul_lane;

/* Needs no lock. `kept` must have no parts yet. */
void ul_lane_enter(struct ul_copier *kept);
void ul_lane_leave(struct ul_copier *kept);

/* Whether unsubmitted commands use the object without having counted that. */
bool ul_lane_names(const struct ul_object *object);
/* If so, gives it a user again. */
bool ul_lane_adopt(struct ul_object *object);
