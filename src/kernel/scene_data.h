/* The scene as kernels read it. */
#ifndef KERNEL_SCENE_DATA_H
#define KERNEL_SCENE_DATA_H

#include "kernel/material/slots.h"
#include "kernel/texture/binding_data.h"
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

CONST u32 MATERIAL_MASKED = 1u;
CONST u32 MATERIAL_BLENDED = 2u;
CONST u32 MATERIAL_FILTERS_SHADOWS = 4u; /* shadow rays may cross it */
CONST u32 MATERIAL_EMITS_BEHIND = 8u;
CONST u32 MATERIAL_PACKED_ORM = 16u; /* roughness and metallic share one fetch */
CONST u32 MATERIAL_FLIPS_GREEN = 32u;
CONST u32 MATERIAL_HAS_LAYERS = 64u; /* its MaterialLayers matter */
CONST u32 MATERIAL_IS_UNLIT = 128u;
CONST u32 MATERIAL_IS_INTERFACE = 256u;
CONST u32 MATERIAL_IS_MIX = 512u;
CONST u32 MATERIAL_IS_SOLID = 1024u;
CONST u32 MATERIAL_IS_CONDUCTOR = 2048u;
CONST u32 MATERIAL_REFLECTS_INSIDE = 4096u;
CONST u32 MATERIAL_CULLS_BACK = 16384u; /* for camera rays only: light must not leak through walls */
CONST u32 MATERIAL_IS_CLEAR = 32768u;   /* solid glass with no tint, texture or coat */
CONST u32 MATERIAL_IS_LIGHT = 8192u;    /* of all rectangle and sphere lights: each one's emitter holds its radiance */

/* What every material has. The fields mean what those of SceneMaterial do. */
STRUCT(Material) {
    vec4 base_color;
    vec4 emission; /* radiance, and in w the normal map's strength */
    f32 roughness, metallic, specular, ior;
    f32 alpha_cutoff;
    u32 flags;
    u32 textured; /* a bit for each slot that has an image */
    u32 unused;   /* leaves no padding, so that records compare as bytes */
};

/* What a plain material never loads. */
STRUCT(MaterialLayers) {
    vec4 specular_color;       /* w: transmission */
    vec4 coat;                 /* weight, roughness, normal map strength, index of refraction */
    vec4 sheen;                /* colour, roughness */
    vec4 iridescence;          /* weight, index of refraction, least and greatest thickness in nanometres */
    vec4 diffuse_transmission; /* colour, weight */
    vec4 conductor_eta;        /* w: dispersion */
    vec4 conductor_k;          /* w: bump scale */
    vec4 anisotropy;           /* strength, the rotation's cosine and sine; w: the mix amount */
    uvec2 media;               /* inside and outside; 0 is none */
    uvec2 mixed;               /* the two materials of a mix */
};

STRUCT(Medium) {
    vec4 extinction; /* for each scene unit */
    vec4 scattering; /* w: asymmetry */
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

/* In world space.
 *              a                  b                          c
 * triangle     corner, +1 or -1   corner                     corner       (-1 if its front is reversed)
 * sphere       centre, radius
 * point        position, range    axis                       cosines of the outer and inner angles
 * directional                     the way that light goes */
STRUCT(Emitter) {
    vec4 a, b, c;
    vec4
        radiance; /* intensity for a point, irradiance for a directional light; w: its importance, 0 if never sampled */
    u32 flags;
    u32 trail; /* the way to it from the light tree's root, lowest bit first */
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

/* Cells of the environment's importance map with more than this density are its peaks. */
CONST f32 PEAK_DENSITY = 32.0f;

/* An entry of Walker's alias table over cells of the environment's importance map. */
STRUCT(AliasCell) {
    f32 keep; /* the chance to keep the cell, not its alias */
    u32 cell, alias;
};

READ_BUFFER(VertexBuffer, Vertex, 16);
READ_BUFFER(TriangleBuffer, uvec4, 16);
READ_BUFFER(UvBuffer, vec2, 8);
READ_BUFFER(TableBuffer, vec4, 16);
READ_BUFFER(PartBuffer, Part, 16);
READ_BUFFER(InstanceBuffer, Instance, 16);
READ_BUFFER(TransformBuffer, Transform, 16);
READ_BUFFER(MaterialBuffer, Material, 16);
READ_BUFFER(MaterialLayersBuffer, MaterialLayers, 16);
READ_BUFFER(BindingBuffer, Binding, 16);
READ_BUFFER(MediumBuffer, Medium, 16);
READ_BUFFER(EmitterBuffer, Emitter, 16);
READ_BUFFER(LightNodeBuffer, LightNode, 16);
READ_BUFFER(AliasBuffer, AliasCell, 4);
READ_BUFFER(DensityBuffer, f32, 4);

/* What a scene may lack. Kernels ask with scene_has(). */
CONST u32 FEATURE_LAYERS = 1u;     /* a material with MATERIAL_HAS_LAYERS; so also media and shadow filters */
CONST u32 FEATURE_INSTANCES = 2u;  /* anything outside the static batch */
CONST u32 FEATURE_ANY_HIT = 4u;    /* a part that is not opaque */
CONST u32 FEATURE_LIGHT_TREE = 8u; /* a light that is not distant */
/* Sheen, iridescence, anisotropy, dispersion, a mix, a texture on any layer, or a medium that scatters. */
CONST u32 FEATURE_RARE_LAYERS = 16u;
CONST u32 FEATURE_CACHE = 32u; /* the radiance cache, which only stills have */
CONST u32 FEATURE_ALL = 63u;

STRUCT(SceneData) {
    vec4 sun_disc; /* the direction to the sky's visible sun, and the cosine of its radius */
    vec4 sun_disc_radiance;
    vec4 ambient_above, ambient_below; /* the environment's mean radiance in each hemisphere */
    VertexBuffer vertices;
    VertexBuffer previous_vertices; /* at the last frame; only the deforming meshes, which come first */
    UvBuffer second_uvs;
    TriangleBuffer triangles; /* three vertices and the part */
    PartBuffer parts;
    InstanceBuffer instances;
    TransformBuffer previous_transforms;
    MaterialBuffer materials;
    MaterialLayersBuffer material_layers;
    BindingBuffer bindings; /* SLOT_COUNT for each material */
    MediumBuffer media;
    TableBuffer albedo_tables;
    EmitterBuffer emitters; /* those of the tree, then the distant ones, then the environment */
    LightNodeBuffer light_nodes;
    TableBuffer environment;             /* latitude and longitude */
    DensityBuffer environment_densities; /* of each cell, over the unit square */
    AliasBuffer environment_aliases;     /* two tables: of the peaks, such as a sun, and of all other cells */
    uvec2 environment_size, environment_cell_counts;
    u32 environment_peak_count;
    f32 environment_peak_share; /* of its light */
    f32 environment_scale;
    f32 environment_turn; /* its rotation about +Y, in turns */
    u32 first_distant_emitter, environment_emitter;
    u32 deforming_vertex_count;
    u32 has_second_uvs;
    u32 has_glass;        /* or any other material that shadow rays may cross */
    u32 has_tinted_glass; /* one of those without MATERIAL_IS_CLEAR */
    u32 has_mirrors;      /* or any other material that a guide ray may go on from */
    u32 has_culling;
    u32 camera_medium;
    u32 features;
};

#endif
