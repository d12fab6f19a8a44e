/* Walks the tables of fields, works each one's control with mouse and key events, and reads the value back. */
#include "viewer/controls/screen.h"

#include "base/symbol.h"
#include "project/materials.h"
#include "session/fixture.h"
#include "viewer/panels/panels.h"

#include <stdio.h>

typedef struct {
    const Field *fields;
    const void *(*values)(const Document *document); /* the struct that they describe */
} Subject;

static u32 selection(const Document *document) { return document->settings.view.selected_material; }
static const void *settings_of(const Document *document) { return &document->settings; }
static const void *material_of(const Document *document) { return document_material(document, selection(document)); }
static const void *binding_of(const Document *document) {
    return &document_material(document, 0)->textures[SLOT_NORMAL];
}
static const void *light_of(const Document *document) {
    return &((const LightEdit *)table_find(document->lights, 0))->light;
}
static const void *light_options_of(const Document *document) {
    return &((const LightEdit *)table_find(document->lights, 0))->options;
}
static const void *instance_of(const Document *document) {
    return &((const InstanceEdit *)table_find(document->instances, 0))->node;
}

static const Subject subjects[] = {
    {settings_fields, settings_of}, {material_fields, material_of},          {binding_fields, binding_of},
    {light_fields, light_of},       {light_option_fields, light_options_of}, {node_fields, instance_of}};

typedef struct {
    const Subject *subject;
    const Field *field;
    size_t offset; /* of the struct that holds it */
} Control;

static ARRAY(Control) untested;

static void list_controls(const Subject *subject, const Field *fields, size_t offset) {
    /* These are set by clicking on materials and buttons. */
    static const char without_control[] = " materialFocusMode selectedMaterial ";
    for (const Field *field = fields; field->key; field++) {
        char word[64];
        snprintf(word, sizeof word, " %s ", field->key);
        if (field->type == FIELD_GROUP) list_controls(subject, field->members, offset + field->offset);
        if (field->count && !strstr(without_control, word))
            assert_true(ARRAY_PUSH(&untested, &(Error){}, (Control){subject, field, offset}));
    }
}

static double value_of(Control control, u32 component) {
    return field_get(control.field, (const char *)control.subject->values(&viewer->status.document) + control.offset,
                     component);
}

static void assert_value(Control control, u32 component, double expected) {
    if (fabs(value_of(control, component) - expected) > 1e-5 * fabs(expected))
        fail_msg("%s[%u] is %g, not %g. %s", control.field->key, component, value_of(control, component), expected,
                 viewer->notice);
}

static void undo_to(u32 undo_count) {
    for (; viewer->status.undo_count > undo_count; screen_settle()) viewer_act(viewer, "undo", json_object());
}

static void choose(const Field *field, u32 index) {
    click(find_control(field, "##value"), 0.5f, GUI_LEFT);
    for (int turns = 0; turns < 100 && !find_item(ITEM_OPTION, field->choices[index].label); turns++) {
        const Item *first = find_item(ITEM_OPTION, NULL);
        assert_non_null(first);
        gui_send_mouse((GuiPoint){first->box.x + 5, first->box.y + 2 * first->box.height});
        gui_send_wheel(choice_find(field->choices, first->label) < index ? -2 : 2);
        screen_settle();
    }
    click(find_item(ITEM_OPTION, field->choices[index].label), 0.5f, GUI_LEFT);
}

static void work_choice(Control control) {
    const Field *field = control.field;
    for (u32 i = choice_count(field->choices); i-- > 0;) {
        if (field == field_find(material_fields, "kind") && i == MATERIAL_MIX) continue; /* only an import makes one */
        choose(field, i);
        assert_value(control, 0, i);
    }
}

static void type_into(const Item *item, f32 across, const char *text) {
    assert_non_null(item);
    Item kept = *item;
    gui_send_modifiers(true, false, false);
    screen_settle();
    click(&kept, across, GUI_LEFT);
    gui_send_modifiers(false, false, false);
    type_line(text);
    screen_settle();
}

