/* Which emitter to sample. The lights fall into a few clusters: each distant one, and subtrees of the light tree (Conty
 * Estevez and Kulla 2018). Where the guiding field has learnt what each cluster gives, shadows and all, that picks the
 * cluster. Elsewhere a distant light counts by its irradiance, and the tree is descended from its root. */
#ifndef KERNEL_LIGHT_SELECTION_H
#define KERNEL_LIGHT_SELECTION_H

#include "kernel/device.h"
#include "kernel/sampling/cdf.h"

/* What is lit. */
STRUCT(LightReceiver) {
    vec3 position;
    vec3 normal; /* zero if light from any side counts */
};

/* A distribution over the clusters. */
STRUCT(LearntLights) {
    F32Input cdfs;
    u32 first; /* NONE if nothing is known */
};

STRUCT(EmitterChoice) {
    u32 emitter; /* NONE if nothing lights the receiver */
    f32 probability;
    f32 rest; /* what is left of the random number */
};

/* cos(max(a - b, 0)), from the cosines and sines of two angles up to pi. */
KERNEL_FN f32 cosine_of_excess(f32 cos_a, f32 sin_a, f32 cos_b, f32 sin_b) {
    return cos_a > cos_b ? 1.0f : cos_a * cos_b + sin_a * sin_b;
}

/* An estimate of the irradiance from a node, which is 0 only if none can arrive (equation 3 of the paper). It has no
 * branch, so that two siblings' loads and sums run side by side. */
KERNEL_FN f32 node_importance(LightNode node, LightReceiver receiver) {
    vec3 offset = node.sphere.xyz - receiver.position;
    f32 distance_squared = max(dot(offset, offset), 1e-30f), radius_squared = square(node.sphere.w);
    f32 inverse_distance = inversesqrt(distance_squared);
    f32 sin_bounds = min(node.sphere.w * inverse_distance, 1.0f),
        cos_bounds = safe_sqrt(1.0f - sin_bounds * sin_bounds);

    f32 cos_axis = -dot(offset, unpack_direction(node.axis)) * inverse_distance;
    cos_axis = has_flag(node.link, LIGHT_NODE_TWO_SIDED) ? abs(cos_axis) : cos_axis;
    f32 cos_cone = cosine_of_excess(cos_axis, safe_sqrt(1.0f - cos_axis * cos_axis), node.cosine,
                                    safe_sqrt(1.0f - node.cosine * node.cosine));
    cos_cone = node.cosine > -1.0f ? cos_cone : 1.0f;
    f32 leaving = cosine_of_excess(cos_cone, safe_sqrt(1.0f - cos_cone * cos_cone), cos_bounds, sin_bounds);

    f32 cos_normal =
        dot(receiver.normal, receiver.normal) > 0.0f ? dot(offset, receiver.normal) * inverse_distance : 1.0f;
    f32 arriving = cosine_of_excess(cos_normal, safe_sqrt(1.0f - cos_normal * cos_normal), cos_bounds, sin_bounds);
    f32 cosines = max(leaving, 0.0f) * max(arriving, 0.0f);
    return min(node.intensity * (distance_squared <= radius_squared ? 1.0f : cosines) /
                   max(distance_squared, 0.25f * radius_squared),
               1e30f);
}

/* The children of a node, as a receiver sees them. */
STRUCT(Fork) {
    f32 first_probability; /* negative if neither gives light */
    u32 first_link, second_link;
};

KERNEL_FN Fork fork_at(u32 link, LightReceiver receiver) {
    LightNode first = SCENE.light_nodes.at[link & LIGHT_NODE_INDEX_MASK],
              second = SCENE.light_nodes.at[(link & LIGHT_NODE_INDEX_MASK) + 1u];
    f32 left = node_importance(first, receiver), right = node_importance(second, receiver);
    Fork children;
    children.first_probability = right > 0.0f ? left / (left + right) : left > 0.0f ? 1.0f : -1.0f;
    children.first_link = first.link;
    children.second_link = second.link;
    return children;
}

