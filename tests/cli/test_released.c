/* What each released version stored must open whole. tests/data/released holds files that its program wrote. */
#include "program.h"

#include "base/memory.h"
#include "session/session.h"

#define LOOK "lookdev render look.lookdevpt.json --device cpu --size 32x24 "

static int copy_samples(void **) {
    expect(0, "cp '%s'/* .", data_path("released/0.1.0"));
    return 0;
}

/* Noise differs between versions; the light does not. */
static void assert_shows_the_look(const char *name) {
    Comparison result = compare_files(name, "look.pfm");
    assert_near(result.mean_ratio, 1, 0.02);
    assert_true(result.rel_mse < 0.02);
}

/* `value` has all that `part` has, at any depth. */
static void assert_holds(const json_t *value, json_t *part) {
    const char *key;
    json_t *inner;
    json_object_foreach(part, key, inner) assert_holds(member(value, key), inner);
    assert_int_equal(json_array_size(value), json_array_size(part));
    for (size_t i = 0; i < json_array_size(part); i++) assert_holds(json_array_get(value, i), json_array_get(part, i));
    assert_true(json_is_object(part) || json_is_array(part) || json_equal(value, part));
}

static void a_project_keeps_every_edit(void **) {
    Error error;
    Session *session = session_create(&error);
    assert_ok(session && session_open(session, (OpenRequest){.path = "look.lookdevpt.json"}, NULL, &error) &&
                  session_act(session, NULL, &error, "save_project_as", "{s:s}", "path", "again.lookdevpt.json") &&
                  session_act(session, NULL, &error, "apply_material_preset", "{s:i, s:s}", "index", 0, "path",
                              "preset.json"),
              &error);
    Warnings warnings = {};
    session_warnings(session, &warnings);
    assert_int_equal(warnings.count, 0);
    json_t *materials = session_call(session, "list_materials", NULL, NULL, &error);
    for (size_t i = 0; i < 2; i++) { /* from the preset, and from the project */
        const json_t *material = json_array_get(member(materials, "materials"), i);
        assert_near(number_at(material, "baseColor.2"), 0.8, 0);
        assert_near(number_at(material, "gltfExtensions.clearcoatFactor"), 1, 0);
    }
    json_decref(materials);
    session_free(session);

    json_t *old = json_read_file("look.lookdevpt.json", NULL, &error),
           *again = json_read_file("again.lookdevpt.json", NULL, &error);
    /* 0.1.0 also wrote four settings that had no effect. */
    static const char *const retired[][2] = {{"lighting", "rayTMin"},
                                             {"pathTracing", "maxBounces"},
                                             {"pathTracing", "samplesPerFrame"},
                                             {"denoise", "dlssEnabledWhenAvailable"}};
    for (size_t i = 0; i < COUNT_OF(retired); i++)
        assert_int_equal(json_object_del(json_object_get(old, retired[i][0]), retired[i][1]), 0);
    assert_int_equal(json_object_set_new(old, "schemaVersion", json_integer(5)), 0);
    assert_holds(again, old);
    json_decref(old);
    json_decref(again);
    expect(0, LOOK "--spp 256 -o now.pfm");
    assert_shows_the_look("now.pfm");
}

static void parts_still_merge(void **) {
    expect_message(0, "part1.exr is from Lookdev 0.1.0", "lookdev merge part0.exr part1.exr -o whole.pfm");
    assert_shows_the_look("whole.pfm");
}

static void a_checkpoint_still_resumes(void **) {
    expect_message(0, "differs in view.materialFocusMode", LOOK "--spp 1 --set view.materialFocusMode=dim -o long.pfm");
    expect_message(0, "differs in the scene's files",
                   LOOK "--spp 1 --environment 1,1,1 --set lighting.environmentEnabled=false -o long.pfm");
    expect_message(0, "long.pfm.checkpoint.exr is from Lookdev 0.1.0",
                   LOOK "--spp 1520 --set quality.textureSizeLimit=16384 -o long.pfm --json");
    assert_int_equal(printed_number("resumedSpp"), 1510);
    assert_shows_the_look("long.pfm");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_project_keeps_every_edit),
        cmocka_unit_test(parts_still_merge),
        cmocka_unit_test(a_checkpoint_still_resumes),
    };
    return cmocka_run_group_tests(tests, copy_samples, NULL);
}
