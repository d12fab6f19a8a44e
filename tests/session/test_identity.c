/* An edit stays with its own material or instance when the scene is exported again, or else with none. */
#include "session/fixture.h"

#include <string.h>

/* A quad with a mesh and a material of its own. */
typedef struct {
    double x, red, size;
} Quad;

static const char *shared_name; /* of every node and material; NULL for none */

static json_t *named(json_t *object) {
    return shared_name ? json_with(object, "name", json_string(shared_name)) : object;
}

static void export_quads(const Quad *quads, int count) {
    json_t *nodes = json_array(), *meshes = json_array(), *materials = json_array(), *roots = json_array();
    for (int i = 0; i < count; i++) {
        double size = quads[i].size;
        nodes = json_plus(nodes, named(parse_loosely("{'mesh': %d, 'translation': [%g, 0, 0], 'scale': [%g, %g, 1]}", i,
                                                     quads[i].x, size, size)));
        meshes =
            json_plus(meshes, parse_loosely("{'primitives': [{'attributes': {'POSITION': 0}, 'material': %d}]}", i));
        materials = json_plus(
            materials,
            named(parse_loosely("{'pbrMetallicRoughness': {'baseColorFactor': [%g, 0, 0, 1]}}", quads[i].red)));
        roots = json_plus(roots, json_integer(i));
    }
    json_t *scene = json_merged(
        parse_loosely("{'asset': {'version': '2.0'}, 'buffers': [{'uri': 'studio.bin', 'byteLength': 72}],"
                      "'bufferViews': [{'buffer': 0, 'byteLength': 72}],"
                      "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 6, 'type': 'VEC3'}]}"),
        json_pack("{s:o, s:o, s:o, s:[{s:o}]}", "nodes", nodes, "meshes", meshes, "materials", materials, "scenes",
                  "nodes", roots));
    char *text = json_print(scene, false, &(Error){});
    scratch_file("studio/quads.gltf", text);
    free(text);
    json_decref(scene);
}

/* The position of the one thing in the list that has the edit; -1 if none has. */
static int edited(const char *action, const char *list, const char *key) {
    const json_t *things = member(act(action, "{}"), list);
    int found = -1;
    for (size_t i = 0; i < json_array_size(things); i++) {
        if (number_at(json_array_get(things, i), key) != 0.25) continue;
        assert_int_equal(found, -1);
        found = (int)i;
    }
    return found;
}

static void assert_edits_are_at(int index) {
    assert_int_equal(edited("list_materials", "materials", "roughness"), index);
    assert_int_equal(edited("list_instances", "instances", "translation.1"), index);
}

#define A {0, 0.1, 1}
#define B {3, 0.2, 1}
#define C {6, 0.3, 1}

static void check_exports(void) {
    static const struct {
        Quad quads[4];
        int count, b; /* where B's edits belong */
    } exports[] = {
        {{B, C, A}, 3, 0},                         /* reordered */
        {{{9, 0.4, 1}, C, A, B}, 4, 3},            /* one added */
        {{C, B}, 2, 1},                            /* another deleted */
        {{A, C}, 2, -1},                           /* deleted */
        {{C, A, {3, 0.9, 1}}, 3, 2},               /* recoloured */
        {{{4, 0.2, 2}, C, A}, 3, 0},               /* moved */
        {{A, {4, 0.9, 1}, C}, 3, -1},              /* both, so it may be a new one */
        {{{0, 0.2, 1}, {3, 0.1, 1}, C}, 3, -1},    /* A and B traded colours, or places */
        {{A, {3, 0.3, 1}}, 2, -1},                 /* deleted, and C moved to its place */
        {{A, {4, 0.2, 1}, {5, 0.2, 1}, C}, 4, -1}, /* moved and copied */
    };
    static const Quad first[] = {A, B, C};
    for (size_t i = 0; i < COUNT_OF(exports); i++) {
        export_quads(first, 3);
        act("set_scene", "{'path': 'quads.gltf'}");
        act("set_material", "{'index': 1, 'roughness': 0.25}");
        act("save_material_variant", "{'index': 1, 'variant': 'Rough'}");
        act("set_instance", "{'instance': 1, 'translation': [0, 0.25, 0]}");
        act("save_project_as", "{'path': 'quads.lookdevpt.json'}");
        export_quads(exports[i].quads, exports[i].count);
        const json_t *result = act("load_project", "{'path': 'quads.lookdevpt.json'}");
        assert_int_equal(json_array_size(member(result, "warnings")), exports[i].b < 0 ? 3 : 0);
        if (exports[i].b < 0) assert_non_null(strstr(text_at(result, "warnings.0"), "cannot be told for sure"));
        assert_edits_are_at(exports[i].b);
        if (exports[i].b >= 0)
            assert_int_equal(number_at(act("list_material_variants", "{}"), "variants.0.materialIndex"), exports[i].b);

        act("save_project", "{}"); /* which loses nothing */
        export_quads(first, 3);
        act("load_project", "{'path': 'quads.lookdevpt.json'}");
        assert_edits_are_at(1);
    }
}

