#include "render/upload/light_tree.h"

#include "base/parallel.h"
#include "kernel/packing.h"
#include "kernel/sampling/sampler.h"
#include "math/affine.h"

enum {
    BIN_COUNT = 12,
    DEPTH_LIMIT = 32,       /* a bit_trail has 32 bits */
    SHARED_COUNT = 1 << 11, /* from so many emitters on, two threads take the halves */
    QUICK_COUNT = 1 << 11,  /* a graft of more is split in the middle, with no search for the best place */
    GRAFT_LIMIT = 6,        /* each makes the tree a level deeper */
};

/* What is known of some emitters. */
typedef struct {
    Bounds bounds;
    vec3 axis; /* while building, the sum of their normals times their intensities */
    f32 angle; /* radians from the axis within which their normals lie */
    f32 intensity;
    bool two_sided;
    u32 emitter;
} Cluster;

static Bounds emitter_bounds(const Emitter *emitter) {
    vec3 a = emitter->a.xyz;
    switch (emitter->flags & EMITTER_KIND_MASK) {
    case EMITTER_TRIANGLE: return bounds_add(bounds_add((Bounds){a, a}, emitter->b.xyz), emitter->c.xyz);
    case EMITTER_SPHERE: return (Bounds){a - emitter->a.w, a + emitter->a.w};
    default: return (Bounds){a, a};
    }
}

static Cluster cluster_of(const Emitter *emitters, u32 index) {
    const Emitter *emitter = &emitters[index];
    vec3 a = emitter->a.xyz;
    Cluster cluster = {emitter_bounds(emitter),
                       vec3(0, 1, 0),
                       PI,
                       emitter->radiance.w,
                       has_flag(emitter->flags, EMITTER_TWO_SIDED),
                       index};
    switch (emitter->flags & EMITTER_KIND_MASK) {
    case EMITTER_TRIANGLE:
        cluster.axis = normalize_or(cross(emitter->b.xyz - a, emitter->c.xyz - a), cluster.axis) * emitter->a.w;
        cluster.angle = 0;
        break;
    case EMITTER_SPHERE: break;
    default:
        if (emitter->c.x <= -1) break;
        cluster.axis = emitter->b.xyz; /* a spot: each normal already lights a hemisphere */
        cluster.angle = max(acos(emitter->c.x) - 0.25f * PI, 0.0f);
    }
    return cluster;
}

static Cluster sum_clusters(Cluster a, Cluster b) {
    return (Cluster){
        .bounds = bounds_join(a.bounds, b.bounds), .axis = a.axis + b.axis, .intensity = a.intensity + b.intensity};
}

/* After the surface-area-orientation heuristic, with the spread of the normals told by how short their mean is. */
static f32 cluster_cost(Cluster cluster) {
    vec3 size = cluster.bounds.high - cluster.bounds.low;
    return cluster.intensity > 0 ? (3.0f * cluster.intensity - 2.0f * length(cluster.axis)) * dot(size, size) : 0;
}

typedef struct {
    u32 axis, bin; /* the bins below this one go left; 0 if no split was found */
    vec3 origin, scale;
} Split;

static u32 bin_of(const Cluster *cluster, Split split, u32 axis) {
    return (u32)clamp((cluster->bounds.low[axis] + cluster->bounds.high[axis] - split.origin[axis]) * split.scale[axis],
                      0.0f, BIN_COUNT - 1.0f);
}

static Split find_split(const Cluster *clusters, u32 count, bool is_quick) {
    Bounds centers = bounds_empty();
    for (u32 i = 0; i < count; i++) centers = bounds_add(centers, clusters[i].bounds.low + clusters[i].bounds.high);
    vec3 size = centers.high - centers.low;
    Split best = {.origin = centers.low, .scale = (f32)BIN_COUNT / max(size, vec3(1e-30f))};
    if (is_quick) {
        best.axis = bounds_longest_axis(centers);
        best.bin = BIN_COUNT / 2;
        return best;
    }
    f32 best_cost = INFINITY;
    for (u32 axis = 0; axis < 3; axis++) {
        if (size[axis] < 0.25f * max_component(size)) continue;
        Cluster bins[BIN_COUNT], left = {.bounds = bounds_empty()}, right = left;
        f32 left_costs[BIN_COUNT];
        for (u32 i = 0; i < BIN_COUNT; i++) bins[i] = left;
        for (u32 i = 0; i < count; i++) {
            Cluster *bin = &bins[bin_of(&clusters[i], best, axis)];
            *bin = sum_clusters(*bin, clusters[i]);
        }
        for (u32 i = 0; i < BIN_COUNT; i++) {
            left_costs[i] = left.intensity > 0 ? cluster_cost(left) : INFINITY;
            left = sum_clusters(left, bins[i]);
        }
        for (u32 i = BIN_COUNT - 1; i > 0; i--) {
            right = sum_clusters(right, bins[i]);
            if (right.intensity <= 0 || !(left_costs[i] + cluster_cost(right) < best_cost)) continue;
            best_cost = left_costs[i] + cluster_cost(right);
            best.axis = axis;
            best.bin = i;
        }
    }
    return best;
}

