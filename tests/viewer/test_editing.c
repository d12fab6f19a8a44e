/* Works the picture with mouse and key events, with the real render thread behind it, and reads the project back. The
 * camera at (0, 1, -4) looks along +Z at a panel of 2 x 2 units, with a field of view of 1 radian. */
#include "viewer/controls/screen.h"

#include "base/clock.h"
#include "project/materials.h"
#include "session/fixture.h"

#include <stdio.h>

#define AWAIT(condition)                                                                                               \
    for (double deadline = clock_seconds() + 120; screen_settle(), !(condition); clock_sleep(0.002))                   \
        if (clock_seconds() > deadline)                                                                                \
    fail_msg("waited in vain for %s. %s%s", #condition, viewer->notice, viewer->error_text)

static const vec3 panel_middle = {0, 1, 0};

static void do_not_wake(Frontend *) {}
static void do_not_offer(Frontend *, const char *) {}

static const Document *document(void) { return &viewer->status.document; }
static bool is_at_rest(void) {
    return viewer->picture.is_at_rest && viewer->picture.edit_serial == viewer->status.serial;
}

static int open_picture(void **state) {
    static const FrontendCalls calls = {.wake = do_not_wake, .offer_file = do_not_offer};
    static Frontend frontend = {.calls = &calls};
    Error error;
    screen_open(state);
    screen_size = (GuiPoint){1600, 900};
    viewer->frontend = &frontend;
    act("set_settings", "{'output': {'width': 96, 'height': 64}, 'pathTracing': {'maxAccumSamples': 1},"
                        "'quality': {'resolutionMode': 'native'}}");
    assert_ok(render_thread_start(&viewer->render_thread, session, &frontend, &error), &error);
    viewer->render_thread.paused = false;
    AWAIT(is_at_rest());
    return 0;
}

/* By similar triangles, for the fixture's camera. */
static GuiPoint pixel_of(vec3 point) {
    GuiBox box = viewer->picture_box;
    f32 scale = box.height / 2 / tanf(0.5f) / (point.z + 4);
    return (GuiPoint){box.x + box.width / 2 + point.x * scale, box.y + box.height / 2 - (point.y - 1) * scale};
}

static GuiPoint beside(GuiPoint place, f32 right, f32 down) { return (GuiPoint){place.x + right, place.y + down}; }

static void press(const char *key, bool control) {
    gui_send_modifiers(control, false, false);
    gui_send_key(key, true);
    gui_send_key(key, false);
    gui_send_modifiers(false, false, false);
    screen_settle();
}

static void drag(GuiPoint from, GuiPoint to) {
    gui_send_mouse(from);
    screen_settle();
    gui_send_button(GUI_LEFT, true);
    for (int step = 0; step <= 3; step++) {
        gui_send_mouse((GuiPoint){mix(from.x, to.x, f32(step) / 3), mix(from.y, to.y, f32(step) / 3)});
        screen_settle();
    }
    gui_send_button(GUI_LEFT, false);
    screen_settle();
}

static void click_at(GuiPoint place) { drag(place, place); }
static Selectable active(void) { return selection_active(&viewer->selection); }
static Node panel(void) { return document_node(document(), (NodeId){0, 0}); }
static u32 shown_pixel(u32 x, u32 y) { return viewer->picture.texture.pixels[y * viewer->picture.texture.width + x]; }

static void the_picture_has_two_thirds_of_the_window(void **) {
    static const GuiPoint sizes[] = {{1280, 720}, {1366, 768}, {1600, 900}, {1920, 1080}, {2560, 1440}};
    viewer->render_thread.paused = true;
    act("set_display_resolution", "{'preset': 'auto'}");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        screen_size = sizes[i];
        screen_settle();
        assert_true(3 * viewer->status.width * viewer->status.height >= u32(2 * sizes[i].x * sizes[i].y));
    }
}

