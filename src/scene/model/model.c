#include "scene/model/model.h"

#include <stdlib.h>
#include <string.h>

#include "scene/environment/environment.h"
#include "scene/model/assets.h"
#include "scene/resources/instances.h"
#include "scene/support/host.h"

static bool give_mesh(unlost_node *node, ul_assets *assets, uint32_t index)
{
    const uint32_t count = assets->gltf->meshes[index].primitive_count;
    const ul_part *shared = ul_assets_mesh(assets, index);
    if (!shared)
        return false;
    if (count > 1) {
        ul_part *parts = ul_allocate(count, sizeof *parts, assets->error);
        if (!parts)
            return false;
        node->parts = parts;
        node->part_count = count;
    }
    for (uint32_t i = 0; i < count; i++)
        node->parts[i] = (ul_part){unlost_mesh_acquire(shared[i].mesh),
                                   unlost_material_acquire(shared[i].material)};
    return true;
}

/* Nodes outside the default scene are made too, but empty: they may be joints, or animated. */
static bool add_node(unlost_model *model, ul_assets *assets, uint32_t index)
{
    const ul_gltf_node *source = &assets->gltf->nodes[index];
    unlost_error *error = assets->error;
    const unlost_node_desc desc = {
        .parent = source->parent == UL_NONE ? model->info.root : model->nodes[source->parent],
        .light = source->shown ? source->light : (unlost_light){0},
        .flags = source->hidden ? UNLOST_NODE_HIDDEN : 0};
    unlost_node *node = model->nodes[index] = unlost_node_create(model->scene, &desc, error);
    if (!node)
        return false;
    node->in_model = true;
    node->transform = source->transform;
    node->local = ul_matrix_of(&source->transform);
    if (source->has_matrix)
        graphene_matrix_init_from_float(&node->local, source->matrix);
    node->skin = source->skin == UL_NONE ? NULL : &model->skins[source->skin];

    model->info.has_lights |= desc.light.type != UNLOST_LIGHT_NONE;
    if (desc.light.type == UNLOST_LIGHT_DIRECTIONAL && !model->info.sun)
        model->info.sun = node;

    if (source->name && !(node->name = ul_copy_text(source->name, error)))
        return false;
    if (source->weights) {
        node->weight_count = assets->gltf->meshes[source->mesh].target_count;
        if (!(node->weights = ul_allocate(node->weight_count, sizeof(float), error)))
            return false;
        memcpy(node->weights, source->weights, node->weight_count * sizeof(float));
    }
    if (!source->shown || source->mesh == UL_NONE)
        return true;
    if (!give_mesh(node, assets, source->mesh))
        return false;
    if (source->instances)
        node->instances = ul_instances_create(assets->engine, source->instances,
                                              source->instance_count, node->part_count, error);
    return node->instances || !source->instances;
}

static bool add_skin(unlost_model *model, const ul_gltf_skin *source, unlost_error *error)
{
    ul_skin *skin = &model->skins[model->skin_count++];
    skin->joint_count = source->joint_count;
    skin->joints = ul_allocate(skin->joint_count, sizeof(unlost_node *), error);
    skin->inverse_binds = ul_allocate(skin->joint_count, sizeof *skin->inverse_binds, error);
    if (!skin->joints || !skin->inverse_binds)
        return false;
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        skin->joints[i] = model->nodes[source->joints[i]];
        graphene_matrix_init_from_float(&skin->inverse_binds[i], source->inverse_binds[i]);
    }
    return true;
}

static bool add_ignored(unlost_model *model, const char *what, unlost_error *error)
{
    return (model->ignored[model->ignored_count++] = ul_copy_text(what, error));
}

