/* Fits watched textures to each new adapter, and tells those who have bound them. */
#include <SDL3/SDL_stdinc.h>
#include <stdlib.h>

#include "common/notice.h"
#include "engine/texture/storage.h"

struct unlost_texture_watch {
    TAILQ_ENTRY(unlost_texture_watch) link;
    ul_storage *storage;
    void (*replaced)(void *userdata);
    void *userdata;
};

unlost_texture_watch *unlost_texture_watch_create(unlost_texture *texture,
                                                  void (*replaced)(void *userdata), void *userdata,
                                                  unlost_error *error)
{
    if (!texture) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "there is no texture to watch");
        return NULL;
    }
    unlost_texture_watch *watch = malloc(sizeof *watch);
    if (!watch) {
        ul_fail_for_memory(error);
        return NULL;
    }
    *watch = (unlost_texture_watch){
        .storage = texture->storage, .replaced = replaced, .userdata = userdata};
    watch->storage->holders++;
    TAILQ_INSERT_TAIL(&watch->storage->watches, watch, link);
    return watch;
}

void unlost_texture_watch_destroy(unlost_texture_watch *watch)
{
    if (!watch)
        return;
    TAILQ_REMOVE(&watch->storage->watches, watch, link);
    ul_storage_release(watch->storage);
    free(watch);
}

/* One that stays too large is left for the layer to refuse by name. */
static void fit(ul_storage *storage, uint32_t max_side)
{
    const unlost_texture_info *info = &storage->info;
    uint32_t halvings = 0;
    while (SDL_max(info->width, info->height) >> halvings > max_side)
        halvings++;
    if (halvings == info->halvings || TAILQ_EMPTY(&storage->watches) ||
        !ul_original_exists(&storage->original))
        return;
    unlost_error error;
    storage->replaced = ul_storage_remake(storage, halvings, &error) == UNLOST_OK;
    if (!storage->replaced)
        ul_notice("the texture '%s' cannot be resized for the new adapter: %s", storage->label,
                  error.message);
}

void ul_textures_fit(unlost_engine *engine, uint32_t max_side)
{
    ul_storage *storage;
    TAILQ_FOREACH (storage, &engine->storages, link)
        fit(storage, max_side);

    /* Only now, so that no watch binds a texture that is about to go. */
    ul_callbacks_enter(engine);
    TAILQ_FOREACH (storage, &engine->storages, link) {
        const unlost_texture_watch *watch;
        TAILQ_FOREACH (watch, &storage->watches, link) {
            if (storage->replaced && watch->replaced)
                watch->replaced(watch->userdata);
        }
        storage->replaced = false;
    }
    ul_callbacks_leave(engine);
}