/* Moves the left side's clusters to the front and gives their number. */
static u32 partition(Cluster *clusters, u32 count, u32 depth, bool is_quick) {
    bool must_halve = count <= 2 || depth + (32 - (u32)__builtin_clz(count - 1)) >= DEPTH_LIMIT;
    Split split = must_halve ? (Split){} : find_split(clusters, count, is_quick);
    if (!split.bin) return count / 2;
    u32 left = 0;
    for (u32 i = 0; i < count; i++) {
        if (bin_of(&clusters[i], split, split.axis) >= split.bin) continue;
        Cluster moved = clusters[i];
        clusters[i] = clusters[left];
        clusters[left++] = moved;
    }
    return left && left < count ? left : count / 2;
}

/* A subtree that is to be built. */
typedef struct {
    LightNode *nodes;
    u32 root, first_free; /* all that lies below the root goes from there on */
    Cluster *clusters;
    u32 count, depth;
    bool is_quick;
} Branch;

static void build_links(void *branches, size_t index) {
    Branch branch = ((const Branch *)branches)[index];
    u32 first = branch.first_free;
    branch.nodes[branch.root].link = branch.count == 1 ? LIGHT_NODE_LEAF | branch.clusters->emitter : first;
    if (branch.count == 1) return;
    u32 left = partition(branch.clusters, branch.count, branch.depth, branch.is_quick);
    Branch halves[] = {{branch.nodes, first, first + 2, branch.clusters, left, branch.depth + 1, branch.is_quick},
                       {branch.nodes, first + 1, first + 2 * left, branch.clusters + left, branch.count - left,
                        branch.depth + 1, branch.is_quick}};
    if (branch.count >= SHARED_COUNT) {
        parallel_for(2, build_links, halves);
    } else {
        build_links(halves, 0);
        build_links(halves, 1);
    }
}

static bool is_sampled(const Emitter *emitter) { return emitter->radiance.w > 0; }

/* Of the sampled emitters that are not yet `held`, which may be NULL. `branch.count` says how many those are. */
static bool build_branch(Branch branch, const Emitter *emitters, u32 count, const bool *held, Error *error) {
    if (!ALLOCATE(branch.clusters, branch.count, error)) return false;
    for (u32 i = 0, next = 0; i < count; i++) {
        if (!is_sampled(&emitters[i]) || (held && held[i])) continue;
        Cluster *cluster = &branch.clusters[next++];
        *cluster = cluster_of(emitters, i);
        cluster->axis *= cluster->angle < 0.5f * PI && !cluster->two_sided ? cluster->intensity : 0.0f;
    }
    build_links(&branch, 0);
    free(branch.clusters);
    return true;
}

/* With the narrowest cone that holds both. */
static Cluster join_clusters(Cluster a, Cluster b) {
    Cluster joined = a.angle >= b.angle ? a : b, other = a.angle >= b.angle ? b : a;
    joined.bounds = bounds_join(a.bounds, b.bounds);
    joined.intensity = a.intensity + b.intensity;
    joined.two_sided = a.two_sided || b.two_sided;
    if (joined.angle >= PI) return joined;
    if (joined.two_sided) other.axis *= sign_of(dot(joined.axis, other.axis));
    f32 cosine = dot(joined.axis, other.axis), between = atan2(length(cross(joined.axis, other.axis)), cosine);
    f32 angle = 0.5f * (joined.angle + between + other.angle), turn = angle - joined.angle;
    if (turn <= 0) return joined;
    joined.axis =
        normalize(joined.axis * cos(turn) + normalize_or(other.axis - joined.axis * cosine, joined.axis) * sin(turn));
    joined.angle = between > 3.1f ? PI : min(angle, PI);
    return joined;
}

static vec4 sphere_round(Bounds bounds) {
    return vec4((bounds.low + bounds.high) * 0.5f, 0.5f * length(bounds.high - bounds.low));
}

/* A subtree that is to be fitted to its emitters. */
typedef struct {
    LightNode *nodes;
    Emitter *emitters;
    u32 root, bit_trail, depth;
    u32 shared_depth; /* above it, two threads take the children */
    Cluster cluster;  /* the result */
} Fitting;

