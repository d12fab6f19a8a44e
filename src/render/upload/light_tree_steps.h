/* What the files of the light tree share. */
#ifndef RENDER_UPLOAD_LIGHT_TREE_STEPS_H
#define RENDER_UPLOAD_LIGHT_TREE_STEPS_H

#include "render/upload/light_tree.h"

enum {
    DEPTH_LIMIT = 32,       /* a bit_trail has 32 bits */
    SHARED_COUNT = 1 << 11, /* from so many emitters on, threads share the work */
};

static inline bool is_leaf(const LightNode *node) { return has_flag(node->link, LIGHT_NODE_LEAF); }
/* A leaf's emitter, or else the first child. */
static inline u32 link_of(const LightNode *node) { return node->link & LIGHT_NODE_INDEX_MASK; }
/* A node that has yet to be fitted has no intensity. */
static inline bool is_stale(const LightNode *node) { return node->intensity == 0; }

static inline LightExtent emitter_extent(const Emitter *emitter) {
    vec3 a = emitter->a.xyz, b = emitter->b.xyz, c = emitter->c.xyz;
    vec4 all_round = vec4(0, 1, 0, PI);
    switch (emitter->flags & EMITTER_KIND_MASK) {
    case EMITTER_TRIANGLE:
        return (LightExtent){bounds_add(bounds_add((Bounds){a, a}, b), c),
                             vec4(normalize_or(cross(b - a, c - a), all_round.xyz) * emitter->a.w, 0.0f)};
    case EMITTER_SPHERE: return (LightExtent){{a - emitter->a.w, a + emitter->a.w}, all_round};
    default: /* each normal of a spot already lights a hemisphere */
        return (LightExtent){{a, a}, c.x <= -1 ? all_round : vec4(b, max(acos(c.x) - 0.25f * PI, 0.0f))};
    }
}

/* A subtree that is to be built. */
typedef struct {
    LightNode *nodes;
    u32 root, first_free; /* all that lies below the root goes from there on */
    u32 count;            /* of its emitters */
    u32 depth;            /* at least that of its root */
} LightBranch;

/* Links stale nodes over the listed emitters. A quick build splits Morton's curve, and seeks no better place. */
bool light_branch_build(LightBranch branch, const Emitter *emitters, const u32 *listed, bool is_quick, Error *error);

/* Fits the stale nodes, and gives the emitters of the stale leaves, which are about `stale_count`, their trails. */
void light_tree_fit(LightTree *tree, Emitter *emitters, u32 stale_count);

#endif
