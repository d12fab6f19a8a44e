#include "scenes.h"

#include "base/folders.h"

#include <stdio.h>

#define DOCUMENT(body) "<?xml version='1.0'?><materialx version='1.39'>" body "</materialx>"
#define INPUT(name, type, value) "<input name='" name "' type='" type "' value='" value "'/>"
#define LINK(name, node) "<input name='" name "' nodename='" node "'/>"
#define NODE(category, name, type, inputs) "<" category " name='" name "' type='" type "'>" inputs "</" category ">"
#define SURFACE(model, inputs) NODE(model, "look", "surfaceshader", inputs)
#define IMAGE(name, type, file, inputs) NODE("image", name, type, INPUT("file", "filename", file) inputs)

static Scene *import_document(const char *text) {
    Error error;
    Scene *scene = import_materials(sample_file("case.mtlx", text), (ImportOptions){}, &error);
    assert_ok(scene, &error);
    return scene;
}

static void write_pixel(const char *name, vec4 codes) {
    Error error;
    Image image;
    assert_ok(image_create(&image, 1, 1, PIXEL_RGBA8, &error), &error);
    image_set_pixel(&image, 0, codes / 255);
    assert_ok(image_write(sample_path(name), &image, &error), &error);
    image_free(&image);
}

static void open_pbr_maps_onto_the_layers(void **) {
    Scene *scene = import_document(DOCUMENT(
        SURFACE("open_pbr_surface",
                INPUT("transmission_weight", "float", "1") INPUT("transmission_depth", "float", "2")
                    INPUT("transmission_color", "color3", "0.2, 0.4, 0.6") INPUT("thin_film_thickness", "float", "0.3")
                        INPUT("transmission_dispersion_scale", "float", "1")
                            INPUT("transmission_dispersion_abbe_number", "float", "40"))));
    const SceneMaterial *glass = scene->materials.at;
    assert_vector(vec3_load(glass->base_color), 1, 1, 1, 0);
    assert_vector(vec3_load(glass->attenuation_color), 0.2f, 0.4f, 0.6f, 1e-6);
    assert_vector(vec3(glass->attenuation_distance, glass->dispersion, glass->iridescence_thickness[1]), 2, 0.5f, 300,
                  1e-3);
    assert_true(glass->thickness > 0 && !scene->warnings.count);
    scene_free(scene);
}

static void gltf_keeps_its_own_values(void **) {
    Scene *scene = import_document(
        DOCUMENT(SURFACE("gltf_pbr", INPUT("roughness", "float", "0.4") INPUT("anisotropy_strength", "float", "0.6")
                                         INPUT("alpha", "float", "0.7") INPUT("alpha_mode", "integer", "1")
                                             INPUT("alpha_cutoff", "float", "0.25"))));
    const SceneMaterial *material = scene->materials.at;
    assert_vector(vec3(material->roughness, material->anisotropy, material->metallic), 0.4f, 0.6f, 1, 1e-5);
    assert_true(material->alpha_mode == ALPHA_MASK && material->alpha_cutoff == 0.25f &&
                material->base_color[3] == 0.7f);
    scene_free(scene);
}

static void subsurface_scattering_is_a_walk_or_a_thin_wall(void **) {
    Scene *scene = import_document(DOCUMENT(
        SURFACE("standard_surface",
                INPUT("subsurface", "float", "0.5") INPUT("subsurface_color", "color3", "1, 0.5, 0")
                    INPUT("subsurface_radius", "color3", "3, 2, 1") INPUT("subsurface_scale", "float", "0.002"))));
    const SceneMaterial *material = scene->materials.at;
    assert_vector(vec3_load(material->subsurface_color) * material->subsurface, 0.5f, 0.25f, 0, 1e-6);
    assert_vector(vec3_load(material->subsurface_radius_scale) * material->subsurface_radius, 0.006f, 0.004f, 0.002f,
                  1e-8);
    scene_free(scene);

    /* The specification: a wall reflects C (1 - g) / 2 and transmits C (1 + g) / 2. */
    scene = import_document(DOCUMENT(SURFACE(
        "open_pbr_surface",
        INPUT("subsurface_weight", "float", "1") INPUT("subsurface_color", "color3", "0.6, 0.6, 0.6")
            INPUT("subsurface_scatter_anisotropy", "float", "0.5") INPUT("geometry_thin_walled", "boolean", "true"))));
    material = scene->materials.at;
    assert_vector(vec3(material->base_color[0] * (1 - material->diffuse_transmission),
                       material->diffuse_transmission_color[0] * material->diffuse_transmission, material->subsurface),
                  0.15f, 0.45f, 0, 1e-6);
    scene_free(scene);
}

static void what_the_layers_cannot_hold_is_named(void **) {
    Scene *scene = import_document(DOCUMENT(NODE("fractal3d", "grain", "float", "") SURFACE(
        "standard_surface", INPUT("base_color", "color3", "1, 0.5, 0") LINK("specular_roughness", "grain")
                                INPUT("glitter", "float", "1"))));
    assert_vector(vec3_load(scene->materials.at[0].base_color), 1, 0.5f, 0, 1e-6);
    assert_near(scene->materials.at[0].roughness, 0.2, 1e-6);
    assert_warnings(scene, (const char *[]){"grain, a \"fractal3d\"", "glitter"}, 2);
    scene_free(scene);
}

