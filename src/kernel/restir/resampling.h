/* The core that ReSTIR DI, GI and PT share: generalised resampled importance sampling (Lin et al. 2022) with pairwise
 * multiple importance sampling (Bitterli 2022), in the notation of Wyman et al.'s 2023 course.
 *
 * Samples are points of lights and surfaces, measured by area. So a sample means the same in every pixel, and the
 * Jacobian of a shift is the ratio of the geometry terms that each pixel's target function already holds. */
#ifndef KERNEL_RESTIR_RESAMPLING_H
#define KERNEL_RESTIR_RESAMPLING_H

#include "kernel/gbuffer/plan.h"

/* What a reservoir knows besides its sample. */
STRUCT(Weights) {
    f32 contribution; /* W: times the sample's value, an unbiased estimate. 0 without a sample */
    f32 target;       /* the target function, of the sample at the reservoir's own pixel */
    f32 confidence;   /* M */
    u32 age;          /* frames since the sample was drawn */
};

KERNEL_FN Weights weights_none(f32 confidence) {
    Weights weights;
    weights.contribution = weights.target = 0.0f;
    weights.confidence = confidence;
    weights.age = 0u;
    return weights;
}

/* The confidence and the age, in thirteen bits. The two above them are free, and the next is this one. */
CONST u32 COUNTS_FROM_NEIGHBOUR = 0x8000u;

KERNEL_FN u32 pack_counts(Weights weights) {
    return u32(clamp(weights.confidence + 0.5f, 0.0f, 127.0f)) | (min(weights.age, 63u) << 7u);
}

KERNEL_FN Weights unpack_weights(u32 contribution, u32 target, u32 counts) {
    Weights weights;
    weights.contribution = uintBitsToFloat(contribution);
    weights.target = uintBitsToFloat(target);
    weights.confidence = f32(counts & 127u);
    weights.age = (counts >> 7u) & 63u;
    return weights;
}

/* Weighted reservoir sampling: picks one of a stream of samples (Bitterli et al. 2020, algorithm 2). */
STRUCT(Resampler) {
    f32 sum;
    f32 kept;        /* the resampling weight of the one that it holds */
    Weights weights; /* of that one, but for the division by its probability */
    u32 bits;
    bool took; /* the last one offered */
};

KERNEL_FN Resampler resampler_start(u32 slot, u32 stream) {
    Resampler resampler;
    resampler.sum = resampler.kept = 0.0f;
    resampler.weights = weights_none(0.0f);
    resampler.bits = hash_pair(hash_pair(FRAME.seed + stream, slot), FRAME.index);
    resampler.took = false;
    return resampler;
}

/* The resampling weight is m p W (Lin et al. 2022, equation 19). `target` is at this pixel. */
KERNEL_FN Resampler resampler_offer(Resampler resampler, Weights offered, f32 mis_weight, f32 target) {
    f32 weight = mis_weight * offered.contribution * target;
    resampler.bits = hash(resampler.bits + 0x9e3779b9u);
    resampler.took = false;
    if (!(weight > 0.0f) || !is_finite(weight)) return resampler;
    resampler.sum += weight;
    resampler.took = unit_float(resampler.bits) * resampler.sum <= weight;
    if (resampler.took) {
        resampler.kept = weight;
        resampler.weights = offered;
        resampler.weights.contribution *= mis_weight;
        resampler.weights.target = target;
    }
    return resampler;
}

/* W is the sum of the resampling weights over the target function (equation 22 there). */
KERNEL_FN Weights resampler_finish(Resampler resampler, f32 confidence) {
    Weights weights = resampler.weights;
    weights.contribution = min(weights.contribution * ratio(resampler.sum, resampler.kept), 1e30f);
    weights.confidence = confidence;
    return weights;
}

/* The MIS weights within one pair of the pixel's own reservoir and another: x is that of the other's sample, and y
 * this pair's part of that of the pixel's own. `others` is the confidence of all the others together. */
KERNEL_FN vec2 pairwise_mis(Weights own, Weights other, f32 others, f32 theirs_here, f32 ours_there) {
    vec2 at_home = vec2(others * other.target, own.confidence * own.target),
         abroad = vec2(own.confidence * theirs_here, others * ours_there);
    return vec2(ratio(at_home.x, at_home.x + abroad.x), ratio(at_home.y, at_home.y + abroad.y)) *
           ratio(other.confidence, others);
}

CONST u32 REUSE_REPROJECTS = 1u; /* history is found along motion vectors */
CONST u32 REUSE_VALIDATES = 2u;  /* and only on the same surface */

