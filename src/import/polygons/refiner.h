/* A C face for OpenSubdiv's uniform Catmull-Clark refinement. */
#ifndef IMPORT_POLYGONS_REFINER_H
#define IMPORT_POLYGONS_REFINER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { REFINER_CHANNEL_LIMIT = 4 };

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
    bool sharp_corners;
} ControlMesh;

typedef struct Refiner Refiner;

/* Gives NULL if OpenSubdiv refuses the topology or memory runs out. Released with refiner_free. */
Refiner *refiner_create(const ControlMesh *control, int level_count);
void refiner_free(Refiner *refiner);

/* These describe the last level, whose faces are all quads. */
size_t refiner_face_count(const Refiner *refiner);
size_t refiner_value_count(const Refiner *refiner, int channel);
const int *refiner_face_values(const Refiner *refiner, int channel, size_t face);
size_t refiner_control_face(const Refiner *refiner, size_t face);
/* From three numbers for each control value to three for each of the last level. False if memory runs out. */
bool refiner_interpolate(const Refiner *refiner, int channel, const double *control, double *refined);

#ifdef __cplusplus
}
#endif

#endif
