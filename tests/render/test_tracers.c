/* All tracers show the same, on lavapipe where there is no GPU. The scenes have every feature, so that all tests
 * share one set of pipelines. */
#include "studio.h"

#include "device/cpu/prelude.h"
#include "device/vulkan/context.h"
#include "kernel/debug/language_check.h"
#include "render/state.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static Error error;

/* The other tests rely on this: two writes with no barrier between them, which only synchronization validation sees. */
static void a_message_of_the_validation_layer_ends_the_program(void **) {
    pid_t child = fork();
    if (child == 0) {
        close(STDOUT_FILENO);
        Device *device = device_open((DeviceOptions){.kind = DEVICE_VULKAN}, &error);
        DeviceBuffer *cleared = device ? device_buffer_create(device, 16, &error) : NULL;
        if (cleared) vkCmdFillBuffer(batch_commands((Vulkan *)device, true), vulkan_buffer(cleared), 0, 16, 1);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTRAP);
}

static void the_language_means_the_same_on_each_device(void **) {
    enum { WIDTH = 250, ROWS = 14, COUNT = WIDTH * ROWS };
    const DeviceOptions sides[] = {
        {DEVICE_CPU, .lane_limit = 1}, {DEVICE_CPU, .lane_limit = 8}, {.kind = DEVICE_CPU}, {.kind = DEVICE_VULKAN}};
    static vec4 results[COUNT_OF(sides)][COUNT];
    for (u32 side = 0; side < COUNT_OF(sides); side++) {
        for (u32 i = 0; i < 4 * COUNT; i++) results[side][i / 4][i % 4] = 4 * unit_float(hash(i + 1)) - 2;
        Device *device = device_open(sides[side], &error);
        DeviceBuffer *buffer = device ? device_buffer_create(device, sizeof results[0], &error) : NULL;
        assert_ok(buffer, &error);
        device_write(device, buffer, 0, results[side], sizeof results[0]);
        device_set_parameters(device, &(Parameters){}, NULL);
        device_dispatch(device, &(Dispatch){KERNEL_check_language,
                                            ALL_FEATURES,
                                            {.width = WIDTH, .height = ROWS},
                                            &(CheckLanguage){{buffer->address}, WIDTH},
                                            sizeof(CheckLanguage),
                                            false});
        assert_ok(device_read(device, buffer, 0, results[side], sizeof results[0], &error), &error);
        device_buffer_free(device, buffer);
        device_close(device);
        for (u32 i = 0; i < COUNT; i++) /* a half float may be rounded either way */
            assert_near(length(results[0][i] - results[side][i]), 0,
                        (i / WIDTH == 5 ? 2e-3 : 1e-4) * (1 + length(results[0][i])));
    }
}

static u32 add_texture(Studio *studio) {
    Image image;
    assert_ok(image_create(&image, 8, 4, PIXEL_RGBA8, &error), &error);
    for (u32 i = 0; i < 32; i++)
        ((u32 *)image.pixels)[i] = (hash(i) & 0x00ffffffu) | ((i + i / 8) % 2 ? 0xff000000u : 0);
    assert_ok(scene_add_image(studio->scene, "pattern", &image, &error), &error);
    return (u32)studio->scene->images.count - 1;
}

enum { LEAF_MATERIAL = 1, MOVING_BALL = 2 };

