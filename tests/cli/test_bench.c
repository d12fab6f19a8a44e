#include "program.h"

#define SCENE "scene.gltf --size 32x24 --camera-path path.json --warmup 2 --frames 6 "
#define BENCH "lookdev bench " SCENE "--device cpu "

static int write_inputs(void **) {
    scratch_file("path.json",
                 "{\"keyframes\": [{\"frame\": 2, \"position\": [0, 2, -2], \"yaw\": 0, \"pitch\": -0.8},"
                 "{\"frame\": 4, \"position\": [0.1, 2, -2], \"yaw\": 0, \"pitch\": -0.8},"
                 "{\"frame\": 6, \"position\": [0.1, 2, -1.9], \"yaw\": 0, \"pitch\": -0.8, \"cut\": true}]}");
    scratch_file("events.json", "{\"events\": [{\"frame\": 5, \"set\": {\"lighting.intensity\": 0}}]}");
    return 0;
}

static void a_run_records_its_frames_and_files(void **) {
    expect(0, BENCH "--bounces 3 --capture-every 3 --capture-aovs --output all --json");
    assert_true(printed_number("recordedFrames") == 8 && printed_number("metrics.gpu_path_trace_ms.count") == 6);
    assert_true(printed_number("metrics.primary_rays_actual.min") >= 32 * 24 && printed_number("used.bounces.1") == 3);
    assert_true(printed_number("changes.0.frame") == 6 && printed_number("metrics.camera_cut.max") == 1);
    assert_true(json_is_true(printed("metricSchema.qualityCounters.taa_history_tested_pixels.available")));
    expect(0, "[ $(grep -c ,measured, all/frames.csv) = 6 ] && grep -q '^1,-1,warmup,' all/frames.csv && [ $(ls "
              "all/frames/000003 | wc -l) = 12 ]");
    expect(0, "grep -q $(sha256sum < all/final_hdr.hdr | cut -c-64) all/artifacts.json");
}

static void one_seed_gives_the_same_images(void **) {
    expect(0, BENCH
           "--seed 7 --output one && lookdev " SCENE
           "--benchmark --device cpu --seed 7 --threads 1 --output two && cmp one/final_hdr.hdr two/final_hdr.hdr");
    expect(1, BENCH "--seed 8 --output two && cmp one/final_hdr.hdr two/final_hdr.hdr");
}

static void captures_state_their_colour_space(void **) {
    const char *run = "lookdev bench scene.gltf --device cpu --size 8x8 --warmup 0 --frames 1 --capture-every 1 "
                      "--eye 0,50,0 --target 0,60,1 --environment .8,.1,.2";
    expect(0, "%s --output rec709 && %s --working-space acescg --capture-aovs --output acescg", run, run);
    assert_near(compare_files("acescg/final_hdr.hdr", "rec709/final_hdr.hdr").mean_ratio, 1, 0.02);
    expect(0, "cd acescg/frames/000000 && grep -q lin_ap1_scene lighting_diffuse.exr && grep -q sRGB beauty_ldr.png && "
              "! grep -q chromaticities surface_normal_viewz.exr");
    expect(0, "lookdev analyze acescg --references rec709 --json");
    assert_near(printed_number("all.meanRatio"), 1, 0.02);
}

static void raw_frames_warn_of_what_they_cannot_show(void **) {
    const char *run =
        "lookdev bench scene.gltf --device cpu --size 8x8 --warmup 0 --frames 1 --studio product --raw --output raw";
    expect_message(0, "show no shadow catcher", "%s", run);
    expect(0, "%s --ground floor --background environment 2>said && ! grep catcher said", run);
}

static void a_performance_run_times_every_frame_in_flight(void **) {
    expect(2, "lookdev bench " SCENE "--device vulkan --benchmark-kind performance --output fast --enforce --json");
    assert_true(json_is_true(printed("performanceGate.timingAssociationValid")) &&
                json_is_false(printed("performanceGate.eligible")));
    assert_true(printed_number("metrics.gpu_timing_serial.max") == printed_number("metrics.submission_serial.max"));
    assert_true(json_is_false(printed("metricSchema.qualityCounters.taa_history_tested_pixels.available")));
}

static void runs_are_judged_against_references_and_reported(void **) {
    const char *common = BENCH "--events events.json --bounces 2 --capture-every 1";
    expect(
        0,
        "%s --spp 32 --seed 1 --output references && %s --raw --output 'raw <b>' && %s --denoiser oidn --output peer",
        common, common, common);
    assert_true(
        compare_files("references/frames/000003/beauty_hdr.hdr", "references/frames/000002/beauty_hdr.hdr").mean_ratio <
        0.8);
    expect(2, "lookdev analyze 'raw <b>' --references references --enforce --json");
    double raw_error = printed_number("all.relMse");
    assert_near(printed_number("all.meanRatio"), 1, 0.05);
    assert_true(printed_number("moving.frames") == 2 && printed_number("recovery.0.frame") == 5);
    expect(0, "lookdev analyze peer --references references --json");
    assert_true(printed_number("all.relMse") < raw_error);
    expect(0, "lookdev report 'raw <b>' peer -o page.html && grep -q 'raw &#60;b&#62;' page.html && [ $(grep -c '<svg' "
              "page.html) = 5 ] && ! grep -q 'src=\"[^d]' page.html");
}

static void bad_inputs_are_named(void **) {
    scratch_file("wrong.json", "{\"events\": [{\"frame\": 0, \"set\": {\"lighting.intensty\": 0}}]}");
    expect_message(1, "wrong.json: events[0]", BENCH "--events wrong.json --output no");
    expect_message(1, "events.json: The key events is not known",
                   "lookdev bench scene.gltf --device cpu --camera-path events.json --output no");
    expect_message(2, "Only measured frames, 2 to 7", BENCH "--capture-frames 1-3 --output no");
    expect_message(2, "--capture-aovs needs", BENCH "--capture-aovs --output no");
    assert_false(file_exists("no/summary.json"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_records_its_frames_and_files),
        cmocka_unit_test(one_seed_gives_the_same_images),
        cmocka_unit_test(captures_state_their_colour_space),
        cmocka_unit_test(raw_frames_warn_of_what_they_cannot_show),
        cmocka_unit_test(a_performance_run_times_every_frame_in_flight),
        cmocka_unit_test(runs_are_judged_against_references_and_reported),
        cmocka_unit_test(bad_inputs_are_named),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
