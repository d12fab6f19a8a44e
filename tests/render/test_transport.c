/* Light through glass and layers, against closed forms, on every tracer. */
#include "studio.h"

#include <string.h>

static Error error;

/* With things that give it every scene feature but no light, so that the cases share their pipelines. */
static Studio open_studio(u32 side) {
    Studio studio = studio_open(side, side);
    SceneMaterial unused = glass(0.5f, true);
    unused.iridescence = 1;
    unused.alpha_mode = ALPHA_MASK;
    u32 speck = add_quad(&studio, unused, vec3(0, -30, 0), vec3(1e-3f, 0, 0), vec3(0, 1e-3f, 0));
    studio.scene->instances.at[speck].moves = true;
    add_light(&studio, (SceneLight){.type = LIGHT_POINT, .position = {0, -31, 0}, .intensity = 1e-6f});
    return studio;
}

/* It looks along +Z at the unit square round the origin. */
static Studio head_on(u32 side) {
    Studio studio = open_studio(side);
    look(&studio, vec3(0, 0, -9), vec3(0.0f), 45);
    studio.settings.camera.orthographic_height = 1;
    return studio;
}

static u32 add_wall(Studio *studio, SceneMaterial material, f32 z) {
    return add_quad(studio, material, vec3(0, 0, z), vec3(0, 40, 0), vec3(40, 0, 0));
}

static void check_mean(Studio *studio, u32 samples, double expected, double tolerance) {
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        f32 mean = studio_still_mean(studio, all_tracers[i], samples);
        if (!(fabs(mean - expected) <= tolerance))
            fail_msg("%s: %.4f, not %.4f", tracer_name(all_tracers[i]), mean, expected);
    }
    studio_close(studio);
}

static void add_slab(Studio *studio, f32 ior, u32 priority, f32 center, f32 thickness) {
    SceneMaterial material = glass(0, true);
    material.ior = ior;
    material.priority = priority;
    f32 width = 20 + thickness;
    add_box(studio, material, vec3(0, 0, center), vec3(width, width, thickness));
}

/* Stokes' pile of plates: what crosses these indices in turn at normal incidence, with all inner reflections. */
static double pile_transmittance(const double *iors, size_t count) {
    double odds = 0;
    for (size_t i = 1; i < count; i++)
        odds += (iors[i] - iors[i - 1]) * (iors[i] - iors[i - 1]) / (4 * iors[i] * iors[i - 1]);
    return 1 / (1 + odds);
}

static void ice_lies_in_water_in_a_glass(void **) {
    Studio studio = head_on(16);
    add_wall(&studio, glowing(1), 8);
    add_slab(&studio, 1.5f, 0, 0, 3);
    add_slab(&studio, 1.33f, 0, 0, 2);
    add_slab(&studio, 1.31f, 0, 0, 1);
    check_mean(&studio, 128, pile_transmittance((double[]){1, 1.5, 1.33, 1.31, 1.33, 1.5, 1}, 7), 0.003);
}

static void where_solids_overlap_the_higher_priority_fills_the_space(void **) {
    Studio studio = head_on(16);
    add_wall(&studio, glowing(1), 8);
    add_slab(&studio, 1.2f, 1, 0, 3);
    add_slab(&studio, 2.4f, 0, 0, 1);
    check_mean(&studio, 128, pile_transmittance((double[]){1, 1.2, 1}, 3), 0.003);
}

static void coarse_glass_has_no_dark_rim(void **) {
    Studio studio = open_studio(24);
    set_environment(&studio, 1);
    add_ball(&studio, glass(0, true), vec3(0.0f), 1, 6);
    look(&studio, vec3(0, 0.7f, -3), vec3(0.0f), 42);
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        Image image = studio_still(&studio, all_tracers[i], 64);
        for (u32 pixel = 0; pixel < 24 * 24; pixel++) assert_near(pixel_of(&image, pixel % 24, pixel / 24).x, 1, 0.1);
        assert_near(image_mean(&image), 1, 0.002);
        image_free(&image);
    }
    studio_close(&studio);
}

static void strong_specular_on_white_gains_nothing(void **) {
    SceneMaterial material = matte(1);
    material.specular = 2;
    material.ior = 2.42f;
    material.roughness = 0.3f;
    vec3_store(material.specular_color, vec3(3.0f));
    Studio studio = head_on(12);
    set_environment(&studio, 1);
    add_ball(&studio, material, vec3(0.0f), 0.6f, 32);
    check_mean(&studio, 128, 1, 0.01);
}