/* Textures, a cut-out, glass, instances that stay, mirror and move, and near and far lights. */
static Studio workshop(f32 scale, vec3 shift) {
    Studio studio = studio_open(32, 24);
    SceneMaterial tiles = material_default(), leaf = matte(0.8f);
    tiles.roughness = 0.5f;
    tiles.sheen_color[0] = 0.2f;
    tiles.textures[SLOT_BASE_COLOR].image = leaf.textures[SLOT_BASE_COLOR].image = add_texture(&studio);
    tiles.textures[SLOT_BASE_COLOR].scale[0] = 2.5f;
    tiles.textures[SLOT_BASE_COLOR].wrap[0] = WRAP_MIRROR;
    leaf.alpha_mode = ALPHA_MASK;
    add_floor(&studio, tiles, 8);
    add_quad(&studio, leaf, vec3(-1.5f, 1, -1), vec3(0, 1.6f, 0.5f), vec3(1.6f, 0, 0));
    add_ball(&studio, metal(0.8f, 0.4f), vec3(0, 0.6f, 0), 0.6f, 8);
    studio.scene->instances.at[MOVING_BALL].moves = true;
    add_quad(&studio, glass(0, false), vec3(1.5f, 1.5f, -1), vec3(0, 0, 1.5f), vec3(1.5f, 0, 0));
    add_quad(&studio, glowing(6), vec3(0, 3, 1), vec3(1, 0, 0), vec3(0, 0, 1));
    add_box(&studio, matte(0.6f), vec3(2, 0.4f, 1), vec3(0.8f));
    u32 box = (u32)studio.scene->meshes.count - 1;
    assert_ok(scene_add_instance(studio.scene, NULL, box,
                                 transform_from_columns(vec3(-0.6f, 0, 0.3f), vec3(0, 1.4f, 0), vec3(0.3f, 0, 0.6f),
                                                        vec3(-2, 0.7f, 2)),
                                 &error),
              &error);
    SceneMaterial twin = matte(0.9f); /* two faces in one plane, as exporters make a surface two-sided */
    twin.culls_back = true;
    add_quad(&studio, twin, vec3(0, 1, -2.5f), vec3(0, 0.5f, 0), vec3(0.5f, 0, 0));
    twin.base_color[1] = 0;
    add_quad(&studio, twin, vec3(0, 1, -2.5f), vec3(0.5f, 0, 0), vec3(0, 0.5f, 0));
    Transform placement = transform_from_columns(vec3(scale, 0, 0), vec3(0, scale, 0), vec3(0, 0, scale), shift);
    for (size_t i = 0; i < studio.scene->instances.count; i++)
        studio.scene->instances.at[i].to_world = transform_multiply(placement, studio.scene->instances.at[i].to_world);
    look(&studio, transform_point(placement, vec3(0, 3, -5)), shift, 50);
    studio.settings.lighting.intensity = 2;
    studio.settings.lighting.sky_enabled = true;
    return studio;
}

static void check_agreement(Image image, const Image *expected) {
    assert_near(image_mean(&image) / image_mean(expected), 1, 0.01);
    assert_near(worst_cell(&image, expected, 4), 0, 0.03);
    image_free(&image);
}

static void all_tracers_agree_at_any_scale_and_place(void **) {
    Studio studio = workshop(1, vec3(0.0f));
    Image expected = studio_still(&studio, TRACER_EMBREE, 16);
    studio.settings.path_tracing.scheduler = SCHEDULER_QUEUES;
    check_agreement(studio_still(&studio, TRACER_EMBREE, 16), &expected);
    studio_close(&studio);
    const vec4 placements[] = {{0, 0, 0, 1}, {0, 0, 0, 0.001f}, {0, 0, 0, 1000}, {3000, 3000, -3000, 1}};
    for (size_t i = 0; i < COUNT_OF(placements) * COUNT_OF(all_tracers); i++) {
        studio = workshop(placements[i / COUNT_OF(all_tracers)].w, placements[i / COUNT_OF(all_tracers)].xyz);
        check_agreement(studio_still(&studio, all_tracers[i % COUNT_OF(all_tracers)], 16), &expected);
        studio_close(&studio);
    }
    image_free(&expected);
}

/* A compute shader adds these up in a way of its own. Trees differ, so the counts do too. */
static void any_hit_tests_are_counted(void **) {
    double counts[2];
    for (u32 i = 0; i < COUNT_OF(counts); i++) {
        Studio studio = workshop(1, vec3(0.0f));
        settings_apply_profile(&studio.settings, PROFILE_REFERENCE_STILL);
        studio.request.counters = true;
        studio.request.samples = studio.request.sample_limit = 1;
        studio_start(&studio, i ? TRACER_BVH : TRACER_EMBREE);
        studio_frames(&studio, 1);
        assert_ok(renderer_finish(studio.renderer, &error), &error);
        counts[i] = renderer_stats(studio.renderer)->measured.counters[COUNTER_ANYHIT_INVOCATIONS];
        studio_close(&studio);
    }
    assert_near(counts[1] / counts[0], 1, 0.25);
}

/* A still's time limit leaves this out. */
static void compiling_is_reported_only_when_it_happens(void **) {
    Studio studio = studio_open(8, 8);
    set_environment(&studio, 1);
    studio_start(&studio, TRACER_BVH);
    Device *device = studio.renderer->device;
    for (u32 frame = 0; frame < 2; frame++) {
        renderer_reset(studio.renderer, HISTORY_ALL);
        studio_frames(&studio, 1);
        const RenderStats *stats = renderer_stats(studio.renderer);
        assert_true(frame ? stats->compile_milliseconds == 0 : device_compile_seconds(device) > 0);
    }
    studio_close(&studio);
}

