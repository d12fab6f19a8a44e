/* ReSTIR GI (Ouyang et al. 2021) and PT (Lin et al. 2022): the passes that resample. The shifts of shift.h run between
 * them and supply the values. */
#ifndef KERNEL_RESTIR_INDIRECT_H
#define KERNEL_RESTIR_INDIRECT_H

#include "kernel/gbuffer/plan.h"
#include "kernel/restir/indirect_reservoir.h"
#include "kernel/restir/reconnection.h"

CONST u32 STREAM_INDIRECT = 40u;

/* A sample and its value in the pixel. */
STRUCT(Candidate) {
    IndirectReservoir reservoir;
    LobeRadiance value;
};

/* Each pixel's candidate, between passes. */
STRUCT(Candidates) {
    Uvec2Input reservoirs;
    Uvec4Input values;
};

STRUCT(CandidatesOutput) {
    Uvec2Buffer reservoirs;
    Uvec4Buffer values;
};

KERNEL_FN Candidate candidate_load(Candidates candidates, u32 slot) {
    Candidate candidate;
    candidate.reservoir = indirect_load(candidates.reservoirs, slot);
    candidate.value = sample_value(candidates.values, slot);
    return candidate;
}

/* For a pass that updates its own pixel's candidate in place. */
KERNEL_FN Candidate candidate_reload(CandidatesOutput candidates, u32 slot) {
    Candidates written;
    written.reservoirs = BUFFER_CAST(Uvec2Input, candidates.reservoirs);
    written.values = BUFFER_CAST(Uvec4Input, candidates.values);
    return candidate_load(written, slot);
}

KERNEL_FN void candidate_store(CandidatesOutput candidates, u32 slot, Candidate candidate) {
    indirect_store(candidates.reservoirs, slot, candidate.reservoir);
    candidates.values.at[slot] = pack_lobe_radiance(candidate.value);
}

STRUCT(IndirectInitial) {
    Wave wave;
    HitInput camera_hits;
    Reuse reuse;
    Uvec4Input reconnections;
    Uvec4Buffer lobes; /* RadianceSums.lobes, whose resampled channels it reads and clears */
    CandidatesOutput candidates;
    U32Buffer fresh_light; /* pack_radiance of the whole fresh paths, for a debug view */
};

/* One of the four parts of the pixel's fresh path, as a sample. */
KERNEL_FN Candidate path_part(IndirectInitial pass, PixelSample pixel, u32 part) {
    u32 slot = pixel.slot, plan = pass.reuse.plans.at[slot];
    /* A path counts for less among several, and twice at half rate. That belongs to its weight, not to its value. */
    f32 rate = f32(plan & PLAN_SAMPLES_MASK) / max(secondary_weight(plan), 1.0f);
    LobeRadiance light = unpack_lobe_radiance(pass.lobes.at[channel_index(CHANNEL_RECONNECTION_LIGHT + part, slot)]);
    Candidate candidate;
    candidate.reservoir.weights = weights_none(1.0f);
    candidate.reservoir.part = part;
    candidate.reservoir.from_neighbour = false;
    candidate.reservoir.points = pixel.points;
    candidate.reservoir.hit = unpack_hit(pass.reconnections.at[channel_index(RECORD_HIT, slot)]);
    candidate.reservoir.direction = vec3(0.0f, 0.0f, 1.0f);
    candidate.reservoir.radiance = vec3(0.0f);
    candidate.reservoir.light_pdf = 0.0f;
    candidate.reservoir.depth = 1u;
    candidate.value = no_radiance();
    if (part == PART_REPLAYED) {
        candidate.value = add_scaled(candidate.value, light, rate);
        candidate.reservoir.weights.contribution = 1.0f / rate;
        return candidate;
    }
    if (candidate.reservoir.hit.triangle == NONE) return candidate;

    uvec4 prefix = pass.reconnections.at[channel_index(RECORD_PREFIX, slot)],
          weights = pass.reconnections.at[channel_index(RECORD_WEIGHTS, slot)];
    uvec4 samples = pass.reconnections.at[channel_index(RECORD_SAMPLES, slot)];
    bool sampled_light = part == PART_LIGHT_SAMPLE;
    f32 bsdf_pdf = uintBitsToFloat(samples.w),
        pdf = uintBitsToFloat(weights.x) * (sampled_light ? 1.0f : bsdf_pdf) * rate;
    f32 light_pdf = uintBitsToFloat(part == PART_NEXT_EMISSION ? prefix.w : samples.y);
    if (part == PART_SUFFIX && light_pdf != MATTE_SUFFIX) light_pdf = 0.0f;
    vec3 bsdf = unpack_radiance(sampled_light ? weights.z : weights.w);
    if (part == PART_NEXT_EMISSION && light_pdf > 0.0f) bsdf *= power_heuristic(bsdf_pdf, light_pdf);
    candidate.value =
        split_radiance(unpack_color(prefix.xy) * bsdf * total_radiance(light) * pdf, unpack_fractions(prefix.z));
    candidate.reservoir.weights.contribution = ratio(1.0f, pdf);
    candidate.reservoir.direction = unpack_direction(sampled_light ? samples.x : samples.z);
    candidate.reservoir.radiance = total_radiance(light);
    candidate.reservoir.light_pdf = light_pdf;
    candidate.reservoir.depth = weights.y;
    return candidate;
}

