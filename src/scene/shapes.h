/* Simple meshes, with normals, one UV set and one part, whose fronts face outward. Each is released with mesh_free,
 * unless a scene takes it. Closed shapes are watertight: vertices on a seam have equal positions. */
#ifndef SCENE_SHAPES_H
#define SCENE_SHAPES_H

#include "scene/mesh.h"

/* Two triangles from -0.5 to 0.5 in x and y, facing +Z. u grows with x, and v falls with y. */
bool shape_quad(Mesh *mesh, u32 material, Error *error);
/* Likewise, a regular polygon with the area of the unit circle. Its UVs are those of the square round that circle. */
bool shape_disc(Mesh *mesh, u32 corners, u32 material, Error *error);
/* From -0.5 to 0.5 on each axis. */
bool shape_box(Mesh *mesh, u32 material, Error *error);
/* Of radius 1, with every vertex on it: `rings` (at least 2) from pole to pole, each of 2 * `rings` segments. */
bool shape_sphere(Mesh *mesh, u32 rings, u32 material, Error *error);

typedef struct {
    vec2 position, normal; /* each as (away from the Y axis, along it) */
    f32 v;
} ProfilePoint;

/* Sweeps a profile round the Y axis, from +X toward +Z, through `turns` (0 to 1), while u goes from 0 to 1. A profile
 * that runs downward faces away from the axis. A point given twice, with two normals, makes a crease. */
bool shape_lathe(Mesh *mesh, const ProfilePoint *profile, u32 point_count, u32 segments, f32 turns, u32 material,
                 Error *error);
/* The part of the unit sphere between two angles from +Y (radians, `from` < `to`), swept through `turns`. */
bool shape_sphere_band(Mesh *mesh, u32 rings, f32 from, f32 to, f32 turns, u32 material, Error *error);

/* A floor from -1 to 1 in x, which starts at z = -1 and at `depth` curves up, with that radius, into a wall 1 high. */
bool shape_sweep(Mesh *mesh, f32 depth, f32 radius, u32 material, Error *error);

#endif