static void fit_node(void *fittings, size_t which) {
    Fitting *fitting = (Fitting *)fittings + which;
    LightNode *node = &fitting->nodes[fitting->root];
    u32 link = node->link & ~LIGHT_NODE_TWO_SIDED, index = link & LIGHT_NODE_INDEX_MASK;
    Cluster cluster;
    if (has_flag(link, LIGHT_NODE_LEAF)) {
        fitting->emitters[index].bit_trail = fitting->bit_trail;
        cluster = cluster_of(fitting->emitters, index);
    } else {
        Fitting children[2];
        for (u32 i = 0; i < 2; i++)
            children[i] = (Fitting){fitting->nodes,     fitting->emitters,
                                    index + i,          fitting->bit_trail | i << fitting->depth,
                                    fitting->depth + 1, .shared_depth = fitting->shared_depth};
        if (fitting->depth < fitting->shared_depth) {
            parallel_for(2, fit_node, children);
        } else {
            fit_node(children, 0);
            fit_node(children, 1);
        }
        cluster = join_clusters(children[0].cluster, children[1].cluster);
    }
    f32 angle = cluster.angle + 1e-3f; /* the axis is rounded */
    *node = (LightNode){sphere_round(cluster.bounds), pack_direction(cluster.axis), angle < PI ? cos(angle) : -1.0f,
                        min(cluster.intensity, 1e30f), link | (cluster.two_sided ? LIGHT_NODE_TWO_SIDED : 0)};
    fitting->cluster = cluster;
}

/* An old tree, whose branches are copied into a new one. */
typedef struct {
    LightNode *old;
    u32 *survivors; /* for each old node, how many emitters below it are still there */
    bool *held;     /* for each emitter, whether one of the old leaves stands for it */
    LightNode *nodes;
    u32 node_count, depth;
} Grafting;

static u32 hash_sphere(vec4 sphere) {
    return hash_pair(hash_pair(floatBitsToUint(sphere.x), floatBitsToUint(sphere.y)), floatBitsToUint(sphere.z));
}

/* Gives each old leaf an emitter that lies where its own lay, and counts the survivors. Emitters that share a bucket
 * are chained, and a search gives up after a few, so that a heap of lights in one place cannot make it quadratic. */
static bool match_leaves(Grafting *grafting, u32 old_count, const Emitter *emitters, u32 count, Error *error) {
    enum { SEARCH_LIMIT = 16 };
    u32 *links, bucket_count = 2 * count; /* the buckets' heads, and then each emitter's successor; counted from 1 */
    vec4 *spheres = NULL;
    bool ok = ALLOCATE(links, (size_t)bucket_count + count, error) && ALLOCATE(spheres, count, error);
    for (u32 i = 0; ok && i < count; i++) {
        if (!is_sampled(&emitters[i])) continue;
        spheres[i] = sphere_round(emitter_bounds(&emitters[i]));
        u32 *head = &links[hash_sphere(spheres[i]) % bucket_count];
        links[bucket_count + i] = *head;
        *head = i + 1;
    }
    for (u32 n = old_count; ok && n-- > 0;) {
        LightNode *node = &grafting->old[n];
        u32 first = node->link & LIGHT_NODE_INDEX_MASK;
        if (!has_flag(node->link, LIGHT_NODE_LEAF)) {
            grafting->survivors[n] = grafting->survivors[first] + grafting->survivors[first + 1];
            continue;
        }
        u32 *link = &links[hash_sphere(node->sphere) % bucket_count];
        for (u32 i = 0; *link && i < SEARCH_LIMIT; i++, link = &links[bucket_count + *link - 1]) {
            u32 emitter = *link - 1;
            if (length(spheres[emitter].xyz - node->sphere.xyz) > 0) continue;
            *link = links[bucket_count + emitter];
            node->link = LIGHT_NODE_LEAF | emitter;
            grafting->held[emitter] = grafting->survivors[n] = 1;
            break;
        }
    }
    free(links);
    free(spheres);
    return ok;
}

/* An old node with only one child left gives way to that. */
static void copy_survivors(Grafting *grafting, u32 from, u32 to, u32 depth) {
    u32 link = grafting->old[from].link, first = link & LIGHT_NODE_INDEX_MASK;
    if (has_flag(link, LIGHT_NODE_LEAF)) {
        grafting->nodes[to].link = link;
        grafting->depth = max(grafting->depth, depth);
    } else if (!grafting->survivors[first] || !grafting->survivors[first + 1]) {
        copy_survivors(grafting, first + !grafting->survivors[first], to, depth);
    } else {
        u32 children = grafting->nodes[to].link = grafting->node_count;
        grafting->node_count += 2;
        copy_survivors(grafting, first, children, depth + 1);
        copy_survivors(grafting, first + 1, children + 1, depth + 1);
    }
}

