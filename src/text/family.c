/* From a family's name to a file, through fontconfig. */
#include "text/installed.h"

static bool is_generic(const FcChar8 *family)
{
    static const char *const names[] = {"sans-serif", "sans",      "serif",   "monospace",
                                        "mono",       "system-ui", "cursive", "fantasy"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (FcStrCmpIgnoreCase(family, (const FcChar8 *)names[i]) == 0)
            return true;
    return false;
}

/* fontconfig always matches something. It binds the family strongly only if it is the one that was
 * asked for, or one that the system's configuration declares equal to it. */
static bool is_substitute(const FcPattern *match)
{
    FcValue value;
    FcValueBinding binding;
    return FcPatternGetWithBinding(match, FC_FAMILY, 0, &value, &binding) != FcResultMatch ||
           binding != FcValueBindingStrong;
}

static FcPattern *best_match(FcConfig *config, const FcChar8 *family, int weight, bool italic)
{
    FcPattern *wanted = ul_font_pattern(config, (const char *)family, weight, italic);
    if (!wanted)
        return NULL;
    FcResult result;
    FcPattern *match = FcFontMatch(config, wanted, &result);
    FcPatternDestroy(wanted);
    return match;
}

unlost_font *unlost_font_find(const unlost_font_query *query, unlost_error *error)
{
    const unlost_font_query asked = query ? *query : (unlost_font_query){0};
    const char *name = asked.family ? asked.family : "sans-serif";
    if (asked.weight > 1000) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "weight is %u, but at most 1000",
                    asked.weight);
        return NULL;
    }

    const FcChar8 *family = (const FcChar8 *)name;
    FcConfig *config = FcInitLoadConfigAndFonts();
    FcPattern *match =
        config ? best_match(config, family, asked.weight ? (int)asked.weight : 400, asked.italic)
               : NULL;
    unlost_font *font = NULL;
    FcChar8 *path;
    if (match && (is_generic(family) || !is_substitute(match)) &&
        FcPatternGetString(match, FC_FILE, 0, &path) == FcResultMatch) {
        int index = 0;
        FcPatternGetInteger(match, FC_INDEX, 0, &index);
        font = unlost_font_load((const char *)path, (uint32_t)index, error);
    } else {
        unlost_fail(error, UNLOST_ERROR_IO,
                    "no font of the family \"%s\" is installed; fc-list shows those that are",
                    name);
    }
    if (match)
        FcPatternDestroy(match);
    if (config)
        FcConfigDestroy(config);
    return font;
}
