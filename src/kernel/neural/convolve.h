/* One layer of a network: see layer_table.h. A thread sums one slab of four pixels of a row, in float32.
 * device/vulkan/shaders/convolve_matrices.glsl makes the same sums with cooperative matrices.
 *
 * The weights are half floats in rows of 16, one for each channel of the slab. Each slab has a row of biases, and then
 * for each tap a row for each channel that it reads. The taps are the source's, row by row, and then the coarser
 * layer's one. */
#ifndef KERNEL_NEURAL_CONVOLVE_H
#define KERNEL_NEURAL_CONVOLVE_H

#include "kernel/neural/tensor.h"
#include "math/lang_wide.h"

CONST u32 THREAD_PIXELS = 4u;
CONST f32 CONTROL_LIMIT = 16.0f; /* of a last layer's values, so that nothing made from them overflows */
CONST u32 FOLLOWED_SLABS = 2u; /* of a layer that has a follower */

STRUCT(Convolve) {
    TensorShape source_shape, coarser_shape, shape; /* the second has no slabs if there is none */
    Uvec4Input source, coarser, weights;
    Uvec4Buffer result;
    u32 size;
    u32 is_last;
    /* With cooperative matrices only: so many 1 x 1 layers follow in the same pass, with their weights after this
     * one's. `shape`, `result` and `is_last` are then the last follower's. */
    u32 follower_count;
    u32 unused;
};

/* Where one tap reads, for a run of pixels. Places count uvec4s, of which a pixel of a slab has two. */
STRUCT(LayerTap) {
    Uvec4Input values;
    u32 start, slab_stride;
    u32 slab_count; /* 0 above and below the picture */
    u32 half_steps; /* twice the source's pixels for each of the layer's */
    u32 weights;    /* the place of its first row */
};

/* The place of a slab's biases. */
KERNEL_FN u32 slab_weights(Convolve pass, u32 slab) {
    u32 slabs_read = pass.size * pass.size * pass.source_shape.slab_count + pass.coarser_shape.slab_count;
    return 2u * slab * (1u + SLAB_CHANNELS * slabs_read);
}

KERNEL_FN u32 tap_count(Convolve pass) { return pass.size * pass.size + min(pass.coarser_shape.slab_count, 1u); }

/* `first` is even. */
KERNEL_FN LayerTap layer_tap(Convolve pass, u32 tap, u32 slab, u32 first, u32 y) {
    bool is_coarser = tap == pass.size * pass.size;
    TensorShape shape = is_coarser ? pass.coarser_shape : pass.source_shape;
    LayerTap found;
    found.values = is_coarser ? pass.coarser : pass.source;
    found.half_steps = is_coarser ? 1u : pass.size == 2u ? 4u : 2u;
    ivec2 pixel = ivec2(i32(first * found.half_steps / 2u), i32(y * found.half_steps / 2u));
    if (!is_coarser) pixel += ivec2(i32(tap % pass.size), i32(tap / pass.size)) - (pass.size == 3u ? 1 : 0);
    found.start = 2u * tensor_index(shape, 0u, pixel.x, min(u32(pixel.y), shape.height - 1u));
    found.slab_stride = 2u * shape.height * shape.pitch;
    found.slab_count = u32(pixel.y) < shape.height ? shape.slab_count : 0u;
    found.weights = slab_weights(pass, slab) + 2u * (1u + SLAB_CHANNELS * tap * pass.source_shape.slab_count);
    return found;
}

/* The least and the most that a sum becomes. */
KERNEL_FN vec2 activation_range(bool is_last) {
    return is_last ? vec2(-CONTROL_LIMIT, CONTROL_LIMIT) : vec2(0.0f, HALF_LIMIT);
}

/* Clears the pixel beside each end of a row that these pixels reach. */
KERNEL_FN void clear_row_ends(Convolve pass, u32 slab, u32 y, u32 first, u32 pixel_count) {
    u32 row = 2u * tensor_index(pass.shape, slab, -1, y);
    UNROLL for (u32 part = 0u; part < 2u; part++) {
        if (first == 0u) pass.result.at[row + part] = uvec4(0u, 0u, 0u, 0u);
        if (first + pixel_count >= pass.shape.width)
            pass.result.at[row + 2u * (pass.shape.width + 1u) + part] = uvec4(0u, 0u, 0u, 0u);
    }
}

KERNEL_FN void store_sums(Convolve pass, u32 slab, u32 first, u32 y, const vec16 sums[THREAD_PIXELS]) {
    vec2 range = activation_range(pass.is_last != 0u);
    u32 start = 2u * tensor_index(pass.shape, slab, i32(first), y);
    UNROLL for (u32 part = 0u; part < 2u; part++) {
        UNROLL for (u32 i = 0u; i < THREAD_PIXELS; i++) {
            pass.result.at[start + 2u * i + part] =
                join_words(pack_halves(clamp(vec16_quad(sums[i], 2u * part), range.x, range.y)),
                           pack_halves(clamp(vec16_quad(sums[i], 2u * part + 1u), range.x, range.y)));
        }
    }
    clear_row_ends(pass, slab, y, first, THREAD_PIXELS);
}

/* Kernel, over a row's runs of pixels, and over the slabs of each row. */
KERNEL_FN void convolve(Convolve pass, u32 run, u32 job) {
    u32 first = run * THREAD_PIXELS, y = job / pass.shape.slab_count, slab = job % pass.shape.slab_count;
    vec16 sums[THREAD_PIXELS], values[THREAD_PIXELS];
    UNROLL for (u32 i = 0u; i < THREAD_PIXELS; i++) sums[i] = unpack_half16(pass.weights.at, slab_weights(pass, slab));
    for (u32 number = 0u; number < tap_count(pass); number++) {
        LayerTap tap = layer_tap(pass, number, slab, first, y);
        for (u32 read = 0u; read < tap.slab_count; read++) {
            UNROLL for (u32 i = 0u; i < THREAD_PIXELS; i++) values[i] =
                unpack_half16(tap.values.at, tap.start + read * tap.slab_stride + 2u * (i * tap.half_steps / 2u));
            WIDE_LOOP for (u32 channel = 0u; channel < SLAB_CHANNELS; channel++) {
                vec16 weights = unpack_half16(pass.weights.at, tap.weights + 2u * (read * SLAB_CHANNELS + channel));
                UNROLL for (u32 i = 0u; i < THREAD_PIXELS; i++) sums[i] += weights * vec16_lane(values[i], channel);
            }
        }
    }
    store_sums(pass, slab, first, y, sums);
}

#endif
