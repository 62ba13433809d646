#include <math.h>
#include <stdio.h>

#include "scene/formats/gltf/document.h"

/* Returns false for a channel that moves nothing known here, as an extension's may. */
static bool read_target(ul_document *document, const json_t *target, ul_channel *channel)
{
    static const char *const paths[] = {"translation", "rotation", "scale", "weights", NULL};

    ul_reader *reader = document->reader;
    const ul_gltf *gltf = document->gltf;
    channel->node = ul_json_index(reader, target, "node", gltf->node_count);
    if (channel->node == UL_NONE)
        return false;

    const ul_gltf_node *node = &gltf->nodes[channel->node];
    channel->path = ul_json_choice(reader, target, "path", paths, UL_REQUIRED);
    if (channel->path == UL_PATH_WEIGHTS) {
        if (!node->weights)
            ul_refuse(reader, "it animates the weights of a node with no morph targets");
        channel->width = gltf->meshes[node->mesh].target_count;
    } else {
        if (node->has_matrix)
            ul_refuse(reader, "it animates nodes[%u], which has a \"matrix\"", channel->node);
        channel->width = channel->path == UL_PATH_ROTATION ? 4 : 3;
    }
    return true;
}

static void read_keys(ul_document *document, const json_t *sampler, ul_channel *channel)
{
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};

    ul_reader *reader = document->reader;
    const uint32_t components = channel->path == UL_PATH_WEIGHTS ? 1 : channel->width;
    const ul_accessor *input = ul_gltf_accessor(document, sampler, "input", 1, 1);
    const ul_accessor *output =
        ul_gltf_accessor(document, sampler, "output", components, components);
    if (!input || !output)
        ul_refuse(reader, "its sampler lacks an \"input\" or an \"output\"");
    channel->interpolation =
        ul_json_choice(reader, sampler, "interpolation", interpolations, UL_LINEAR);

    const size_t needed = (size_t)input->count * (channel->width / components) *
                          (channel->interpolation == UL_CUBIC_SPLINE ? 3 : 1);
    if (output->count != needed)
        ul_refuse(reader, "%u keys need %zu values, but there are %u", input->count, needed,
                  output->count);
    channel->key_count = input->count;
    channel->times = ul_accessor_floats(reader, input);
    channel->values = ul_accessor_floats(reader, output);
    for (uint32_t i = 1; i < channel->key_count; i++)
        if (channel->times[i] < channel->times[i - 1])
            ul_refuse(reader, "its times run backwards at key %u", i);
}

void ul_gltf_read_animations(ul_document *document)
{
    ul_reader *reader = document->reader;
    ul_gltf *gltf = document->gltf;
    const json_t *list = ul_gltf_list(document, "animations", &gltf->animation_count);
    gltf->animations = UL_TAKE(reader, ul_gltf_animation, gltf->animation_count);
    for (uint32_t i = 0; i < gltf->animation_count; i++) {
        const json_t *object = ul_json_enter(reader, list, "animations", i);
        const json_t *channels = ul_json_array(reader, object, "channels");
        const json_t *samplers = ul_json_array(reader, object, "samplers");
        ul_gltf_animation *animation = &gltf->animations[i];
        animation->name = ul_json_text(reader, object, "name");
        animation->channels = UL_TAKE(reader, ul_channel, json_array_size(channels));

        char name[40];
        snprintf(name, sizeof name, "animations[%u].channels", i);
        for (size_t c = 0; c < json_array_size(channels); c++) {
            const json_t *source = ul_json_enter(reader, channels, name, c);
            ul_channel *channel = &animation->channels[animation->channel_count];
            if (!read_target(document, ul_json_object(reader, source, "target"), channel))
                continue;
            const uint32_t sampler = ul_json_as_index(reader, json_object_get(source, "sampler"),
                                                      "sampler", json_array_size(samplers));
            read_keys(document, json_array_get(samplers, sampler), channel);
            animation->duration =
                fmaxf(animation->duration, channel->times[channel->key_count - 1]);
            animation->channel_count++;
        }
    }
}
