/* ReSTIR DI's reservoirs. */
#ifndef KERNEL_RESTIR_DIRECT_RESERVOIR_H
#define KERNEL_RESTIR_DIRECT_RESERVOIR_H

#include "kernel/light/emitter.h"
#include "kernel/restir/resampling.h"

CONST u32 DI_RESERVOIR_WORDS = 3u; /* its size, in uvec2 */

STRUCT(DirectReservoir) {
    LightPoint point;
    Weights weights;
    vec3 visibility; /* the fraction of its light that arrived, to five bits */
    bool from_neighbour;
};

CONST f32 VISIBILITY_STEPS = 31.0f;

KERNEL_FN DirectReservoir direct_none() {
    DirectReservoir reservoir;
    reservoir.point.emitter = 0u;
    reservoir.point.uv = vec2(0.0f);
    reservoir.weights = weights_none(0.0f);
    reservoir.visibility = vec3(0.0f);
    reservoir.from_neighbour = false;
    return reservoir;
}

KERNEL_FN DirectReservoir direct_load(Uvec2Input reservoirs, u32 slot) {
    u32 first = DI_RESERVOIR_WORDS * slot;
    uvec2 place = reservoirs.at[first], weights = reservoirs.at[first + 1u], rest = reservoirs.at[first + 2u];
    DirectReservoir reservoir;
    reservoir.point.emitter = rest.x;
    reservoir.point.uv = vec2(uintBitsToFloat(place.x), uintBitsToFloat(place.y));
    reservoir.weights = unpack_weights(weights.x, weights.y, rest.y);
    reservoir.visibility =
        vec3(f32((rest.y >> 16u) & 31u), f32((rest.y >> 21u) & 31u), f32(rest.y >> 26u)) / VISIBILITY_STEPS;
    reservoir.from_neighbour = has_flag(rest.y, COUNTS_FROM_NEIGHBOUR);
    return reservoir;
}

KERNEL_FN void direct_store(Uvec2Buffer reservoirs, u32 slot, DirectReservoir reservoir) {
    u32 first = DI_RESERVOIR_WORDS * slot;
    vec3 steps = reservoir.visibility * VISIBILITY_STEPS + 0.5f;
    reservoirs.at[first] = uvec2(floatBitsToUint(reservoir.point.uv.x), floatBitsToUint(reservoir.point.uv.y));
    reservoirs.at[first + 1u] =
        uvec2(floatBitsToUint(reservoir.weights.contribution), floatBitsToUint(reservoir.weights.target));
    reservoirs.at[first + 2u] =
        uvec2(reservoir.point.emitter, pack_counts(reservoir.weights) |
                                           (reservoir.from_neighbour ? COUNTS_FROM_NEIGHBOUR : 0u) |
                                           (u32(steps.x) << 16u) | (u32(steps.y) << 21u) | (u32(steps.z) << 26u));
}

#endif
