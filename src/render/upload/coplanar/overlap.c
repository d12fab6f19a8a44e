#include "render/upload/coplanar/overlap.h"

#include "kernel/geometry/ray.h"
#include "render/upload/coplanar/packet.h"

/* Triangles are coplanar if they are no further apart than this many roundings, plus this part of the view's error. */
static constexpr f32 TIE_ROUNDINGS = 2, TIE_VIEW_FRACTION = 0.125f;
/* In units of position_error: one for each triangle's hit, and one for the rounding of the moved vertices. */
static constexpr f32 STEP_ERRORS = 3;
enum { LEAF_PAIR_COST = 4, FACE_PAIR_COST = 2 }; /* in tests of boxes */
enum { CACHED_PACKETS = 64 };

/* A triangle in the world. */
typedef struct {
    vec3 corners[3], normal;
    f32 extent, altitude; /* along its longest edge, and across it */
    u32 triangle;
} Face;

/* A mesh's axes and origin in the world, and the axes with no signs. */
typedef struct {
    vec3 axes[3], origin, absolute[3];
} Columns;

typedef struct {
    Packet (*packets)[CACHED_PACKETS];        /* of each side, by the leaf's place in its tree */
    const BoxNode *cached[2][CACHED_PACKETS]; /* the leaves that they hold */
    Columns columns[2];
    OverlapSearch *search;
    f32 determinants[2];
    f32 margin;
    Error *error;
} Traversal;

static Transform without_signs(Transform m) { return (Transform){abs(m.x), abs(m.y), abs(m.z)}; }

f32 overlap_margin(Bounds bounds, Transform to_world, f32 view_error) {
    vec3 magnitude = transform_point(without_signs(to_world), max(abs(bounds.low), abs(bounds.high)));
    return 2 * TIE_ROUNDINGS * POSITION_ERROR * length(magnitude) + TIE_VIEW_FRACTION * view_error;
}

/* For each axis, the size of the terms that give the triangle's coordinates, and so of their rounding. */
static vec3 face_magnitude(const Traversal *traversal, u32 side, const Face *face) {
    vec3 largest = vec3(0.0f);
    for (u32 i = 0; i < 3; i++)
        largest = max(largest, abs(corner_position(traversal->search->meshes[side]->mesh, face->triangle, i)));
    return transform_point(without_signs(traversal->search->to_world[side]), largest);
}

/* Whether all of `other` lies outside one of the face's edges, or within `slack` of it. */
static bool edge_separates(const Face *face, const Face *other, f32 slack) {
    for (u32 i = 0; i < 3; i++) {
        vec3 start = face->corners[i], inward = cross(face->normal, face->corners[(i + 1) % 3] - start);
        f32 depth = max(dot(other->corners[0] - start, inward),
                        max(dot(other->corners[1] - start, inward), dot(other->corners[2] - start, inward)));
        if (depth <= slack * length(inward)) return true;
    }
    return false;
}

static bool compare_faces(const Traversal *traversal, const Face *a, const Face *b) {
    OverlapSearch *search = traversal->search;
    /* The wider one's plane is the better known. */
    const Face *wide = a->altitude >= b->altitude ? a : b, *narrow = wide == a ? b : a;
    f32 gap = 0;
    for (u32 i = 0; i < 3; i++) gap = max(gap, abs(dot(narrow->corners[i] - wide->corners[0], wide->normal)));
    if (gap > traversal->margin || edge_separates(wide, narrow, 0)) return true;

    vec3 magnitude = max(face_magnitude(traversal, 0, a), face_magnitude(traversal, 1, b));
    f32 rounding = POSITION_ERROR *
                   (dot(abs(wide->normal), magnitude) +
                    max_component(max(abs(narrow->corners[0]), max(abs(narrow->corners[1]), abs(narrow->corners[2])))));
    f32 slack = POSITION_ERROR * max_component(magnitude);
    if (!(gap <= TIE_ROUNDINGS * rounding + TIE_VIEW_FRACTION * search->view_error) ||
        edge_separates(wide, narrow, slack) || edge_separates(narrow, wide, slack))
        return true;

    f32 hit_error = position_error(magnitude, wide->normal, max(a->extent, b->extent));
    Overlap overlap = {.step = gap + STEP_ERRORS * hit_error + search->view_error};
    for (u32 side = 0; side < 2; side++) {
        const Face *face = side ? b : a;
        f32 determinant = traversal->determinants[side];
        overlap.triangles[side] = face->triangle;
        overlap.normals[side] = determinant < 0 ? -face->normal : face->normal;
        overlap.stretches[side] = abs(determinant) * length(face_normal(search->meshes[side]->mesh, face->triangle)) /
                                  (face->extent * face->altitude);
        if (!(overlap.stretches[side] > 0 && is_finite(overlap.step / overlap.stretches[side]))) return true;
    }
    return search->report(search->context, &overlap, traversal->error);
}

static vec3 combine(const vec3 axes[3], vec3 weights) {
    return axes[0] * weights.x + axes[1] * weights.y + axes[2] * weights.z;
}

