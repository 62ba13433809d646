/* glTF 2.0 files, as nodes of a scene. */
#ifndef UNLOST_SCENE_MODEL_H
#define UNLOST_SCENE_MODEL_H

#include <unlost/scene/node.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_model unlost_model;

typedef struct unlost_model_desc {
    /* Optional. Called often, with the share that is done: -1 while the files are being read. It
     * may draw the scene, where the model does not show yet. Returning false stops the loading. */
    bool (*progress)(float share, void *userdata);
    void *userdata;
} unlost_model_desc;

/**
 * Add the default scene of a .gltf or .glb, from a path or URL. An image-based light that it names
 * becomes the scene's environment. Its first animation plays, in a loop.
 *
 * Ownership: the result is the scene's.
 * Threads: the engine's. It blocks.
 * Errors: those of unlost_read; UNLOST_ERROR_BAD_DATA; UNLOST_ERROR_UNSUPPORTED, as for an unknown
 *   required extension; UNLOST_ERROR_VETOED from `progress`. The result is then NULL, and the scene
 *   as it was.
 */
UNLOST_EXPORT unlost_model *unlost_model_load(unlost_scene *scene, const char *location,
                                              unlost_error *error);
UNLOST_EXPORT unlost_model *unlost_model_load_with(unlost_scene *scene, const char *location,
                                                   const unlost_model_desc *desc,
                                                   unlost_error *error);

/**
 * Removes a model, with all nodes beneath it and, if still in use, its environment. Accepts NULL.
 *
 * Ownership: frees `model`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT void unlost_model_destroy(unlost_model *model);

typedef struct unlost_model_info {
    unlost_node *root; /* Moves the whole model. */
    unlost_node *sun;  /* Its first directional light, or NULL. */
    uint32_t animation_count;
    bool has_lights;      /* Punctual ones. */
    bool has_environment; /* An image-based light. */
} unlost_model_info;

typedef struct unlost_animation_info {
    const char *name;
    double duration; /* In seconds. */
    double time;
    bool playing;
} unlost_animation_info;

/**
 * Describe a model, or one of its animations (all zeros, if there is no such); or find its first
 * node of a name (NULL, if there is none).
 *
 * Ownership: the results are borrowed from `model`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_model_info unlost_model_get_info(const unlost_model *model);
UNLOST_EXPORT unlost_animation_info unlost_model_get_animation(const unlost_model *model,
                                                               uint32_t animation);
UNLOST_EXPORT unlost_node *unlost_model_find_node(const unlost_model *model, const char *name);

/**
 * Lists what the file uses and the scene does not, each once and with NULL after the last: an
 * extension by its name, anything else in a few words. Show it to the user, since the picture may
 * differ from the author's.
 *
 * Ownership: the result is borrowed from `model`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT const char *const *unlost_model_get_ignored(const unlost_model *model);

typedef struct unlost_playback {
    double time;  /* In seconds. The model takes this pose at once. */
    double speed; /* 1. */
    bool paused;
    bool once; /* Stop at the end. */
} unlost_playback;

/**
 * Play an animation, beside any others, or stop them all where they stand. Where two move the same
 * thing, the later in the file wins. Their clocks stand still while the device is away.
 *
 * Ownership: they borrow their arguments.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT if there is no such animation.
 */
UNLOST_EXPORT unlost_status unlost_model_play(unlost_model *model, uint32_t animation,
                                              const unlost_playback *playback, unlost_error *error);
UNLOST_EXPORT void unlost_model_stop(unlost_model *model);

#ifdef __cplusplus
}
#endif

#endif
