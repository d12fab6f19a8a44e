/* Finding the triangles of two placed meshes that overlap in one plane. */
#ifndef RENDER_UPLOAD_COPLANAR_OVERLAP_H
#define RENDER_UPLOAD_COPLANAR_OVERLAP_H

#include "render/upload/coplanar/patches.h"

/* Lengths are the world's. */
typedef struct {
    u32 triangles[2];
    vec3 normals[2];  /* unit vectors to their fronts */
    f32 stretches[2]; /* how far each one's plane moves when it moves by 1 in its mesh */
    f32 step;         /* how far one must move for every tracer to tell them apart */
} Overlap;

typedef struct {
    const Patches *meshes[2];
    Transform to_world[2];
    bool same_instance;
    f32 view_error; /* the rounding of the length of a ray that comes from afar */
    int64_t budget; /* the search gives up when it has made this many tests */
    bool (*report)(void *context, const Overlap *overlap, Error *error);
    void *context;
} OverlapSearch;

/* How far apart the boxes of two things within these bounds can be, if the things are coplanar. */
f32 overlap_margin(Bounds bounds, Transform to_world, f32 view_error);
/* Fails only if `report` does. */
bool overlaps_find(OverlapSearch *search, Error *error);

#endif
