/* Textures that are expressions, as in pbrt and in shader networks. Each is folded into a factor times one image, which
 * is baked if need be. A single number is held in all three components. */
#ifndef IMPORT_TEXTURES_TEXTURE_H
#define IMPORT_TEXTURES_TEXTURE_H

#include "image/primaries.h"
#include "import/importer.h"

typedef enum {
    NODE_CONSTANT,    /* `value` */
    NODE_IMAGE,       /* `value` times the image plus `bias`, or 1 less that if `inverted` */
    NODE_CHECKER,     /* input 0 on even squares of the binding's coordinates, input 1 on odd ones */
    NODE_COORDINATES, /* the binding's, with v running up */
    /* These follow from their inputs alone, in order. */
    NODE_PRODUCT,
    NODE_SUM,
    NODE_QUOTIENT, /* 0 for a divisor of 0 */
    NODE_POWER,
    NODE_MINIMUM,
    NODE_MAXIMUM,
    NODE_GREATER, /* 1 or 0 */
    NODE_DOT,
    NODE_FLOOR,
    NODE_SINE,
    NODE_LOGARITHM,
    NODE_HSV_FROM_RGB,
    NODE_RGB_FROM_HSV,
    NODE_MIX,     /* from input 0 to input 1, by input 2 */
    NODE_COMBINE, /* the first component of each */
} TextureKind;

typedef enum {
    READ_COLOR,
    READ_CHANNEL, /* the binding's */
    READ_GREY,    /* as in pbrt: alpha if the image has any, else the mean of its colours */
} ImageRead;

typedef struct {
    TextureKind kind;
    Place place;
    vec3 value, bias;
    u32 inputs[3];          /* earlier textures; TEXTURE_ONE where there is none */
    TextureBinding binding; /* with v running down */
    u32 cost;               /* its parts that vary, each as often as it is used; at most TEXTURE_COST_CEILING */

    /* Of an image. */
    ImageRead read;
    f32 gamma;                  /* of code values; 0 for sRGB */
    const Primaries *primaries; /* of a file that states none; NULL for Rec. 709's */
    bool is_data;               /* its values are no colours, so primaries do not apply */
    bool inverted;
    vec3 fallback; /* stands for the texels if the file cannot be read */
} TextureNode;

enum { TEXTURE_ONE = 0, TEXTURE_COST_CEILING = 1 << 20 };

typedef struct {
    vec3 factor;
    TextureBinding binding; /* its image is NONE for a constant */
    bool approximate;       /* parts with different mappings were baked over the unit square */
} FoldedTexture;

/* Of the linear colours of an image. */
typedef struct {
    f32 mean_luminance, peak;
    bool has_alpha;
} ImageRange;

/* Made by expressions_start, and released with expressions_free. */
typedef struct {
    ARRAY(TextureNode) nodes;
    Names node_keys; /* so that equal expressions are one texture */
    ARRAY(FoldedTexture) folded; /* so that each is baked once */
    ARRAY(ImageRange) ranges; /* so that each image is measured once */
    Names folded_keys; /* into both */
} Textures;

/* expression.c */
bool expressions_start(Textures *textures, Error *error);
void expressions_free(Textures *textures);
/* Gives the simplest texture that is equal to the node, which is added if it is new. */
bool texture_add(Textures *textures, TextureNode node, u32 *texture, Error *error);
/* The value of a node that follows from its inputs alone. */
vec3 texture_combine(TextureKind kind, vec3 a, vec3 b, vec3 c);
bool mappings_are_equal(const TextureBinding *a, const TextureBinding *b);

/* All that follows needs the images decoded. */

/* sampler.c: reads a texture at any point. */
typedef struct TextureSampler TextureSampler;

/* Released with sampler_free. The textures and the scene's images must not change meanwhile. */
TextureSampler *sampler_create(const Scene *scene, const Textures *textures, u32 texture, Error *error);
void sampler_free(TextureSampler *sampler);
bool sampler_reads_images(const TextureSampler *sampler);
u32 sampler_uv_set(const TextureSampler *sampler);
/* At a mesh's coordinates, with v running down. The result is finite. May be called from any thread. */
vec3 sampler_read(const TextureSampler *sampler, vec2 uv);

/* fold.c */
typedef struct {
    u32 texture;
    u32 slot;         /* decides how a baked image is stored */
    const char *name; /* for a baked image */
    bool must_bake;   /* also a factor times an image */
} FoldRequest;

bool texture_fold(Importer *importer, Textures *textures, FoldRequest request, FoldedTexture *folded, Error *error);
/* The same for a material's slot, whose factor cannot exceed `most`. */
bool texture_fold_within(Importer *importer, Textures *textures, FoldRequest request, f32 most, FoldedTexture *folded,
                         Error *error);
/* The renderer multiplies alpha by the base colour's own. If that is the alpha slot's, this empties the slot. Else
 * `must_bake` says whether the base colour has an alpha to be rid of. */
bool texture_settle_alpha(Importer *importer, Textures *textures, SceneMaterial *material, bool *must_bake,
                          Error *error);
/* A binding with no image is white. */
bool texture_measure(Importer *importer, Textures *textures, TextureBinding binding, ImageRange *range, Error *error);

#endif
