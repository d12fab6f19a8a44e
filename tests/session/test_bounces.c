/* Whose limit on bounces holds: the scene's or the project's. */
#include "session/fixture.h"

static double limit_of_still(void) {
    act("set_quality", "{'qualityProfile': 'reference_still'}");
    return session_settings(session).path_tracing.bounce_limit;
}

static void a_project_that_gives_a_limit_wins_over_its_scene(void **) {
    scratch_file("studio/shallow.pbrt", "Integrator \"path\" \"integer maxdepth\" 1 WorldBegin Shape \"sphere\"\n");
    for (u32 gives = 0; gives < 2; gives++) {
        write_json("shallow.lookdevpt.json",
                   gives ? "{'schemaVersion': 4, 'scenePath': 'shallow.pbrt', 'pathTracing': {'bounceLimit': 0}}"
                         : "{'schemaVersion': 4, 'scenePath': 'shallow.pbrt'}");
        act("load_project", "{'path': 'shallow.lookdevpt.json'}");
        act("save_project", "{}");
        assert_near(limit_of_still(), !gives, 0);
        act("load_project", "{'path': 'shallow.lookdevpt.json'}");
        assert_near(limit_of_still(), !gives, 0);
    }
}

static void a_limit_is_saved_after_the_scene_has_changed(void **) {
    scratch_file("studio/shallow.pbrt", "Integrator \"path\" \"integer maxdepth\" 1 WorldBegin Shape \"sphere\"\n");
    act("set_path_tracing", "{'bounceLimit': 3}");
    act("set_scene", "{'path': 'shallow.pbrt'}");
    act("save_project_as", "{'path': 'deep.lookdevpt.json'}");
    act("load_project", "{'path': 'deep.lookdevpt.json'}");
    assert_near(limit_of_still(), 3, 0);

    act("set_path_tracing", "{'bounceLimit': 0}");
    act("reload_scene", "{}");
    act("save_project", "{}");
    act("load_project", "{'path': 'deep.lookdevpt.json'}");
    assert_near(limit_of_still(), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {SESSION_TEST(a_project_that_gives_a_limit_wins_over_its_scene),
                                       SESSION_TEST(a_limit_is_saved_after_the_scene_has_changed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
