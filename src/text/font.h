/* A font file, open in HarfBuzz. */
#pragma once

#include <hb.h>
#include <stdatomic.h>
#include <unlost/text.h>

struct unlost_font {
    atomic_uint references;
    void *file;
    hb_font_t *hb;
    float units; /* To the em, in all that `hb` returns. */
    char path[];
};

bool ul_font_covers(const unlost_font *font, uint32_t character);

/* Accepts NULL, and returns its argument. */
unlost_font *ul_font_acquire(unlost_font *font);