/* Where one kind of ReSTIR finds samples to reuse. */
STRUCT(Reuse) {
    GBuffer gbuffer;
    Uvec2Input motions;
    U32Input plans;
    f32 confidence_limit; /* of history; 0 if there is none to reuse */
    u32 age_limit;        /* frames; NONE where nothing moves, since dropping old samples darkens */
    u32 neighbours;
    u32 settled_neighbours; /* how many of those a pixel takes whose history is not young */
    u32 tile_size;          /* within which they lie */
    f32 settled_share;      /* of such a pixel's light, that comes from reuse */
    u32 flags;
};

/* The last frame's slot whose reservoir this pixel reuses, or NONE. Every pass of a frame gets the same. */
KERNEL_FN u32 reused_slot(Reuse reuse, ivec2 pixel) {
    if (reuse.confidence_limit <= 0.0f) return NONE;
    Footprint footprint = pixel_footprint(pixel, unpack_motion(reuse.motions.at[slot_at(pixel)]));
    bool reprojects = has_flag(reuse.flags, REUSE_REPROJECTS);
    if (reprojects && (footprint.match > 0.0f || has_flag(reuse.flags, REUSE_VALIDATES)))
        return footprint_pick(footprint, unit_float(hash_pair(slot_at(pixel), FRAME.index + FRAME.seed)));
    ivec2 place = ivec2(floor((reprojects ? footprint.place : previous_place(pixel, vec2(0.0f))) + 0.5f));
    return is_inside(place, FRAME.previous_width, FRAME.previous_height) ? previous_slot_at(place) : NONE;
}

/* Reused samples repeat from frame to frame, so a denoiser's running mean gains more from fresh ones. This much of a
 * pixel's light comes from reuse, and the rest from its fresh sample alone. */
KERNEL_FN f32 reused_share(Reuse reuse, u32 slot) {
    return has_flag(reuse.plans.at[slot], PLAN_IS_YOUNG) ? 1.0f : reuse.settled_share;
}

/* History as it enters a frame. It counts for no longer than the pixel's light stays the same. */
KERNEL_FN Weights aged(Reuse reuse, ivec2 pixel, Weights weights) {
    weights.age++;
    weights.confidence = min(min(weights.confidence, reuse.confidence_limit),
                             floor(unpack_motion(reuse.motions.at[slot_at(pixel)]).lifetime - 0.5f));
    return weights.age > reuse.age_limit ? weights_none(0.0f) : weights;
}

CONST f32 SIMILAR_NORMAL_COSINE = 0.5f;
CONST f32 SIMILAR_DEPTH_FRACTION = 0.1f;

/* The slot of a pixel's partner in one round of spatial reuse, or NONE. The pairing is mutual, so that both gain from
 * the same two shifts (Lin et al. 2026): within a tile, which lies elsewhere in each round, both coordinates are
 * mirrored. Only like surfaces are paired. */
KERNEL_FN u32 partner_slot(Reuse reuse, ivec2 pixel, u32 turn) {
    u32 side = reuse.tile_size, bits = hash_pair(hash_pair(FRAME.seed, FRAME.index), turn);
    u32 x = u32(pixel.x) + (bits & 0xffffu) % side, y = u32(pixel.y) + (bits >> 16u) % side;
    u32 mirror = hash_pair(bits, x / side | ((y / side) << 16u));
    ivec2 within = pixel_at(x % side, y % side);
    ivec2 partner =
        pixel - within +
        pixel_at(((mirror & 0xffffu) + side - u32(within.x)) % side, ((mirror >> 16u) + side - u32(within.y)) % side);
    if (!is_inside(partner, FRAME.width, FRAME.height) || slot_at(partner) == slot_at(pixel)) return NONE;
    if (turn >= reuse.settled_neighbours &&
        !has_flag(reuse.plans.at[slot_at(pixel)] | reuse.plans.at[slot_at(partner)], PLAN_IS_YOUNG))
        return NONE;
    PixelGeometry first = geometry_at(reuse.gbuffer, slot_at(pixel)),
                  second = geometry_at(reuse.gbuffer, slot_at(partner));
    bool are_alike = !is_sky(first) && !is_sky(second) && dot(first.normal, second.normal) > SIMILAR_NORMAL_COSINE &&
                     abs(first.depth - second.depth) < SIMILAR_DEPTH_FRACTION * max(first.depth, second.depth);
    return are_alike ? slot_at(partner) : NONE;
}

#endif
