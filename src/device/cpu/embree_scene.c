#include "device/cpu/embree_scene.h"

#include "base/memory.h"
#include "device/cpu/embree_state.h"

/* Up to this many triangles, instances that never move are copied into the top scene, whose one BVH is faster. */
enum { COPIED_TRIANGLE_LIMIT = 1 << 21, PART_COST = 32 /* in triangles */ };

static bool count_memory(void *embree, ssize_t bytes, bool) {
    ((EmbreeScene *)embree)->allocated += bytes;
    return true;
}

static RTCScene new_scene(EmbreeScene *embree, bool changes) {
    RTCScene scene = rtcNewScene(embree->device);
    if (!scene) return NULL;
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS |
                                (changes ? RTC_SCENE_FLAG_DYNAMIC : 0)); /* robust is watertight */
    rtcSetSceneBuildQuality(scene, changes ? RTC_BUILD_QUALITY_LOW : RTC_BUILD_QUALITY_HIGH);
    return scene;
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

static bool add_blas(EmbreeScene *embree, u32 index, Error *error) {
    const TracedScene *scene = &embree->scene;
    TracedBlas blas = scene->blases[index];
    RTCScene holder = embree->blases[index] = new_scene(embree, blas.deforms);
    for (u32 i = 0; holder && i < blas.part_count; i++) {
        TracedPart part = scene->parts[blas.first_part + i];
        RTCGeometry geometry = rtcNewGeometry(embree->device, RTC_GEOMETRY_TYPE_TRIANGLE);
        if (!geometry) break;
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, scene->vertices, 0,
                                   sizeof(Vertex), scene->vertex_count);
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   scene->triangles + part.first_triangle, 0, sizeof(uvec4), part.triangle_count);
        if (blas.deforms) rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_REFIT);
        set_opacity(geometry, part);
        attach(holder, geometry, i);
    }
    return embree_check(embree->device, error);
}

static void place(RTCGeometry geometry, const TracedInstance *instance) {
    if (instance->visible) rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, &instance->to_world);
    (instance->visible ? rtcEnableGeometry : rtcDisableGeometry)(geometry);
}

static bool copies_fit(const TracedScene *scene) {
    size_t triangle_count = 0;
    for (u32 i = 1; i < scene->instance_count && triangle_count <= COPIED_TRIANGLE_LIMIT; i++) {
        TracedBlas blas = scene->blases[scene->instances[i].blas];
        for (u32 j = 0; j < blas.part_count; j++)
            triangle_count += scene->parts[blas.first_part + j].triangle_count + PART_COST;
    }
    return triangle_count <= COPIED_TRIANGLE_LIMIT;
}

/* Each triangle gets corners of its own, in world space. Equal ones are rounded alike, so it stays watertight. */
static void attach_copy(EmbreeScene *embree, Copy copy, u32 id) {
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
        Vertex vertex = scene->vertices[scene->triangles[part.first_triangle + i / 3][i % 3]];
        corners[i] = transform_point(scene->instances[copy.instance].to_world, unpack_vector(vertex.position_normal));
        indices[i] = i;
    }
    set_opacity(geometry, part);
    attach(embree->top, geometry, id);
}

static bool add_copies(EmbreeScene *embree, Error *error) {
    const TracedScene *scene = &embree->scene;
    for (u32 i = 1; i < scene->instance_count; i++) {
        TracedBlas blas = scene->blases[scene->instances[i].blas];
        for (u32 j = 0; scene->instances[i].visible && j < blas.part_count; j++) {
            Copy copy = {i, blas.first_part + j};
            if (!ARRAY_PUSH(&embree->copies, error, copy)) return false;
            attach_copy(embree, copy, embree->first_instance_id + (u32)embree->copies.count - 1);
        }
    }
    return true;
}

