/* Triplanar textures, flakes, and solids that scatter. */
#include "studio.h"

/* A box with no texture coordinates, which is turned and stretched to 2 units. The image's quarters are 0.1 to 0.4. */
static Studio textured_box(bool moves) {
    Error error;
    Studio studio = studio_open(8, 8);
    Image image;
    assert_ok(image_create(&image, 2, 2, PIXEL_RGBA32F, &error), &error);
    for (u32 i = 0; i < 4; i++) image_set_pixel(&image, i, vec4(vec3(0.1f * f32(i + 1)), 1));
    assert_ok(scene_add_image(studio.scene, "quarters", &image, &error), &error);
    SceneMaterial material = matte(1);
    material.textures[SLOT_BASE_COLOR].image = 0;
    material.textures[SLOT_BASE_COLOR].nearest = true;
    material.triplanar_size = 2;
    add_box(&studio, material, vec3(0), vec3(1));
    SceneInstance *box = &studio.scene->instances.at[0];
    Mesh *mesh = &studio.scene->meshes.at[box->mesh];
    free(mesh->uvs[0]);
    mesh->uvs[0] = NULL;
    box->to_world = transform_compose(vec3(5.3f, 0.4f, 0), vec4(0, 1, 0, 1), vec3(2));
    box->moves = moves;
    studio.settings.view.debug_view = VIEW_BASE_COLOR;
    return studio;
}

/* The object's origin is a corner of four repeats, so the top left of each side shows the image's bottom right. */
static void an_image_stands_upright_on_each_side_of_its_object(void **) {
    for (u32 i = 0; i < 4; i++) {
        Studio studio = textured_box(i % 2);
        for (u32 side = 0; side < 4; side++) {
            vec3 center = vec3(5.3f, 0.4f, 0);
            look(&studio, center + vec3(cos(f32(side) * PI / 2), 0, sin(f32(side) * PI / 2)) * 3, center, 45);
            Image picture = studio_still(&studio, i / 2 ? TRACER_BVH : TRACER_EMBREE, 1);
            for (u32 quarter = 0; quarter < 4; quarter++)
                assert_near(pixel_of(&picture, 1 + quarter % 2 * 5, 1 + quarter / 2 * 5).x, 0.1 * (4 - quarter), 1e-3);
            image_free(&picture);
        }
        studio_close(&studio);
    }
}

static void flakes_cover_their_share_and_white_ones_keep_all_light(void **) {
    Studio studio = studio_open(64, 64);
    SceneMaterial paint = matte(1);
    paint.flake_coverage = 0.3f, paint.flake_size = 0.01f, paint.clearcoat = 1;
    vec3_store(paint.flake_color, vec3(1));
    add_floor(&studio, paint, 10);
    set_environment(&studio, 1);
    look(&studio, vec3(0, 2, -0.5f), vec3(0), 30);
    assert_near(studio_still_mean(&studio, TRACER_EMBREE, 16), 1, 0.01);
    studio.settings.view.debug_view = VIEW_METALLIC;
    assert_near(studio_still_mean(&studio, TRACER_EMBREE, 4), 0.3, 0.015);
    studio_close(&studio);
}

/* A slab of index 1 and of the attenuation distance lets the attenuation colour pass unscattered. If it scatters all
 * that it stops, it vanishes in a furnace. */
static void a_solid_scatters_what_it_does_not_absorb(void **) {
    for (int scatters = 0; scatters < 2; scatters++) {
        Studio studio = studio_open(16, 16);
        SceneMaterial murky = glass(0, true);
        murky.ior = murky.attenuation_distance = 1;
        vec3_store(murky.attenuation_color, vec3(0.5f));
        vec3_store(murky.transmission_scatter, vec3(scatters ? log(2.0f) : 0));
        add_box(&studio, murky, vec3(0), vec3(4, 4, 1));
        set_environment(&studio, 1);
        look(&studio, vec3(0, 0, -9), vec3(0), 2);
        assert_near(studio_still_mean(&studio, TRACER_EMBREE, 64), scatters ? 1 : 0.5, 0.01);
        studio_close(&studio);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_image_stands_upright_on_each_side_of_its_object),
                                       cmocka_unit_test(flakes_cover_their_share_and_white_ones_keep_all_light),
                                       cmocka_unit_test(a_solid_scatters_what_it_does_not_absorb)};
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}
