/* Failed allocations, each in turn: the action fails with a clear error and changes nothing, or it works. */
#include "session/fixture.h"

#include "base/parallel.h"
#include "session/actions.h"

#include <string.h>

static const char *const script[][2] = {
    {"set_material", "{'index': 0, 'metallic': 1, 'textures': {'baseColor': 'green.png'}}"},
    {"save_material_variant", "{'index': 0, 'variant': 'A'}"},
    {"set_material_texture", "{'index': 0, 'slot': 0, 'path': 'clear.png'}"},
    {"delete_material_variant", "{'variantIndex': 0}"},
    {"run_actions",
     "{'actions': [{'method': 'add_light'}, {'method': 'set_instance', 'params': {'instance': 1, 'scale': [2, 2, 2]}},"
     "{'method': 'save_camera', 'params': {'name': 'B'}}, {'method': 'set_animation', 'params': {'time': 0.1}}]}"},
    {"set_environment", "{'path': 'sky.pfm'}"},
    {"save_material_preset", "{'index': 0, 'preset': 'P', 'path': 'preset.json'}"},
    {"apply_material_preset", "{'index': 1, 'path': 'preset.json'}"},
    {"create_checkpoint", "{}"},
    {"save_project_as", "{'path': 'saved.json'}"},
    {"render_reference", "{'spp': 1}"},
    {"compare_captures", "{'beforeCaptureId': %1$.0f, 'afterCaptureId': %1$.0f}"},
    {"probe_surfaces", "{'points': [{'x': 0.5, 'y': 0.5}]}"},
    {"audit_scene", "{}"},
    {"list_materials", "{'count': 1}"},
    {"set_scene", "{'path': 'studio.gltf'}"},
    {"restore_checkpoint", "{'checkpointId': %.0f}"},
    {"load_project", "{'path': 'saved.json'}"},
    {"undo", "{}"},
};

/* Every site is tried among the first hundreds, and then ever fewer, since a long action repeats its sites. */
static void fail_each_allocation(const char *action, const char *text) {
    json_t *params = parse_loosely("%s", text), *before = project_now();
    for (long countdown = 0;; countdown += 1 + countdown / 150) {
        Error error = {};
        memory_inject_failure(countdown);
        json_t *result = session_call(session, action, params, NULL, &error);
        bool fired = memory_inject_failure(-1) < 0, worked = result != NULL;
        json_decref(result);
        const Action *entry = action_find(action, &(Error){});
        if (worked && (!fired || !(entry->edit || entry->read_only))) break;
        if (worked && entry->edit) act("undo", "{}"); /* it did without something, such as a warning */
        if (worked) continue;
        assert_ok(fired, &error);
        if (!error.id || !*error.message) fail_msg("%s gave no cause when allocation %ld failed", action, countdown);
        if (countdown % 8 == 0) assert_json_equal(member(act("get_project", "{}"), "project"), before);
    }
    json_decref(before);
    json_decref(params);
}

static void every_allocation_may_fail(void **) {
    for (size_t i = 0; i < COUNT_OF(script); i++) {
        const char *action = script[i][0];
        double id = 0; /* failed tries use up ids, so the script leaves a hole for the one that is there */
        if (strcmp(action, "compare_captures") == 0) id = number_at(act("render_reference", "{'spp': 1}"), "id");
        if (strcmp(action, "restore_checkpoint") == 0)
            id = strtod(text_at(act("list_checkpoints", "{}"), "checkpoints.0.checkpointId"), NULL);
        char params[512];
        snprintf(params, sizeof params, script[i][1], id);
        fail_each_allocation(action, params);
    }
    json_t *reached = project_now();
    Image picture = still_now(session);
    act("load_project", "{'path': 'saved.json'}");
    assert_json_equal(member(act("get_project", "{}"), "project"), reached);
    Image expected = still_now(session);
    assert_images_equal(&picture, &expected);
    json_decref(reached);
}

static void edits_are_put_aside_when_a_frame_fails(void **) {
    Error error;
    Viewport viewport;
    act("save_project_as", "{'path': 'mine.json'}");
    act("set_material", "{'index': 0, 'metallic': 0.5}");
    json_t *edited = project_now();
    assert_ok(session_set_recovery_path(session, scratch_path("aside/edits.json"), &error) &&
                  session_take_viewport(session, &viewport, &error),
              &error);
    memory_inject_failure(0);
    assert_false(session_frame(session, &viewport, &error));
    session_release_viewport(session);
    assert_error(&error, ERROR_OUT_OF_MEMORY, "The unsaved edits are in");

    act("set_scene", "{'path': ''}");
    act("recover_project", "{'path': '../aside/edits.json'}");
    const json_t *recovered = act("get_project", "{}");
    assert_json_equal(member(recovered, "project"), edited);
    assert_string_equal(text_at(recovered, "projectPath"), scratch_path("studio/mine.json"));
    assert_true(flag_at(recovered, "projectDirty"));
    json_decref(edited);
}

int main(void) {
    inject_into_json();
    parallel_set_thread_count(1);
    const struct CMUnitTest tests[] = {SESSION_TEST(every_allocation_may_fail),
                                       SESSION_TEST(edits_are_put_aside_when_a_frame_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