static bool build(EmbreeScene *embree, Error *error) {
    const TracedScene *scene = &embree->scene;
    bool moves = false;
    for (u32 i = 0; i < scene->instance_count; i++) moves |= scene->instances[i].moves;
    embree->is_flat = !moves && copies_fit(scene);
    for (u32 i = 0; i < (embree->is_flat ? 1 : scene->blas_count); i++) {
        if (!add_blas(embree, i, error)) return false;
        if (i > 0 || moves) rtcCommitScene(embree->blases[i]);
    }
    embree->top = moves ? new_scene(embree, true) : embree->blases[0];
    if (!moves) {
        rtcRetainScene(embree->top);
        embree->first_instance_id = scene->blases[0].part_count;
    }
    if (embree->is_flat && !add_copies(embree, error)) return false;
    for (u32 i = moves ? 0 : 1; !embree->is_flat && embree->top && i < scene->instance_count; i++) {
        RTCGeometry geometry = rtcNewGeometry(embree->device, RTC_GEOMETRY_TYPE_INSTANCE);
        if (!geometry) break;
        rtcSetGeometryInstancedScene(geometry, embree->blases[scene->instances[i].blas]);
        place(geometry, &scene->instances[i]);
        attach(embree->top, geometry, embree->first_instance_id + i);
    }
    if (embree->top) rtcCommitScene(embree->top);
    embree->base.bytes = embree->base.uncompacted_bytes = (size_t)embree->allocated;
    return embree_check(embree->device, error);
}

EmbreeScene *embree_scene_create(const TracedScene *scene, Error *error) {
    EmbreeScene *embree;
    if (!ALLOCATE(embree, 1, error)) return NULL;
    embree->scene = *scene;
    embree->device = ALLOCATE(embree->blases, scene->blas_count, error) ? embree_open(error) : NULL;
    if (embree->device) rtcSetDeviceMemoryMonitorFunction(embree->device, count_memory, embree);
    if (embree->device && build(embree, error)) return embree;
    embree_scene_free(embree);
    return NULL;
}

bool embree_scene_update(EmbreeScene *embree, const uint8_t *blas_changes, Error *error) {
    const TracedScene *scene = &embree->scene;
    for (u32 i = 0; i < embree->copies.count; i++) {
        Copy copy = embree->copies.at[i];
        if (!blas_changes[scene->instances[copy.instance].blas]) continue;
        RTCGeometry geometry = rtcGetGeometry(embree->top, embree->first_instance_id + i);
        set_opacity(geometry, scene->parts[copy.part]);
        rtcCommitGeometry(geometry);
    }
    for (u32 m = 0; m < (embree->is_flat ? 1 : scene->blas_count); m++) {
        for (u32 i = 0; blas_changes[m] && i < scene->blases[m].part_count; i++) {
            RTCGeometry geometry = rtcGetGeometry(embree->blases[m], i);
            set_opacity(geometry, scene->parts[scene->blases[m].first_part + i]);
            if (blas_changes[m] & BLAS_DEFORMED) rtcUpdateGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
            rtcCommitGeometry(geometry);
        }
        if (blas_changes[m] && embree->blases[m] != embree->top) rtcCommitScene(embree->blases[m]);
    }
    for (u32 i = embree->top == embree->blases[0] ? 1 : 0; !embree->is_flat && i < scene->instance_count; i++) {
        if (!scene->instances[i].moves && !blas_changes[scene->instances[i].blas]) continue;
        RTCGeometry geometry = rtcGetGeometry(embree->top, embree->first_instance_id + i);
        place(geometry, &scene->instances[i]);
        rtcCommitGeometry(geometry);
    }
    rtcCommitScene(embree->top);
    return embree_check(embree->device, error);
}

void embree_scene_free(EmbreeScene *embree) {
    if (embree->top) rtcReleaseScene(embree->top);
    for (u32 i = 0; embree->blases && i < embree->scene.blas_count; i++)
        if (embree->blases[i]) rtcReleaseScene(embree->blases[i]);
    if (embree->device) rtcReleaseDevice(embree->device);
    ARRAY_FREE(&embree->copies);
    free(embree->blases);
    free(embree);
}
