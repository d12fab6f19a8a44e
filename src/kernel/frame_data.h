/* The constants that all passes of a frame share. Buffers, and all that only some passes need, are their arguments. */
#ifndef KERNEL_FRAME_DATA_H
#define KERNEL_FRAME_DATA_H

#include "kernel/features.h"
#include "kernel/geometry/view.h"
#include "kernel/scene_data.h"

CONST u32 FRAME_COUNTS = 0x1u; /* the counters that are not always on */
CONST u32 FRAME_FILTERS_TEXTURES = 0x2u;
CONST u32 FRAME_FLIPS_GREEN = 0x4u;
CONST u32 FRAME_COMPENSATES_ENERGY = 0x8u;
CONST u32 FRAME_FREES_GLASS = 0x10u;  /* smooth glass has its own bounces, and all shadow rays go straight through it */
CONST u32 FRAME_SPLITS_LOBES = 0x20u; /* diffuse, specular and emitted light are summed apart */
CONST u32 FRAME_HIDES_BACKGROUND = 0x40u;
CONST u32 FRAME_OMITS_ENVIRONMENT = 0x80u; /* as a light, since ambient occlusion stands in for it */
CONST u32 FRAME_RESTIR_DI = 0x100u;
CONST u32 FRAME_RESTIR_INDIRECT = 0x200u; /* GI or PT */
CONST u32 FRAME_RESTIR_PT = 0x400u;
CONST u32 FRAME_SPLITS_DIRECT = 0x800u;

/* FrameData.light_filter: which of a path's light a debug view shows. */
CONST u32 SHOW_ALL_LIGHT = 0u;
CONST u32 SHOW_DIRECT_LIGHT = 1u;
CONST u32 SHOW_INDIRECT_LIGHT = 2u;
CONST u32 SHOW_ENVIRONMENT_LIGHT = 3u;
CONST u32 SHOW_BOUNCE_COUNT = 4u; /* no light, but 1 for each bounce */

CONST u32 PATH_DEPTH_LIMIT = 1023u;

STRUCT(FrameData) {
    View view, previous_view;
    u32 width, height; /* that is rendered */
    u32 previous_width, previous_height;
    u32 features; /* the scene's, and the HOOK_* that are attached */
    u32 flags;
    u32 seed;
    u32 index; /* of an interactive frame; 0 in a still */
    u32 max_bounces, min_bounces, glass_bounces;
    u32 max_depth; /* of a path's last vertex, whether its bounces count or not */
    u32 light_filter;
    u32 light_group_count; /* with HOOK_LIGHT_GROUPS; else 0 */
    u32 unused_a, unused_b, unused_c;
    f32 texture_sharpness; /* scales ray cones: below 1 where many samples average a pixel anyway */
    f32 scene_size;        /* the diagonal of its bounds */
    f32 signal_scale;      /* multiplies radiance that is stored as half floats, so that it fits */
    u32 rest_frames;       /* since the camera or the scene last moved */
};

STRUCT(Parameters) {
    SceneData scene;
    FrameData frame;
};

#endif