static void work_number(Control control, u32 component) {
    const Field *field = control.field;
    const char *label = component == 3 ? "##fourth" : "##value";
    f32 across = component == 3 ? 0.5f : (f32(component) + 0.5f) / f32(min(field->count, 3u));
    double wanted = other_value(field, value_of(control, component));
    char text[32];
    snprintf(text, sizeof text, "%.9g", wanted * (component == 3 ? 1 : (double)field_unit(viewer, field).factor));
    type_into(find_control(field, label), across, text);
    assert_value(control, component, wanted);

    GuiBox box = find_control(field, label)->box; /* a drag past its edge, on the side that has more room */
    f32 toward = field->high - wanted >= wanted - field->low ? 1.0f : -1.0f;
    gui_send_mouse((GuiPoint){box.x + across * box.width, box.y + 5});
    gui_send_button(GUI_LEFT, true);
    for (int step = 1; step <= 2; step++) {
        screen_settle();
        gui_send_mouse((GuiPoint){box.x + (across + toward * 0.3f * f32(step)) * box.width, box.y + 5});
    }
    screen_settle();
    gui_send_button(GUI_LEFT, false);
    screen_settle();
    if ((value_of(control, component) - (double)(f32)wanted) * (double)toward <= 0)
        fail_msg("a drag takes %s[%u] from %g to %g", field->key, component, wanted, value_of(control, component));
}

