/* Where the light that paths find is summed. Only one path at a time writes a slot, so the sums need no atomics and
 * are the same in every run. */
#ifndef KERNEL_PATH_RADIANCE_H
#define KERNEL_PATH_RADIANCE_H

#include "kernel/path/camera.h"

/* Each channel but the last has a diffuse and a specular sum. */
CONST u32 CHANNEL_SCATTERED = 0u;
CONST u32 CHANNEL_DIRECT = 1u; /* with FRAME_SPLITS_DIRECT: the part of that which has scattered once */
/* These hold what ReSTIR resamples. */
CONST u32 CHANNEL_RECONNECTION_LIGHT = 2u; /* what the light sample brings to the reconnection vertex, over its pdf */
CONST u32 CHANNEL_NEXT_EMISSION = 3u;      /* what the vertex after it emits */
CONST u32 CHANNEL_SUFFIX = 4u;             /* all else that arrives from that vertex */
CONST u32 CHANNEL_REPLAYED = 5u;           /* indirect light that is found before the reconnection vertex */
CONST u32 CHANNEL_EMISSION = 6u;           /* what is seen before any lobe is chosen */
/* With HOOK_LIGHT_GROUPS, the bits above these hold the light's group. */
CONST u32 CHANNEL_BITS = 3u;

KERNEL_FN u32 with_light_group(u32 channel, u32 emitter) {
    if (!has_feature(HOOK_LIGHT_GROUPS) || emitter == NONE) return channel;
    return channel | ((SCENE.emitters.at[emitter].flags >> EMITTER_GROUP_SHIFT) << CHANNEL_BITS);
}

STRUCT(RadianceSums) {
    Vec4Buffer totals;    /* a still's: all of each sample's light */
    Uvec4Buffer lobes;    /* with FRAME_SPLITS_LOBES: the slots of each channel in turn, as pack_lobe_radiance */
    Uvec2Buffer emission; /* likewise, as pack_color */
    Vec4Buffer groups;    /* with HOOK_LIGHT_GROUPS: each slot's light by group */
};

STRUCT(LobeRadiance) {
    vec3 diffuse, specular;
};

KERNEL_FN LobeRadiance split_radiance(vec3 radiance, vec3 specular_fraction) {
    LobeRadiance lobes;
    lobes.specular = radiance * specular_fraction;
    lobes.diffuse = radiance - lobes.specular;
    return lobes;
}

KERNEL_FN LobeRadiance add_scaled(LobeRadiance sum, LobeRadiance more, f32 scale) {
    sum.diffuse += more.diffuse * scale;
    sum.specular += more.specular * scale;
    return sum;
}

KERNEL_FN LobeRadiance no_radiance() { return split_radiance(vec3(0.0f), vec3(0.0f)); }
KERNEL_FN vec3 total_radiance(LobeRadiance lobes) { return lobes.diffuse + lobes.specular; }
KERNEL_FN uvec4 pack_lobe_radiance(LobeRadiance lobes) {
    return join_words(pack_color(lobes.diffuse), pack_color(lobes.specular));
}

KERNEL_FN LobeRadiance unpack_lobe_radiance(uvec4 bits) {
    LobeRadiance lobes;
    lobes.diffuse = unpack_color(bits.xy);
    lobes.specular = unpack_color(bits.zw);
    return lobes;
}

KERNEL_FN vec3 specular_fraction_of(vec3 diffuse, vec3 specular) {
    return specular / max(diffuse + specular, vec3(1e-30f));
}

/* Only an interactive frame has more than the first channel. */
KERNEL_FN u32 channel_index(u32 channel, u32 slot) { return channel * pixel_count() + slot; }

KERNEL_FN void add_to_channel(Uvec4Buffer lobes, u32 channel, u32 slot, LobeRadiance light, f32 scale) {
    u32 index = channel_index(channel, slot);
    lobes.at[index] = pack_lobe_radiance(add_scaled(unpack_lobe_radiance(lobes.at[index]), light, scale));
}

/* Light on its way to the sums. */
STRUCT(Contribution) {
    vec3 radiance;
    vec3 specular_fraction;
    u32 channel;
};

KERNEL_FN Contribution contribution_of(vec3 radiance, vec3 specular_fraction, u32 channel) {
    Contribution contribution;
    contribution.radiance = radiance;
    contribution.specular_fraction = specular_fraction;
    contribution.channel = channel;
    return contribution;
}

/* True for a NaN too, so that it is counted later. */
KERNEL_FN bool carries_light(vec3 radiance) {
    return (floatBitsToUint(radiance.x + radiance.y + radiance.z) << 1u) != 0u;
}

KERNEL_FN void deposit(RadianceSums sums, u32 slot, Contribution contribution) {
    if (!carries_light(contribution.radiance)) return;
    if (!has_feature(HOOK_REALTIME)) sums.totals.at[slot] += vec4(contribution.radiance, 0.0f);
    if (has_feature(HOOK_LIGHT_GROUPS)) {
        sums.groups.at[slot * FRAME.light_group_count + (contribution.channel >> CHANNEL_BITS)] +=
            vec4(contribution.radiance, 0.0f);
        contribution.channel &= (1u << CHANNEL_BITS) - 1u;
    }
    if (!frame_has(FRAME_SPLITS_LOBES)) return;
    if (contribution.channel == CHANNEL_EMISSION) {
        sums.emission.at[slot] = pack_color(unpack_color(sums.emission.at[slot]) + contribution.radiance);
    } else {
        add_to_channel(sums.lobes, contribution.channel, slot,
                       split_radiance(contribution.radiance, contribution.specular_fraction), 1.0f);
    }
}

#endif
