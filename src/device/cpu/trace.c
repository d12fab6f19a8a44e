/* The kernels' functions that trace: through the stream BVH, and then through what Embree's own scenes hold. */
#include "device/cpu/embree_state.h"
#include "device/cpu/embree_trace.h"
#include "device/cpu/prelude.h"
#include "device/cpu/wide/wide.h"

#include "kernel/material/any_hit.h"

static u32 filter_streamed(const Ray *ray, Hit hit, f32 distance) {
    const EmbreeScene *embree = kernel_thread.embree;
    InstancePart owner = {hit.instance, embree->scene.triangles[hit.triangle].w};
    if (embree->is_stale && embree_is_ghost(embree, owner)) return SHADOW_CLEAR;
    if (has_flag(ray->flags, RAY_CULLS) && is_culled(hit, ray->direction)) return SHADOW_CLEAR;
    return embree->scene.parts[owner.part].opaque ? SHADOW_BLOCKED : any_hit(hit, any_hit_ray(*ray, distance));
}

static StreamQuery stream_query(void) {
    return (StreamQuery){&kernel_thread.embree->stream, filter_streamed, kernel_thread.embree->is_stale};
}

static const StreamTracer *tracer(void) { return kernel_thread.embree->stream_tracer; }
static bool has_stream(void) { return kernel_thread.embree->stream.root; }
static bool has_embree_scenes(void) { return kernel_thread.embree->fixed || kernel_thread.embree->moving; }

Hit trace_closest(Ray ray) {
    Hit hit = has_stream() ? tracer()->closest_one(stream_query(), &ray, &ray.distance) : hit_none();
    Hit nearer = has_embree_scenes() ? embree_closest(ray) : hit_none();
    return nearer.triangle != NONE ? nearer : hit;
}

u32 trace_shadow(Ray ray) {
    u32 answer = has_stream() ? tracer()->shadow_one(stream_query(), &ray) : SHADOW_CLEAR;
    return answer != SHADOW_BLOCKED && has_embree_scenes() ? max(answer, embree_shadow(ray)) : answer;
}

void trace_closest_batch(const Ray rays[RAY_BATCH], u32 ray_count, bool are_coherent, Hit hits[RAY_BATCH]) {
    f32 reaches[WIDE_PATH_LIMIT];
    for (u32 i = 0; i < ray_count; i++) {
        hits[i] = hit_none();
        reaches[i] = rays[i].distance;
    }
    if (has_stream()) tracer()->closest(stream_query(), rays, ray_count, are_coherent, hits, reaches);
    for (u32 first = 0; has_embree_scenes() && first < ray_count; first += PACKET_SIZE) {
        u32 size = min(ray_count - first, (u32)PACKET_SIZE);
        Ray packet[PACKET_SIZE];
        Hit nearer[PACKET_SIZE];
        for (u32 i = 0; i < size; i++) {
            packet[i] = rays[first + i];
            packet[i].distance = reaches[first + i];
        }
        embree_closest_packet(packet, size, are_coherent, nearer);
        for (u32 i = 0; i < size; i++) hits[first + i] = nearer[i].triangle != NONE ? nearer[i] : hits[first + i];
    }
}

void trace_shadow_batch(const Ray rays[RAY_BATCH], u32 ray_count, u32 answers[RAY_BATCH]) {
    for (u32 i = 0; i < ray_count; i++) answers[i] = SHADOW_CLEAR;
    if (has_stream()) tracer()->shadows(stream_query(), rays, ray_count, answers);
    for (u32 next = 0; has_embree_scenes() && next < ray_count;) {
        Ray packet[PACKET_SIZE];
        u32 places[PACKET_SIZE], more[PACKET_SIZE], size = 0;
        for (; size < PACKET_SIZE && next < ray_count; size += answers[next++] != SHADOW_BLOCKED)
            packet[size] = rays[places[size] = next];
        embree_shadow_packet(packet, size, more);
        for (u32 i = 0; i < size; i++) answers[places[i]] = max(answers[places[i]], more[i]);
    }
}
