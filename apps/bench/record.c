/* From the renderer's stats to the columns of frames.csv. The names are D3D12LookDevPT's where it has one. */
#include "bench/run.h"

#include "base/clock.h"
#include "original/benchmark.h"

#include <string.h>

typedef struct {
    Metrics *metrics;
    u32 frame;
} Row;

static void write_column(void *context, const char *name, double value) {
    const Row *row = context;
    metrics_add(row->metrics, name, row->frame, value);
}

void record_frame(Bench *bench, u32 frame, const RenderStats *stats) {
    double start = clock_seconds();
    const Viewport *viewport = &bench->viewport;
    const MemoryUse *memory = &stats->memory;
    double history_mib = mebibytes(memory->history + memory->scratch - memory->denoiser);
    bench->peak_history_mib = fmax(bench->peak_history_mib, history_mib);
    InterfaceTimes interface = session_interface_times(bench->session);
    const struct {
        const char *name;
        double value;
    } values[] = {
        {"cpu_frame_ms", stats->host_milliseconds},
        {"cpu_fence_wait_ms", stats->wait_milliseconds},
        {"submission_serial", (double)stats->frame_serial},
        {"samples_per_pixel", stats->samples_per_pixel},
        {"max_samples_per_pixel", stats->max_samples_per_pixel},
        {"max_bounces", stats->bounces},
        {"accumulated_samples", stats->accumulated_samples},
        {"primary_rays_estimated", (double)stats->render_width * stats->render_height * stats->samples_per_pixel},
        {"render_width", stats->render_width},
        {"render_height", stats->render_height},
        {"output_width", stats->output_width},
        {"output_height", stats->output_height},
        {"render_scale", stats->render_scale},
        {"camera_motion", stats->camera_motion},
        {"camera_cut", stats->camera_cut},
        {"history_valid", !stats->camera_cut && !(stats->reset_domains & HISTORY_DENOISER)},
        {"diagnostic_counters_enabled", bench->viewport.request.counters},
        {"dynamic_resolution_active", stats->dynamic_resolution_active},
        {"final_taa_active", stats->taa_active},
        {"taau_active", stats->upscaling_active},
        {"half_rate_secondary", stats->half_rate_secondary},
        {"compact_secondary_worklist", stats->ray_queues_active},
        {"quality_profile_interactive", bench->viewport.settings.quality.quality_profile == PROFILE_INTERACTIVE_GAME},
        {"beauty_view", bench->viewport.settings.view.debug_view == VIEW_FINAL},
        {"cpu_ui_ms", interface.layout_milliseconds},
        {"gpu_ui_ms", interface.draw_milliseconds},
        {"cpu_present_ms", interface.present_milliseconds},
        {"vram_frame_history_peak_mib", bench->peak_history_mib},
        {"picture_total_mib", mebibytes(memory->history + memory->scratch)},
        {"frame_history_mib", history_mib},
        {"reservoirs_mib", mebibytes(memory->di_reservoirs + memory->gi_reservoirs + memory->pt_reservoirs)},
        {"scratch_mib", mebibytes(memory->scratch)},
        {"denoiser_mib", mebibytes(memory->denoiser)},
        {"geometry_mib", mebibytes(memory->geometry)},
        {"textures_mib", mebibytes(memory->textures)},
        {"lights_mib", mebibytes(memory->lights)},
        {"acceleration_mib", mebibytes(memory->acceleration)},
        {"compacted_blas_bytes", (double)memory->acceleration},
        {"blas_compaction_ratio", memory->acceleration_uncompacted
                                      ? (double)memory->acceleration / (double)memory->acceleration_uncompacted
                                      : 1.0},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) metrics_add(&bench->metrics, values[i].name, frame, values[i].value);
    original_frame_columns(
        (OriginalFrame){&viewport->settings, stats, device_info(viewport->device), viewport->scene_path}, write_column,
        &(Row){&bench->metrics, frame});
    metrics_add(&bench->metrics, "cpu_benchmark_aggregate_ms", frame, (clock_seconds() - start) * 1e3);
    size_t slot = stats->frame_serial % COUNT_OF(bench->pending);
    bench->pending[slot].serial = stats->frame_serial;
    bench->pending[slot].frame = frame;
}

static void record_pass(Metrics *metrics, u32 frame, PassTime pass) {
    static const struct {
        const char *prefix, *total;
    } groups[] = {
        {"restir_", "gpu_restir_ms"},
        {"denoise_", "gpu_denoise_ms"},
        {"denoise", "gpu_denoise_and_taa_ms"},
        {"final_taa", "gpu_denoise_and_taa_ms"},
    };
    char name[sizeof metrics->columns.at->name];
    snprintf(name, sizeof name, "gpu_%s_ms", pass.name);
    metrics_add(metrics, name, frame, pass.milliseconds);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (strncmp(pass.name, groups[i].prefix, strlen(groups[i].prefix)) == 0)
            metrics_add(metrics, groups[i].total, frame, pass.milliseconds);
}

static void record_finished(Metrics *metrics, u32 frame, const FrameMeasurements *measured) {
    metrics_add(metrics, "gpu_timing_valid", frame, 1.0);
    metrics_add(metrics, "gpu_timing_serial", frame, (double)measured->serial);
    metrics_add(metrics, "gpu_pipeline_ms", frame, measured->milliseconds);
    original_measured_columns(measured, write_column, &(Row){metrics, frame});
    for (u32 i = 0; i < measured->pass_count; i++) record_pass(metrics, frame, measured->passes[i]);
    static const char *const counter_names[] = {
#define X(index, constant, name) [index] = name,
        COUNTERS(X)
#undef X
    };
    double rays = 0.0;
    for (u32 i = 0; i < (measured->has_counters ? COUNTER_COUNT : ALWAYS_ON_COUNTER_COUNT); i++) {
        metrics_add(metrics, counter_names[i], frame, measured->counters[i]);
        if (i < RAY_COUNTER_COUNT) rays += measured->counters[i];
    }
    metrics_add(metrics, "rays_actual", frame, rays);
    if (measured->milliseconds > 0.0)
        metrics_add(metrics, "mrays_per_second", frame, rays / measured->milliseconds * 1e-3);
}

void record_measurements(Bench *bench) {
    const FrameMeasurements *recent = renderer_stats(bench->viewport.renderer)->recent;
    for (size_t slot = 0; slot < RECENT_FRAME_COUNT; slot++) {
        if (!bench->pending[slot].serial || bench->pending[slot].serial != recent[slot].serial) continue;
        record_finished(&bench->metrics, bench->pending[slot].frame, &recent[slot]);
        bench->pending[slot].serial = 0;
    }
}
