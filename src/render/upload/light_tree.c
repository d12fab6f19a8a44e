/* Keeping the light tree in step with its emitters. */
#include "render/upload/light_tree_steps.h"

enum {
    QUICK_COUNT = 1 << 11, /* an edit that must place more emitters builds quickly */
    GRAFT_HEADROOM = 6,    /* levels that an edit's branch leaves free, since later grafts push it down */
};

/* What has become of a tree's leaves. */
typedef struct {
    u32 *survivors; /* for each node, how many emitters below it are still there */
    bool *held;     /* for each emitter, whether one of the leaves stands for it */
    u32 *added;     /* the sampled emitters that are not held */
    u32 added_count, differing_count;
    bool is_renumbered;
} Census;

static bool is_sampled(const Emitter *emitter) { return emitter->radiance.w > 0; }

/* Links the leaves to their successors, and makes all nodes above a change stale. */
static void follow_successors(LightTree *tree, TreeUpdate update, Census *census) {
    for (u32 n = tree->node_count; n-- > 0;) {
        LightNode *node = &tree->nodes[n];
        u32 link = link_of(node);
        if (!is_leaf(node)) {
            census->survivors[n] = census->survivors[link] + census->survivors[link + 1];
            if (is_stale(&tree->nodes[link]) || is_stale(&tree->nodes[link + 1])) node->intensity = 0;
            continue;
        }
        u32 successor = update.successors[link], emitter = successor & ~SUCCESSOR_DIFFERS;
        if (successor != emitter) {
            node->intensity = 0;
            if (successor == NONE || !is_sampled(&update.emitters[emitter])) continue;
            census->differing_count++;
        }
        census->is_renumbered |= emitter != link;
        node->link = (node->link & ~LIGHT_NODE_INDEX_MASK) | emitter;
        census->held[emitter] = census->survivors[n] = 1;
    }
}

/* `held` may be NULL. */
static void list_added(Census *census, TreeUpdate update, const bool *held) {
    census->added_count = 0;
    for (u32 i = 0; i < update.count; i++)
        if (!(held && held[i]) && is_sampled(&update.emitters[i])) census->added[census->added_count++] = i;
}

static void add_survivors(Census *census, const LightTree *tree, u32 n) {
    if (!census->survivors[n]) return;
    u32 link = link_of(&tree->nodes[n]);
    if (is_leaf(&tree->nodes[n])) {
        census->added[census->added_count++] = link;
    } else {
        add_survivors(census, tree, link);
        add_survivors(census, tree, link + 1);
    }
}

/* A new graft takes in the last ones unless they are over twice its size, so that the tree's depth grows only with the
 * logarithm of what is added. Gives the root of what stays. */
static u32 absorb_grafts(LightTree *tree, Census *census) {
    u32 root = 0;
    for (; tree->graft_count && !is_leaf(&tree->nodes[root]); tree->graft_count--) {
        u32 first = link_of(&tree->nodes[root]);
        if (census->survivors[first + 1] > 2 * census->added_count) break;
        add_survivors(census, tree, first + 1);
        root = first;
    }
    return root;
}

typedef struct {
    const LightTree *from;
    LightTree *to;
    const u32 *survivors;
    Emitter *emitters;
} Copying;

/* A node with only one child left gives way to that. Says whether the trails are long enough. */
static bool copy_survivors(const Copying *copying, u32 from, u32 to, u32 bit_trail, u32 depth) {
    const LightNode *old = &copying->from->nodes[from];
    u32 link = link_of(old);
    if (is_leaf(old)) {
        copying->to->nodes[to] = *old;
        copying->emitters[link].bit_trail = bit_trail;
        return true;
    }
    if (!copying->survivors[link] || !copying->survivors[link + 1])
        return copy_survivors(copying, link + !copying->survivors[link], to, bit_trail, depth);
    u32 first = copying->to->node_count;
    copying->to->node_count += 2;
    copying->to->nodes[to] = *old;
    copying->to->nodes[to].link = (old->link & LIGHT_NODE_TWO_SIDED) | first;
    copying->to->extents[first / 2] = copying->from->extents[link / 2];
    return depth < DEPTH_LIMIT && copy_survivors(copying, link, first, bit_trail, depth + 1) &&
           copy_survivors(copying, link + 1, first + 1, bit_trail | 1u << depth, depth + 1);
}

