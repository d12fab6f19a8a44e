/* The triangles of a leaf side by side in vector lanes, to rule out most pairs of them quickly. */
#ifndef RENDER_UPLOAD_COPLANAR_PACKET_H
#define RENDER_UPLOAD_COPLANAR_PACKET_H

#include "render/upload/coplanar/patches.h"

typedef f32 Lanes __attribute__((ext_vector_type(LEAF_TRIANGLE_LIMIT)));
typedef i32 IntegerLanes __attribute__((ext_vector_type(LEAF_TRIANGLE_LIMIT)));

/* In the world; each array is x, y and z. */
typedef struct {
    Lanes low[3], high[3];
    Lanes origin[3], normal[3]; /* a corner, and a unit vector; NaN for a triangle with no area */
    IntegerLanes patches;
    const BoxNode *leaf;
} Packet;

void packet_load(Packet *packet, const Patches *patches, const BoxNode *leaf, const Transform *to_world);
/* Bit i * LEAF_TRIANGLE_LIMIT + j is set if triangle i of `a` and triangle j of `b` may overlap in one plane. Within
 * one instance, two triangles of one patch never do. */
uint64_t packet_candidates(const Packet *a, const Packet *b, f32 margin, bool same_instance);

#endif
