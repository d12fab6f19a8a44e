#include "render/upload/coplanar/packet.h"

typedef bool LaneMask __attribute__((ext_vector_type(LEAF_TRIANGLE_LIMIT)));

static constexpr f32 PARALLEL_COSINE = 0.98f; /* loose, since small triangles far from the origin are tilted */

static u32 lane_bits(IntegerLanes holds) {
    LaneMask mask = __builtin_convertvector(holds < 0, LaneMask);
    uint8_t bits;
    static_assert(sizeof bits == sizeof mask);
    __builtin_memcpy(&bits, &mask, sizeof bits);
    return bits;
}

/* Spare lanes repeat the last triangle. */
void packet_load(Packet *packet, const Patches *patches, const BoxNode *leaf, const Transform *to_world) {
    Lanes corners[3][3];
    const vec4 rows[] = {to_world->x, to_world->y, to_world->z};
#pragma unroll
    for (u32 corner = 0; corner < 3; corner++) {
        Lanes x = 0, y = 0, z = 0;
#pragma unroll
        for (u32 lane = 0; lane < LEAF_TRIANGLE_LIMIT; lane++) {
            vec3 position = corner_position(patches->mesh, leaf->first + min(lane, leaf->count - 1), corner);
            x[lane] = position.x, y[lane] = position.y, z[lane] = position.z;
        }
        for (u32 axis = 0; axis < 3; axis++)
            corners[corner][axis] = x * rows[axis].x + y * rows[axis].y + z * rows[axis].z + rows[axis].w;
    }
    Lanes u[3], v[3], *normal = packet->normal;
    for (u32 axis = 0; axis < 3; axis++) {
        Lanes a = corners[0][axis], b = corners[1][axis], c = corners[2][axis];
        packet->low[axis] = __builtin_elementwise_min(a, __builtin_elementwise_min(b, c));
        packet->high[axis] = __builtin_elementwise_max(a, __builtin_elementwise_max(b, c));
        packet->origin[axis] = a;
        u[axis] = b - a;
        v[axis] = c - a;
    }
    for (u32 axis = 0; axis < 3; axis++)
        normal[axis] = u[(axis + 1) % 3] * v[(axis + 2) % 3] - u[(axis + 2) % 3] * v[(axis + 1) % 3];
    Lanes scale = 1 / __builtin_elementwise_sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    for (u32 axis = 0; axis < 3; axis++) normal[axis] *= scale;
    packet->patches = (i32)leaf->label;
    for (u32 lane = 0; leaf->label == NONE && lane < leaf->count; lane++)
        packet->patches[lane] = (i32)triangle_patch(patches, leaf->first + lane);
    packet->leaf = leaf;
}

uint64_t packet_candidates(const Packet *a, const Packet *b, f32 margin, bool same_instance) {
    uint64_t candidates = 0;
    for (u32 i = 0; i < a->leaf->count; i++) {
        Lanes cosine = 0, above_a = 0, above_b = 0;
        for (u32 axis = 0; axis < 3; axis++) {
            Lanes offset = b->origin[axis] - a->origin[axis][i];
            cosine += b->normal[axis] * a->normal[axis][i];
            above_a += offset * a->normal[axis][i];
            above_b += offset * b->normal[axis];
        }
        IntegerLanes holds =
            (__builtin_elementwise_abs(cosine) > PARALLEL_COSINE) &
            ((__builtin_elementwise_abs(above_a) <= margin) | (__builtin_elementwise_abs(above_b) <= margin));
        if (!lane_bits(holds)) continue;
        IntegerLanes flat_axes = 0; /* as in boxes_share_area */
        for (u32 axis = 0; axis < 3; axis++) {
            Lanes width = __builtin_elementwise_min(b->high[axis], (Lanes)a->high[axis][i]) -
                          __builtin_elementwise_max(b->low[axis], (Lanes)a->low[axis][i]);
            holds &= width >= -margin;
            flat_axes -= width <= 0;
        }
        holds &= flat_axes <= 1;
        if (same_instance) holds &= b->patches != a->patches[i];
        candidates |= (uint64_t)(lane_bits(holds) & ((1u << b->leaf->count) - 1)) << (i * LEAF_TRIANGLE_LIMIT);
    }
    return candidates;
}
