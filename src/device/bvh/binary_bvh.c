#include "device/bvh/binary_bvh.h"

#include "base/memory.h"
#include "kernel/geometry/ray.h"

bool binary_build_reserve(BinaryBuild *build, size_t count, bool splits, Error *error) {
    build->count = count;
    build->capacity = splits ? count + count / 2 : count;
    build->memory = memory_allocate(build->capacity + 1, sizeof(BuildPrimitive), error);
    if (build->memory) build->primitives = __builtin_align_up(build->memory, alignof(BuildPrimitive));
    return build->memory;
}

void *binary_build_allocate(BinaryBuild *build, RTCThreadLocalAllocator allocator, size_t size) {
    void *memory = rtcThreadLocalAlloc(allocator, size, alignof(vec4));
    if (!memory) build->lacks_memory = true;
    return memory;
}

static void *create_inner(RTCThreadLocalAllocator allocator, unsigned, void *build) {
    return binary_build_allocate(build, allocator, ((const BinaryBuild *)build)->node_size);
}

static void ignore_bounds(void *, const struct RTCBounds **, unsigned, void *) {}

bool binary_build_run(BinaryBuild *build, RTCDevice device, struct RTCBuildArguments arguments, const void **root,
                      Error *error) {
    arguments.buildQuality = arguments.splitPrimitive ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM;
    arguments.maxDepth = BINARY_DEPTH_LIMIT;
    arguments.bvh = build->bvh = rtcNewBVH(device);
    arguments.primitives = build->primitives;
    arguments.primitiveCount = build->count;
    arguments.primitiveArrayCapacity = build->capacity;
    arguments.createNode = create_inner;
    arguments.setNodeBounds = ignore_bounds;
    arguments.userPtr = build;
    *root = build->count && build->bvh ? rtcBuildBVH(&arguments) : NULL;
    free(build->memory);
    build->memory = build->primitives = NULL;
    return embree_check(device, error) &&
           (!build->lacks_memory ||
            FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory for the scene's tree."));
}

void binary_build_free(BinaryBuild *build) {
    free(build->memory);
    if (build->bvh) rtcReleaseBVH(build->bvh);
}

static Bounds bounds_if(typeof(vec3(0.0f) < 0.0f) lanes, vec3 low, vec3 high) {
    return (Bounds){lanes ? low : vec3(INFINITY), lanes ? high : vec3(-INFINITY)};
}

/* Embree asks for every bin that a primitive spans, so this has no branch that is hard to predict. */
void split_box(Bounds whole, const vec3 *corners, u32 axis, f32 plane, Bounds sides[2]) {
    static const vec3 other_axes[] = {{0, INFINITY, INFINITY}, {INFINITY, 0, INFINITY}, {INFINITY, INFINITY, 0}};
    Bounds below = whole, above = whole;
    if (corners) {
        below = above = bounds_empty();
        UNROLL for (u32 i = 0; i < 3; i++) {
            vec3 a = corners[i], b = corners[(i + 1) % 3];
            vec3 from = vec3(corners[i][axis] - plane), to = vec3(corners[(i + 1) % 3][axis] - plane);
            vec3 crossing = mix(a, b, from.x / (from.x - to.x)), slack = (abs(a) + abs(b)) * POSITION_ERROR;
            Bounds cut = bounds_if((from < 0.0f) != (to < 0.0f), crossing - slack, crossing + slack);
            below = bounds_join(below, bounds_join(cut, bounds_if(from <= 0.0f, a, a)));
            above = bounds_join(above, bounds_join(cut, bounds_if(from >= 0.0f, a, a)));
        }
    }
    sides[0] = (Bounds){max(below.low, whole.low), min(min(below.high, whole.high), plane + other_axes[axis])};
    sides[1] = (Bounds){max(max(above.low, whole.low), plane - other_axes[axis]), min(above.high, whole.high)};
}

BoxGrid box_grid(Bounds all) {
    if (bounds_are_empty(all)) all = (Bounds){};
    vec3 size = all.high - all.low;
    vec3 step = max(max(size / 252.0f, max(abs(all.low), abs(all.high)) * POSITION_ERROR),
                    vec3(max_component(size) * 1e-5f + 1e-30f));
    for (u32 axis = 0; axis < 3; axis++) step[axis] = uintBitsToFloat(((floatBitsToUint(step[axis]) >> 23) + 1) << 23);
    return (BoxGrid){all.low - step, step};
}