static void no_ray_slips_between_triangles(void **) {
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        Studio studio = workshop(1, vec3(0, -900, 0));
        studio.request.width = studio.request.height = 129;
        add_ball(&studio, matte(0), vec3(7, 5, 3), 2.3f, 48);
        /* From the centre, rays go through the vertices and along the edges of the mesh; a wide one is nearly flat. */
        look(&studio, vec3(7, 5, 3), vec3(7, 9, 3), 1e-3f);
        assert_near(studio_still_mean(&studio, all_tracers[i], 2), 0, 0);
        look(&studio, vec3(7, 5, 3), vec3(9, 5, 3), 1e-4f);
        assert_near(studio_still_mean(&studio, all_tracers[i], 2), 0, 0);
        studio_close(&studio);
    }
}

/* The bvh tracer collapses a tree of this size in branches. A lost one would let the sky into the ball. */
static void a_large_tree_is_whole(void **) {
    Studio studio = workshop(1, vec3(0, -900, 0));
    studio.request.width = studio.request.height = 129;
    add_ball(&studio, matte(0), vec3(0.0f), 1, 128);
    for (u32 side = 0; side < 2; side++) {
        look(&studio, vec3(0.0f), vec3(side ? 1 : -1, 0, 0), 150);
        assert_near(studio_still_mean(&studio, TRACER_BVH, 2), 0, 0);
    }
    studio_close(&studio);
}

/* After each edit the picture is that of a renderer that starts with it. */
static void edits_reach_each_tracer(void **) {
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        Studio studio = workshop(1, vec3(0.0f));
        Scene *scene = studio.scene;
        Mesh *ball = &scene->meshes.at[scene->instances.at[MOVING_BALL].mesh];
        ball->deforms = true;
        studio.request.samples = studio.request.sample_limit = 4;
        studio_start(&studio, all_tracers[i]);
        studio_frames(&studio, 1);
        for (u32 edit = 0; edit < 4; edit++) {
            Image before = studio_read(&studio, LAYER_BEAUTY);
            if (edit == 0) scene->materials.at[LEAF_MATERIAL].alpha_mode = ALPHA_OPAQUE;
            if (edit == 1) scene->materials.at[LEAF_MATERIAL].alpha_mode = ALPHA_MASK;
            if (edit == 2) scene->instances.at[MOVING_BALL].to_world.x.w += 1.5f;
            for (u32 v = 0; edit == 3 && v < ball->vertex_count; v++)
                ball->positions[v][1] = 2 * ball->positions[v][1] + 1;
            renderer_invalidate(studio.renderer,
                                edit < 2    ? CHANGED_MATERIAL
                                : edit == 2 ? CHANGED_TRANSFORM
                                            : CHANGED_VERTICES,
                                edit < 2    ? LEAF_MATERIAL
                                : edit == 2 ? MOVING_BALL
                                            : scene->instances.at[MOVING_BALL].mesh);
            studio_frames(&studio, 1);
            Image edited = studio_read(&studio, LAYER_BEAUTY), fresh = studio_still(&studio, all_tracers[i], 4);
            assert_near(relative_difference(&edited, &fresh), 0, 1e-3);
            assert_true(relative_difference(&edited, &before) > 0.01f);
            image_free(&before);
            image_free(&edited);
            image_free(&fresh);
        }
        studio_close(&studio);
    }
}

enum { GLASS_SHEET = 3, LAMP = 4, BOX = 5, MIRRORED_BOX = 6, BALL = 9, FIRST_LIGHT_PATCH = 10, LAST_PATCH = 12 };

static void copy_instance(Scene *scene, u32 instance, vec3 shift) {
    SceneInstance original = scene->instances.at[instance];
    assert_ok(scene_add_instance(scene, NULL, original.mesh,
                                 transform_multiply(transform_shift(shift), original.to_world), &error),
              &error);
}

/* The instance gets a mesh of the same id, with another material. */
static void assign_material(Studio *studio, u32 instance, SceneMaterial material) {
    Scene *scene = studio->scene;
    uint64_t id = scene->meshes.at[scene->instances.at[instance].mesh].id;
    add_box(studio, material, vec3(0.0f), vec3(1.0f));
    scene->instances.at[instance].mesh = scene->instances.at[--scene->instances.count].mesh;
    scene->meshes.at[scene->meshes.count - 1].id = id;
}

