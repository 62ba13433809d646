#pragma once

#include "layer/device/object.h"

/* Works out once, at creation, what a command may read and write through the group. */
extern const ul_class ul_bind_group_class;

void ul_bind_group_init(ul_object *group);
