#include "session/fixture.h"

#include <string.h>
#include <unistd.h>

Session *session;
Device *device;
static json_t *last_result;

/* ThreadSanitizer cannot see Embree's own locks, and jansson tests for a constant before it counts atomically. */
__attribute__((visibility("default"))) const char *
__tsan_default_suppressions(void) { // NOLINT(bugprone-reserved-identifier)
    return "race:libembree4\nrace:libtbb\nrace:json_incref\nrace:json_decref\n";
}

int fixture_open(void **) {
    Error error;
    const char *folder = scratch_path("studio");
    assert_ok(studio_write(folder, &error), &error);
    assert_int_equal(chdir(folder), 0);
    assert_int_equal(setenv("XDG_CONFIG_HOME", scratch_path("config"), 1), 0);
    device = device_open((DeviceOptions){.kind = DEVICE_CPU}, &error);
    session = device ? session_create(&error) : NULL;
    assert_ok(session && session_use_device(session, device, &error), &error);
    assert_ok(session_open(session, (OpenRequest){.path = "studio.gltf", .width = 24, .height = 16}, NULL, &error),
              &error);
    return 0;
}

int fixture_close(void **) {
    session_free(session);
    device_close(device);
    json_decref(last_result);
    last_result = NULL;
    return 0;
}

const json_t *act(const char *action, const char *params) {
    Error error;
    json_t *object = parse_loosely("%s", params);
    json_decref(last_result);
    last_result = session_call(session, action, object, NULL, &error);
    json_decref(object);
    assert_ok(last_result, &error);
    return last_result;
}

json_t *project_now(void) { return json_deep_copy(member(act("get_project", "{}"), "project")); }

void refused(const char *action, const char *params, ErrorId id, const char *words) {
    Error error;
    json_t *before = json_deep_copy(act("get_project", "{}")), *object = parse_loosely("%s", params);
    assert_null(session_call(session, action, object, NULL, &error));
    assert_error(&error, id, words);
    assert_json_equal(act("get_project", "{}"), before);
    json_decref(object);
    json_decref(before);
}

void assert_json_equal(const json_t *value, const json_t *expected) {
    if (json_equal(value, expected)) return;
    const char *key;
    json_t *each;
    json_object_foreach((json_t *)expected, key, each) {
        if (json_equal(json_object_get(value, key), each)) continue;
        print_message("in %s\n", key);
        if (json_object_get(value, key)) assert_json_equal(json_object_get(value, key), each);
    }
    fail_msg("%s\nis not\n%s", json_dumps(value, JSON_ENCODE_ANY), json_dumps(expected, JSON_ENCODE_ANY));
}

Image still_now(Session *of) {
    Error error;
    Viewport viewport;
    Image image;
    assert_ok(session_take_viewport(of, &viewport, &error), &error);
    viewport.settings.quality.quality_profile = PROFILE_REFERENCE_STILL;
    viewport.settings.view.debug_view = VIEW_FINAL;
    viewport.settings.path_tracing.freeze_accumulation = false;
    viewport.request = (FrameRequest){.width = 24, .height = 16, .samples = 2, .sample_limit = 2};
    assert_ok(session_frame(of, &viewport, &error) && renderer_read(viewport.renderer, LAYER_BEAUTY, &image, &error),
              &error);
    session_release_viewport(of);
    return image;
}

void assert_images_equal(Image *image, Image *expected) {
    for (size_t i = 0; i < 4 * image_pixel_count(expected); i++)
        assert_near(((f32 *)image->pixels)[i], ((f32 *)expected->pixels)[i], 0);
    image_free(image);
    image_free(expected);
}

const json_t *probe_middle(void) {
    return member(act("probe_surfaces", "{'points': [{'x': 0.5, 'y': 0.5}]}"), "probes.0");
}

double other_value(const Field *field, double value) {
    if (field->type == FIELD_BOOLEAN) return value == 0;
    if (field->type == FIELD_CHOICE) return ((u32)value + 1) % choice_count(field->choices);
    double step = field->type == FIELD_INTEGER ? 1 : fmin((field->high - field->low) / 4, 0.5);
    return fmax(value + step <= field->high ? value + step : value - step, field->low);
}

void write_json(const char *name, const char *text) {
    Error error;
    json_t *value = parse_loosely("%s", text);
    assert_ok(json_write_file(name, NULL, value, &error), &error);
    json_decref(value);
}

static void *allocate_for_json(size_t size) { return memory_allocate(1, size, &(Error){}); }

/* Its parser does not survive a failure to grow its buffer, so only new allocations fail. */
void inject_into_json(void) { json_set_alloc_funcs2(allocate_for_json, realloc, free); }

void export_studio(const char *old, const char *new) {
    Error error;
    Bytes file;
    assert_ok(file_read("studio.gltf", NULL, 1 << 20, &file, &error), &error);
    const char *text = (const char *)file.at, *place = strstr(text, old);
    assert_non_null(place);
    char *changed = text_format(&error, "%.*s%s%s", (int)(place - text), text, new, place + strlen(old));
    assert_true(changed && write_from_outside("studio.gltf", changed, strlen(changed)));
    free(changed);
    free(file.at);
}
