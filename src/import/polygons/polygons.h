/* Polygon meshes as OBJ, PLY, STL, FBX and USD store them: right-handed, with v running up the image, positions in
 * double precision, and each attribute indexed on its own. */
#ifndef IMPORT_POLYGONS_POLYGONS_H
#define IMPORT_POLYGONS_POLYGONS_H

#include "import/polygons/refiner.h"
#include "import/textures/texture.h"
#include "scene/rig.h"

typedef struct {
    double at[3];
} Point;

typedef enum { ATTRIBUTE_NORMAL, ATTRIBUTE_UV0, ATTRIBUTE_UV1, ATTRIBUTE_COLOR, ATTRIBUTE_COUNT } AttributeKind;

/* Absent if it has no values. Colours are sRGB, from 0 to 1. */
typedef struct {
    ARRAY(vec4) values;
    Indices indices; /* into `values`, or NONE, for each corner; empty if there is one value for each position */
} Attribute;

typedef struct {
    u32 first_corner, corner_count;
    u32 material;        /* the number that the file gives it, or NONE */
    u32 smoothing_group; /* where the file has no normals, faces of one group are shaded as one surface; 0 is flat */
} Face;

/* Zero is empty. Released with polygons_free. Every index is in range. */
typedef struct {
    ARRAY(Point) positions;
    Indices corners; /* into `positions` */
    ARRAY(Face) faces;
    Attribute attributes[ATTRIBUTE_COUNT];
} Polygons;

/* Consecutive faces that become one mesh. */
typedef struct {
    const char *name;
    u32 first_face, face_count;
    u32 material; /* into Scene.materials, or NONE */
} FaceRun;

typedef ARRAY(FaceRun) FaceRuns;

void attribute_free(Attribute *attribute);
/* Gives NONE to each of the first `corner_count` corners that has no index yet. */
bool attribute_pad(Attribute *attribute, size_t corner_count, Error *error);
/* Scales colours that run to 255, as some programs write them, to run to 1. */
void attribute_rescale_colors(Attribute *colors);

void polygons_free(Polygons *polygons);
/* The index of a corner's value, or NONE. */
u32 polygons_value_index(const Polygons *polygons, AttributeKind kind, u32 corner);
/* Makes a face of the corners from `first_corner` to the last. */
bool polygons_end_face(Polygons *polygons, size_t first_corner, u32 material, u32 smoothing_group, Error *error);
/* Appends to empty polygons the positions, normals and first UV set of a mesh, as they are. */
bool polygons_from_mesh(const Mesh *mesh, Polygons *polygons, Error *error);
/* Sorts the faces by `material` and appends a run for each value of it. */
bool polygons_split_by_material(Polygons *polygons, const char *name, FaceRuns *runs, Error *error);

/* Empty if `low` exceeds `high`. */
typedef struct {
    Point low, high;
} Extent;

Extent extent_empty(void);
/* A point that is not finite changes nothing. */
void extent_add(Extent *extent, Point point);
/* Of the positions that faces use. */
Extent polygons_extent(const Polygons *polygons);
/* A round point near the extent if floats would be too coarse there, as with survey coordinates; else zero. */
Point extent_origin(Extent extent);
/* Tells the user that the scene's origin is that point of the file, unless it is zero. */
void report_origin(Importer *importer, Point origin);

/* normals.c: gives normals to the corners that lack one in each smoothing group. */
bool polygons_smooth(Polygons *polygons, Error *error);
/* Replaces all normals with one for each position, which has the same index. */
bool polygons_smooth_all(Polygons *polygons, Error *error);

/* triangulate.c: appends three corners for each of the face's `corner_count` - 2 triangles. */
bool polygons_triangulate(const Polygons *polygons, Face face, Indices *triangles, Error *error);

/* subdivide.c */
typedef struct {
    u32 ends[2];   /* into Polygons.positions; the same twice for a sharp vertex */
    f32 sharpness; /* the levels for which it stays sharp; from 10 on, all */
} Crease;

typedef struct {
    u32 level_count;
    SubdivisionRules rules;
    ARRAY(Crease) creases;
} Subdivision;

/* Replaces the polygons with their subdivision. Loop's scheme takes only triangles. */
bool polygons_subdivide(Importer *importer, Polygons *polygons, const Subdivision *subdivision, Error *error);
size_t subdivided_face_count(const Polygons *polygons, SubdivisionScheme scheme, u32 level_count);

/* displace.c */
/* Moves each position along its normal, by the height that its faces' `material` picks, which may be NULL. The result
 * is smooth. */
bool polygons_displace(Polygons *polygons, TextureSampler *const *heights, size_t count, Error *error);

/* morph.c: appends a morph target with an offset for each position. `sources` is from polygons_to_mesh. */
bool polygons_add_morph_target(Importer *importer, const Mesh *mesh, const Indices *sources, const vec3 *offsets,
                               RigDeformer *deformer, Error *error);

/* meshes.c. These two may be called from any thread. The mesh is released with mesh_free, also on failure. */

/* Triangles in the file's own conventions, less `origin`. `sources`, unless it is NULL, receives for each vertex the
 * position that it was made from. */
bool polygons_to_mesh(Importer *importer, const Polygons *polygons, FaceRun run, Point origin, Mesh *mesh,
                      Indices *sources, Error *error);
/* Puts such a mesh in the scene's conventions and checks it. `copies` is mesh_make_tangents' `origins`. */
bool polygons_finish_mesh(Importer *importer, const char *name, Mesh *mesh, Indices *copies, Error *error);
/* Adds a mesh and an instance for each run, with the origin moved if need be. */
bool polygons_add_objects(Importer *importer, Polygons *polygons, const FaceRuns *runs, Error *error);

#endif
