/* The scene as kernels read it. */
#ifndef KERNEL_SCENE_DATA_H
#define KERNEL_SCENE_DATA_H

#include "kernel/backdrop_data.h"
#include "kernel/closure_table.h"
#include "kernel/texture/binding_data.h"
#include "kernel/texture/slots.h"
#include "math/transform.h"

STRUCT(Vertex) {
    uvec4 position_normal; /* pack_vector of the position and the pack_direction of the normal, or NONE for flat */
    vec2 uv;
    u32 tangent; /* pack_direction with the bitangent's sign in the lowest bit (1 is negative), or NONE */
    u32 color;   /* packUnorm4x8 of the square root of linear RGBA */
};

/* A run of triangles with one material. */
STRUCT(Part) {
    u32 material;
    u32 first_triangle;
    u32 first_emitter; /* counted from its instance's first, with one for each triangle; NONE if it emits nothing */
    u32 owner;         /* in the static batch, the scene's instance that it came from; else 0 */
    f32 clearance;     /* how much further from it rays start, to be beyond a blended decal that lies on it */
    u32 unused[3];
};

/* Instance 0 is the static batch: all meshes that are used once and never move, merged in world space. */
CONST u32 STATIC_BATCH = 0u;

STRUCT(Instance) {
    Transform to_world, to_object;
    u32 first_part;
    u32 first_emitter;
    u32 sphere_emitter; /* the sphere light whose shape this is, or NONE */
    f32 scale;          /* the cube root of its determinant: negative if it mirrors */
};

CONST u32 MATERIAL_MASKED = 0x1u;
CONST u32 MATERIAL_BLENDED = 0x2u;
CONST u32 MATERIAL_FILTERS_SHADOWS = 0x4u; /* some of it is smooth glass or an interface, which shadow rays may cross */
CONST u32 MATERIAL_EMITS_BEHIND = 0x8u;
CONST u32 MATERIAL_PACKED_ORM = 0x10u; /* roughness and metallic share one fetch */
CONST u32 MATERIAL_FLIPS_GREEN = 0x20u;
CONST u32 MATERIAL_HAS_LAYERS = 0x40u; /* it is not plain: its MaterialLayers matter */
CONST u32 MATERIAL_IS_UNLIT = 0x80u;
CONST u32 MATERIAL_IS_INTERFACE = 0x100u;
CONST u32 MATERIAL_IS_MIX = 0x200u;
CONST u32 MATERIAL_IS_SOLID = 0x400u;
CONST u32 MATERIAL_IS_CONDUCTOR = 0x800u;
CONST u32 MATERIAL_REFLECTS_INSIDE = 0x1000u;
CONST u32 MATERIAL_IS_LIGHT = 0x2000u;   /* of all rectangle and sphere lights: each one's emitter holds its radiance */
CONST u32 MATERIAL_CULLS_BACK = 0x4000u; /* for camera rays only: light must not leak through walls */
CONST u32 MATERIAL_IS_CLEAR = 0x8000u;   /* solid glass with no tint, texture or coat */
CONST u32 MATERIAL_NESTS = 0x10000u;     /* a solid that refracts against the medium round it, not against air */
CONST u32 MATERIAL_IS_INVISIBLE = 0x20000u;
CONST u32 MATERIAL_TRANSMITS = 0x40000u;  /* a path may cross it */
CONST u32 MATERIAL_IS_OPENPBR = 0x80000u; /* SceneMaterial.model */
CONST u32 MATERIAL_HAS_SUBSURFACE = 0x100000u;
CONST u32 MATERIAL_IS_TRIPLANAR = 0x200000u;
CONST u32 MATERIAL_HAS_FLAKES = 0x400000u;
CONST u32 MATERIAL_NEEDS_ANY_HIT =
    MATERIAL_MASKED | MATERIAL_BLENDED | MATERIAL_FILTERS_SHADOWS | MATERIAL_IS_INVISIBLE;

/* What every material has. The fields mean what those of SceneMaterial do. */
STRUCT(Material) {
    vec4 base_color; /* w: alpha */
    vec4 emission;   /* radiance; w is unused */
    f32 roughness, metallic, specular, ior;
    f32 alpha_cutoff, normal_strength;
    u32 flags;
    u32 textured; /* a bit for each slot that has an image */
};

/* What a plain material never loads. */
STRUCT(MaterialLayers) {
#define DECLARE_LAYER_COLOR(member, key, initial, low, high, unit, section, label, help) vec4 member;
    LAYER_PARAMETERS(DECLARE_LAYER_COLOR, SKIP_PARAMETER)
    vec4 conductor_eta, conductor_k;
    vec2 iridescence_thickness; /* nanometres at a texel of 0 and of 1 */
    uvec2 mix_materials;
    f32 mix_amount, bump_scale;
    u32 inside_medium, outside_medium; /* into SceneData.media */
    u32 closures;                      /* a bit for each CLOSURE_* that it has */
#define DECLARE_LAYER_NUMBER(member, key, initial, low, high, unit, section, label, help) f32 member;
    LAYER_PARAMETERS(SKIP_PARAMETER, DECLARE_LAYER_NUMBER)
};

/* A homogeneous medium. Number 0 is the vacuum. */
STRUCT(Medium) {
    vec4 extinction, scattering; /* for each scene unit; w is unused */
    f32 asymmetry;               /* Henyey and Greenstein's g */
    f32 ior;
    u32 priority; /* where solids overlap, the space belongs to the highest */
};

