#pragma once

#include "layer/device/object.h"

extern const ul_class ul_sampler_class;
