#include "layer/device/object.h"

#include "layer/device/device.h"
#include "layer/device/twin.h"

#include <stdio.h>
#include <stdlib.h>

static const _Alignas(max_align_t) char nothing[1024];

void *ul_void_object(void)
{
    return (void *)nothing;
}

static void *keep(ul_copier *copier, void *handle)
{
    return ul_keep_handle(UL_CONTAINER(copier, ul_keeper, copier), handle);
}

ul_keeper ul_keeper_for(ul_device *device)
{
    return (ul_keeper){.copier.map_handle = keep, .device = device};
}

static void dispose(ul_object *object);

void ul_parts_hold_early(ul_keeper *kept)
{
    if (!kept->stamp || kept->held)
        return;
    kept->held = true;
    UL_ARRAY_EACH (ul_object *, part, &kept->parts)
        ul_object_add_holders(*part, 1);
}

void ul_parts_unuse(ul_keeper *kept)
{
    if (kept->retired)
        return;
    kept->retired = true;
    if (kept->stamp) {
        ul_parts_hold_early(kept);
        ul_lane_leave(kept);
        return;
    }
    UL_ARRAY_EACH (ul_object *, part, &kept->parts) {
        if (*part == &kept->device->base)
            ul_object_hold(*part);
        else
            ul_object_add_holders(*part, 1);
        ul_object_unuse(*part);
    }
}

void ul_parts_free(ul_keeper *kept)
{
    UL_ARRAY_EACH (ul_object *, part, &kept->parts) {
        if (*part == &kept->device->base)
            ul_object_let_go(*part);
        else if (!ul_object_add_holders(*part, -1))
            dispose(*part);
    }
    ul_array_free(&kept->parts);
    ul_arena_free(&kept->copier.arena);
}

/* So that most objects take one allocation, and no larger than they need. */
static size_t room_for_recipe(const ul_class *class, const void *descriptor)
{
    const size_t SHORT_LABEL = 24;
    if (!descriptor)
        return 0;
    return class->layout->size + SHORT_LABEL +
           (class->extra_room ? class->extra_room(descriptor) : 0);
}

void *ul_object_new(const ul_class *class, ul_device *device, const void *descriptor)
{
    assert((!device || class->size <= sizeof nothing) && class->size % sizeof(void *) == 0);
    size_t room = room_for_recipe(class, descriptor);
    ul_object *object = ul_allocate(class->size, room);
    if (!object)
        return NULL;
    object->class = class;
    object->device = device;
    object->forks = (uint8_t)ul_fork_count();
    atomic_init(&object->handles, 1);
    atomic_init(&object->users, 1);
    atomic_init(&object->holders, 1);
    object->kept = ul_keeper_for(device);
    object->kept.copier.arena = (ul_arena){.next = (char *)object + class->size, .room = room};
    object->kept.parts = UL_ARRAY_IN(object->first_parts);
    object->made_from = &object->kept;
    if (descriptor)
        object->recipe = ul_copy_struct(&object->kept.copier, descriptor, class->layout);
    if (device) {
        ul_object_use(&device->base);
        ul_object_hold(&device->base);
        ul_object_count_handle(object, device->instance->handle_counts);
    }
    return object;
}

void ul_object_count_handle(ul_object *object, atomic_size_t handle_counts[UL_TYPE_COUNT])
{
    object->handle_count = &handle_counts[object->class->type];
    atomic_fetch_add_explicit(object->handle_count, 1, memory_order_relaxed);
}

void *ul_object_new_handle(ul_object *object)
{
    if (object->handles++)
        return object;
    ul_object_use(object);
    if (object->handle_count)
        atomic_fetch_add_explicit(object->handle_count, 1, memory_order_relaxed);
    return object;
}

bool ul_object_try_use(ul_object *object)
{
    unsigned users = object->users;
    while (users && !atomic_compare_exchange_weak(&object->users, &users, users + 1))
        continue;
    return users != 0;
}

/* NOLINTBEGIN(*-unix.Malloc,*.NullDereference): the analyzer cannot follow atomic counts. */
static ul_object *parent_of(const ul_object *object)
{
    return object->class->type == UL_Device ? NULL : (ul_object *)object->device;
}

void ul_object_set_twin(ul_object *object, void *twin)
{
    assert(!object->twin && ul_device_is_locked(object->device));
    object->twin = twin;
    object->device->counters.backend_objects += twin != NULL;
}

void ul_object_drop_twin(ul_object *object)
{
    if (object->class->drop_twin)
        object->class->drop_twin(object);
    if (object->twin && parent_of(object))
        object->device->counters.backend_objects--;
    ul_backend_release(object->class->type, object->twin);
    object->twin = NULL;
}

/* NOLINTEND(*-unix.Malloc,*.NullDereference) */

void ul_object_unuse(ul_object *object)
{
    assert(object->users > 0);
    assert(!parent_of(object) || ul_device_is_locked(object->device));
    if (--object->users || ul_lane_adopt(object))
        return;
    if (object->class->retire)
        object->class->retire(object);
    /* The rest of a replay may need what the twin has been given so far. */
    if (parent_of(object) && object->device->state == UL_REPLAYING && object->twin)
        ul_twin_borrow(object);
    else
        ul_object_drop_twin(object);
    ul_parts_unuse(object->made_from);
    if (parent_of(object))
        ul_object_unuse(parent_of(object));
    ul_object_let_go(object);
}

void ul_object_let_go(ul_object *object)
{
    if (!--object->holders)
        dispose(object);
}

static void dispose(ul_object *object)
{
    ul_object *parent = parent_of(object);
    ul_link_remove(&object->in_device);
    if (ul_quirk.errors_come_late)
        ul_check_detach(object->check);
    if (object->class->dispose)
        object->class->dispose(object);
    ul_parts_free(&object->kept);
    free(object->new_label);
    free(object);
    if (parent)
        ul_object_let_go(parent);
}

WGPUStringView ul_object_label(const ul_object *object)
{
    const ul_layout *layout = object->class->layout;
    if (object->new_label)
        return UL_TEXT(object->new_label);
    if (!object->recipe || !layout->labelled)
        return (WGPUStringView){0};
    return *(const WGPUStringView *)(const void *)((const char *)object->recipe +
                                                   layout->label_offset);
}

ul_name ul_name_of(const ul_object *object)
{
    ul_name name;
    WGPUStringView label = ul_object_label(object);
    char size[64] = "";
    if (object->class->describe)
        object->class->describe(object, size, sizeof size);
    if (ul_text_length(label))
        (void)snprintf(name.text, sizeof name.text, "the %s '%.*s'", object->class->name,
                       UL_PRINT_TEXT(label));
    else
        (void)snprintf(name.text, sizeof name.text, "an unlabelled %s%s%s", object->class->name,
                       *size ? " of " : "", size);
    return name;
}