CONST u32 EMITTER_TRIANGLE = 0u;
CONST u32 EMITTER_SPHERE = 1u;
CONST u32 EMITTER_POINT = 2u; /* and spot */
CONST u32 EMITTER_DIRECTIONAL = 3u;
CONST u32 EMITTER_ENVIRONMENT = 4u;
CONST u32 EMITTER_KIND_MASK = 7u;
CONST u32 EMITTER_TWO_SIDED = 8u;
CONST u32 EMITTER_TEXTURED = 16u;
CONST u32 EMITTER_SMOOTH_FALLOFF = 32u;
CONST u32 EMITTER_INVISIBLE = 64u; /* no ray can hit it */
CONST u32 EMITTER_COATED = 128u;
CONST u32 EMITTER_HAS_IMAGE = 256u; /* a texture or profile; b.w is 32 times its number, plus its sampler */
CONST u32 EMITTER_HIDDEN_FROM_CAMERA = 0x8000000u;
CONST u32 EMITTER_GROUP_SHIFT = 28u; /* the highest bits hold its light group */

/* In world space. The kind decides what the three vectors hold.
 *              a                  b                          c
 * triangle     corner, +1 or -1   corner                     corner       (-1 if its front is reversed)
 * sphere       centre, radius
 * point        position, range    axis                       cosines of the outer and inner angles; the octahedral
 *                                                             direction of a profile's horizontal angle 0
 * directional                     the way that light goes */
STRUCT(Emitter) {
    vec4 a, b, c;
    /* Intensity for a point light, and irradiance for a directional one. w: its importance, or 0 if never sampled. */
    vec4 radiance;
    u32 flags;
    u32 bit_trail; /* the way to it from the light tree's root, lowest bit first */
    u32 triangle, material;
};

CONST u32 LIGHT_NODE_LEAF = 0x80000000u;
CONST u32 LIGHT_NODE_TWO_SIDED = 0x40000000u;
CONST u32 LIGHT_NODE_INDEX_MASK = 0x3fffffffu;

STRUCT(LightNode) {
    vec4 sphere;   /* bounds its emitters: centre, radius */
    u32 axis;      /* pack_direction of the cone that bounds their normals */
    f32 cosine;    /* of that cone's half angle */
    f32 intensity; /* the sum of theirs, along their normals */
    u32 link;      /* LIGHT_NODE_* and the emitter, or the first of two children */
};

/* A subtree of the light tree, about which the guiding field learns as one light. */
STRUCT(LightCluster) {
    u32 node;
    u32 bit_trail, depth; /* the way to it from the root */
    u32 unused;
};

CONST u32 LIGHT_CLUSTER_LIMIT = 16u;

/* Cells of the environment's importance map with more than this density are its peaks. */
CONST f32 PEAK_DENSITY = 32.0f;

/* An entry of Walker's alias table over cells of the environment's importance map. */
STRUCT(AliasCell) {
    f32 keep; /* the probability of keeping the cell, not its alias */
    u32 cell, alias;
};

READ_BUFFER(VertexInput, Vertex, 16);
READ_BUFFER(Vec2Input, vec2, 8);
READ_BUFFER(PartInput, Part, 16);
READ_BUFFER(InstanceInput, Instance, 16);
READ_BUFFER(TransformInput, Transform, 16);
READ_BUFFER(MaterialInput, Material, 16);
READ_BUFFER(MaterialLayersInput, MaterialLayers, 16);
READ_BUFFER(BindingInput, Binding, 16);
READ_BUFFER(MediumInput, Medium, 16);
READ_BUFFER(EmitterInput, Emitter, 16);
READ_BUFFER(LightNodeInput, LightNode, 16);
READ_BUFFER(AliasInput, AliasCell, 4);

STRUCT(SceneData) {
    BackdropData backdrop;
    vec4 sun_disc; /* the direction to the sky's visible sun, and the cosine of its radius */
    vec4 sun_disc_radiance;
    vec4 ambient_above, ambient_below;                /* the environment's mean radiance in each hemisphere */
    LightCluster light_clusters[LIGHT_CLUSTER_LIMIT]; /* the first stand for the distant emitters, and hold nothing */
    VertexInput vertices;
    VertexInput previous_vertices; /* at the last frame; only the deforming meshes, which come first */
    Vec2Input second_uvs;
    Uvec4Input triangles; /* three vertices and the part */
    PartInput parts;
    TransformInput
        part_frames; /* with FEATURE_PROJECTION: from each part's vertices to its object's axes, in scene units */
    InstanceInput instances;
    TransformInput previous_transforms;
    MaterialInput materials;
    MaterialLayersInput material_layers;
    BindingInput bindings; /* SLOT_COUNT for each material */
    MediumInput media;
    Vec4Input albedo_tables;
    EmitterInput emitters; /* those of the tree, then the distant ones, then the environment */
    LightNodeInput light_nodes;
    Vec4Input environment;          /* latitude and longitude */
    F32Input environment_densities; /* of each cell, over the unit square */
    AliasInput environment_aliases; /* two tables: of the peaks, such as a sun, and of all other cells */
    uvec2 environment_size, environment_cell_counts;
    u32 environment_peak_count;
    f32 environment_peak_fraction; /* of its light */
    f32 environment_scale;
    f32 environment_turn; /* its rotation about +Y, in turns */
    u32 first_distant_emitter, environment_emitter;
    u32 light_cluster_count; /* 0 if there are too many distant emitters */
    u32 deforming_vertex_count;
    u32 has_second_uvs;
    u32 has_glass;        /* or any other material that a path may cross without using up a bounce */
    u32 has_tinted_glass; /* a material that filters shadows and is not MATERIAL_IS_CLEAR */
    u32 has_clear_glass;
    u32 has_mirrors;      /* or any other material that primary surface replacement may look past */
    u32 has_delta_lights; /* a point, spot or directional one */
    u32 has_culling;
    u32 camera_medium;
    u32 features; /* the FEATURE_* that it has */
};

#endif