KERNEL_FN f32 distant_importance(u32 emitter, LightReceiver receiver) {
    f32 irradiance = SCENE.emitters.at[emitter].radiance.w;
    if (emitter == SCENE.environment_emitter || dot(receiver.normal, receiver.normal) == 0.0f) return irradiance;
    /* The root keeps a low sun's highlights in reach. */
    return irradiance * safe_sqrt(-dot(SCENE.emitters.at[emitter].b.xyz, receiver.normal));
}

CONST f32 LEAST_KIND_PROBABILITY = 0.1f;

/* The probability of the tree, and the probability of a distant emitter for each unit of its importance. Shadows are
 * unknown, so neither kind is ever starved. */
KERNEL_FN vec2 selection_split(LightReceiver receiver) {
    f32 distant = 0.0f, tree_probability = 0.0f;
    for (u32 i = SCENE.first_distant_emitter; i <= SCENE.environment_emitter; i++)
        distant += distant_importance(i, receiver);
    if (has_feature(FEATURE_LIGHT_TREE)) {
        tree_probability = 1.0f;
        if (distant > 0.0f) {
            f32 tree = node_importance(SCENE.light_nodes.at[0], receiver);
            tree_probability =
                tree > 0.0f ? clamp(tree / (tree + distant), LEAST_KIND_PROBABILITY, 1.0f - LEAST_KIND_PROBABILITY)
                            : 0.0f;
        }
    }
    return vec2(tree_probability, ratio(1.0f - tree_probability, distant));
}

KERNEL_FN bool is_directional(u32 emitter) {
    return emitter >= SCENE.first_distant_emitter && emitter < SCENE.environment_emitter;
}

/* The first clusters are these, in their order. */
KERNEL_FN u32 distant_emitter_count() { return SCENE.environment_emitter + 1u - SCENE.first_distant_emitter; }

KERNEL_FN bool cluster_gives_light(u32 cluster) {
    return cluster < SCENE.light_cluster_count &&
           (cluster >= distant_emitter_count() ||
            SCENE.emitters.at[SCENE.first_distant_emitter + cluster].radiance.w > 0.0f);
}

KERNEL_FN u32 cluster_of_emitter(u32 emitter) {
    if (emitter >= SCENE.first_distant_emitter) return min(emitter - SCENE.first_distant_emitter, CDF_SIZE - 1u);
    u32 bit_trail = SCENE.emitters.at[emitter].bit_trail;
    for (u32 cluster = distant_emitter_count(); cluster < SCENE.light_cluster_count; cluster++) {
        LightCluster subtree = SCENE.light_clusters[cluster];
        if ((bit_trail & ((1u << subtree.depth) - 1u)) == subtree.bit_trail) return cluster;
    }
    return 0u;
}

/* The probability that goes to the other clusters, where the first is a sun that lies behind the receiver. */
KERNEL_FN f32 set_sun_probability(LightReceiver receiver, LearntLights learnt) {
    return distant_importance(SCENE.first_distant_emitter, receiver) > 0.0f ? 0.0f : learnt.cdfs.at[learnt.first + 1u];
}

/* Picks among the emitters below a node's `link`. `seed` replaces `choice.rest` once that has used up its digits. */
KERNEL_FN EmitterChoice descend_light_tree(LightReceiver receiver, u32 link, EmitterChoice choice, u32 seed) {
    while (!has_flag(link, LIGHT_NODE_LEAF)) {
        Fork children = fork_at(link, receiver);
        f32 probability = children.first_probability;
        if (probability < 0.0f) return choice;
        f32 u = choice.probability < 1e-3f ? unit_float(hash_pair(seed, link & LIGHT_NODE_INDEX_MASK)) : choice.rest;
        choice.probability *= u < probability ? probability : 1.0f - probability;
        link = u < probability ? children.first_link : children.second_link;
        choice.rest = reuse_uniform(u, probability);
    }
    choice.emitter = link & LIGHT_NODE_INDEX_MASK;
    return choice;
}

/* The first step of a choice: a distant emitter, or else a node of the tree. */
STRUCT(ClusterChoice) {
    EmitterChoice choice;
    u32 node; /* NONE if the choice is complete */
};

