/* What a worker does with a job. */
#pragma once

#include "map/http/disk_cache.h"
#include "map/load/job.h"

/* Settles the job's outcome, or returns false if it needs the network first. */
bool ul_load(ul_job *job, ul_disk_cache *disk);
