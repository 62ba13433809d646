/* Instances and adapters. A recovery may replace the backend's instance, and backend objects of
 * different instances must never meet, so whatever has a twin also knows which one it came from. */
#pragma once

#include "common/settings.h"
#include "layer/backend/adapters.h"
#include "layer/device/object.h"

#include <pthread.h>

typedef struct ul_instance {
    ul_object base;
    ul_settings settings;
    atomic_size_t handle_counts[UL_TYPE_COUNT];

    /* Guards the twins of the instance and its adapters, and the lists. Taken after a device's. */
    pthread_mutex_t lock;
    ul_link adapters, devices;
} ul_instance;

UL_DECLARE_CAST(instance, Instance)

typedef struct ul_adapter {
    ul_object base;
    ul_instance *instance;
    ul_link in_instance;
    WGPUInstance twin_instance;
    ul_identity identity;
    WGPURequestAdapterOptions options; /* That it was requested with, without the surface. */
} ul_adapter;

UL_DECLARE_CAST(adapter, Adapter)

/* A backend adapter and its instance, with a reference to each. */
typedef struct ul_backend_adapter {
    WGPUInstance instance;
    WGPUAdapter adapter;
} ul_backend_adapter;

WGPUInstance ul_new_backend_instance(const WGPUInstanceDescriptor *descriptor);
ul_instance *ul_instance_new(const WGPUInstanceDescriptor *descriptor, const ul_settings *settings);
void ul_instance_lock(ul_instance *instance);
void ul_instance_unlock(ul_instance *instance);
/* A new reference to the newest twin. */
WGPUInstance ul_instance_borrow(ul_instance *instance);
/* Replaces the twin. Adapters let go of the old one, and find themselves again when next used. */
void ul_instance_renew(ul_instance *instance);

/* Takes over `twin`, even on failure. `options` may be NULL, and name no surface. */
ul_adapter *ul_adapter_new(ul_instance *instance, WGPUInstance twin_instance, WGPUAdapter twin,
                           const WGPURequestAdapterOptions *options);
/* Finds the adapter on `twin_instance`, or on any instance if that is NULL. If it is gone, returns
 * false. */
bool ul_adapter_borrow(ul_adapter *adapter, WGPUInstance twin_instance, ul_backend_adapter *real);
/* Makes the adapter stand for this one from now on. An empty one only releases the twin. */
void ul_adapter_move(ul_adapter *adapter, ul_backend_adapter real);
void ul_backend_adapter_release(ul_backend_adapter *real);
