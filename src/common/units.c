#include "common/units.h"

#include "common/memory_limit.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#define LARGEST UINT64_C(1000000000000000000)
#define HOUR_MS UINT64_C(3600000)

typedef struct unit {
    const char *name; /* NULL ends a list. */
    uint64_t factor;
} unit;

static const char digits[] = "0123456789";

/* Not strtod: that follows the program's locale, and takes signs, exponents and "nan". */
static bool parse(const char *text, const unit *units, uint64_t limit, uint64_t *result)
{
    const char *point = text + strspn(text, digits);
    const size_t decimals = *point == '.' ? strspn(point + 1, digits) : 0;
    const char *end = decimals ? point + 1 + decimals : point;
    const char *suffix = end + strspn(end, " ");

    while (units->name && strcasecmp(units->name, suffix) != 0)
        units++;
    if (point == text || !units->name || (decimals && units->factor == 1))
        return false;

    uint64_t whole = 0;
    for (const char *digit = text; digit < point; digit++) {
        whole = whole * 10 + (uint64_t)(*digit - '0');
        if (whole > limit / units->factor)
            return false;
    }
    uint64_t fraction = 0;
    for (size_t place = decimals; place > 0; place--)
        fraction = (fraction + (uint64_t)(point[place] - '0') * units->factor) / 10;

    *result = whole * units->factor + fraction;
    return *result <= limit;
}

bool ul_parse_count(const char *text, uint64_t *count)
{
    static const unit units[] = {{"", 1}, {0}};
    return parse(text, units, LARGEST, count);
}

bool ul_parse_duration(const char *text, uint64_t *ms)
{
    static const unit units[] = {
        {"", 1}, {"ms", 1}, {"s", 1000}, {"m", 60000}, {"min", 60000}, {"h", HOUR_MS}, {0},
    };
    return parse(text, units, 100000 * HOUR_MS, ms);
}

bool ul_parse_size(const char *text, uint64_t *bytes)
{
#ifdef __EMSCRIPTEN__
    const uint64_t ram = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
#else
    const uint64_t ram = strchr(text, '%') ? ul_memory_limit() : 100;
#endif
    /* clang-format off */
    const unit units[] = {
        {"", 1},           {"B", 1},            {"%", ram / 100},
        {"K", 1ULL << 10}, {"KiB", 1ULL << 10}, {"kB", 1000},
        {"M", 1ULL << 20}, {"MiB", 1ULL << 20}, {"MB", 1000000},
        {"G", 1ULL << 30}, {"GiB", 1ULL << 30}, {"GB", 1000000000},
        {"T", 1ULL << 40}, {"TiB", 1ULL << 40}, {"TB", 1000000000000},
        {0},
    };
    /* clang-format on */
    return parse(text, units, LARGEST, bytes);
}
