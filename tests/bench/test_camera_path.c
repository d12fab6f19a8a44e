#include "support.h"

#include "base/memory.h"
#include "output/camera_path.h"

#include <string.h>

#define KEY(frame, x, yaw) "{\"frame\": " #frame ", \"position\": [" #x ", 0, 0], \"pitch\": 0, \"yaw\": " #yaw

static void poses_follow_the_keys(void **) {
    static const char text[] =
        "\xef\xbb\xbf{\"keyframes\": [\r\n" KEY(10, 1, 3) "}," KEY(20, 3, -3) "}," KEY(30, 9, 1) ", \"cut\": true}]}";
    static const struct {
        u32 frame;
        double x, yaw;
        bool cut;
    } expected[] = {{0, 1, 3, false},   {15, 2, M_PI, false}, {20, 3, -3, false},
                    {29, 3, -3, false}, {30, 9, 1, true},     {31, 9, 1, false}};
    Error error;
    CameraPath path;
    assert_ok(camera_path_parse(text, strlen(text), "path.json", &path, &error), &error);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        Camera camera = {};
        assert_int_equal(camera_path_place(&path, expected[i].frame, &camera), expected[i].cut);
        assert_near(camera.position[0], expected[i].x, 1e-6);
        assert_near(camera.yaw, expected[i].yaw, 1e-6);
    }
    camera_path_free(&path);
}

static void a_bad_path_names_the_key_and_the_cause(void **) {
    static const char *const cases[][2] = {
        {"{\"keyframes\": []}", "keyframes must be a list of 1 to"},
        {"{\"keyframes\": [" KEY(5, 0, 0) "}," KEY(5, 0, 0) "}]}", "keyframes[1].frame is 5, but frames must rise"},
        {"{\"keyframes\": [" KEY(-1, 0, 0) "}]}", "keyframes[0].frame must be a whole number"},
        {"{\"keyframes\": [" KEY(0, 0, 0) ", \"roll\": 1}]}", "keyframes[0].roll is not known"},
        {"{\"keyframes\": [" KEY(0, 1e300, 0) "}]}", "keyframes[0].position must be 3 numbers"},
        {"{\"keyframes\": [{\"frame\": 0}]}", "keyframes[0].position is missing"},
        {"{\"schemaVersion\": 2}", "schemaVersion"},
        {"{\"keyframes\":\n[", "path.json:2:1"},
        {"[]", "path.json: A camera path is a JSON object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        CameraPath path;
        assert_false(camera_path_parse(cases[i][0], strlen(cases[i][0]), "path.json", &path, &error));
        assert_error(&error, ERROR_FORMAT, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(poses_follow_the_keys),
                                       cmocka_unit_test(a_bad_path_names_the_key_and_the_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
