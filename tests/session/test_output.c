/* Finished output of an edited project. */
#include "session/fixture.h"

#include "output/part.h"

static void render(const char *path, OutputRequest request) {
    Error error;
    OutputReport report;
    request.paths = (Paths){&path, 1};
    request.samples = 2;
    act("set_quality", "{'qualityProfile': 'reference_still'}");
    assert_ok(output_render(session, &request, &report, &error), &error);
    output_report_free(&report);
}

static void a_sequence_follows_an_animated_camera(void **) {
    export_studio("\"node\":0", "\"node\":2");
    act("reload_scene", "{}");
    act("set_animation", "{'animation': 'Slide', 'time': 0}");
    render("f#.pfm", (OutputRequest){.animation = "Slide",
                                     .sequence = {.has_range = true, .first = 1, .last = 1, .frames_a_second = 2}});
    act("set_animation", "{'animation': ''}");
    act("set_camera", "{'position': [2, 1, 0]}");
    render("still.pfm", (OutputRequest){});
    Error error;
    Image frame, still;
    assert_ok(image_read("f1.pfm", NULL, &frame, &error) && image_read("still.pfm", NULL, &still, &error), &error);
    assert_images_equal(&frame, &still);
}

static void parts_differ_if_a_texture_of_the_project_does(void **) {
    static const char *const parts[] = {"0.exr", "1.exr"};
    act("set_material", "{'index': 0, 'textures': {'baseColor': 'green.png'}}");
    render(parts[0], (OutputRequest){.part_index = 0, .part_count = 2});
    assert_int_equal(rename("clear.png", "green.png"), 0);
    act("reload_scene", "{}");
    render(parts[1], (OutputRequest){.part_index = 1, .part_count = 2});
    Error error;
    RenderResult whole;
    assert_false(parts_merge((Paths){parts, 2}, &whole, &(Warnings){}, &error));
    assert_error(&error, ERROR_FORMAT, "the project's edits");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_sequence_follows_an_animated_camera),
        SESSION_TEST(parts_differ_if_a_texture_of_the_project_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
