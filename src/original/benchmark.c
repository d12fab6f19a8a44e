#include "original/benchmark.h"

#include "base/memory.h"
#include "device/device.h"
#include "original/status.h"
#include "render/back_ends.h"

void original_frame_columns(OriginalFrame frame, ColumnWriter *write, void *context) {
    /* The work of NVIDIA's SDKs, and MCP's, which runs on other threads and takes no time from a frame. */
    static const char *const always_zero[] = {"cpu_mcp_ms",
                                              "cpu_nrd_recording_ms",
                                              "active_dlss_rr",
                                              "dlss_runtime_available",
                                              "dlss_initialized",
                                              "dlss_device_registered",
                                              "dlss_application_identity_configured",
                                              "dlss_feature_supported",
                                              "dlss_evaluation_ready",
                                              "dlss_successful_evaluations",
                                              "dlss_failed_evaluations",
                                              "dlss_last_result_code"};
    const Settings *settings = frame.settings;
    const RenderStats *stats = frame.stats;
    const RayBudgetSettings *budget = &settings->quality.ray_budget;
    bool on_gpu = frame.device->kind == DEVICE_VULKAN;
    double most_paths = (double)stats->render_width * stats->render_height *
                        max(stats->samples_per_pixel, stats->max_samples_per_pixel);
    const struct {
        const char *name;
        double value;
    } columns[] = {
        {"cpu_command_recording_ms", stats->host_milliseconds},
        {"frame_context_index", on_gpu ? (double)(stats->frame_serial % DEVICE_BATCHES_IN_FLIGHT) : 0},
        {"path_ray_budget_estimated", most_paths * stats->bounces},
        {"vram_restir_alias_heap_mib", mebibytes(original_alias_heap_bytes(stats))},
        {"secondary_execute_indirect", stats->ray_queues_active && on_gpu},
        {"secondary_task_capacity", stats->ray_queues_active && !needs_film(settings) ? stats->queue_capacity : 0},
        {"requested_dlss_rr", settings->denoise.enabled && settings->denoise.backend == DENOISER_DLSS_RR},
        {"requested_denoiser_nrd_reblur", settings->denoise.backend == DENOISER_REBLUR},
        {"active_denoiser_nrd_reblur", stats->denoiser == DENOISER_REBLUR},
        {"requested_restir_rtxdi_combined", settings->mode == MODE_RESTIR_GI_DI},
        {"active_restir_rtxdi_combined", stats->mode == MODE_RESTIR_GI_DI},
        {"target_adapter_rtx_4070", strcasestr(frame.device->name, "RTX 4070") != NULL},
        {"target_scene_bistro", strcasestr(frame.scene_path, "bistro") != NULL},
        {"budget_moving_spp", budget->moving_spp},
        {"budget_moving_bounces", budget->moving_bounces},
        {"budget_static_base_spp", budget->static_base_spp},
        {"budget_static_max_spp", budget->static_max_spp},
        {"budget_static_bounces", budget->static_bounces},
        {"budget_settle_frames", budget->settle_frames},
        {"budget_target_gpu_ms", (double)budget->target_gpu_ms},
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++) write(context, columns[i].name, columns[i].value);
    for (size_t i = 0; i < COUNT_OF(always_zero); i++) write(context, always_zero[i], 0);
}

void original_measured_columns(const FrameMeasurements *measured, ColumnWriter *write, void *context) {
    static const char *const passes[] = {"gpu_path_trace_ms",
                                         "gpu_restir_ms",
                                         "gpu_restir_candidate_ms",
                                         "gpu_restir_temporal_ms",
                                         "gpu_restir_spatial_ms",
                                         "gpu_restir_shade_ms",
                                         "gpu_restir_publish_ms",
                                         "gpu_restir_gi_initial_ms",
                                         "gpu_restir_gi_fused_ms",
                                         "gpu_restir_pt_initial_ms",
                                         "gpu_restir_pt_fused_ms",
                                         "gpu_denoise_ms",
                                         "gpu_denoise_prepare_ms",
                                         "gpu_denoise_core_ms",
                                         "gpu_denoise_composite_ms",
                                         "gpu_final_taa_ms",
                                         "gpu_quality_counters_ms",
                                         "gpu_history_publish_ms",
                                         "gpu_copy_ms"};
    for (size_t i = 0; i < COUNT_OF(passes); i++) write(context, passes[i], 0);
    bool is_separate = false;
    for (u32 i = 0; i < measured->pass_count; i++)
        is_separate |= strcmp(measured->passes[i].name, "primary_visibility") == 0;
    write(context, "primary_visibility_separate", is_separate);
}

bool original_encode_dds(const Image *image, Bytes *file, Error *error) {
    /* DDS_HEADER and DDS_HEADER_DXT10, after the signature. */
    enum {
        HEADER_SIZE = 124,
        PIXEL_FORMAT_SIZE = 32,
        HAS_CAPS_SIZE_PITCH_AND_FORMAT = 0x100f,
        HAS_FOUR_CC = 4,
        IS_TEXTURE = 0x1000,
        DXGI_RGBA32_FLOAT = 2,
        TEXTURE_2D = 3
    };
    const struct {
        char signature[4];
        u32 size, flags, height, width, pitch, depth, level_count, reserved[11], format_size, format_flags;
        char four_cc[4];
        u32 masks[5], caps[5], format, dimension, misc_flags, array_size, alpha_mode;
    } header = {{'D', 'D', 'S', ' '},
                HEADER_SIZE,
                HAS_CAPS_SIZE_PITCH_AND_FORMAT,
                image->height,
                image->width,
                image->width * sizeof(vec4),
                .level_count = 1,
                .format_size = PIXEL_FORMAT_SIZE,
                HAS_FOUR_CC,
                {'D', 'X', '1', '0'},
                .caps = {IS_TEXTURE},
                DXGI_RGBA32_FLOAT,
                TEXTURE_2D,
                .array_size = 1};
    size_t size = image_pixel_count(image) * sizeof(vec4);
    *file = (Bytes){.size = sizeof header + size};
    if (!ALLOCATE(file->at, file->size + 1, error)) return false;
    memcpy(file->at, &header, sizeof header);
    memcpy(file->at + sizeof header, image->pixels, size);
    return true;
}
