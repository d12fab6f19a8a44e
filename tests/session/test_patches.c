/* A scene that is large enough to be patched shows, after any edits, what its saved project does. */
#include "render/state.h"
#include "session/fixture.h"
#include "session/random_actions.h"

#include <stdio.h>

enum { WIDTH = 48, HEIGHT = 32, EDIT_COUNT = 90, EDITS_A_CHECK = 3, OBJECT_COUNT = 8 };

static Error error;

/* With no limit of its own, a still keeps the patches. */
static Image preview(Session *of, u32 view, bool *is_patched) {
    Viewport viewport;
    Image image;
    assert_ok(session_take_viewport(of, &viewport, &error), &error);
    viewport.settings.quality.quality_profile = PROFILE_REFERENCE_STILL;
    viewport.settings.view.debug_view = view;
    viewport.request = (FrameRequest){.width = WIDTH, .height = HEIGHT, .samples = 1};
    renderer_reset(viewport.renderer, HISTORY_ACCUMULATION);
    assert_ok(session_frame(of, &viewport, &error) && renderer_read(viewport.renderer, LAYER_BEAUTY, &image, &error),
              &error);
    *is_patched = viewport.renderer->scene->geometry.is_patched;
    session_release_viewport(of);
    return image;
}

static f32 random_offset(uint64_t *seed) { return f32(random_below(seed, 2001)) / 997 - 1; }

/* It may name an object that is gone, and is then refused. */
static void edit_at_random(uint64_t *seed) {
    static const char *const materials[] = {"Paint", "Stone", "Ink", ""}, *const grounds[] = {"off", "floor"};
    char id[16], shift[64];
    u32 object = random_below(seed, OBJECT_COUNT), choice = random_below(seed, 4);
    snprintf(id, sizeof id, object ? "%u" : "0/%u", object ? object : choice % 2);
    f32 x = random_offset(seed), y = random_offset(seed), z = random_offset(seed);
    snprintf(shift, sizeof shift, "[%g, %g, %g]", x, 0.3f * y, z);
    const struct {
        const char *action;
        json_t *params;
    } edits[] = {
        {"move_objects", parse_loosely("{'objects': ['%s'], 'translate': %s, 'angle': 0.4}", id, shift)},
        {"set_object", parse_loosely("{'object': '%s', 'visible': %s}", id, choice ? "true" : "false")},
        {"duplicate_objects", parse_loosely("{'objects': ['%s'], 'translate': %s}", id, shift)},
        {"delete_objects", parse_loosely("{'objects': ['%u']}", object + 3)},
        {"assign_material", parse_loosely("{'objects': ['%s'], 'material': '%s'}", id, materials[choice])},
        {"add_shape", parse_loosely("{'shape': 'cone', 'translation': %s}", shift)},
        {"set_material",
         parse_loosely("{'index': %u, 'alphaMasked': true, 'baseColor': [1, 0, 1, %u]}", object % 3, choice % 2)},
        {"add_light", parse_loosely("{'type': 'disc', 'position': %s, 'radius': 0.2}", shift)},
        {"set_ground", parse_loosely("{'mode': '%s'}", grounds[choice % 2])},
        {"undo", json_object()},
        {"redo", json_object()},
    };
    u32 edit = random_below(seed, COUNT_OF(edits));
    json_decref(session_call(session, edits[edit].action, edits[edit].params, NULL, &error));
    for (size_t i = 0; i < COUNT_OF(edits); i++) json_decref(edits[i].params);
}

/* An edge may fall on the other side of a sample. */
static void assert_few_pixels_differ(Image image, Image expected) {
    u32 differing = 0;
    for (size_t i = 0; i < image_pixel_count(&image); i++)
        differing += length(image_pixel(&image, i) - image_pixel(&expected, i)) > 0.01f;
    assert_uint_in_range(differing, 0, 2);
    image_free(&image);
    image_free(&expected);
}

static void random_edits_show_as_their_project_does(void **) {
    act("add_shape", "{'shape': 'sphere', 'translation': [1.2, 0.1, -1]}");
    act("add_shape", "{'shape': 'cylinder', 'translation': [-1.2, 0.2, -1]}");
    act("duplicate_objects", "{'objects': ['2'], 'translate': [0.3, 1.3, 0.2]}");
    session_mark_clean(session);
    Device *other_device = device_open((DeviceOptions){.kind = DEVICE_CPU}, &error);
    uint64_t seed = 7;
    u32 patched_count = 0;
    for (u32 edit = 0; edit < EDIT_COUNT; edit++) {
        bool is_patched, fresh_is_patched;
        Image colors = preview(session, VIEW_BASE_COLOR, &is_patched);
        patched_count += is_patched;
        if (edit % EDITS_A_CHECK == 0) {
            act("save_project_as", "{'path': 'patched.lookdevpt.json', 'overwrite': true}");
            Session *fresh = session_create(&error);
            assert_ok(fresh && session_use_device(fresh, other_device, &error) &&
                          session_open(fresh, (OpenRequest){.path = "patched.lookdevpt.json"}, NULL, &error),
                      &error);
            assert_few_pixels_differ(colors, preview(fresh, VIEW_BASE_COLOR, &fresh_is_patched));
            assert_few_pixels_differ(preview(session, VIEW_WORLD_NORMAL, &is_patched),
                                     preview(fresh, VIEW_WORLD_NORMAL, &fresh_is_patched));
            assert_false(fresh_is_patched);
            session_free(fresh);
        } else {
            image_free(&colors);
        }
        for (u32 i = 0; i <= edit % 2; i++) edit_at_random(&seed);
    }
    assert_true(patched_count > EDIT_COUNT * 3 / 4);
    device_close(other_device);
}

/* What is added takes spare room and never gives it back, until the scene is laid out anew. */
static void adding_and_removing_takes_bounded_memory(void **) {
    enum { ROUNDS = 40, SETTLED = 16 };
    act("add_shape", "{'shape': 'sphere'}");
    size_t most = 0;
    for (u32 round = 0; round < ROUNDS; round++) {
        bool is_patched;
        Viewport viewport;
        act("add_shape", "{'shape': 'sphere'}");
        Image image = preview(session, VIEW_BASE_COLOR, &is_patched);
        image_free(&image);
        assert_ok(session_take_viewport(session, &viewport, &error), &error);
        MemoryUse memory = renderer_stats(viewport.renderer)->memory;
        session_release_viewport(session);
        size_t bytes = memory.geometry + memory.acceleration;
        if (round < SETTLED && bytes > most) most = bytes;
        assert_true(bytes < most + most / 4);
        act("undo", "{}");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {SESSION_TEST(random_edits_show_as_their_project_does),
                                       SESSION_TEST(adding_and_removing_takes_bounded_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
