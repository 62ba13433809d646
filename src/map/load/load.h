/* What a worker does with a job. */
#pragma once

#include "map/http/disk_cache.h"
#include "map/load/job.h"

/* Takes the job as far as it goes without the network. */
ul_outcome ul_load(ul_job *job, ul_disk_cache *disk);
