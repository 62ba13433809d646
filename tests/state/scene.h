/* A scenario builds some state, loses the device and observes the state. It runs three times:
 * unbroken on the bare backend, recovering by replay, and recovering from a checkpoint. */
#pragma once

#include <unlost/unlost.h>

#include "support/gpu.h"
#include "support/test.h"

enum {
    MAX_OWNED = 1024,
    MAX_OBSERVATIONS = 1024,
    PUSH_BYTES = 16,
    ARRAY_ELEMENTS = 16,
};

typedef enum way {
    UNBROKEN,
    BY_REPLAY,
    FROM_CHECKPOINT
} way;

typedef struct observation {
    char name[80];
    uint8_t *bytes;
    size_t size;
} observation;

typedef struct scene {
    test_gpu gpu;
    way way;
    unsigned losses;
    struct {
        void *handle;
        void (*release)(void *handle);
    } owned[MAX_OWNED];
    unsigned owned_count;
    observation observations[MAX_OBSERVATIONS];
    unsigned observation_count;
} scene;

/* Asserts that the three runs observe the same, that nothing observed is blank, and that each
 * recovery went the way it was meant to. The device has `feature` too, unless that is 0. */
void assert_comes_back(WGPUFeatureName feature, void (*scenario)(scene *s));

/* Waits for the work so far, and for its checkpoint if the run takes any. */
void settle(scene *s);
/* Settles, and loses the device unless the run is the unbroken one. */
void lose_device(scene *s);

/* Each returns the bytes, which the scene owns. */
__attribute__((format(printf, 3, 4))) uint8_t *new_observation(scene *s, size_t size,
                                                               const char *name, ...);
const uint8_t *observe_buffer(scene *s, WGPUBuffer buffer, const char *name);
/* Of a texture with 4 bytes a texel. */
const uint8_t *observe_image(scene *s, WGPUTexture texture, const char *name);

/* OWN(s, handle) returns the handle, which is released when the scene ends. */
void *own_handle(scene *s, void *handle, void (*release)(void *handle));
/* Releases early all that was owned since `owned_count` was `mark`. */
void release_since(scene *s, unsigned mark);

// clang-format off
#define EACH_OWNABLE(X)                                                                            \
    X(Buffer) X(Texture) X(TextureView) X(Sampler) X(QuerySet) X(BindGroup) X(BindGroupLayout)     \
    X(PipelineLayout) X(ShaderModule) X(ComputePipeline) X(RenderPipeline) X(RenderBundle)
// clang-format on
#define DEFINE_RELEASE(Type)                                                                       \
    static inline void release_##Type(void *handle)                                                \
    {                                                                                              \
        wgpu##Type##Release(handle);                                                               \
    }
#define CHOOSE_RELEASE(Type) , WGPU##Type : release_##Type
EACH_OWNABLE(DEFINE_RELEASE)
#define OWN(s, ...)                                                                                \
    own_handle(s, (__VA_ARGS__), _Generic((__VA_ARGS__)EACH_OWNABLE(CHOOSE_RELEASE)))
