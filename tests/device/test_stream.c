/* Each stream tracer that this processor runs, against testing every triangle in doubles. */
#include "support.h"

#include "device/cpu/stream/stream_tracer.h"
#include "device/cpu/wide/wide.h"
#include "device/embree_device.h"

enum { TRIANGLE_LIMIT = 2048, RAY_COUNT = 1000 };

/* Its first part is opaque. Its second is not, and its second instance shows that one again, moved. */
typedef struct {
    Vertex vertices[3 * TRIANGLE_LIMIT];
    uvec4 triangles[TRIANGLE_LIMIT];
    TracedPart parts[2];
    u32 triangle_count;
} Soup;

static const vec3 shift = {0.25f, -0.5f, 0.125f};
static const InstancePart owners[] = {{STATIC_BATCH, 0}, {STATIC_BATCH, 1}, {1, 1}};
static Error error;
static Soup soup;
static Ray rays[RAY_COUNT];

static vec3 random_point(u32 seed) {
    return 2 * vec3(unit_float(hash(3 * seed + 1)), unit_float(hash(3 * seed + 2)), unit_float(hash(3 * seed + 3))) - 1;
}

static void add_triangle(u32 part, vec3 a, vec3 b, vec3 c) {
    u32 index = soup.triangle_count++, first = 3 * index;
    const vec3 corners[] = {a, b, c};
    for (u32 i = 0; i < 3; i++) soup.vertices[first + i].position_normal = pack_vector(corners[i], NONE);
    soup.triangles[index] = uvec4(first, first + 1, first + 2, part);
    if (!soup.parts[part].triangle_count++) soup.parts[part].first_triangle = index;
}

static int empty_soup(void **) {
    soup = (Soup){.parts = {{.opaque = true}}};
    return 0;
}

/* A third of the second part's triangles are holes, and a third are glass. */
static u32 answer_of(u32 triangle) { return soup.triangles[triangle].w ? triangle % 3 : SHADOW_BLOCKED; }
static u32 filter(const Ray *, Hit hit, f32) { return answer_of(hit.triangle); }

typedef struct {
    Hit hit;
    f32 distance;
    u32 shadow;
} Truth;

typedef double Exact __attribute__((ext_vector_type(3)));

static double volume(Exact a, Exact b, Exact c) {
    Exact products = a * (b.yzx * c.zxy - b.zxy * c.yzx);
    return products.x + products.y + products.z;
}

/* By Cramer's rule. */
static void meet_triangle(Ray ray, u32 instance, u32 triangle, Truth *truth) {
    Exact corners[3], direction = __builtin_convertvector(ray.direction, Exact);
    for (u32 i = 0; i < 3; i++) {
        vec3 corner = unpack_vector(soup.vertices[soup.triangles[triangle][i]].position_normal) + (f32)instance * shift;
        corners[i] = __builtin_convertvector(corner, Exact) - __builtin_convertvector(ray.origin, Exact);
    }
    Exact a = corners[1] - corners[0], b = corners[2] - corners[0];
    double whole = volume(direction, a, b);
    if (whole == 0) return;
    double u = -volume(direction, corners[0], b) / whole, v = -volume(direction, a, corners[0]) / whole;
    f32 distance = (f32)(volume(corners[0], a, b) / whole);
    if (u < 0 || v < 0 || u + v > 1 || distance <= 0 || distance > ray.distance) return;
    truth->shadow = max(truth->shadow, answer_of(triangle));
    if (answer_of(triangle) != SHADOW_BLOCKED || distance >= truth->distance) return;
    truth->hit = (Hit){triangle, instance, vec2((f32)u, (f32)v)};
    truth->distance = distance;
}

static Truth truth_of(Ray ray) {
    Truth truth = {hit_none(), ray.distance, SHADOW_CLEAR};
    for (u32 i = 0; i < COUNT_OF(owners); i++) {
        TracedPart part = soup.parts[owners[i].part];
        for (u32 j = 0; j < part.triangle_count; j++)
            meet_triangle(ray, owners[i].instance, part.first_triangle + j, &truth);
    }
    return truth;
}

typedef void Check(Ray ray, Truth found);

static void check_tracer(const StreamTracer *tracer, StreamQuery query, Check *check) {
    static Hit hits[2][RAY_COUNT];
    static f32 reaches[2][RAY_COUNT];
    static u32 answers[RAY_COUNT];
    for (u32 are_coherent = 0; are_coherent < 2; are_coherent++) {
        for (u32 i = 0; i < RAY_COUNT; i++) hits[are_coherent][i] = hit_none();
        tracer->closest(query, rays, RAY_COUNT, are_coherent, hits[are_coherent], reaches[are_coherent]);
    }
    tracer->shadows(query, rays, RAY_COUNT, answers);
    for (u32 i = 0; i < RAY_COUNT; i++) {
        Truth alone = {.shadow = tracer->shadow_one(query, &rays[i])};
        alone.hit = tracer->closest_one(query, &rays[i], &alone.distance);
        check(rays[i], alone);
        assert_int_equal(answers[i], alone.shadow);
        /* A ray's neighbours change no bit of its hit. */
        for (u32 way = 0; way < 2; way++) {
            assert_memory_equal(&hits[way][i], &alone.hit, sizeof(Hit));
            assert_true(reaches[way][i] == alone.distance);
        }
    }
}

