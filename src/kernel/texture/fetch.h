/* Reading an image through its binding. */
#ifndef KERNEL_TEXTURE_FETCH_H
#define KERNEL_TEXTURE_FETCH_H

#include "kernel/device.h"
#include "math/acescg.h"

/* Images and vertex colours stay in Rec. 709 on the device; all other colours are uploaded in the working space. */
KERNEL_FN vec3 working_color(vec3 rec709) { return has_feature(FEATURE_ACESCG) ? acescg_from_rec709(rec709) : rec709; }

/* The coordinates in the image, and the mip level. `uv_footprint` holds the mesh's coordinates, and log2 of the ray
 * cone's width in their units. */
KERNEL_FN vec3 binding_place(Binding binding, vec3 uv_footprint) {
    vec2 uv = uv_footprint.xy;
    return vec3(vec2(dot(binding.matrix.xy, uv), dot(binding.matrix.zw, uv)) + binding.offset,
                uv_footprint.z + unpackHalf2x16(binding.flags).y);
}

/* It has no early return: one inside a nested branch makes a driver keep each call's result in registers round any loop
 * that holds the call. */
KERNEL_FN vec4 binding_fetch(Binding binding, vec3 uv_footprint) {
    vec3 place = binding_place(binding, uv_footprint);
    u32 image = binding.image;
    vec4 texel = vec4(-1.0f);
    if (has_flag(binding.flags, BINDING_TILED)) {
        vec2 tile = floor(vec2(place.x, 1.0f - place.y)); /* rows of tiles count upward, and v runs down */
        texel = texture_fetch(image, SAMPLER_CLAMPS + SAMPLER_NEAREST,
                              (tile + 1.5f) / vec2(f32(TILE_TABLE_WIDTH), f32(TILE_TABLE_HEIGHT)), 0.0f);
        image = u32(max(texel.x, 0.0f));
        place += vec3(-tile.x, tile.y, texel.y);
    }
    if (texel.w < 0.0f) texel = texture_fetch(image, binding.flags & BINDING_SAMPLER_MASK, place.xy, place.z);
    if (has_flag(binding.flags, BINDING_IS_COLOR)) texel = vec4(working_color(texel.xyz), texel.w);
    return has_flag(binding.flags, BINDING_GREY) ? texel.xxxw : texel;
}

KERNEL_FN f32 binding_channel(Binding binding, vec4 texel) {
    u32 channel = (binding.flags >> BINDING_CHANNEL_SHIFT) & 3u;
    return channel == 0u ? texel.x : channel == 1u ? texel.y : channel == 2u ? texel.z : texel.w;
}

#endif
