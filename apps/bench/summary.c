/* summary.json with the performance gate, and the two manifests beside it. */
#include "bench/quality.h"
#include "bench/run.h"

#include <string.h>

/* The performance gate: the shortest run that counts, its size, and the thresholds. */
enum { GATE_WARMUP = 120, GATE_FRAMES = 300, GATE_WIDTH = 1920, GATE_HEIGHT = 1080 };
static const double gpu_p95_limit_ms = 16.7, gpu_p99_limit_ms = 20, cpu_p95_limit_ms = 4, history_limit_mib = 512;

typedef struct {
    const char *key;
    bool holds;
} Condition;

/* Adds each condition to `*object`, and says whether all hold. */
static bool add_conditions(json_t **object, const Condition *conditions, size_t count) {
    bool all = true;
    for (size_t i = 0; i < count; i++) {
        *object = json_with(*object, conditions[i].key, json_boolean(conditions[i].holds));
        all = all && conditions[i].holds;
    }
    return all;
}

/* NAN if it was not measured, so that no test of it passes. */
static double figure(const json_t *metrics, const char *name, const char *statistic) {
    const json_t *value = json_object_get(json_object_get(metrics, name), statistic);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static bool always(const json_t *metrics, const char *name, double value) {
    return figure(metrics, name, "min") == value && figure(metrics, name, "max") == value;
}

static bool is_target_denoiser(Denoiser denoiser) { return denoiser == DENOISER_REBLUR || denoiser == DENOISER_RELAX; }

static bool has_target_budget(const Settings *settings) {
    Settings standard = settings_default();
    return !field_differs(field_find(quality_fields, "rayBudget"), &settings->quality, &standard.quality) &&
           settings->path_tracing.bounce_limit == 0;
}

static json_t *performance_gate(const Bench *bench, const json_t *metrics) {
    const BenchRequest *request = &bench->request;
    json_t *gate = json_object();
    const Condition targets[] = {
        {"interactiveProfile", always(metrics, "quality_profile_interactive", 1)},
        {"beautyView", always(metrics, "beauty_view", 1)},
        {"finalTaaActive", always(metrics, "final_taa_active", 1)},
        {"requestedTargetBackends", is_target_denoiser(bench->viewport.settings.denoise.backend) &&
                                        always(metrics, "requested_restir_rtxdi_combined", 1)},
        {"activeTargetBackends", is_target_denoiser(renderer_stats(bench->viewport.renderer)->denoiser) &&
                                     always(metrics, "active_restir_rtxdi_combined", 1)},
        {"targetRayBudget", has_target_budget(&bench->viewport.settings)},
    };
    const Condition eligibility[] = {
        {"targetConfiguration", add_conditions(&gate, targets, COUNT_OF(targets))},
        {"isolatedPerformanceRun", request->kind == BENCH_PERFORMANCE && !bench->has_captures},
        {"officialWindow", request->warmup >= GATE_WARMUP && request->frames >= GATE_FRAMES},
        {"native1080p", always(metrics, "render_width", GATE_WIDTH) && always(metrics, "render_height", GATE_HEIGHT)},
        {"timingAssociationValid", figure(metrics, "gpu_pipeline_ms", "count") == request->frames},
        {"budgetControlOff", !request->budget_control},
    };
    /* D3D12LookDevPT's gate needs these two. Here they are only reported. */
    const Condition reported[] = {{"targetAdapterRtx4070", always(metrics, "target_adapter_rtx_4070", 1)},
                                  {"targetSceneBistro", always(metrics, "target_scene_bistro", 1)}};
    add_conditions(&gate, reported, COUNT_OF(reported));
    const Condition thresholds[] = {
        {"gpuP95Within16_7Ms", figure(metrics, "gpu_pipeline_ms", "p95") <= gpu_p95_limit_ms},
        {"gpuP99Within20Ms", figure(metrics, "gpu_pipeline_ms", "p99") <= gpu_p99_limit_ms},
        {"cpuP95Within4Ms", figure(metrics, "cpu_frame_ms", "p95") <= cpu_p95_limit_ms},
        {"frameHistoryWithin512MiB", figure(metrics, "frame_history_mib", "p99") <= history_limit_mib},
    };
    bool eligible = add_conditions(&gate, eligibility, COUNT_OF(eligibility)),
         met = add_conditions(&gate, thresholds, COUNT_OF(thresholds));
    const Condition verdicts[] = {{"eligible", eligible}, {"thresholdsMet", met}, {"passed", eligible && met}};
    add_conditions(&gate, verdicts, COUNT_OF(verdicts));
    return gate;
}

static json_t *metric_schema(const Bench *bench, const json_t *metrics) {
    json_t *recorded = json_array(), *counters = json_object();
    for (size_t i = 0; i < bench->metrics.columns.count; i++)
        recorded = json_plus(recorded, json_string(bench->metrics.columns.at[i].name));
#define X(index, constant, name)                                                                                       \
    counters = json_with(counters, name, json_pack("{s:b}", "available", figure(metrics, name, "count") > 0));
    COUNTERS(X)
#undef X
    return json_pack("{s:o, s:o}", "recorded", recorded, "qualityCounters", counters);
}

static json_t *finiteness(const Bench *bench) {
    return json_pack("{s:b, s:b, s:I, s:I}", "evaluated", true, "allFinite", bench->non_finite_values == 0,
                     "nonFiniteValues", (json_int_t)bench->non_finite_values, "nonFinitePixels",
                     (json_int_t)bench->non_finite_pixels);
}

static json_t *range_of(const json_t *metrics, const char *name) {
    return json_pack("[oo]", json_figure(figure(metrics, name, "min")), json_figure(figure(metrics, name, "max")));
}

/* What was in effect, whatever was asked for. Each pair is the least and the most over the measured frames. */
static json_t *what_was_used(const Bench *bench, const json_t *metrics) {
    const RenderStats *stats = renderer_stats(bench->viewport.renderer);
    return json_pack(
        "{s:s, s:s, s:s, s:s*, s:s*, s:b, s:b, s:o, s:o, s:o, s:o, s:o}", "profile",
        profile_choices[bench->viewport.settings.quality.quality_profile].name, "mode", mode_choices[stats->mode].name,
        "denoiser", denoiser_choices[bench->is_peer ? DENOISER_OIDN : stats->denoiser].name, "modeFallback",
        stats->mode_fallback, "denoiserFallback", bench->is_peer ? NULL : stats->denoiser_fallback, "raw",
        bench->viewport.request.raw, "budgetControl", bench->request.budget_control, "samplesPerPixel",
        range_of(metrics, bench->request.reference_samples ? "accumulated_samples" : "samples_per_pixel"),
        "maxSamplesPerPixel", range_of(metrics, "max_samples_per_pixel"), "bounces", range_of(metrics, "max_bounces"),
        "renderWidth", range_of(metrics, "render_width"), "renderHeight", range_of(metrics, "render_height"));
}

/* JSON readers keep 63 bits of a whole number at most, so a larger seed is written as text. */
static json_t *json_seed(uint64_t seed) {
    return seed <= INT64_MAX ? json_integer((json_int_t)seed) : json_sprintf("%llu", (unsigned long long)seed);
}

json_t *make_summary(const Bench *bench) {
    const BenchRequest *request = &bench->request;
    const DeviceInfo *device = device_info(bench->viewport.device);
    json_t *metrics = metrics_summarize(&bench->metrics);
    json_t *run =
        json_pack("{s:i, s:s, s:s, s:f, s:o, s:i, s:i, s:i, s:i, s:o, s:s, s:s}", "schemaVersion", 2, "lookdevVersion",
                  LOOKDEV_VERSION, "benchmarkKind", bench_kind_choices[request->kind].name, "fixedDeltaSeconds",
                  1.0 / BENCH_FRAMES_A_SECOND, "seed", json_seed(request->seed), "warmupFrames", (int)request->warmup,
                  "measuredFrames", (int)request->frames, "recordedFrames", (int)bench->frame, "cameraKeyframes",
                  (int)bench->path.count, "cameraPath", json_text(request->camera_path), "artifactManifest",
                  MANIFEST_FILE, "qualityAnalysisContract", "quality_analysis.json");
    json_t *setting = json_pack("{s:o, s:s, s:o, s:o, s:i, s:i, s:o, s:O}", "device", json_text(device->name), "tracer",
                                tracer_name(device->tracer), "scene", json_text(bench->viewport.scene_path), "project",
                                json_text(bench->viewport.project_path), "width", (int)bench->viewport.request.width,
                                "height", (int)bench->viewport.request.height, "used", what_was_used(bench, metrics),
                                "changes", bench->changes);
    json_t *results =
        json_pack("{s:o, s:o, s:o, s:O}", "artifactQualityGate", finiteness(bench), "performanceGate",
                  performance_gate(bench, metrics), "metricSchema", metric_schema(bench, metrics), "metrics", metrics);
    json_decref(metrics);
    return json_merged(json_merged(run, setting), results);
}

bool write_manifests(const Bench *bench, Error *error) {
    const BenchRequest *request = &bench->request;
    json_t *manifest =
        json_pack("{s:i, s:s, s:{s:b, s:i, s:b}, s:o, s:O}", "schemaVersion", 1, "hashAlgorithm", "sha256", "capture",
                  "sequenceEnabled", bench->has_captures, "everyMeasuredFrames", (int)request->capture_every,
                  "includeAovs", request->capture_aovs, "validation", finiteness(bench), "artifacts", bench->artifacts);
    return run_write_json(request->output, MANIFEST_FILE, manifest, error) &&
           run_write_json(
               request->output, "quality_analysis.json",
               json_pack(
                   "{s:i, s:{s:s, s:[ss], s:f, s:f}, s:{s:s, s:[ss], s:f}}", "schemaVersion", 1, "temporalCv",
                   "definition",
                   "For each pixel that shows a surface, the sample standard deviation of luminance over its mean.",
                   "inputs", BEAUTY_HDR_FILE, HITS_FILE, "medianLimit", VARIATION_MEDIAN_LIMIT, "p95Limit",
                   VARIATION_P95_LIMIT, "edgeWidth", "definition",
                   "The distance from 10% to 90% across the reference's strongest edges, over the reference's own.",
                   "inputs", BEAUTY_HDR_FILE, "a reference of the same view", "p95Limit", EDGE_WIDTH_P95_LIMIT),
               error);
}
