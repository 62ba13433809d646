/* Reference-counted geometry, which any nodes of any of an engine's scenes may share. */
#ifndef UNLOST_SCENE_MESH_H
#define UNLOST_SCENE_MESH_H

#include <unlost/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct unlost_mesh unlost_mesh;

/* Laid out as a WGSL struct of five vec4f. */
typedef struct unlost_vertex {
    float position[3], unused0;
    float normal[3], unused1; /* Zero: that of the face. */
    float tangent[4];         /* Zero: worked out from the texture coordinates. */
    float uv[2][2];
    float color[4]; /* Linear. Read only from a mesh with `vertex_colors`. */
} unlost_vertex;

typedef struct unlost_box {
    float min[3], max[3];
} unlost_box;

typedef enum unlost_topology {
    UNLOST_TRIANGLES, /* Their fronts are counter-clockwise. */
    UNLOST_LINES,
    UNLOST_POINTS
} unlost_topology;

typedef struct unlost_mesh_desc {
    const unlost_vertex *vertices; /* NULL: zeros, for a shader to fill. */
    uint32_t vertex_count;
    const uint32_t *indices; /* NULL with an `index_count`: likewise. */
    uint32_t index_count;    /* 0: the vertices in order. */
    unlost_topology topology;
    bool vertex_colors;
    bool writable; /* Its buffers can be bound as storage, and written through the queue. */
    /* Implies `writable`. The draw takes its arguments from a buffer, which starts as one instance
     * of the whole mesh. */
    bool indirect;
    /* For a writable mesh, a box that holds it whatever is written; shadows and culling rely on it.
     * Zeros: the box of `vertices` for shadows, and no culling. */
    unlost_box bounds;
} unlost_mesh_desc;

/**
 * Makes a mesh.
 *
 * Ownership: copies the arrays. The caller holds the result's one reference.
 * Threads: the engine's, callbacks included.
 * Errors: UNLOST_ERROR_INVALID_ARGUMENT, also for an index out of range; UNLOST_ERROR_OVER_LIMIT
 *   past the device's largest buffer; UNLOST_ERROR_OUT_OF_MEMORY. The result is then NULL.
 */
UNLOST_EXPORT unlost_mesh *unlost_mesh_create(unlost_engine *engine, const unlost_mesh_desc *desc,
                                              unlost_error *error);

/**
 * Add and drop a reference. Both accept NULL; unlost_mesh_acquire returns its argument.
 *
 * Ownership: the last release frees the mesh, and must come before the engine is destroyed.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_mesh *unlost_mesh_acquire(unlost_mesh *mesh);
UNLOST_EXPORT void unlost_mesh_release(unlost_mesh *mesh);

/* Those that the mesh does not have are NULL. */
typedef struct unlost_mesh_buffers {
    WGPUBuffer vertices;
    WGPUBuffer indices;  /* Of 32 bits. */
    WGPUBuffer indirect; /* The arguments of drawIndexedIndirect, or else of drawIndirect. */
} unlost_mesh_buffers;

/**
 * Returns a mesh's buffers. They, and what shaders write to them, outlive every loss.
 *
 * Ownership: the results are borrowed from `mesh`.
 * Threads: the engine's, callbacks included.
 * Errors: none.
 */
UNLOST_EXPORT unlost_mesh_buffers unlost_mesh_get_buffers(const unlost_mesh *mesh);

#ifdef __cplusplus
}
#endif

#endif