/* Kernel, over the wave's pixels: adds the fresh share of the light, and picks one part of each one's fresh paths so
 * far. */
KERNEL_FN void indirect_initial(IndirectInitial pass, u32 x, u32 row) {
    PixelSample pixel = frame_sample(pixel_at(x, pass.wave.first_row + row), pass.wave.first_sample);
    u32 samples = pass.reuse.plans.at[pixel.slot] & PLAN_SAMPLES_MASK;
    if (pass.wave.first_sample >= samples) return;
    Resampler resampler = resampler_start(pixel.slot, STREAM_INDIRECT + 3u + pass.wave.first_sample);
    Candidate chosen = path_part(pass, pixel, PART_LIGHT_SAMPLE);
    vec3 total = vec3(0.0f);
    LobeRadiance fresh = no_radiance();
    if (pass.wave.first_sample > 0u) {
        chosen = candidate_reload(pass.candidates, pixel.slot);
        total = unpack_radiance(pass.fresh_light.at[pixel.slot]);
        resampler = resampler_offer(resampler, chosen.reservoir.weights, 1.0f, chosen.reservoir.weights.target);
    }
    UNROLL for (u32 part = 0u; part <= PART_REPLAYED; part++) {
        if (part == PART_REPLAYED && !frame_has(FRAME_RESTIR_PT)) continue;
        Candidate candidate = path_part(pass, pixel, part);
        resampler = resampler_offer(resampler, candidate.reservoir.weights, 1.0f, indirect_target(candidate.value));
        if (resampler.took) chosen = candidate;
        fresh = add_scaled(fresh, candidate.value, candidate.reservoir.weights.contribution);
        if (pass.wave.first_sample + 1u < samples)
            pass.lobes.at[channel_index(CHANNEL_RECONNECTION_LIGHT + part, pixel.slot)] = uvec4(0u, 0u, 0u, 0u);
    }
    total += total_radiance(fresh);
    count(COUNTER_NON_FINITE, is_finite(average(total)) ? 0u : 1u);
    if (is_finite(average(total)))
        add_to_channel(pass.lobes, CHANNEL_SCATTERED, pixel.slot, fresh, 1.0f - reused_share(pass.reuse, pixel.slot));
    chosen.reservoir.weights =
        resampler_finish(resampler, pass.camera_hits.at[pixel.slot].triangle != NONE ? 1.0f : 0.0f);
    candidate_store(pass.candidates, pixel.slot, chosen);
    pass.fresh_light.at[pixel.slot] = is_finite(average(total)) ? pack_radiance(total) : 0u;
}

/* A pixel's own candidate, as it is paired with one other after another. */
STRUCT(IndirectMerge) {
    Resampler resampler;
    Candidate own, chosen;
    LobeRadiance light; /* of all samples so far */
    f32 own_mis_weight, others;
};

KERNEL_FN IndirectMerge indirect_merge_start(Candidate own, u32 slot, u32 stream, f32 others) {
    IndirectMerge merge;
    merge.resampler = resampler_start(slot, stream);
    merge.own = merge.chosen = own;
    merge.light = no_radiance();
    merge.own_mis_weight = others > 0.0f ? 0.0f : 1.0f;
    merge.others = others;
    return merge;
}