static void make_patch(Studio *studio, u32 number) {
    static const u32 moved[] = {BALL, MIRRORED_BOX, GLASS_SHEET};
    Scene *scene = studio->scene;
    SceneMaterial *leaf = &scene->materials.at[LEAF_MATERIAL];
    if (number < COUNT_OF(moved) || number == FIRST_LIGHT_PATCH) {
        u32 instance = number < COUNT_OF(moved) ? moved[number] : LAMP;
        Transform *to_world = &scene->instances.at[instance].to_world;
        *to_world =
            transform_multiply(transform_compose(vec3(-0.7f, 0.3f, 0), vec4(0, 0, 0, 1), vec3(-1, 1.1f, 1)), *to_world);
        renderer_invalidate(studio->renderer, CHANGED_TRANSFORM, instance);
        return;
    }
    SceneChange change = CHANGED_OBJECTS;
    switch (number) {
    case 3:
        leaf->alpha_mode = ALPHA_MASK;
        change = CHANGED_MATERIAL;
        break;
    case 4: copy_instance(scene, LEAF_MATERIAL, vec3(3, 0.2f, -0.5f)); break;
    case 5: assign_material(studio, BOX, matte(0.1f)); break;
    case 6: add_ball(studio, matte(0.2f), vec3(0, 0.5f, -1.5f), 0.5f, 6); break;
    case 7: scene->instances.count--; break;
    case 8: scene->instances.at[BALL].to_world = (Transform){}; break;
    case 9:
        leaf->alpha_mode = ALPHA_OPAQUE;
        change = CHANGED_MATERIAL;
        break;
    case 11: copy_instance(scene, LAMP, vec3(2, -1, -2)); break;
    default:
        add_light(studio, (SceneLight){.type = LIGHT_RECTANGLE,
                                       .position = {0, 2, -2},
                                       .direction = {0, -1, 0},
                                       .color = {1, 1, 1},
                                       .intensity = 8,
                                       .size = {1, 1}});
        change = CHANGED_LIGHTS;
    }
    renderer_invalidate(studio->renderer, change, LEAF_MATERIAL);
}

/* A scene large enough to be patched, whose leaf is opaque at first. The second ball, which no edit touches, keeps
 * Embree from building its fixed scene again. */
static Studio patched_workshop(void) {
    Studio studio = workshop(1, vec3(0.0f));
    studio.scene->materials.at[LEAF_MATERIAL].alpha_mode = ALPHA_OPAQUE;
    assert_int_equal(add_ball(&studio, matte(0.3f), vec3(1.3f, 0.7f, -1.2f), 0.7f, 16), BALL);
    add_ball(&studio, matte(0.5f), vec3(0, 1, 3), 1, 46);
    studio.request.samples = studio.settings.quality.reference_spp = 4;
    return studio;
}

/* With the same random numbers, few paths differ from a fresh scene's, until its lamps are numbered in another way. */
static void patched_scenes_show_what_fresh_ones_do(void **) {
    Image expected[LAST_PATCH + 1] = {};
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        Studio studio = patched_workshop();
        studio_start(&studio, all_tracers[i]);
        studio_frames(&studio, 1);
        const Geometry *geometry = &studio.renderer->scene->geometry;
        for (u32 patch = 0; patch <= LAST_PATCH; patch++) {
            u32 samples = studio.request.samples = studio.settings.quality.reference_spp =
                patch < FIRST_LIGHT_PATCH ? 4 : 128;
            make_patch(&studio, patch);
            studio_frames(&studio, 1);
            assert_true(geometry->is_patched);
            if (i == 0) expected[patch] = studio_still(&studio, TRACER_EMBREE, samples);
            Image edited = studio_read(&studio, LAYER_BEAUTY);
            if (patch) assert_true(relative_difference(&expected[patch], &expected[patch - 1]) > 0.008f);
            if (patch < FIRST_LIGHT_PATCH) assert_near(relative_difference(&edited, &expected[patch]), 0, 0.004);
            check_agreement(edited, &expected[patch]);
        }
        studio_close(&studio);
    }
    for (size_t i = 0; i < COUNT_OF(expected); i++) image_free(&expected[i]);
}

