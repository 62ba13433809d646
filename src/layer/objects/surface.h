/* Surfaces and their frames. While a surface is configured, its device's lock guards it. */
#pragma once

#include "layer/device/instance.h"
#include "layer/objects/texture.h"

typedef struct ul_surface {
    ul_object base;
    ul_instance *instance;
    WGPUInstance twin_instance; /* The twin's. */

    ul_device *device; /* Used, while configured. */
    ul_link in_device;
    ul_keeper kept_config;
    const WGPUSurfaceConfiguration *config;
    WGPUTextureUsage added_usage;
    bool twin_configured;
    const char *refusal; /* Of its latest swapchain, as told on standard error. */
    WGPUExtent3D
        canvas;        /* With ul_quirk.frames_expire: the last frame's size, since configuring. */
    ul_texture *frame; /* Used, from acquire to present. */
} ul_surface;

UL_DECLARE_CAST(surface, Surface)

ul_surface *ul_surface_new(ul_instance *instance, const WGPUSurfaceDescriptor *descriptor);
/* Makes sure of a twin on this instance. The surface must not be configured on another. */
WGPUSurface ul_surface_twin_on(ul_surface *surface, WGPUInstance twin_instance);

/* The surface must be unconfigured, or on this device. Both need the frame to be closed. */
void ul_surface_set_config(ul_surface *surface, ul_device *device,
                           const WGPUSurfaceConfiguration *config);
void ul_surface_unconfigure(ul_surface *surface);
/* Configures the twin if it is not. `restoring`: the adapter may differ from the program's. */
bool ul_surface_apply_config(ul_surface *surface, bool restoring);

void ul_surface_acquire(ul_surface *surface, WGPUSurfaceTexture *result);
/* For a program that counts on a frame even while the device is away. */
WGPUTexture ul_surface_acquire_offscreen(ul_surface *surface);
WGPUStatus ul_surface_present(ul_surface *surface);
/* Makes the open frame an offscreen texture with the same contents, and hands over its use. */
ul_texture *ul_surface_detach_frame(ul_surface *surface);
void ul_surface_close_frame(ul_surface *surface);