static Face load_face(const Traversal *traversal, u32 side, const Packet *packet, u32 lane) {
    const Columns *columns = &traversal->columns[side];
    Face face = {.normal = vec3(packet->normal[0][lane], packet->normal[1][lane], packet->normal[2][lane]),
                 .triangle = packet->leaf->first + lane};
    for (u32 i = 0; i < 3; i++)
        face.corners[i] =
            combine(columns->axes, corner_position(traversal->search->meshes[side]->mesh, face.triangle, i)) +
            columns->origin;
    vec3 u = face.corners[1] - face.corners[0], v = face.corners[2] - face.corners[0], w = v - u;
    face.extent = sqrt(max(dot(u, u), max(dot(v, v), dot(w, w))));
    face.altitude = dot(cross(u, v), face.normal) / face.extent;
    return face;
}

static const Packet *find_packet(Traversal *traversal, u32 side, const BoxNode *leaf) {
    const OverlapSearch *search = traversal->search;
    size_t slot = (size_t)(leaf - search->meshes[side]->tree) % CACHED_PACKETS;
    Packet *packet = &traversal->packets[side][slot];
    if (traversal->cached[side][slot] != leaf) packet_load(packet, search->meshes[side], leaf, &search->to_world[side]);
    traversal->cached[side][slot] = leaf;
    return packet;
}

static bool compare_leaves(Traversal *traversal, const BoxNode *a, const BoxNode *b) {
    OverlapSearch *search = traversal->search;
    search->budget -= LEAF_PAIR_COST;
    const Packet *packets[] = {find_packet(traversal, 0, a), find_packet(traversal, 1, b)};
    uint64_t candidates = packet_candidates(packets[0], packets[1], traversal->margin, search->same_instance);
    for (; candidates; candidates &= candidates - 1) {
        u32 bit = (u32)__builtin_ctzll(candidates), i = bit / LEAF_TRIANGLE_LIMIT, j = bit % LEAF_TRIANGLE_LIMIT;
        if (search->same_instance && a == b && i > j) continue;
        search->budget -= FACE_PAIR_COST;
        Face first = load_face(traversal, 0, packets[0], i), second = load_face(traversal, 1, packets[1], j);
        if (!compare_faces(traversal, &first, &second)) return false;
    }
    return true;
}

/* A node, and its box in the world. */
typedef struct {
    const BoxNode *node;
    Bounds bounds;
} Visit;

static inline Visit visit(const Traversal *traversal, u32 side, const BoxNode *node) {
    const Columns *columns = &traversal->columns[side];
    vec3 center = combine(columns->axes, 0.5f * (node->bounds.low + node->bounds.high)) + columns->origin;
    vec3 half_size = combine(columns->absolute, 0.5f * (node->bounds.high - node->bounds.low));
    return (Visit){node, {center - half_size, center + half_size}};
}

/* Faces that overlap have boxes that do more than touch along two axes at least. */
static inline bool boxes_share_area(Bounds a, Bounds b, f32 margin) {
    vec3 width = min(a.high, b.high) - max(a.low, b.low);
    return __builtin_reduce_and(width >= -margin) && __builtin_reduce_or((width > 0) & (width.yzx > 0));
}

static bool descend(Traversal *traversal, const Visit *a, const Visit *b);

static inline bool compare_nodes(Traversal *traversal, const Visit *a, const Visit *b) {
    OverlapSearch *search = traversal->search;
    return !boxes_share_area(a->bounds, b->bounds, traversal->margin) ||
           (search->same_instance && a->node->label != NONE && a->node->label == b->node->label) ||
           --search->budget < 0 || descend(traversal, a, b);
}

/* Opens the larger node. */
static bool descend(Traversal *traversal, const Visit *a, const Visit *b) {
    if (a->node->count && b->node->count) return compare_leaves(traversal, a->node, b->node);
    bool opens_b = a->node->count || (!b->node->count &&
                                      average((b->bounds.high - b->bounds.low) - (a->bounds.high - a->bounds.low)) > 0);
    const BoxNode *parent = opens_b ? b->node : a->node;
    Visit low = visit(traversal, opens_b, parent + 1),
          high = visit(traversal, opens_b, traversal->search->meshes[opens_b]->tree + parent->first);
    if (traversal->search->same_instance && a->node == b->node)
        return compare_nodes(traversal, &low, &low) && compare_nodes(traversal, &high, &high) &&
               compare_nodes(traversal, &low, &high);
    return opens_b ? compare_nodes(traversal, a, &low) && compare_nodes(traversal, a, &high)
                   : compare_nodes(traversal, &low, b) && compare_nodes(traversal, &high, b);
}

static Columns columns_of(Transform m) {
    Columns columns = {.origin = vec3(m.x.w, m.y.w, m.z.w)};
    for (u32 i = 0; i < 3; i++) {
        columns.axes[i] = vec3(m.x[i], m.y[i], m.z[i]);
        columns.absolute[i] = abs(columns.axes[i]);
    }
    return columns;
}

bool overlaps_find(OverlapSearch *search, Error *error) {
    Packet packets[2][CACHED_PACKETS];
    Traversal traversal = {.packets = packets, .search = search, .error = error};
    Visit roots[2];
    for (u32 side = 0; side < 2; side++) {
        const BoxNode *root = search->meshes[side]->tree;
        traversal.columns[side] = columns_of(search->to_world[side]);
        traversal.determinants[side] = transform_determinant(search->to_world[side]);
        traversal.margin =
            max(traversal.margin, overlap_margin(root->bounds, search->to_world[side], search->view_error));
        roots[side] = visit(&traversal, side, root);
    }
    return compare_nodes(&traversal, &roots[0], &roots[1]);
}
