#include "cli/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/environment.h"
#include "cli/explain.h"
#include "cli/fail.h"
#include "cli/process.h"
#include "common/clock.h"

static FILE *scratch_file(void)
{
    FILE *file = tmpfile();
    if (!file)
        UL_FAIL(UL_EXIT_SETUP, "cannot create a temporary file: %s", strerror(errno));
    return file;
}

/* FNV-1a. */
static ul_digest digest_of(int file)
{
    ul_digest digest = {.written = true, .hash = UINT64_C(0xcbf29ce484222325)};
    unsigned char block[1 << 16];
    ssize_t count;
    while ((count = pread(file, block, sizeof block, (off_t)digest.size)) > 0) {
        for (ssize_t i = 0; i < count; i++)
            digest.hash = (digest.hash ^ block[i]) * UINT64_C(0x100000001b3);
        digest.size += (uint64_t)count;
    }
    if (count < 0)
        UL_FAIL(UL_EXIT_SETUP, "cannot read the program's output: %s", strerror(errno));
    return digest;
}

/* Goes by the time of change, so that no file of the user's need be deleted between runs. */
static ul_digest digest_if_changed(const char *path, const struct stat *before)
{
    struct stat after;
    if (stat(path, &after) != 0 || (after.st_ctim.tv_sec == before->st_ctim.tv_sec &&
                                    after.st_ctim.tv_nsec == before->st_ctim.tv_nsec))
        return (ul_digest){0};
    if (!S_ISREG(after.st_mode))
        UL_FAIL(UL_EXIT_USAGE, "--output must be a regular file, and %s is not", path);

    const int file = open(path, O_RDONLY);
    if (file < 0)
        UL_FAIL(UL_EXIT_SETUP, "cannot read %s: %s", path, strerror(errno));
    const ul_digest digest = digest_of(file);
    close(file);
    return digest;
}

static void read_errors(FILE *errors, ul_trial *trial)
{
    char *line = NULL;
    size_t capacity = 0;
    fseek(errors, 0, SEEK_SET);
    while (getline(&line, &capacity, errors) > 0) {
        if (*line != '\n')
            snprintf(trial->last_words, sizeof trial->last_words, "%.*s", (int)strcspn(line, "\n"),
                     line);
    }
    free(line);
}

/* The program has its own process group, so that a time limit or an interrupt ends all of it. */
static void run_to_end(ul_launch launch, uint64_t limit_ms, ul_trial *trial)
{
    static const int watched[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t signals;
    sigset_t original;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++) {
        struct sigaction action;
        sigaction(watched[i], NULL, &action);
        if (watched[i] == SIGCHLD || action.sa_handler != SIG_IGN) /* Mind nohup. */
            sigaddset(&signals, watched[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, &original);
    launch.mask = &original;

    const uint64_t start = ul_now_ms();
    const pid_t child = ul_start(&launch);
    while (waitpid(child, &trial->status, WNOHANG) == 0) {
        const int number = ul_next_signal(&signals, limit_ms, NULL);
        if (number == SIGCHLD)
            continue;
        kill(-child, SIGKILL);
        if (number)
            ul_die_by(number);
        trial->timed_out = true;
    }
    trial->ms = ul_now_ms() - start;
    sigprocmask(SIG_SETMASK, &original, NULL);
}

static void set_cue(uint64_t lose_at)
{
    char number[24];
    snprintf(number, sizeof number, "%" PRIu64, lose_at);
    unsetenv("UNLOST_LOSE_EVERY");
    unsetenv("UNLOST_LOSE_AT");
    unsetenv("UNLOST_FAULTS");
    if (lose_at)
        ul_set_variable("UNLOST_LOSE_AT", number);
}

ul_trial ul_trial_run(const ul_options *options, uint64_t lose_at, uint64_t limit_ms)
{
    ul_trial trial = {.files = calloc(options->output_count + 1, sizeof(ul_digest))};
    struct stat *before = calloc(options->output_count + 1, sizeof *before);
    if (!trial.files || !before)
        UL_FAIL(UL_EXIT_SETUP, "out of memory");
    for (size_t i = 0; i < options->output_count; i++)
        stat(options->outputs[i], &before[i]);

    const char *input_path = options->input ? options->input : "/dev/null";
    const int input = open(input_path, O_RDONLY | O_CLOEXEC);
    if (input < 0 || lseek(input, 0, SEEK_SET) != 0)
        UL_FAIL(UL_EXIT_SETUP, "cannot read %s for every run: %s", input_path, strerror(errno));
    FILE *output = scratch_file();
    FILE *errors = scratch_file();
    const int streams[] = {input, fileno(output), fileno(errors)};
    const ul_report report = ul_report_open();

    set_cue(lose_at);
    run_to_end((ul_launch){options->operands, &report, streams, NULL}, limit_ms, &trial);

    trial.usage = ul_report_read(&report);
    if (*report.shared->refusal)
        trial.bypass =
            ul_phrase_format("%.*s", (int)sizeof report.shared->refusal, report.shared->refusal);
    else if (report.shared->bypass.complete)
        trial.bypass = ul_explain_bypass(&report.shared->bypass);
    trial.standard_output = digest_of(fileno(output));
    read_errors(errors, &trial);
    for (size_t i = 0; i < options->output_count; i++)
        trial.files[i] = digest_if_changed(options->outputs[i], &before[i]);

    ul_report_close(&report);
    fclose(errors);
    fclose(output);
    close(input);
    free(before);
    return trial;
}

void ul_trial_free(ul_trial *trial)
{
    free(trial->files);
}

ul_phrase ul_trial_ending(const ul_trial *trial)
{
    if (trial->timed_out && !WIFEXITED(trial->status))
        return ul_phrase_format("no end within the time limit");
    return ul_ending_of(trial->status);
}

static bool digests_differ(const char *name, const ul_digest *expected, const ul_digest *actual,
                           ul_phrase *how)
{
    snprintf(how->text, sizeof how->text, "%s %s", name,
             actual->written ? "differs" : "was not written");
    return !actual->written || expected->size != actual->size || expected->hash != actual->hash;
}

bool ul_trial_differs(const ul_options *options, const ul_trial *reference, const ul_trial *trial,
                      ul_phrase *how)
{
    *how = ul_trial_ending(trial);
    if (trial->status != reference->status ||
        digests_differ("standard output", &reference->standard_output, &trial->standard_output,
                       how))
        return true;
    for (size_t i = 0; i < options->output_count; i++) {
        if (digests_differ(options->outputs[i], &reference->files[i], &trial->files[i], how))
            return true;
    }
    return false;
}
