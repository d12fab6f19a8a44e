/* Choosing the shape of a branch of the light tree. */
#include "base/parallel.h"
#include "render/upload/light_tree_steps.h"

enum {
    BIN_COUNT = 12,
    MORTON_BITS = 10, /* for each axis */
    HALVED_COUNT = 4, /* so few neighbours on Morton's curve are simply halved */
};

/* What is known of some emitters. */
typedef struct {
    Bounds bounds;
    vec3 axis; /* the sum of their normals times their intensities */
    f32 intensity;
    u32 emitter;
} Cluster;

static Cluster cluster_of(const Emitter *emitters, u32 index) {
    const Emitter *emitter = &emitters[index];
    LightExtent extent = emitter_extent(emitter);
    bool has_front = extent.cone.w < 0.5f * PI && !has_flag(emitter->flags, EMITTER_TWO_SIDED);
    return (Cluster){extent.bounds, extent.cone.xyz * (has_front ? emitter->radiance.w : 0.0f), emitter->radiance.w,
                     index};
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

/* Moves the left side's clusters to the front and gives their number, or 0 if it finds no split. */
static u32 partition(Cluster *clusters, u32 count) {
    Split split = find_split(clusters, count);
    u32 left = 0;
    for (u32 i = 0; split.bin && i < count; i++) {
        if (bin_of(&clusters[i], split, split.axis) >= split.bin) continue;
        Cluster moved = clusters[i];
        clusters[i] = clusters[left];
        clusters[left++] = moved;
    }
    return left < count ? left : 0;
}

typedef struct {
    u32 code, emitter;
} MortonKey;

static u32 morton_code(vec3 cell) {
    uvec4 bits = __builtin_convertvector(clamp(cell, 0.0f, (1 << MORTON_BITS) - 1.0f).xyzz, uvec4);
    bits = (bits | bits << 16) & 0x030000ffu;
    bits = (bits | bits << 8) & 0x0300f00fu;
    bits = (bits | bits << 4) & 0x030c30c3u;
    bits = (bits | bits << 2) & 0x09249249u;
    return bits.x | bits.y << 1 | bits.z << 2;
}

/* One pass of a radix sort, by the MORTON_BITS from `shift` on. */
static void sort_by_digit(const MortonKey *from, MortonKey *to, u32 count, u32 shift) {
    enum { DIGITS = 1 << MORTON_BITS };
    u32 starts[DIGITS + 1] = {};
    for (u32 i = 0; i < count; i++) starts[(from[i].code >> shift) % DIGITS + 1]++;
    for (u32 digit = 1; digit < DIGITS; digit++) starts[digit] += starts[digit - 1];
    for (u32 i = 0; i < count; i++) to[starts[(from[i].code >> shift) % DIGITS]++] = from[i];
}

static vec3 emitter_center(const Emitter *emitter) { return bounds_center(emitter_extent(emitter).bounds); }

/* `keys` has room for twice the count. The sorted ones come first. */
static void sort_along_curve(MortonKey *keys, const Emitter *emitters, const u32 *listed, u32 count) {
    Bounds centers = bounds_empty();
    for (u32 i = 0; i < count; i++) centers = bounds_add(centers, emitter_center(&emitters[listed[i]]));
    f32 scale = (1 << MORTON_BITS) / max(max_component(centers.high - centers.low), 1e-30f);
    MortonKey *spare = keys + count;
    for (u32 i = 0; i < count; i++)
        spare[i] = (MortonKey){morton_code((emitter_center(&emitters[listed[i]]) - centers.low) * scale), listed[i]};
    sort_by_digit(spare, keys, count, 0);
    sort_by_digit(keys, spare, count, MORTON_BITS);
    sort_by_digit(spare, keys, count, 2 * MORTON_BITS);
}

/* How many sorted keys lack the highest bit in which any differ, or 0 if they are best halved. */
static u32 split_curve(const MortonKey *keys, u32 count) {
    u32 last = keys[count - 1].code, left = 0;
    if (count <= HALVED_COUNT || keys->code == last) return 0;
    u32 first_right = last & ~0u << (31 - __builtin_clz(keys->code ^ last));
    for (u32 span = count; span > 1; span -= span / 2) left += keys[left + span / 2].code < first_right ? span / 2 : 0;
    return left + 1;
}

/* A branch's emitters, in one of two forms. */
typedef struct {
    LightNode *nodes;
    Cluster *clusters;
    MortonKey *keys;
} Build;

typedef struct {
    const Build *build;
    u32 root, first_free, first, count, depth;
} Stretch;

static u32 split_stretch(const Build *build, u32 first, u32 count, u32 depth) {
    bool must_halve = count <= 2 || depth + (32 - (u32)__builtin_clz(count - 1)) >= DEPTH_LIMIT;
    u32 left = must_halve    ? 0
               : build->keys ? split_curve(build->keys + first, count)
                             : partition(build->clusters + first, count);
    return left ? left : count / 2;
}

static void link_nodes(const Build *build, u32 root, u32 first_free, u32 first, u32 count, u32 depth);

static void link_stretch(void *stretches, size_t index) {
    const Stretch *stretch = (const Stretch *)stretches + index;
    link_nodes(stretch->build, stretch->root, stretch->first_free, stretch->first, stretch->count, stretch->depth);
}

static void link_nodes(const Build *build, u32 root, u32 first_free, u32 first, u32 count, u32 depth) {
    if (count == 1) {
        u32 emitter = build->keys ? build->keys[first].emitter : build->clusters[first].emitter;
        build->nodes[root] = (LightNode){.link = LIGHT_NODE_LEAF | emitter};
        return;
    }
    build->nodes[root] = (LightNode){.link = first_free};
    u32 left = split_stretch(build, first, count, depth);
    Stretch halves[] = {{build, first_free, first_free + 2, first, left, depth + 1},
                        {build, first_free + 1, first_free + 2 * left, first + left, count - left, depth + 1}};
    if (count >= SHARED_COUNT) {
        parallel_for(2, link_stretch, halves);
    } else {
        link_stretch(halves, 0);
        link_stretch(halves, 1);
    }
}

bool light_branch_build(LightBranch branch, const Emitter *emitters, const u32 *listed, bool is_quick, Error *error) {
    Build build = {.nodes = branch.nodes};
    if (is_quick) {
        if (!ALLOCATE(build.keys, 2 * (size_t)branch.count, error)) return false;
        sort_along_curve(build.keys, emitters, listed, branch.count);
    } else {
        if (!ALLOCATE(build.clusters, branch.count, error)) return false;
        for (u32 i = 0; i < branch.count; i++) build.clusters[i] = cluster_of(emitters, listed[i]);
    }
    link_nodes(&build, branch.root, branch.first_free, 0, branch.count, branch.depth);
    free(build.keys);
    free(build.clusters);
    return true;
}
