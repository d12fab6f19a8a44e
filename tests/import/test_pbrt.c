#include "rendering.h"

#include <stdio.h>

#define PBRT TEST_DATA "/pbrt/"
#define TRIANGLE "Shape 'trianglemesh' 'point3 P' [0 0 0 1 0 0 0 1 0] "

static Scene *import_world(const char *world) {
    char text[2000];
    snprintf(text, sizeof text, "WorldBegin %s", world);
    return must_import(sample_file("world.pbrt", text));
}

static const SceneMaterial *material_of(const Scene *scene, size_t instance) {
    return &scene->materials.at[scene->meshes.at[scene->instances.at[instance].mesh].parts.at[0].material];
}

static void the_sample_sets_camera_film_and_media(void **) {
    Scene *scene = must_import(sample_path("sample.pbrt"));
    const Camera *camera = &scene->cameras.at[0].camera;
    assert_true(scene->film_width == 100 && scene->film_height == 200 && scene->max_bounces == 7 && !camera->mirrored);
    assert_near(tan(camera->fov_degrees * M_PI / 360), 2, 1e-5); /* 90 degrees across the shorter side */
    assert_vector(vec3_load(camera->position), 0, 1, -5, 1e-6);
    assert_vector(vec3_load(scene->media.at[scene->camera_medium].scattering), 2, 4, 6, 0);
    const SceneMaterial *mixed = material_of(scene, 0), *part = &scene->materials.at[mixed->mix_materials[1]];
    assert_true(mixed->kind == MATERIAL_MIX && part->conductor && part->outside_medium == scene->camera_medium);
    assert_near(part->emissive[0] * M_PI * (M_PI * (4 - 1)), 5, 0.01); /* the power of a ring */
    assert_true(has_warning(scene, "sample.pbrt:4:1: Sampler is ignored."));
    scene_free(scene);
}

static void transforms_nest_and_objects_share_meshes(void **) {
    Scene *scene =
        import_world("ObjectInstance 'a' AttributeBegin Translate 1 0 0 ObjectBegin 'a' Rotate 90 0 0 1 " TRIANGLE
                     "ObjectEnd AttributeEnd Scale 2 2 2 ObjectInstance 'a'");
    assert_true(scene->meshes.count == 1 && scene->instances.count == 2);
    assert_vector(transform_point(scene->instances.at[1].to_world, vec3(1, 0, 0)), 2, 2, 0, 1e-6);
    scene_free(scene);
}

static void normals_and_orientation_decide_the_front(void **) {
    Scene *scene =
        import_world(TRIANGLE TRIANGLE "'normal N' [0 0 -1 0 0 -1 0 0 -1] Shape 'disk' "
                                       "ReverseOrientation " TRIANGLE TRIANGLE "'normal N' [0 0 -1 0 0 -1 0 0 -1]");
    const f32 fronts[] = {1, -1, 1, -1, 1};
    for (size_t i = 0; i < COUNT_OF(fronts); i++)
        assert_vector(triangle_front(&scene->meshes.at[i], 0), 0, 0, fronts[i], 1e-6);
    scene_free(scene);
}

static void ply_files_of_each_kind_are_read(void **) {
    Scene *scene = import_world(
        "Shape 'plymesh' 'string filename' '.\\TEXT.ply' Shape 'plymesh' 'string filename' 'binary.ply.gz'");
    assert_true(scene->meshes.at[0].triangle_count == 2 && scene->meshes.at[0].uvs[0][0][1] == 1);
    assert_vector(scene->meshes.at[1].bounds.low, -2, 0, 0, 0);
    assert_vector(scene->meshes.at[1].bounds.high, 256, 3, 1, 0);
    scene_free(scene);
}

