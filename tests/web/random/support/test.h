#pragma once

#include "support/gpu.h"

#include <stdlib.h>

#define assert_true(condition) ((condition) ? (void)0 : abort())