static void work_text(Control control) {
    const char *key = control.field->key;
    const char *wanted = !strcmp(key, "ocioConfig")      ? DEFAULT_CONFIG
                         : !strcmp(key, "lut")           ? scratch_file("a.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
                         : !strcmp(key, "viewTransform") ? "Un-tone-mapped"
                         : !strcmp(key, "look")          ? "ACES 1.3 Reference Gamut Compression"
                                                         : "sRGB - Display";
    click(find_control(control.field, "##value"), 0.5f, GUI_LEFT);
    if (find_item(ITEM_OPTION, NULL))
        click(find_item(ITEM_OPTION, wanted), 0.5f, GUI_LEFT);
    else
        type_line(wanted);
    screen_settle();
    assert_string_equal(symbol_text(u32(value_of(control, 0))), wanted);
}

static void work(Control control) {
    u32 undo_count = viewer->status.undo_count;
    double before = value_of(control, 0);
    if (control.field->type == FIELD_BOOLEAN) {
        click(find_control(control.field, "##value"), 0.03f, GUI_LEFT);
        assert_value(control, 0, before == 0);
    } else if (control.field->type == FIELD_CHOICE) {
        work_choice(control);
    } else if (control.field->type == FIELD_TEXT) {
        work_text(control);
    } else {
        for (u32 i = 0; i < control.field->count; i++) work_number(control, i);
    }
    undo_to(undo_count);
    assert_value(control, 0, before);
}

static void work_all_in_view(void) {
    screen_settle();
    while (find_item(ITEM_CLOSED_SECTION, NULL)) click(find_item(ITEM_CLOSED_SECTION, NULL), 0.5f, GUI_LEFT);
    for (size_t i = untested.count; i-- > 0;) {
        if (!find_control(untested.at[i].field, "##value")) continue;
        work(untested.at[i]);
        untested.at[i] = untested.at[--untested.count];
    }
}

static void visit(ItemKind kind, const char *label) {
    click(find_item(kind, label), 0.5f, GUI_LEFT);
    work_all_in_view();
}

static void edit(const char *action, const char *params) {
    act(action, params);
    screen_settle();
}

static void every_control_sets_its_field(void **) {
    for (size_t i = 0; i < COUNT_OF(subjects); i++) list_controls(&subjects[i], subjects[i].fields, 0);
    /* A texture that is missing needs no thumbnail, and so no GPU. */
    write_json("all.json", "{'schemaVersion': 4, 'environmentPath': 'sky.pfm', 'output': {'width': 24, 'height': 16},"
                           "'lights': [{'index': 0}], 'instances': [{'index': 0}],"
                           "'materials': [{'index': 0, 'textures': {'normal': 'lost.png'}}]}");
    edit("load_project", "{'path': 'all.json'}");
    static const char *const rows[] = {"Camera", "Environment", "Studio, ground and background", "Exposure and colour"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) visit(ITEM_WORDS, rows[i]);
    visit(ITEM_BUTTON, "Renderer");
    edit("set_quality", "{'resolutionMode': 'fixed'}");
    work_all_in_view();
    static const char *const tabs[] = {"Path Tracing", "Denoise", "ReSTIR"};
    for (size_t i = 0; i < COUNT_OF(tabs); i++) visit(ITEM_TAB, tabs[i]);
    edit("set_denoise", "{'backend': 'dlss_rr'}");
    visit(ITEM_TAB, "Denoise");
    select_item(viewer, (Selectable){SELECT_NODE, 0, 0}, false);
    visit(ITEM_BUTTON, "Look");
    visit(ITEM_TAB, "Textures");
    visit(ITEM_BUTTON, "Place...###place");
    visit(ITEM_WORDS, "Lamp");
    for (u32 type = 0; light_fields->choices[type].name; type++) {
        choose(light_fields, type);
        work_all_in_view();
    }
    edit("set_light", "{'light': 0, 'type': 'spot', 'target': [0, 0, 1]}");
    work_all_in_view();
    scratch_file("studio/mix.pbrt", "WorldBegin MakeNamedMaterial \"a\" \"string type\" \"diffuse\" Material \"mix\" "
                                    "\"string materials\" [\"a\" \"a\"] Shape \"sphere\"");
    edit("set_scene", "{'path': 'mix.pbrt'}");
    while (document_material(&viewer->status.document, selection(&viewer->status.document))->kind != MATERIAL_MIX) {
        assert_true(viewer_act(viewer, "set_material_view",
                               json_pack("{s:i}", "selectedMaterial", selection(&viewer->status.document) + 1)));
        screen_settle();
    }
    select_item(viewer, (Selectable){SELECT_MATERIAL, selection(&viewer->status.document), 0}, false);
    work_all_in_view();
    for (size_t i = 0; i < untested.count; i++) print_message("%s has no control\n", untested.at[i].field->key);
    assert_int_equal(untested.count, 0);
    ARRAY_FREE(&untested);
}

static void a_right_click_resets_a_dropdown(void **) {
    const Field *field = field_find(view_fields, "toneMapper");
    click(find_item(ITEM_WORDS, "Exposure and colour"), 0.5f, GUI_LEFT);
    choose(field, TONE_MAPPER_AGX);
    Item name = *find_control(field, "##value");
    name.box.x -= 5 * gui_unit();
    click(&name, 0, GUI_RIGHT);
    assert_int_equal(session_settings(session).view.tone_mapper, TONE_MAPPER_PBR_NEUTRAL);
}

static void preferences_have_controls_and_are_no_edits(void **) {
    click(find_item(ITEM_BUTTON, "Renderer"), 0.5f, GUI_LEFT);
    click(find_control(field_find(preferences_fields, "vsync"), "##value"), 0.03f, GUI_LEFT);
    click(find_control(field_find(preferences_fields, "lightTheme"), "##value"), 0.03f, GUI_LEFT);
    click(find_control(field_find(preferences_fields, "gamepadLookSpeed"), "##value"), 0.99f, GUI_LEFT);
    assert_true(!viewer->preferences.vsync && viewer->preferences.light_theme);
    assert_near(viewer->preferences.gamepad_look_speed, 6, 0.1);
    assert_false(document_is_dirty(&viewer->status.document));
}

static void people_type_degrees_millimetres_and_f_stops(void **) {
    const Camera *camera = &viewer->status.document.settings.camera;
    click(find_item(ITEM_WORDS, "Camera"), 0.5f, GUI_LEFT);
    type_into(find_control(field_find(camera_fields, "yaw"), "##value"), 0.5f, "90");
    assert_near(camera->yaw, PI / 2, 1e-6);
    type_into(find_item(ITEM_SLIDER, "##focal length"), 0.5f, "12"); /* half the sensor's height */
    assert_near(camera->fov_degrees, 90, 1e-3);
    click(find_item(ITEM_CHECKBOX, "##blurs"), 0.03f, GUI_LEFT);
    type_into(find_item(ITEM_SLIDER, "##f-stop"), 0.5f, "2");
    assert_near(camera->aperture_radius, 0.003, 1e-6);

    scratch_file("studio/small.obj", "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n");
    edit("set_scene", "{'path': 'small.obj'}");
    click(find_item(ITEM_WORDS, "Camera"), 0.5f, GUI_LEFT);
    type_into(find_control(field_find(camera_fields, "focusDistance"), "##value"), 0.5f, "250");
    assert_near(camera->focus_distance, 0.25, 1e-6);
}

static void a_conflict_offers_to_reload_overwrite_or_save_elsewhere(void **) {
    static const struct {
        const char *button;
        double in_session, in_file;
        Dialog next;
    } answers[] = {
        {"Reload", 2, 2, DIALOG_NONE}, {"Overwrite", 1, 1, DIALOG_NONE}, {"Save as...", 1, 2, DIALOG_SAVE_PROJECT}};
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        edit("set_view", "{'exposure': 1}");
        edit("save_project_as", "{'path': 'shared.json'}");
        write_json("shared.json", "{'view': {'exposure': 2}}");
        click(find_item(ITEM_BUTTON, "Save"), 0.5f, GUI_LEFT);
        assert_int_equal(viewer->dialog, DIALOG_CONFLICT);
        screen_settle();
        click(find_item(ITEM_BUTTON, answers[i].button), 0.5f, GUI_LEFT);
        json_t *file = json_read_file("shared.json", NULL, &(Error){});
        assert_near(number_at(file, "view.exposure"), answers[i].in_file, 0);
        assert_near(session_settings(session).view.exposure, answers[i].in_session, 0);
        assert_int_equal(viewer->dialog, answers[i].next);
        json_decref(file);
    }
}

