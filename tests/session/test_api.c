#include "session/fixture.h"

#include "lookdev.h"

#include <pthread.h>
#include <string.h>

static LookdevContext *open_studio(void) {
    LookdevContext *context;
    LookdevError error;
    LookdevOptions options = {
        .path = "studio.gltf", .environment = "0.25,0.5,1", .width = 12, .height = 8, .device = LOOKDEV_DEVICE_CPU};
    assert_ok(lookdev_open(&options, &context, &error) == LOOKDEV_OK, &error);
    return context;
}

static void samples_add_up_and_pixels_come_back(void **) {
    LookdevContext *context = open_studio();
    LookdevError error;
    LookdevPixels pixels;
    assert_int_equal(lookdev_read_pixels(context, LOOKDEV_PIXELS_LINEAR, &pixels, NULL), LOOKDEV_ERROR_ARGUMENT);
    assert_ok(!lookdev_set(context, "quality.qualityProfile", "reference_still", &error) &&
                  !lookdev_render(context, 3, &error) && !lookdev_render(context, 2, &error) &&
                  !lookdev_read_pixels(context, LOOKDEV_PIXELS_LINEAR, &pixels, &error),
              &error);
    assert_int_equal(lookdev_stats(context).samples, 5);
    assert_int_equal(pixels.width * pixels.height, 12 * 8);
    assert_near(((float *)pixels.data)[1], 0.5, 1e-3);
    lookdev_free(pixels.data);
    lookdev_close(context);
}

static void failures_have_an_id_and_a_message(void **) {
    LookdevContext *context = open_studio(), *none = context;
    LookdevError error;
    char *result;
    assert_int_equal(lookdev_open(&(LookdevOptions){.path = "none.glb"}, &none, &error), LOOKDEV_ERROR_FILE);
    assert_null(none);
    assert_non_null(strstr(error.message, "none.glb"));
    assert_int_equal(lookdev_act(context, "set_camera", "{", &result, &error), LOOKDEV_ERROR_FORMAT);
    assert_int_equal(lookdev_act(context, "dance", NULL, &result, &error), LOOKDEV_ERROR_ARGUMENT);
    assert_int_equal(lookdev_act(NULL, "undo", NULL, &result, NULL), LOOKDEV_ERROR_ARGUMENT);
    assert_null(result);
    assert_ok(!lookdev_act(context, "list_cameras", NULL, &result, &error), &error);
    assert_non_null(strstr(result, "\"name\":\"Front\""));
    lookdev_free(result);
    lookdev_close(context);
}

static void *add_lights_and_render(void *context) {
    bool failed = false;
    for (int i = 0; i < 25; i++)
        failed |= lookdev_act(context, "add_light", NULL, NULL, NULL) || lookdev_render(context, 1, NULL);
    return failed ? context : NULL;
}

static void edits_from_many_threads_all_land(void **) {
    LookdevContext *context = open_studio();
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, add_lights_and_render, context), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        assert_null(failed);
    }
    char *result;
    assert_int_equal(lookdev_act(context, "list_lights", NULL, &result, NULL), LOOKDEV_OK);
    assert_non_null(strstr(result, "\"total\":101"));
    lookdev_free(result);
    lookdev_close(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {SESSION_TEST(samples_add_up_and_pixels_come_back),
                                       SESSION_TEST(failures_have_an_id_and_a_message),
                                       SESSION_TEST(edits_from_many_threads_all_land)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
