/* The neural denoiser's kernels on each kind of device, against what PyTorch made of the same recording and weights.
 * training/parity.py writes both files. */
#include "../../training/recording.h"
#include "studio.h"

#include "base/file.h"
#include "render/realtime/frame.h"
#include "render/upload/display.h"

#include <string.h>

enum { FRAMES = 3, WIDTH = 40, HEIGHT = 16, UPSCALING = 2 };
enum { PIXELS = WIDTH * HEIGHT, OUTPUT_PIXELS = UPSCALING * UPSCALING * PIXELS, LIGHTS = SIGNAL_COUNT * PIXELS };

typedef uvec2 Plane[PIXELS];

typedef struct {
    vec2 jitters[FRAMES];
    Plane planes[FRAMES][RECORDED_PLANES];
} Recording;

typedef struct {
    uvec2 lights[LIGHTS], colors[PIXELS], resolved[OUTPUT_PIXELS];
} Results;

typedef struct {
    Frame frame;
    const Plane *planes;
    const uvec2 *colors;
    Results results;
} Replay;

static Error error;
static Recording recording;
static Results expected[FRAMES];

static void read_exactly(const char *name, void *data, size_t size) {
    size_t found = size;
    assert_ok(file_read_start(data_path(name), data, &found, &error), &error);
    assert_int_equal(found, size);
}

static int read_files(void **) {
    read_exactly("neural/recording.bin", &recording, sizeof recording);
    read_exactly("neural/expected.bin", expected, sizeof expected);
    return 0;
}

static void upload_inputs(Graph *graph, const NeuralResources *neural, const Plane *planes) {
    static uvec2 lights[LIGHTS];
    uvec2 *features;
    assert_ok(ALLOCATE(features, neural->features.values.size / sizeof(uvec2), &error), &error);
    memset(features, 0xff, neural->features.values.size); /* the padding is NaN, as scratch memory may be */
    for (u32 slot = 0; slot < PIXELS; slot++) {
        for (u32 quad = 0; quad < RECALLED_QUAD; quad++)
            features[quad_index(neural->features.shape, pixel_of_slot(slot, WIDTH), quad)] =
                planes[RECORDED_FEATURES + quad][slot];
        for (u32 i = 0; i < SIGNAL_COUNT; i++) lights[history_index(slot, i)] = planes[RECORDED_LIGHTS + i][slot];
    }
    graph_upload(graph, neural->features.values, features);
    graph_upload(graph, neural->guides, planes[RECORDED_GUIDES]);
    graph_upload(graph, neural->lights, lights);
    free(features);
}

static void replay_passes(Graph *graph, void *context) {
    Replay *replay = context;
    Frame *frame = &replay->frame;
    FrameResources *resources = &frame->resources;
    resources->resolved = graph_history_pair(graph, "resolved", OUTPUT_PIXELS * sizeof(uvec2));
    neural_create_resources(graph, frame);
    graph_set_parameters(graph, &frame->job.parameters, NULL);
    upload_inputs(graph, &resources->neural, replay->planes);
    neural_filter(graph, frame);
    Resource colors = graph_scratch(graph, PIXELS * sizeof(uvec2));
    graph_upload(graph, colors, replay->colors);
    neural_blend(graph, frame, colors);
    graph_download(graph, resources->neural.filtered.current, replay->results.lights);
    graph_download(graph, resources->resolved.current, replay->results.resolved);
}

/* A half float's step is 0.001 of its value. Each of five passes and of a dozen layers rounds. */
static void assert_same_colors(const uvec2 *found, const uvec2 *wanted, u32 count, const char *name) {
    constexpr f32 DARK = 1e-3f;
    f32 sum = 0, worst = 0;
    for (u32 i = 0; i < count; i++) {
        vec3 truth = unpack_halves(wanted[i]).xyz;
        f32 difference = max_component(abs(unpack_halves(found[i]).xyz - truth)) / (max_component(truth) + DARK);
        sum += difference;
        worst = max(worst, difference);
    }
    print_message("%s: differs by %.5f on average, and %.5f at most\n", name, sum / (f32)count, worst);
    assert_near(sum / (f32)count, 0, 0.001);
    assert_near(worst, 0, 0.01);
}

static void replay_on(DeviceOptions options, bool uses_matrices) {
    static Replay replay;
    Device *device = device_open(options, &error);
    assert_ok(device, &error);
    assert_int_equal(device_info(device)->uses_matrices, uses_matrices);
    replay.frame = (Frame){.output_width = UPSCALING * WIDTH, .output_height = UPSCALING * HEIGHT, .capacity = PIXELS};
    Frame *frame = &replay.frame;
    FrameData *data = &frame->job.parameters.frame;
    *data = (FrameData){
        .width = WIDTH, .height = HEIGHT, .previous_width = WIDTH, .previous_height = HEIGHT, .signal_scale = 1};
    assert_ok(buffer_resize(device, &frame->job.display_pixels, OUTPUT_PIXELS * sizeof(u32), &error), &error);
    DeviceDisplay display = {};
    assert_ok(device_display_update(&display, device, &(HostProgram){}, &error), &error);
    frame->job.display = device_display_of(&display, (Display){});
    Graph graph = {};
    for (u32 i = 0; i < FRAMES; i++) {
        data->view.jitter = recording.jitters[i];
        replay.planes = recording.planes[i];
        replay.colors = expected[i].colors;
        assert_ok(graph_run(&graph, device, 0, replay_passes, &replay, &error), &error);
        assert_same_colors(replay.results.lights, expected[i].lights, LIGHTS, "the filter");
        assert_same_colors(replay.results.resolved, expected[i].resolved, OUTPUT_PIXELS, "the blend");
    }
    graph_free(&graph, device);
    buffer_free(device, &frame->job.display_pixels);
    device_display_free(&display, device);
    device_close(device);
}

static void the_cpu_agrees_with_pytorch(void **) {
    replay_on((DeviceOptions){.kind = DEVICE_CPU}, false);
    replay_on((DeviceOptions){.kind = DEVICE_CPU, .lane_limit = 8}, false);
    replay_on((DeviceOptions){.kind = DEVICE_CPU, .lane_limit = 1}, false);
}

static void portable_vulkan_agrees_with_pytorch(void **) {
    replay_on((DeviceOptions){.kind = DEVICE_VULKAN, .avoids_matrices = true}, false);
}

static void cooperative_matrices_agree_with_pytorch(void **) {
    replay_on((DeviceOptions){.kind = DEVICE_VULKAN}, true);
}

int main(void) {
    validate_vulkan();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_agrees_with_pytorch),
        cmocka_unit_test(portable_vulkan_agrees_with_pytorch),
        cmocka_unit_test(cooperative_matrices_agree_with_pytorch),
    };
    return cmocka_run_group_tests(tests, read_files, NULL);
}
