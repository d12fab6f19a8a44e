#include "device/cpu/embree_scene.h"

#include "base/memory.h"
#include "device/cpu/embree_state.h"

#include <string.h>

/* Up to this many triangles, fixed instances are copied into the fixed scene, whose one BVH is faster. */
enum { COPIED_TRIANGLE_LIMIT = 1 << 21, PART_COST = 32 /* in triangles */ };

static bool count_memory(void *embree, ssize_t bytes, bool) {
    ((EmbreeScene *)embree)->allocated += bytes;
    return true;
}

/* The fixed scene is built again once one in so many of its triangles is a ghost. */
enum { GHOST_SHARE = 4 };

/* The lowest quality is for what changes in every frame. */
static RTCScene new_scene(EmbreeScene *embree, enum RTCBuildQuality quality) {
    RTCScene scene = rtcNewScene(embree->device);
    if (!scene) return NULL;
    rtcSetSceneFlags(scene,
                     RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS |
                         (quality == RTC_BUILD_QUALITY_LOW ? RTC_SCENE_FLAG_DYNAMIC : 0)); /* robust is watertight */
    rtcSetSceneBuildQuality(scene, quality);
    return scene;
}

static void release_scene(RTCScene *scene) {
    if (*scene) rtcReleaseScene(*scene);
    *scene = NULL;
}

static void set_opacity(RTCGeometry geometry, TracedPart part) {
    rtcSetGeometryIntersectFilterFunction(geometry, part.opaque ? NULL : embree_filter_candidate);
    rtcSetGeometryOccludedFilterFunction(geometry, part.opaque ? NULL : embree_filter_candidate);
}

static void attach(RTCScene scene, RTCGeometry geometry, u32 id) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, id);
    rtcReleaseGeometry(geometry);
}

static void attach_part(EmbreeScene *embree, RTCScene holder, TracedBlas blas, u32 index) {
    const TracedScene *scene = &embree->scene;
    TracedPart part = scene->parts[blas.first_part + index];
    RTCGeometry geometry = rtcNewGeometry(embree->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    if (!geometry) return;
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, scene->vertices, 0,
                               sizeof(Vertex), scene->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               scene->triangles + part.first_triangle, 0, sizeof(uvec4), part.triangle_count);
    if (blas.deforms) rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_REFIT);
    set_opacity(geometry, part);
    attach(holder, geometry, index);
}

/* Gives NULL on failure. */
static RTCScene find_blas(EmbreeScene *embree, u32 index, enum RTCBuildQuality quality) {
    if (embree->blases[index]) return embree->blases[index];
    TracedBlas blas = embree->scene.blases[index];
    RTCScene holder = embree->blases[index] = new_scene(embree, blas.deforms ? RTC_BUILD_QUALITY_LOW : quality);
    for (u32 i = 0; holder && i < blas.part_count; i++) attach_part(embree, holder, blas, i);
    if (holder) rtcCommitScene(holder);
    return holder;
}

/* A hidden instance gets its BLAS only once it shows. */
static void place(EmbreeScene *embree, RTCGeometry geometry, u32 index, enum RTCBuildQuality quality) {
    const TracedInstance *instance = &embree->scene.instances[index];
    RTCScene blas = instance->visible ? find_blas(embree, instance->blas, quality) : NULL;
    rtcSetGeometryInstancedScene(geometry, blas ? blas : embree->nothing);
    if (blas) rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, &instance->to_world);
    (blas ? rtcEnableGeometry : rtcDisableGeometry)(geometry);
}

static void attach_instance(EmbreeScene *embree, RTCScene holder, u32 index, u32 id, enum RTCBuildQuality quality) {
    RTCGeometry geometry = rtcNewGeometry(embree->device, RTC_GEOMETRY_TYPE_INSTANCE);
    if (!geometry) return;
    place(embree, geometry, index, quality);
    attach(holder, geometry, id);
}

static bool copies_fit(const TracedScene *scene) {
    size_t cost = 0;
    for (u32 i = 1; i < scene->first_moving && cost <= COPIED_TRIANGLE_LIMIT; i++) {
        u32 blas = scene->instances[i].blas;
        cost += blas_triangle_count(scene, blas) + (size_t)PART_COST * scene->blases[blas].part_count;
    }
    return cost <= COPIED_TRIANGLE_LIMIT && scene->first_moving <= STREAM_INSTANCE_LIMIT;
}