static void a_click_selects_the_model_and_then_its_part_with_an_outline(void **) {
    const u32 orange = __builtin_bswap32(selection_color), undo_count = viewer->status.undo_count;
    click_at(pixel_of(vec3(0.5f, 1.5f, 0)));
    AWAIT(selectables_match(active(), (Selectable){SELECT_NODE, 0, NONE}));
    click_at(pixel_of(vec3(0.5f, 1.5f, 0)));
    AWAIT(selectables_match(active(), (Selectable){SELECT_NODE, 0, 0}));
    /* The panel reaches 32 / tan(0.5) / 4 = 14.6 pixels from the middle. */
    AWAIT(shown_pixel(48, 46) == orange);
    assert_true(shown_pixel(33, 32) == orange && shown_pixel(62, 32) == orange && shown_pixel(48, 17) == orange);
    assert_true(shown_pixel(32, 32) != orange && shown_pixel(34, 32) != orange && shown_pixel(48, 16) != orange);
    assert_int_equal(viewer->status.undo_count, undo_count);
    click_at(pixel_of(vec3(2.5f, 2.5f, 0)));
    AWAIT(!viewer->selection.items.count && shown_pixel(33, 32) != orange);
}

static void handles_move_turn_and_scale_and_snap(void **) {
    GuiPoint middle = pixel_of(panel_middle);
    f32 unit = pixel_of(vec3(1, 1, 0)).x - middle.x, ring = 6 * gui_unit() * sqrt(0.5f);
    u32 undo_count = viewer->status.undo_count;
    select_item(viewer, (Selectable){SELECT_NODE, 0, 0}, false);
    drag(beside(middle, 50, 0), beside(middle, 50 + 0.73f * unit, 35));
    assert_near(panel().translation[0], 0.73, 0.01);
    assert_true(panel().translation[1] == 0 && panel().translation[2] == 0 &&
                viewer->status.undo_count == undo_count + 1);
    press("Z", true);
    press("X", false);
    drag(beside(middle, 0, -50), beside(middle, 9, -50 - 0.73f * unit));
    assert_near(panel().translation[1], 0.7, 1e-5);
    press("Z", true);

    press("R", false); /* about Z, by a little more than a quarter turn against the clock */
    drag(beside(middle, ring, -ring), beside(middle, -ring - 5, -ring));
    assert_near(panel().rotation[2], PI / 2, 1e-4);
    press("Z", true);
    press("T", false);
    drag(beside(middle, 50, 0), beside(middle, 50 + 6 * gui_unit(), 0));
    assert_near(panel().scale[0], 2, 1e-4);
    assert_near(panel().scale[1], 1, 1e-4);
}

static void a_light_and_a_part_move_together(void **) {
    act("set_light", "{'light': 0, 'position': [2, 1, 0]}");
    select_item(viewer, (Selectable){SELECT_NODE, 0, 0}, false);
    gui_send_modifiers(false, true, false);
    click_at(pixel_of(vec3(2, 1, 0))); /* its icon */
    gui_send_modifiers(false, false, false);
    assert_int_equal(viewer->selection.items.count, 2);
    drag(pixel_of(vec3(1, 1, 0)), pixel_of(vec3(0.5f, 2, 0)));
    assert_near(panel().translation[1], 1, 0.01);
    assert_near(document_light_edit(document(), 0).light.position[0], 1.5, 0.01);
    press("Z", true);
    assert_true(panel().translation[1] == 0 && document_light_edit(document(), 0).light.position[0] == 2);
}

static void a_highlight_goes_where_the_click_is(void **) {
    select_item(viewer, (Selectable){SELECT_LIGHT, 0, 0}, false);
    press("L", false);
    click_at(pixel_of(vec3(0.8f, 1.4f, 0)));
    AWAIT(document_light_edit(document(), 0).light.position[0] > 0);
    SceneLight light = document_light_edit(document(), 0).light;
    vec3 away = vec3_load(light.position) - vec3(0.8f, 1.4f, 0); /* the ray (0.8, 0.4, 4), mirrored in the panel */
    assert_near(dot(normalize(away), normalize(vec3(0.8f, 0.4f, -4))), 1, 1e-4);
}

