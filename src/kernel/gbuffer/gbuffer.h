/* The G-buffer: what each pixel of an interactive frame shows, evaluated once for all passes. Behind a mirror or smooth
 * glass it describes the surface that is seen there, placed where it appears to be.
 *
 * Its images have one entry for each rendered pixel, row by row. Those of the last frame have that frame's size, so the
 * render size may change without losing history. */
#ifndef KERNEL_GBUFFER_GBUFFER_H
#define KERNEL_GBUFFER_GBUFFER_H

#include "kernel/path/camera.h"

STRUCT(GBuffer) {
    Uvec2Input geometry; /* PixelGeometry */
    Uvec4Input surfaces; /* PixelSurface */
};

KERNEL_FN vec2 render_size() { return vec2(f32(FRAME.width), f32(FRAME.height)); }
KERNEL_FN vec2 previous_size() { return vec2(f32(FRAME.previous_width), f32(FRAME.previous_height)); }
KERNEL_FN u32 previous_slot_at(ivec2 pixel) { return u32(pixel.y) * FRAME.previous_width + u32(pixel.x); }
KERNEL_FN bool is_inside(ivec2 pixel, u32 width, u32 height) { return u32(pixel.x) < width && u32(pixel.y) < height; }
KERNEL_FN ivec2 clamp_pixel(ivec2 pixel, u32 width, u32 height) {
    return clamp(pixel, ivec2(0, 0), pixel_at(width - 1u, height - 1u));
}
KERNEL_FN u32 clamped_slot(ivec2 pixel) { return slot_at(clamp_pixel(pixel, FRAME.width, FRAME.height)); }

/* All that a filter reads of each tap. */
STRUCT(PixelGeometry) {
    f32 depth;   /* along the camera's forward axis; FAR for the sky */
    vec3 normal; /* the shading normal, to 8 bits */
    f32 roughness;
};

CONST f32 BYTE_NORMAL_SCALE = 0.498f; /* 127 / 255, which keeps 0 exact */

KERNEL_FN uvec2 pack_geometry(PixelGeometry geometry) {
    return uvec2(floatBitsToUint(geometry.depth),
                 packUnorm4x8(vec4(geometry.normal * BYTE_NORMAL_SCALE + BYTE_NORMAL_SCALE, geometry.roughness)));
}

KERNEL_FN PixelGeometry geometry_at(GBuffer gbuffer, u32 slot) {
    uvec2 bits = gbuffer.geometry.at[slot];
    PixelGeometry geometry;
    geometry.depth = uintBitsToFloat(bits.x);
    geometry.normal =
        low_bytes(bits.y) * (vec3(1.0f, 1.0f / 256.0f, 1.0f / 65536.0f) / (255.0f * BYTE_NORMAL_SCALE)) - 1.0f;
    geometry.roughness = f32(i32(bits.y >> 24u)) * (1.0f / 255.0f);
    return geometry;
}

KERNEL_FN bool is_sky(PixelGeometry geometry) { return geometry.depth >= FAR; }

CONST u32 SURFACE_ID_MASK = 0x00ffffffu;    /* a hash of the instance and the material; 0 for the sky */
CONST u32 SURFACE_IS_CUT_OUT = 0x01000000u; /* alpha decides its coverage */
CONST u32 SURFACE_LIT_FROM_BEHIND = 0x02000000u;
CONST u32 SURFACE_TAKES_LIGHT = 0x04000000u; /* it is the first hit, and a light sample is of use there */
CONST u32 SURFACE_IS_CURVED = 0x08000000u;

/* What tells one surface from another. */
STRUCT(PixelSurface) {
    u32 bits;
    vec3 plane_normal;  /* of the triangle, or of the curved mirror that shows it */
    vec3 smooth_normal; /* without normal maps, so that it stays the same under jitter */
    vec3 albedo;        /* diffuse */
    f32 specular_albedo;
};

KERNEL_FN uvec4 pack_pixel_surface(PixelSurface surface) {
    return uvec4(surface.bits, pack_direction(surface.plane_normal),
                 pack_fractions(surface.smooth_normal * 0.5f + 0.5f),
                 packUnorm4x8(sqrt(vec4(surface.albedo, surface.specular_albedo))));
}

KERNEL_FN PixelSurface pixel_surface_at(GBuffer gbuffer, u32 slot) {
    uvec4 bits = gbuffer.surfaces.at[slot];
    vec4 roots = unpackUnorm4x8(bits.w);
    PixelSurface surface;
    surface.bits = bits.x;
    surface.plane_normal = unpack_direction(bits.y);
    surface.smooth_normal = unpack_fractions(bits.z) * 2.0f - 1.0f;
    surface.albedo = roots.xyz * roots.xyz;
    surface.specular_albedo = roots.w * roots.w;
    return surface;
}

CONST f32 LONGEST_HISTORY = 1024.0f; /* frames */

/* 2.5D motion, without jitter. */
STRUCT(Motion) {
    vec2 offset;      /* in picture coordinates, to where the surface was a frame ago */
    f32 depth_change; /* its depth then, over its depth now, less 1 */
    f32 lifetime;     /* frames for which its light stays about the same */
    u32 taps;         /* which of the last frame's pixels there are the same surface: kernel/gbuffer/reproject.h */
};

CONST f32 MOTION_SCALE = 1024.0f;            /* keeps small offsets clear of the half floats that GPUs flush to zero */
CONST f32 LIFETIME_STEPS_PER_OCTAVE = 25.0f; /* so that the longest fits a byte */

KERNEL_FN uvec2 pack_motion(Motion motion) {
    uvec2 halves = pack_halves(vec4(vec3(motion.offset, motion.depth_change) * MOTION_SCALE, 0.0f));
    return uvec2(halves.x, halves.y | (motion.taps << 16u) |
                               (u32(log2(motion.lifetime) * LIFETIME_STEPS_PER_OCTAVE + 0.5f) << 24u));
}

KERNEL_FN Motion unpack_motion(uvec2 bits) {
    Motion motion;
    motion.offset = unpackHalf2x16(bits.x) * (1.0f / MOTION_SCALE);
    motion.depth_change = unpackHalf2x16(bits.y).x * (1.0f / MOTION_SCALE);
    motion.lifetime =
        bits.y >> 24u == 250u ? LONGEST_HISTORY : exp2(f32(bits.y >> 24u) * (1.0f / LIFETIME_STEPS_PER_OCTAVE));
    motion.taps = (bits.y >> 16u) & 0xffu;
    return motion;
}

/* From the camera to the surface that a pixel's jittered ray met. It is kept apart from the camera's position for
 * precision. */
KERNEL_FN vec3 pixel_offset(View view, vec2 size, ivec2 pixel, f32 depth) {
    view.position = vec4(0.0f);
    return view_unproject(view, (vec2(pixel) + 0.5f + view.jitter) / size, depth);
}

/* How far a point may lie from a surface's plane and still be on it: half a pixel, and a fraction of the picture's
 * height at that depth. */
KERNEL_FN f32 plane_tolerance(f32 depth, f32 depth_tolerance) {
    return view_pixel_width(FRAME.view, abs(depth)) * (0.5f * depth_tolerance * f32(FRAME.height) + 0.5f) + 1e-30f;
}

#endif
