/* Fitting the light tree's nodes to the emitters below them. */
#include "base/parallel.h"
#include "kernel/packing.h"
#include "render/upload/light_tree_steps.h"

static constexpr f32 CONE_SLACK = 1e-3f; /* radians, since a node's axis is rounded */

/* The narrowest cone that holds both. */
static vec4 join_cones(vec4 a, vec4 b, bool is_two_sided) {
    vec4 wider = a.w >= b.w ? a : b, other = a.w >= b.w ? b : a;
    if (wider.w >= PI) return wider;
    vec3 axis = wider.xyz, towards = other.xyz;
    if (is_two_sided) towards *= sign_of(dot(axis, towards));
    f32 cosine = dot(axis, towards), between = atan2(length(cross(axis, towards)), cosine);
    f32 angle = 0.5f * (wider.w + between + other.w), turn = angle - wider.w;
    if (turn <= 0) return wider;
    return vec4(normalize(axis * cos(turn) + normalize_or(towards - axis * cosine, axis) * sin(turn)),
                between > 3.1f ? PI : min(angle, PI));
}

static void set_node(LightNode *node, LightExtent extent, f32 intensity, bool is_two_sided) {
    f32 angle = extent.cone.w + CONE_SLACK;
    node->sphere = vec4(bounds_center(extent.bounds), 0.5f * length(extent.bounds.high - extent.bounds.low));
    node->axis = pack_direction(extent.cone.xyz);
    node->cosine = extent.cone.w == 0 ? cos(CONE_SLACK) : angle < PI ? cos(angle) : -1.0f;
    node->intensity = min(intensity, 1e30f);
    node->link = (node->link & ~LIGHT_NODE_TWO_SIDED) | (is_two_sided ? LIGHT_NODE_TWO_SIDED : 0);
}

typedef struct {
    LightNode *nodes;
    LightExtent *extents;
    Emitter *emitters;
    u32 shared_depth; /* above it, two threads take the children */
} Fitting;

typedef struct {
    const Fitting *fitting;
    u32 first, bit_trail, depth; /* the trail and the depth are their parent's */
    LightExtent extents[2];      /* the results */
} Siblings;

static void fit_sibling(void *context, size_t which);

static LightExtent fit_node(const Fitting *fitting, LightNode *node, u32 bit_trail, u32 depth) {
    u32 link = link_of(node);
    if (is_leaf(node)) {
        Emitter *emitter = &fitting->emitters[link];
        LightExtent extent = emitter_extent(emitter);
        if (!is_stale(node)) return extent;
        emitter->bit_trail = bit_trail;
        set_node(node, extent, emitter->radiance.w, has_flag(emitter->flags, EMITTER_TWO_SIDED));
        return extent;
    }
    if (!is_stale(node)) return fitting->extents[link / 2];
    const LightNode *children = &fitting->nodes[link];
    Siblings siblings = {fitting, link, bit_trail, depth, {}};
    if (depth < fitting->shared_depth && is_stale(&children[0]) && is_stale(&children[1])) {
        parallel_for(2, fit_sibling, &siblings);
    } else {
        fit_sibling(&siblings, 0);
        fit_sibling(&siblings, 1);
    }
    const LightExtent *of = siblings.extents;
    bool is_two_sided = has_flag(children[0].link | children[1].link, LIGHT_NODE_TWO_SIDED);
    LightExtent extent = {bounds_join(of[0].bounds, of[1].bounds), join_cones(of[0].cone, of[1].cone, is_two_sided)};
    set_node(node, extent, children[0].intensity + children[1].intensity, is_two_sided);
    return fitting->extents[link / 2] = extent;
}

static void fit_sibling(void *context, size_t which) {
    Siblings *siblings = context;
    siblings->extents[which] = fit_node(siblings->fitting, &siblings->fitting->nodes[siblings->first + which],
                                        siblings->bit_trail | (u32)which << siblings->depth, siblings->depth + 1);
}

void light_tree_fit(LightTree *tree, Emitter *emitters, u32 stale_count) {
    u32 shared_depth =
        stale_count < SHARED_COUNT ? 0 : (u32)log2f((f32)stale_count / SHARED_COUNT) + 1 + tree->graft_count;
    if (tree->node_count) fit_node(&(Fitting){tree->nodes, tree->extents, emitters, shared_depth}, tree->nodes, 0, 0);
}
