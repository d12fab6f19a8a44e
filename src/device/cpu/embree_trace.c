#include "device/cpu/embree_trace.h"

#include "device/cpu/embree_state.h"
#include "device/cpu/prelude.h"

#include "kernel/material/any_hit.h"

/* Of one ray or a packet. Embree's id of a ray is its index here. */
typedef struct {
    struct RTCRayQueryContext base;
    const Ray *rays;
    u32 filtered; /* a bit for each ray */
} Query;

/* A packet of any width has the fields of the single `Type`, each as an array. */
#define LANE(Type, field, packet, width, lane)                                                                         \
    ((const typeof(((struct Type *)NULL)                                                                               \
                       ->field) *)(packet))[offsetof(struct Type, field) / sizeof(u32) * (width) + (lane)]

static inline Hit hit_from(const struct RTCHitN *found, u32 width, u32 lane) {
    const EmbreeScene *embree = kernel_thread.embree;
    u32 geometry = LANE(RTCHit, geomID, found, width, lane), id = LANE(RTCHit, instID[0], found, width, lane);
    if (geometry == RTC_INVALID_GEOMETRY_ID) return hit_none();
    InstancePart owner = embree_owner(embree, id, geometry);
    return (Hit){embree->scene.parts[owner.part].first_triangle + LANE(RTCHit, primID, found, width, lane),
                 owner.instance,
                 {LANE(RTCHit, u, found, width, lane), LANE(RTCHit, v, found, width, lane)}};
}

static inline void filter_lane(const struct RTCFilterFunctionNArguments *arguments, u32 lane) {
    Query *query = (Query *)arguments->context;
    u32 width = arguments->N, id = LANE(RTCRay, id, arguments->ray, width, lane);
    u32 answer = any_hit(hit_from(arguments->hit, width, lane),
                         any_hit_ray(query->rays[id], LANE(RTCRay, tfar, arguments->ray, width, lane)));
    query->filtered |= (u32)(answer == SHADOW_FILTERED) << id;
    if (answer != SHADOW_BLOCKED) arguments->valid[lane] = 0;
}

static inline InstancePart owner_of_lane(const struct RTCFilterFunctionNArguments *arguments, u32 lane) {
    return embree_owner(kernel_thread.embree, LANE(RTCHit, instID[0], arguments->hit, arguments->N, lane),
                        LANE(RTCHit, geomID, arguments->hit, arguments->N, lane));
}

/* A ghost must not count as glass that the ray has crossed. */
void embree_filter_candidate(const struct RTCFilterFunctionNArguments *arguments) {
    const EmbreeScene *embree = kernel_thread.embree;
    for (u32 lane = 0; lane < arguments->N; lane++)
        if (arguments->valid[lane] && !(embree->is_stale && embree_is_ghost(embree, owner_of_lane(arguments, lane))))
            filter_lane(arguments, lane);
}

/* For every hit of a scene that `is_stale`. */
static void filter_stale(const struct RTCFilterFunctionNArguments *arguments) {
    const EmbreeScene *embree = kernel_thread.embree;
    for (u32 lane = 0; lane < arguments->N; lane++) {
        if (!arguments->valid[lane]) continue;
        InstancePart owner = owner_of_lane(arguments, lane);
        if (embree_is_ghost(embree, owner)) {
            arguments->valid[lane] = 0;
        } else if (embree->lacks_filter[owner.part]) {
            filter_lane(arguments, lane);
        }
    }
}

/* Calls one of Embree's functions that trace, with `rays` and `arguments` last, for both scenes. The second starts from
 * what the first has found. */
#define TRACE_SCENES(trace, rays, arguments, ...)                                                                      \
    do {                                                                                                               \
        const EmbreeScene *scenes = kernel_thread.embree;                                                              \
        if (scenes->is_stale && !(arguments)->filter) {                                                                \
            (arguments)->flags |= RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;                                           \
            (arguments)->filter = filter_stale;                                                                        \
        }                                                                                                              \
        if (scenes->fixed) trace(__VA_ARGS__ __VA_OPT__(, ) scenes->fixed, rays, arguments);                           \
        if (scenes->moving) trace(__VA_ARGS__ __VA_OPT__(, ) scenes->moving, rays, arguments);                         \
    } while (0)

