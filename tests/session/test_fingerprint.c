/* The property that makes skipping a frame safe: whatever changes the picture changes its fingerprint. Each row of each
 * table is changed in turn, so a new one is tested without being named here. */
#include "session/fixture.h"

#include "output/output.h"
#include "project/materials.h"
#include "project/objects.h"
#include "result/stamp.h"

typedef struct {
    uint64_t stamps[2], pixels[2]; /* of a linear file and of a displayed one */
} Outcome;

static Outcome base;
static u32 changed_pictures;

static Outcome render_frame(void) {
    static const char *const patterns[] = {"f#.pfm", "f#.png"}, *const paths[] = {"f0.pfm", "f0.png"};
    OutputRequest request = {
        .paths = {patterns, 2}, .samples = 2, .frames = 2, .overwrite = true, .sequence.turntable = 1};
    OutputReport report;
    Outcome outcome;
    Error error;
    /* A new renderer, as each command has: interactive frames depend on those before them. */
    assert_ok(session_use_device(session, device, &error) && output_render(session, &request, &report, &error), &error);
    output_report_free(&report);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Mark mark;
        Image image;
        assert_ok(mark_read(paths[i], &mark, &error) && image_read(paths[i], NULL, &image, &error), &error);
        outcome.stamps[i] = mark.stamp;
        outcome.pixels[i] = hash_bytes(0, image.pixels, image_level_offset(&image, 1));
        image_free(&image);
    }
    return outcome;
}

/* Takes the parameters. */
static void check_edit(const char *action, json_t *params) {
    Error error;
    json_t *result = session_call(session, action, params, NULL, &error);
    assert_ok(result, &error);
    Outcome outcome = render_frame();
    for (size_t i = 0; i < COUNT_OF(outcome.stamps); i++)
        if (outcome.pixels[i] != base.pixels[i] && outcome.stamps[i] == base.stamps[i])
            fail_msg("%s %s changes the picture but not its fingerprint", action, json_dumps(params, 0));
    changed_pictures += outcome.pixels[1] != base.pixels[1];
    act("undo", "{}");
    json_decref(result);
    json_decref(params);
}

/* `edited` is a copy of `shown`, a struct of `root` fields; `fields` describe the part of it at `offset`. */
static void check_fields(const char *action, const char *subject, const Field *root, const void *shown, void *edited,
                         const Field *fields, size_t offset) {
    for (const Field *field = fields; field->key; field++) {
        if (field->type == FIELD_GROUP)
            check_fields(action, subject, root, shown, edited, field->members, offset + field->offset);
        if (!field->count) continue;
        char *owner = (char *)edited + offset;
        field_set(field, owner, 0, other_value(field, field_get(field, owner, 0)));
        check_edit(action, json_merged(parse_loosely("%s", subject), fields_write(root, edited, shown)));
        fields_copy(root, shown, edited);
    }
}

#define CHECK_TABLE(action, subject, fields, value)                                                                    \
    check_fields(action, subject, fields, &(value), (typeof(value)[]){value}, fields, 0)

static void start(const char *profile) {
    Error error;
    act("set_display_resolution", "{'width': 12, 'height': 8}");
    act("set_lighting", "{'intensity': 1, 'skyEnabled': true}");
    act("set_material", "{'index': 0, 'roughness': 0.5, 'textures': {'normal': 'green.png'}}");
    assert_ok(session_set(session, "quality.qualityProfile", profile, &error), &error);
    base = render_frame();
    changed_pictures = 0;
}

static void check_settings(const char *profile, u32 fewest_changes) {
    start(profile);
    Settings settings = session_settings(session);
    CHECK_TABLE("set_settings", "{}", settings_fields, settings);
    assert_true(changed_pictures >= fewest_changes);
    Outcome again = render_frame();
    assert_memory_equal(&again, &base, sizeof base);
}

static void every_setting_of_a_still(void **) { check_settings("reference_still", 20); }
static void every_setting_of_an_interactive_frame(void **) { check_settings("interactive_game", 30); }

static void every_edit(void **) {
    start("reference_still");
    SessionStatus status;
    session_status(session, &status);
    SceneMaterial material = *document_material(&status.document, 0);
    SceneLight light = document_light_edit(&status.document, 0).light;
    Node instance = document_instance_edit(&status.document, 0).node;
    CHECK_TABLE("set_material", "{'index': 0}", material_fields, material);
    CHECK_TABLE("set_material_texture", "{'index': 0, 'slot': 'normal'}", binding_fields,
                material.textures[SLOT_NORMAL]);
    CHECK_TABLE("set_light", "{'light': 0}", light_fields, light);
    CHECK_TABLE("set_instance", "{'instance': 0}", node_fields, instance);
    session_status_free(&status);
    static const char *const others[][2] = {
        {"set_material", "{'index': 0, 'textures': {'normal': 'clear.png'}}"},
        {"apply_material_preset", "{'index': 1, 'preset': 'Gold'}"},
        {"set_environment", "{'path': 'sky.pfm'}"},
        {"set_environment", "{'color': [1, 0, 0]}"},
        {"add_light", "{'position': [0, 1, -1]}"},
        {"remove_light", "{'light': 0}"},
        {"set_scene_variant", "{'variant': 0}"},
        {"set_animation", "{'time': 0.5}"},
    };
    assert_true(changed_pictures >= 15);
    changed_pictures = 0;
    for (size_t i = 0; i < COUNT_OF(others); i++) check_edit(others[i][0], parse_loosely("%s", others[i][1]));
    assert_int_equal(changed_pictures, COUNT_OF(others));
}

static void the_selection_counts_only_under_a_focus(void **) {
    start("reference_still");
    act("set_material_view", "{'selectedMaterial': 1}");
    act("save_camera", "{'name': 'Kept'}");
    assert_int_equal(render_frame().stamps[1], base.stamps[1]);
    act("set_material_view", "{'focusMode': 'isolate'}");
    base = render_frame();
    check_edit("set_material_view", parse_loosely("{'selectedMaterial': 0}"));
    assert_int_equal(changed_pictures, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(every_setting_of_a_still),
        SESSION_TEST(every_setting_of_an_interactive_frame),
        SESSION_TEST(every_edit),
        SESSION_TEST(the_selection_counts_only_under_a_focus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