/* Copies what stays of `tree` into `next`, as the root's first child if there is something to add. Says whether it did:
 * nothing may stay, or the tree may grow too deep. */
static bool keep_branches(LightTree *next, LightTree *tree, Census *census, Emitter *emitters) {
    u32 root = absorb_grafts(tree, census), grafts = census->added_count > 0;
    next->nodes->link = 1;
    next->node_count = 1 + 2 * grafts;
    if (!census->survivors[root] ||
        !copy_survivors(&(Copying){tree, next, census->survivors, emitters}, root, grafts, 0, grafts))
        return false;
    next->graft_count = tree->graft_count + grafts;
    return true;
}

/* Fills the empty `next` with links to all sampled emitters. */
static bool relink(LightTree *next, LightTree *tree, TreeUpdate update, Census *census, Error *error) {
    u32 count = *census->survivors + census->added_count;
    if (!count) return true;
    if (!ALLOCATE(next->nodes, 2 * (size_t)count - 1, error) || !ALLOCATE(next->extents, count - 1, error))
        return false;
    bool keeps = update.may_graft && *census->survivors && keep_branches(next, tree, census, update.emitters);
    if (!keeps && *census->survivors) list_added(census, update, NULL);
    bool is_quick = update.may_graft && census->added_count > QUICK_COUNT;
    next->is_provisional = keeps || is_quick;
    LightBranch branch = {next->nodes, keeps ? 2 : 0, keeps ? next->node_count : 1, census->added_count,
                          next->is_provisional ? GRAFT_HEADROOM : 0};
    next->node_count = 2 * count - 1;
    return !branch.count || light_branch_build(branch, update.emitters, census->added, is_quick, error);
}

static bool follow(LightTree *tree, TreeUpdate update, Census *census, bool *trails_changed, Error *error) {
    follow_successors(tree, update, census);
    list_added(census, update, census->held);
    tree->is_provisional |= census->is_renumbered;
    *trails_changed = census->added_count || *census->survivors != (tree->node_count + 1) / 2 ||
                      (tree->is_provisional && !update.may_graft);
    if (*trails_changed) {
        LightTree next = {};
        bool ok = relink(&next, tree, update, census, error);
        light_tree_free(tree);
        *tree = next;
        if (!ok) return false;
    }
    light_tree_fit(tree, update.emitters, census->added_count + census->differing_count);
    return true;
}

bool light_tree_update(LightTree *tree, TreeUpdate update, bool *trails_changed, Error *error) {
    Census census = {};
    bool ok = ALLOCATE(census.survivors, (size_t)tree->node_count + 1, error) &&
              ALLOCATE(census.held, update.count, error) && ALLOCATE(census.added, update.count, error) &&
              follow(tree, update, &census, trails_changed, error);
    free(census.survivors);
    free(census.held);
    free(census.added);
    if (!ok) light_tree_free(tree);
    return ok;
}

void light_tree_free(LightTree *tree) {
    free(tree->nodes);
    free(tree->extents);
    *tree = (LightTree){};
}

/* The brightest subtree is halved until the clusters are used up. */
void light_tree_describe_clusters(const LightTree *tree, SceneData *data) {
    u32 distant = data->environment_emitter + 1 - data->first_distant_emitter, count = distant + (tree->node_count > 0);
    LightCluster *clusters = data->light_clusters;
    while (count < LIGHT_CLUSTER_LIMIT) {
        LightCluster *brightest = NULL;
        for (LightCluster *cluster = clusters + distant; cluster < clusters + count; cluster++)
            if (!is_leaf(&tree->nodes[cluster->node]) &&
                (!brightest || tree->nodes[cluster->node].intensity > tree->nodes[brightest->node].intensity))
                brightest = cluster;
        if (!brightest) break;
        brightest->node = link_of(&tree->nodes[brightest->node]);
        clusters[count++] =
            (LightCluster){brightest->node + 1, brightest->bit_trail | 1u << brightest->depth, brightest->depth + 1, 0};
        brightest->depth++;
    }
    data->light_cluster_count = count <= LIGHT_CLUSTER_LIMIT ? count : 0;
}