static void a_drag_turns_the_hdri(void **) {
    act("set_environment", "{'path': 'sky.pfm'}");
    press("K", false);
    GuiPoint start = pixel_of(vec3(-2, 2, 0));
    drag(start, beside(start, viewer->picture_box.width / 4, 0));
    assert_near(abs(document()->settings.lighting.environment_rotation), PI / 2, 0.02);
    assert_near(document()->settings.camera.yaw, 0, 0);
}

static void only_the_region_is_rendered(void **) {
    press("M", false);
    drag(pixel_of(vec3(0, 2.5f, 0)), pixel_of(vec3(2, 1, 0)));
    AWAIT(viewer->status.stats.output_width < 32 && is_at_rest());
    act("set_material", "{'index': 0, 'baseColor': [0, 0, 1, 1]}");
    AWAIT(is_at_rest());
    assert_true((shown_pixel(55, 25) >> 16 & 255) > 2 * (shown_pixel(55, 25) & 255)); /* blue inside */
    assert_true((shown_pixel(40, 25) >> 16 & 255) < (shown_pixel(40, 25) & 255));     /* still orange outside */
    assert_int_equal(shown_pixel(64, 25) & 0xffffff, shown_pixel(30, 25) & 0xffffff); /* the panel's edge is in place */
    assert_int_equal(number_at(act("capture_viewport", "{'settleFrames': 0}"), "width"), 96);
}

static void snapshots_and_a_photograph_are_wiped_between(void **) {
    /* A picture that is still refining would move on from its snapshot. */
    act("set_path_tracing", "{'freezeAccumulation': true}");
    AWAIT(is_at_rest());
    press("B", false);
    press("B", false);
    load_photograph(viewer, "green.png");
    click(find_item(ITEM_TAB, "Snapshots"), 0.5f, GUI_LEFT);
    assert_true(viewer->snapshots.count == 3 && viewer->wiping && viewer->wipe_sides[1] == 2);
    assert_int_equal(viewer->snapshots.at[2].texture.pixels[0], 0xff00ff00);
    assert_memory_equal(viewer->snapshots.at[0].texture.pixels, viewer->picture.texture.pixels, sizeof(u32[96 * 64]));
    GuiPoint middle = pixel_of(vec3(0, 2, 0));
    drag(middle, beside(middle, viewer->picture_box.width / 4, 0));
    assert_near(viewer->wipe, 0.75, 0.01);
    click(find_item(ITEM_BUTTON, "Remove"), 0.5f, GUI_LEFT);
    assert_true(viewer->snapshots.count == 2 && viewer->wipe_sides[1] == 1);
    assert_true(image_write("bright.pfm", &(Image){1, 1, PIXEL_RGBA32F, 1, &(vec4){3, 3, 3, 1}}, &(Error){}));
    act("set_color_management", "{'toneMapper': 'reinhard', 'exposure': 0}");
    load_photograph(viewer, "bright.pfm");
    AWAIT(viewer->snapshots.count == 3);
    assert_int_equal(viewer->snapshots.at[2].texture.pixels[0], 0xffe1e1e1); /* 3/4 in sRGB */
}

static void a_folder_of_maps_becomes_the_material_of_a_part(void **) {
    Bytes png;
    assert_true(file_read("green.png", NULL, 1 << 20, &png, &(Error){}) && folder_create("Moss", &(Error){}));
    assert_true(write_from_outside("Moss/moss_col.png", png.at, png.size));
    free(png.at);
    u32 undo_count = viewer->status.undo_count;
    take_dropped_files(viewer, &(DroppedFile){"Moss", pixel_of(panel_middle)}, 1);
    AWAIT(viewer->status.undo_count == undo_count + 1);
    assert_string_equal(document_material(document(), document()->settings.view.selected_material)->name, "Moss");
    assert_true(number_at(probe_middle(), "baseColor.1") > 0.99 && number_at(probe_middle(), "baseColor.0") < 0.01);
}

