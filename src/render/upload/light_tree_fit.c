/* Fitting the light tree's nodes to the emitters below them.
 *
 * Joining two cones is a long chain of roots and divisions. So nodes are taken in batches, breadth first, where the
 * processor can work on several neighbours at once. */
#include "base/parallel.h"
#include "kernel/packing.h"
#include "render/upload/light_tree_steps.h"

enum { BATCH_PARENTS = 255, BATCH_NODES = 2 * BATCH_PARENTS + 1 };

static constexpr f32 CONE_SLACK = 1e-3f; /* radians, since a node's axis is rounded */

/* Taylor's series, for angles from 0 to pi. It is as exact as a float, and needs no call. */
static vec2 sines(vec2 angles) {
    vec2 x = min(angles, PI - angles), s = x * x, s2 = s * s;
    return x * ((1 - s * (1.0f / 6)) +
                s2 * ((1.0f / 120 - s * (1.0f / 5040)) + s2 * (1.0f / 362880 - s * (1.0f / 39916800.0f))));
}

/* The narrowest cone that holds both. */
static vec4 join_cones(vec4 a, vec4 b, bool is_two_sided) {
    if (is_two_sided) b.xyz *= sign_of(dot(a.xyz, b.xyz));
    f32 between = atan2(length(cross(a.xyz, b.xyz)), dot(a.xyz, b.xyz));
    f32 angle = max(0.5f * (a.w + between + b.w), max(a.w, b.w)), turn = min(angle - a.w, between);
    vec2 weights = sines(vec2(between - turn, turn));
    return vec4(normalize_or(a.xyz * weights.x + b.xyz * weights.y, a.xyz), between > 3.1f ? PI : min(angle, PI));
}

static void set_bounds(LightNode *node, const LightExtent *extent) {
    f32 angle = extent->cone.w + CONE_SLACK;
    node->sphere = vec4(bounds_center(extent->bounds), 0.5f * length(extent->bounds.high - extent->bounds.low));
    node->axis = pack_direction(extent->cone.xyz);
    node->cosine = angle < PI ? max(1 - 2 * square(sines(vec2(0.5f * angle)).x), -1.0f) : -1.0f;
}

static void set_light(LightNode *node, f32 intensity, bool is_two_sided) {
    node->intensity = min(intensity, 1e30f);
    node->link = (node->link & ~LIGHT_NODE_TWO_SIDED) | (is_two_sided ? LIGHT_NODE_TWO_SIDED : 0);
}

typedef struct {
    LightNode *node;
    u32 bit_trail, depth;
} Visit;

/* The top of a stale subtree. */
typedef struct {
    const LightTree *tree;
    Emitter *emitters;
    Visit visits[BATCH_NODES]; /* the root, and then each parent's children */
    LightExtent extents[BATCH_NODES];
    u32 parents[BATCH_NODES], ends[BATCH_NODES]; /* into the visits: the stale inner nodes, and all others */
    u32 parent_count, end_count;
} Batch;

static bool is_stale_parent(const LightNode *node) { return is_stale(node) && !is_leaf(node); }

static void add_visit(Batch *batch, Visit visit) {
    u32 index = batch->parent_count + batch->end_count, is_parent = is_stale_parent(visit.node);
    batch->visits[index] = visit;
    batch->parents[batch->parent_count] = batch->ends[batch->end_count] = index;
    batch->parent_count += is_parent;
    batch->end_count += !is_parent;
}

static void fit_subtree(const LightTree *tree, Emitter *emitters, Visit root, bool is_shared);

/* One of the parents whose children the batch has no room for. */
static void fit_beyond(void *context, size_t index) {
    const Batch *batch = context;
    fit_subtree(batch->tree, batch->emitters, batch->visits[batch->parents[BATCH_PARENTS + index]], false);
}

static void fit_end(Batch *batch, u32 index) {
    Visit visit = batch->visits[index];
    u32 link = link_of(visit.node);
    if (!is_leaf(visit.node)) {
        batch->extents[index] = batch->tree->extents[link / 2];
        return;
    }
    Emitter *emitter = &batch->emitters[link];
    batch->extents[index] = emitter_extent(emitter);
    emitter->bit_trail = visit.bit_trail;
    set_light(visit.node, emitter->radiance.w, has_flag(emitter->flags, EMITTER_TWO_SIDED));
}

static void fit_parent(Batch *batch, u32 number) {
    LightNode *node = batch->visits[batch->parents[number]].node;
    const LightNode *children = &batch->tree->nodes[link_of(node)];
    const LightExtent *of = &batch->extents[2 * number + 1];
    bool is_two_sided = has_flag(children[0].link | children[1].link, LIGHT_NODE_TWO_SIDED);
    LightExtent *own = &batch->extents[batch->parents[number]], *kept = &batch->tree->extents[link_of(node) / 2];
    kept->bounds.low = own->bounds.low = min(of[0].bounds.low, of[1].bounds.low);
    kept->bounds.high = own->bounds.high = max(of[0].bounds.high, of[1].bounds.high);
    kept->cone = own->cone = join_cones(of[0].cone, of[1].cone, is_two_sided);
    set_light(node, children[0].intensity + children[1].intensity, is_two_sided);
}

static void fit_subtree(const LightTree *tree, Emitter *emitters, Visit root, bool is_shared) {
    Batch batch; /* too large to be zeroed each time */
    batch.tree = tree;
    batch.emitters = emitters;
    batch.parent_count = batch.end_count = 0;
    add_visit(&batch, root);
    u32 opened = 0;
    for (; opened < batch.parent_count && opened < BATCH_PARENTS; opened++) {
        Visit parent = batch.visits[batch.parents[opened]];
        for (u32 i = 0; i < 2; i++)
            add_visit(&batch, (Visit){&tree->nodes[link_of(parent.node) + i], parent.bit_trail | i << parent.depth,
                                      parent.depth + 1});
    }
    if (is_shared) parallel_for(batch.parent_count - opened, fit_beyond, &batch);
    for (u32 i = opened; i < batch.parent_count; i++) {
        if (!is_shared) fit_beyond(&batch, i - opened);
        fit_end(&batch, batch.parents[i]);
    }
    for (u32 i = 0; i < batch.end_count; i++) { /* emitters lie all over memory */
        const LightNode *node = batch.visits[batch.ends[i]].node;
        if (!is_leaf(node)) continue;
        PREFETCH(emitters[link_of(node)].a);
        PREFETCH(emitters[link_of(node)].material);
    }
    for (u32 i = 0; i < batch.end_count; i++) fit_end(&batch, batch.ends[i]);
    for (u32 i = opened; i-- > 0;) fit_parent(&batch, i);
    for (u32 i = 0; i <= 2 * opened; i++) set_bounds(batch.visits[i].node, &batch.extents[i]);
}

void light_tree_fit(LightTree *tree, Emitter *emitters, u32 stale_count) {
    if (tree->node_count) fit_subtree(tree, emitters, (Visit){tree->nodes, 0, 0}, stale_count >= SHARED_COUNT);
}
