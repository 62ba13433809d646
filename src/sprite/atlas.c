#include "sprite/atlas.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct named_frame {
    const char *name; /* Stored right behind this. */
    uint32_t index;
} named_frame;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const named_frame *)a)->name, ((const named_frame *)b)->name);
}

static const named_frame *look_up(const unlost_sprite_atlas *atlas, const char *name)
{
    named_frame *const *found = tfind(&(named_frame){.name = name}, &atlas->names, compare_names);
    return found ? *found : NULL;
}

static unlost_status out_of_memory(unlost_error *error)
{
    unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for a sprite atlas");
    return UNLOST_ERROR_OUT_OF_MEMORY;
}

/* Everything about adding a frame that can fail, but its region. `*entry` is NULL with no name. */
static unlost_status reserve(unlost_sprite_atlas *atlas, const char *name, named_frame **entry,
                             unlost_error *error)
{
    *entry = NULL;
    if (atlas->frames.count == UNLOST_MAX_SPRITE_FRAMES)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "an atlas holds at most %d frames",
                           UNLOST_MAX_SPRITE_FRAMES);
    if (name && look_up(atlas, name))
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "there is already a frame named \"%s\"", name);
    if (!ul_array_reserve(&atlas->frames, atlas->frames.count + 1, sizeof(unlost_sprite_frame)))
        return out_of_memory(error);
    if (!name)
        return UNLOST_OK;

    const size_t size = strlen(name) + 1;
    named_frame *named = malloc(sizeof *named + size);
    if (named)
        *named = (named_frame){memcpy(named + 1, name, size), (uint32_t)atlas->frames.count};
    if (!named || !tsearch(named, &atlas->names, compare_names)) {
        free(named);
        return out_of_memory(error);
    }
    *entry = named;
    return UNLOST_OK;
}

static void publish(unlost_sprite_atlas *atlas, unlost_sprite_frame frame, const named_frame *entry,
                    uint32_t *index)
{
    frame.name = entry ? entry->name : NULL;
    if (!frame.full_width)
        frame.full_width = frame.rotated ? frame.height : frame.width;
    if (!frame.full_height)
        frame.full_height = frame.rotated ? frame.width : frame.height;
    if (frame.y + frame.height > atlas->bottom)
        atlas->bottom = frame.y + frame.height;
    if (index)
        *index = (uint32_t)atlas->frames.count;
    UL_ARRAY_AT(unlost_sprite_frame, &atlas->frames, atlas->frames.count++) = frame;
}

unlost_status unlost_sprite_atlas_add_frame(unlost_sprite_atlas *atlas,
                                            const unlost_sprite_frame *frame, uint32_t *index,
                                            unlost_error *error)
{
    if (!frame)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "frame is NULL");
    const unlost_texture_info texture = unlost_texture_get_info(atlas->texture);
    if ((uint64_t)frame->x + frame->width > texture.width ||
        (uint64_t)frame->y + frame->height > texture.height)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "a frame of %u x %u at %u, %u leaves the image of %u x %u", frame->width,
                           frame->height, frame->x, frame->y, texture.width, texture.height);
    const unlost_sprite_frame copy = *frame; /* It may be one of the atlas's own. */
    named_frame *entry;
    const unlost_status status = reserve(atlas, copy.name, &entry, error);
    if (status != UNLOST_OK)
        return status;
    publish(atlas, copy, entry, index);

    /* No later image may be appended over it. */
    UL_ARRAY_EACH (ul_shelf, shelf, &atlas->shelves) {
        if (copy.y < shelf->y + shelf->height && shelf->y < copy.y + copy.height &&
            shelf->used < copy.x + copy.width)
            shelf->used = copy.x + copy.width;
    }
    return UNLOST_OK;
}

/* The shallowest shelf with room, or else a new one, which is not yet counted. */
static unlost_status find_shelf(unlost_sprite_atlas *atlas, const unlost_image *image,
                                ul_shelf **found, unlost_error *error)
{
    const unlost_texture_info texture = unlost_texture_get_info(atlas->texture);
    *found = NULL;
    UL_ARRAY_EACH (ul_shelf, shelf, &atlas->shelves) {
        if (image->height <= shelf->height && image->width <= texture.width - shelf->used &&
            (!*found || shelf->height < (*found)->height))
            *found = shelf;
    }
    if (*found)
        return UNLOST_OK;
    if (image->width > texture.width || image->height > texture.height - atlas->bottom)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                           "the atlas of %u x %u has no room left for %u x %u", texture.width,
                           texture.height, image->width, image->height);
    if (!ul_array_reserve(&atlas->shelves, atlas->shelves.count + 1, sizeof(ul_shelf)))
        return out_of_memory(error);
    *found = &UL_ARRAY_AT(ul_shelf, &atlas->shelves, atlas->shelves.count);
    **found = (ul_shelf){.y = atlas->bottom, .height = image->height};
    return UNLOST_OK;
}