static void a_dropped_profile_goes_to_the_selected_light_which_stays_as_bright_without_it(void **) {
    static const char text[] = "IESNA91\nTILT=NONE\n1 -1 1 3 1 1 2 0 0 0\n1 1 0\n0 90 180\n0\n300 300 0\n";
    const DroppedFile file = {"lamp.ies", pixel_of(panel_middle)};
    assert_true(write_from_outside(file.path, text, strlen(text)));
    take_dropped_files(viewer, &file, 1);
    assert_non_null(strstr(viewer->notice, "Select a point or spot light"));
    select_item(viewer, (Selectable){SELECT_LIGHT, 0, 0}, false);
    take_dropped_files(viewer, &file, 1);
    AWAIT(document_light_edit(document(), 0).light.has_image);
    assert_near(document_light_edit(document(), 0).light.intensity, 1, 0);
    click(find_item(ITEM_BUTTON, "Remove"), 0.5f, GUI_LEFT);
    assert_false(document_light_edit(document(), 0).light.has_image);
    assert_near(document_light_edit(document(), 0).light.intensity, 300, 0.01);
}

static void the_library_has_thumbnails_of_materials_studios_and_hdris(void **) {
    static const char *const names[] = {"Gold", "Outdoor", "green"};
    assert_true(folder_create(scratch_path("config/lookdev/hdri"), &(Error){}));
    assert_true(image_write(scratch_path("config/lookdev/hdri/green.hdr"),
                            &(Image){2, 1, PIXEL_RGBA32F, 1, (vec4[]){vec4(0, 1, 0, 1), vec4(0, 1, 0, 1)}},
                            &(Error){}));
    library_list(viewer);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        LibraryItem *item = viewer->library.items.at;
        while (strcmp(item->name, names[i]) != 0) item++;
        assert_int_equal(item->kind, i);
        thumbnail_request(viewer, item);
        AWAIT(!viewer->thumbnail_job.label);
        assert_non_null(item->thumbnail.pixels);
        vec4 ball = unpackUnorm4x8(item->thumbnail.pixels[item->thumbnail.width * (item->thumbnail.height + 1) / 2]);
        assert_true(item->kind == LIBRARY_HDRI ? ball.y > 2 * ball.x : ball.x > ball.z);
    }
}

static void the_outliner_hides_renames_and_groups(void **) {
    select_item(viewer, (Selectable){SELECT_NODE, 0, 0}, false);
    screen_settle();
    Item row = *find_item(ITEM_WORDS, "Floor");
    click_at((GuiPoint){screen_size.x - 2 * gui_unit(), row.box.y + 5});
    assert_false(document_node(document(), (NodeId){0, 1}).visible);
    press("G", true);
    u32 group = active().index;
    assert_true(group != 0 && panel().parent == group);
    Item name = *find_item(ITEM_WORDS, "Name");
    click_at((GuiPoint){screen_size.x - 4 * gui_unit(), name.box.y + 5});
    press("A", true);
    type_line("Стол 桌子");
    screen_settle();
    assert_string_equal(document_object(document(), group)->name, "Стол 桌子");
    press("Delete", false);
    assert_false(document_has_instance(document(), 0));
    press("Z", true);
    assert_true(document_has_instance(document(), 0));
}

static void things_are_added_and_duplicated(void **) {
    add_shape(viewer, 0);
    screen_settle();
    press("D", true);
    assert_int_equal(table_count(document()->objects), 3);
    assert_int_equal(active().index, ((const SceneObject *)table_at(document()->objects, 2))->id);
    select_item(viewer, (Selectable){SELECT_LIGHT, 0, 0}, false);
    press("D", true);
    assert_true(selectables_match(active(), (Selectable){SELECT_LIGHT, 1, 0}));
    assert_near(document_light_edit(document(), 1).light.intensity, 10, 0);
}

