#pragma once

#include <stdbool.h>

void ul_report_at_exit(bool with_stats);
