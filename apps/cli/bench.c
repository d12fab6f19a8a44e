/* The commands of the benchmark: bench, analyze and report. */
#include "bench/analyze.h"
#include "bench/files.h"
#include "bench/harness.h"
#include "bench/report.h"
#include "cli/commands.h"
#include "render/back_ends.h"
#include "session/status.h"

#include <string.h>

enum { DEFAULT_WARMUP = 120, DEFAULT_FRAMES = 300 };

static json_t *run_to_end(Session *session, const BenchRequest *request, Error *error) {
    Bench *bench = bench_start(session, request, error);
    Progress progress = {.label = "Measuring"};
    bool ok = bench != NULL;
    while (ok && !bench_is_done(bench)) {
        ok = bench_step(bench, error);
        progress_show(&progress, bench_progress(bench));
    }
    progress_end(&progress);
    json_t *summary = ok ? bench_finish(bench, error) : NULL;
    bench_free(bench);
    return summary;
}

/* The part of a summary that is printed: where it ran, the times, the memory and the verdict. */
static json_t *digest(json_t *summary) {
    static const char *const kept[] = {"device", "tracer", "used"};
    json_t *result = json_object(), *statistics, *metrics = json_object_get(summary, "metrics"),
           *memory = json_object();
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        result = json_with(result, kept[i], json_incref(json_object_get(summary, kept[i])));
    const char *name;
    json_object_foreach(metrics, name, statistics) {
        if (json_number_or(statistics, "max", 0) == 0 || strncmp(name, "budget_", strlen("budget_")) == 0) continue;
        if (path_has_suffix(name, "_mib"))
            memory = json_with(memory, name, json_incref(json_object_get(statistics, "max")));
        if (path_has_suffix(name, "_ms") || strcmp(name, "mrays_per_second") == 0)
            result =
                json_with(result, name,
                          json_pack("{s:O, s:O, s:O}", "median", json_object_get(statistics, "median"), "p95",
                                    json_object_get(statistics, "p95"), "p99", json_object_get(statistics, "p99")));
    }
    const json_t *gate = json_object_get(summary, "performanceGate");
    return json_merged(result,
                       json_pack("{s:o, s:O, s:{s:O, s:O, s:O}}", "memory", memory, "allFinite",
                                 json_object_get(json_object_get(summary, "artifactQualityGate"), "allFinite"),
                                 "performanceGate", "eligible", json_object_get(gate, "eligible"), "thresholdsMet",
                                 json_object_get(gate, "thresholdsMet"), "passed", json_object_get(gate, "passed")));
}

/* Such frames would be judged against references that show another picture. */
static void warn_of_raw_staging(const Options *options, Session *session, Warnings *warnings) {
    SessionStatus status;
    session_status(session, &status);
    const Settings *settings = &status.document.settings;
    if ((options->raw || uses_oidn(settings)) && !options->spp &&
        settings->quality.quality_profile != PROFILE_REFERENCE_STILL &&
        (settings->ground.mode == GROUND_SHADOW_CATCHER || settings->background.mode != BACKGROUND_ENVIRONMENT))
        warnings_add(warnings,
                     "The frames of --raw and --denoiser oidn show no shadow catcher, background colour or backplate. "
                     "To compare runs, give each --ground floor --background environment.");
    session_status_free(&status);
}

bool run_bench(Invocation *invocation, Error *error) {
    const Options *options = &invocation->options;
    BenchRequest request = {
        .camera_path = options->camera_path,
        .events = options->events,
        .frames = options->given.frames ? options->frames : DEFAULT_FRAMES,
        .warmup = options->given.warmup ? options->warmup : DEFAULT_WARMUP,
        .seed = options->seed,
        .kind = options->benchmark_kind,
        .capture_every = options->capture_every,
        .capture_frames = options->capture_frames,
        .capture_aovs = options->capture_aovs,
        .dds_aovs = options->has_original_benchmark,
        .budget_control = options->budget_control,
        .raw = options->raw,
        .reference_samples = options->spp,
        .animation = options->animation,
        .start_seconds = (f32)options->at,
    };
    Headless headless = {};
    bool ok = single_output(options, NULL, &request.output, error) && open_with_progress(&headless, options, error);
    json_t *summary = ok ? run_to_end(headless.session, &request, error) : NULL;
    if (summary) {
        Warnings warnings = {};
        session_warnings(headless.session, &warnings);
        warn_of_raw_staging(options, headless.session, &warnings);
        json_decref(print_warnings(&warnings));
        invocation->gate_failed =
            options->enforce && !json_flag_or(json_object_get(summary, "performanceGate"), "passed", false);
    }
    ok = summary && print_result(options, options->json ? json_incref(summary) : digest(summary), error);
    json_decref(summary);
    headless_close(&headless);
    return ok;
}

bool run_analyze(Invocation *invocation, Error *error) {
    const Options *options = &invocation->options;
    Progress progress = {.label = "Analyzing"};
    AnalysisRequest request = {
        .folder = options->operands.at[0],
        .start = options->start,
        .count = options->count,
        .reference_hdr = options->reference_hdr,
        .references = options->references,
        .crop = options->given.crop ? options->crop : NULL,
        .progress = progress_show,
        .context = &progress,
    };
    RunPath usual = run_path(request.folder, ANALYSIS_FILE);
    const char *path;
    json_t *verdict = single_output(options, usual.text, &path, error) ? bench_analyze(&request, error) : NULL;
    progress_end(&progress);
    bool ok = verdict && json_write_file(path, NULL, verdict, error);
    if (ok && !options->json) {
        json_object_del(verdict, "schemaVersion");
        json_object_del(verdict, "perFrame");
    }
    invocation->gate_failed = options->enforce && !json_flag_or(verdict, "passed", false);
    ok = ok && print_result(options, json_incref(verdict), error);
    json_decref(verdict);
    return ok;
}

bool run_report(Invocation *invocation, Error *error) {
    const Options *options = &invocation->options;
    const char *path;
    return single_output(options, NULL, &path, error) &&
           bench_write_report(options->operands.at, options->operands.count, path, error) &&
           print_result(options, json_pack("{s:o}", "report", json_text(path)), error);
}
