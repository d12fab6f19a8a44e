/* A path between two of its vertices. It is small, because a wavefront stores it between stages. */
#ifndef KERNEL_PATH_STATE_H
#define KERNEL_PATH_STATE_H

#include "kernel/material/medium.h"

CONST u32 PATH_SCATTERED = 0x1u;   /* by something other than delta lobes */
CONST u32 PATH_LOBE_CHOSEN = 0x2u; /* `specular_fraction` is settled, and what it finds no longer counts as emission */
CONST u32 PATH_REFLECTED_INSIDE = 0x800u; /* its last vertex sent it back into a smooth solid */
CONST u32 PATH_DISPERSED = 0x4u;          /* it carries one wavelength */
CONST u32 PATH_BELOW_SURFACE = 0x2000u;   /* from where a subsurface walk starts to the vertex where it comes out */
/* Those of HOOK_REALTIME. */
CONST u32 PATH_FOLLOWS_GBUFFER = 0x8u;   /* the G-buffer pass took the same way, and has gathered the emission on it */
CONST u32 PATH_RECORDS_DISTANCE = 0x10u; /* the denoiser wants the length of this segment */
/* Those of HOOK_RESTIR. */
CONST u32 PATH_CONNECTABLE = 0x40u;       /* it left a rough lobe, so the next vertex may be the reconnection vertex */
CONST u32 PATH_LEFT_RECONNECTION = 0x80u; /* it left that vertex */
CONST u32 PATH_IS_SUFFIX = 0x100u;        /* it is past that vertex, and its throughput counts from there */
CONST u32 PATH_NOT_RESAMPLED = 0x200u;
/* That of HOOK_REPLAY: it gathers the light before its reconnection vertex, and does not reconnect. */
CONST u32 PATH_REPLAYS_LIGHT = 0x400u;
/* That of HOOK_BACKDROP: it has only gone through smooth glass, so it shows the background. */
CONST u32 PATH_SEES_BACKDROP = 0x1000u;

STRUCT(Path) {
    Ray ray;
    vec3 throughput;
    vec3 specular_fraction; /* of the throughput, by the lobes of the first surface */
    /* For multiple importance sampling, of the last vertex that sampled a light. */
    f32 pdf;          /* of the ray's direction; 0 if no light sample can find what this ray finds */
    vec3 mis_normal;  /* its LightReceiver.normal */
    f32 mis_distance; /* from it to the ray's origin, straight through glass */
    f32 cone_width, cone_spread;
    f32 pixel_estimate; /* the radiance that path guiding expects in its pixel; 0 if that is unknown */
    u32 guiding_cell;   /* where its light was picked, or NONE */
    Sampler points;
    u32 slot;    /* where its light is summed */
    u32 depth;   /* the vertices that it has passed */
    u32 bounces; /* how many of those count against the limit */
    uvec2 media; /* kernel/material/medium.h */
    u32 flags;
};

KERNEL_FN Path path_from_camera(Ray ray, Sampler points, u32 slot) {
    Path path;
    path.ray = ray;
    path.throughput = path.specular_fraction = vec3(1.0f);
    path.pdf = path.mis_distance = path.pixel_estimate = 0.0f;
    path.mis_normal = vec3(0.0f);
    path.guiding_cell = NONE;
    path.cone_width = view_pixel_width(FRAME.view, 0.0f);
    path.cone_spread = FRAME.view.pixel_size - path.cone_width;
    path.points = points;
    path.slot = slot;
    path.depth = path.bounces = 0u;
    path.media = uvec2(SCENE.camera_medium, 0u);
    path.flags = has_feature(HOOK_REALTIME) ? PATH_FOLLOWS_GBUFFER : 0u;
    return path;
}

KERNEL_FN bool path_has(Path path, u32 flag) { return has_flag(path.flags, flag); }

KERNEL_FN bool is_below_surface(Path path) {
    return has_feature(FEATURE_SUBSURFACE) && path_has(path, PATH_BELOW_SURFACE);
}

/* The random numbers of the vertex that the path is about to reach. */
KERNEL_FN u32 path_dimension(Path path, u32 dimension) { return dimension + DIMENSIONS_PER_VERTEX * path.depth; }
KERNEL_FN vec2 path_pair(Path path, u32 dimension) {
    return sampler_pair(path.points, path_dimension(path, dimension));
}
KERNEL_FN u32 path_bits(Path path, u32 dimension) { return sampler_bits(path.points, path_dimension(path, dimension)); }

/* A path and the hit of its ray. */
STRUCT(PathStart) {
    Path path;
    Hit hit;
    bool exists;
};

#endif