static void things_with_no_name(void **) {
    shared_name = NULL;
    check_exports();
}

static void things_with_one_name(void **) {
    shared_name = "Quad";
    check_exports();
}

static void twins_keep_their_edits_while_their_number_stays(void **) {
    export_quads((Quad[]){A, B, B}, 3);
    act("set_scene", "{'path': 'quads.gltf'}");
    act("run_actions", "{'actions': [{'method': 'set_material', 'params': {'index': 2, 'roughness': 0.25}},"
                       "{'method': 'set_instance', 'params': {'instance': 2, 'translation': [0, 0.25, 0]}}]}");
    act("reload_scene", "{}");
    assert_edits_are_at(2);
    export_quads((Quad[]){A, C, B}, 3);
    act("reload_scene", "{}");
    assert_edits_are_at(-1);
}

static void lights_with_one_name_are_told_apart(void **) {
#define LAMP(x)                                                                                                        \
    "{\"name\":\"Lamp\",\"translation\":[" #x ",1,2],\"extensions\":{\"KHR_lights_punctual\":{\"light\":0}}}"
    export_studio("[0,1,2,3]", "[0,1,2,3,4]");
    export_studio(LAMP(0), LAMP(0) "," LAMP(1));
    act("reload_scene", "{}");
    act("set_light", "{'light': 1, 'intensity': 0.25}");
    export_studio(LAMP(0) "," LAMP(1), LAMP(1) "," LAMP(0));
    act("reload_scene", "{}");
    assert_int_equal(edited("list_lights", "lights", "intensity"), 0);
}

static void an_ambiguous_name_is_refused_with_its_candidates(void **) {
    act("save_material_variant", "{'index': 0, 'variant': 'Wet'}");
    act("save_material_variant", "{'index': 2, 'variant': 'Wet'}");
    refused("apply_material_variant", "{'variant': 'Wet'}", ERROR_ARGUMENT, "Give the index of one: 0, 2.");
    act("add_light", "{'name': 'Lamp'}");
    refused("remove_light", "{'light': 'Lamp'}", ERROR_ARGUMENT, "2 lights have it. Give the index of one: 0, 1.");
    shared_name = "Quad";
    export_quads((Quad[]){A, B, C}, 3);
    act("set_scene", "{'path': 'quads.gltf'}");
    refused("set_material", "{'name': 'Quad', 'metallic': 0}", ERROR_ARGUMENT,
            "3 materials have it. Give the index of one: 0, 1, 2.");
    refused("set_instance", "{'instance': 'Quad', 'visible': false}", ERROR_ARGUMENT, "3 instances have it");

    write_json("a.json", "{'schemaVersion': 4, 'materials': [{'name': 'Quad', 'roughness': 0.25}]}");
    assert_non_null(
        strstr(text_at(act("load_project", "{'path': 'a.json'}"), "warnings.0"), "cannot be told for sure"));
    assert_edits_are_at(-1);
    write_json("a.json", "{'schemaVersion': 4, 'materials': [{'name': 'Quad', 'index': 2, 'roughness': 0.25}],"
                         "'instances': [{'name': 'Quad', 'index': 2, 'translation': [0, 0.25, 0]}]}");
    act("load_project", "{'path': 'a.json'}");
    assert_edits_are_at(2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(things_with_no_name),
        SESSION_TEST(things_with_one_name),
        SESSION_TEST(twins_keep_their_edits_while_their_number_stays),
        SESSION_TEST(lights_with_one_name_are_told_apart),
        SESSION_TEST(an_ambiguous_name_is_refused_with_its_candidates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