static void roughness_and_spectra_become_ours(void **) {
    Scene *scene = import_world(
        "Material 'conductor' 'float roughness' 0.0016 'rgb reflectance' [0.5 0.5 0.5] " TRIANGLE
        "Material 'conductor' 'bool remaproughness' false 'float uroughness' 0.04 'float vroughness' 0.28 " TRIANGLE
        "Material 'dielectric' 'spectrum eta' 'glass-BK7' " TRIANGLE
        "Material 'diffusetransmission' 'rgb reflectance' [0.3 0.2 0.1] 'spectrum transmittance' [300 0.5 900 "
        "0.5] " TRIANGLE);
    const SceneMaterial *metal = material_of(scene, 0), *brushed = material_of(scene, 1),
                        *sheet = material_of(scene, 3);
    assert_near(square(metal->roughness), 0.04, 1e-6);
    assert_near(square(metal->conductor_k[0]) / (4 + square(metal->conductor_k[0])), 0.5, 1e-6);
    assert_near(mix(square(brushed->roughness), 1.0f, square(brushed->anisotropy)), 0.28, 1e-6);
    assert_near(brushed->anisotropy_rotation, M_PI / 2, 1e-6);
    assert_near(20 / material_of(scene, 2)->dispersion, 64.17, 0.01);
    assert_vector(vec3_load(sheet->base_color) * (1 - sheet->diffuse_transmission), 0.3f, 0.2f, 0.1f, 1e-5);
    assert_vector(vec3_load(sheet->diffuse_transmission_color) * sheet->diffuse_transmission, 0.5f, 0.5f, 0.5f, 1e-4);
    scene_free(scene);
}

static void lights_have_their_power_and_colour(void **) {
    Scene *scene = import_world(
        "LightSource 'point' 'blackbody I' 2856 'float power' 100 LightSource 'distant' 'point3 from' [0 2 0] "
        "'point3 to' [0 0 0] AreaLightSource 'diffuse' 'rgb L' [1 2 4] Scale 2 2 2 Shape 'sphere' 'float radius' 3");
    const SceneLight *lights = scene->lights.at;
    /* The CIE's illuminant A is a black body at 2856 K. */
    assert_vector(vec3_load(lights[0].color) * lights[0].intensity * (4 * PI / 100), 1.845f, 0.826f, 0.233f, 0.02);
    assert_vector(vec3_load(lights[1].direction), 0, -1, 0, 0);
    assert_true(lights[2].type == LIGHT_SPHERE && lights[2].radius == 6 && lights[2].intensity == 4 &&
                !scene->instances.count);
    scene_free(scene);
}

