/* What every handle points to. An object passes through three stages, each with its count:
 *
 *   handles  the program's references
 *   users    what could still bring it into new work: the handles together, and objects or
 *            unsubmitted commands made from it. At zero it retires and gives up its twin.
 *   holders  what needs only its recipe: the users together, and the journal. At zero it is freed.
 *
 * `users` may be raised with no lock. Anything else about it or `holders` needs the device's lock,
 * except for the device's own. Most commands put off counting; see lanes.h. */
#pragma once

#include "layer/base/copier.h"
#include "layer/device/lanes.h"
#include "layer/support/list.h"
#include "layer/support/worker.h"

#include <assert.h>
#include <stdatomic.h>

typedef struct ul_object ul_object;
typedef struct ul_device ul_device;
typedef struct ul_lookup ul_lookup;

/* A deep copy whose handles are the *parts* of its owner, which keeps them alive. */
typedef struct ul_keeper {
    ul_copier copier;
    ul_device *device;
    ul_array parts; /* ul_object *, each used, or once `retired`, held. */
    uint32_t stamp; /* If it has a lane; see lanes.h. */
    uint8_t lane;
    bool held, retired;
    bool may_store; /* A part since this was last cleared has `writes` set. */
    bool foreign;   /* A handle was not a usable one of `device`, and is not among the parts. */
} ul_keeper;

/* What differs between the types of object. Every function but `build` is optional. */
typedef struct ul_class {
    const char *name;
    ul_type type;
    size_t size;
    const ul_layout *layout; /* Of the recipe. */
    bool slow;               /* Built with the device's lock released. */
    bool outlives_parts;     /* Once made, it holds its parts without using them. */

    /* What it will take from its arena, besides the descriptor itself. */
    size_t (*extra_room)(const void *descriptor);
    /* Under the lock, before the first twin of a `slow` one is built. */
    void (*prepare)(ul_object *object);
    void *(*build)(ul_object *object, ul_lookup *lookup);
    /* The backend has accepted the first twin. False when memory is short. */
    bool (*accept)(ul_object *object);
    /* Gives a later twin its contents. */
    void (*fill)(ul_object *object);
    /* Both or neither; see lookup.h. */
    void *(*make_decoy)(ul_object *object, ul_lookup *lookup);
    bool (*twin_is_destroyed)(const ul_object *object);
    /* Frees the GPU memory of a twin that has to stay valid as a handle. */
    void (*destroy_twin)(ul_object *object);
    /* Says how large it is, for a report. */
    void (*describe)(const ul_object *object, char *text, size_t size);
    void (*drop_twin)(ul_object *object);
    void (*retire)(ul_object *object);
    void (*dispose)(ul_object *object);
} ul_class;

struct ul_object {
    const ul_class *class;
    atomic_uint handles, users;

    /* Close together, since recording and submitting a command look at nothing else. */
    ul_device *device; /* NULL for an instance, an adapter or a surface. */
    void *twin;        /* The backend's object. NULL after a loss, until it is next needed. */
    atomic_uint holders;
    bool unusable; /* Incomplete, or made from another device's object: it can never have a twin. */
    bool writes;   /* Commands that name it may store through their bindings. */
    _Atomic uint32_t stamps[UL_LANES];

    bool created; /* The backend has accepted or rejected it. */
    bool rejected;
    uint8_t forks;          /* Of the process that made it; see ul_fork_count. */
    bool unmasked;          /* Built from decoys, since a resource's usage may be at fault. */
    const char *error;      /* If rejected, the message, memory allowing. */
    struct ul_check *check; /* While an error may yet come; see late_errors.h. */

    const void *recipe;
    ul_keeper *made_from; /* `kept`, or that of a recording. */
    ul_keeper kept;
    ul_object *first_parts[4];
    char *new_label;
    ul_link in_device;
    ul_object *next_adopted;
    atomic_size_t *handle_count; /* Of the objects of this type that have handles. */
};

/* Handed out when there is no memory for a real object. It is all zeros, and calls ignore it. */
void *ul_void_object(void);

