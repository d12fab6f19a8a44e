/* The action `render`, waited for and not. */
#include "session/fixture.h"

#include "base/clock.h"
#include "base/folders.h"
#include "image/image.h"

#include <string.h>

#define ENDLESS "'spp': 1048576, 'width': 64, 'height': 64, 'denoise': false"

static const json_t *await_end(void) {
    while (strcmp(text_at(act("get_render_job", "{}"), "state"), "running") == 0) clock_sleep(0.01);
    return act("get_render_job", "{}");
}

static void a_job_renders_the_project_as_it_was_when_it_began(void **) {
    assert_string_equal(text_at(act("get_render_job", "{}"), "state"), "none");
    act("render", "{'path': 'waited.exr', 'spp': 4, 'denoise': false}");
    act("render", "{'path': 'job.exr', 'spp': 4, 'denoise': false, 'wait': false}");
    act("set_material", "{'index': 1, 'baseColor': [0, 1, 0, 1]}");
    const json_t *job = await_end();
    assert_string_equal(text_at(job, "state"), "done");
    assert_near(number_at(job, "progress"), 1, 0);
    assert_true(path_has_suffix(text_at(job, "files.0"), "job.exr"));
    Error error;
    Image waited, of_job;
    assert_ok(image_read("waited.exr", NULL, &waited, &error), &error);
    assert_ok(image_read("job.exr", NULL, &of_job, &error), &error);
    assert_images_equal(&of_job, &waited);
}

static void a_job_can_be_cancelled_and_runs_alone(void **) {
    assert_string_equal(text_at(act("render", "{'path': 'long.png', 'wait': false, " ENDLESS "}"), "state"), "running");
    refused("render", "{'path': 'other.png', 'wait': false}", ERROR_CONFLICT, "cancel_render");
    assert_string_equal(text_at(act("cancel_render", "{}"), "state"), "cancelled");
    assert_int_equal(number_at(act("render", "{'path': 'next.png', 'spp': 1, 'denoise': false}"), "written"), 1);
    refused("render", "{'path': 'wrong.txt', 'wait': false}", ERROR_ARGUMENT, "wrong.txt");
    act("render", "{'path': 'left.png', 'wait': false, " ENDLESS "}"); /* closing the session ends it */
}

static void a_render_that_runs_out_of_time_gives_the_noise_that_is_left(void **) {
    const json_t *result =
        act("render", "{'path': 'a.exr', 'noise': 1e-6, 'seconds': 0.1, 'width': 8, 'denoise': false}");
    assert_true(number_at(result, "spp") < 2 || number_at(result, "noise") > 1e-6);
    assert_true(json_is_null(member(act("render", "{'path': 'a.exr', 'spp': 2, 'denoise': false}"), "noise")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_job_renders_the_project_as_it_was_when_it_began),
        SESSION_TEST(a_job_can_be_cancelled_and_runs_alone),
        SESSION_TEST(a_render_that_runs_out_of_time_gives_the_noise_that_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
