#include "map/decode/mesh.h"

#include <stdlib.h>
#include <string.h>

#include "map/support/fail.h"

static void open_stream(ul_mesh *mesh, ul_stream *stream)
{
    stream->file = open_memstream(&stream->data, &stream->size);
    mesh->out_of_memory |= !stream->file;
}

static void append(ul_mesh *mesh, ul_stream *stream, const void *bytes, size_t size)
{
    if (!mesh->out_of_memory)
        mesh->out_of_memory = fwrite(bytes, 1, size, stream->file) != size;
}

static void close_stream(ul_mesh *mesh, ul_stream *stream)
{
    if (stream->file)
        mesh->out_of_memory |= fclose(stream->file) != 0 || !stream->data;
}

void ul_mesh_begin(ul_mesh *mesh)
{
    *mesh = (ul_mesh){0};
    for (int shape = 0; shape < UL_SHAPE_TOTAL; shape++)
        open_stream(mesh, &mesh->shapes[shape]);
    open_stream(mesh, &mesh->batches);
}

void ul_mesh_add(ul_mesh *mesh, ul_shape shape, const ul_vertex *vertices, uint32_t count)
{
    append(mesh, &mesh->shapes[shape], vertices, count * sizeof *vertices);
    mesh->counts[shape] += count;
    mesh->open.shapes[shape].count += count;
}

void ul_mesh_end_batch(ul_mesh *mesh, const char *name, ul_role role)
{
    mesh->open.name = ul_name_hash(name);
    mesh->open.role = role;
    append(mesh, &mesh->batches, &mesh->open, sizeof mesh->open);
    for (int shape = 0; shape < UL_SHAPE_TOTAL; shape++)
        mesh->open.shapes[shape] = (ul_range){mesh->counts[shape], 0};
}

/* Lays the shapes end to end. */
static bool join(ul_mesh *mesh, ul_decoded *decoded)
{
    unlost_bytes bytes = {0};
    for (int shape = 0; shape < UL_SHAPE_TOTAL; shape++)
        bytes.size += mesh->shapes[shape].size;
    *decoded = (ul_decoded){0};
    if (bytes.size == 0)
        return true;
    if (!(bytes.data = malloc(bytes.size)))
        return false;

    const ul_tile_form form = {.batches = (ul_batch *)mesh->batches.data,
                               .batch_count = mesh->batches.size / sizeof(ul_batch)};
    uint32_t first = 0;
    for (int shape = 0; shape < UL_SHAPE_TOTAL; shape++) {
        memcpy(bytes.data + (first * sizeof(ul_vertex)), mesh->shapes[shape].data,
               mesh->shapes[shape].size);
        for (uint32_t i = 0; i < form.batch_count; i++)
            form.batches[i].shapes[shape].first += first;
        first += mesh->counts[shape];
    }
    if (!(decoded->content = ul_content_create(bytes)))
        return false;
    decoded->form = form;
    mesh->batches.data = NULL;
    return true;
}

unlost_status ul_mesh_finish(ul_mesh *mesh, ul_decoded *decoded, unlost_error *error)
{
    for (int shape = 0; shape < UL_SHAPE_TOTAL; shape++)
        close_stream(mesh, &mesh->shapes[shape]);
    close_stream(mesh, &mesh->batches);
    const bool failed = decoded && (mesh->out_of_memory || !join(mesh, decoded));
    for (int shape = 0; shape < UL_SHAPE_TOTAL; shape++)
        free(mesh->shapes[shape].data);
    free(mesh->batches.data);
    return failed ? ul_map_no_memory(error) : UNLOST_OK;
}
