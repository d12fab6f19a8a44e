/* What the Vulkan device and both its tracers do when the host, the driver or the GPU lets them down. */
#include "faulty_vulkan.h"
#include "support.h"

#include "device/vulkan/context.h"
#include "render/renderer.h"
#include "scene/shapes.h"

#include <string.h>
#include <unistd.h>

static Error error;
static Scene *scene;
static Settings settings;
static const Tracer tracers[] = {TRACER_BVH, TRACER_PIPELINE};

/* A textured quad in the static batch, and a deforming one that is there twice. */
static int set_up(void **) {
    Image image;
    SceneMaterial material = material_default();
    material.textures[SLOT_BASE_COLOR].image = 0;
    scene = scene_create(&error);
    assert_ok(scene && image_create(&image, 4, 4, PIXEL_RGBA8, &error) &&
                  scene_add_image(scene, "black", &image, &error) && scene_add_material(scene, material, &error),
              &error);
    for (u32 i = 0; i < 2; i++) {
        Mesh quad = {};
        assert_ok(shape_quad(&quad, 0, &error) && scene_add_mesh(scene, NULL, &quad, &error), &error);
    }
    for (u32 i = 0; i < 3; i++) assert_ok(scene_add_instance(scene, NULL, i > 0, transform_identity(), &error), &error);
    scene->meshes.at[1].deforms = true;
    settings = settings_default();
    settings.lighting.sky_enabled = false;
    return 0;
}

static int tear_down(void **) {
    scene_free(scene);
    return 0;
}

static Device *try_open(Tracer tracer) {
    return device_open((DeviceOptions){.kind = DEVICE_VULKAN, .tracer = tracer}, &error);
}

static Device *must_open(Tracer tracer) {
    Device *device = try_open(tracer);
    assert_ok(device, &error);
    return device;
}

static void close_and_count(Device *device) {
    device_close(device);
    assert_int_equal(faulty.allocations, 0);
    assert_int_equal(faulty.pipelines, 0);
}

static bool show(Renderer *renderer, u32 side, bool edits) {
    Image image = {};
    bool ok = renderer_frame(renderer, &settings, &(FrameRequest){side, side, .budget_control = edits}, &error) &&
              renderer_read(renderer, LAYER_DISPLAY, &image, &error);
    image_free(&image);
    return ok;
}

static bool edit(Renderer *renderer, SceneChange change, u32 index) {
    if (change == CHANGED_MATERIAL) scene->materials.at[0].alpha_mode = ALPHA_MASK;
    renderer_invalidate(renderer, change, index);
    return show(renderer, 8, false);
}

/* An upload, a frame, a refit, and an edit that needs a new texture, new trees and new pipelines. */
static bool run_session(Device *device) {
    scene->materials.at[0].alpha_mode = ALPHA_OPAQUE;
    Renderer *renderer = renderer_create(device, &error);
    bool ok = renderer && renderer_set_scene(renderer, scene, &settings, &error) && show(renderer, 8, false) &&
              edit(renderer, CHANGED_VERTICES, 1) && edit(renderer, CHANGED_MATERIAL, 0);
    renderer_free(renderer);
    return ok;
}

static long inject_driver_failure(long countdown) { return atomic_exchange(&faulty.countdown, countdown); }

/* Fails each call in turn. One that fails on the compiler's threads is made again, so its session succeeds. */
static void sweep(Tracer tracer, long (*inject)(long), bool device_survives) {
    Device *device = NULL;
    long failures = 0;
    for (long countdown = 0; !device; countdown++) {
        inject(countdown);
        device = try_open(tracer);
        if (device) break;
        assert_error(&error, ERROR_OUT_OF_MEMORY, "memory");
        close_and_count(NULL);
    }
    for (long countdown = 0;; countdown++) {
        inject(countdown);
        bool ok = run_session(device);
        if (inject(-1) >= 0) {
            assert_ok(ok, &error);
            break;
        }
        if (!ok) assert_error(&error, ERROR_OUT_OF_MEMORY, "memory");
        failures += !ok;
        if (device_finish(device, &error)) continue;
        assert_false(device_survives);
        close_and_count(device);
        device = must_open(tracer);
    }
    assert_true(failures > 50);
    close_and_count(device);
}

static void each_failed_allocation_is_reported_and_survived(void **) {
    for (size_t i = 0; i < COUNT_OF(tracers); i++) sweep(tracers[i], memory_inject_failure, true);
}

static void each_failed_driver_call_is_reported(void **) {
    for (size_t i = 0; i < COUNT_OF(tracers); i++) sweep(tracers[i], inject_driver_failure, false);
}

static void a_lost_device_says_so_from_then_on(void **) {
    for (size_t i = 0; i < COUNT_OF(tracers); i++) {
        long submissions = 0;
        for (bool ok = false; !ok; submissions++) {
            Device *device = must_open(tracers[i]);
            faulty.submissions = submissions;
            ok = run_session(device) && !faulty.lost;
            if (!ok) assert_false(run_session(device));
            if (!ok) assert_error(&error, ERROR_DEVICE, "the GPU was lost");
            close_and_count(device);
            faulty.submissions = -1;
            faulty.lost = false;
        }
        assert_true(submissions > 5);
    }
}