static void check_tracers(Check *check) {

    TracedInstance instances[] = {{.to_world = transform_identity()}, {.to_world = transform_shift(shift)}};
    TracedScene scene = {
        .vertices = soup.vertices, .triangles = soup.triangles, .parts = soup.parts, .instances = instances};
    RTCDevice device = embree_open(&error);
    assert_ok(device, &error);
    assert_non_null(wide_form(0));
    for (const WideForm *form = wide_form(0); form; form = wide_form(form->lane_count - 1)) {
        StreamBvh bvh = {};
        assert_ok(form->tracer->build(&bvh, device, &scene, owners, COUNT_OF(owners), &error), &error);
        check_tracer(form->tracer, (StreamQuery){&bvh, filter, false}, check);
        free(bvh.memory);
    }
    rtcReleaseDevice(device);
}

static void is_the_truth(Ray ray, Truth found) {
    Truth truth = truth_of(ray);
    assert_int_equal(found.shadow, truth.shadow);
    assert_int_equal(found.hit.triangle, truth.hit.triangle);
    assert_int_equal(found.hit.instance, truth.hit.instance);
    assert_near(found.distance, truth.distance, 1e-4);
    assert_near(length(found.hit.barycentrics - truth.hit.barycentrics), 0, 2e-3);
}

/* Long slivers, which the builder cuts up, lie among small triangles. */
static void add_random_triangles(void) {
    for (u32 i = 0; i < 900; i++) {
        vec3 a = random_point(3 * i);
        add_triangle(i >= 600, a, a + (i % 20 ? 0.15f : 1.5f) * random_point(3 * i + 1),
                     a + 0.15f * random_point(3 * i + 2));
    }
}

static void scattered_rays_find_what_brute_force_does(void **) {
    add_random_triangles();
    for (u32 i = 0; i < RAY_COUNT; i++) {
        vec3 direction = random_point(9000 + i);
        if (i % 10 == 0) direction[i % 3] = 0;
        if (i % 20 == 0) direction[(i + 1) % 3] = -0.0f;
        rays[i] = ray_from(1.2f * random_point(5000 + i), normalize(direction), i % 2 ? 0.7f : 100);
    }
    check_tracers(is_the_truth);
}

static void neighbouring_rays_find_what_brute_force_does(void **) {
    add_random_triangles();
    for (u32 i = 0; i < RAY_COUNT; i++) {
        vec3 origin = vec3(-2, -2, -5) + 0.01f * random_point(5000 + i);
        vec3 target = 0.8f * random_point(7000 + i / 16) + 0.01f * random_point(9000 + i);
        rays[i] = ray_from(origin, normalize(target - origin), 100);
    }
    check_tracers(is_the_truth);
}

/* Every box holds every ray, so stacks grow as deep as they can. */
static void of_equal_triangles_the_first_counts(void **) {
    for (u32 i = 0; i < TRIANGLE_LIMIT; i++) add_triangle(0, vec3(-9, -9, 0), vec3(9, -9, 0), vec3(0, 9, 0));
    for (u32 i = 0; i < RAY_COUNT; i++)
        rays[i] = ray_from(vec3(0, 0, -3), normalize(vec3(0.4f, 0.4f, 3) + 0.3f * random_point(i)), 100);
    check_tracers(is_the_truth);
}

static void is_stopped(Ray, Truth found) {
    assert_int_not_equal(found.hit.triangle, NONE);
    assert_int_equal(found.shadow, SHADOW_BLOCKED);
}

static vec3 sheet_point(u32 x, u32 y) {
    return vec3(100 + 0.1f * (f32)x, 0.1f * (f32)y, 7) + 0.01f * random_point(32 * y + x);
}

static void no_ray_slips_through_a_vertex_or_an_edge(void **) {
    enum { SIDE = 30 };
    for (u32 y = 0; y < SIDE; y++) {
        for (u32 x = 0; x < SIDE; x++) {
            add_triangle(0, sheet_point(x, y), sheet_point(x + 1, y), sheet_point(x, y + 1));
            add_triangle(0, sheet_point(x + 1, y + 1), sheet_point(x, y + 1), sheet_point(x + 1, y));
        }
    }
    for (u32 i = 0; i < RAY_COUNT; i++) {
        u32 x = 1 + hash(i) % (SIDE - 2), y = 1 + hash(i + RAY_COUNT) % (SIDE - 2);
        vec3 target = mix(sheet_point(x, y), sheet_point(x + 1, y), i % 2 ? unit_float(hash(~i)) : 0.0f);
        vec3 origin = target + vec3(0, 0, 2) + (i % 3 ? random_point(5000 + i) : vec3(0.0f));
        rays[i] = ray_from(origin, normalize(target - origin), 100);
    }
    check_tracers(is_stopped);
}

static void is_void(Ray, Truth found) {
    assert_int_equal(found.hit.triangle, NONE);
    assert_int_equal(found.shadow, SHADOW_BLOCKED);
}

static void a_ray_that_is_not_finite_hits_nothing_and_gets_no_light(void **) {
    add_random_triangles();
    for (u32 i = 0; i < RAY_COUNT; i++) {
        rays[i] = ray_from(random_point(i), normalize(random_point(9000 + i)), i % 5 ? 100 : NAN);
        if (i % 5 == 1 || i % 5 == 2) rays[i].origin[i % 3] = i % 2 ? NAN : INFINITY;
        if (i % 5 > 2) rays[i].direction[i % 3] = i % 2 ? NAN : -INFINITY;
    }
    check_tracers(is_void);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(scattered_rays_find_what_brute_force_does, empty_soup),
        cmocka_unit_test_setup(neighbouring_rays_find_what_brute_force_does, empty_soup),
        cmocka_unit_test_setup(of_equal_triangles_the_first_counts, empty_soup),
        cmocka_unit_test_setup(no_ray_slips_through_a_vertex_or_an_edge, empty_soup),
        cmocka_unit_test_setup(a_ray_that_is_not_finite_hits_nothing_and_gets_no_light, empty_soup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
