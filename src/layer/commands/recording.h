/* What an encoder was told, kept so that it can be played at Finish and again after a loss.
 * Recording takes no lock and makes no backend call. */
#pragma once

#include "layer/resources/resource.h"

enum {
    UL_COMMAND_LOOKAHEAD = 512 /* Bytes. Commands mostly lie one after another. */
};

typedef enum ul_role {
    UL_OUTSIDE_PASS,
    UL_STEERS_PASS, /* Playing it takes more than passing it on. */
    UL_WITHIN_PASS
} ul_role;

typedef struct ul_command {
    struct ul_command *next;
    uint16_t op;
    uint8_t role;
} ul_command;

/* One pass, or one command outside a pass: the unit in which the journal keeps work. */
typedef struct ul_step {
    const ul_command *first, *last;
    uint32_t first_use, end_use;
    uint32_t first_store, end_store; /* See stores.h. */
    /* The parts that it names. Those from `first_bound` on bring their own reads. */
    uint32_t first_part, first_bound, end_part;
    bool may_store;
    bool order_dependent;
    bool dropped; /* A replay leaves it out. */
    bool live;    /* Scratch space for deciding that. */
} ul_step;

typedef struct ul_recording {
    ul_keeper kept;
    const void *descriptor; /* The encoder's. */
    ul_command *first, *last;
    ul_array steps, uses, stores;
    size_t last_command_part;
    struct ul_query_set *occlusion_set; /* Of the open pass. */
    bool masked;                        /* A command relies on a usage bit that we added. */
    bool fills_readable; /* A command writes a buffer that can be mapped for reading. */
    bool discards;       /* A pass does not store one of its attachments. */
    WGPUStringView name; /* The best label to report it by. */

    /* Enough for one dispatch, so that a simulation's step takes a single allocation. */
    ul_step first_steps[1];
    ul_use first_stores[1];
    ul_object *first_parts[4];
    uint64_t first_bytes[28];
} ul_recording;

ul_recording *ul_recording_new(ul_device *device);
/* Its parts must no longer be used. Accepts NULL. */
void ul_recording_free(ul_recording *recording);
size_t ul_recording_bytes(const ul_recording *recording);

static inline bool ul_recording_is_whole(const ul_recording *recording)
{
    return !recording->kept.copier.failed && !recording->kept.foreign;
}

static inline void *ul_recording_append(ul_recording *recording, uint16_t op, ul_role role,
                                        size_t size)
{
    ul_command *command = ul_arena_take(&recording->kept.copier.arena, size);
    if (!command) {
        recording->kept.copier.failed = true;
        return NULL;
    }
    __builtin_prefetch((char *)command + UL_COMMAND_LOOKAHEAD, 1);
    *command = (ul_command){.op = op, .role = (uint8_t)role};
    *(recording->last ? &recording->last->next : &recording->first) = command;
    recording->last = command;
    recording->last_command_part = recording->kept.parts.count;
    return command;
}

/* Each acts at the command that was appended last. */
void ul_step_begin(ul_recording *recording);
void ul_step_add_use(ul_recording *recording, ul_use use);
void ul_step_add_box_use(ul_recording *recording, ul_use use, const ul_box *box);
void ul_step_end(ul_recording *recording);

typedef struct ul_use_cursor {
    const ul_use *next, *end;
    const ul_use *stores, *end_stores;
    ul_object *const *part, *const *end_part;
    bool done;
} ul_use_cursor;

static inline ul_use_cursor ul_uses_of(const ul_recording *recording, const ul_step *step,
                                       bool with_bound)
{
    const ul_use *uses = recording->uses.items, *stores = recording->stores.items;
    ul_object *const *parts = (ul_object *const *)recording->kept.parts.items;
    return (ul_use_cursor){.next = uses ? uses + step->first_use : NULL,
                           .end = uses ? uses + step->end_use : NULL,
                           .stores = stores + step->first_store,
                           .end_stores = stores + step->end_store,
                           .part = parts + (with_bound ? step->first_bound : step->end_part),
                           .end_part = parts + step->end_part};
}

static inline const ul_use *ul_next_use(ul_use_cursor *cursor)
{
    if (cursor->next == cursor->end && cursor->stores != cursor->end_stores)
        return cursor->stores++;
    while (cursor->next == cursor->end) {
        if (cursor->part == cursor->end_part)
            return NULL;
        const ul_bindable *part = ul_bindable_or_null(*cursor->part++);
        if (part && part->use_count) {
            cursor->next = part->uses;
            cursor->end = part->uses + part->use_count;
        }
    }
    return cursor->next++;
}

/* What a pass binds is most of its uses, and mostly cold in the cache. Those are all reads, so a
 * walk that looks for writes leaves them out. */
/* NOLINTBEGIN(bugprone-macro-parentheses): an argument is declared. */
#define UL_SOME_USES(use, recording, step, with_bound)                                             \
    for (ul_use_cursor use##_cursor = ul_uses_of(recording, step, with_bound); !use##_cursor.done; \
         use##_cursor.done = true)                                                                 \
        for (const ul_use *use; ((use) = ul_next_use(&use##_cursor));)
/* NOLINTEND(bugprone-macro-parentheses) */

#define UL_EACH_USE(use, recording, step) UL_SOME_USES (use, recording, step, true)
#define UL_EACH_UNBOUND_USE(use, recording, step) UL_SOME_USES (use, recording, step, false)