static void the_sun_shines_through_thin_and_solid_panes(void **) {
    for (u32 solid = 0; solid < 2; solid++) {
        Studio studio = open_studio(16);
        add_floor(&studio, matte(0.5f), 0.01f); /* too small for the pane to send its light back */
        if (solid)
            add_box(&studio, glass(0, true), vec3(0, 2, 0), vec3(1, 0.01f, 1));
        else
            add_quad(&studio, glass(0, false), vec3(0, 2, 0), vec3(0, 0, 1), vec3(1, 0, 0));
        add_light(&studio, (SceneLight){.type = LIGHT_DIRECTIONAL, .direction = {0, -1, 0}, .intensity = 2 * PI});
        look(&studio, vec3(0, 1, -1), vec3(0.0f), 0.1f);
        check_mean(&studio, 64, 0.96 / 1.04, 0.005);
    }
}

static void a_point_light_shines_through_a_solid_pane(void **) {
    Studio studio = open_studio(16);
    add_floor(&studio, matte(0.5f), 0.01f);
    add_box(&studio, glass(0, true), vec3(0, 1.5f, 0), vec3(1, 0.01f, 1));
    add_light(&studio, (SceneLight){.type = LIGHT_POINT, .position = {0, 2, 0}, .intensity = 8 * PI});
    look(&studio, vec3(0, 1, -1), vec3(0.0f), 0.1f);
    check_mean(&studio, 64, 0.96 / 1.04, 0.005);
}

static void a_coat_dims_the_emission_under_it(void **) {
    SceneMaterial material = glowing(1);
    material.clearcoat = 1;
    Studio studio = head_on(4);
    add_wall(&studio, material, 0);
    check_mean(&studio, 16, 0.96, 0.001);
}

/* KHR_materials_ior gives an index of 0 a Fresnel term of 1, and KHR_materials_specular clamps F0 before it scales. */
static void specular_weights_follow_gltf(void **) {
    for (u32 tinted = 0; tinted < 2; tinted++) {
        SceneMaterial material = matte(0);
        material.roughness = 0;
        material.specular = 0.5f;
        material.ior = tinted ? 1.5f : 0;
        vec3_store(material.specular_color, vec3(tinted ? 50.0f : 1.0f));
        Studio studio = head_on(4);
        set_environment(&studio, 1);
        add_wall(&studio, material, 0);
        check_mean(&studio, 16, 0.5, 0.003);
    }
}

static void a_mix_is_the_mean_of_its_materials(void **) {
    Studio studio = head_on(16);
    set_environment(&studio, 1);
    SceneMaterial mixed = material_default();
    mixed.kind = MATERIAL_MIX;
    mixed.mix_materials[0] = add_material(&studio, matte(0.2f));
    mixed.mix_materials[1] = add_material(&studio, metal(1, 0));
    mixed.mix_amount = 0.25f;
    add_wall(&studio, mixed, 0);
    check_mean(&studio, 64, 0.75 * 0.2 + 0.25, 0.01);
}

typedef vec4 TexelAt(f32 u);

/* Texel (x, y) of 64 x 64 is `texel` of its centre's u. */
static u32 add_ramp(Studio *studio, TexelAt *texel) {
    Image image;
    assert_ok(image_create(&image, 64, 64, PIXEL_RGBA32F, &error), &error);
    for (u32 i = 0; i < 64 * 64; i++) ((vec4 *)image.pixels)[i] = texel(((f32)(i % 64) + 0.5f) / 64);
    assert_ok(scene_add_image(studio->scene, "ramp", &image, &error), &error);
    return (u32)studio->scene->images.count - 1;
}

static vec4 tilted_normal(f32) { return vec4(0.8f, 0.5f, 0.9f, 1); }
static vec4 rising_height(f32 u) { return vec4(u); }
static vec4 stripes(f32 u) { return vec4(vec3(fract(4 * u) < 0.5f), 1.0f); }

