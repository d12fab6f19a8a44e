#include "scene/animation.h"

#include "base/parallel.h"
#include "scene/rig.h"

#include <stdio.h>
#include <string.h>

u32 scene_animation_count(const Scene *scene) { return scene->rig ? u32(scene->rig->animations.count) : 0; }

const char *scene_animation_name(const Scene *scene, u32 animation) {
    if (animation < scene_animation_count(scene)) return scene->rig->animations.at[animation].name;
    return animation == ALL_ANIMATIONS ? "all" : "";
}

static bool plays(u32 animation, size_t index) { return animation == index || animation == ALL_ANIMATIONS; }

f32 scene_animation_duration(const Scene *scene, u32 animation) {
    f32 duration = 0;
    for (u32 a = 0; a < scene_animation_count(scene); a++)
        for (size_t c = 0; plays(animation, a) && c < scene->rig->animations.at[a].channels.count; c++) {
            const RigChannel *channel = &scene->rig->animations.at[a].channels.at[c];
            duration = max(duration, channel->times[channel->key_count - 1]);
        }
    return duration;
}

bool scene_find_animation(const Scene *scene, const char *text, u32 *animation, Error *error) {
    u32 count = scene_animation_count(scene);
    if (!count) return FAIL(error, ERROR_ARGUMENT, "There is no animation \"%s\": the scene has none.", text);
    char names[512] = "", *end = NULL;
    for (u32 i = 0; i < count; i++) {
        *animation = i;
        if (strcmp(scene_animation_name(scene, i), text) == 0) return true;
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s\"%s\"", i ? ", " : "", scene_animation_name(scene, i));
    }
    unsigned long index = strtoul(text, &end, 10);
    *animation = *text && !*end && index < count ? u32(index) : strcmp(text, "all") == 0 ? ALL_ANIMATIONS : NONE;
    return *animation != NONE ||
           FAIL(error, ERROR_ARGUMENT, "There is no animation \"%s\": the scene has %s.", text, names);
}

static void sample_channels(Rig *rig, u32 animation, f32 seconds) {
    for (size_t i = 0; i < rig->nodes.count; i++)
        memcpy(rig->nodes.at[i].posed, rig->nodes.at[i].rest, sizeof rig->nodes.at[i].rest);
    for (size_t i = 0; i < rig->rest_weights.count; i++) rig->next_weights[i] = rig->rest_weights.at[i];
    for (size_t a = rig->animations.count; a-- > 0;)
        for (size_t c = 0; plays(animation, a) && c < rig->animations.at[a].channels.count; c++) {
            const RigChannel *channel = &rig->animations.at[a].channels.at[c];
            RigNode *node = &rig->nodes.at[channel->node];
            f32 *value = channel->property == RIG_WEIGHTS ? rig->next_weights + node->first_weight
                                                          : (f32 *)&node->posed[channel->property];
            rig_sample_channel(channel, rig_channel_width(rig, channel), seconds, value);
        }
}

/* A map that overflowed becomes one that hides what hangs from it. */
static Transform multiply_or_hide(Transform outer, Transform inner) {
    Transform product = transform_multiply(outer, inner);
    return transform_is_finite(product) ? product : (Transform){};
}

static void update_nodes(Rig *rig, bool everything) {
    for (size_t i = 0; i < rig->nodes.count; i++) {
        RigNode *node = &rig->nodes.at[i];
        const RigNode *parent = node->parent == NONE ? NULL : &rig->nodes.at[node->parent];
        node->changed = node->weights_changed = everything;
        for (u32 w = node->first_weight; w < node->first_weight + node->weight_count; w++) {
            node->weights_changed |= rig->weights[w] != rig->next_weights[w];
            rig->weights[w] = rig->next_weights[w];
        }
        if (!everything && !node->animated && !(parent && parent->changed)) continue;
        Transform local = node->animated ? rig_compose(node->posed) : node->local;
        Transform to_world = multiply_or_hide(parent ? parent->to_world : transform_identity(), local);
        node->changed |= !transforms_are_equal(to_world, node->to_world);
        node->to_world = to_world;
    }
}

static void place(Scene *scene, const RigAttachment *attachment) {
    Transform to_world = multiply_or_hide(scene->rig->nodes.at[attachment->node].to_world, attachment->local);
    if (attachment->kind == ATTACHED_INSTANCE) {
        scene->instances.at[attachment->index].to_world = to_world;
    } else if (attachment->kind == ATTACHED_CAMERA) {
        camera_place(&scene->cameras.at[attachment->index].camera, to_world);
    } else {
        SceneLight *light = &scene->lights.at[attachment->index];
        vec3_store(light->position, transform_column(to_world, 3));
        vec3_store(light->direction, normalize_or(transform_column(to_world, 2), vec3(0, 0, 1)));
    }
}

static bool deformer_changed(const Rig *rig, const RigDeformer *deformer) {
    const RigNode *node = &rig->nodes.at[deformer->node];
    bool changed = node->weights_changed || (node->changed && deformer->joints.count);
    for (size_t i = 0; i < deformer->joints.count && !changed; i++)
        changed = rig->nodes.at[deformer->joints.at[i].node].changed;
    return changed;
}

