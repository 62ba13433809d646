/* The entry point for libFuzzer, and for the seeded mutator in formats.c. */
#include "sprite/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sprite/formats/formats.h"

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))

size_t test_fuzz_accepted;

typedef struct tally {
    size_t images, frames, name_bytes;
    bool refused;
} tally;

static unlost_status take_image(const char *name, void *userdata, unlost_error *error)
{
    (void)error;
    tally *seen = userdata;
    seen->name_bytes += strlen(name);
    REQUIRE(++seen->images == 1);
    return UNLOST_OK;
}

static unlost_status take_frame(const unlost_sprite_frame *frame, void *userdata,
                                unlost_error *error)
{
    tally *seen = userdata;
    REQUIRE(seen->images == 1 && !seen->refused);
    seen->name_bytes += frame->name ? strlen(frame->name) : 0;
    const int64_t numbers[] = {frame->x,          frame->y,           frame->width, frame->height,
                               frame->full_width, frame->full_height, frame->left,  frame->top};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        REQUIRE(llabs(numbers[i]) <= UL_MAX_SHEET_NUMBER);
    seen->frames++;
    seen->refused = frame->x > 64;
    return seen->refused ? unlost_fail(error, UNLOST_ERROR_BAD_DATA, "too far") : UNLOST_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tally seen = {0};
    unlost_error error;
    const unlost_status status = ul_parse_sheet(
        "input", data, size, &(ul_sheet_sink){take_image, take_frame, &seen}, &error);
    if (status == UNLOST_OK)
        REQUIRE(seen.frames > 0 && !seen.refused);
    else
        REQUIRE(error.status == status && strncmp(error.message, "input:", 6) == 0);
    test_fuzz_accepted += status == UNLOST_OK;
    return 0;
}
