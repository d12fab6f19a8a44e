/* Memory and the device's functions, for all lanes at once. */
#include "device/cpu/wide/lanes.h"

#include "device/cpu/prelude.h"

#include <string.h>

IN_REGISTERS WideRow call_load1(const char *base, WideU32 index, u32 scale, Lanes active) {
    return (WideRow){.x = load_rows(base, index, scale, active, 1).x};
}

IN_REGISTERS WideRow call_load2(const char *base, WideU32 index, u32 scale, Lanes active) {
    WideRow row = load_rows(base, index, scale, active, 2);
    return (WideRow){.x = row.x, .y = row.y};
}

IN_REGISTERS WideRow call_load4(const char *base, WideU32 index, u32, Lanes active) {
    return load_rows(base, index, sizeof(uvec4), active, 4);
}

ALWAYS_INLINE void store_rows(char *base, WideU32 index, size_t scale, Lanes active, WideRow row, u32 word_count) {
    row = transposed(row);
    KEEP_IN_MEMORY(row);
    KEEP_IN_MEMORY(index);
    FOR_LANES(lane, active)
    memcpy(base + ((const u32 *)&index)[lane] * scale, row_of_lane(&row, lane), word_count * sizeof(u32));
}

void wide_store1(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x) {
    store_rows(base, index, scale, active, (WideRow){.x = x}, 1);
}

void wide_store2(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x, WideU32 y) {
    store_rows(base, index, scale, active, (WideRow){.x = x, .y = y}, 2);
}

void wide_store4(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x, WideU32 y, WideU32 z, WideU32 w) {
    store_rows(base, index, scale, active, (WideRow){x, y, z, w}, 4);
}

void wide_prefetch(const char *base, WideU32 index, u32 scale, Lanes active) {
    index = MASK_OF(active) ? index : 0;
    KEEP_IN_MEMORY(index);
    UNROLL for (u32 lane = 0; lane < LANE_COUNT; lane++)
        __builtin_prefetch(base + (size_t)((const u32 *)&index)[lane] * scale);
}

WideU32 wide_atomic_add(char *base, WideU32 index, u32 scale, Lanes active, WideU32 amount) {
    /* Lanes that each take an entry of one queue do so together. */
    if (scale == 0 && BITS(MASK(amount == 1)) == first_lanes(LANE_COUNT))
        return atomic_add(*(u32 *)base, (u32)__builtin_popcount(active)) + ranks(active);
    /* An atomic waits for its memory, so the lanes ask for theirs together. */
    FOR_LANES(lane, active) __builtin_prefetch(base + (size_t)index[lane] * scale, 1);
    WideU32 old = {};
    FOR_LANES(lane, active) old[lane] = atomic_add(*(u32 *)(base + (size_t)index[lane] * scale), amount[lane]);
    return old;
}

WideU32 wide_atomic_max(char *base, WideU32 index, u32 scale, Lanes active, WideU32 value) {
    WideU32 old = {};
    FOR_LANES(lane, active) old[lane] = atomic_max(*(u32 *)(base + (size_t)index[lane] * scale), value[lane]);
    return old;
}

/* Those of the active lanes, in their order. */
ALWAYS_INLINE u32 gather_rays(Ray *rays, Lanes active, WIDE_RAY) {
    u32 ray_count = 0;
    FOR_LANES(i, active)
    rays[ray_count++] = (Ray){vec3(x[i], y[i], z[i]), vec3(dx[i], dy[i], dz[i]), distance[i], flags[i], spread[i]};
    return ray_count;
}

IN_REGISTERS WideRow wide_trace_closest(Lanes active, WIDE_RAY) {
    Ray rays[RAY_BATCH];
    Hit hits[RAY_BATCH];
    u32 ray_count = gather_rays(rays, active, x, y, z, dx, dy, dz, distance, flags, spread), next = 0;
    bool some_cull = active & BITS(MASK((flags & RAY_CULLS) != 0));
    for (u32 i = 0; some_cull && i < ray_count; i++) hits[i] = trace_closest(rays[i]);
    if (!some_cull) trace_closest_batch(rays, ray_count, false, hits);
    WideRow found = {};
    FOR_LANES(lane, active) memcpy(row_of_lane(&found, lane), &hits[next++], sizeof(Hit));
    return transposed(found);
}

IN_REGISTERS WideRow wide_trace_shadow(Lanes active, WIDE_RAY) {
    Ray rays[RAY_BATCH];
    u32 answers[RAY_BATCH];
    trace_shadow_batch(rays, gather_rays(rays, active, x, y, z, dx, dy, dz, distance, flags, spread), answers);
    return (WideRow){.x = pick(load_first(answers, (u32)__builtin_popcount(active)), ranks(active))};
}

void wide_count(Lanes active, WideU32 counter, WideU32 amount) {
    while (active) {
        u32 first = counter[findLSB(active)];
        Lanes alike = active & BITS(MASK(counter == first));
        count(first, __builtin_reduce_add(MASK_OF(alike) ? amount : (WideU32)0));
        active &= ~alike;
    }
}
