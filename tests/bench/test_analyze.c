/* Runs that are painted, not rendered, each with one planted fault that one metric must catch. */
#include "support.h"

#include "base/json/values.h"
#include "bench/analyze.h"
#include "bench/files.h"
#include "bench/metrics.h"
#include "image/tone_map.h"

#include <string.h>

enum { WIDTH = 96, HEIGHT = 64, FRAMES = 24, LIGHT_SWITCH = 4 };

typedef struct {
    bool moves, switches; /* what happens in the scene */
    f32 blur, flicker, loss, lag;
} Painting;

static f32 paint(const Painting *painting, u32 frame, u32 x, u32 y) {
    f32 distance = length(vec2(f32(x) - 40.0f - (painting->moves ? f32(frame) : 0.0f), f32(y) - 31.3f)) - 19.0f;
    f32 value = mix(0.9f, 0.2f, smoothstep(-1.5f - painting->blur, 1.5f + painting->blur, distance));
    if (painting->switches && frame >= LIGHT_SWITCH)
        value *= 0.5f + 0.5f * powf(painting->lag, f32(frame - LIGHT_SWITCH + 1));
    return value * (1.0f - painting->loss) * (1.0f + (frame % 2 ? painting->flicker : -painting->flicker));
}

static void write_frame(const char *folder, const Painting *painting, u32 frame) {
    Error error;
    Image linear, shown;
    assert_ok(image_create(&linear, WIDTH, HEIGHT, PIXEL_RGBA32F, &error), &error);
    for (u32 i = 0; i < WIDTH * HEIGHT; i++)
        ((vec4 *)linear.pixels)[i] = vec4(paint(painting, frame, i % WIDTH, i / WIDTH));
    RunPath hdr = run_path(folder, capture_name(frame, BEAUTY_HDR_FILE).text),
            ldr = run_path(folder, capture_name(frame, BEAUTY_LDR_FILE).text);
    assert_ok(folder_create(run_path(folder, capture_name(frame, "").text).text, &error) &&
                  image_write(hdr.text, &linear, &error) &&
                  image_tone_map(&linear, (Display){.exposure_scale = 1}, false, &shown, &error) &&
                  image_write(ldr.text, &shown, &error),
              &error);
    image_free(&linear);
    image_free(&shown);
}

static const char *write_run(const char *name, Painting painting) {
    Error error;
    const char *folder = scratch_path(name);
    json_t *artifacts = json_array();
    for (u32 frame = 0; frame < FRAMES; frame++) {
        write_frame(folder, &painting, frame);
        artifacts = json_plus(artifacts, json_pack("{s:s, s:i, s:i, s:b}", "path", BEAUTY_HDR_FILE, "frameIndex", frame,
                                                   "measuredFrameIndex", frame, "moving", painting.moves));
    }
    json_t *changes =
        painting.switches ? json_pack("[{s:i, s:s}]", "frame", LIGHT_SWITCH, "kind", "event") : json_array();
    assert_ok(
        run_write_json(folder, MANIFEST_FILE, json_pack("{s:o}", "artifacts", artifacts), &error) &&
            run_write_json(folder, SUMMARY_FILE,
                           json_pack("{s:{s:b}, s:o}", "artifactQualityGate", "allFinite", true, "changes", changes),
                           &error),
        &error);
    return folder;
}

static json_t *verdict;

static void analyze(Painting painting) {
    Error error;
    AnalysisRequest request = {
        .folder = write_run("run", painting),
        .references = write_run("references", (Painting){.moves = painting.moves, .switches = painting.switches})};
    json_decref(verdict);
    verdict = bench_analyze(&request, &error);
    assert_ok(verdict, &error);
}

static double figure(const char *group, const char *key) {
    const json_t *found = json_object_get(verdict, group);
    return json_number_or(json_is_array(found) ? json_array_get(found, 0) : found, key, NAN);
}

static bool passed(void) { return json_flag_or(verdict, "passed", false); }

