/* Each allocation of finished output and of the benchmark fails in turn. Each must end in success or in that error, and
 * the sanitizers watch for what leaks. */
#include "support.h"

#include "bench/analyze.h"
#include "bench/harness.h"
#include "bench/report.h"
#include "output/part.h"

static Device *device;
static Session *session;

static int open_scene(void **) {
    Error error;
    const char *path = scratch_file("one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    device = device_open((DeviceOptions){.kind = DEVICE_CPU}, &error);
    session = device ? session_create(&error) : NULL;
    assert_ok(session && session_use_device(session, device, &error) &&
                  session_open(session, (OpenRequest){.path = path, .width = 4, .height = 4}, NULL, &error) &&
                  session_set(session, "quality.qualityProfile", "reference_still", &error),
              &error);
    return 0;
}

static int close_scene(void **) {
    session_free(session);
    device_close(device);
    return 0;
}

static void fail_each_allocation(bool (*work)(Error *error)) {
    Error error;
    assert_ok(work(&error), &error);
    for (long countdown = 0;; countdown++) {
        memory_inject_failure(countdown);
        bool ok = work(&error), fired = memory_inject_failure(-1) < 0;
        if (!ok) assert_error(&error, ERROR_OUT_OF_MEMORY, "memory");
        if (fired) continue;
        assert_true(ok && countdown > 10);
        return;
    }
}

static const char *picture, *part, *folder, *page;

static bool render_and_merge(Error *error) {
    OutputRequest requests[] = {
        {.paths = {&part, 1}, .samples = 1, .part_count = 1, .checkpoint_seconds = 60},
        {.paths = {&picture, 1}, .samples = 1, .overwrite = true, .sequence.turntable = 1},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(requests); i++) {
        OutputReport report;
        ok = output_render(session, &requests[i], &report, error);
        output_report_free(&report);
    }
    RenderResult result = {};
    ok = ok && parts_merge((Paths){&part, 1}, &result, &(Warnings){}, error);
    render_result_free(&result);
    return ok;
}

static bool run_benchmark(Error *error) {
    Bench *bench = bench_start(session, &(BenchRequest){.output = folder, .frames = 1, .capture_every = 1}, error);
    json_t *summary = bench && bench_step(bench, error) ? bench_finish(bench, error) : NULL;
    bench_free(bench);
    json_decref(summary);
    return summary != NULL;
}

static bool analyze_and_report(Error *error) {
    json_t *verdict = bench_analyze(&(AnalysisRequest){.folder = folder, .references = folder}, error);
    json_decref(verdict);
    return verdict && bench_write_report(&folder, 1, page, error);
}

static void output_survives(void **) {
    picture = scratch_path("turn.png");
    part = scratch_path("part.exr");
    fail_each_allocation(render_and_merge);
}

static void benchmarks_survive(void **) {
    folder = scratch_path("run");
    page = scratch_path("page.html");
    fail_each_allocation(run_benchmark);
    fail_each_allocation(analyze_and_report);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(output_survives), cmocka_unit_test(benchmarks_survive)};
    return cmocka_run_group_tests(tests, open_scene, close_scene);
}
