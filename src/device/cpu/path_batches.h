/* Compiles the CPU's own driver of paths, named by BATCH_KERNEL, for the features in COMPILED_FEATURES.
 *
 * A path alone spends much of its time waiting for memory: for its triangle, then the vertices, then the texels. So a
 * batch of paths takes each step together, and each step asks for what the next one will read. Its rays go in packets.
 */
#if defined(__OPTIMIZE__) && !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
/* Else the stages would copy their large structs at each call. */
#define KERNEL_FN [[maybe_unused]] static inline __attribute__((always_inline))
#endif

#include "device/cpu/cpu.h"
#include "device/cpu/embree_scene.h"
#include "device/cpu/prelude.h"
#include "device/cpu/texture.h"

#include "kernel/path/queue.h"

enum { BATCH_SIZE = 64 };

typedef struct {
    Path paths[BATCH_SIZE];
    Hit hits[BATCH_SIZE];
    LightRequest lights[BATCH_SIZE];
    u32 light_slots[BATCH_SIZE];
    u32 path_count, light_count;
} Batch;

/* Fills the batch with the tile's threads from number `next`, column by column, and gives the first that is left. */
static u32 fill(Batch *batch, Tile tile, u32 next) {
    u32 height = tile.y_end - tile.y_begin, end = height * (tile.x_end - tile.x_begin);
    for (; next < end && batch->path_count < BATCH_SIZE; next++) {
        PathWork work = path_work(tile.x_begin + next / height, tile.y_begin + next % height);
        if (!work.exists) continue;
        batch->paths[batch->path_count] = work.path;
        batch->hits[batch->path_count++] = work.hit;
    }
    return next;
}

static void prefetch_vertices(Hit hit) {
    uvec4 corners = SCENE.triangles.at[hit.triangle];
    for (int i = 0; i < 3; i++) __builtin_prefetch(&SCENE.vertices.at[corners[i]]);
}

static void prefetch_texels(const Path *path, Hit hit) {
    uvec4 corners = SCENE.triangles.at[hit.triangle];
    u32 material = SCENE.parts.at[corners.w].material;
    if (!SCENE.materials.at[material].textured) return;
    TexturePoint point = frame_has(FRAME_FILTERS_TEXTURES)
                             ? surface_at(hit, path->ray, path->cone_width, path->cone_spread).point
                             : texture_point(corners, hit.barycentrics, material);
    for (u32 slots = point.textured; slots; slots &= slots - 1) {
        Binding binding = slot_binding(material, (u32)__builtin_ctz(slots));
        vec3 place = binding_place(binding, binding_uv(binding, point));
        texture_prefetch(binding.image, place.xy, place.z);
    }
}

static void prefetch(const Batch *batch) {
    for (u32 i = 0; i < batch->path_count; i++)
        if (batch->hits[i].triangle != NONE) prefetch_vertices(batch->hits[i]);
    for (u32 i = 0; i < batch->path_count; i++)
        if (batch->hits[i].triangle != NONE) prefetch_texels(&batch->paths[i], batch->hits[i]);
}

/* Leaves the paths that go on, and their light samples. */
[[gnu::noinline]] static void advance(Batch *batch) {
    u32 kept = 0;
    batch->light_count = 0;
    for (u32 i = 0; i < batch->path_count; i++) {
        Departure departure = path_advance(batch->paths[i], batch->hits[i]);
        if (carries_light(departure.light.contribution.radiance)) {
            batch->light_slots[batch->light_count] = batch->paths[i].slot;
            batch->lights[batch->light_count++] = departure.light;
        }
        if (departure.continues) batch->paths[kept++] = departure.path;
    }
    batch->path_count = kept;
}

[[gnu::noinline]] static void trace(Batch *batch) {
    Ray rays[BATCH_SIZE];
    u32 answers[BATCH_SIZE];
    for (u32 i = 0; i < batch->light_count; i++) rays[i] = batch->lights[i].ray;
    for (u32 i = 0; i < batch->light_count; i += PACKET_SIZE)
        trace_shadow_packet(rays + i, min(batch->light_count - i, (u32)PACKET_SIZE), answers + i);
    for (u32 i = 0; i < batch->light_count; i++) {
        LightRequest *light = &batch->lights[i];
        light->contribution.radiance *= answered_transmittance(light->ray, light->media, answers[i]);
        deposit(batch->light_slots[i], light->contribution);
    }
    for (u32 i = 0; i < batch->path_count; i++) rays[i] = batch->paths[i].ray;
    for (u32 i = 0; i < batch->path_count; i += PACKET_SIZE)
        trace_closest_packet(rays + i, min(batch->path_count - i, (u32)PACKET_SIZE), false, batch->hits + i);
    for (u32 i = 0; i < batch->path_count; i++)
        if (batch->hits[i].triangle != NONE) __builtin_prefetch(&SCENE.triangles.at[batch->hits[i].triangle]);
    count(COUNTER_SHADOW_RAYS, batch->light_count);
    count(COUNTER_SECONDARY_RAYS, batch->path_count);
}

void BATCH_KERNEL(Tile tile) {
    Batch batch;
    batch.path_count = 0;
    for (u32 next = fill(&batch, tile, 0); batch.path_count; next = fill(&batch, tile, next)) {
        while (batch.path_count) {
            prefetch(&batch);
            advance(&batch);
            trace(&batch);
        }
    }
}