/* The normal tilts by (0.6, 0.8) towards u for the normal map, and as far away from u for a slope of 0.75. */
static void normal_and_bump_maps_turn_the_cosine(void **) {
    for (u32 bumps = 0; bumps < 2; bumps++) {
        Studio studio = head_on(4);
        SceneMaterial material = matte(1);
        material.textures[bumps ? SLOT_BUMP : SLOT_NORMAL].image =
            add_ramp(&studio, bumps ? rising_height : tilted_normal);
        studio.settings.path_tracing.bounce_limit = 1;
        material.bump_scale = 0.75f * 40;
        add_wall(&studio, material, 0); /* its u runs along +Y */
        assert_ok(mesh_make_tangents(&studio.scene->meshes.at[1], studio.scene->materials.at, NULL, &error), &error);
        add_light(&studio, (SceneLight){.type = LIGHT_DIRECTIONAL, .direction = {0, -0.28f, 0.96f}, .intensity = PI});
        check_mean(&studio, 4, 0.8 * 0.96 + (bumps ? -0.6 : 0.6) * 0.28, 0.005);
    }
}

static void each_uv_set_has_its_own_footprint(void **) {
    Studio studio = open_studio(32);
    SceneMaterial material = matte(1);
    material.kind = MATERIAL_UNLIT;
    material.textures[SLOT_BASE_COLOR].image = add_ramp(&studio, stripes);
    material.textures[SLOT_BASE_COLOR].uv_set = 1;
    Mesh quad, mesh;
    u32 index = add_material(&studio, material);
    assert_ok(shape_quad(&quad, index, &error) && mesh_create(&mesh, 4, 2, MESH_UV0 | MESH_UV1, index, &error), &error);
    memcpy(mesh.positions, quad.positions, 4 * sizeof *mesh.positions);
    memcpy(mesh.uvs[1], quad.uvs[0], 4 * sizeof *mesh.uvs[1]);
    for (u32 i = 0; i < 8; i++) mesh.uvs[0][i / 2][i % 2] = 64 * quad.uvs[0][i / 2][i % 2];
    memcpy(mesh.triangles, quad.triangles, 2 * sizeof *mesh.triangles);
    mesh_free(&quad);
    mesh_update_bounds(&mesh);
    assert_ok(scene_add_object(studio.scene, NULL, &mesh, transform_identity(), &error), &error);
    look(&studio, vec3(0, 0, 0.5f), vec3(0.0f), 90);
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        Image image = studio_still(&studio, all_tracers[i], 4);
        assert_near(abs(pixel_of(&image, 9, 16).x - pixel_of(&image, 13, 16).x), 1, 0.01);
        image_free(&image);
    }
    studio_close(&studio);
}

/* Squares of side 0.5 cover the same part of the picture at any depth, and only those between the planes show. */
static void an_orthographic_camera_has_no_perspective_and_clips(void **) {
    Studio studio = head_on(8);
    for (u32 i = 0; i < 4; i++) {
        u32 square = add_quad(&studio, glowing((f32)(1u << i)),
                              vec3(i & 1 ? 0.25f : -0.25f, i & 2 ? 0.25f : -0.25f, 10.0f * (f32)i), vec3(0, 0.5f, 0),
                              vec3(0.5f, 0, 0));
        studio.scene->instances.at[square].moves = true; /* which leaves the static batch empty */
    }
    studio.settings.camera.orthographic_height = 0.9f;
    studio.settings.camera.near_clip = 10;
    studio.settings.camera.far_clip = 30;
    check_mean(&studio, 4, (2.0 + 4.0) / 4, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ice_lies_in_water_in_a_glass),
        cmocka_unit_test(where_solids_overlap_the_higher_priority_fills_the_space),
        cmocka_unit_test(coarse_glass_has_no_dark_rim),
        cmocka_unit_test(strong_specular_on_white_gains_nothing),
        cmocka_unit_test(the_sun_shines_through_thin_and_solid_panes),
        cmocka_unit_test(a_point_light_shines_through_a_solid_pane),
        cmocka_unit_test(a_coat_dims_the_emission_under_it),
        cmocka_unit_test(specular_weights_follow_gltf),
        cmocka_unit_test(a_mix_is_the_mean_of_its_materials),
        cmocka_unit_test(normal_and_bump_maps_turn_the_cosine),
        cmocka_unit_test(each_uv_set_has_its_own_footprint),
        cmocka_unit_test(an_orthographic_camera_has_no_perspective_and_clips),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}