/* For single rays only. */
static void cull_candidate(const struct RTCFilterFunctionNArguments *arguments) {
    if (is_culled(hit_from(arguments->hit, 1, 0), ((const Query *)arguments->context)->rays->direction))
        arguments->valid[0] = 0;
    if (kernel_thread.embree->is_stale) filter_stale(arguments);
}

static Query query_for(const Ray *rays) {
    Query query = {.rays = rays};
    rtcInitRayQueryContext(&query.base);
    return query;
}

static struct RTCRay embree_ray(Ray ray) {
    return (struct RTCRay){.org_x = ray.origin.x,
                           .org_y = ray.origin.y,
                           .org_z = ray.origin.z,
                           .dir_x = ray.direction.x,
                           .dir_y = ray.direction.y,
                           .dir_z = ray.direction.z,
                           .tfar = ray.distance,
                           .mask = NONE};
}

Hit embree_closest(Ray ray) {
    if (!is_traceable(ray)) return hit_none();
    Query query = query_for(&ray);
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = &query.base;
    if (has_flag(ray.flags, RAY_CULLS)) {
        arguments.flags |= RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
        arguments.filter = cull_candidate;
    }
    struct RTCRayHit found = {.ray = embree_ray(ray),
                              .hit = {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    TRACE_SCENES(rtcIntersect1, &found, &arguments);
    return hit_from((const struct RTCHitN *)&found.hit, 1, 0);
}

u32 embree_shadow(Ray ray) {
    if (!is_traceable(ray)) return SHADOW_BLOCKED;
    Query query = query_for(&ray);
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.context = &query.base;
    struct RTCRay shadow = embree_ray(ray);
    TRACE_SCENES(rtcOccluded1, &shadow, &arguments);
    return shadow.tfar < 0 ? SHADOW_BLOCKED : query.filtered ? SHADOW_FILTERED : SHADOW_CLEAR;
}

/* Sets Embree's mask of the lanes in use. */
static void fill_packet(struct RTCRay16 *packet, int *valid, const Ray *rays, u32 ray_count) {
    *packet = (struct RTCRay16){};
    for (u32 i = 0; i < PACKET_SIZE; i++) {
        valid[i] = i < ray_count && is_traceable(rays[i]) ? -1 : 0;
        if (!valid[i]) continue;
        packet->org_x[i] = rays[i].origin.x;
        packet->org_y[i] = rays[i].origin.y;
        packet->org_z[i] = rays[i].origin.z;
        packet->dir_x[i] = rays[i].direction.x;
        packet->dir_y[i] = rays[i].direction.y;
        packet->dir_z[i] = rays[i].direction.z;
        packet->tfar[i] = rays[i].distance;
        packet->mask[i] = NONE;
        packet->id[i] = i;
    }
}

void embree_closest_packet(const Ray *rays, u32 ray_count, bool are_coherent, Hit *hits) {
    Query query = query_for(rays);
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = &query.base;
    if (are_coherent) arguments.flags |= RTC_RAY_QUERY_FLAG_COHERENT;
    alignas(64) int valid[PACKET_SIZE];
    struct RTCRayHit16 found;
    fill_packet(&found.ray, valid, rays, ray_count);
    for (u32 i = 0; i < PACKET_SIZE; i++) found.hit.geomID[i] = found.hit.instID[0][i] = RTC_INVALID_GEOMETRY_ID;
    TRACE_SCENES(rtcIntersect16, &found, &arguments, valid);
    for (u32 i = 0; i < ray_count; i++) hits[i] = hit_from((const struct RTCHitN *)&found.hit, PACKET_SIZE, i);
}

void embree_shadow_packet(const Ray *rays, u32 ray_count, u32 *answers) {
    Query query = query_for(rays);
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.context = &query.base;
    alignas(64) int valid[PACKET_SIZE];
    /* Without AVX-512, Embree reads and writes the hits behind a packet's rays, even here. */
    struct RTCRayHit16 packet;
    fill_packet(&packet.ray, valid, rays, ray_count);
    TRACE_SCENES(rtcOccluded16, &packet.ray, &arguments, valid);
    for (u32 i = 0; i < ray_count; i++)
        answers[i] = !valid[i] || packet.ray.tfar[i] < 0 ? SHADOW_BLOCKED
                     : has_flag(query.filtered, 1u << i) ? SHADOW_FILTERED
                                                         : SHADOW_CLEAR;
}
