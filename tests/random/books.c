#include <stdlib.h>

#include "extras.h"
#include "steps.h"

enum {
    ITEMS = RACING_GROUPS * 16,
    BYTES = ITEMS * 4,
    MOST_RACES = 64
};

#define MAIN "@compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u)"

/* Slots start at 1, so that 0 in the books means "not read". */
static const char *const races[] = {
    "table[id.x] = atomicAdd(&next, 1u) + 1u;",
    "table[id.x] = atomicExchange(&next, id.x) + 1u;",
    "let p = &next; var seen = atomicMax(p, id.x); table[id.x] = seen + 1u;",
    "atomicAdd(&next, 1u); table[id.x] = atomicLoad(&next);",
};

/* A buffer that holds the table of one race, or of none yet. */
typedef struct holder {
    WGPUBuffer buffer;
    unsigned race;
} holder;

struct books {
    program *p;
    dice dice;
    WGPUBuffer next;
    holder table, derived, readable;
    uint32_t first, count; /* Of the read under way, if `count`. */
    unsigned races;
    uint32_t read[MOST_RACES + 1][ITEMS];
};

books *open_books(program *p, uint64_t seed)
{
    const WGPUBufferUsage usage =
        WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    books *b = calloc(1, sizeof *b);
    if (!b)
        abort();
    b->p = p;
    b->dice.state = seed * 31;
    b->next = test_buffer(&p->gpu, usage, 4, NULL);
    b->table.buffer = test_buffer(&p->gpu, usage, BYTES, NULL);
    b->derived.buffer = test_buffer(&p->gpu, usage, BYTES, NULL);
    b->readable.buffer =
        test_buffer(&p->gpu, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, BYTES, NULL);
    return b;
}

static void run_shader(books *b, WGPUCommandEncoder encoder, const char *type, const char *body,
                       WGPUBuffer first, WGPUBuffer second)
{
    char wgsl[512];
    snprintf(wgsl, sizeof wgsl,
             "@group(0) @binding(0) var<storage, read_write> next: %s;"
             "@group(0) @binding(1) var<storage, read_write> table: array<u32>;" MAIN "{ %s }",
             type, body);
    WGPUComputePipeline kernel = test_compute_pipeline(&b->p->gpu, wgsl);
    WGPUBindGroup bound = test_bind_buffers(&b->p->gpu, kernel, 2, (WGPUBuffer[]){first, second});
    test_dispatch(encoder, kernel, bound, RACING_GROUPS);
    wgpuBindGroupRelease(bound);
    wgpuComputePipelineRelease(kernel);
}

static void race(books *b, WGPUCommandEncoder encoder)
{
    if (chance(&b->dice, 50))
        wgpuCommandEncoderClearBuffer(encoder, b->next, 0, 4);
    run_shader(b, encoder, "atomic<u32>", ONE_OF(&b->dice, races), b->next, b->table.buffer);
    b->table.race = ++b->races;
}

static void copy(WGPUCommandEncoder encoder, const holder *from, holder *to)
{
    wgpuCommandEncoderCopyBufferToBuffer(encoder, from->buffer, 0, to->buffer, 0, BYTES);
    to->race = from->race;
}

static void derive(books *b, WGPUCommandEncoder encoder)
{
    if (chance(&b->dice, 50))
        copy(encoder, &b->table, &b->derived);
    else
        run_shader(b, encoder, "array<u32>", "table[id.x] = next[id.x];", b->table.buffer,
                   b->derived.buffer);
    b->derived.race = b->table.race;
}

static void ignore_answer(TEST_UNUSED WGPUMapAsyncStatus status, TEST_UNUSED WGPUStringView message,
                          TEST_UNUSED void *first, TEST_UNUSED void *second)
{
}

static void begin_read(books *b)
{
    b->first = chance(&b->dice, 50) ? 0 : 2 * below(&b->dice, ITEMS / 2);
    b->count = b->first ? between(&b->dice, 1, ITEMS - b->first) : ITEMS;
    wgpuBufferMapAsync(b->readable.buffer, WGPUMapMode_Read, b->first * 4, b->count * 4,
                       (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                   .callback = ignore_answer});
}

static void end_read(books *b)
{
    if (!b->count)
        return;
    wait_for_all(b->p);
    const uint32_t *words =
        wgpuBufferGetConstMappedRange(b->readable.buffer, b->first * 4, b->count * 4);
    uint32_t *known = &b->read[b->readable.race][b->first];
    bool agrees = words != NULL;
    for (uint32_t i = 0; agrees && i < b->count; i++) {
        agrees = (!known[i] || known[i] == words[i]) && !words[i] == !b->readable.race;
        known[i] = words[i];
    }
    say(b->p, "  -> the table of race %u %s the books", b->readable.race,
        agrees ? "agrees with" : "CONTRADICTS");
    b->p->totals.racing_reads += b->readable.race != 0;
    wgpuBufferUnmap(b->readable.buffer);
    b->count = 0;
}

void keep_books(books *b)
{
    dice *d = &b->dice;
    if (chance(d, 40))
        end_read(b);
    if (chance(d, 60))
        return;
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(b->p->gpu.device, NULL);
    if (b->races < MOST_RACES && chance(d, b->races ? 25 : 90))
        race(b, encoder);
    if (chance(d, 25))
        derive(b, encoder);
    if (!b->count && chance(d, 70))
        copy(encoder, chance(d, 50) ? &b->table : &b->derived, &b->readable);
    test_submit(&b->p->gpu, encoder);
    if (!b->count && chance(d, 70))
        begin_read(b);
}

void close_books(books *b)
{
    holder *const holders[] = {&b->table, &b->derived};
    end_read(b);
    for (size_t i = 0; i < TEST_COUNT(holders); i++) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(b->p->gpu.device, NULL);
        copy(encoder, holders[i], &b->readable);
        test_submit(&b->p->gpu, encoder);
        begin_read(b);
        end_read(b);
        wgpuBufferRelease(holders[i]->buffer);
    }
    wgpuBufferRelease(b->readable.buffer);
    wgpuBufferRelease(b->next);
    free(b);
}