static void the_start_says_that_there_are_warnings(void **) {
    write_json("old.lookdevpt.json", "{'scenePath': 'studio.gltf', 'pathTracing': {'maxBounces': 6}}");
    static Options options;
    char *words[] = {"lookdev", "--project", "old.lookdevpt.json"};
    Error error;
    assert_ok(options_parse(COUNT_OF(words), words, &options, &error), &error);
    viewer->options = &options;
    startup_begin(viewer);
    screen_settle();
    assert_string_equal(viewer->notice, "Opened, with 1 warning: see Scene in the outliner.");
    options_free(&options);
}

static void the_status_line_gives_the_size_that_is_being_rendered(void **) {
    SessionStatus status = {
        .stats = {
            .output_width = 24, .output_height = 16, .render_width = 12, .render_height = 8, .accumulated_samples = 5}};
    char text[64];
    describe_picture(&status, text, sizeof text);
    assert_string_equal(text, "12 × 8    5 frames    0.0 ms");
    status.stats.refined_samples = 1;
    status.stats.is_refining = true;
    describe_picture(&status, text, sizeof text);
    assert_string_equal(text, "24 × 16    1 sample, refining    0.0 ms");
}

#define SCREEN_TEST(name) cmocka_unit_test_setup_teardown(name, screen_open, screen_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(every_control_sets_its_field),
        SCREEN_TEST(a_right_click_resets_a_dropdown),
        SCREEN_TEST(preferences_have_controls_and_are_no_edits),
        SCREEN_TEST(people_type_degrees_millimetres_and_f_stops),
        SCREEN_TEST(a_conflict_offers_to_reload_overwrite_or_save_elsewhere),
        SCREEN_TEST(the_start_says_that_there_are_warnings),
        cmocka_unit_test(the_status_line_gives_the_size_that_is_being_rendered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