/* Each triangle gets corners of its own, in world space. Equal ones are rounded alike, so it stays watertight. */
static void attach_copy(EmbreeScene *embree, InstancePart copy, u32 id) {
    const TracedScene *scene = &embree->scene;
    TracedPart part = scene->parts[copy.part];
    RTCGeometry geometry = rtcNewGeometry(embree->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    if (!geometry) return;
    u32 corner_count = 3 * part.triangle_count;
    vec3 *corners =
        rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(vec3), corner_count);
    u32 *indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(u32),
                                           part.triangle_count);
    NO_UNROLL for (u32 i = 0; corners && indices && i < corner_count; i++) {
        vec3 corner = traced_corner(scene, part.first_triangle + i / 3, i % 3);
        corners[i] = transform_point(scene->instances[copy.instance].to_world, corner);
        indices[i] = i;
    }
    set_opacity(geometry, part);
    attach(embree->fixed, geometry, id);
}

static bool list_parts(EmbreeScene *embree, u32 instance, Error *error) {
    const TracedScene *scene = &embree->scene;
    TracedBlas blas = scene->blases[scene->instances[instance].blas];
    for (u32 part = blas.first_part; part < blas.first_part + blas.part_count; part++) {
        if (instance == STATIC_BATCH && scene->parts[part].left_batch) continue;
        if (!ARRAY_PUSH(&embree->flat_parts, error, (InstancePart){instance, part})) return false;
        embree->fixed_triangle_count += scene->parts[part].triangle_count;
    }
    return true;
}

static bool build_fixed(EmbreeScene *embree, Error *error) {
    const TracedScene *scene = &embree->scene;
    release_scene(&embree->fixed);
    embree->flat_parts.count = embree->fixed_triangle_count = embree->ghost_triangle_count = 0;
    embree->fixed = new_scene(embree, RTC_BUILD_QUALITY_HIGH);
    if (!embree->fixed) return embree_check(embree->device, error);
    bool copies = copies_fit(scene), is_empty = true;
    for (u32 i = 0; i < scene->first_moving; i++) {
        if (i != STATIC_BATCH && !scene->instances[i].visible) continue;
        if (i == STATIC_BATCH || copies) {
            if (!list_parts(embree, i, error)) return false;
            continue;
        }
        attach_instance(embree, embree->fixed, i, embree->first_fixed_id + i, RTC_BUILD_QUALITY_HIGH);
        embree->fixed_triangle_count += blas_triangle_count(scene, scene->instances[i].blas);
        is_empty = false;
    }
    for (u32 i = 0; !embree->stream_tracer && i < embree->flat_parts.count; i++) {
        InstancePart flat = embree->flat_parts.at[i];
        if (flat.instance == STATIC_BATCH) attach_part(embree, embree->fixed, scene->blases[STATIC_BATCH], flat.part);
        if (flat.instance != STATIC_BATCH) attach_copy(embree, flat, embree->first_fixed_id + i);
        is_empty = false;
    }
    rtcCommitScene(embree->fixed);
    if (is_empty) release_scene(&embree->fixed);
    return embree_check(embree->device, error) &&
           (!embree->stream_tracer ||
            embree->stream_tracer->build(&embree->stream, embree->device, scene, embree->flat_parts.at,
                                         embree->flat_parts.count, error));
}

static void build_moving(EmbreeScene *embree, enum RTCBuildQuality quality) {
    const TracedScene *scene = &embree->scene;
    release_scene(&embree->moving);
    if (scene->first_moving < scene->instance_count) embree->moving = new_scene(embree, RTC_BUILD_QUALITY_LOW);
    for (u32 i = scene->first_moving; embree->moving && i < scene->instance_count; i++)
        attach_instance(embree, embree->moving, i, i - scene->first_moving, quality);
}

