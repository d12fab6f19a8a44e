/* What moves a scene, as importers build it: a tree of nodes, the things that hang from them, and keyframes.
 * Every index is in range and every number is finite. scene/animation.h plays it. */
#ifndef SCENE_RIG_H
#define SCENE_RIG_H

#include "scene/mesh.h"

typedef enum { RIG_TRANSLATION, RIG_ROTATION, RIG_SCALE, RIG_WEIGHTS } RigProperty;

typedef struct {
    u32 parent;                     /* an earlier node, or NONE */
    vec4 rest[RIG_WEIGHTS];         /* translation, quaternion and scale where no animation sets them */
    Transform local;                /* to the parent's space; used in place of `rest` unless `animated` */
    u32 first_weight, weight_count; /* into Rig.rest_weights */

    /* Kept by the rig. */
    vec4 posed[RIG_WEIGHTS];
    Transform to_world;
    bool animated;                 /* a channel sets its translation, rotation or scale */
    bool changed, weights_changed; /* by the last pose */
} RigNode;

typedef enum { ATTACHED_INSTANCE, ATTACHED_LIGHT, ATTACHED_CAMERA } AttachmentKind;

/* A light shines, and a camera looks, along +Z of its own space. */
typedef struct {
    AttachmentKind kind;
    u32 index, node;
    Transform local; /* to the node's space */
} RigAttachment;

typedef struct {
    u32 node;
    Transform inverse_bind;
} RigJoint;

typedef struct {
    u32 joint; /* into RigDeformer.joints */
    f32 weight;
} RigInfluence;

typedef struct {
    Transform map; /* from the mesh's space to the world */
    /* Only for dual quaternion skins: the same map as a stretch, then a rigid motion. */
    Transform stretch;
    vec4 real, dual;
} RigJointPose;

/* Offsets for each vertex; each array may be NULL. */
typedef struct {
    float (*positions)[3], (*normals)[3], (*tangents)[3];
} RigMorphTarget;

/* Morphs a mesh, then skins it. A skinned mesh ends in world space, so its instance is not attached to a node. */
typedef struct {
    u32 mesh;
    u32 node;         /* holds one weight for each target */
    u32 source_count; /* vertices that influences and targets cover */
    Indices origins; /* for each later vertex, the one that it copies */
    ARRAY(RigJoint) joints;
    u32 influence_count; /* for each vertex; their weights sum to 1, or are 0 where a vertex only follows `node` */
    RigInfluence *influences;
    f32 *dual_quaternion_shares; /* for each vertex, from 0 for linear blending to 1; NULL if all are 0 */
    ARRAY(RigMorphTarget) targets;

    /* Kept by the rig. */
    Mesh rest;
    RigJointPose *joint_poses;
} RigDeformer;

/* The vertex whose influences and offsets a vertex takes. */
static inline u32 rig_source_vertex(const RigDeformer *deformer, u32 vertex) {
    return vertex < deformer->source_count ? vertex : deformer->origins.at[vertex - deformer->source_count];
}

typedef enum { INTERPOLATE_STEP, INTERPOLATE_LINEAR, INTERPOLATE_CUBIC } Interpolation;

typedef struct {
    u32 node;
    RigProperty property;
    Interpolation interpolation;
    u32 key_count; /* at least 1 */
    f32 *times;    /* seconds, never falling */
    f32 *values; /* rig_channel_width numbers for each key; cubic keys hold an in-tangent, a value and an out-tangent */
} RigChannel;

typedef struct {
    char *name;
    ARRAY(RigChannel) channels;
} RigAnimation;

/* Zero is an empty rig. Allocated by importers and released with rig_free. */
struct Rig {
    ARRAY(RigNode) nodes;
    ARRAY(f32) rest_weights;
    ARRAY(RigAttachment) attachments;
    ARRAY(RigDeformer) deformers;
    ARRAY(RigAnimation) animations;

    f32 *weights, *next_weights; /* kept by the rig */
};

static inline u32 rig_channel_width(const Rig *rig, const RigChannel *channel) {
    if (channel->property == RIG_WEIGHTS) return rig->nodes.at[channel->node].weight_count;
    return channel->property == RIG_ROTATION ? 4 : 3;
}

static inline Transform rig_compose(const vec4 properties[RIG_WEIGHTS]) {
    return transform_compose(properties[RIG_TRANSLATION].xyz, properties[RIG_ROTATION], properties[RIG_SCALE].xyz);
}

/* Sets `local`, and `rest` to the nearest that has no shear. */
void rig_set_matrix(RigNode *node, Transform local);
/* Appends one with no channels, which is valid until the next call. One with an empty name is given a number. */
RigAnimation *rig_add_animation(Rig *rig, const char *name, Error *error);
/* Moves the deformer into the rig, for that mesh of the scene, unless it has neither joints nor targets. */
bool rig_take_deformer(Rig *rig, RigDeformer *deformer, u32 mesh, Error *error);
/* Scales each vertex's weights to sum to 1. */
void rig_normalize_influences(RigDeformer *deformer);

/* Ends the building of `scene->rig`: puts all that is attached or deformed in the rest pose, and marks what can move.
 * A rig with no animation is then released. */
bool rig_finish(Scene *scene, Error *error);
void rig_free(Rig *rig);
void rig_deformer_free(RigDeformer *deformer);

/* Writes the channel's value at a time. */
void rig_sample_channel(const RigChannel *channel, u32 width, f32 seconds, f32 *value);
/* Rewrites the deformer's mesh for the nodes' present pose. */
void rig_deform(const Rig *rig, RigDeformer *deformer, Mesh *mesh);

#endif