static bool build(unlost_model *model, const ul_gltf *gltf, const unlost_model_desc *desc,
                  unlost_error *error)
{
    unlost_engine *engine = model->scene->engine;
    model->info.root =
        unlost_node_create(model->scene, &(unlost_node_desc){.flags = UNLOST_NODE_HIDDEN}, error);
    model->nodes = ul_allocate(gltf->node_count, sizeof(unlost_node *), error);
    model->skins = ul_allocate(gltf->skin_count, sizeof *model->skins, error);
    if (!model->info.root || !model->nodes || !model->skins)
        return false;
    model->info.root->in_model = true;
    model->node_count = gltf->node_count;

    ul_assets assets;
    bool good = ul_assets_open(&assets, engine, gltf, desc, error);
    for (uint32_t i = 0; good && i < gltf->node_count; i++)
        good = add_node(model, &assets, gltf->node_order[i]);
    ul_assets_close(&assets);
    for (uint32_t i = 0; good && i < gltf->ignored_count; i++)
        good = add_ignored(model, gltf->ignored[i], error);
    if (good && assets.dropped_maps)
        good = add_ignored(model, "maps after a material's ninth", error);
    for (uint32_t i = 0; good && i < gltf->skin_count; i++)
        good = add_skin(model, &gltf->skins[i], error);
    if (!good || !ul_model_copy_animations(model, gltf, error))
        return false;
    if (gltf->image_light)
        model->environment = ul_environment_from_light(engine, gltf->image_light, error);
    return model->environment || !gltf->image_light;
}

static void set_environment(unlost_scene *scene, unlost_environment *environment)
{
    unlost_environment_release(scene->lighting.environment);
    scene->lighting.environment = unlost_environment_acquire(environment);
}

static unlost_model *create(unlost_scene *scene, const ul_gltf *gltf, const unlost_model_desc *desc,
                            unlost_error *error)
{
    unlost_model *model = ul_allocate(1, sizeof *model, error);
    if (!model)
        return NULL;
    model->scene = scene;
    model->next = scene->models;
    scene->models = model;
    if (!build(model, gltf, desc, error)) {
        unlost_model_destroy(model);
        return NULL;
    }
    model->info.root->flags = 0; /* It was hidden from the frames that `progress` drew. */
    model->info.has_environment = model->environment != NULL;
    if (model->environment)
        set_environment(scene, model->environment);
    if (gltf->animation_count)
        unlost_model_play(model, 0, NULL, NULL);
    return model;
}

static bool report_download(uint64_t done, uint64_t total, void *userdata)
{
    (void)done, (void)total;
    const unlost_model_desc *desc = userdata;
    return !desc->progress || desc->progress(-1, desc->userdata);
}

unlost_model *unlost_model_load_with(unlost_scene *scene, const char *location,
                                     const unlost_model_desc *desc, unlost_error *error)
{
    unlost_model_desc own = desc ? *desc : (unlost_model_desc){0};
    ul_reader reader;
    ul_gltf gltf = {0};
    unlost_model *model = NULL;
    if (ul_parse_location(&reader, location, report_download, &own, ul_parse_gltf, &gltf, error) &&
        !(model = create(scene, &gltf, &own, error)))
        ul_blame(location, error);
    ul_reader_close(&reader);
    return model;
}

unlost_model *unlost_model_load(unlost_scene *scene, const char *location, unlost_error *error)
{
    return unlost_model_load_with(scene, location, NULL, error);
}

void unlost_model_destroy(unlost_model *model)
{
    if (!model)
        return;
    unlost_model **link = &model->scene->models;
    while (*link != model)
        link = &(*link)->next;
    *link = model->next;

    if (model->environment && model->scene->lighting.environment == model->environment)
        set_environment(model->scene, NULL);
    unlost_environment_release(model->environment);
    if (model->info.root)
        ul_node_free(model->info.root);
    for (uint32_t i = 0; i < model->skin_count; i++) {
        free(model->skins[i].joints);
        free(model->skins[i].inverse_binds);
    }
    ul_model_free_animations(model);
    for (uint32_t i = 0; i < model->ignored_count; i++)
        free(model->ignored[i]);
    free(model->skins);
    free(model->nodes);
    free(model);
}

unlost_model_info unlost_model_get_info(const unlost_model *model)
{
    return model->info;
}

const char *const *unlost_model_get_ignored(const unlost_model *model)
{
    return (const char *const *)model->ignored;
}

unlost_node *unlost_model_find_node(const unlost_model *model, const char *name)
{
    for (uint32_t i = 0; i < model->node_count; i++)
        if (model->nodes[i]->name && strcmp(model->nodes[i]->name, name) == 0)
            return model->nodes[i];
    return NULL;
}