KERNEL_FN ClusterChoice select_learnt_cluster(LightReceiver receiver, LearntLights learnt, f32 u) {
    f32 skipped = set_sun_probability(receiver, learnt);
    u = clamp(mix(skipped, 1.0f, u), skipped, ALMOST_ONE);
    u32 cluster = cdf_find(learnt.cdfs, learnt.first, u);
    bool is_distant = cluster < distant_emitter_count();
    ClusterChoice picked;
    picked.choice.emitter = is_distant ? SCENE.first_distant_emitter + cluster : NONE;
    picked.choice.probability = ratio(cdf_probability(learnt.cdfs, learnt.first, cluster), 1.0f - skipped);
    picked.choice.rest = min(cdf_remainder(learnt.cdfs, learnt.first, cluster, u), ALMOST_ONE);
    picked.node = is_distant ? NONE : SCENE.light_clusters[cluster].node;
    return picked;
}

KERNEL_FN ClusterChoice select_unshadowed_cluster(LightReceiver receiver, f32 u) {
    vec2 split = selection_split(receiver);
    ClusterChoice picked;
    picked.choice.emitter = NONE;
    picked.choice.probability = split.x;
    picked.choice.rest = reuse_uniform(u, split.x);
    picked.node = u < split.x ? 0u : NONE;
    f32 start = split.x;
    for (u32 i = SCENE.first_distant_emitter; i <= SCENE.environment_emitter && u >= start; i++) {
        f32 probability = distant_importance(i, receiver) * split.y;
        if (probability <= 0.0f) continue;
        picked.choice.emitter = i;
        picked.choice.probability = probability;
        picked.choice.rest = min((u - start) / probability, ALMOST_ONE);
        start += probability;
    }
    return picked;
}

KERNEL_FN ClusterChoice select_cluster(LightReceiver receiver, LearntLights learnt, f32 u) {
    return learnt.first != NONE ? select_learnt_cluster(receiver, learnt, u) : select_unshadowed_cluster(receiver, u);
}

KERNEL_FN EmitterChoice select_within_cluster(LightReceiver receiver, ClusterChoice picked, u32 seed) {
    if (!has_feature(FEATURE_LIGHT_TREE) || picked.node == NONE) return picked.choice;
    return descend_light_tree(receiver, SCENE.light_nodes.at[picked.node].link, picked.choice, seed);
}

KERNEL_FN EmitterChoice select_emitter(LightReceiver receiver, LearntLights learnt, f32 u, u32 seed) {
    return select_within_cluster(receiver, select_cluster(receiver, learnt, u), seed);
}

/* The probability with which select_emitter gives this one. */
KERNEL_FN f32 selection_probability(LightReceiver receiver, LearntLights learnt, u32 emitter) {
    bool is_distant = emitter >= SCENE.first_distant_emitter;
    if (!is_distant && (!has_feature(FEATURE_LIGHT_TREE) || SCENE.emitters.at[emitter].radiance.w <= 0.0f)) return 0.0f;
    f32 probability;
    u32 node = 0u, depth = 0u;
    if (learnt.first != NONE) {
        u32 cluster = cluster_of_emitter(emitter);
        f32 skipped = set_sun_probability(receiver, learnt);
        probability = cluster == 0u && skipped > 0.0f
                          ? 0.0f
                          : ratio(cdf_probability(learnt.cdfs, learnt.first, cluster), 1.0f - skipped);
        node = SCENE.light_clusters[cluster].node;
        depth = SCENE.light_clusters[cluster].depth;
    } else {
        vec2 split = selection_split(receiver);
        probability = is_distant ? distant_importance(emitter, receiver) * split.y : split.x;
    }
    if (!has_feature(FEATURE_LIGHT_TREE) || is_distant) return probability;
    u32 link = SCENE.light_nodes.at[node].link;
    for (u32 bit_trail = SCENE.emitters.at[emitter].bit_trail >> depth; !has_flag(link, LIGHT_NODE_LEAF);
         bit_trail >>= 1u) {
        Fork children = fork_at(link, receiver);
        if (children.first_probability < 0.0f) return 0.0f;
        probability *= has_flag(bit_trail, 1u) ? 1.0f - children.first_probability : children.first_probability;
        link = has_flag(bit_trail, 1u) ? children.second_link : children.first_link;
    }
    return probability;
}

#endif
