/* Exposure never moves by itself. */
#include "session/fixture.h"

#include <math.h>

static double exposure_in_effect(void) {
    Error error;
    Viewport viewport;
    assert_ok(session_take_viewport(session, &viewport, &error) && session_frame(session, &viewport, &error), &error);
    double exposure = log2((double)renderer_stats(viewport.renderer)->display.exposure_scale);
    session_release_viewport(session);
    return exposure;
}

static void open_blinding_studio(void) {
    export_studio("\"intensity\":10", "\"intensity\":10240");
    act("set_scene", "{'path': 'studio.gltf'}");
}

static void light_that_the_user_brings_is_not_metered(void **) {
    act("set_scene", "{'path': '', 'environmentPath': 'sky.pfm'}");
    act("set_lighting", "{'environmentIntensity': 0.0001}");
    act("save_project_as", "{'path': 'dim.lookdevpt.json'}");
    act("load_project", "{'path': 'dim.lookdevpt.json'}");
    assert_near(exposure_in_effect(), 0, 0);

    write_json("lit.json", "{'scenePath': 'studio.gltf', 'lights': [{'added': true, 'position': [0, 1, -2], "
                           "'intensity': 1e6}]}");
    act("load_project", "{'path': 'lit.json'}");
    assert_near(exposure_in_effect(), 0, 0);
}

static void own_lights_are_metered_once_and_the_result_is_saved(void **) {
    open_blinding_studio();
    act("set_light", "{'light': 'Lamp', 'intensity': 1}");
    act("set_camera", "{'pitch': 1}");
    act("save_project_as", "{'path': 'metered.lookdevpt.json'}");
    double metered = exposure_in_effect();
    assert_near(metered, -10, 2); /* the lamp is 10 stops brighter than in the studio, which needs no exposure */
    assert_near(number_at(act("get_state", "{}"), "view.meteredExposure"), metered, 1e-5);

    export_studio("\"intensity\":10240", "\"intensity\":10");
    act("reload_scene", "{}");
    assert_near(exposure_in_effect(), metered, 0);
    act("load_project", "{'path': 'metered.lookdevpt.json'}");
    assert_near(exposure_in_effect(), metered, 0);
    act("set_color_management", "{'exposure': 1}");
    assert_near(exposure_in_effect(), 1, 0);
}

static void metering_again_follows_the_light_and_can_be_undone(void **) {
    double dim = number_at(act("meter_exposure", "{}"), "exposure");
    act("set_light", "{'light': 'Lamp', 'intensity': 640}");
    assert_near(exposure_in_effect(), dim, 1e-5);
    act("meter_exposure", "{}");
    assert_near(exposure_in_effect(), dim - 6, 1e-5);
    act("undo", "{}");
    assert_near(exposure_in_effect(), dim, 1e-5);
    act("remove_light", "{'light': 'Lamp'}");
    refused("meter_exposure", "{}", ERROR_UNSUPPORTED, "nothing to meter");
}

/* A wall under uniform light has a luminance of 0.5. A panel that lights only the camera hides most of it. */
static void a_lamp_in_view_does_not_darken_the_room(void **) {
    scratch_file("studio/room.pbrt", "LookAt 0 0 -1 0 0 0 0 1 0 Camera \"perspective\" \"float fov\" 60 WorldBegin\n"
                                     "LightSource \"infinite\" \"rgb L\" [1 1 1]\n"
                                     "Shape \"bilinearmesh\" \"point3 P\" [-9 -9 5 9 -9 5 -9 9 5 9 9 5]\n"
                                     "AreaLightSource \"diffuse\" \"rgb L\" [5000 5000 5000]\n"
                                     "Shape \"bilinearmesh\" \"point3 P\" [-2 -1 0 -2 1 0 0.4 -1 0 0.4 1 0]\n");
    act("set_scene", "{'path': 'room.pbrt'}");
    assert_near(exposure_in_effect(), 0, 0);
    assert_near(number_at(probe_middle(), "emissive.0"), 5000, 1);
    assert_near(number_at(act("meter_exposure", "{}"), "exposure"), log2(0.18 / 0.5), 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(light_that_the_user_brings_is_not_metered),
        SESSION_TEST(own_lights_are_metered_once_and_the_result_is_saved),
        SESSION_TEST(metering_again_follows_the_light_and_can_be_undone),
        SESSION_TEST(a_lamp_in_view_does_not_darken_the_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
