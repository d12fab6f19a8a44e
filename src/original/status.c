#include "original/status.h"

#include "base/memory.h"
#include "render/back_ends.h"

/* The status of one of NVIDIA's SDKs, none of which Lookdev uses. */
static json_t *absent_sdk(bool selected, const char *reason) {
    return json_pack("{s:b, s:b, s:b, s:b, s:s, s:s}", "compiled", false, "selected", selected, "active", false,
                     "evaluationReady", false, "lastError", "", "fallbackReason", reason);
}

static json_t *denoiser_fields(const Settings *settings) {
    const DenoiseSettings *denoise = &settings->denoise;
    return json_pack("{s:i, s:o, s:o}", "spatialIterations", denoise->atrous_passes, "dlss",
                     absent_sdk(denoise->backend == DENOISER_DLSS_RR,
                                "DLSS is not part of Lookdev; dlss_rr runs Lookdev's own network."),
                     "nrd",
                     absent_sdk(false, "The reblur and relax denoisers are Lookdev's own; the NRD SDK is not used."));
}

static json_t *rtxdi_status(const RenderStats *stats) {
    const MemoryUse *memory = &stats->memory;
    json_t *status = json_pack(
        "{s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:I, s:I, s:I, s:s, s:o}", "requestedAtBuild", false, "compiled",
        false, "sdkAvailable", false, "runtimeLibraryLinked", false, "evaluationReady", true, "diActive",
        uses_di(stats->mode), "giActive", uses_gi(stats->mode), "ptActive", uses_pt(stats->mode), "diReservoirBytes",
        (json_int_t)memory->di_reservoirs, "giReservoirBytes", (json_int_t)memory->gi_reservoirs, "ptReservoirBytes",
        (json_int_t)memory->pt_reservoirs, "version", "built_in", "fallbackReason", json_text(stats->mode_fallback));
    return json_merged(status, json_pack("{s:b, s:b, s:b, s:s, s:s}", "diEvaluationReady", true, "giEvaluationReady",
                                         true, "ptEvaluationReady", true, "sdkCommit", "", "runtimeCommit", ""));
}

/* The settings that have no effect read back as what the last frame really used. */
json_t *original_extend_state(json_t *state, const Settings *settings, const RenderStats *stats) {
    json_t *denoise = json_merged(denoiser_fields(settings), json_pack("{s:b}", "dlssEnabledWhenAvailable", false));
    return json_merged(state, json_pack("{s:{s:f}, s:{s:i, s:i}, s:{s:b, s:o}, s:o, s:{s:b}}", "lighting", "rayTMin",
                                        0.0, "pathTracing", "maxBounces", stats->bounces, "samplesPerFrame",
                                        stats->samples_per_pixel, "restir", "rtxdiAvailable", false, "rtxdiStatus",
                                        rtxdi_status(stats), "denoise", denoise, "view", "environmentEnabled",
                                        settings->lighting.environment_enabled));
}

static double time_of(const FrameMeasurements *measured, const char *prefix) {
    double milliseconds = 0;
    for (u32 i = 0; i < measured->pass_count; i++)
        if (strncmp(measured->passes[i].name, prefix, strlen(prefix)) == 0)
            milliseconds += measured->passes[i].milliseconds;
    return milliseconds;
}

size_t original_alias_heap_bytes(const RenderStats *stats) {
    return uses_di(stats->mode) || uses_gi(stats->mode) || uses_pt(stats->mode) ? stats->memory.scratch : 0;
}

json_t *original_extend_stats(json_t *result, const Settings *settings, const RenderStats *stats) {
    static const char *const sums[][2] = {{"pathTraceMs", "path_trace"},
                                          {"restirReuseMs", "restir"},
                                          {"restirGiInitialMs", "restir_gi_initial"},
                                          {"restirGiFusedMs", "restir_gi_fused"},
                                          {"restirPtInitialMs", "restir_pt_initial"},
                                          {"restirPtFusedMs", "restir_pt_fused"},
                                          {"denoiseMs", "denoise"},
                                          {"copyMs", "copy"}};
    json_t *timing = json_object();
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        timing = json_with(timing, sums[i][0], json_float((f32)time_of(&stats->measured, sums[i][1])));
    json_t *memory = json_pack("{s:I, s:b, s:s}", "restirAliasHeapBytes", (json_int_t)original_alias_heap_bytes(stats),
                               "taaOutputHistoryAliased", false, "allocationProfile",
                               profile_choices[settings->quality.quality_profile].name);
    return json_merged(result, json_pack("{s:o, s:s, s:o, s:o}", "resourceMemory", memory, "dxrTier", "none",
                                         "gpuTiming", timing, "denoiser", denoiser_fields(settings)));
}
