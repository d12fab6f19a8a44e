/* The pass graph's memory, and what a default frame holds in all. */
#include "studio.h"

#include "render/graph.h"

static Error error;

enum { BYTES = 1 << 16 };

typedef struct {
    u32 first[BYTES / sizeof(u32)], last[BYTES / sizeof(u32)];
} Readings;

/* One buffer lives through both halves, and each half has another. */
static void overlapping_lives(Graph *graph, void *context) {
    Readings *readings = context;
    static const u32 sevens[BYTES / sizeof(u32)] = {7}, eights[BYTES / sizeof(u32)] = {8},
                                    nines[BYTES / sizeof(u32)] = {9};
    Resource kept = graph_scratch(graph, BYTES), early = graph_scratch(graph, BYTES),
             late = graph_scratch(graph, BYTES);
    graph_scratch(graph, BYTES); /* never used */
    graph_upload(graph, kept, sevens);
    graph_upload(graph, early, eights);
    graph_download(graph, early, readings->first);
    graph_upload(graph, late, nines);
    graph_download(graph, kept, readings->last);
}

static void scratch_buffers_share_memory_only_at_different_times(void **) {
    static Readings readings;
    Device *device = device_open((DeviceOptions){.kind = DEVICE_CPU}, &error);
    Graph graph = {};
    assert_ok(device && graph_run(&graph, device, 0, overlapping_lives, &readings, &error), &error);
    assert_int_equal(readings.first[0], 8);
    assert_int_equal(readings.last[0], 7);
    assert_int_equal(graph_scratch_bytes(&graph), 2 * BYTES);
    graph_free(&graph, device);
    device_close(device);
}

static size_t default_frame_bytes(u32 width, u32 height, Scheduler scheduler) {
    Studio studio = studio_open(width, height);
    add_ball(&studio, glass(0, true), vec3(0, 0, 4), 1, 4);
    add_ball(&studio, metal(0.9f, 0.3f), vec3(2, 0, 4), 1, 4);
    studio.settings = settings_default();
    studio.settings.path_tracing.scheduler = scheduler;
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, 2);
    MemoryUse memory = renderer_stats(studio.renderer)->memory;
    studio_close(&studio);
    return memory.history + memory.scratch;
}

/* Memory is a constant and so much for each pixel. Two small frames give both. */
static size_t mebibytes_at_1080p(Scheduler scheduler) {
    size_t small = default_frame_bytes(256, 128, scheduler), growth = default_frame_bytes(256, 256, scheduler) - small;
    return (small + growth * (1920 * 1080 - 256 * 128) / (256 * 128)) >> 20;
}

/* The paths in flight come on top, as far as the device has room for them: a GPU that traces in bands is slower. */
static void a_default_frame_of_1080p_holds_at_most_640_mebibytes_beside_its_paths(void **) {
    assert_uint_in_range(mebibytes_at_1080p(SCHEDULER_LOOP), 300, 640);
    assert_uint_in_range(mebibytes_at_1080p(SCHEDULER_QUEUES), 300, 860);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scratch_buffers_share_memory_only_at_different_times),
        cmocka_unit_test(a_default_frame_of_1080p_holds_at_most_640_mebibytes_beside_its_paths),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}