static void deform_if_changed(void *context, size_t index) {
    Scene *scene = context;
    RigDeformer *deformer = &scene->rig->deformers.at[index];
    if (deformer_changed(scene->rig, deformer)) rig_deform(scene->rig, deformer, &scene->meshes.at[deformer->mesh]);
}

static void apply_pose(Scene *scene, u32 animation, f32 seconds, bool everything) {
    Rig *rig = scene->rig;
    sample_channels(rig, animation, seconds);
    update_nodes(rig, everything);
    for (size_t i = 0; i < rig->attachments.count; i++)
        if (rig->nodes.at[rig->attachments.at[i].node].changed) place(scene, &rig->attachments.at[i]);
    parallel_for(rig->deformers.count, deform_if_changed, scene);
}

/* The lists have room for all that the scene holds. */
static void list_changes(const Rig *rig, PoseChanges *changes) {
    Indices *lists[] = {[ATTACHED_INSTANCE] = &changes->instances,
                        [ATTACHED_LIGHT] = &changes->lights,
                        [ATTACHED_CAMERA] = &changes->cameras};
    for (size_t i = 0; i < rig->attachments.count; i++) {
        const RigAttachment *attachment = &rig->attachments.at[i];
        Indices *list = lists[attachment->kind];
        if (rig->nodes.at[attachment->node].changed) list->at[list->count++] = attachment->index;
    }
    for (size_t i = 0; i < rig->deformers.count; i++)
        if (deformer_changed(rig, &rig->deformers.at[i]))
            changes->meshes.at[changes->meshes.count++] = rig->deformers.at[i].mesh;
}

static bool clear_list(Indices *list, size_t capacity, Error *error) {
    list->count = 0;
    return ARRAY_RESERVE(list, capacity + 1, error);
}

bool scene_pose(Scene *scene, u32 animation, f32 seconds, PoseChanges *changes, Error *error) {
    if (animation < ALL_ANIMATIONS && animation >= scene_animation_count(scene))
        return FAIL(error, ERROR_ARGUMENT, "There is no animation %u: the scene has %u.", animation,
                    scene_animation_count(scene));
    if (!is_finite(seconds)) return FAIL(error, ERROR_ARGUMENT, "The time of an animation must be a finite number.");
    if (changes && !(clear_list(&changes->instances, scene->instances.count, error) &&
                     clear_list(&changes->meshes, scene->meshes.count, error) &&
                     clear_list(&changes->lights, scene->lights.count, error) &&
                     clear_list(&changes->cameras, scene->cameras.count, error)))
        return false;
    if (!scene->rig) return true;
    apply_pose(scene, animation, seconds, false);
    if (changes) list_changes(scene->rig, changes);
    return true;
}

void pose_changes_free(PoseChanges *changes) {
    ARRAY_FREE(&changes->instances);
    ARRAY_FREE(&changes->meshes);
    ARRAY_FREE(&changes->lights);
    ARRAY_FREE(&changes->cameras);
}

/* Flags each node as if every channel had just changed it, and from that what can move. */
static void mark_what_moves(Scene *scene) {
    Rig *rig = scene->rig;
    for (size_t a = 0; a < rig->animations.count; a++)
        for (size_t c = 0; c < rig->animations.at[a].channels.count; c++) {
            const RigChannel *channel = &rig->animations.at[a].channels.at[c];
            RigNode *node = &rig->nodes.at[channel->node];
            *(channel->property == RIG_WEIGHTS ? &node->weights_changed : &node->animated) = true;
        }
    for (size_t i = 0; i < rig->nodes.count; i++) {
        RigNode *node = &rig->nodes.at[i];
        node->changed = node->animated || (node->parent != NONE && rig->nodes.at[node->parent].changed);
    }
    for (size_t i = 0; i < rig->attachments.count; i++) {
        const RigAttachment *attachment = &rig->attachments.at[i];
        if (attachment->kind == ATTACHED_INSTANCE)
            scene->instances.at[attachment->index].moves = rig->nodes.at[attachment->node].changed;
    }
    for (size_t i = 0; i < rig->deformers.count; i++)
        scene->meshes.at[rig->deformers.at[i].mesh].deforms = deformer_changed(rig, &rig->deformers.at[i]);
}

bool rig_finish(Scene *scene, Error *error) {
    Rig *rig = scene->rig;
    if (!ALLOCATE(rig->weights, rig->rest_weights.count, error) ||
        !ALLOCATE(rig->next_weights, rig->rest_weights.count, error))
        return false;
    for (size_t i = 0; i < rig->deformers.count; i++) {
        RigDeformer *deformer = &rig->deformers.at[i];
        if (!mesh_copy(&scene->meshes.at[deformer->mesh], &deformer->rest, error) ||
            !ALLOCATE(deformer->joint_poses, deformer->joints.count, error))
            return false;
    }
    mark_what_moves(scene);
    apply_pose(scene, NONE, 0, true);
    if (!rig->animations.count) {
        rig_free(rig);
        scene->rig = NULL;
    }
    return true;
}
