/* A save writes what was meant, and loses no one's work. */
#include "session/fixture.h"

#include "base/folders.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static json_t *saved;

/* Lasts until the next call. */
static const json_t *file(const char *path) {
    Error error;
    json_decref(saved);
    saved = json_read_file(path, NULL, &error);
    assert_ok(saved, &error);
    return saved;
}

static void save_from_another_session(const char *exposure) {
    Error error;
    Session *other = session_create(&error);
    assert_ok(other && session_open(other, (OpenRequest){.path = "shared.json"}, NULL, &error) &&
                  session_set(other, "view.exposure", exposure, &error) &&
                  session_act(other, NULL, &error, "save_project", "{}"),
              &error);
    session_free(other);
}

static void a_save_never_discards_anothers(void **) {
    act("save_project_as", "{'path': 'shared.json'}");
    act("set_material", "{'index': 0, 'metallic': 1}");
    save_from_another_session("1");
    refused("save_project", "{}", ERROR_CONFLICT, "load_project, replace it with \"overwrite\": true, or keep both");
    refused("save_project_as", "{'path': './shared.json'}", ERROR_CONFLICT, "has changed");
    assert_near(number_at(file("shared.json"), "view.exposure"), 1, 0);

    Error error;
    bool kept;
    assert_ok(session_set_recovery_path(session, "aside.json", &error) && session_save_recovery(session, &kept, &error),
              &error);
    act("recover_project", "{'path': 'aside.json'}");
    refused("save_project", "{}", ERROR_CONFLICT, "has changed");
    act("save_project", "{'overwrite': true}");
    assert_near(number_at(file("shared.json"), "materials.0.metallic"), 1, 0);

    save_from_another_session("2");
    act("load_project", "{'path': 'shared.json'}");
    char *compact = json_print(file("shared.json"), false, &error); /* written again, with the same content */
    scratch_file("studio/shared.json", compact);
    free(compact);
    for (int i = 0; i < 2; i++) act("save_project", "{}");
    assert_near(number_at(file("shared.json"), "view.exposure"), 2, 0);
}

static void links_in_paths_stay(void **) {
    assert_true(folder_create("job", &(Error){}));
    assert_false(symlink(scratch_path("studio"), "job/assets") || symlink("job", "door"));
    act("set_scene", "{'path': 'door/assets/studio.gltf', 'environmentPath': 'job/assets/sky.pfm'}");
    act("set_material", "{'index': 0, 'textures': {'normal': 'door/assets/job/../green.png'}}");
    act("save_project_as", "{'path': 'door/a.json'}");
    assert_true(folder_create("far/away", &(Error){}) && rename("job", "far/away/job") == 0);
    act("load_project", "{'path': 'far/away/job/a.json'}");
    act("save_project", "{}");
    assert_string_equal(text_at(file("far/away/job/a.json"), "scenePath"), "assets/studio.gltf");
    assert_string_equal(text_at(saved, "environmentPath"), "assets/sky.pfm");
    assert_string_equal(text_at(saved, "materials.0.textures.normal"), "assets/green.png");

    act("set_scene",
        "{'path': 'far/away/job/assets/../studio/studio.gltf'}"); /* above a link lies its target's parent */
    assert_string_equal(text_at(act("get_state", "{}"), "scenePath"), scratch_path("studio/studio.gltf"));
}

static double width_in_effect(void) { return number_at(act("get_state", "{}"), "resolution.outputWidth"); }

static void a_size_from_the_command_line_is_not_saved(void **) {
    Error error;
    write_json("a.json", "{'scenePath': 'studio.gltf', 'output': {'width': 3840, 'height': 2160}}");
    assert_ok(session_open(session, (OpenRequest){.path = "a.json", .width = 8, .height = 6}, NULL, &error), &error);
    act("reload_scene", "{}");
    act("save_project", "{}");
    assert_int_equal(width_in_effect(), 8);
    assert_int_equal(number_at(file("a.json"), "output.width"), 3840);
    act("create_checkpoint", "{}");
    act("set_settings", "{'output': {'width': 10}}");
    act("save_project", "{}");
    assert_int_equal(width_in_effect(), 10);
    assert_int_equal(number_at(file("a.json"), "output.height"), 6);
    act("restore_checkpoint", "{'checkpointId': 1}");
    assert_int_equal(width_in_effect(), 8);
}

