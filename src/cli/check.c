/* unlost check: would this program survive? */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/environment.h"
#include "cli/explain.h"
#include "cli/fail.h"
#include "cli/result.h"

typedef struct check {
    const ul_options *options;
    ul_trial reference;
    uint64_t limit_ms;
    ul_result result;
} check;

/* Runs the program, with a line of progress on a terminal for as long as that takes. */
static ul_trial attempt(const check *self, uint64_t lose_at, size_t planned)
{
    const bool terminal = isatty(STDERR_FILENO);
    if (terminal && lose_at)
        fprintf(stderr, "[%zu/%zu] losing the device at submission %" PRIu64 " ",
                self->result.case_count + 1, planned, lose_at);
    else if (terminal)
        fputs("running unbroken ", stderr);

    const ul_trial trial = ul_trial_run(self->options, lose_at, self->limit_ms);
    if (terminal)
        fputs("\r\033[K", stderr);
    return trial;
}

__attribute__((format(printf, 3, 4))) static bool give_up(check *self, const char *key,
                                                          const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->result.reason.text, sizeof self->result.reason.text, format, arguments);
    va_end(arguments);
    self->result.undecided = key;
    return false;
}

static bool reference_is_usable(check *self)
{
    const ul_options *options = self->options;
    const ul_trial *reference = &self->reference;
    const ul_phrase ending = ul_trial_ending(reference);

    /* A program that fails after giving results can still be compared: a test suite, for one. */
    const bool silent = !reference->standard_output.size && !options->output_count;
    if (!WIFEXITED(reference->status) ||
        (reference->status && (silent || !reference->usage.submissions)))
        return give_up(self, "broken", "the program fails with no loss (%s)%s%s", ending.text,
                       *reference->last_words ? ": " : "", reference->last_words);
    if (*reference->bypass.text)
        return give_up(self, "unprotected", "not protected: %s", reference->bypass.text);
    if (!reference->usage.present)
        return give_up(self, "unprotected", "not protected: %s",
                       ul_explain_absence(options->operands[0], reference->status).text);
    if (reference->usage.unguarded)
        return give_up(self, "unguarded",
                       "the guard does not cover the program's device, so a driver's loss would "
                       "end it; see 'unlost info'");
    if (!reference->usage.submissions)
        return give_up(self, "no-submissions", "the program submitted nothing");
    for (size_t i = 0; i < options->output_count; i++) {
        if (!reference->files[i].written)
            return give_up(self, "no-output", "the program did not write %s", options->outputs[i]);
    }

    if (reference->status)
        ul_notice("the unbroken run ends with %s, so the others must too", ending.text);
    if (silent)
        ul_notice("the program prints nothing, so only its exit status is compared; see --output");
    return true;
}

static bool is_deterministic(check *self)
{
    ul_trial again = attempt(self, 0, 0);
    ul_phrase how;
    const bool differs = ul_trial_differs(self->options, &self->reference, &again, &how);
    if (again.usage.submissions && again.usage.submissions < self->result.submissions)
        self->result.submissions = again.usage.submissions; /* It may draw by the clock. */
    ul_trial_free(&again);
    return !differs || give_up(self, "not-deterministic",
                               "the program is not deterministic; with no loss, %s", how.text);
}

/* The first and last submissions are among the points, unless there is only one. */
static uint64_t spread(size_t index, size_t count, uint64_t submissions)
{
    if (count == 1)
        return (submissions + 1) / 2;
    return 1 + (uint64_t)((double)(submissions - 1) * (double)index / (double)(count - 1));
}

static void try_losses(check *self)
{
    ul_result *result = &self->result;
    const size_t count =
        self->options->losses < result->submissions ? self->options->losses : result->submissions;
    result->cases = calloc(count, sizeof *result->cases);
    if (!result->cases)
        UL_FAIL(UL_EXIT_SETUP, "out of memory");

    for (size_t i = 0; i < count; i++) {
        ul_case outcome = {.lose_at = spread(i, count, result->submissions)};
        ul_trial trial = attempt(self, outcome.lose_at, count);
        outcome.survived =
            !ul_trial_differs(self->options, &self->reference, &trial, &outcome.difference);
        snprintf(outcome.last_words.text, sizeof outcome.last_words.text, "%s", trial.last_words);
        ul_trial_free(&trial);

        if (outcome.survived && !trial.usage.latest_cue) {
            ul_notice("no loss fired at submission %" PRIu64 "; that run does not count",
                      outcome.lose_at);
            continue;
        }
        result->cases[result->case_count++] = outcome;
        result->survived += outcome.survived;
    }
    if (result->case_count == 0)
        give_up(self, "no-loss", "no loss fired; they can be injected only under Vulkan");
}

int ul_check(const ul_options *options)
{
    ul_prepare_environment(options);
    check self = {.options = options, .limit_ms = options->timeout_ms};
    const ul_result *result = &self.result;

    self.reference = attempt(&self, 0, 0);
    self.result.submissions = self.reference.usage.submissions;
    if (!self.limit_ms)
        self.limit_ms = 30000 + 10 * self.reference.ms;

    if (reference_is_usable(&self) && is_deterministic(&self))
        try_losses(&self);
    const bool failed = result->survived < result->case_count;
    /* Two equal runs can be luck. This also leaves the output files as an unbroken run has them. */
    if (failed)
        is_deterministic(&self);

    ul_result_print(result, options);
    ul_trial_free(&self.reference);
    free(result->cases);
    return result->undecided ? UL_EXIT_UNDECIDED : failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
