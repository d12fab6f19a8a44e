/* A layer's values: half floats, in slabs of 16 channels, each of which is a picture.
 *
 * A row is padded to whole tiles, and has one more pixel at each end. Those beside the picture are zero in what a layer
 * writes, so that a matrix can be loaded straight from a row, with no test of bounds. */
#ifndef KERNEL_NEURAL_TENSOR_H
#define KERNEL_NEURAL_TENSOR_H

#include "kernel/buffers.h"
#include "kernel/packing.h"

CONST u32 SLAB_CHANNELS = 16u;
CONST u32 TENSOR_TILE = 32u; /* pixels of a row that a group works on */

STRUCT(TensorShape) {
    u32 width, height;
    u32 slab_count;
    u32 pitch; /* pixels from one row to the next */
};

KERNEL_FN TensorShape tensor_shape(u32 width, u32 height, u32 channels) {
    TensorShape shape;
    shape.width = width;
    shape.height = height;
    shape.slab_count = channels / SLAB_CHANNELS;
    shape.pitch = (width + TENSOR_TILE - 1u) / TENSOR_TILE * TENSOR_TILE + 2u;
    return shape;
}

/* Counts pixels of 16 channels. `x` may be -1. */
KERNEL_FN u32 tensor_index(TensorShape shape, u32 slab, i32 x, u32 y) {
    return (slab * shape.height + y) * shape.pitch + u32(x + 1);
}

/* In such pixels. The last tile of a layer with a stride of 2 reads past the end of its source's last row. */
KERNEL_FN u32 tensor_length(TensorShape shape) { return shape.slab_count * shape.height * shape.pitch + TENSOR_TILE; }

/* Kernels other than the layers take the channels in quads. */
STRUCT(Tensor) {
    TensorShape shape;
    Uvec2Buffer quads;
};

STRUCT(TensorInput) {
    TensorShape shape;
    Uvec2Input quads;
};

KERNEL_FN u32 quad_index(TensorShape shape, ivec2 pixel, u32 quad) {
    return 4u * tensor_index(shape, quad / 4u, pixel.x, u32(pixel.y)) + quad % 4u;
}

KERNEL_FN vec4 tensor_quad(TensorInput tensor, ivec2 pixel, u32 quad) {
    return unpack_halves(tensor.quads.at[quad_index(tensor.shape, pixel, quad)]);
}

/* All that enters a network or its history is packed with this, so that what is not finite cannot spread or stay. */
KERNEL_FN vec4 finite_or_zero(vec4 quad) { return is_finite(dot(quad, vec4(1.0f))) ? quad : vec4(0.0f); }
KERNEL_FN uvec2 pack_finite(vec4 quad) { return pack_halves(finite_or_zero(quad)); }

KERNEL_FN void set_feature(Tensor features, ivec2 pixel, u32 quad, vec4 values) {
    features.quads.at[quad_index(features.shape, pixel, quad)] = pack_finite(values);
}

/* From 0 up, to 0 to 1. */
KERNEL_FN f32 squash(f32 x) { return x / (1.0f + x); }
KERNEL_FN f32 sigmoid(f32 x) { return 1.0f / (1.0f + exp(-x)); }

#endif
