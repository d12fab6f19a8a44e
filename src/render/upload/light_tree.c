#include "render/upload/light_tree.h"

#include "kernel/packing.h"
#include "math/affine.h"

enum { BIN_COUNT = 12, DEPTH_LIMIT = 32 }; /* a bit_trail has 32 bits */

/* What is known of some emitters. */
typedef struct {
    Bounds bounds;
    vec3 axis; /* while building, the sum of their normals times their intensities */
    f32 angle; /* radians from the axis within which their normals lie */
    f32 intensity;
    bool two_sided;
    u32 emitter;
} Cluster;

static Cluster cluster_of(const Emitter *emitters, u32 index) {
    const Emitter *emitter = &emitters[index];
    vec3 a = emitter->a.xyz;
    Cluster cluster = {{a, a}, vec3(0, 1, 0), PI, emitter->radiance.w, has_flag(emitter->flags, EMITTER_TWO_SIDED),
                       index};
    switch (emitter->flags & EMITTER_KIND_MASK) {
    case EMITTER_TRIANGLE:
        cluster.bounds = bounds_add(bounds_add(cluster.bounds, emitter->b.xyz), emitter->c.xyz);
        cluster.axis = normalize_or(cross(emitter->b.xyz - a, emitter->c.xyz - a), cluster.axis) * emitter->a.w;
        cluster.angle = 0;
        break;
    case EMITTER_SPHERE: cluster.bounds = (Bounds){a - emitter->a.w, a + emitter->a.w}; break;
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

static Split find_split(const Cluster *clusters, u32 count) {
    Bounds centers = bounds_empty();
    for (u32 i = 0; i < count; i++) centers = bounds_add(centers, clusters[i].bounds.low + clusters[i].bounds.high);
    vec3 size = centers.high - centers.low;
    Split best = {.origin = centers.low, .scale = (f32)BIN_COUNT / max(size, vec3(1e-30f))};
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
static u32 partition(Cluster *clusters, u32 count, u32 depth) {
    bool must_halve = count <= 2 || depth + (32 - (u32)__builtin_clz(count - 1)) >= DEPTH_LIMIT;
    Split split = must_halve ? (Split){} : find_split(clusters, count);
    if (!split.bin) return count / 2;
    u32 left = 0;
    for (u32 i = 0; i < count; i++) {
        if (bin_of(&clusters[i], split, split.axis) >= split.bin) continue;
        Cluster moved = clusters[i];
        clusters[i] = clusters[left];
        clusters[left++] = moved;
    }
    return left;
}

static void build_links(LightTree *tree, u32 node, Cluster *clusters, u32 count, u32 depth) {
    if (count == 1) {
        tree->at[node].link = LIGHT_NODE_LEAF | clusters->emitter;
        return;
    }
    u32 left = partition(clusters, count, depth), first = (u32)tree->count;
    tree->at[node].link = first;
    tree->count += 2;
    build_links(tree, first, clusters, left, depth + 1);
    build_links(tree, first + 1, clusters + left, count - left, depth + 1);
}

static bool build(LightTree *tree, const Emitter *emitters, u32 count, u32 active, Error *error) {
    Cluster *clusters;
    tree->count = 0;
    if (!active) return true;
    if (!ARRAY_RESERVE(tree, 2 * (size_t)active, error) || !ALLOCATE(clusters, active, error)) return false;
    for (u32 i = 0, next = 0; i < count; i++) {
        if (!(emitters[i].radiance.w > 0)) continue;
        clusters[next] = cluster_of(emitters, i);
        clusters[next].axis *=
            clusters[next].angle < 0.5f * PI && !clusters[next].two_sided ? clusters[next].intensity : 0.0f;
        next++;
    }
    tree->count = 1;
    build_links(tree, 0, clusters, active, 0);
    free(clusters);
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

static Cluster fit_node(LightTree *tree, u32 node, Emitter *emitters, u32 bit_trail, u32 depth) {
    u32 link = tree->at[node].link & ~LIGHT_NODE_TWO_SIDED, index = link & LIGHT_NODE_INDEX_MASK;
    if (has_flag(link, LIGHT_NODE_LEAF)) emitters[index].bit_trail = bit_trail;
    Cluster cluster = has_flag(link, LIGHT_NODE_LEAF)
                          ? cluster_of(emitters, index)
                          : join_clusters(fit_node(tree, index, emitters, bit_trail, depth + 1),
                                          fit_node(tree, index + 1, emitters, bit_trail | 1u << depth, depth + 1));
    f32 angle = cluster.angle + 1e-3f; /* the axis is rounded */
    tree->at[node] = (LightNode){vec4((cluster.bounds.low + cluster.bounds.high) * 0.5f,
                                      0.5f * length(cluster.bounds.high - cluster.bounds.low)),
                                 pack_direction(cluster.axis), angle < PI ? cos(angle) : -1.0f,
                                 min(cluster.intensity, 1e30f), link | (cluster.two_sided ? LIGHT_NODE_TWO_SIDED : 0)};
    return cluster;
}

bool light_tree_update(LightTree *tree, Emitter *emitters, u32 count, Error *error) {
    u32 active = 0, held = 0;
    for (u32 i = 0; i < count; i++) active += emitters[i].radiance.w > 0;
    for (size_t i = 0; i < tree->count; i++) {
        u32 link = tree->at[i].link, index = link & LIGHT_NODE_INDEX_MASK;
        held += has_flag(link, LIGHT_NODE_LEAF) && index < count && emitters[index].radiance.w > 0;
    }
    if ((held != active || (tree->count + 1) / 2 != active) && !build(tree, emitters, count, active, error))
        return false;
    if (active) fit_node(tree, 0, emitters, 0, 0);
    return true;
}

/* The brightest subtree is halved until the clusters are used up. */
void light_tree_describe_clusters(const LightTree *tree, SceneData *data) {
    u32 distant = data->environment_emitter + 1 - data->first_distant_emitter, count = distant + (tree->count > 0);
    LightCluster *clusters = data->light_clusters;
    while (count < LIGHT_CLUSTER_LIMIT) {
        LightCluster *brightest = NULL;
        for (LightCluster *cluster = clusters + distant; cluster < clusters + count; cluster++)
            if (!has_flag(tree->at[cluster->node].link, LIGHT_NODE_LEAF) &&
                (!brightest || tree->at[cluster->node].intensity > tree->at[brightest->node].intensity))
                brightest = cluster;
        if (!brightest) break;
        brightest->node = tree->at[brightest->node].link & LIGHT_NODE_INDEX_MASK;
        clusters[count++] =
            (LightCluster){brightest->node + 1, brightest->bit_trail | 1u << brightest->depth, brightest->depth + 1, 0};
        brightest->depth++;
    }
    data->light_cluster_count = count <= LIGHT_CLUSTER_LIMIT ? count : 0;
}