static void a_new_entry_inherits_no_unknown_keys(void **) {
    static const char *const lists[] = {"lights.0", "cameras.0", "materialVariants.0"};
    write_json("a.json", "{'schemaVersion': 4, 'lights': [{'added': true, 'name': 'Old', 'note': 1}],"
                         "'cameras': [{'name': 'Old', 'note': 1}], 'materialVariants': [{'name': 'Old', "
                         "'materialIndex': 0, 'note': 1}]}");
    act("load_project", "{'path': 'a.json'}");
    act("run_actions", "{'actions': [{'method': 'remove_light', 'params': {'light': 'Old'}}, {'method': 'add_light'},"
                       "{'method': 'delete_camera', 'params': {'camera': 'Old'}}, {'method': 'save_camera', 'params': "
                       "{'name': 'New'}},"
                       "{'method': 'delete_material_variant', 'params': {'variant': 'Old'}},"
                       "{'method': 'save_material_variant', 'params': {'index': 1}}]}");
    for (int undone = 0; undone < 2; undone++) {
        act("save_project", "{}");
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            assert_int_equal(json_object_get(member(file("a.json"), lists[i]), "note") != NULL, undone);
        act("undo", "{}");
    }
}

static void a_preset_changes_only_what_a_project_can_hold(void **) {
    act("set_camera", "{'position': [0, 1, 4], 'yaw': 3.14}"); /* it sees through the panel's back */
    act("apply_material_preset", "{'index': 0, 'preset': 'Gold'}");
    Image before = still_now(session);
    act("reload_scene", "{}");
    Image after = still_now(session);
    assert_images_equal(&after, &before);
}

/* Deep nesting makes indented JSON large: 70,000 lines of 500 spaces. */
static void a_save_can_always_be_opened_again(void **) {
    enum { DEPTH = 250, COUNT = 70000 };
    json_t *nested = json_array();
    for (int i = 0; i < COUNT; i++) nested = json_plus(nested, json_null());
    for (int i = 0; i < DEPTH; i++) nested = json_plus(json_array(), nested);
    json_t *project = json_pack("{s:s, s:o}", "scenePath", "studio.gltf", "notes", nested);
    assert_int_equal(json_dump_file(project, "deep.json", JSON_COMPACT), 0);
    act("load_project", "{'path': 'deep.json'}");
    act("save_project", "{}");
    assert_json_equal(member(file("deep.json"), "notes"), nested);

    char *text = calloc(JSON_FILE_LIMIT, 1);
    assert_non_null(text);
    project = json_with(project, "notes", json_string(memset(text, 'a', JSON_FILE_LIMIT - 100)));
    assert_int_equal(json_dump_file(project, "deep.json", JSON_COMPACT), 0);
    act("load_project", "{'path': 'deep.json'}");
    refused("save_project", "{}", ERROR_LIMIT, "could not be opened again");
    json_decref(project);
    free(text);
}

/* The writer dies of SIGXFSZ in the middle of its write. */
static void a_killed_save_leaves_no_file_for_good(void **) {
    static const char data[4096];
    assert_true(folder_create("killed", &(Error){}));
    pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
        _exit(file_write("killed/a.json", data, sizeof data, &(Error){}));
    }
    int status;
    assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ);
    char abandoned[64], in_use[64];
    snprintf(abandoned, sizeof abandoned, "killed/.lookdev-%d-0-0.tmp", child);
    snprintf(in_use, sizeof in_use, "killed/.lookdev-%d-0-0.tmp", getpid());
    assert_false(link("path.json", abandoned) || link("sky.pfm", in_use));
    act("save_project_as", "{'path': 'killed/a.json'}");
    assert_false(unlink(in_use) || unlink("killed/a.json") || rmdir("killed"));
}

static int forget_file(void **) {
    json_decref(saved);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_save_never_discards_anothers),
        SESSION_TEST(links_in_paths_stay),
        SESSION_TEST(a_size_from_the_command_line_is_not_saved),
        SESSION_TEST(a_new_entry_inherits_no_unknown_keys),
        SESSION_TEST(a_preset_changes_only_what_a_project_can_hold),
        SESSION_TEST(a_save_can_always_be_opened_again),
        SESSION_TEST(a_killed_save_leaves_no_file_for_good),
    };
    return cmocka_run_group_tests(tests, NULL, forget_file);
}