static void every_mesh_can_leave_the_static_batch(void **) {
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        Studio studio = patched_workshop();
        studio_start(&studio, all_tracers[i]);
        studio_frames(&studio, 1);
        for (u32 k = 0; k < studio.scene->instances.count; k++) {
            Transform *to_world = &studio.scene->instances.at[k].to_world;
            *to_world = k == BALL ? (Transform){} : transform_multiply(transform_shift(vec3(0.5f, 0, 0)), *to_world);
            renderer_invalidate(studio.renderer, CHANGED_TRANSFORM, k);
        }
        studio_frames(&studio, 1);
        assert_true(studio.renderer->scene->geometry.is_patched);
        Image edited = studio_read(&studio, LAYER_BEAUTY), fresh = studio_still(&studio, TRACER_EMBREE, 4);
        check_agreement(edited, &fresh);
        image_free(&fresh);
        studio_close(&studio);
    }
}

/* The bvh tracer copies the triangles of the two leaves, and enters the two balls, which have too many. */
static void edits_reach_copied_and_entered_instances(void **) {
    Studio studio = patched_workshop();
    Scene *scene = studio.scene;
    copy_instance(scene, LEAF_MATERIAL, vec3(3, 0.2f, -0.5f));
    u32 leaf = (u32)scene->instances.count - 1, ball = add_ball(&studio, matte(0.1f), vec3(-0.5f, 2, 1), 0.6f, 90);
    copy_instance(scene, ball, vec3(1.5f, 0, 0));
    studio_start(&studio, TRACER_BVH);
    Image before = {};
    for (u32 edit = 0; edit < 4; edit++) {
        if (edit == 1) make_patch(&studio, 3);
        if (edit > 1) {
            scene->instances.at[edit == 2 ? leaf : ball].to_world = (Transform){};
            renderer_invalidate(studio.renderer, CHANGED_OBJECTS, 0);
        }
        studio_frames(&studio, 1);
        assert_int_equal(studio.renderer->scene->geometry.is_patched, edit > 0);
        Image edited = studio_read(&studio, LAYER_BEAUTY), fresh = studio_still(&studio, TRACER_EMBREE, 4);
        assert_near(relative_difference(&edited, &fresh), 0, 0.004);
        if (edit) assert_true(relative_difference(&fresh, &before) > 0.008f);
        image_free(&edited);
        image_free(&before);
        before = fresh;
    }
    image_free(&before);
    studio_close(&studio);
}

/* The smaller the waves, the more of their rays are shared among lanes. */
static void sharing_rays_changes_no_pixel(void **) {
    enum { SAMPLES = 4 };
    Studio studio = patched_workshop();
    Image whole = studio_still(&studio, TRACER_BVH, SAMPLES);
    studio.request.samples = 1;
    studio.request.sample_limit = SAMPLES;
    studio_start(&studio, TRACER_BVH);
    u32 *budget = &studio.renderer->device->path_budget, usual = *budget;
    *budget = studio.request.width;
    studio_frames(&studio, SAMPLES);
    *budget = usual;
    Image pieces = studio_read(&studio, LAYER_BEAUTY);
    assert_near(relative_difference(&pieces, &whole), 0, 0);
    image_free(&whole);
    image_free(&pieces);
    studio_close(&studio);
}

/* The bvh tracer builds its tree in a quicker way. The second ball's rings crowd together. */
static void an_added_mesh_is_whole(void **) {
    Studio studio = patched_workshop();
    studio.request.width = studio.request.height = 65;
    studio_start(&studio, TRACER_BVH);
    studio_frames(&studio, 1);
    for (u32 ball = 0; ball < 2; ball++) {
        vec3 center = vec3(10 * f32(ball), 20, 0);
        u32 instance = add_ball(&studio, matte(0), center, 1, 48);
        Mesh *mesh = &studio.scene->meshes.at[studio.scene->instances.at[instance].mesh];
        for (u32 v = 0; ball && v < mesh->vertex_count; v++)
            mesh->positions[v][1] = exp2(30 * (mesh->positions[v][1] - 1)) - 0.5f;
        mesh_update_bounds(mesh);
        renderer_invalidate(studio.renderer, CHANGED_OBJECTS, 0);
        for (u32 side = 0; side < 2; side++) {
            look(&studio, center, center + vec3(side ? 1 : -1, 0, 0), 150);
            studio_frames(&studio, 1);
            assert_true(studio.renderer->scene->geometry.is_patched);
            Image image = studio_read(&studio, LAYER_BEAUTY);
            assert_near(image_mean(&image), 0, 0);
            image_free(&image);
        }
    }
    studio_close(&studio);
}

