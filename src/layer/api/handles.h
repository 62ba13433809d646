/* What every kind of handle has in common. */
#pragma once

#include "layer/device/object.h"

void ul_handle_add_ref(ul_object *object);
void ul_handle_release(ul_object *object);
/* The backend cannot rename an object, so the label serves only our own reports. */
void ul_handle_set_label(ul_object *object, WGPUStringView label);

/* What the loss of its last handle means to a buffer and to a device. */
void ul_buffer_abandon(WGPUBuffer handle);
void ul_device_abandon(WGPUDevice handle);
