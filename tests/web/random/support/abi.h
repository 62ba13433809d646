#pragma once

#include "support/gpu.h"
