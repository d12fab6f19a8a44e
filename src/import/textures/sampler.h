/* What sampler.c and fold.c share: a texture as a list of steps, with its images ready to be read. */
#ifndef IMPORT_TEXTURES_SAMPLER_H
#define IMPORT_TEXTURES_SAMPLER_H

#include "import/textures/texture.h"

typedef struct {
    ARRAY(ImageTile) tiles; /* uncompressed; none if the file could not be read */
    ARRAY(Image) expanded;       /* those of them that had to be decompressed */
    bool has_alpha, grey; /* known for READ_GREY alone */
    bool converts;
    Transform conversion; /* of its linear colours */
    f32 gamma;            /* 0 for sRGB */
    f32 decoded[256];     /* by 8-bit code value */
} Source;

/* Released with source_free, also after a failure. */
bool source_open(const Scene *scene, const TextureNode *node, Source *source, Error *error);
void source_free(Source *source);
/* Linear, but not converted. */
vec4 source_texel(const Source *source, const Image *tile, size_t index);

typedef struct {
    u32 texture;
    TextureNode node; /* its inputs are earlier steps */
    Source source;
} Step;

struct TextureSampler {
    ARRAY(Step) steps; /* the last gives the result */
};

/* Like sampler_read, but `point` is taken through no part's mapping. */
vec3 sampler_read_unmapped(const TextureSampler *sampler, vec2 point);

#endif
