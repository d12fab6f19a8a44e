/* A C face for OpenSubdiv's uniform refinement. */
#ifndef IMPORT_POLYGONS_REFINER_H
#define IMPORT_POLYGONS_REFINER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { REFINER_CHANNEL_LIMIT = 5 };

typedef enum { SCHEME_CATMULL_CLARK, SCHEME_LOOP, SCHEME_BILINEAR } SubdivisionScheme;

/* Where face-varying values, such as texture coordinates, are interpolated linearly and not smoothly. */
typedef enum {
    LINEAR_AT_BOUNDARIES,
    LINEAR_NOWHERE,
    LINEAR_AT_CORNERS,
    LINEAR_AT_CORNERS_PLUS_1,
    LINEAR_AT_CORNERS_PLUS_2,
    LINEAR_EVERYWHERE,
} LinearRule;

typedef struct {
    SubdivisionScheme scheme;
    LinearRule linear;
    bool sharp_corners;    /* a vertex with only one face stays in place */
    bool smooth_triangles; /* Catmull-Clark's other weights for triangles */
    bool to_limit;         /* the last level's vertices are moved onto the limit surface */
} SubdivisionRules;

/* Channel 0 is the vertices; the others are face-varying. */
typedef struct {
    int face_count, channel_count;
    const int *corner_counts;
    struct {
        int value_count;
        const int *indices; /* for each corner */
    } channels[REFINER_CHANNEL_LIMIT];
    int edge_crease_count, vertex_crease_count;
    const int *crease_edges, *crease_vertices; /* two vertices for each; one */
    const float *edge_sharpness, *vertex_sharpness;
    SubdivisionRules rules;
} ControlMesh;

typedef struct Refiner Refiner;

/* Gives NULL if OpenSubdiv refuses the topology or memory runs out. Released with refiner_free. */
Refiner *refiner_create(const ControlMesh *control, int level_count);
void refiner_free(Refiner *refiner);

/* These describe the last level, whose faces are all quads, or triangles in Loop's scheme. */
size_t refiner_face_count(const Refiner *refiner);
size_t refiner_value_count(const Refiner *refiner, int channel);
const int *refiner_face_values(const Refiner *refiner, int channel, size_t face);
size_t refiner_control_face(const Refiner *refiner, size_t face);
/* Whether a crease inside the surface is still sharp there. */
bool refiner_vertex_is_sharp(const Refiner *refiner, size_t vertex);
/* From three numbers for each control value to three for each of the last level. False if memory runs out. */
bool refiner_interpolate(const Refiner *refiner, int channel, const double *control, double *refined);

#ifdef __cplusplus
}
#endif

#endif
