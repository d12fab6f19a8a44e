/* The reservoirs of ReSTIR GI and PT.
 *
 * A sample is one of four parts of a path's light. Three lie past its reconnection vertex, and are shifted by joining
 * another pixel's path to that vertex. The fourth, which only PT has, is all indirect light before that vertex, and
 * is shifted by replaying the path's random numbers. */
#ifndef KERNEL_RESTIR_INDIRECT_RESERVOIR_H
#define KERNEL_RESTIR_INDIRECT_RESERVOIR_H

#include "kernel/path/radiance.h"
#include "kernel/restir/resampling.h"

CONST u32 PART_LIGHT_SAMPLE = 0u; /* in the order of their channels */
CONST u32 PART_NEXT_EMISSION = 1u;
CONST u32 PART_SUFFIX = 2u;
CONST u32 PART_REPLAYED = 3u;

/* Their sizes, in uvec2. */
CONST u32 GI_RESERVOIR_WORDS = 4u;
CONST u32 PT_RESERVOIR_WORDS = 6u;

STRUCT(IndirectReservoir) {
    Weights weights;
    u32 part;
    bool from_neighbour;
    Hit hit;        /* the reconnection vertex */
    vec3 direction; /* in which light arrives there */
    vec3 radiance;
    f32 light_pdf; /* of light samples in that direction; 0 if the MIS weight is 1 */
    u32 depth;     /* of the reconnection vertex */
    Sampler points;
};

KERNEL_FN u32 indirect_stride() { return frame_has(FRAME_RESTIR_PT) ? PT_RESERVOIR_WORDS : GI_RESERVOIR_WORDS; }

KERNEL_FN IndirectReservoir indirect_load(Uvec2Input reservoirs, u32 slot) {
    u32 first = slot * indirect_stride();
    uvec2 ids = reservoirs.at[first], weights = reservoirs.at[first + 1u], light = reservoirs.at[first + 2u],
          rest = reservoirs.at[first + 3u];
    IndirectReservoir reservoir;
    reservoir.weights = unpack_weights(weights.x, weights.y, rest.y);
    reservoir.part = (rest.y >> 13u) & 3u;
    reservoir.from_neighbour = has_flag(rest.y, COUNTS_FROM_NEIGHBOUR);
    reservoir.light_pdf = unpack_coarse(rest.y).y;
    reservoir.hit.triangle = ids.x;
    reservoir.hit.instance = ids.y;
    reservoir.hit.barycentrics = unpackUnorm2x16(rest.x);
    reservoir.direction = unpack_direction(light.x);
    reservoir.radiance = unpack_radiance(light.y);
    reservoir.depth = 1u;
    reservoir.points = sampler_start(0u, 0u);
    if (frame_has(FRAME_RESTIR_PT)) {
        reservoir.points.index = reservoirs.at[first + 4u].x;
        reservoir.points.seed = reservoirs.at[first + 4u].y;
        reservoir.depth = reservoirs.at[first + 5u].x;
    }
    return reservoir;
}

KERNEL_FN void indirect_store(Uvec2Buffer reservoirs, u32 slot, IndirectReservoir reservoir) {
    u32 first = slot * indirect_stride();
    reservoirs.at[first] = uvec2(reservoir.hit.triangle, reservoir.hit.instance);
    reservoirs.at[first + 1u] =
        uvec2(floatBitsToUint(reservoir.weights.contribution), floatBitsToUint(reservoir.weights.target));
    reservoirs.at[first + 2u] = uvec2(pack_direction(reservoir.direction), pack_radiance(reservoir.radiance));
    reservoirs.at[first + 3u] =
        uvec2(packUnorm2x16(reservoir.hit.barycentrics), pack_counts(reservoir.weights) | (reservoir.part << 13u) |
                                                             (reservoir.from_neighbour ? COUNTS_FROM_NEIGHBOUR : 0u) |
                                                             pack_coarse(0.0f, reservoir.light_pdf));
    if (frame_has(FRAME_RESTIR_PT)) {
        reservoirs.at[first + 4u] = uvec2(reservoir.points.index, reservoir.points.seed);
        reservoirs.at[first + 5u] = uvec2(reservoir.depth, 0u);
    }
}

/* A sample's value is what it adds to a pixel for each unit of its measure. One that is not finite counts as none. */
KERNEL_FN f32 indirect_target(LobeRadiance value) { return average(total_radiance(value)); }

KERNEL_FN LobeRadiance sample_value(Uvec4Input values, u32 index) {
    LobeRadiance value = unpack_lobe_radiance(values.at[index]);
    return is_finite(indirect_target(value)) ? value : no_radiance();
}

#endif
