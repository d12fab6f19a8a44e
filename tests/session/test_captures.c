/* A window's frames follow a time budget until they rest, or until a capture is taken. */
#include "session/fixture.h"

#include "session/status.h"

static void show_frames(u32 count) {
    for (u32 i = 0; i < count; i++) {
        Error error;
        Viewport viewport;
        assert_ok(session_take_viewport(session, &viewport, &error) && session_frame(session, &viewport, &error),
                  &error);
        session_release_viewport(session);
    }
}

/* On the CPU, a window's first two frames have the lowest render scale, however quick they are. */
static void edit_in_window(const char *quality, u32 frames) {
    session_set_window_size(session, 24, 16);
    act("set_quality", quality);
    act("set_lighting", "{'intensity': 3}");
    show_frames(frames);
}

static double render_width(void) { return number_at(act("get_state", "{}"), "resolution.renderWidth"); }

static bool follows_budget(void) {
    SessionStatus status;
    session_status(session, &status);
    bool follows = status.stats.dynamic_resolution_active;
    session_status_free(&status);
    return follows;
}

static void a_capture_right_after_an_edit_has_the_full_size(void **) {
    edit_in_window("{}", 0);
    act("set_path_tracing", "{'maxAccumSamples': 3}");
    assert_true(flag_at(act("capture_viewport", "{'settled': true}"), "settled"));
    assert_near(render_width(), 24, 0);
}

static void small_frames_do_not_count_as_settled(void **) {
    edit_in_window("{}", 2);
    assert_near(number_at(act("capture_viewport", "{'settleFrames': 0}"), "samples"), 2, 0);
    assert_near(render_width(), 6, 0);
    const json_t *capture = act("capture_viewport", "{'settleFrames': 2}");
    assert_true(flag_at(capture, "settled") && number_at(capture, "samples") == 2);
    assert_near(render_width(), 24, 0);
}

static void rest_drops_coarse_history_once_and_keeps_the_full_size(void **) {
    edit_in_window("{'rayBudget': {'settleFrames': 1}}", 2);
    assert_near(render_width(), 6, 0);
    for (u32 frame = 1; frame <= 3; frame++) {
        show_frames(1);
        assert_near(number_at(act("get_state", "{}"), "frameState.progressiveSampleCount"), frame, 0);
        assert_near(render_width(), 24, 0);
    }
    assert_false(follows_budget());
    act("set_lighting", "{'intensity': 2}");
    show_frames(1);
    assert_true(follows_budget()); /* at the scale that it had reached, which depends on the machine */
}

static void the_dynamic_mode_keeps_its_budget(void **) {
    edit_in_window("{'resolutionMode': 'dynamic'}", 1);
    const json_t *capture = act("capture_viewport", "{'settleFrames': 2}");
    assert_true(flag_at(capture, "settled") && number_at(capture, "samples") == 2);
    assert_near(render_width(), 6, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {SESSION_TEST(a_capture_right_after_an_edit_has_the_full_size),
                                       SESSION_TEST(small_frames_do_not_count_as_settled),
                                       SESSION_TEST(rest_drops_coarse_history_once_and_keeps_the_full_size),
                                       SESSION_TEST(the_dynamic_mode_keeps_its_budget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
