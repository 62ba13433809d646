#include "trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "support/faults.h"

#include "extras.h"
#include "program.h"

enum {
    CONTEXT_LINES = 3
};

/* The run through the layer. Its dice are its own, so that losses do not change the program. */
static struct {
    trial_options options;
    dice dice;
    uint32_t calls_per_loss; /* On average; 0 for none. */
    unlost_counters counters;
    uint64_t losses;
} plan;

static void remark(const char *what, const char *detail)
{
    if (plan.options.show)
        printf("# %s %s\n", what, detail);
}

static void set(const char *name, const char *value)
{
    setenv(name, value, 1);
    remark(name, value);
}

static void choose_settings(void)
{
    static const char *const intervals[] = {"0", "0", "0", "1", "3", "1000000", "1000000"};
    static const char *const caps[] = {"1", "2000", "20000", "100000000", "100000000", "100000000"};
    static const char *const budgets[] = {"1", "3000", "1000000000", "1000000000"};
    set("UNLOST_CHECKPOINT_INTERVAL", ONE_OF(&plan.dice, intervals));
    set("UNLOST_JOURNAL_CAP", ONE_OF(&plan.dice, caps));
    set("UNLOST_MEMORY_BUDGET", ONE_OF(&plan.dice, budgets));
    setenv("UNLOST_QUIET", plan.options.show ? "0" : "1", 1);
    setenv("UNLOST_RETRY_DELAY", "1", 1);
    setenv("UNLOST_LOSSES_IN_A_ROW", "1000", 1);
    setenv("UNLOST_LOSSES_PER_MINUTE", "1000", 1);
    setenv("UNLOST_FAULTS", "", 1);
}

static void lose(const char *function)
{
    const bool noticed = chance(&plan.dice, 75);
    remark(noticed ? "lost, and noticed, before" : "lost before", function);
    test_injector()->lose_now();
    if (noticed)
        test_guard()->probe();
}

static void perhaps_lose(const char *function)
{
    if (below(&plan.dice, plan.calls_per_loss) == 0)
        lose(function);
}

static void start_losses(void)
{
    dice *d = &plan.dice;
    if (plan.options.no_losses)
        return;
    const uint32_t first = between(d, 1, 120);
    /* The second loss is often the first's burst, or falls within its recovery. */
    const uint32_t second = first + (chance(d, 35) ? between(d, 1, 4) : between(d, 5, 1000));
    const uint32_t late = chance(d, 30) ? between(d, 1, 10) : 0;
    const bool stillborn = chance(d, 5);
    char faults[128];
    snprintf(faults, sizeof faults, "call=%u,%u late=%u stillborn=%d reorder=%d", first, second,
             late, stillborn, RACING_GROUPS);
    remark("faults", faults);
    test_faults("%s", faults);
    plan.calls_per_loss = chance(d, 5) ? 150 : 1200;
    test_before_each_call(perhaps_lose);
}

static void make_sure_of_a_loss(void)
{
    if (!plan.options.no_losses && (chance(&plan.dice, 50) || !test_injector()->counters().losses))
        lose("the final readback");
    plan.calls_per_loss *= 2;
}

static void take_counters(WGPUDevice device)
{
    plan.counters = unlost_get_counters(device);
    plan.losses = test_injector()->counters().losses;
}

static void nothing(void)
{
}

static void nothing_with(TEST_UNUSED WGPUDevice device)
{
}

typedef struct run {
    char *transcript;
    size_t size;
    program_totals totals;
} run;

static ssize_t write_and_show(void *memory, const char *bytes, size_t size)
{
    fwrite(bytes, 1, size, stdout);
    return (ssize_t)fwrite(bytes, 1, size, memory);
}

static void run_once(run *r, uint64_t seed, bool bare, bool show)
{
    static const program_hooks bare_hooks = {nothing, nothing, nothing_with};
    static const program_hooks layer_hooks = {start_losses, make_sure_of_a_loss, take_counters};
    FILE *memory = open_memstream(&r->transcript, &r->size);
    FILE *out =
        show ? fopencookie(memory, "w", (cookie_io_functions_t){.write = write_and_show}) : memory;
    if (!memory || !out)
        abort();
    if (show)
        setvbuf(out, NULL, _IOLBF, BUFSIZ);

    test_use_bare_backend(bare);
    r->totals = run_program(seed, out, plan.options.show, bare ? &bare_hooks : &layer_hooks);
    test_before_each_call(NULL);
    if (!bare)
        test_no_faults();
    if (show)
        fclose(out);
    fclose(memory);
}

static void print_line(const char *prefix, const char *line)
{
    printf("%s%.*s\n", prefix, (int)strcspn(line, "\n"), line);
}

static bool agree(uint64_t seed, const char *first, const char *second)
{
    size_t line_starts[CONTEXT_LINES + 1] = {0};
    size_t lines = 0;
    for (size_t i = 0; first[i] == second[i]; i++) {
        if (!first[i])
            return true;
        if (first[i] == '\n')
            line_starts[++lines % TEST_COUNT(line_starts)] = i + 1;
    }
    printf("seed %" PRIu64 " differs at line %zu:\n", seed, lines + 1);
    for (size_t line = lines < CONTEXT_LINES ? 0 : lines - CONTEXT_LINES; line < lines; line++)
        print_line("           ", first + line_starts[line % TEST_COUNT(line_starts)]);
    const size_t start = line_starts[lines % TEST_COUNT(line_starts)];
    print_line("    bare:  ", first + start);
    print_line(plan.options.bare ? "    again: " : "    layer: ", second + start);
    return false;
}

static const char *fault_of_layer_run(void)
{
    if (plan.counters.failures > 0)
        return "the layer gave the device up";
    if (!plan.options.no_losses && plan.losses == 0)
        return "no loss fired";
    const ul_injector_counters left = test_injector()->counters();
    if (left.live_devices > 0 || left.live_instances > 0)
        return "a Vulkan device or instance was leaked";
    return NULL;
}

static void add(trial_totals *totals, const program_totals *own)
{
    totals->programs.submissions += own->submissions;
    totals->programs.errors += own->errors;
    totals->programs.reads += own->reads;
    totals->programs.blank_reads += own->blank_reads;
    totals->programs.racing_reads += own->racing_reads;
    totals->losses += plan.losses;
    totals->recoveries += plan.counters.recoveries;
    totals->checkpoints += plan.counters.checkpoints;
    totals->replayed_submissions += plan.counters.replayed_submissions;
    totals->restored_bytes += plan.counters.restored_bytes;
    totals->spilled_bytes += plan.counters.spilled_bytes;
}

bool run_trial(uint64_t seed, trial_options options, trial_totals *totals)
{
    plan.options = options;
    plan.dice.state = ~seed;
    run first = {0};
    run second = {0};
    /* With two bare runs it is the first that is shown, so that an abort can be traced. */
    unsetenv("LVP_POISON_MEMORY");
    run_once(&first, seed, true, options.show && options.bare);
    /* Fresh memory is mostly zero, which would hide a read of bytes that nobody wrote. */
    if (options.bare || chance(&plan.dice, 8))
        setenv("LVP_POISON_MEMORY", "1", 1);
    if (!options.bare)
        choose_settings();
    run_once(&second, seed, options.bare, options.show && !options.bare);
    add(totals, &first.totals);

    const bool same = agree(seed, first.transcript, second.transcript);
    const char *fault = options.bare ? NULL : fault_of_layer_run();
    if (fault)
        printf("seed %" PRIu64 ": %s\n", seed, fault);
    free(first.transcript);
    free(second.transcript);
    return same && !fault;
}