/* The first column of the published matrix from ACEScg to linear sRGB is 1.7051, -0.1303, -0.0240. */
static void colours_are_converted_from_their_space(void **) {
    Scene *scene = import_document("<materialx version='1.39' colorspace='acescg'>" SURFACE(
        "open_pbr_surface", INPUT("base_color", "color3", "0.6, 0.5, 0.5")) "</materialx>");
    assert_vector(vec3_load(scene->materials.at[0].base_color), 0.67051f, 0.48697f, 0.4976f, 1e-4);
    scene_free(scene);
}

static void an_image_is_baked_only_if_it_must_be(void **) {
    write_pixel("grey.1001.png", vec4(51, 102, 153, 255));
    write_pixel("grey.1012.png", vec4(255));
    Scene *scene = import_document(DOCUMENT(
        NODE("place2d", "place", "vector2", INPUT("scale", "vector2", "0.5, 0.25"))
            IMAGE("placed", "vector3", "grey.1001.png", LINK("texcoord", "place")) NODE(
                "extract", "green", "float", LINK("in", "placed") INPUT("index", "integer", "1"))
                NODE("multiply", "half", "float", LINK("in1", "green") INPUT("in2", "float", "0.5")) IMAGE(
                    "tiles", "float", "grey.<UDIM>.png", "") NODE("invert", "rest", "float", LINK("in", "tiles"))
                    SURFACE("open_pbr_surface", LINK("specular_roughness", "half") LINK("base_metalness", "rest"))));
    const SceneMaterial *material = scene->materials.at;
    TextureBinding roughness = material->textures[SLOT_ROUGHNESS];
    assert_true(!scene->images.at[roughness.image].embedded && roughness.channel == 1 && material->roughness == 0.5f);
    assert_vector(vec3(roughness.scale[0], roughness.scale[1], roughness.offset[1]), 2, 4, -3, 1e-6);
    const SceneImage *baked = &scene->images.at[material->textures[SLOT_METALLIC].image];
    assert_true(baked->tile == 1001 && baked->other_tiles.count == 1 && baked->other_tiles.at[0].number == 1012);
    assert_near(image_pixel(&baked->image, 0).x, 0.8, 1e-6);
    assert_near(image_pixel(&baked->other_tiles.at[0].image, 0).x, 0, 1e-6);
    scene_free(scene);
}

static void a_document_may_define_nodes(void **) {
    Scene *scene = import_document(DOCUMENT("<nodedef name='ND_twice' node='twice'>" INPUT(
        "x", "float", "0.1") "<output name='out' type='float'/></nodedef>"
                             "<nodegraph name='NG' nodedef='ND_twice'>" NODE(
                                 "add", "sum", "float",
                                 "<input name='in1' interfacename='x'/><input name='in2' "
                                 "interfacename='x'/>") "<output name='out' type='float' "
                                                        "nodename='sum'/></nodegraph>" NODE("twice", "a", "float", "")
                                                            NODE("twice", "b", "float", LINK("x", "a")) SURFACE(
                                                                "open_pbr_surface", LINK("specular_roughness", "b"))));
    assert_near(scene->materials.at[0].roughness, 0.4, 1e-6);
    scene_free(scene);
}

static void bad_documents_are_refused(void **) {
    const struct {
        const char *text, *words;
        ErrorId id;
    } cases[] = {
        {"<!DOCTYPE materialx [<!ENTITY a 'aaaa'><!ENTITY b '&a;&a;&a;'>]><materialx name='&b;'/>", "entities",
         ERROR_UNSUPPORTED},
        {DOCUMENT(NODE("dot", "a", "float", LINK("in", "a")) SURFACE("gltf_pbr", LINK("roughness", "a"))), "cycle",
         ERROR_LIMIT},
        {DOCUMENT("\n" SURFACE("gltf_pbr", LINK("roughness", "gone"))), "case.mtlx:2: There is no node \"gone\"",
         ERROR_FORMAT},
        {DOCUMENT(SURFACE("gltf_pbr", INPUT("roughness", "float", "rough"))), "in place of a number", ERROR_FORMAT},
        {"<materialx><a></materialx>", "damaged", ERROR_FORMAT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_null(import_materials(sample_file("case.mtlx", cases[i].text), (ImportOptions){}, &error));
        assert_error(&error, cases[i].id, cases[i].words);
    }
}

static size_t read_folder(const char *folder) {
    Error error;
    FolderListing listing = {};
    size_t count = 0;
    assert_ok(folder_list(folder, &listing, &error), &error);
    for (size_t i = 0; i < listing.count; i++) {
        char path[1024];
        snprintf(path, sizeof path, "%s/%s", folder, listing.at[i].name);
        if (listing.at[i].is_folder) count += read_folder(path);
        if (!path_has_suffix(path, ".mtlx")) continue;
        Scene *scene = import_materials(path, (ImportOptions){}, &error);
        assert_ok(scene, &error);
        scene_free(scene);
        count++;
    }
    folder_listing_free(&listing);
    return count;
}

static void the_published_examples_are_read(void **) { assert_true(read_folder(corpus_path("materialx")) >= 79); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_pbr_maps_onto_the_layers),
        cmocka_unit_test(gltf_keeps_its_own_values),
        cmocka_unit_test(subsurface_scattering_is_a_walk_or_a_thin_wall),
        cmocka_unit_test(what_the_layers_cannot_hold_is_named),
        cmocka_unit_test(colours_are_converted_from_their_space),
        cmocka_unit_test(an_image_is_baked_only_if_it_must_be),
        cmocka_unit_test(a_document_may_define_nodes),
        cmocka_unit_test(bad_documents_are_refused),
        cmocka_unit_test(the_published_examples_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
