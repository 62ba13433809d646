#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/model/model.h"
#include "scene/support/host.h"

static void *duplicate(const void *bytes, size_t size, unlost_error *error)
{
    void *copy = ul_allocate(size, 1, error);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static size_t floats_per_key(const ul_channel *channel)
{
    return (size_t)channel->width * (channel->interpolation == UL_CUBIC_SPLINE ? 3 : 1);
}

static bool copy_animation(ul_animation *own, const ul_gltf_animation *source, unlost_error *error)
{
    own->name = ul_copy_text(source->name ? source->name : "", error);
    own->duration = source->duration;
    own->channels = ul_allocate(source->channel_count, sizeof *own->channels, error);
    if (!own->name || !own->channels)
        return false;
    for (uint32_t i = 0; i < source->channel_count; i++) {
        ul_channel *channel = &own->channels[own->channel_count++];
        *channel = source->channels[i];
        const size_t size = channel->key_count * sizeof(float);
        channel->times = duplicate(channel->times, size, error);
        channel->values = duplicate(channel->values, size * floats_per_key(channel), error);
        if (!channel->times || !channel->values)
            return false;
    }
    return true;
}

bool ul_model_copy_animations(unlost_model *model, const ul_gltf *gltf, unlost_error *error)
{
    model->animations = ul_allocate(gltf->animation_count, sizeof *model->animations, error);
    if (!model->animations)
        return false;
    model->info.animation_count = gltf->animation_count;
    for (uint32_t i = 0; i < gltf->animation_count; i++)
        if (!copy_animation(&model->animations[i], &gltf->animations[i], error))
            return false;
    return true;
}

void ul_model_free_animations(unlost_model *model)
{
    for (uint32_t i = 0; i < model->info.animation_count; i++) {
        const ul_animation *animation = &model->animations[i];
        for (uint32_t c = 0; c < animation->channel_count; c++) {
            free(animation->channels[c].times);
            free(animation->channels[c].values);
        }
        free(animation->channels);
        free(animation->name);
    }
    free(model->animations);
}

/* The last key at or before `time`, or else the first. */
static uint32_t key_at(const ul_channel *channel, float time)
{
    uint32_t low = 0, high = channel->key_count;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        *(channel->times[middle] <= time ? &low : &high) = middle;
    }
    return low;
}

static void slerp(const float *from, const float *to, float t, float *out)
{
    graphene_quaternion_t a, b;
    graphene_quaternion_init(&a, from[0], from[1], from[2], from[3]);
    graphene_quaternion_init(&b, to[0], to[1], to[2], to[3]);
    if (graphene_quaternion_dot(&a, &b) < 0) /* The short way round. */
        graphene_quaternion_scale(&b, -1, &b);
    graphene_quaternion_slerp(&a, &b, t, &a);
    graphene_vec4_t result;
    graphene_quaternion_to_vec4(&a, &result);
    graphene_vec4_to_float(&result, out);
}

static void sample(const ul_channel *channel, float time, float *out)
{
    const uint32_t key = key_at(channel, time), width = channel->width;
    const bool spline = channel->interpolation == UL_CUBIC_SPLINE;
    const float *from = channel->values + key * floats_per_key(channel) + (spline ? width : 0);
    if (channel->interpolation == UL_STEP || key + 1 == channel->key_count ||
        time <= channel->times[key]) {
        memcpy(out, from, width * sizeof *out);
        return;
    }

    const float *to = from + floats_per_key(channel);
    const float span = channel->times[key + 1] - channel->times[key];
    const float t = (time - channel->times[key]) / span;
    if (spline) {
        const float *leaving = from + width, *arriving = to - width, ease = t * t * (3 - 2 * t);
        for (uint32_t i = 0; i < width; i++)
            out[i] = from[i] + ease * (to[i] - from[i]) +
                     span * t * (t - 1) * ((t - 1) * leaving[i] + t * arriving[i]);
    } else if (channel->path == UL_PATH_ROTATION) {
        slerp(from, to, t, out);
    } else {
        for (uint32_t i = 0; i < width; i++)
            out[i] = from[i] + t * (to[i] - from[i]);
    }
}

static void pose(const unlost_model *model, ul_animation *animation)
{
    unlost_playback *playback = &animation->playback;
    const double duration = animation->duration;
    if (playback->once) {
        if (playback->speed > 0 ? playback->time >= duration : playback->time <= 0)
            animation->playing = false;
        playback->time = fmin(fmax(playback->time, 0), duration);
    } else if (playback->time < 0 || playback->time > duration) {
        playback->time =
            duration > 0 ? playback->time - duration * floor(playback->time / duration) : 0;
    }

    for (uint32_t i = 0; i < animation->channel_count; i++) {
        const ul_channel *channel = &animation->channels[i];
        unlost_node *node = model->nodes[channel->node];
        float *const targets[] = {[UL_PATH_TRANSLATION] = node->transform.translation,
                                  [UL_PATH_ROTATION] = node->transform.rotation,
                                  [UL_PATH_SCALE] = node->transform.scale,
                                  [UL_PATH_WEIGHTS] = node->weights};
        sample(channel, (float)playback->time, targets[channel->path]);
        if (channel->path != UL_PATH_WEIGHTS)
            node->local = ul_matrix_of(&node->transform);
    }
}

void ul_model_advance(unlost_model *model, double step)
{
    for (uint32_t i = 0; i < model->info.animation_count; i++) {
        ul_animation *animation = &model->animations[i];
        if (animation->playing) {
            animation->playback.time += step * animation->playback.speed;
            pose(model, animation);
        }
    }
}

unlost_status unlost_model_play(unlost_model *model, uint32_t animation,
                                const unlost_playback *playback, unlost_error *error)
{
    if (animation >= model->info.animation_count)
        return unlost_fail(error, UNLOST_ERROR_INVALID_ARGUMENT,
                           "there is no animation %u: the model has %u", animation,
                           model->info.animation_count);
    ul_animation *own = &model->animations[animation];
    own->playback = playback ? *playback : (unlost_playback){0};
    if (own->playback.speed == 0)
        own->playback.speed = 1;
    own->playing = !own->playback.paused;
    pose(model, own);
    return UNLOST_OK;
}

void unlost_model_stop(unlost_model *model)
{
    for (uint32_t i = 0; i < model->info.animation_count; i++)
        model->animations[i].playing = false;
}

unlost_animation_info unlost_model_get_animation(const unlost_model *model, uint32_t animation)
{
    if (animation >= model->info.animation_count)
        return (unlost_animation_info){0};
    const ul_animation *own = &model->animations[animation];
    return (unlost_animation_info){own->name, own->duration, own->playback.time, own->playing};
}
