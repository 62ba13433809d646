/* The report: memory that the `unlost` command shares with every process under it, so that it knows
 * which came through the layer and what they did, however they end. */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The counters of unlost_counters that are also summed over a process. */
/* clang-format off */
#define UL_EACH_STAT(X)                                                                            \
    X(losses) X(recoveries) X(failures) X(recovery_us) X(submissions) X(checkpoints)               \
    X(checkpoint_bytes) X(replayed_submissions) X(restored_bytes)

typedef enum ul_stat {
#define UL_STAT_NAME(name) UL_STAT_##name,
    UL_EACH_STAT(UL_STAT_NAME)
#undef UL_STAT_NAME
    UL_STAT_TOTAL
} ul_stat;
/* clang-format on */

extern const char *const ul_stat_names[UL_STAT_TOTAL];

/* A process that has come through the layer. */
typedef struct ul_presence {
    _Atomic uint64_t stats[UL_STAT_TOTAL];
    _Atomic int pid;
    atomic_bool owes_stats; /* --stats is on, and the line has not been printed. */
    atomic_bool unguarded;  /* It had a device that the guard did not cover. */
} ul_presence;

/* The first process that used WebGPU around the layer. */
typedef struct ul_bypass {
    atomic_bool claimed, complete;
    bool is_dawn;
    bool has_python;
    char program[PATH_MAX];
    char library[PATH_MAX]; /* The file that its WebGPU is in, which may be the program. */
} ul_bypass;

enum {
    UL_MOST_PRESENCES = 4096 /* Further processes share the last entry. */
};

typedef struct ul_shared_report {
    _Atomic uint64_t arrivals;
    _Atomic uint64_t latest_cue; /* The highest submission at which the injector lost a device. */
    atomic_bool explained;       /* The user has been told why a program is not protected. */
    char refusal[1024];          /* If `unlost layer` told them, what it said. */
    ul_bypass bypass;
    ul_presence presences[UL_MOST_PRESENCES];
} ul_shared_report;

/* The command holds a memory file of this name, and the variable has its path under /proc, which
 * still works in a child that closed its descriptors. */
#define UL_REPORT_NAME "unlost-report"
#define UL_REPORT_VARIABLE "UNLOST_REPORT"

/* NULL outside the command. */
ul_shared_report *ul_report_attach(void);
/* How many of its entries are in use. */
uint64_t ul_report_size(const ul_shared_report *report);

/* This process's entry. It is a private one until ul_report_presence, and again after a fork. */
ul_presence *ul_presence_self(void);
/* Enters this process in the report, if there is one. Calling it again does nothing. */
void ul_report_presence(void);

/* Prints the line of --stats, if that is still owed. */
void ul_presence_print_stats(ul_presence *presence);

/* For the injector: a loss that UNLOST_LOSE_AT or UNLOST_LOSE_EVERY asked for has fired. */
void ul_report_cue(uint64_t submission);

/* For the guard, from within vkCreateInstance. `engine` is pEngineName, and may be NULL. */
void ul_report_vulkan_instance(const char *engine);
