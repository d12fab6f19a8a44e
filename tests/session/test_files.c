/* Which files actions may read and replace. */
#include "session/fixture.h"

#include "base/folders.h"

#include <unistd.h>

static void only_a_file_of_the_same_kind_is_replaced(void **) {
    uint64_t stamp = file_stamp("path.json");
    refused("save_project_as", "{'path': 'path.json'}", ERROR_FORBIDDEN, "path.json is not a project");
    refused("save_material_preset", "{'index': 0, 'preset': 'P', 'path': 'path.json'}", ERROR_FORBIDDEN,
            "not a preset");
    assert_int_equal(file_stamp("path.json"), stamp);
    for (int i = 0; i < 2; i++) {
        act("save_project_as", "{'path': 'a.json'}");
        act("save_project_as", "{'path': 'b.json'}");
        act("save_material_preset", "{'index': 0, 'preset': 'P', 'path': 'p.json'}");
    }
    refused("save_material_preset", "{'index': 0, 'preset': 'P', 'path': 'a.json'}", ERROR_FORBIDDEN, "not a preset");
    refused("save_project_as", "{'path': 'p.json'}", ERROR_FORBIDDEN, "not a project");
}

static void no_picture_replaces_one_that_the_project_uses(void **) {
    export_studio("\"materials\":[{", "\"images\":[{\"uri\":\"green.png\"}],\"textures\":[{\"source\":0}],"
                                      "\"materials\":[{\"normalTexture\":{\"index\":0},");
    act("reload_scene", "{}");
    act("set_environment", "{'path': 'sky.pfm'}");
    act("set_material", "{'index': 1, 'textures': {'baseColor': 'clear.png'}}");
    assert_int_equal(symlink("green.png", "link.png"), 0);
    refused("save_image", "{'path': 'link.png'}", ERROR_FORBIDDEN, "green.png, so it is not replaced");
    refused("save_image", "{'path': 'clear.png'}", ERROR_FORBIDDEN, "clear.png, so");
    refused("save_image", "{'path': 'Green.PNG'}", ERROR_FORBIDDEN, "Green.PNG, so");
    refused("render_reference", "{'path': 'sky.pfm', 'spp': 1}", ERROR_FORBIDDEN, "sky.pfm, so");
    for (int i = 0; i < 2; i++) act("render_reference", "{'path': 'out.png', 'spp': 1}");
    scratch_file("studio/ambient.mtl", "newmtl a\nmap_Ka -s 2 2 2 out.png\n");
    scratch_file("studio/ambient.obj", "mtllib ambient.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    act("set_scene", "{'path': 'ambient.obj'}");
    refused("save_image", "{'path': 'out.png'}", ERROR_FORBIDDEN, "out.png, so");
}

static void a_file_of_another_kind_is_not_opened(void **) {
    act("set_material", "{'index': 0, 'metallic': 1}");
    act("save_project_as", "{'path': 'a.json'}");
    refused("load_project", "{'path': 'path.json'}", ERROR_FORMAT, "path.json: This is not a project");
    refused("apply_material_preset", "{'index': 0, 'path': 'a.json'}", ERROR_FORMAT, "a.json: This is not a preset");
    refused("recover_project", "{'path': 'a.json'}", ERROR_FORMAT, "load_project");
    refused("set_scene", "{'path': 'a.json'}", ERROR_ARGUMENT, "load_project");
}

static void a_path_to_write_may_have_backslashes_but_no_drive_or_tilde(void **) {
    act("save_project_as", "{'path': 'shots\\\\a.json'}");
    act("save_image", "{'path': 'shots\\\\a.png', 'settleFrames': 0}");
    assert_true(file_exists("shots/a.json") && file_exists("shots/a.png"));
    refused("save_project_as", "{'path': '~/a.json'}", ERROR_ARGUMENT, "starts at /");
    refused("render_reference", "{'path': 'C:\\\\a.png'}", ERROR_ARGUMENT, "starts at /");
}

static void a_preset_leaves_out_a_texture_that_could_not_be_read(void **) {
    write_json("a.json", "{'schemaVersion': 4, 'materials': [{'index': 0, 'textures': {'normal': 'lost.png'}}]}");
    act("load_project", "{'path': 'a.json'}");
    act("save_material_preset", "{'index': 0, 'preset': 'P'}");
    act("apply_material_preset", "{'index': 1, 'preset': 'P'}");
    assert_near(number_at(act("list_materials", "{}"), "materials.1.baseColor.0"), 0.8, 0);
}

/* The root is the folder "in"; the studio's own files lie outside it, also as "in/link/...". */
static void no_action_leaves_the_roots(void **) {
    static const char *const files[][2] = {
        {"buffer.gltf",
         "{\"asset\": {\"version\": \"2.0\"}, \"buffers\": [{\"uri\": \"../studio.bin\", \"byteLength\": 4}]}"},
        {"include.pbrt", "WorldBegin Include \"../path.json\""},
        {"mesh.pbrt", "WorldBegin Shape \"plymesh\" \"string filename\" \"link/path.json\""},
        {"spectrum.pbrt", "WorldBegin Material \"conductor\" \"spectrum eta\" \"../path.json\" Shape \"sphere\""},
        {"scene.json", "{\"scenePath\": \"..\\\\STUDIO.gltf\"}"},
        {"sky.json", "{\"environmentPath\": \"../sky.pfm\"}"},
        {"unmatched.json",
         "{\"schemaVersion\": 4, \"materials\": [{\"name\": \"Gone\", \"textures\": {\"normal\": \"../green.png\"}}]}"},
        {"preset.json", "{\"textures\": {\"normal\": \"link/green.png\"}}"},
    };
    static const char *const calls[][2] = {
        {"set_scene", "{'path': 'in/link/studio.gltf'}"},
        {"set_scene", "{'path': 'in/buffer.gltf'}"},
        {"set_scene", "{'path': 'in/include.pbrt'}"},
        {"set_scene", "{'path': 'in/mesh.pbrt'}"},
        {"set_scene", "{'path': 'in/spectrum.pbrt'}"},
        {"reload_scene", "{}"},
        {"set_environment", "{'path': 'in/../sky.pfm'}"},
        {"set_material_texture", "{'index': 0, 'slot': 0, 'path': 'in/LINK/green.png'}"},
        {"load_project", "{'path': 'path.json'}"},
        {"load_project", "{'path': 'in/scene.json'}"},
        {"load_project", "{'path': 'in/sky.json'}"},
        {"load_project", "{'path': 'in/unmatched.json'}"},
        {"recover_project", "{'path': 'in/bundle.json'}"},
        {"apply_material_preset", "{'index': 0, 'path': 'in/preset.json'}"},
        {"save_material_preset", "{'index': 0, 'preset': 'P'}"},
        {"save_project_as", "{'path': 'in/link/new.lookdevpt.json'}"},
        {"save_image", "{'path': 'in/link/new.png'}"},
        {"render_reference", "{'path': 'in/link/new/new.exr'}"},
    };
    Error error;
    char text[1024];
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        snprintf(text, sizeof text, "studio/in/%s", files[i][0]);
        scratch_file(text, files[i][1]);
    }
    snprintf(text, sizeof text,
             "{'schemaVersion': 3, 'assetRoot': '%s', 'scenePath': 'studio.gltf', 'recoveredFrom': ''}",
             scratch_path("studio"));
    write_json("in/bundle.json", text);
    assert_int_equal(symlink("..", "in/link"), 0);
    Roots roots = {};
    assert_ok(roots_add(&roots, "in", &error), &error);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        json_t *params = parse_loosely("%s", calls[i][1]);
        if (session_call(session, calls[i][0], params, &(Caller){.files.roots = &roots}, &error))
            fail_msg("%s %s was allowed", calls[i][0], calls[i][1]);
        assert_error(&error, ERROR_FORBIDDEN, "outside the allowed folders");
        json_decref(params);
    }
    roots_free(&roots);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(only_a_file_of_the_same_kind_is_replaced),
        SESSION_TEST(no_picture_replaces_one_that_the_project_uses),
        SESSION_TEST(a_file_of_another_kind_is_not_opened),
        SESSION_TEST(a_path_to_write_may_have_backslashes_but_no_drive_or_tilde),
        SESSION_TEST(a_preset_leaves_out_a_texture_that_could_not_be_read),
        SESSION_TEST(no_action_leaves_the_roots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