static void the_render_dialog_makes_a_turntable_with_layers(void **) {
    press("Enter", true);
    click(find_item(ITEM_CHOICE, "##format"), 0.5f, GUI_LEFT);
    click(find_item(ITEM_OPTION, "OpenEXR"), 0.5f, GUI_LEFT);
    static const char *const switched[] = {"Cryptomatte", "Denoise"};
    for (size_t i = 0; i < COUNT_OF(switched); i++) {
        GuiBox name = find_item(ITEM_WORDS, switched[i])->box;
        click_at((GuiPoint){name.x + name.width + gui_unit(), name.y + 5});
    }
    viewer->render_params = json_merged(viewer->render_params, parse_loosely("{'spp': 1, 'spin': 2}"));
    click(find_item(ITEM_BUTTON, "Render to a file..."), 0.5f, GUI_LEFT);
    screen_settle();
    type_line("turn####");
    AWAIT(file_exists("turn0001.exr") && !viewer->render_job.label);
    Bytes file;
    assert_true(file_read("turn0000.exr", NULL, 1 << 24, &file, &(Error){}));
    assert_non_null(memmem(file.at, file.size, "cryptomatte", strlen("cryptomatte")));
    free(file.at);
}

static void a_render_shows_progress_and_is_cancelled(void **) {
    viewer->render_params = parse_loosely("{'spp': 1000000, 'denoise': false}");
    start_render(viewer, "long.png");
    AWAIT(viewer->render_job.progress > 0);
    /* It holds the renderer, so this also shows that the interface never waits for that. */
    select_item(viewer, (Selectable){SELECT_NODE, 0, 0}, false);
    drag(pixel_of(panel_middle), pixel_of(vec3(1, 1, 0)));
    assert_near(panel().translation[0], 1, 0.01);
    press("Q", true);
    assert_int_equal(viewer->dialog, DIALOG_QUIT_RENDER);
    press("Escape", false);
    click(find_item(ITEM_BUTTON, "Cancel"), 0.5f, GUI_LEFT);
    AWAIT(!viewer->render_job.label);
    assert_string_equal(viewer->notice, "Cancelled.");
}

static void opened_files_are_remembered_newest_first(void **) {
    assert_int_equal(setenv("XDG_STATE_HOME", scratch_path("state"), 1), 0);
    recents_note_open_files(viewer);
    save_project_to(viewer, "later.json", false);
    screen_settle();
    recents_note_open_files(viewer);
    json_decref(viewer->recents);
    recents_load(viewer);
    assert_string_equal(path_name(recent_path(viewer, RECENT_FILES, 0)), "later.json");
    assert_string_equal(path_name(recent_path(viewer, RECENT_FILES, 1)), "studio.gltf");
    assert_null(recent_path(viewer, RECENT_FILES, 2));
}

#define PICTURE_TEST(name) cmocka_unit_test_setup_teardown(name, open_picture, screen_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        PICTURE_TEST(the_picture_has_two_thirds_of_the_window),
        PICTURE_TEST(a_click_selects_the_model_and_then_its_part_with_an_outline),
        PICTURE_TEST(handles_move_turn_and_scale_and_snap),
        PICTURE_TEST(a_light_and_a_part_move_together),
        PICTURE_TEST(a_highlight_goes_where_the_click_is),
        PICTURE_TEST(a_drag_turns_the_hdri),
        PICTURE_TEST(only_the_region_is_rendered),
        PICTURE_TEST(snapshots_and_a_photograph_are_wiped_between),
        PICTURE_TEST(a_folder_of_maps_becomes_the_material_of_a_part),
        PICTURE_TEST(a_dropped_profile_goes_to_the_selected_light_which_stays_as_bright_without_it),
        PICTURE_TEST(the_library_has_thumbnails_of_materials_studios_and_hdris),
        PICTURE_TEST(the_outliner_hides_renames_and_groups),
        PICTURE_TEST(things_are_added_and_duplicated),
        PICTURE_TEST(the_render_dialog_makes_a_turntable_with_layers),
        PICTURE_TEST(a_render_shows_progress_and_is_cancelled),
        PICTURE_TEST(opened_files_are_remembered_newest_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
