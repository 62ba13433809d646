/* A page need have no threads. */
#include "layer/support/worker.h"

bool ul_thread_spawn(pthread_t *thread, void (*run)(void *context), void *context)
{
    (void)thread, (void)run, (void)context;
    return false;
}

bool ul_is_own_thread(void)
{
    return false;
}

unsigned ul_fork_count(void)
{
    return 0;
}

bool ul_background_begin(void)
{
    return true;
}

void ul_background_end(void)
{
}

void ul_job_start(ul_job *job)
{
    (void)job;
}

void ul_job_finish(ul_job *job)
{
    for (; job->done < job->pieces; job->done++)
        job->run(job->context, job->done);
}
