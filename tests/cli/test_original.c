/* D3D12LookDevPT's command line, startup file and benchmark columns. The names are from its documents. */
#include "program.h"

#define SMALL "--device cpu --size 16x12 "
#define RUN_BENCHMARK "lookdev --benchmark " SMALL "--frames 2 --warmup 1 --seed 1 --json "

static void its_flags_name_the_input(void **) {
    scratch_file("projects/a.lookdevpt.json", "{\"schemaVersion\": 2, \"scenePath\": \"..\\\\scene.gltf\"}");
    expect(0, RUN_BENCHMARK "--project '.\\projects\\a.lookdevpt.json' --output run");
    assert_string_equal(path_name(json_string_value(printed("project"))), "a.lookdevpt.json");
    expect(0, RUN_BENCHMARK "--scene=scene.gltf --output run");
    assert_string_equal(path_name(json_string_value(printed("scene"))), "scene.gltf");
    scratch_file("projects/drive.lookdevpt.json", "{\"scenePath\": \"D:\\\\Git\\\\a.fbx\"}");
    expect_message(1, "open D:/Git/a.fbx, on a Windows drive", "lookdev info --project projects/drive.lookdevpt.json");
    expect_message(1, "open D:/Git/a.fbx, on a Windows drive", "lookdev info --scene 'D:\\Git\\a.fbx'");
    expect_message(2, "one --project or one --scene", "lookdev --scene a --project b");
    expect_message(2, "--scene needs a value", "lookdev --scene --mcp-server");
    expect_message(2, "render has no option --mcp-server", RENDER "--mcp-server -o a.png");
    expect_message(2, "no command \"rendre\"", "lookdev rendre --scene scene.gltf");
}

static void authentication_cannot_be_switched_off(void **) {
    expect_message(2, "could read and write your files", "lookdev --mcp-server --mcp-auth none");
    expect_message(2, "could read and write your files", "lookdev serve --mcp-port 0 --mcp-auth=none");
    expect_message(2, "--mcp-token", "lookdev --mcp-server --mcp-pair");
}

static void a_startup_file_names_what_the_command_line_does_not(void **) {
    scratch_file("config/on.json", "{\"version\": 1, \"enabled\": true, \"baseDirectory\": \"..\", \"scenePath\": "
                                   "\"SCENE.gltf\", \"environmentPath\": \"sky.pfm\", \"environmentEnabled\": true}");
    scratch_file("config/off.json", "{\"enabled\": false, \"scenePath\": \"missing.gltf\"}");
    scratch_file("config/drive.json", "{\"baseDirectory\": \"C:/Scenes\", \"scenePath\": \"scene.gltf\"}");
    const char *render = "lookdev render " SMALL "--spp 2";
    expect(0,
           "%s --environment 1,0,0 -o sky.pfm && %s scene.gltf --environment sky.pfm -o a.pfm && %s --startup-config "
           "config/on.json -o b.pfm && cmp a.pfm b.pfm",
           render, render, render);
    expect(0,
           "%s scene.gltf --environment 0,1,0 -o a.pfm && %s --startup-config=config/on.json --environment 0,1,0 -o "
           "b.pfm && cmp a.pfm b.pfm",
           render, render);
    expect(0, "%s -o a.pfm && %s --startup-config config/off.json -o b.pfm && cmp a.pfm b.pfm", render, render);
    expect_message(1, "baseDirectory is C:/Scenes, on a Windows drive",
                   "%s --startup-config config/drive.json -o a.pfm", render);
    expect_message(1, "not a startup file", "%s --startup-config scene.gltf -o a.pfm", render);
}

static void a_setting_with_no_effect_is_named_in_a_warning(void **) {
    expect_message(0, "maxBounces has no effect: use pathTracing.bounceLimit",
                   RENDER "--spp 1 --set pathTracing.maxBounces=2 -o a.png");
}

static double metric(const char *name, const char *statistic) {
    return number_at(member(printed("metrics"), name), statistic);
}

