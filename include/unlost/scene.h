/* The 3D renderer. Zero means the default throughout, a NULL descriptor is all zeros, and
 * descriptors are copied. With unlost_enable_scene_recovery, all of it outlives a loss. An
 * on-demand engine shows a change at its next requested frame. */
#ifndef UNLOST_SCENE_H
#define UNLOST_SCENE_H

#include <unlost/scene/environment.h>
#include <unlost/scene/model.h>
#include <unlost/scene/shadow.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_scene_desc {
    int order;    /* Among the surface's contexts. */
    bool no_msaa; /* One sample a pixel, not four. */
    /* Optional. Called once a frame, before the scene is drawn: move things here, and encode
     * compute passes that write its meshes. */
    void (*update)(const unlost_frame *frame, void *userdata);
    /* Optional, as a context's. */
    bool (*input)(const unlost_input *input, void *userdata);
    void *userdata;
} unlost_scene_desc;

/**
 * Makes an empty scene, which covers a surface. Where it draws nothing, what is beneath shows.
 *
 * Ownership: the caller destroys the result, before the engine.
 * Threads: the engine's.
 * Errors: those of unlost_context_create; UNLOST_ERROR_INVALID_ARGUMENT. The result is then NULL.
 */
UNLOST_EXPORT unlost_scene *unlost_scene_create(unlost_surface *surface,
                                                const unlost_scene_desc *desc, unlost_error *error);

/**
 * Destroys a scene with its nodes, models and shadows. Accepts NULL.
 *
 * Ownership: frees `scene`, and drops its references.
 * Threads: the engine's, outside the scene's callbacks.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_scene_destroy(unlost_scene *scene);

/* It is upright, and sees from `near` to infinity. */
typedef struct unlost_camera {
    float position[3], target[3]; /* If they are the same, it looks along -Z. */
    float fov;                    /* Vertical, in radians: 0.7. */
    float near;                   /* A hundredth of the distance to the target. */
} unlost_camera;

typedef enum unlost_tone_mapping {
    UNLOST_TONE_NEUTRAL, /* Khronos PBR Neutral: true to base colours. */
    UNLOST_TONE_FILMIC,
    UNLOST_TONE_NONE
} unlost_tone_mapping;

typedef struct unlost_lighting {
    unlost_environment *environment;
    float ambient[3]; /* With no environment: the radiance from every direction. */
    float intensity;  /* Of either: 1. */
    float rotation;   /* Of the environment and the sky, about +Y. */
    float exposure;   /* 1. */
    unlost_tone_mapping tone_mapping;
} unlost_lighting;

typedef enum unlost_sky {
    UNLOST_SKY_NONE,
    UNLOST_SKY_SOLID,
    UNLOST_SKY_LIGHTING, /* The very cube that lights the scene. */
    UNLOST_SKY_CUBE      /* `cube`, such as a DDS file. */
} unlost_sky;

/* A level disc that fades towards its rim, and receives shadows. It is seen from above only. */
typedef struct unlost_ground {
    float radius; /* 0: no ground. */
    float center[3];
    float color[3];
    bool noise; /* Dither it against banding. */
} unlost_ground;

/* Its colours are linear, and are shown as they are: with no light, exposure or tone mapping. */
typedef struct unlost_background {
    unlost_sky sky;
    float color[3]; /* Of a solid sky. */
    unlost_environment *cube;
    float blur; /* Of a cube, from 0 to 1. */
    bool noise; /* Dither the sky against banding. */
    unlost_ground ground;
} unlost_background;

/**
 * Replaces the camera.
 *
 * Ownership: borrows its arguments.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_scene_set_camera(unlost_scene *scene, const unlost_camera *camera);

/**
 * Replace the lighting or the background.
 *
 * Ownership: the scene takes a reference to the environment or the cube.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT; nothing has then changed.
 */
UNLOST_EXPORT unlost_status unlost_scene_set_lighting(unlost_scene *scene,
                                                      const unlost_lighting *lighting,
                                                      unlost_error *error);
UNLOST_EXPORT unlost_status unlost_scene_set_background(unlost_scene *scene,
                                                        const unlost_background *background,
                                                        unlost_error *error);

/**
 * Returns the lighting as it was last set, or as a model's image-based light changed it.
 *
 * Ownership: the environment in the result is borrowed from `scene`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_lighting unlost_scene_get_lighting(const unlost_scene *scene);

/**
 * Gives a box round the visible meshes in their present pose, or returns false if there are none.
 *
 * Ownership: borrows its arguments.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT bool unlost_scene_get_bounds(unlost_scene *scene, unlost_box *bounds);

#ifdef __cplusplus
}
#endif

#endif
