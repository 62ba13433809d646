/* Web Mercator. The world is the unit square, with x to the east and y to the south. */
#pragma once

#include <math.h>

static inline double ul_mercator_x(double longitude)
{
    return (longitude + 180) / 360;
}

static inline double ul_mercator_y(double latitude)
{
    return 0.5 - (asinh(tan(latitude * M_PI / 180)) / (2 * M_PI));
}

static inline double ul_longitude(double x)
{
    return (x * 360) - 180;
}

static inline double ul_latitude(double y)
{
    return atan(sinh((0.5 - y) * 2 * M_PI)) * 180 / M_PI;
}
