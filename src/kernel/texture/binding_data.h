/* How a material's slot is tied to an image on the device. */
#ifndef KERNEL_TEXTURE_BINDING_DATA_H
#define KERNEL_TEXTURE_BINDING_DATA_H

#include "math/lang.h"

/* A sampler is wrap_u + 3 wrap_v, plus 9 for nearest, with wraps in the order repeat, clamp, mirror. */
CONST u32 SAMPLER_COUNT = 18u;
CONST u32 BINDING_SAMPLER_MASK = 31u;
CONST u32 BINDING_SECOND_UV = 32u;
CONST u32 BINDING_TWO_CHANNELS = 64u; /* a normal map without blue or lengths */
CONST u32 BINDING_GREY = 128u;        /* one channel stands for all three */
CONST u32 BINDING_CHANNEL_SHIFT = 8u;
CONST u32 BINDING_TILED = 1024u; /* the image is a table of UDIM tiles */
CONST u32 BINDING_IS_COLOR = 2048u;

CONST u32 SAMPLER_CLAMPS_V = 3u;
CONST u32 SAMPLER_CLAMPS = 4u;
CONST u32 SAMPLER_NEAREST = 9u;

/* A table has a texel for each UDIM tile, and a border for all coordinates beyond them. Where there is a tile, the
 * texel holds the device's number for it, what to add to the mip level, and a negative alpha. Elsewhere it holds the
 * colour to show. */
CONST u32 TILE_TABLE_WIDTH = 12u;
CONST u32 TILE_TABLE_HEIGHT = 102u;

STRUCT(Binding) {
    vec4 matrix; /* the rows of the map from mesh to image coordinates */
    vec2 offset;
    u32 image; /* the device's number for it */
    u32 flags; /* BINDING_*, and in the top half, as a half float, log2 of the texels to a unit of the mesh's uv */
};

#endif
