/* Reference-counted surroundings, which light a scene or stand behind it. */
#ifndef UNLOST_SCENE_ENVIRONMENT_H
#define UNLOST_SCENE_ENVIRONMENT_H

#include <unlost/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_environment unlost_environment;

/**
 * Make an environment: from a Radiance .hdr, a Babylon .env or a DDS cube at a path or URL, told
 * apart by content; or from an equirectangular image of linear RGB floats, top row first, whose
 * centre lies towards -Z. All but a .env are prefiltered on the GPU. The file is not read again.
 *
 * Ownership: they borrow their arguments. The caller holds the result's one reference.
 * Threads: the engine's. unlost_environment_load blocks.
 * Errors: those of unlost_read; UNLOST_ERROR_BAD_DATA, UNLOST_ERROR_UNSUPPORTED. The result is then
 *   NULL.
 */
UNLOST_EXPORT unlost_environment *
unlost_environment_load(unlost_engine *engine, const char *location, unlost_error *error);
UNLOST_EXPORT unlost_environment *unlost_environment_from_pixels(unlost_engine *engine,
                                                                 const float *pixels,
                                                                 uint32_t width, uint32_t height,
                                                                 unlost_error *error);

/**
 * Add and drop a reference. Both accept NULL; unlost_environment_acquire returns its argument.
 *
 * Ownership: the last release frees it, and must come before the engine is destroyed.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_environment *unlost_environment_acquire(unlost_environment *environment);
UNLOST_EXPORT void unlost_environment_release(unlost_environment *environment);

#ifdef __cplusplus
}
#endif

#endif
