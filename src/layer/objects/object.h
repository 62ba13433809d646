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

#include "layer/objects/copier.h"
#include "layer/objects/lanes.h"
#include "layer/support/list.h"

#include <stdatomic.h>

typedef struct ul_object ul_object;
typedef struct ul_device ul_device;
typedef struct ul_lookup ul_lookup;
typedef struct ul_use ul_use;

/* Every function but `build` is optional. */
typedef struct ul_class {
    const char *name;
    ul_type type;
    size_t size;
    const ul_layout *layout; /* Of the recipe. */
    bool slow;               /* Built with the device's lock released. */
    bool brief;              /* It lasts about a frame. */
    bool outlives_parts;     /* Once made, it holds its parts without using them. */

    void *(*build)(ul_object *object, ul_lookup *lookup);
    /* The backend has accepted the first twin. False when memory is short. */
    bool (*accept)(ul_object *object);
    /* Gives a later twin its contents. */
    void (*fill)(ul_object *object);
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
    bool stranger; /* Incomplete, or made from another device's object: it can never have a twin. */
    bool writes;   /* Its uses may. */
    _Atomic uint32_t stamps[UL_LANES];

    bool created;      /* The backend has passed its verdict. */
    bool rejected;     /* The verdict was an error. */
    bool unmasked;     /* Suspected of a fault in a resource's usage, so built from decoys; see
                          lookup.h. */
    const char *error; /* If rejected, the message, memory allowing. */
    struct ul_hearing *hearing; /* While the verdict is yet to come; see docket.h. */
    const ul_use *uses;         /* What a command touches by naming this object. */
    size_t use_count;

    const void *recipe;
    ul_copier *made_from; /* `kept`, or the copier of a recording. */
    ul_copier kept;
    ul_object *first_parts[4];
    char *new_label;
    ul_link in_device;
    ul_object *next_adopted;
    atomic_size_t *census; /* Counts the objects of this type that have handles. */
};

/* Handed out when there is no memory for a real object. It is all zeros, and calls ignore it. */
void *ul_void_object(void);

static inline bool ul_object_is_void(const ul_object *object)
{
    return object->class == NULL;
}

/* Returns an object with one handle and a deep copy of `descriptor`, or NULL. Needs no lock, and so
 * cannot undo a copy that failed: the caller checks `kept.failed`. */
void *ul_object_new(const ul_class *class, ul_device *device, const void *descriptor);

/* A copier that keeps the handles that it meets as parts. */
ul_copier ul_keeper(ul_device *device);
/* Spares ul_parts_unuse a walk over a lane's parts once they are cold. No more may be added. */
void ul_parts_hold_early(ul_copier *kept);
/* From using the parts to only holding them. Harmless if done already. */
void ul_parts_unuse(ul_copier *kept);
/* Lets go of the parts, and frees the copies. */
void ul_parts_free(ul_copier *kept);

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

/* Fails if the object has already retired. */
bool ul_object_try_use(ul_object *object);
void ul_object_unuse(ul_object *object);
void ul_object_let_go(ul_object *object);
void ul_object_drop_twin(ul_object *object);
void ul_object_enrol(ul_object *object, atomic_size_t census[UL_TYPE_COUNT]);

/* Whether the object may appear in a call on `device`. */
static inline bool ul_object_belongs(const ul_object *object, const ul_device *device)
{
    return object->device == device && !object->stranger;
}

/* Makes a handle, or NULL, one of a keeper's parts. */
static inline void *ul_keep_handle(ul_copier *kept, void *handle)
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
        kept->failed = true;
        return NULL;
    }
    if (kept->stamp)
        atomic_store_explicit(&part->stamps[kept->lane], kept->stamp, memory_order_relaxed);
    else
        ul_object_use(part);
    if (part->writes)
        kept->binds_writable = true;
    return *slot = part;
}

WGPUStringView ul_object_label(const ul_object *object);
