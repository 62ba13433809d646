/* Making the backend's objects. All of this needs the device's lock and an open trap. */
#pragma once

#include "layer/device/object.h"

/* Makes the first twin, and leaves any error in the trap. May be repeated after a loss. */
void ul_object_create(ul_object *object);

bool ul_object_rebuild(ul_object *object);

/* Makes sure of a twin on today's device, parts first, with its saved contents in it. On failure,
 * the device is in trouble or there is an error in the trap. */
static inline bool ul_object_make_current(ul_object *object)
{
    return object->twin || ul_object_rebuild(object);
}

/* Each fails the device, for the error in the trap. If waiting would help, it is a loss instead,
 * with the cause UL_NO_ROOM. */
extern const char UL_NO_ROOM[];
void ul_fail_to_restore(ul_device *device, const char *what);
void ul_object_fail_to_restore(ul_object *object);

bool ul_parts_make_current(const ul_keeper *kept, size_t first, size_t end);

/* The twin of a retired or destroyed object is only borrowed, for a replay or as a part. */
void ul_twin_borrow(ul_object *object);
/* Gives them up, but for those that `keep`, unless it is NULL, says to keep. */
void ul_twins_return(ul_device *device, bool (*keep)(ul_object *object, void *context),
                     void *context);
