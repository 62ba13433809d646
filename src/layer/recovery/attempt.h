/* The slow parts of getting a device, as tasks; see device/task.h. */
#pragma once

#include "layer/device/task.h"

typedef struct ul_listing {
    ul_task task;
    bool renew; /* The instance, first. */
    ul_adapter_kinds kinds;
    WGPUInstance instance;
    ul_adapter_list adapters;
} ul_listing;

typedef struct ul_device_request {
    ul_task task;
    ul_backend_adapter real;
    WGPUDeviceDescriptor descriptor;
    WGPULimits limits;
    ul_ticket *ticket; /* NULL if memory was short. */
    ul_watch *watch;
} ul_device_request;

/* Whether an adapter gives a device again. */
typedef struct ul_probe {
    ul_task task;
    ul_identity identity;
    bool granted;
} ul_probe;

/* Each returns NULL when memory is short. To take a result, set it to zero in the task. */
ul_listing *ul_start_listing(ul_device *device, bool renew, ul_adapter_kinds kinds);
/* `limits`, unless NULL, replace those of the descriptor. */
ul_device_request *ul_start_device_request(ul_device *device,
                                           const WGPUDeviceDescriptor *descriptor,
                                           const WGPULimits *limits);
ul_probe *ul_start_probe(ul_device *device, const ul_identity *identity);
