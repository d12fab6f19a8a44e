/* Queues, which one pass fills and a later one runs over, and the queue of shadow rays. */
#ifndef KERNEL_PATH_QUEUE_H
#define KERNEL_PATH_QUEUE_H

#include "kernel/path/direct_light.h"
#include "kernel/queue_header.h"

/* Threads wait their turn at a header, so its count of groups rises seldom, and by this much. */
CONST u32 GROUPS_AT_ONCE = 8u;

/* Gives the number of a new entry. */
KERNEL_FN u32 queue_reserve(U32Buffer header) {
    u32 entry = atomic_add(header.at[HEADER_ENTRY_COUNT], 1u);
    if (entry % (GROUPS_AT_ONCE * LIST_GROUP_SIZE) == 0u) atomic_add(header.at[HEADER_GROUP_COUNT], GROUPS_AT_ONCE);
    return entry;
}

/* Of paths, pixels or another queue's entries. */
STRUCT(IndexQueue) {
    U32Buffer header, indices;
};

KERNEL_FN void queue_append(IndexQueue queue, u32 index) { queue.indices.at[queue_reserve(queue.header)] = index; }

/* A shadow ray is stored in the order of its queue, as one word in each of three planes. */
CONST u32 SHADOW_RAY_WORDS = 3u;

/* The bits above a shadow ray's slot hold its channel. A still's slots are few, which leaves room for a light group. */
KERNEL_FN u32 shadow_slot_bits() { return has_feature(HOOK_LIGHT_GROUPS) ? 25u : 29u; }

STRUCT(ShadowQueue) {
    U32Buffer header;
    Uvec4Buffer rays;
    u32 capacity;
};

STRUCT(ShadowQueueInput) {
    Uvec4Input rays;
    u32 capacity;
};

KERNEL_FN void queue_shadow_ray(ShadowQueue queue, ShadowRay shadow, u32 slot) {
    u32 entry = queue_reserve(queue.header);
    queue.rays.at[entry] = pack_vector(shadow.ray.origin, floatBitsToUint(shadow.ray.distance));
    /* The two RAY_CROSSES_* flags take the bits that the fractions leave. */
    queue.rays.at[queue.capacity + entry] =
        pack_vector(shadow.ray.direction,
                    pack_fractions(shadow.contribution.specular_fraction) | ((shadow.ray.flags >> 1u) << 30u));
    queue.rays.at[2u * queue.capacity + entry] =
        join_words(pack_color(shadow.contribution.radiance),
                   uvec2(slot | (shadow.contribution.channel << shadow_slot_bits()), shadow.media));
}

KERNEL_FN Ray queued_ray(ShadowQueueInput queue, u32 entry) {
    uvec4 origin = queue.rays.at[entry], direction = queue.rays.at[queue.capacity + entry];
    Ray ray = ray_from(unpack_vector(origin), unpack_vector(direction), uintBitsToFloat(origin.w));
    ray.flags = (direction.w >> 30u) << 1u;
    return ray;
}

KERNEL_FN u32 queued_media(ShadowQueueInput queue, u32 entry) { return queue.rays.at[2u * queue.capacity + entry].w; }

KERNEL_FN void deposit_queued(RadianceSums sums, ShadowQueueInput queue, u32 entry, vec3 transmittance) {
    uvec4 light = queue.rays.at[2u * queue.capacity + entry];
    vec3 specular_fraction = unpack_fractions(queue.rays.at[queue.capacity + entry].w);
    deposit(sums, light.z & ((1u << shadow_slot_bits()) - 1u),
            contribution_of(unpack_color(light.xy) * transmittance, specular_fraction, light.z >> shadow_slot_bits()));
}

#endif
