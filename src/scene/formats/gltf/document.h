/* The state of the glTF parser, and its stages. */
#pragma once

#include "scene/formats/gltf/gltf.h"

/* The types of a component, by OpenGL's numbers. */
enum {
    UL_GL_BYTE = 5120,
    UL_GL_UNSIGNED_BYTE,
    UL_GL_SHORT,
    UL_GL_UNSIGNED_SHORT,
    UL_GL_UNSIGNED_INT = 5125,
    UL_GL_FLOAT
};

typedef struct ul_buffer_view {
    unlost_bytes bytes;
    uint32_t stride; /* 0: packed. */
} ul_buffer_view;

typedef struct ul_accessor {
    uint32_t count, components;
    uint32_t type; /* Of a component. */
    bool normalized;
    const uint8_t *data; /* NULL: zeros. */
    size_t stride;
    uint32_t sparse_count;
    const uint32_t *sparse_indices; /* Rising. */
    const uint8_t *sparse_values;
} ul_accessor;

typedef struct ul_document {
    ul_reader *reader;
    ul_gltf *gltf;
    const json_t *root;
    const json_t *scene; /* The default one, or NULL. */
    unlost_bytes binary; /* A .glb's second chunk. */
    ul_buffer_view *views;
    ul_accessor *accessors;
    uint32_t view_count, accessor_count;
} ul_document;

/* The stages, in order. */
void ul_gltf_check_extensions(ul_document *document);
void ul_gltf_read_buffers(ul_document *document);
void ul_gltf_read_accessors(ul_document *document);
void ul_gltf_read_materials(ul_document *document);
void ul_gltf_read_meshes(ul_document *document);
void ul_gltf_read_nodes(ul_document *document);
void ul_gltf_read_animations(ul_document *document);
void ul_gltf_read_image_light(ul_document *document);

/* A top-level array, which may be absent, and its size. */
const json_t *ul_gltf_list(ul_document *document, const char *name, uint32_t *count);
const json_t *ul_gltf_extension(ul_reader *reader, const json_t *object, const char *name);
/* Lists, once, something that the file uses and the picture will lack. */
void ul_gltf_ignore(ul_document *document, const char *what);

/* The view that an object's "bufferView" names. */
const ul_buffer_view *ul_gltf_view(ul_document *document, const json_t *object);
/* The meshopt extension of a buffer or a view, or NULL. */
const json_t *ul_gltf_meshopt_of(ul_reader *reader, const json_t *object);
unlost_bytes ul_gltf_unpack_meshopt(ul_reader *reader, const json_t *extension,
                                    unlost_bytes packed);
/* Points a Draco primitive's accessors at its decoded vertices. Returns true if it has `triangles`,
 * which take the place of its mode and its indices. */
bool ul_gltf_unpack_draco(ul_document *document, const json_t *primitive, ul_accessor *triangles);

/* Reads an image's bytes, the first time that it is asked for. */
unlost_bytes ul_gltf_image(ul_document *document, uint32_t index);
unlost_light ul_gltf_light_of(ul_document *document, const json_t *node);

/* The accessor that a member names, or NULL. Its elements have `fewest` to `most` components. */
const ul_accessor *ul_gltf_accessor(ul_document *document, const json_t *object, const char *key,
                                    uint32_t fewest, uint32_t most);
/* Writes `count` elements from `first` on, `stride` bytes apart. */
void ul_accessor_unpack(ul_reader *reader, const ul_accessor *accessor, uint32_t first,
                        uint32_t count, void *floats, size_t stride);
float *ul_accessor_floats(ul_reader *reader, const ul_accessor *accessor);
uint32_t *ul_accessor_indices(ul_reader *reader, const ul_accessor *accessor);