static void a_faultless_run_passes(void **) {
    analyze((Painting){});
    assert_true(passed());
    assert_true(figure("temporalCv", "p95") == 0 && figure("edgeWidth", "p95") == 1 && figure("all", "flip") == 0);
    assert_true(figure("all", "meanRatio") == 1 && figure("still", "flicker") == 0);
}

static void blur_widens_the_edges(void **) {
    analyze((Painting){.blur = 1.5f});
    assert_false(passed());
    assert_near(figure("edgeWidth", "median"), 1.7, 0.3); /* twice as wide, less what sampling adds to both */
    assert_true(figure("temporalCv", "p95") == 0);
}

static void flicker_varies_a_still_picture(void **) {
    analyze((Painting){.flicker = 0.05f});
    assert_false(passed());
    assert_near(figure("temporalCv", "median"), 0.05 * sqrt(FRAMES / (FRAMES - 1.0)), 0.002);
}

static void flicker_is_told_from_motion(void **) {
    analyze((Painting){.moves = true});
    assert_true(figure("moving", "flicker") == 0 && figure("temporalCv", "p95") > 0.1);
    analyze((Painting){.moves = true, .flicker = 0.05f});
    assert_near(figure("moving", "flicker"), 0.1 * 0.225,
                0.002); /* a step of 10%, times c (1 - c) for the compression c */
}

static void lost_energy_lowers_the_ratio(void **) {
    analyze((Painting){.loss = 0.1f});
    assert_near(figure("all", "meanRatio"), 0.9, 0.003);
    assert_near(figure("lastFrame", "meanRatio"), 0.9, 0.003);
    assert_true(figure("all", "flip") > 0.05 && figure("all", "relMse") > 0.005);
}

static void lag_delays_recovery(void **) {
    analyze((Painting){.switches = true, .blur = 1.0f});
    double prompt = figure("recovery", "flipAfter8Frames");
    assert_true(figure("recovery", "framesToRecover") == 0);
    analyze((Painting){.switches = true, .blur = 1.0f, .lag = 0.7f});
    assert_true(figure("recovery", "framesToRecover") > 8 && figure("recovery", "flipAfter8Frames") > 1.5 * prompt);
}

static void what_cannot_be_judged_is_refused(void **) {
    Error error;
    AnalysisRequest request = {.folder = write_run("run", (Painting){}), .reference_hdr = scratch_path("small.pfm")};
    assert_ok(image_write(request.reference_hdr, &(Image){1, 1, PIXEL_RGBA32F, 1, &(vec4){}}, &error), &error);
    assert_null(bench_analyze(&request, &error));
    assert_error(&error, ERROR_FORMAT, "small.pfm is 1x1, but the run's pictures are 96x64");
    assert_null(bench_analyze(&(AnalysisRequest){.folder = request.folder, .start = 20, .count = 5}, &error));
    assert_error(&error, ERROR_FILE, "has 24 captured frames");
    assert_null(bench_analyze(&(AnalysisRequest){.folder = scratch_path("nothing")}, &error));
    assert_error(&error, ERROR_FILE, "not the folder of a finished benchmark");
}

static void percentiles_interpolate_and_skip_gaps(void **) {
    double values[] = {40, NAN, 10, 30, 20};
    Statistics statistics = statistics_of(values, COUNT_OF(values));
    assert_true(statistics.count == 4 && statistics.median == 25 && statistics.mean == 25);
    assert_near(statistics.p95, 38.5, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_faultless_run_passes),           cmocka_unit_test(blur_widens_the_edges),
        cmocka_unit_test(flicker_varies_a_still_picture),   cmocka_unit_test(flicker_is_told_from_motion),
        cmocka_unit_test(lost_energy_lowers_the_ratio),     cmocka_unit_test(lag_delays_recovery),
        cmocka_unit_test(what_cannot_be_judged_is_refused), cmocka_unit_test(percentiles_interpolate_and_skip_gaps),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    json_decref(verdict);
    return failed;
}