/* Links `nodes`, unless the tree would grow too deep: `*is_done` says which. */
static bool graft(LightTree *tree, LightNode *nodes, const Emitter *emitters, u32 count, u32 active, bool *is_done,
                  Error *error) {
    Grafting grafting = {.old = tree->nodes.at, .nodes = nodes};
    bool ok = ALLOCATE(grafting.survivors, tree->nodes.count, error) && ALLOCATE(grafting.held, count, error) &&
              match_leaves(&grafting, (u32)tree->nodes.count, emitters, count, error);
    u32 added = ok ? active - grafting.survivors[0] : 0;
    if (ok && added < active && (!added || tree->graft_count < GRAFT_LIMIT)) {
        grafting.node_count = added ? 3 : 1;
        nodes[0].link = 1;
        copy_survivors(&grafting, 0, added > 0, added > 0);
        *is_done = grafting.depth < DEPTH_LIMIT;
        tree->graft_count = max(tree->graft_count + (added > 0), 1u);
        if (*is_done && added)
            ok = build_branch((Branch){nodes, 2, grafting.node_count, NULL, added, 1, added > QUICK_COUNT}, emitters,
                              count, grafting.held, error);
    }
    free(grafting.survivors);
    free(grafting.held);
    return ok;
}

static bool relink(LightTree *tree, const Emitter *emitters, u32 count, u32 active, bool grafts, Error *error) {
    LightNode *nodes;
    if (!ALLOCATE(nodes, 2 * (size_t)active, error)) return false;
    bool is_done = !active;
    bool ok = is_done || !grafts || !tree->nodes.count || graft(tree, nodes, emitters, count, active, &is_done, error);
    if (!is_done || !active) tree->graft_count = 0;
    ok = ok &&
         (is_done || build_branch((Branch){nodes, .first_free = 1, .count = active}, emitters, count, NULL, error));
    free(tree->nodes.at);
    tree->nodes.at = nodes;
    tree->nodes.capacity = tree->nodes.count = ok && active ? 2 * (size_t)active - 1 : 0;
    return ok;
}

bool light_tree_update(LightTree *tree, Emitter *emitters, u32 count, TreeUpdate update, Error *error) {
    u32 active = 0, held = 0;
    for (u32 i = 0; i < count; i++) active += is_sampled(&emitters[i]);
    bool may_refit = update == TREE_REFIT_OR_GRAFT || (update == TREE_REFIT_OR_BUILD && !tree->graft_count);
    for (size_t i = 0; may_refit && i < tree->nodes.count; i++) {
        u32 link = tree->nodes.at[i].link, index = link & LIGHT_NODE_INDEX_MASK;
        held += has_flag(link, LIGHT_NODE_LEAF) && index < count && is_sampled(&emitters[index]);
    }
    bool refits = may_refit && held == active && (tree->nodes.count + 1) / 2 == active;
    if (!refits && !relink(tree, emitters, count, active, update >= TREE_REFIT_OR_GRAFT, error)) return false;
    u32 shared_depth = active < SHARED_COUNT ? 0 : (u32)log2f((f32)active / SHARED_COUNT) + 1 + tree->graft_count;
    if (active) fit_node(&(Fitting){tree->nodes.at, emitters, .shared_depth = shared_depth}, 0);
    return true;
}

/* The brightest subtree is halved until the clusters are used up. */
void light_tree_describe_clusters(const LightTree *tree, SceneData *data) {
    u32 distant = data->environment_emitter + 1 - data->first_distant_emitter,
        count = distant + (tree->nodes.count > 0);
    LightCluster *clusters = data->light_clusters;
    while (count < LIGHT_CLUSTER_LIMIT) {
        LightCluster *brightest = NULL;
        for (LightCluster *cluster = clusters + distant; cluster < clusters + count; cluster++)
            if (!has_flag(tree->nodes.at[cluster->node].link, LIGHT_NODE_LEAF) &&
                (!brightest || tree->nodes.at[cluster->node].intensity > tree->nodes.at[brightest->node].intensity))
                brightest = cluster;
        if (!brightest) break;
        brightest->node = tree->nodes.at[brightest->node].link & LIGHT_NODE_INDEX_MASK;
        clusters[count++] =
            (LightCluster){brightest->node + 1, brightest->bit_trail | 1u << brightest->depth, brightest->depth + 1, 0};
        brightest->depth++;
    }
    data->light_cluster_count = count <= LIGHT_CLUSTER_LIMIT ? count : 0;
}
