/* Decoders of one 4x4 block, after the Khronos Data Format Specification 1.3. */
#ifndef IMAGE_BLOCKS_BLOCKS_H
#define IMAGE_BLOCKS_BLOCKS_H

#include "image/codec.h"
#include "math/lang.h"

/* Row by row. BC6H fills `values`, the others `codes`. */
typedef union {
    Byte4 codes[16];
    vec4 values[16];
} Texels;

typedef void BlockDecoder(const uint8_t *block, Texels *texels);
BlockDecoder decode_bc1, decode_bc2, decode_bc3, decode_bc4, decode_bc5, decode_bc6h, decode_bc6h_signed, decode_bc7;

bool decompress_with(BlockDecoder *decode, const Image *source, Image *result, Error *error);

/* What BC6H and BC7 share. */

typedef unsigned _BitInt(128) BlockBits;

static inline BlockBits block_bits(const uint8_t *block) {
    return (BlockBits)read_little(block + 8, 8) << 64 | read_little(block, 8);
}

static inline u32 take_bits(BlockBits *bits, u32 count) {
    u32 value = (u32)*bits & ((1u << count) - 1);
    *bits >>= count;
    return value;
}

typedef struct {
    u32 subsets; /* two bits for each texel */
    u32 anchors; /* a bit for each texel whose index is stored one bit short */
} Partition;

Partition block_partition(u32 subset_count, u32 index);
static inline u32 subset_of(Partition partition, u32 texel) { return partition.subsets >> 2 * texel & 3; }
/* Reads sixteen indices of `size` bits, as weights from 0 to 64. */
void take_weights(BlockBits *bits, u32 size, Partition partition, u32 weights[16]);

#endif