static void a_finished_still_has_no_patches(void **) {
    enum { SAMPLES = 16 };
    Studio studio = patched_workshop();
    studio_start(&studio, TRACER_EMBREE);
    for (u32 patch = 0; patch <= LAST_PATCH; patch++) {
        make_patch(&studio, patch);
        studio_frames(&studio, 1);
    }
    studio.request.samples = studio.request.sample_limit = SAMPLES;
    renderer_reset(studio.renderer, HISTORY_ACCUMULATION);
    studio_frames(&studio, 1);
    Image edited = studio_read(&studio, LAYER_BEAUTY), fresh = studio_still(&studio, TRACER_EMBREE, SAMPLES);
    assert_near(relative_difference(&edited, &fresh), 0, 0);
    image_free(&edited);
    image_free(&fresh);
    studio_close(&studio);
}

static void adaptive_stills_agree(void **) {
    Studio studio = workshop(1, vec3(0.0f));
    Image expected = studio_still(&studio, TRACER_EMBREE, 256);
    studio.request.adaptive = true;
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++)
        check_agreement(studio_still(&studio, all_tracers[i], 128), &expected);
    image_free(&expected);
    studio_close(&studio);
}

static Image moving_frames(Tracer tracer, RenderMode mode) {
    Studio studio = workshop(1, vec3(0.0f));
    go_interactive(&studio, mode, false);
    studio_start(&studio, tracer);
    for (u32 frame = 0; frame < 6; frame++) {
        studio.settings.camera.yaw += 0.01f;
        studio_frames(&studio, 1);
    }
    Image image = studio_read(&studio, LAYER_BEAUTY);
    studio_close(&studio);
    return image;
}

static void interactive_frames_agree(void **) {
    const RenderMode modes[] = {MODE_RESTIR_GI_DI, MODE_RESTIR_PT, MODE_RTAO};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        Image expected = moving_frames(TRACER_EMBREE, modes[i]);
        for (size_t tracer = 1; tracer < COUNT_OF(all_tracers); tracer++)
            check_agreement(moving_frames(all_tracers[tracer], modes[i]), &expected);
        image_free(&expected);
    }
}

static Image neural_frames(Tracer tracer) {
    const f32 scales[] = {1, 1, 0.5f, 0.5f, 0.75f, 0.75f};
    Studio studio = workshop(1, vec3(0.0f));
    go_interactive(&studio, MODE_RESTIR_GI_DI, false);
    studio.settings.denoise.backend = DENOISER_NEURAL;
    studio.settings.quality.resolution_mode = RESOLUTION_FIXED;
    studio_start(&studio, tracer);
    Image sum = {};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        studio.settings.quality.fixed_render_scale = scales[i];
        studio.settings.camera.yaw += 0.01f;
        studio_frames(&studio, 1);
        add_image(&sum, studio_read(&studio, LAYER_BEAUTY), 1);
    }
    studio_close(&studio);
    return sum;
}

static void neural_frames_agree_as_the_size_changes(void **) {
    Image expected = neural_frames(TRACER_EMBREE);
    check_agreement(neural_frames(TRACER_BVH), &expected);
    image_free(&expected);
}

int main(void) {
    validate_vulkan();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_of_the_validation_layer_ends_the_program),
        cmocka_unit_test(the_language_means_the_same_on_each_device),
        cmocka_unit_test(all_tracers_agree_at_any_scale_and_place),
        cmocka_unit_test(any_hit_tests_are_counted),
        cmocka_unit_test(compiling_is_reported_only_when_it_happens),
        cmocka_unit_test(no_ray_slips_between_triangles),
        cmocka_unit_test(a_large_tree_is_whole),
        cmocka_unit_test(edits_reach_each_tracer),
        cmocka_unit_test(patched_scenes_show_what_fresh_ones_do),
        cmocka_unit_test(every_mesh_can_leave_the_static_batch),
        cmocka_unit_test(edits_reach_copied_and_entered_instances),
        cmocka_unit_test(sharing_rays_changes_no_pixel),
        cmocka_unit_test(an_added_mesh_is_whole),
        cmocka_unit_test(a_finished_still_has_no_patches),
        cmocka_unit_test(adaptive_stills_agree),
        cmocka_unit_test(interactive_frames_agree),
        cmocka_unit_test(neural_frames_agree_as_the_size_changes),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}
