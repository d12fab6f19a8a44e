/* The light contract, on emitters as the renderer uploads them. */
#include "chi_square.h"
#include "studio.h"

#include "device/cpu/prelude.h"
#include "kernel/light/emitter.h"
#include "render/upload/device_scene.h"

static Error error;

/* Puts the studio's scene where kernels see it. Released with unload. */
typedef struct {
    Device *device;
    DeviceScene *scene;
    Parameters parameters;
} Loaded;

static void load(Loaded *loaded, const Studio *studio) {
    loaded->device = device_open((DeviceOptions){.kind = DEVICE_CPU}, &error);
    assert_ok(loaded->device, &error);
    loaded->scene = device_scene_create(loaded->device, studio->scene, &studio->settings, &error);
    assert_ok(loaded->scene, &error);
    loaded->parameters = (Parameters){.scene = loaded->scene->data, .frame.features = loaded->scene->data.features};
    kernel_thread.parameters = &loaded->parameters;
}

static void unload(Loaded *loaded, Studio *studio) {
    kernel_thread.parameters = NULL;
    device_scene_free(loaded->scene, loaded->device);
    device_close(loaded->device);
    studio_close(studio);
}

static LearntLights learnt = {.first = NONE};

/* From the origin. */
static vec3 draw_light(const void *, vec3 u) {
    EmitterChoice selection = select_emitter((LightReceiver){}, learnt, u.z, floatBitsToUint(u.x));
    return selection.emitter == NONE ? vec3(0.0f)
                                     : emitter_evaluate(emitter_sample(selection, vec3(0.0f), u.xy), vec3(0.0f)).wi;
}

/* The distance along `w` to a triangle or a sphere, found here and not by a tracer; 0 for a miss. */
static f32 distance_to(Emitter emitter, vec3 w) {
    vec3 a = emitter.a.xyz, b = emitter.b.xyz, c = emitter.c.xyz;
    if ((emitter.flags & EMITTER_KIND_MASK) == EMITTER_SPHERE)
        return dot(a, w) > 0 && length(cross(a, w)) < emitter.a.w ? dot(a, w) : 0;
    vec3 edges = vec3(dot(w, cross(a, b)), dot(w, cross(b, c)), dot(w, cross(c, a))), normal = cross(b - a, c - a);
    return max_component(edges) < 0 || max_component(-edges) < 0 ? max(dot(normal, a) / dot(normal, w), 0.0f) : 0;
}

static f32 light_density(const void *, vec3 w) {
    f32 density = selection_probability((LightReceiver){}, learnt, SCENE.environment_emitter) *
                  environment_pdf(environment_coordinates(w), w);
    for (u32 i = 0; i < SCENE.first_distant_emitter; i++) {
        f32 reach = distance_to(SCENE.emitters.at[i], w);
        if (reach > 0)
            density += selection_probability((LightReceiver){}, learnt, i) *
                       area_emitter_pdf(SCENE.emitters.at[i], vec3(0.0f), w * reach);
    }
    return density;
}

static void check_density(Studio *studio) {
    Loaded loaded;
    load(&loaded, studio);
    f32 excess = chi_square_excess((DirectionSampler){draw_light, light_density, NULL});
    unload(&loaded, studio);
    if (!(excess < CHI_SQUARE_LIMIT)) fail_msg("%.1f deviations", excess);
}

static void triangles_and_rectangles_follow_their_density(void **) {
    Studio studio = studio_open(1, 1);
    add_quad(&studio, glowing(3), vec3(0.2f, 0, 1), vec3(0, 2, 0), vec3(3, 0, 0));
    add_light(&studio, (SceneLight){.type = LIGHT_RECTANGLE,
                                    .position = {1, 0, -1},
                                    .direction = {-1, 0, 1},
                                    .intensity = 9,
                                    .size = {2, 1.5f}});
    check_density(&studio);
}