static void an_equal_area_sky_keeps_its_directions(void **) {
    Scene *scene = import_world("LightSource 'infinite' 'rgb L' [1 1 1] Rotate 90 0 1 0 LightSource 'infinite' 'string "
                                "filename' 'sky.pfm' 'float scale' 2");
    const Image *sky = &scene->environment;
    for (int i = 0; i < 8; i++) {
        vec3 way = normalize(vec3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
        u32 x = u32((atan2(way.x, way.z) / (2 * PI) + 0.5f) * f32(sky->width)),
            y = u32(acos(way.y) / PI * f32(sky->height));
        vec3 seen = ((const vec4 *)sky->pixels)[y * sky->width + x].xyz; /* the light's +X is the world's -Z */
        assert_vector(seen, way.z < 0 ? 3 : 1, way.y > 0 ? 3 : 1, way.x > 0 ? 3 : 1, 0.01);
    }
    scene_free(scene);
}

/* The nearest texel of a baked colour at pbrt's (u, v). */
static vec3 baked_color(const Scene *scene, size_t instance, f32 u, f32 v) {
    const TextureBinding *binding = &material_of(scene, instance)->textures[SLOT_BASE_COLOR];
    const Image *image = &scene->images.at[binding->image].image;
    vec2 point =
        fract(vec2(u * binding->scale[0] + binding->offset[0], (1 - v) * binding->scale[1] + binding->offset[1]));
    return ((const vec4 *)
                image->pixels)[u32(point.y * f32(image->height)) * image->width + u32(point.x * f32(image->width))]
        .xyz;
}

static void textures_are_folded_or_baked(void **) {
    Scene *scene = import_world("Texture 'map' 'spectrum' 'imagemap' 'string filename' 'colour.png' "
                                "Texture 'dim' 'spectrum' 'scale' 'texture tex' 'map' 'float scale' 0.25 "
                                "Texture 'squares' 'spectrum' 'checkerboard' 'rgb tex1' [1 0 0] 'rgb tex2' [0 0 1] "
                                "'float uscale' 4 'float vscale' 3 "
                                "Texture 'pale' 'spectrum' 'mix' 'texture tex1' 'map' 'float amount' 0.25 "
                                "Material 'diffuse' 'texture reflectance' 'dim' " TRIANGLE
                                "Material 'diffuse' 'texture reflectance' 'squares' " TRIANGLE
                                "Material 'diffuse' 'texture reflectance' 'pale' " TRIANGLE);
    assert_true(material_of(scene, 0)->base_color[0] == 0.25f &&
                material_of(scene, 0)->textures[SLOT_BASE_COLOR].image == 0);
    assert_vector(baked_color(scene, 1, 0.1f, 0.1f), 1, 0, 0, 0);
    assert_vector(baked_color(scene, 1, 0.1f, 0.4f), 0, 0, 1, 0);
    assert_vector(baked_color(scene, 1, 0.3f, 0.4f), 1, 0, 0, 0);
    assert_vector(baked_color(scene, 2, 0.25f, 0.75f), 1, 0.25f, 0.25f, 1e-6); /* the image's top left is red */
    scene_free(scene);
}

static void an_area_light_of_alpha_0_is_only_invisible(void **) {
    assert_near(shot_mean((Shot){.path = PBRT "alpha1.pbrt", .samples = 64}).x,
                shot_mean((Shot){.path = PBRT "alpha0.pbrt", .samples = 64}).x, 0.005);
    Scene *plain = must_import(PBRT "alpha0.pbrt"), *hidden = must_import(PBRT "alpha1.pbrt");
    const SceneMaterial *light = material_of(hidden, 1);
    assert_true(light->invisible && light->alpha_mode == ALPHA_OPAQUE && light->emissive[0] == 10);
    assert_false(material_of(plain, 1)->invisible || material_of(hidden, 0)->invisible);
    scene_free(plain);
    scene_free(hidden);
}

static void the_film_and_the_shutter_scale_the_picture(void **) {
    assert_near(shot_mean((Shot){.path = PBRT "iso.pbrt"}).x, 4, 1e-3);
    const char *path = sample_file("shutter.pbrt", "Camera 'perspective' 'float shutteropen' 0.25 'float shutterclose' "
                                                   "0.75 WorldBegin LightSource 'infinite'");
    assert_near(shot_mean((Shot){.path = path}).x, 0.5, 1e-3);
}

static void each_triangle_and_patch_has_the_whole_power(void **) {
    assert_near(shot_mean((Shot){.path = PBRT "power.pbrt"}).x, 2, 1e-3);
    Scene *scene = import_world(
        "AreaLightSource 'diffuse' 'float power' 3.141593 "
        "Shape 'trianglemesh' 'point3 P' [0 0 0 1 0 0 0 4 0 0 -1 0] 'integer indices' [0 1 2 0 3 1] "
        "Shape 'bilinearmesh' 'point3 P' [0 0 0 2 0 0 0 2 0 2 2 0] "
        "AreaLightSource 'diffuse' 'float power' 3.141593 'string filename' '" PBRT "../images/crop.exr' " TRIANGLE);
    const Mesh *mesh = &scene->meshes.at[0];
    assert_int_equal(mesh->parts.count, 2);
    for (size_t i = 0; i < 2; i++) {
        bool large = mesh->triangles[mesh->parts.at[i].first_triangle][2] == 2;
        assert_near(scene->materials.at[mesh->parts.at[i].material].emissive[0], large ? 0.5 : 2, 1e-5);
    }
    assert_near(material_of(scene, 1)->emissive[0], 0.25, 1e-5);
    assert_near(material_of(scene, 2)->emissive[0], 4, 1e-3); /* half of its image is black */
    scene_free(scene);
}

static void a_textured_mesh_without_uvs_gets_pbrts(void **) {
    Scene *scene = must_import(PBRT "nouv.pbrt"), *plain = import_world(TRIANGLE);
    const Mesh *mesh = &scene->meshes.at[0];
    const vec2 expected[] = {{0, 0}, {1, 0}, {1, 1}};
    for (size_t i = 0; i < 6; i++) {
        const f32 *uv = mesh->uvs[0][mesh->triangles[i / 3][i % 3]];
        assert_near(length(vec2(uv[0], 1 - uv[1]) - expected[i % 3]), 0, 0);
    }
    assert_null(plain->meshes.at[0].uvs[0]);
    assert_near(shot_mean((Shot){.path = PBRT "nouv.pbrt", .samples = 4, .view = "base_color"}).x, 0.5, 0.06);
    scene_free(scene);
    scene_free(plain);
}

static void colours_and_scales_keep_their_values(void **) {
    Scene *scene =
        import_world("Texture 'grey' 'spectrum' 'imagemap' 'string filename' '" PBRT "../images/acescg.exr' "
                     "'float scale' 1.5 Material 'diffuse' 'texture reflectance' 'grey' " TRIANGLE
                     "Texture 'map' 'spectrum' 'imagemap' 'string filename' 'colour.png' "
                     "Material 'diffuse' 'texture reflectance' 'map' " TRIANGLE "'float alpha' 0.5 "
                     "ColorSpace 'rec2020' Material 'diffuse' 'rgb reflectance' [.6274 .0691 .0164] " TRIANGLE);
    assert_near(baked_color(scene, 0, 0.5f, 0.5f).x * material_of(scene, 0)->base_color[0], 1.5 * 0.55, 0.01);
    assert_true(image_is_opaque(&scene->images.at[material_of(scene, 1)->textures[SLOT_BASE_COLOR].image].image));
    assert_vector(vec3_load(material_of(scene, 2)->base_color), 1, 0, 0, 1e-3); /* by ITU-R BT.2087 */
    scene_free(scene);
}

static void a_texture_that_is_baked_smaller_is_named(void **) {
    Scene *scene = import_world("Texture 'a' 'spectrum' 'imagemap' 'string filename' '" PBRT "../gltf/stripes8k.png' "
                                "Texture 'c' 'spectrum' 'scale' 'texture tex' 'a' 'float scale' 0.5 "
                                "Texture 'b' 'spectrum' 'mix' 'texture tex1' 'a' 'texture tex2' 'c' "
                                "Material 'diffuse' 'texture reflectance' 'b' " TRIANGLE);
    assert_warning(scene, "baked texture: It is reduced to 4096 pixels");
    scene_free(scene);
}

static void what_is_passed_over_is_named(void **) {
    Scene *scene = must_import(sample_file(
        "passed.pbrt", "Option 'bool disablepixeljitter' true Film 'gbuffer' 'float whitebalance' 5000 "
                       "Camera 'perspective' 'float screenwindow' [-1 1 -1 1] Integrator 'path' 'integer maxdepth' 0 "
                       "WorldBegin Attribute 'shape' 'float edgelength' 1 'float radius' 2 Shape 'disk' "
                       "ActiveTransform StartTime "
                       "Texture 't' 'float' 'imagemap' 'string filename' 'colour.png' 'string encoding' 'log'"));
    const char *const names[] = {"disablepixeljitter", "gbuffer",    "whitebalance", "screenwindow",
                                 "maxdepth",           "edgelength", "Motion blur",  "\"log\""};
    for (size_t i = 0; i < COUNT_OF(names); i++) assert_warning(scene, names[i]);
    assert_false(has_warning(scene, "radius"));
    scene_free(scene);
}

static void marks_and_line_ends_change_nothing(void **) {
    Scene *scene = must_import(
        sample_file("Saved é.PBRT", "\xef\xbb\xbf# old\rWorldBegin\r\n\tShape 'disk'#\r\n'float radius'[+.5]"));
    assert_vector(scene_bounds(scene).high, 0.5f, 0.5f, 0, 1e-6);
    scene_free(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_sets_camera_film_and_media),
        cmocka_unit_test(transforms_nest_and_objects_share_meshes),
        cmocka_unit_test(normals_and_orientation_decide_the_front),
        cmocka_unit_test(ply_files_of_each_kind_are_read),
        cmocka_unit_test(roughness_and_spectra_become_ours),
        cmocka_unit_test(lights_have_their_power_and_colour),
        cmocka_unit_test(an_equal_area_sky_keeps_its_directions),
        cmocka_unit_test(textures_are_folded_or_baked),
        cmocka_unit_test(an_area_light_of_alpha_0_is_only_invisible),
        cmocka_unit_test(the_film_and_the_shutter_scale_the_picture),
        cmocka_unit_test(each_triangle_and_patch_has_the_whole_power),
        cmocka_unit_test(a_textured_mesh_without_uvs_gets_pbrts),
        cmocka_unit_test(colours_and_scales_keep_their_values),
        cmocka_unit_test(a_texture_that_is_baked_smaller_is_named),
        cmocka_unit_test(what_is_passed_over_is_named),
        cmocka_unit_test(marks_and_line_ends_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
