/* Runs random programs bare and through the layer, and compares all that they see. */
#include <getopt.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trial.h"

enum {
    SECONDS_PER_SEED = 120,
    SEEDS_THAT_REACH_EVERYTHING = 50,
    USAGE_ERROR = 2,
};

static const char usage[] =
    "Usage: random_programs [OPTION]... FIRST_SEED [LAST_SEED]\n"
    "  --show       print the calls, the losses and every byte read\n"
    "  --no-losses  go through the layer, but lose nothing\n"
    "  --bare       compare the bare backend with itself, to check the generator\n"
    "Losses at driver calls depend on timing, so a failure may take a few runs to return.\n";

/* Shared with the child process that runs the seeds, so that a crash costs only one of them. */
typedef struct progress {
    uint64_t seed, failures;
    trial_totals totals;
} progress;

static void run_seeds(progress *shared, uint64_t last, trial_options options)
{
    for (; shared->seed <= last; shared->seed += test_stride()) {
        alarm(SECONDS_PER_SEED);
        if (run_trial(shared->seed, options, &shared->totals))
            continue;
        /* What a failure left behind must not count against later seeds. */
        shared->failures++;
        shared->seed += test_stride();
        _exit(EXIT_SUCCESS);
    }
    exit(EXIT_SUCCESS);
}

static void supervise(progress *shared, uint64_t last, trial_options options)
{
    while (shared->seed <= last) {
        const pid_t child = fork();
        if (child == 0)
            run_seeds(shared, last, options);
        int status = 0;
        if (child < 0 || waitpid(child, &status, 0) < 0) {
            perror("random_programs");
            exit(EXIT_FAILURE);
        }
        if (status == 0)
            continue;
        const char *cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exited";
        if (shared->seed <= last)
            printf("seed %" PRIu64 " did not finish: %s\n", shared->seed, cause);
        else
            printf("the process failed after its last seed: %s\n", cause);
        shared->failures++;
        shared->seed += test_stride();
    }
}

/* Equal transcripts prove nothing if the programs did nothing. */
static const char *missing_from(const trial_totals *t, trial_options options)
{
    if (t->programs.blank_reads * 2 >= t->programs.reads)
        return "contents that are not blank";
    if (t->programs.errors == 0)
        return "rejected calls";
    if (t->programs.racing_reads == 0)
        return "reads of racing work";
    if (options.bare)
        return NULL;
    if (t->checkpoints == 0 || t->spilled_bytes == 0)
        return "checkpoints and spills";
    if (!options.no_losses && (t->replayed_submissions == 0 || t->restored_bytes == 0))
        return "replays and restores";
    return NULL;
}

static void print_totals(const progress *shared, uint64_t seeds)
{
    const trial_totals *t = &shared->totals;
    printf("%" PRIu64 " programs: %" PRIu64 " command buffers, %" PRIu64 " errors, %" PRIu64
           " reads (%" PRIu64 " blank)\n",
           seeds, t->programs.submissions, t->programs.errors, t->programs.reads,
           t->programs.blank_reads);
    printf("%" PRIu64 " losses, %" PRIu64 " recoveries, %" PRIu64 " checkpoints, %" PRIu64
           " submissions replayed, %" PRIu64 " bytes restored\n",
           t->losses, t->recoveries, t->checkpoints, t->replayed_submissions, t->restored_bytes);
    printf("%" PRIu64 " failed%s\n", shared->failures,
           shared->failures ? "; see one with: random_programs --show SEED" : "");
}

static bool parse_seed(const char *text, uint64_t *seed)
{
    char *end = NULL;
    *seed = strtoull(text, &end, 10);
    return end != text && *end == '\0' && *seed <= UINT32_MAX;
}

int main(int argc, char **argv)
{
    int show = 0;
    int bare = 0;
    int no_losses = 0;
    const struct option flags[] = {{"show", no_argument, &show, 1},
                                   {"bare", no_argument, &bare, 1},
                                   {"no-losses", no_argument, &no_losses, 1},
                                   {0}};
    int flag = 0;
    while (flag == 0)
        flag = getopt_long(argc, argv, "", flags, NULL);
    uint64_t first = 0;
    uint64_t last = 0;
    if (flag != -1 || optind == argc || argc - optind > 2 || !parse_seed(argv[optind], &first) ||
        !parse_seed(argv[argc - 1], &last) || last < first) {
        fputs(usage, stderr);
        return USAGE_ERROR;
    }

    /* So that a seed that failed under ctest runs alike from a shell. */
    static char environment[][512] = {TEST_ENVIRONMENT};
    for (size_t i = 0; i < TEST_COUNT(environment); i++) {
        const char *value = strchr(environment[i], '=') + 1;
        setenv(strtok(environment[i], "="), value, 0);
    }
    setenv("GALLIVM_PERF", "nopt", 0);  /* Shaders here take longer to compile than to run. */
    mallopt(M_TRIM_THRESHOLD, 1 << 28); /* Or every new device faults the heap in again. */
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);

    progress *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        perror("random_programs");
        return EXIT_FAILURE;
    }
    const trial_options options = {.show = show, .bare = bare, .no_losses = no_losses};
    const uint64_t seeds = ((last - first) / test_stride()) + 1;
    shared->seed = first;
    printf("seeds %" PRIu64 " to %" PRIu64 "\n", first, last);
    supervise(shared, last, options);
    print_totals(shared, seeds);

    const char *missing =
        seeds >= SEEDS_THAT_REACH_EVERYTHING ? missing_from(&shared->totals, options) : NULL;
    if (missing)
        printf("these programs had too few %s\n", missing);
    return shared->failures > 0 || missing ? EXIT_FAILURE : EXIT_SUCCESS;
}
