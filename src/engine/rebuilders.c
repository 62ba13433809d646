/* The layer runs rebuilders in the order of registration. This keeps that the order of the kinds.
 */
#include <stdlib.h>
#include <string.h>

#include "engine/state.h"

void ul_rebuilders_sync(unlost_engine *engine)
{
    bool behind_a_new_one = false;
    ul_rebuilder *each;
    TAILQ_FOREACH (each, &engine->rebuilders, link) {
        behind_a_new_one |= !each->registration.id;
        if (!behind_a_new_one)
            continue;
        const unlost_registration moved = unlost_add_rebuilder(engine->device, &each->desc, NULL);
        if (moved.id) {
            unlost_disable(engine->device, each->registration);
            each->registration = moved;
        } else {
            engine->unsettled = true;
        }
    }
}

void ul_rebuilders_remove(unlost_engine *engine, uint64_t id)
{
    ul_rebuilder *each;
    TAILQ_FOREACH (each, &engine->rebuilders, link) {
        if (each->id == id) {
            unlost_disable(engine->device, each->registration);
            TAILQ_REMOVE(&engine->rebuilders, each, link);
            free(each);
            return;
        }
    }
}

unlost_recovery_handle unlost_kind_add_rebuilder(unlost_engine *engine, unlost_kind kind,
                                                 const unlost_rebuilder_desc *desc,
                                                 unlost_error *error)
{
    if (!ul_kind_is_valid(kind) || !desc || !desc->rebuild) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                    "a rebuilder needs a kind and a `rebuild` function");
        return (unlost_recovery_handle){0};
    }
    const char *name = desc->name ? desc->name : ul_kind_name(kind);
    const size_t name_size = strlen(name) + 1;
    ul_rebuilder *added = malloc(sizeof *added + name_size);
    if (!added) {
        ul_fail_for_memory(error);
        return (unlost_recovery_handle){0};
    }
    *added = (ul_rebuilder){.id = ++engine->last_id, .kind = kind, .desc = *desc};
    added->desc.name = memcpy(added->name, name, name_size);

    ul_rebuilder *later = TAILQ_FIRST(&engine->rebuilders);
    while (later && later->kind <= kind)
        later = TAILQ_NEXT(later, link);
    if (later)
        TAILQ_INSERT_BEFORE(later, added, link);
    else
        TAILQ_INSERT_TAIL(&engine->rebuilders, added, link);

    /* Moving the others during a loss could run them twice, or not at all. */
    if (ul_device_is_here(engine))
        ul_rebuilders_sync(engine);
    else
        engine->unsettled = true;
    return (unlost_recovery_handle){added->id};
}
