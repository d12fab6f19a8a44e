/* Morph targets and skinning, by linear blending or with dual quaternions (Kavan et al. 2008). */
#include "base/parallel.h"
#include "scene/rig.h"

enum { VERTICES_FOR_A_TASK = 4096 };

typedef struct {
    const RigDeformer *deformer;
    const f32 *weights;
    Transform node_to_world;
    Mesh *mesh;
} Deformation;

static Transform add_weighted(Transform sum, Transform term, f32 weight) {
    return (Transform){sum.x + term.x * weight, sum.y + term.y * weight, sum.z + term.z * weight};
}

static vec4 quaternion_multiply(vec4 a, vec4 b) {
    return vec4(a.xyz * b.w + b.xyz * a.w + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

static vec4 conjugate(vec4 q) { return q * vec4(-1, -1, -1, 1); }

static void split_joint_pose(RigJointPose *pose) {
    RigNode nearest;
    rig_set_matrix(&nearest, pose->map);
    pose->real = nearest.rest[RIG_ROTATION];
    pose->dual = quaternion_multiply(nearest.rest[RIG_TRANSLATION], pose->real) / 2;
    pose->stretch = transform_multiply(transform_compose(vec3(0), conjugate(pose->real), vec3(1)), pose->map);
    pose->stretch.x.w = pose->stretch.y.w = pose->stretch.z.w = 0;
}

static Transform blend_dual_quaternions(const RigDeformer *deformer, const RigInfluence *influences) {
    Transform stretch = {};
    vec4 real = vec4(0), dual = vec4(0);
    for (u32 i = 0; i < deformer->influence_count; i++) {
        const RigJointPose *pose = &deformer->joint_poses[influences[i].joint];
        f32 weight = dot(real, pose->real) < 0 ? -influences[i].weight : influences[i].weight; /* the short way round */
        stretch = add_weighted(stretch, pose->stretch, influences[i].weight);
        real += pose->real * weight;
        dual += pose->dual * weight;
    }
    vec3 translation = quaternion_multiply(dual, conjugate(real)).xyz * ratio(2, dot(real, real));
    return transform_multiply(transform_compose(translation, real, vec3(1)), stretch);
}

static Transform blend_joints(const Deformation *work, u32 source) {
    const RigDeformer *deformer = work->deformer;
    const RigInfluence *influences = &deformer->influences[(size_t)source * deformer->influence_count];
    f32 share = deformer->dual_quaternion_shares ? deformer->dual_quaternion_shares[source] : 0, total = 0;
    Transform sum = {};
    for (u32 i = 0; i < deformer->influence_count; i++) {
        sum = add_weighted(sum, deformer->joint_poses[influences[i].joint].map, influences[i].weight * (1 - share));
        total += influences[i].weight;
    }
    if (!(total > 0)) return work->node_to_world;
    return share > 0 ? add_weighted(sum, blend_dual_quaternions(deformer, influences), share) : sum;
}

static void deform_vertex(const Deformation *work, u32 vertex) {
    const RigDeformer *deformer = work->deformer;
    const Mesh *rest = &deformer->rest;
    u32 source = rig_source_vertex(deformer, vertex);
    vec3 position = vec3_load(rest->positions[vertex]);
    vec3 normal = rest->normals ? vec3_load(rest->normals[vertex]) : vec3(0);
    vec3 tangent = rest->tangents ? vec3_load(rest->tangents[vertex]) : vec3(0);
    for (size_t i = 0; i < deformer->targets.count; i++) {
        const RigMorphTarget *target = &deformer->targets.at[i];
        if (work->weights[i] == 0) continue;
        if (target->positions) position += vec3_load(target->positions[source]) * work->weights[i];
        if (target->normals) normal += vec3_load(target->normals[source]) * work->weights[i];
        if (target->tangents) tangent += vec3_load(target->tangents[source]) * work->weights[i];
    }
    if (deformer->joints.count) {
        Transform skin = blend_joints(work, source);
        position = transform_point(skin, position);
        normal = transform_unit_normal(skin, normal);
        tangent = transform_vector(skin, tangent);
    }
    if (is_finite(position.x + position.y + position.z)) vec3_store(work->mesh->positions[vertex], position);
    if (rest->normals) vec3_store(work->mesh->normals[vertex], normalize_or(normal, vec3(0)));
    if (rest->tangents) vec3_store(work->mesh->tangents[vertex], normalize_or(tangent, vec3(0)));
}

static void deform_vertices(void *context, size_t task) {
    const Deformation *work = context;
    u32 first = u32(task) * VERTICES_FOR_A_TASK;
    u32 end = min(first + VERTICES_FOR_A_TASK, work->deformer->rest.vertex_count);
    for (u32 vertex = first; vertex < end; vertex++) deform_vertex(work, vertex);
}

void rig_deform(const Rig *rig, RigDeformer *deformer, Mesh *mesh) {
    for (size_t i = 0; i < deformer->joints.count; i++) {
        const RigJoint *joint = &deformer->joints.at[i];
        RigJointPose *pose = &deformer->joint_poses[i];
        pose->map = transform_multiply(rig->nodes.at[joint->node].to_world, joint->inverse_bind);
        if (deformer->dual_quaternion_shares) split_joint_pose(pose);
    }
    const RigNode *node = &rig->nodes.at[deformer->node];
    Deformation work = {deformer, rig->weights + node->first_weight, node->to_world, mesh};
    parallel_for((deformer->rest.vertex_count + VERTICES_FOR_A_TASK - 1) / VERTICES_FOR_A_TASK, deform_vertices, &work);
    mesh_update_bounds(mesh);
}
