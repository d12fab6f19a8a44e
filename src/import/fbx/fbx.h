/* FBX 7, binary or text. Where the format leaves a meaning open, it is the one that Blender gives. */
#ifndef IMPORT_FBX_FBX_H
#define IMPORT_FBX_FBX_H

#include "import/fbx/matrix.h"
#include "import/fbx/objects.h"
#include "scene/rig.h"

/* The properties that make a model's local transform: X(name, FBX's name, default) */
#define FBX_TRANSFORM_PARTS(X)                                                                                         \
    X(TRANSLATION, "Lcl Translation", 0)                                                                               \
    X(ROTATION, "Lcl Rotation", 0)                                                                                     \
    X(SCALING, "Lcl Scaling", 1)                                                                                       \
    X(PRE_ROTATION, "PreRotation", 0)                                                                                  \
    X(POST_ROTATION, "PostRotation", 0)                                                                                \
    X(ROTATION_OFFSET, "RotationOffset", 0)                                                                            \
    X(SCALING_OFFSET, "ScalingOffset", 0)                                                                              \
    X(ROTATION_PIVOT, "RotationPivot", 0)                                                                              \
    X(SCALING_PIVOT, "ScalingPivot", 0)

#define FBX_PART_NAME(name, key, fallback) PART_##name,
typedef enum { FBX_TRANSFORM_PARTS(FBX_PART_NAME) PART_COUNT } FbxPart;

/* FBX's InheritType. */
typedef enum {
    INHERIT_SCALE_BY_AXIS, /* the parent's scale applies along the child's own axes */
    INHERIT_WHOLE,
    INHERIT_NO_SCALE, /* Maya's segment scale compensation */
} FbxInheritance;

/* A model, for each way to it from the root. Node 0 is the root. */
typedef struct {
    const FbxObject *model;
    u32 parent;
    Point parts[PART_COUNT];
    u32 rotation_order;
    bool uses_pre_and_post_rotation;
    FbxInheritance inheritance;
    u32 scale_source; /* the node whose scale multiplies this one's, or NONE */
    Matrix unscaled_to_world, to_world;
    Matrix geometric; /* places the node's geometry, and not its children */
    bool moves, hidden;
    u32 rank, child_rank; /* instances are listed by rank */
} FbxNode;

/* Each node has two in the rig: one translates and turns, and its child scales. */
static inline u32 fbx_rig_placement(u32 node) { return 2 * node; }
static inline u32 fbx_rig_scaling(u32 node) { return 2 * node + 1; }

typedef struct {
    const FbxObject *object;
    Polygons polygons;
    FaceRuns runs; /* in the order of their first faces; each `material` is a place in its model's list, or NONE */
    Point origin;
    Extent extent;
    u32 first_node;
    u32 rig_node; /* holds its morph weights; NONE unless it deforms */
    u32 first_channel, channel_count;
} FbxGeometry;

/* A blend shape channel of one geometry. Its shapes are consecutive morph targets. */
typedef struct {
    const FbxObject *object;
    u32 first_target;
    Numbers full_percents; /* for each shape, the channel's value at which it is shown alone */
} FbxChannel;

typedef struct {
    Importer *importer;
    Scene *scene;
    FbxObjects objects;
    bool from_blender;
    ARRAY(FbxNode) nodes;
    ARRAY(FbxGeometry) geometries;
    ARRAY(FbxChannel) channels;
    Matrix shift;         /* moves the origin */
    u32 default_material;
    ARRAY(bool) glossy;          /* for each material, whether its roughness map holds glossiness */
    Names embedded_files; /* the objects that hold them, by file name */
} Fbx;

/* fbx.c: a warning that starts with the file's path. May be called from any thread. */
PRINTF_LIKE(2) void fbx_warn(const Fbx *fbx, const char *format, ...);

/* nodes.c */
bool fbx_read_nodes(Fbx *fbx, Error *error);
/* PART_COUNT if that property is none. */
FbxPart fbx_find_part(const char *property);
/* The node's translation and rotation, for those values of its parts and that whole scale of its parent. */
Matrix fbx_placement(const FbxNode *node, const Point parts[PART_COUNT], Point parent_scale);
/* Once `shift` is known. */
bool fbx_build_rig(Fbx *fbx, Error *error);

/* geometry.c. May be called from any thread. */
bool fbx_read_geometry(const Fbx *fbx, FbxGeometry *geometry, Error *error);

/* subdivision.c */
bool fbx_subdivide(const Fbx *fbx, FbxGeometry *geometry, Error *error);

/* materials.c: the scene's index of a material, which is read on first use. NULL is the default material. */
bool fbx_find_material(Fbx *fbx, FbxObject *material, const FbxObject *geometry, u32 *index, Error *error);

/* textures.c */
bool fbx_list_embedded_files(Fbx *fbx, Error *error);
bool fbx_read_texture(Fbx *fbx, FbxObject *texture, const FbxObject *geometry, TextureBinding *binding, Error *error);

/* meshes.c: adds the materials, meshes and instances. */
bool fbx_add_meshes(Fbx *fbx, Error *error);

/* skins.c and shapes.c. `sources` has the position that each vertex was made from. */
bool fbx_read_skin(const Fbx *fbx, const FbxGeometry *geometry, const Indices *sources, RigDeformer *deformer,
                   Error *error);
/* Appends the geometry's channels, and gives its rig node their weights. */
bool fbx_read_channels(Fbx *fbx, FbxGeometry *geometry, Error *error);
/* The mesh is in the scene's space. */
bool fbx_read_shapes(const Fbx *fbx, const FbxGeometry *geometry, const Indices *sources, const Mesh *mesh,
                     RigDeformer *deformer, Error *error);
/* Writes the weights of the channel's targets, at their places among those of its node. */
void fbx_channel_weights(const FbxChannel *channel, double percent, f32 *weights);
double fbx_channel_percent(const Fbx *fbx, const FbxChannel *channel);

/* cameras.c and lights.c */
bool fbx_add_camera(Fbx *fbx, u32 node, const FbxObject *attribute, Error *error);
/* After the meshes have their places. */
bool fbx_add_light(Fbx *fbx, u32 node, const FbxObject *attribute, Bounds bounds, Error *error);
/* Hangs a camera or a light from a node, facing along `forward` of its own space or towards the node's target. */
bool fbx_attach(Fbx *fbx, AttachmentKind kind, size_t index, u32 node, vec3 forward, vec3 up, Error *error);

/* animations.c */
bool fbx_read_animations(Fbx *fbx, Error *error);

#endif