static void follow_moving(EmbreeScene *embree) {
    const TracedScene *scene = &embree->scene;
    for (u32 i = scene->first_moving; i < scene->instance_count; i++) {
        RTCGeometry geometry = rtcGetGeometry(embree->moving, i - scene->first_moving);
        place(embree, geometry, i, RTC_BUILD_QUALITY_MEDIUM);
        rtcCommitGeometry(geometry);
    }
}

static bool commit_moving(EmbreeScene *embree, Error *error) {
    if (embree->moving) rtcCommitScene(embree->moving);
    embree->base.bytes = embree->base.uncompacted_bytes = (size_t)embree->allocated + embree->stream.bytes;
    return embree_check(embree->device, error);
}

EmbreeScene *embree_scene_create(const TracedScene *scene, const StreamTracer *tracer, Error *error) {
    EmbreeScene *embree;
    if (!ALLOCATE(embree, 1, error)) return NULL;
    embree->scene = *scene;
    embree->stream_tracer = tracer;
    embree->first_fixed_id =
        max(scene->blases[STATIC_BATCH].part_count, scene->capacity.instances - scene->first_moving);
    if (ALLOCATE(embree->blases, scene->capacity.blases, error) &&
        ALLOCATE(embree->lacks_filter, scene->capacity.parts, error))
        embree->device = embree_open(error);
    if (embree->device) {
        rtcSetDeviceMemoryMonitorFunction(embree->device, count_memory, embree);
        embree->nothing = new_scene(embree, RTC_BUILD_QUALITY_MEDIUM);
        if (embree->nothing) rtcCommitScene(embree->nothing);
        build_moving(embree, RTC_BUILD_QUALITY_HIGH);
        if (build_fixed(embree, error) && commit_moving(embree, error)) return embree;
    }
    embree_scene_free(embree);
    return NULL;
}

static void refit_blas(EmbreeScene *embree, u32 index) {
    for (u32 i = 0; i < embree->scene.blases[index].part_count; i++) {
        RTCGeometry geometry = rtcGetGeometry(embree->blases[index], i);
        rtcUpdateGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
        rtcCommitGeometry(geometry);
    }
    rtcCommitScene(embree->blases[index]);
}

/* `embree` still has the scene's counts from before the changes. */
static void note_stale(EmbreeScene *embree, const TracedScene *scene, const TracedChanges *changes) {
    for (u32 i = embree->scene.blas_count; i < scene->blas_count; i++)
        if (blas_left_batch(scene, i)) embree->ghost_triangle_count += blas_triangle_count(scene, i);
    for (size_t i = 0; i < changes->vanished.count; i++)
        embree->ghost_triangle_count += blas_triangle_count(scene, scene->instances[changes->vanished.at[i]].blas);
    for (size_t i = 0; i < changes->reshaded_parts.count; i++) {
        u32 part = changes->reshaded_parts.at[i];
        embree->lacks_filter[part] = part < embree->scene.part_count && !scene->parts[part].opaque;
    }
}

bool embree_scene_update(EmbreeScene *embree, const TracedScene *scene, const TracedChanges *changes, Error *error) {
    note_stale(embree, scene, changes);
    embree->scene = *scene;
    if (GHOST_SHARE * embree->ghost_triangle_count > embree->fixed_triangle_count && !build_fixed(embree, error))
        return false;
    embree->is_stale = embree->ghost_triangle_count || memchr(embree->lacks_filter, true, scene->part_count);
    for (u32 i = 0; i < scene->blas_count; i++)
        if (has_flag(changes->blases[i], BLAS_DEFORMED) && embree->blases[i]) refit_blas(embree, i);
    if (changes->has_regrouped) {
        build_moving(embree, RTC_BUILD_QUALITY_MEDIUM);
    } else {
        follow_moving(embree);
    }
    return commit_moving(embree, error);
}

void embree_scene_free(EmbreeScene *embree) {
    release_scene(&embree->fixed);
    release_scene(&embree->moving);
    release_scene(&embree->nothing);
    for (u32 i = 0; embree->blases && i < embree->scene.blas_count; i++) release_scene(&embree->blases[i]);
    if (embree->device) rtcReleaseDevice(embree->device);
    free(embree->stream.memory);
    ARRAY_FREE(&embree->flat_parts);
    free(embree->blases);
    free(embree->lacks_filter);
    free(embree);
}