unlost_status unlost_sprite_atlas_append(unlost_sprite_atlas *atlas, const char *name,
                                         const unlost_image *image, uint32_t *index,
                                         unlost_error *error)
{
    if (!image || !image->pixels || !image->width || !image->height)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "the image to append is empty");
    if (unlost_texture_get_info(atlas->texture).target)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "an image cannot be appended to a render target");
    ul_shelf *shelf;
    unlost_status status = find_shelf(atlas, image, &shelf, error);
    if (!shelf)
        return status;
    named_frame *entry;
    if ((status = reserve(atlas, name, &entry, error)) != UNLOST_OK)
        return status;

    const unlost_texture_region region = {shelf->used, shelf->y, image->width, image->height, 0};
    status = unlost_texture_update(atlas->texture, &region, image->pixels,
                                   (size_t)4 * image->width * image->height, error);
    if (status != UNLOST_OK) {
        if (entry)
            tdelete(entry, &atlas->names, compare_names);
        free(entry);
        return status;
    }
    atlas->shelves.count += shelf == &UL_ARRAY_AT(ul_shelf, &atlas->shelves, atlas->shelves.count);
    shelf->used += image->width;
    const unlost_sprite_frame frame = {
        .x = region.x, .y = region.y, .width = region.width, .height = region.height};
    publish(atlas, frame, entry, index);
    return UNLOST_OK;
}

static unlost_status add_grid(unlost_sprite_atlas *atlas, const unlost_sprite_atlas_desc *desc,
                              unlost_error *error)
{
    const unlost_texture_info texture = unlost_texture_get_info(desc->texture);
    const int64_t room_x = texture.width - 2 * (int64_t)desc->margin;
    const int64_t room_y = texture.height - 2 * (int64_t)desc->margin;
    if (room_x <= 0 || room_y <= 0 || desc->cell_width > room_x || desc->cell_height > room_y)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "no cell of %u x %u fits a texture of %u x %u with a margin of %u",
                           desc->cell_width, desc->cell_height, texture.width, texture.height,
                           desc->margin);
    unlost_sprite_frame cell = {.width = desc->cell_width ? desc->cell_width : (uint32_t)room_x,
                                .height = desc->cell_height ? desc->cell_height : (uint32_t)room_y};
    const int64_t step_x = (int64_t)cell.width + desc->spacing;
    const int64_t step_y = (int64_t)cell.height + desc->spacing;
    const int64_t columns = (room_x + desc->spacing) / step_x;
    const int64_t cells = columns * ((room_y + desc->spacing) / step_y);

    unlost_status status = UNLOST_OK;
    for (int64_t i = 0; status == UNLOST_OK && i < cells; i++) {
        cell.x = (uint32_t)(desc->margin + i % columns * step_x);
        cell.y = (uint32_t)(desc->margin + i / columns * step_y);
        status = unlost_sprite_atlas_add_frame(atlas, &cell, NULL, error);
    }
    return status;
}

unlost_sprite_atlas *unlost_sprite_atlas_create(const unlost_sprite_atlas_desc *desc,
                                                unlost_error *error)
{
    if (!desc || !desc->texture) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a sprite atlas needs a texture");
        return NULL;
    }
    unlost_sprite_atlas *atlas = calloc(1, sizeof *atlas);
    if (!atlas) {
        out_of_memory(error);
        return NULL;
    }
    atlas->references = 1;
    atlas->texture = unlost_texture_acquire(desc->texture);
    atlas->watch = unlost_texture_watch_create(desc->texture, NULL, NULL, error);
    if (atlas->watch && (desc->empty || add_grid(atlas, desc, error) == UNLOST_OK))
        return atlas;
    unlost_sprite_atlas_release(atlas);
    return NULL;
}

unlost_status unlost_sprite_atlas_find(const unlost_sprite_atlas *atlas, const char *name,
                                       uint32_t *index, unlost_error *error)
{
    const named_frame *found = name ? look_up(atlas, name) : NULL;
    if (!found)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "the atlas has no frame named \"%s\"", name ? name : "");
    if (index)
        *index = found->index;
    return UNLOST_OK;
}

unlost_sprite_atlas_info unlost_sprite_atlas_get_info(const unlost_sprite_atlas *atlas)
{
    return (unlost_sprite_atlas_info){atlas->texture, atlas->frames.items,
                                      (uint32_t)atlas->frames.count};
}

void unlost_sprite_atlas_release(unlost_sprite_atlas *atlas)
{
    if (!atlas || --atlas->references > 0)
        return;
    UL_ARRAY_EACH (unlost_sprite_clip_desc, clip, &atlas->clips)
        free((void *)clip->frames);
    ul_array_free(&atlas->clips);
    ul_array_free(&atlas->shelves);
    tdestroy(atlas->names, free);
    ul_array_free(&atlas->frames);
    unlost_texture_watch_destroy(atlas->watch);
    unlost_texture_release(atlas->texture);
    free(atlas);
}
