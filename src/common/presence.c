#include "common/presence.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/notice.h"

#define NAME(name) #name,
const char *const ul_stat_names[UL_STAT_TOTAL] = {UL_EACH_STAT(NAME)};

static ul_shared_report *attached;
static ul_presence private_entry;
static ul_presence *_Atomic self = &private_entry;

static void start_anew(void)
{
    memset(&private_entry, 0, sizeof private_entry);
    self = &private_entry;
}

static void attach(void)
{
    pthread_atfork(NULL, NULL, start_anew);

    /* A program can outlive the command, whose process id may by then be another's. */
    static const char expected[] = "/memfd:" UL_REPORT_NAME " (deleted)";
    const char *path = secure_getenv(UL_REPORT_VARIABLE);
    char target[sizeof expected];
    if (!path || readlink(path, target, sizeof target) != sizeof expected - 1 ||
        memcmp(target, expected, sizeof expected - 1) != 0)
        return;

    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return;
    /* A command of another release may have another layout. */
    struct stat status;
    if (fstat(file, &status) == 0 && status.st_size == sizeof *attached) {
        void *memory = mmap(NULL, sizeof *attached, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        attached = memory == MAP_FAILED ? NULL : memory;
    }
    close(file);
}

ul_shared_report *ul_report_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, attach);
    return attached;
}

uint64_t ul_report_size(const ul_shared_report *report)
{
    const uint64_t arrivals = report->arrivals;
    return arrivals < UL_MOST_PRESENCES ? arrivals : UL_MOST_PRESENCES;
}

ul_presence *ul_presence_self(void)
{
    return self;
}

void ul_report_presence(void)
{
    ul_shared_report *report = ul_report_attach();
    if (atomic_exchange(&private_entry.pid, getpid()) || !report)
        return;
    const uint64_t index = report->arrivals++;
    ul_presence *entry =
        &report->presences[index < UL_MOST_PRESENCES ? index : UL_MOST_PRESENCES - 1];
    entry->pid = getpid();
    self = entry;
}

void ul_presence_print_stats(ul_presence *presence)
{
    if (!atomic_exchange(&presence->owes_stats, false))
        return;
    char line[UL_STAT_TOTAL * 64];
    int length = 0;
    for (int i = 0; i < UL_STAT_TOTAL; i++) {
        const bool is_time = i == UL_STAT_recovery_us;
        length += snprintf(line + length, sizeof line - (size_t)length, " %s=%" PRIu64,
                           is_time ? "recovery_ms" : ul_stat_names[i],
                           presence->stats[i] / (is_time ? 1000 : 1));
    }
    ul_notice("stats%s", line);
}

void ul_report_cue(uint64_t submission)
{
    ul_shared_report *report = ul_report_attach();
    if (!report)
        return;
    uint64_t latest = report->latest_cue;
    while (latest < submission &&
           !atomic_compare_exchange_weak(&report->latest_cue, &latest, submission))
        continue;
}
