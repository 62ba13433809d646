#include "text/installed.h"

#include <hb-ot.h>
#include <stdlib.h>

/* The installed fonts, by their likeness to one font. */
typedef struct ul_ranking {
    struct ul_ranking *next;
    unlost_font *like;
    FcFontSet *fonts;
    hb_map_t *ranks; /* Of the font that has a character; past the last if none has. */
} ul_ranking;

typedef struct ul_loaded_font {
    struct ul_loaded_font *next;
    const FcPattern *pattern; /* The configuration's, so the same in every ranking. */
    unlost_font *font;        /* NULL if it cannot be used. */
} ul_loaded_font;

FcPattern *ul_font_pattern(FcConfig *config, const char *family, int weight, bool italic)
{
    FcPattern *wanted = FcPatternBuild(NULL, FC_FAMILY, FcTypeString, family, FC_WEIGHT,
                                       FcTypeInteger, FcWeightFromOpenType(weight), FC_SLANT,
                                       FcTypeInteger, italic ? FC_SLANT_ITALIC : FC_SLANT_ROMAN,
                                       FC_OUTLINE, FcTypeBool, FcTrue, NULL);
    if (wanted) {
        FcConfigSubstitute(config, wanted, FcMatchPattern);
        FcConfigSetDefaultSubstitute(config, wanted);
    }
    return wanted;
}

static FcFontSet *sort_by_likeness(FcConfig *config, const unlost_font *like)
{
    char family[128];
    hb_ot_name_get_utf8(hb_font_get_face(like->hb), HB_OT_NAME_ID_FONT_FAMILY, HB_LANGUAGE_INVALID,
                        &(unsigned){sizeof family}, family);
    FcPattern *wanted =
        ul_font_pattern(config, family, (int)hb_style_get_value(like->hb, HB_STYLE_TAG_WEIGHT),
                        hb_style_get_value(like->hb, HB_STYLE_TAG_ITALIC) > 0);
    if (!wanted)
        return NULL;
    /* Not trimmed, since a font that cannot be used would hide those behind it. */
    FcFontSet *fonts = FcFontSort(config, wanted, FcFalse, NULL, &(FcResult){0});
    FcPatternDestroy(wanted);
    return fonts;
}

static ul_ranking *ranking_for(ul_installed *installed, unlost_font *like)
{
    ul_ranking *ranking = installed->rankings;
    while (ranking && ranking->like != like)
        ranking = ranking->next;
    if (ranking)
        return ranking;
    if (!installed->config)
        installed->config = FcInitLoadConfigAndFonts();
    if (!installed->config || !(ranking = malloc(sizeof *ranking)))
        return NULL;
    *ranking = (ul_ranking){installed->rankings, ul_font_acquire(like),
                            sort_by_likeness(installed->config, like), hb_map_create()};
    return installed->rankings = ranking;
}

static unlost_font *load(ul_installed *installed, const FcPattern *pattern)
{
    ul_loaded_font *loaded = installed->loaded;
    while (loaded && loaded->pattern != pattern)
        loaded = loaded->next;
    if (loaded)
        return loaded->font;
    if (!(loaded = malloc(sizeof *loaded)))
        return NULL;
    *loaded = (ul_loaded_font){.next = installed->loaded, .pattern = pattern};
    installed->loaded = loaded;

    /* A colour font's plain outlines are often empty, which would be worse than a box. */
    FcBool color = FcFalse;
    FcChar8 *path;
    int index = 0;
    FcPatternGetBool(pattern, FC_COLOR, 0, &color);
    FcPatternGetInteger(pattern, FC_INDEX, 0, &index);
    if (!color && FcPatternGetString(pattern, FC_FILE, 0, &path) == FcResultMatch)
        loaded->font = unlost_font_load((const char *)path, (uint32_t)index, NULL);
    return loaded->font;
}

static bool provides(ul_installed *installed, const FcPattern *pattern, uint32_t character)
{
    FcCharSet *characters;
    if (FcPatternGetCharSet(pattern, FC_CHARSET, 0, &characters) != FcResultMatch ||
        !FcCharSetHasChar(characters, character))
        return false;
    const unlost_font *font = load(installed, pattern);
    return font && ul_font_covers(font, character);
}

unlost_font *ul_installed_font(ul_installed *installed, unlost_font *like, uint32_t character)
{
    const ul_ranking *ranking = ranking_for(installed, like);
    if (!ranking || !ranking->fonts)
        return NULL;
    FcPattern *const *patterns = ranking->fonts->fonts;
    const uint32_t count = (uint32_t)ranking->fonts->nfont;
    uint32_t rank = hb_map_get(ranking->ranks, character);
    if (rank == HB_MAP_VALUE_INVALID) {
        rank = 0;
        while (rank < count && !provides(installed, patterns[rank], character))
            rank++;
        hb_map_set(ranking->ranks, character, rank);
    }
    return rank < count ? load(installed, patterns[rank]) : NULL;
}

void ul_installed_free(ul_installed *installed)
{
    for (ul_ranking *next, *each = installed->rankings; each; each = next) {
        next = each->next;
        hb_map_destroy(each->ranks);
        if (each->fonts)
            FcFontSetDestroy(each->fonts);
        unlost_font_release(each->like);
        free(each);
    }
    for (ul_loaded_font *next, *each = installed->loaded; each; each = next) {
        next = each->next;
        unlost_font_release(each->font);
        free(each);
    }
    if (installed->config)
        FcConfigDestroy(installed->config);
}