KERNEL_FN IndirectMerge indirect_merge_offer(IndirectMerge merge, IndirectReservoir reservoir, LobeRadiance value,
                                             f32 mis_weight) {
    merge.resampler = resampler_offer(merge.resampler, reservoir.weights, mis_weight, indirect_target(value));
    merge.light = add_scaled(merge.light, value, mis_weight * reservoir.weights.contribution);
    if (merge.resampler.took) {
        merge.chosen.reservoir = reservoir;
        merge.chosen.value = value;
    }
    return merge;
}

KERNEL_FN IndirectMerge indirect_merge_pair(IndirectMerge merge, IndirectReservoir other, LobeRadiance theirs_here,
                                            LobeRadiance ours_there) {
    vec2 mis_weights = pairwise_mis(merge.own.reservoir.weights, other.weights, merge.others,
                                    indirect_target(theirs_here), indirect_target(ours_there));
    merge.own_mis_weight += mis_weights.y;
    return indirect_merge_offer(merge, other, theirs_here, mis_weights.x);
}

/* `confidence` is what the others add to the pixel's own. */
KERNEL_FN IndirectMerge indirect_merge_finish(IndirectMerge merge, f32 confidence) {
    merge = indirect_merge_offer(merge, merge.own.reservoir, merge.own.value, merge.own_mis_weight);
    merge.chosen.reservoir.weights =
        resampler_finish(merge.resampler, merge.own.reservoir.weights.confidence + confidence);
    return merge;
}

STRUCT(IndirectTemporal) {
    Reuse reuse;
    Uvec2Input history;
    Uvec4Input from_history, to_history; /* the values of the two shifts */
    CandidatesOutput candidates;
};

/* Kernel, over the picture. */
KERNEL_FN void indirect_temporal(IndirectTemporal pass, u32 x, u32 y) {
    u32 slot = slot_at(pixel_at(x, y)), before = reused_slot(pass.reuse, pixel_at(x, y));
    if (before == NONE) return;
    IndirectReservoir other = indirect_load(pass.history, before);
    other.weights = aged(pass.reuse, pixel_at(x, y), other.weights);
    other.from_neighbour = false;
    IndirectMerge merge = indirect_merge_start(candidate_reload(pass.candidates, slot), slot, STREAM_INDIRECT + 1u,
                                               other.weights.confidence);
    merge =
        indirect_merge_pair(merge, other, sample_value(pass.from_history, slot), sample_value(pass.to_history, slot));
    candidate_store(pass.candidates, slot, indirect_merge_finish(merge, other.weights.confidence).chosen);
}

STRUCT(IndirectSpatial) {
    Reuse reuse;
    Candidates candidates;
    Uvec4Input from_partners; /* the values of the shifts, a plane for each turn */
    Uvec2Buffer history;
    Uvec4Buffer lobes; /* RadianceSums.lobes */
};

/* Kernel, over the picture. The light that it adds is the sum over all the samples, not only the one that is kept,
 * which spares it the noise in colour of the choice. */
KERNEL_FN void indirect_spatial(IndirectSpatial pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    u32 slot = slot_at(pixel);
    f32 others = 0.0f;
    for (u32 turn = 0u; turn < pass.reuse.neighbours; turn++) {
        u32 partner = partner_slot(pass.reuse, pixel, turn);
        if (partner != NONE) others += indirect_load(pass.candidates.reservoirs, partner).weights.confidence;
    }
    IndirectMerge merge =
        indirect_merge_start(candidate_load(pass.candidates, slot), slot, STREAM_INDIRECT + 2u, others);
    for (u32 turn = 0u; turn < pass.reuse.neighbours; turn++) {
        u32 partner = partner_slot(pass.reuse, pixel, turn);
        if (partner == NONE) continue;
        IndirectReservoir other = indirect_load(pass.candidates.reservoirs, partner);
        other.from_neighbour = true;
        merge = indirect_merge_pair(merge, other, sample_value(pass.from_partners, channel_index(turn, slot)),
                                    sample_value(pass.from_partners, channel_index(turn, partner)));
    }
    merge = indirect_merge_finish(merge, 0.0f);
    indirect_store(pass.history, slot, merge.chosen.reservoir);
    add_to_channel(pass.lobes, CHANNEL_SCATTERED, slot, merge.light, reused_share(pass.reuse, slot));
}

#endif
