/* Building and releasing rigs. */
#include "scene/rig.h"

/* Of a rotation's columns. Starts from the largest component, which is known best (Shepperd 1978). */
static vec4 quaternion_from_axes(vec3 x, vec3 y, vec3 z) {
    vec4 candidates[4] = {{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                          {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                          {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                          {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int best = 3;
    for (int i = 0; i < 3; i++)
        if (candidates[i][i] > candidates[best][best]) best = i;
    return normalize(candidates[best]);
}

void rig_set_matrix(RigNode *node, Transform local) {
    vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    f32 sign = transform_determinant(local) < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        axes[i] = normalize_or(transform_column(local, i) * sign, axes[i]);
        node->rest[RIG_SCALE][i] = dot(axes[i], transform_column(local, i));
    }
    node->rest[RIG_ROTATION] = quaternion_from_axes(axes[0], axes[1], axes[2]);
    node->rest[RIG_TRANSLATION] = vec4(transform_column(local, 3), 0);
    node->local = local;
}

RigAnimation *rig_add_animation(Rig *rig, const char *name, Error *error) {
    size_t index = rig->animations.count;
    if (!ARRAY_PUSH(&rig->animations, error, (RigAnimation){})) return NULL;
    RigAnimation *animation = &rig->animations.at[index];
    animation->name = *name ? text_copy(name, error) : text_format(error, "Animation %zu", index);
    return animation->name ? animation : NULL;
}

bool rig_take_deformer(Rig *rig, RigDeformer *deformer, u32 mesh, Error *error) {
    if (!deformer->joints.count && !deformer->targets.count) return true;
    deformer->mesh = mesh;
    if (!ARRAY_PUSH(&rig->deformers, error, *deformer)) return false;
    *deformer = (RigDeformer){};
    return true;
}

void rig_normalize_influences(RigDeformer *deformer) {
    for (size_t vertex = 0; vertex < deformer->source_count; vertex++) {
        RigInfluence *influences = deformer->influences + vertex * deformer->influence_count;
        f32 sum = 0;
        for (u32 i = 0; i < deformer->influence_count; i++) sum += influences[i].weight;
        for (u32 i = 0; i < deformer->influence_count; i++) influences[i].weight = ratio(influences[i].weight, sum);
    }
}

static void free_target(RigMorphTarget *target) {
    free(target->positions);
    free(target->normals);
    free(target->tangents);
}

void rig_deformer_free(RigDeformer *deformer) {
    free(deformer->origins.at);
    free(deformer->joints.at);
    free(deformer->influences);
    ARRAY_FREE_EACH(&deformer->targets, free_target);
    mesh_free(&deformer->rest);
    free(deformer->dual_quaternion_shares);
    free(deformer->joint_poses);
    *deformer = (RigDeformer){};
}

static void free_channel(RigChannel *channel) {
    free(channel->times);
    free(channel->values);
}

static void free_animation(RigAnimation *animation) {
    free(animation->name);
    ARRAY_FREE_EACH(&animation->channels, free_channel);
}

void rig_free(Rig *rig) {
    if (!rig) return;
    free(rig->nodes.at);
    free(rig->rest_weights.at);
    free(rig->attachments.at);
    ARRAY_FREE_EACH(&rig->deformers, rig_deformer_free);
    ARRAY_FREE_EACH(&rig->animations, free_animation);
    free(rig->weights);
    free(rig->next_weights);
    free(rig);
}
