#include <stdlib.h>

#include "engine/state.h"

static void free_context(unlost_context *context)
{
    TAILQ_REMOVE(&context->engine->contexts, context, link);
    free(context);
}

void ul_callbacks_enter(unlost_engine *engine)
{
    engine->callback_depth++;
}

void ul_callbacks_leave(unlost_engine *engine)
{
    if (--engine->callback_depth)
        return;
    for (unlost_context *next, *each = TAILQ_FIRST(&engine->contexts); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->dead)
            free_context(each);
    }
}

static void insert_in_order(unlost_context *context)
{
    unlost_context *other;
    TAILQ_FOREACH (other, &context->engine->contexts, link) {
        if (other->desc.order > context->desc.order) {
            TAILQ_INSERT_BEFORE(other, context, link);
            return;
        }
    }
    TAILQ_INSERT_TAIL(&context->engine->contexts, context, link);
}

unlost_context *unlost_context_create(unlost_engine *engine, const unlost_context_desc *desc,
                                      unlost_error *error)
{
    if (!desc || !ul_kind_is_valid(desc->kind)) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a context needs a kind");
        return NULL;
    }
    if (desc->surface && desc->surface->info.engine != engine) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "the surface is another engine's");
        return NULL;
    }
    unlost_context *context = malloc(sizeof *context);
    if (!context) {
        ul_fail_for_memory(error);
        return NULL;
    }
    *context = (unlost_context){.engine = engine, .desc = *desc};
    if (!desc->unregistered && unlost_context_register(context, error) != UNLOST_OK) {
        free(context);
        return NULL;
    }
    insert_in_order(context);
    return context;
}

void unlost_context_destroy(unlost_context *context)
{
    if (!context)
        return;
    unlost_context_unregister(context);
    context->dead = true;
    if (!context->engine->callback_depth)
        free_context(context);
}

unlost_status unlost_context_register(unlost_context *context, unlost_error *error)
{
    unlost_engine *engine = context->engine;
    const char *kind = ul_kind_name(context->desc.kind);
    const size_t spoiled = engine->spoiled[context->desc.kind];
    if (context->orphaned)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "the context's surface has been destroyed");
    if (spoiled)
        return unlost_fail(error, UNLOST_ERROR_NOT_KEPT,
                           "%s recovery was not enabled when the device was lost, so the contents "
                           "of %zu %s resources are gone; destroy what owns them and make it anew",
                           kind, spoiled, kind);
    engine->redraw |= !context->registered;
    context->registered = true;
    return UNLOST_OK;
}

void unlost_context_unregister(unlost_context *context)
{
    context->engine->redraw |= context->registered;
    context->registered = false;
}
