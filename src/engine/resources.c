/* Buffers and textures that belong to a kind, and are kept while it is enabled. */
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/state.h"

typedef struct resource {
    void *handle;
    bool is_texture;
    unlost_kind kind;
    bool follows_kind; /* False if it is transient or source-backed for good. */
    bool kept;
    bool spoiled; /* It was not kept through a loss. */
} resource;

static int compare(const void *a, const void *b)
{
    const uintptr_t first = (uintptr_t)((const resource *)a)->handle;
    const uintptr_t second = (uintptr_t)((const resource *)b)->handle;
    return (first > second) - (first < second);
}

static unlost_status retain(const resource *each, const unlost_retention_desc *desc,
                            unlost_error *error)
{
    return each->is_texture ? unlost_retain_texture(each->handle, desc, error)
                            : unlost_retain_buffer(each->handle, desc, error);
}

static unlost_status set_kept(resource *each, bool kept, unlost_error *error)
{
    const unlost_retention_desc desc = {.retention =
                                            kept ? UNLOST_RETAIN_KEEP : UNLOST_RETAIN_TRANSIENT};
    const unlost_status status = retain(each, &desc, error);
    if (status == UNLOST_OK)
        each->kept = kept;
    return status;
}

static void release_handle(const resource *each)
{
    if (each->is_texture)
        wgpuTextureRelease(each->handle);
    else
        wgpuBufferRelease(each->handle);
}

static void free_resource(void *each)
{
    release_handle(each);
    free(each);
}

/* The resource of a node that twalk_r visits, once, if it has contents that follow its kind. */
static resource *follower(const void *node, VISIT visit)
{
    resource *each = *(resource *const *)node;
    return (visit == postorder || visit == leaf) && each->follows_kind && !each->spoiled ? each
                                                                                         : NULL;
}

static void follow_kind(const void *node, VISIT visit, void *userdata)
{
    const unlost_engine *engine = userdata;
    resource *each = follower(node, visit);
    if (each && each->kept != (bool)(engine->kept_kinds & UL_KIND_BIT(each->kind)))
        set_kept(each, !each->kept, NULL);
}

static void spoil_if_unkept(const void *node, VISIT visit, void *userdata)
{
    unlost_engine *engine = userdata;
    resource *each = follower(node, visit);
    if (each && !each->kept) {
        each->spoiled = true;
        engine->spoiled[each->kind]++;
    }
}

void ul_resources_follow_kinds(unlost_engine *engine)
{
    twalk_r(engine->resources, follow_kind, engine);
}

void ul_resources_spoil_unkept(unlost_engine *engine)
{
    twalk_r(engine->resources, spoil_if_unkept, engine);
}

void ul_resources_clear(unlost_engine *engine)
{
    tdestroy(engine->resources, free_resource);
}

static unlost_status set_retention(unlost_engine *engine, resource *added,
                                   const unlost_retention_desc *retention, unlost_error *error)
{
    added->follows_kind = !retention || retention->retention == UNLOST_RETAIN_DEFAULT ||
                          retention->retention == UNLOST_RETAIN_KEEP;
    if (!added->follows_kind)
        return retain(added, retention, error);
    /* What is made during a loss is kept to its end, which a further loss may put off. */
    const bool away = !ul_device_is_here(engine);
    engine->unsettled |= away;
    return set_kept(added, away || engine->kept_kinds & UL_KIND_BIT(added->kind), error);
}

/* Ends the catch that `made` was created in. Returns its handle, or releases it. */
static void *adopt(unlost_engine *engine, resource made, const char *name,
                   const unlost_retention_desc *retention, unlost_error *error)
{
    resource *added = NULL;
    if (ul_catch_end(engine, name, UNLOST_ERROR_INVALID_ARGUMENT, error) != UNLOST_OK)
        goto release;
    added = malloc(sizeof *added);
    if (added)
        *added = made;
    if (!added || !tsearch(added, &engine->resources, compare)) {
        ul_fail_for_memory(error);
        goto release;
    }
    if (set_retention(engine, added, retention, error) == UNLOST_OK)
        return made.handle;
    tdelete(added, &engine->resources, compare);
release:
    free(added);
    release_handle(&made);
    return NULL;
}

typedef struct resource_name {
    char text[128];
} resource_name;

static bool name_resource(resource_name *name, unlost_kind kind, const char *type,
                          const WGPUStringView *label, unlost_error *error)
{
    if (!ul_kind_is_valid(kind) || !label) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a %s needs a kind and a descriptor",
                    type);
        return false;
    }
    snprintf(name->text, sizeof name->text, "%s %s '%.*s'", ul_kind_name(kind), type,
             UL_PRINT_VIEW(*label));
    return true;
}

WGPUBuffer unlost_kind_create_buffer(unlost_engine *engine, unlost_kind kind,
                                     const WGPUBufferDescriptor *desc,
                                     const unlost_retention_desc *retention, unlost_error *error)
{
    resource_name name;
    if (!name_resource(&name, kind, "buffer", desc ? &desc->label : NULL, error))
        return NULL;
    const uint64_t most = unlost_get_capabilities(engine->device).limits.maxBufferSize;
    if (desc->size > most) {
        unlost_fail(error, UNLOST_ERROR_OVER_LIMIT,
                    "%s: %" PRIu64 " bytes is past the device's limit of %" PRIu64, name.text,
                    desc->size, most);
        return NULL;
    }
    ul_catch_begin(engine);
    const resource made = {.handle = wgpuDeviceCreateBuffer(engine->device, desc), .kind = kind};
    return adopt(engine, made, name.text, retention, error);
}

WGPUTexture unlost_kind_create_texture(unlost_engine *engine, unlost_kind kind,
                                       const WGPUTextureDescriptor *desc,
                                       const unlost_retention_desc *retention, unlost_error *error)
{
    resource_name name;
    if (!name_resource(&name, kind, "texture", desc ? &desc->label : NULL, error) ||
        ul_check_extent(engine, name.text, desc->size.width, desc->size.height, error) != UNLOST_OK)
        return NULL;
    ul_catch_begin(engine);
    const resource made = {
        .handle = wgpuDeviceCreateTexture(engine->device, desc), .is_texture = true, .kind = kind};
    return adopt(engine, made, name.text, retention, error);
}

static void release(unlost_engine *engine, void *handle)
{
    resource *const *node =
        (resource *const *)tfind(&(resource){.handle = handle}, &engine->resources, compare);
    if (!node)
        return;
    resource *found = *node;
    engine->spoiled[found->kind] -= found->spoiled;
    tdelete(found, &engine->resources, compare);
    free_resource(found);
}

void unlost_kind_release_buffer(unlost_engine *engine, WGPUBuffer buffer)
{
    release(engine, buffer);
}

void unlost_kind_release_texture(unlost_engine *engine, WGPUTexture texture)
{
    release(engine, texture);
}