static void a_picture_too_large_for_the_gpu_leaves_smaller_ones_possible(void **) {
    uint64_t *limits[] = {&faulty.memory_limit, &faulty.allocation_limit, &faulty.buffer_limit};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        bool in_one_piece = i > 0;
        *limits[i] = 128 << 20;
        Device *device = must_open(TRACER_BVH);
        Renderer *renderer = renderer_create(device, &error);
        assert_ok(renderer && renderer_set_scene(renderer, scene, &settings, &error), &error);
        assert_false(show(renderer, 8000, false));
        assert_error(&error, ERROR_OUT_OF_MEMORY,
                     in_one_piece ? "128 MiB in one piece" : "the GPU has too little memory");
        assert_ok(show(renderer, 8, false), &error);
        renderer_free(renderer);
        close_and_count(device);
        *limits[i] = 0;
    }
}

static void a_gpu_with_low_limits_is_refused_by_name(void **) {
    faulty.instance_limit = 2;
    Device *device = must_open(TRACER_PIPELINE);
    assert_false(run_session(device));
    assert_error(&error, ERROR_LIMIT, "--tracer bvh");
    close_and_count(device);
    faulty.instance_limit = 0;

    faulty.sampler_limit = 16;
    assert_null(try_open(TRACER_BVH));
    device = device_open((DeviceOptions){}, &error);
    faulty.sampler_limit = 0;
    assert_ok(device, &error);
    assert_int_equal(device_info(device)->kind, DEVICE_CPU);
    assert_non_null(strstr(device_info(device)->reason, "enough samplers"));
    close_and_count(device);
}

/* The scene features of the special pipelines that a frame binds; SCENE_FEATURES if it binds none. */
static u32 features_of_frame(Renderer *renderer, bool edits) {
    memset(faulty.bound, 0, sizeof faulty.bound);
    assert_ok(show(renderer, 8, edits), &error);
    for (u32 features = 0; features <= ALL_FEATURES; features++)
        if (faulty.bound[features] && !has_flag(features, FORM_IS_GENERAL)) return features & SCENE_FEATURES;
    return SCENE_FEATURES;
}

static bool compiler_is_idle(Compiler *compiler) {
    bool idle = true;
    pthread_mutex_lock(&compiler->lock);
    for (KernelId kernel = 0; kernel < KERNEL_COUNT; kernel++)
        for (const PipelineSlot *slot = compiler->slots[kernel]; slot; slot = slot->next)
            idle &= slot->state == PIPELINE_ABSENT || slot->state == PIPELINE_READY;
    pthread_mutex_unlock(&compiler->lock);
    return idle;
}

/* A pipeline that never comes, or an edit that waits for the held compiler, ends in the alarm. */
static void no_edit_waits_for_the_compiler(void **) {
    alarm(120);
    for (size_t i = 0; i < COUNT_OF(tracers); i++) {
        Device *device = must_open(tracers[i]);
        Renderer *renderer = renderer_create(device, &error);
        SceneMaterial *material = &scene->materials.at[0];
        material->alpha_mode = ALPHA_OPAQUE;
        material->clearcoat = 0;
        assert_ok(renderer && renderer_set_scene(renderer, scene, &settings, &error), &error);
        assert_int_equal(features_of_frame(renderer, true), FEATURE_INSTANCES);
        while (!compiler_is_idle(&((Vulkan *)device)->compiler)) usleep(1000);

        faulty.compiler_held = true;
        material->alpha_mode = ALPHA_MASK;
        material->clearcoat = 1;
        renderer_invalidate(renderer, CHANGED_MATERIAL, 0);
        assert_int_equal(features_of_frame(renderer, true), SCENE_FEATURES);
        faulty.compiler_held = false;
        while (features_of_frame(renderer, true) == SCENE_FEATURES) continue;
        renderer_free(renderer);
        close_and_count(device);
    }
    alarm(0);
}

static void kernels_are_compiled_before_the_first_frame_and_none_in_vain(void **) {
    const QualityProfile profiles[] = {PROFILE_REFERENCE_STILL, PROFILE_INTERACTIVE_GAME};
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        settings_apply_profile(&settings, profiles[i]);
        Device *device = must_open(TRACER_BVH);
        Compiler *compiler = &((Vulkan *)device)->compiler;
        Renderer *renderer = renderer_create(device, &error);
        assert_ok(renderer && renderer_set_scene(renderer, scene, &settings, &error), &error);
        while (!compiler_is_idle(compiler)) usleep(1000);
        long ahead = faulty.pipelines, fitting = 0;
        assert_ok(show(renderer, 8, false), &error);
        while (!compiler_is_idle(compiler)) usleep(1000);
        /* A still's first frame does not yet run every kernel of the still, but each has one form. A frame's own paths
         * have one more. */
        for (KernelId kernel = 0; kernel < KERNEL_COUNT; kernel++) {
            bool has_form[2] = {};
            for (const PipelineSlot *slot = compiler->slots[kernel]; slot; slot = slot->next)
                has_form[has_flag(slot->features, HOOK_REALTIME)] |= slot->state == PIPELINE_READY;
            fitting += has_form[0] + has_form[1];
        }
        assert_true(ahead >= 5);
        assert_int_equal(faulty.pipelines, fitting);
        renderer_free(renderer);
        close_and_count(device);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_edit_waits_for_the_compiler),
        cmocka_unit_test(kernels_are_compiled_before_the_first_frame_and_none_in_vain),
        cmocka_unit_test(a_gpu_with_low_limits_is_refused_by_name),
        cmocka_unit_test(a_picture_too_large_for_the_gpu_leaves_smaller_ones_possible),
        cmocka_unit_test(a_lost_device_says_so_from_then_on),
        cmocka_unit_test(each_failed_allocation_is_reported_and_survived),
        cmocka_unit_test(each_failed_driver_call_is_reported),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
