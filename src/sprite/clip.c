/* Frame animation, as a function of the clock alone. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sprite/atlas.h"

static unlost_status check(const unlost_sprite_atlas *atlas, const unlost_sprite_clip_desc *desc,
                           unlost_error *error)
{
    if (desc->frame_count > UNLOST_MAX_SPRITE_FRAMES)
        return unlost_fail(error, UNLOST_ERROR_OVER_LIMIT, "a clip has at most %d frames, not %zu",
                           UNLOST_MAX_SPRITE_FRAMES, desc->frame_count);
    if (!isfinite(desc->frames_per_second) || desc->frames_per_second < 0)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "frames_per_second is %g, but must be positive",
                           desc->frames_per_second);
    if ((unsigned)desc->playback > UNLOST_PLAY_PING_PONG)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "playback is %d, which is unknown",
                           (int)desc->playback);
    for (size_t i = 0; i < desc->frame_count; i++)
        if (desc->frames[i] >= atlas->frames.count)
            return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                               "the clip has frame %u, but the atlas has %zu frames",
                               desc->frames[i], atlas->frames.count);
    return UNLOST_OK;
}

uint32_t unlost_sprite_atlas_add_clip(unlost_sprite_atlas *atlas,
                                      const unlost_sprite_clip_desc *desc, unlost_error *error)
{
    if (!desc || !desc->frames || !desc->frame_count) {
        unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT, "a clip needs frames");
        return 0;
    }
    if (check(atlas, desc, error) != UNLOST_OK)
        return 0;
    const size_t size = desc->frame_count * sizeof *desc->frames;
    uint32_t *frames = malloc(size);
    unlost_sprite_clip_desc *clip = frames ? ul_array_push(&atlas->clips, sizeof *clip) : NULL;
    if (!clip) {
        free(frames);
        unlost_fail(error, UNLOST_ERROR_OUT_OF_MEMORY, "out of memory for a clip");
        return 0;
    }
    *clip = (unlost_sprite_clip_desc){
        .frames = memcpy(frames, desc->frames, size),
        .frame_count = desc->frame_count,
        .frames_per_second = desc->frames_per_second > 0 ? desc->frames_per_second : 12,
        .playback = desc->playback,
    };
    return (uint32_t)atlas->clips.count;
}

uint32_t ul_frame_at(const unlost_sprite_atlas *atlas, const unlost_sprite *sprite, double time)
{
    if (!sprite->clip)
        return sprite->frame;
    const unlost_sprite_clip_desc *clip =
        &UL_ARRAY_AT(unlost_sprite_clip_desc, &atlas->clips, sprite->clip - 1);
    /* A sum of steps may end a hair short of the moment that a frame is due. */
    const double elapsed = (time - sprite->start) * clip->frames_per_second + 1e-6;
    const uint64_t step = (uint64_t)fmin(fmax(elapsed, 0), 0x1p62);
    const uint64_t last = clip->frame_count - 1;
    if (clip->playback == UNLOST_PLAY_LOOP)
        return clip->frames[step % clip->frame_count];
    if (clip->playback == UNLOST_PLAY_ONCE || last == 0)
        return clip->frames[step < last ? step : last];
    const uint64_t phase = step % (2 * last);
    return clip->frames[phase <= last ? phase : 2 * last - phase];
}