static void spheres_follow_their_density(void **) {
    Studio studio = studio_open(1, 1);
    add_light(&studio, (SceneLight){.type = LIGHT_SPHERE, .position = {1, 1, 0}, .intensity = 1, .radius = 1});
    add_light(&studio, (SceneLight){.type = LIGHT_SPHERE, .position = {-2, 0, 1}, .intensity = 3, .radius = 1.2f});
    check_density(&studio);
}

static void the_sky_follows_its_density(void **) {
    Studio studio = studio_open(1, 1);
    studio.settings.lighting.sky_enabled = true;
    check_density(&studio);
}

static void a_turned_environment_follows_its_density(void **) {
    Studio studio = studio_open(1, 1);
    assert_ok(image_create(&studio.scene->environment, 16, 8, PIXEL_RGBA32F, &error), &error);
    for (u32 i = 0; i < 128; i++)
        ((vec4 *)studio.scene->environment.pixels)[i] = vec4(i % 5 ? square(unit_float(hash(i))) : 0.0f);
    studio.settings.lighting.environment_enabled = true;
    studio.settings.lighting.environment_rotation = 1;
    check_density(&studio);
}

static void an_environment_with_peaks_follows_its_density(void **) {
    Studio studio = studio_open(1, 1);
    assert_ok(image_create(&studio.scene->environment, 32, 32, PIXEL_RGBA32F, &error), &error);
    for (u32 i = 0; i < 1024; i++)
        ((vec4 *)studio.scene->environment.pixels)[i] = vec4(i == 400 ? 150.0f : i == 650 ? 100.0f : 1.0f);
    studio.settings.lighting.environment_enabled = true;
    check_density(&studio);
}

static void the_tree_picks_each_of_many_lights_as_often_as_it_says(void **) {
    enum { LIGHTS = 3000, DRAWS = 20000 };
    Studio studio = studio_open(1, 1);
    for (u32 i = 0; i < LIGHTS; i++) {
        SceneLight light = {.type = i % 3 ? LIGHT_POINT : LIGHT_SPOT,
                            .direction = {0, -1, 0},
                            .intensity = 1 + (f32)(i % 7),
                            .outer_angle = 0.8f};
        for (u32 axis = 0; axis < 3; axis++) light.position[axis] = 40 * unit_float(hash(3 * i + axis + 1)) - 20;
        add_light(&studio, light);
    }
    Loaded loaded;
    load(&loaded, &studio);
    LightReceiver receiver = {vec3(1, 2, 3), vec3(0, 1, 0)};
    double irradiance = 0, estimate = 0, squares = 0;
    for (u32 i = 0; i < LIGHTS + DRAWS; i++) {
        EmitterChoice selection =
            i < LIGHTS ? (EmitterChoice){.emitter = i} : select_emitter(receiver, learnt, unit_float(hash(i)), i);
        if (selection.emitter == NONE) continue;
        LightSample arriving = emitter_evaluate((LightPoint){.emitter = selection.emitter}, receiver.position);
        f32 light = arriving.radiance.x * max(arriving.wi.y, 0.0f),
            probability = selection_probability(receiver, learnt, selection.emitter);
        assert_true(light == 0 || probability > 0);
        if (i < LIGHTS) irradiance += light;
        if (i < LIGHTS) continue;
        assert_near(selection.probability / probability, 1, 1e-4);
        estimate += light / probability / DRAWS;
        squares += square(light / probability) / DRAWS;
    }
    unload(&loaded, &studio);
    assert_near(estimate / irradiance, 1, 0.03);
    assert_true(squares < 4 * irradiance * irradiance); /* picking at random gives over 50 */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_and_rectangles_follow_their_density),
        cmocka_unit_test(spheres_follow_their_density),
        cmocka_unit_test(the_sky_follows_its_density),
        cmocka_unit_test(a_turned_environment_follows_its_density),
        cmocka_unit_test(an_environment_with_peaks_follows_its_density),
        cmocka_unit_test(the_tree_picks_each_of_many_lights_as_often_as_it_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
