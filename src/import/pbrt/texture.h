/* pbrt's textures are expressions. Each is folded into a factor times one image, which is baked if need be. */
#ifndef IMPORT_PBRT_TEXTURE_H
#define IMPORT_PBRT_TEXTURE_H

#include "import/importer.h"
#include "import/pbrt/lexer.h"

typedef enum {
    NODE_CONSTANT, /* `value` */
    NODE_IMAGE,    /* `value` times the image, or 1 less that if `inverted` */
    NODE_PRODUCT,  /* of inputs 0 and 1 */
    NODE_MIX,      /* from input 0 to input 1, by input 2 */
    NODE_CHECKER,  /* input 0 on even squares of the binding's coordinates, input 1 on odd ones */
    NODE_POWER,    /* input 0 to the power of `value` */
} TextureKind;

typedef struct {
    TextureKind kind;
    Place place;
    vec3 value;
    u32 inputs[3];          /* earlier textures; 0, which is the constant 1, where there is none */
    TextureBinding binding; /* of an image or a checkerboard, with v running down */
    f32 gamma;              /* of an 8-bit image's code values; 0 for sRGB */
    bool scalar, inverted;
    u32 cost; /* nodes that one evaluation visits */
} TextureNode;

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

/* Zero is empty. */
typedef struct {
    ARRAY(TextureNode) nodes;
    Names names[2]; /* of spectrum and of float textures */
    ARRAY(FoldedTexture) folded; /* so that each is baked once */
    ARRAY(ImageRange) ranges; /* so that each image is measured once */
    Names folded_keys; /* into both */
} Textures;

/* The value of a node that is not an image or a checkerboard. */
vec3 texture_combine(const TextureNode *node, const vec3 inputs[3]);
bool mappings_are_equal(const TextureBinding *a, const TextureBinding *b);

typedef struct {
    u32 texture;
    u32 slot;       /* decides how a baked image is stored */
    bool must_bake; /* also a factor times an image */
} FoldRequest;

/* Both need the images decoded. */
bool texture_fold(Importer *importer, Textures *textures, FoldRequest request, FoldedTexture *folded, Error *error);
/* A binding with no image is white. */
bool texture_measure(Importer *importer, Textures *textures, TextureBinding binding, ImageRange *range, Error *error);

#endif