static inline bool ul_object_is_void(const ul_object *object)
{
    return object->class == NULL;
}

/* A forked child must leave alone what its parent still uses. */
static inline bool ul_object_is_inherited(const ul_object *object)
{
    return object->forks != (uint8_t)ul_fork_count();
}

/* A checked cast from a handle or an object. NULL and the void object pass as any type. */
static inline void *ul_cast(const void *handle, ul_type type)
{
    const ul_object *object = handle;
    (void)type;
    assert(!object || ul_object_is_void(object) || object->class->type == type);
    return (void *)object;
}

/* Declares ul_as_NAME, for the struct ul_NAME. */
#define UL_DECLARE_CAST(name, Type)                                                                \
    static inline ul_##name *ul_as_##name(const void *handle)                                      \
    {                                                                                              \
        return ul_cast(handle, UL_##Type);                                                         \
    }

UL_DECLARE_CAST(device, Device)

/* Returns an object with one handle and a deep copy of `descriptor`, or NULL. Needs no lock, and so
 * cannot undo a copy that failed: the caller checks `kept.copier.failed`. */
void *ul_object_new(const ul_class *class, ul_device *device, const void *descriptor);

ul_keeper ul_keeper_for(ul_device *device);
/* Holds a lane's parts now, while they are in the cache, rather than in ul_parts_unuse. No more may
 * be added. */
void ul_parts_hold_early(ul_keeper *kept);
/* From using the parts to only holding them. Harmless if done already. */
void ul_parts_unuse(ul_keeper *kept);
/* Lets go of the parts, and frees the copies. */
void ul_parts_free(ul_keeper *kept);

static inline void ul_object_use(ul_object *object)
{
    atomic_fetch_add_explicit(&object->users, 1, memory_order_relaxed);
}

static inline void ul_object_hold(ul_object *object)
{
    atomic_fetch_add_explicit(&object->holders, 1, memory_order_relaxed);
}

/* The same for any object but a device, under the lock, without the cost of an atomic operation. */
static inline unsigned ul_object_add_holders(ul_object *object, int change)
{
    unsigned holders =
        atomic_load_explicit(&object->holders, memory_order_relaxed) + (unsigned)change;
    atomic_store_explicit(&object->holders, holders, memory_order_relaxed);
    return holders;
}

/* For an object that is in use, though the program may have released it. Returns the handle. */
void *ul_object_new_handle(ul_object *object);
/* Fails if the object has already retired. */
bool ul_object_try_use(ul_object *object);
void ul_object_unuse(ul_object *object);
void ul_object_let_go(ul_object *object);
/* `twin` may be NULL. */
void ul_object_set_twin(ul_object *object, void *twin);
void ul_object_drop_twin(ul_object *object);
void ul_object_count_handle(ul_object *object, atomic_size_t handle_counts[UL_TYPE_COUNT]);

/* Whether the object may appear in a call on `device`. */
static inline bool ul_object_belongs(const ul_object *object, const ul_device *device)
{
    return object->device == device && !object->unusable;
}

/* Makes a handle, or NULL, one of a keeper's parts. */
static inline void *ul_keep_handle(ul_keeper *kept, void *handle)
{
    ul_object *part = handle;
    if (!part)
        return NULL;
    if (!ul_object_belongs(part, kept->device)) {
        kept->foreign = true;
        return ul_void_object();
    }
    ul_object **slot = (ul_object **)ul_array_push(&kept->parts, sizeof(ul_object *));
    if (!slot) {
        kept->copier.failed = true;
        return NULL;
    }
    if (kept->stamp)
        atomic_store_explicit(&part->stamps[kept->lane], kept->stamp, memory_order_relaxed);
    else
        ul_object_use(part);
    if (part->writes)
        kept->may_store = true;
    return *slot = part;
}

WGPUStringView ul_object_label(const ul_object *object);

/* For a report: "the buffer 'grid'", or with no label, "an unlabelled buffer of 256 bytes". */
typedef struct ul_name {
    char text[160];
} ul_name;

ul_name ul_name_of(const ul_object *object);
