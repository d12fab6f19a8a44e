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

int main(void) {
    const struct CMUnitTest tests[] = {SESSION_TEST(a_project_that_gives_a_limit_wins_over_its_scene)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
