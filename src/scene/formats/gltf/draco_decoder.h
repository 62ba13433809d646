/* Draco's decoder, which has only a C++ interface. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ul_draco ul_draco;

typedef struct ul_draco_layout {
    uint32_t type; /* OpenGL's name for that of a component; 0 if glTF has no such. */
    uint32_t components;
    size_t stride;
} ul_draco_layout;

/* The number of vertices or triangles, whichever is more, that the header gives. Draco allocates
 * for them before it sees whether they are there. Returns false if it is no header of version 2.2
 * on. */
bool ul_draco_peek_count(const uint8_t *data, size_t size, uint32_t *count);
/* A mesh or a point cloud. On failure it returns NULL, with the reason in `cause`. */
ul_draco *ul_draco_decode(const uint8_t *data, size_t size, char *cause, size_t cause_size);
void ul_draco_free(void *decoded);

uint32_t ul_draco_vertex_count(const ul_draco *decoded);
uint32_t ul_draco_triangle_count(const ul_draco *decoded);
void ul_draco_copy_triangles(const ul_draco *decoded, uint32_t (*triangles)[3]);

/* Returns false if no attribute has that unique id. */
bool ul_draco_find_attribute(const ul_draco *decoded, uint32_t id, ul_draco_layout *layout);
/* Writes `stride` bytes for each vertex. Returns false if a vertex has no value. */
bool ul_draco_copy_attribute(const ul_draco *decoded, uint32_t id, uint8_t *out);

#ifdef __cplusplus
}
#endif