static void the_benchmark_has_every_column(void **) {
    expect(
        0, RUN_BENCHMARK
        "--scene scene.gltf --mode restir_gi_di --bounces 3 --capture-every 1 --capture-aovs --output all --set "
        "quality.rayBudget.staticBounces=6 --set quality.rayBudget.targetGpuMs=20 --set pathTracing.scheduler=queues");
    char names[] =
        "cpu_frame_ms cpu_fence_wait_ms cpu_update_ms cpu_mcp_ms cpu_ui_ms cpu_command_recording_ms cpu_present_ms "
        "cpu_nrd_recording_ms cpu_benchmark_aggregate_ms gpu_pipeline_ms gpu_path_trace_ms gpu_restir_ms "
        "gpu_denoise_ms gpu_final_taa_ms gpu_quality_counters_ms gpu_history_publish_ms gpu_copy_ms gpu_ui_ms "
        "gpu_restir_candidate_ms gpu_restir_temporal_ms gpu_restir_spatial_ms gpu_restir_shade_ms "
        "gpu_restir_publish_ms gpu_restir_gi_initial_ms gpu_restir_gi_fused_ms gpu_restir_pt_initial_ms "
        "gpu_restir_pt_fused_ms gpu_denoise_prepare_ms gpu_denoise_core_ms gpu_denoise_composite_ms gpu_timing_valid "
        "submission_serial gpu_timing_serial frame_context_index primary_rays_estimated path_ray_budget_estimated "
        "samples_per_pixel max_bounces diagnostic_counters_enabled camera_motion history_valid accumulated_samples "
        "frame_history_mib vram_frame_history_peak_mib vram_restir_alias_heap_mib compacted_blas_bytes "
        "blas_compaction_ratio render_width render_height output_width output_height render_scale "
        "dynamic_resolution_active taau_active primary_visibility_separate compact_secondary_worklist "
        "secondary_execute_indirect secondary_task_capacity requested_dlss_rr active_dlss_rr dlss_evaluation_ready "
        "target_adapter_rtx_4070 target_scene_bistro quality_profile_interactive beauty_view final_taa_active "
        "requested_denoiser_nrd_reblur active_denoiser_nrd_reblur requested_restir_rtxdi_combined "
        "active_restir_rtxdi_combined budget_moving_spp budget_moving_bounces budget_static_base_spp "
        "budget_static_max_spp budget_static_bounces budget_settle_frames budget_target_gpu_ms";
    for (char *rest = names; rest;) assert_int_equal(metric(strsep(&rest, " "), "count"), 2);
    assert_true(metric("budget_static_bounces", "min") == 6 && metric("budget_target_gpu_ms", "max") == 20);
    assert_true(metric("gpu_restir_gi_fused_ms", "min") > 0 && metric("gpu_restir_pt_fused_ms", "max") == 0);
    assert_true(metric("path_ray_budget_estimated", "min") >= 16 * 12 * 3 &&
                metric("secondary_task_capacity", "min") >= 16 * 12);
    assert_true(metric("vram_frame_history_peak_mib", "max") >= metric("frame_history_mib", "max"));
    assert_true(metric("vram_restir_alias_heap_mib", "min") > 0 && metric("primary_visibility_separate", "min") == 1);
    assert_true(json_is_false(printed("performanceGate.targetSceneBistro")));
    Comparison aov = compare_files("all/frames/000000/surface_albedo_roughness.dds",
                                   "all/frames/000000/surface_albedo_roughness.exr");
    assert_true(aov.max_error == 0 && aov.mean_ratio == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_flags_name_the_input),
        cmocka_unit_test(authentication_cannot_be_switched_off),
        cmocka_unit_test(a_startup_file_names_what_the_command_line_does_not),
        cmocka_unit_test(a_setting_with_no_effect_is_named_in_a_warning),
        cmocka_unit_test(the_benchmark_has_every_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
