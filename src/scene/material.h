/* A material as files and users state it: OpenPBR's layers, with what glTF and pbrt need beside them. */
#ifndef SCENE_MATERIAL_H
#define SCENE_MATERIAL_H

#include "image/image.h"
#include "kernel/closure_table.h"
#include "kernel/texture/slots.h"

typedef enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR } TextureWrap;

typedef struct {
    u32 image;   /* into Scene.images, or NONE */
    u32 channel; /* 0 to 3: which one a slot that holds a single number reads */
    u32 uv_set;  /* 0 or 1 */
    /* Applied as scale, rotation, offset. (0, 0) is the image's top left, and with c and s the cosine and sine of the
     * rotation, u' = c u + s v and v' = c v - s u, as in KHR_texture_transform. */
    f32 scale[2], rotation, offset[2];
    TextureWrap wrap[2];
    bool nearest;
    bool no_mipmaps;      /* it is read at full size from any distance */
    bool linear;          /* code values are linear, although the slot is an sRGB one */
    bool space_is_stated; /* by the scene's file, so that the image's tags and OpenColorIO's rules do not count */
    u32 color_space;      /* a symbol: the OpenColorIO space that the user says the image is in, or 0 */
    u32 size_limit;       /* pixels that stay resident on the longer side; 0 leaves it to the renderer */
} TextureBinding;

typedef enum { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND } AlphaMode;

typedef enum {
    MATERIAL_LAYERED,
    MATERIAL_UNLIT,     /* shows its base colour and lights nothing */
    MATERIAL_INTERFACE, /* invisible: it only parts two media */
    MATERIAL_MIX,       /* `mix_materials[1]` with probability `mix_amount`, else `mix_materials[0]` */
} MaterialKind;

/* Whose meaning a few inputs have. docs/materials.md lists them. */
typedef enum { MODEL_GLTF, MODEL_OPENPBR } MaterialModel;

/* Colours are linear Rec. 709. Each texture multiplies its factor. */
typedef struct {
    char *name, *source_id; /* owned; the id is like "gltf:material/1" */
    MaterialKind kind;
    MaterialModel model;
    f32 base_color[4]; /* and alpha */
    f32 emissive[4];   /* radiance, and a strength that multiplies it */
    f32 roughness;     /* the square root of GGX's alpha; 0 is a true mirror */
    f32 metallic;
    f32 occlusion_strength; /* kept for tools: path-traced light ignores occlusion maps */
    f32 normal_strength;
    bool normal_flip_y; /* the normal map's green points down the image, as in DirectX, not up as in glTF */
    f32 bump_scale;     /* scene units of height for a bump texel of 1 */
    AlphaMode alpha_mode;
    f32 alpha_cutoff;
    bool packed_orm;   /* the roughness slot's image holds occlusion, roughness and metallic in R, G and B */
    bool double_sided; /* the back emits too; every surface scatters on both sides */

    bool culls_back; /* unless it is double-sided or transmits, the camera sees through its back, as glTF asks */

    bool invisible; /* no ray meets it, but light samples still find its emission: pbrt's area light of alpha 0 */

    f32 ior, specular;
    f32 thickness; /* 0 is a thin sheet; any more makes the mesh the boundary of a solid */
    u32 priority;  /* where solids overlap, the space belongs to the highest */
    f32 attenuation_color[3];
    f32 attenuation_distance;     /* scene units; 0 means that nothing is absorbed */
    f32 iridescence_thickness[2]; /* nanometres at a texel of 0 and of 1; the second without a texture */
    /* Transmission, subsurface scattering, the coat and the other layers. */
#define DECLARE_COLOR_PARAMETER(member, ...) f32 member[3];
#define DECLARE_NUMBER_PARAMETER(member, ...) f32 member;
    LAYER_PARAMETERS(DECLARE_COLOR_PARAMETER, DECLARE_NUMBER_PARAMETER)

    bool conductor; /* the metal has this complex index of refraction, and the base colour only tints it */
    f32 conductor_eta[3], conductor_k[3];
    bool internal_reflection; /* the diffuse base lies under the dielectric, which darkens it: pbrt's coateddiffuse */
    u32 mix_materials[2];
    f32 mix_amount;
    u32 inside_medium, outside_medium; /* into Scene.media, or NONE; the outside is in front of a triangle */

    TextureBinding textures[SLOT_COUNT];
} SceneMaterial;

/* glTF's default material, but not metallic, with no name and with each slot set to read glTF's channel. */
SceneMaterial material_default(void);
/* With its colours, and its other values that go by channel, in that WORKING_* space. */
SceneMaterial material_in_space(SceneMaterial material, u32 space);
/* How a slot reads its image by default, and with this binding. */
TextureUse slot_use(u32 slot);
TextureUse binding_use(const TextureBinding *binding, u32 slot);

#endif
