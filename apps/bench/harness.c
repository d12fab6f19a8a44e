#include "base/clock.h"
#include "bench/run.h"
#include "result/oidn.h"

#include <ctype.h>
#include <string.h>

const Choice bench_kind_choices[] = {{.name = "combined"}, {.name = "performance"}, {.name = "quality"}, {}};

static bool copy_texts(Bench *bench, Error *error) {
    BenchRequest *request = &bench->request;
    const char **texts[COUNT_OF(bench->texts)] = {&request->output, &request->camera_path, &request->events,
                                                  &request->animation};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!*texts[i]) continue;
        *texts[i] = bench->texts[i] = text_copy(*texts[i], error);
        if (!*texts[i]) return false;
    }
    return true;
}

/* Parses a comma-separated list of frames and ranges. */
static bool mark_listed_frames(Bench *bench, const char *list, Error *error) {
    u32 warmup = bench->request.warmup, end = bench->metrics.frame_count;
    for (const char *next = list;; next++) {
        char *after;
        unsigned long first = strtoul(next, &after, 10), last = first;
        if (*after == '-' && isdigit((unsigned char)after[1])) last = strtoul(after + 1, &after, 10);
        if (!isdigit((unsigned char)*next) || (*after && *after != ',') || last < first)
            return FAIL(error, ERROR_ARGUMENT, "The frames to capture are a list such as 130,140-147, not \"%s\".",
                        list);
        if (first < warmup || last >= end)
            return FAIL(error, ERROR_ARGUMENT, "Only measured frames, %u to %u, can be captured; \"%s\" has others.",
                        warmup, end - 1, list);
        while (first <= last) bench->captured[first++] = true;
        next = after;
        if (!*next) return true;
    }
}

static bool plan_captures(Bench *bench, Error *error) {
    BenchRequest *request = &bench->request;
    const char *list = request->capture_frames;
    request->capture_frames = NULL; /* the caller's text, which is not kept */
    bench->has_captures = request->capture_every || list;
    if (request->capture_aovs && !bench->has_captures)
        return FAIL(error, ERROR_ARGUMENT, "--capture-aovs needs --capture-every or --capture-frames.");
    if (!ALLOCATE(bench->captured, bench->metrics.frame_count, error)) return false;
    for (uint64_t i = 0; request->capture_every && i < request->frames; i += request->capture_every)
        bench->captured[request->warmup + i] = true;
    return !list || mark_listed_frames(bench, list, error);
}

/* Takes the viewport, again after each edit, and overrides its settings with those of the run. */
static bool refresh_viewport(Bench *bench, Error *error) {
    Viewport viewport;
    if (!session_take_viewport(bench->session, &viewport, error)) return false;
    if (bench->holds_viewport) session_release_viewport(bench->session);
    const BenchRequest *request = &bench->request;
    const FrameRequest *size = bench->holds_viewport ? &bench->viewport.request : &viewport.request;
    Settings *settings = &viewport.settings;
    if (request->reference_samples) settings_apply_profile(settings, PROFILE_REFERENCE_STILL);
    bool is_reference = settings->quality.quality_profile == PROFILE_REFERENCE_STILL;
    bool wants_oidn = settings->denoise.enabled && settings->denoise.backend == DENOISER_OIDN;
    bench->is_peer = !is_reference && wants_oidn;
    if (wants_oidn) settings->denoise.enabled = false; /* Open Image Denoise gets raw frames here, not a still */
    settings->path_tracing.freeze_accumulation = false;
    viewport.request =
        (FrameRequest){.width = size->width,
                       .height = size->height,
                       .seed = request->seed,
                       .budget_control = request->budget_control,
                       .raw = request->raw || bench->is_peer,
                       .only_frames = request->kind == BENCH_PERFORMANCE,
                       .counters = request->kind != BENCH_PERFORMANCE,
                       .sample_limit = request->reference_samples ? request->reference_samples : 2 * BENCH_FRAME_LIMIT,
                       .samples = request->reference_samples ? 0 : 1};
    bench->viewport = viewport;
    bench->holds_viewport = true;
    return viewport.renderer || FAIL(error, ERROR_DEVICE, "There is no device to run a benchmark on.");
}

/* Removes the summary and the analysis of an earlier run, so that its files cannot be mistaken for a finished new one.
 */
static bool prepare_folder(const BenchRequest *request, Error *error) {
    if (!roots_check(request->roots, request->output, error) || !folder_create(request->output, error)) return false;
    RunPath summary = run_path(request->output, SUMMARY_FILE), analysis = run_path(request->output, ANALYSIS_FILE);
    if (!file_prepare(summary.text, error) || !file_prepare(analysis.text, error)) return false;
    remove(summary.text);
    remove(analysis.text);
    return true;
}

static bool set_up(Bench *bench, Error *error) {
    const BenchRequest *request = &bench->request;
    if (!request->output || !request->frames || request->frames > BENCH_FRAME_LIMIT ||
        request->warmup > BENCH_FRAME_LIMIT)
        return FAIL(error, ERROR_ARGUMENT, "A benchmark needs an output folder, and from 1 to %d frames.",
                    BENCH_FRAME_LIMIT);
    bench->metrics = (Metrics){.warmup = request->warmup, .frame_count = request->warmup + request->frames};
    bench->changes = json_array();
    bench->artifacts = json_array();
    if (!copy_texts(bench, error) || !plan_captures(bench, error) ||
        (request->camera_path && !camera_path_read(request->camera_path, request->roots, &bench->path, error)) ||
        (request->events && !events_read(bench, error)) || !refresh_viewport(bench, error) ||
        (bench->is_peer && !oidn_load(error)) || !renderer_finish(bench->viewport.renderer, error) ||
        !prepare_folder(request, error))
        return false;
    renderer_reset(bench->viewport.renderer, HISTORY_ALL);
    bench->last_frame_end = clock_seconds();
    return true;
}

Bench *bench_start(Session *session, const BenchRequest *request, Error *error) {
    Bench *bench;
    if (!ALLOCATE(bench, 1, error)) return NULL;
    *bench = (Bench){.session = session, .request = *request};
    if (set_up(bench, error)) return bench;
    bench_free(bench);
    return NULL;
}

void bench_free(Bench *bench) {
    if (!bench) return;
    if (bench->holds_viewport) session_release_viewport(bench->session);
    for (size_t i = 0; i < COUNT_OF(bench->texts); i++) free(bench->texts[i]);
    camera_path_free(&bench->path);
    metrics_free(&bench->metrics);
    json_decref(bench->events);
    json_decref(bench->changes);
    json_decref(bench->artifacts);
    free(bench->captured);
    free(bench);
}

bool bench_is_done(const Bench *bench) { return bench->frame == bench->metrics.frame_count; }
double bench_progress(const Bench *bench) { return (double)bench->frame / bench->metrics.frame_count; }

static void note_change(Bench *bench, const char *kind) {
    bench->changes = json_plus(bench->changes, json_pack("{s:i, s:s}", "frame", (int)bench->frame, "kind", kind));
}

/* Brings the project and the camera to the next frame. */
static bool advance(Bench *bench, Error *error) {
    const BenchRequest *request = &bench->request;
    Settings before = bench->viewport.settings;
    double seconds = request->start_seconds + (double)bench->frame / BENCH_FRAMES_A_SECOND;
    bool edited;
    if (!events_apply(bench, &edited, error) ||
        (request->animation && !session_act(bench->session, &(Caller){.unrecorded = true}, error, "set_animation",
                                            "{s:s, s:f}", "animation", request->animation, "time", seconds)) ||
        ((edited || request->animation) && !refresh_viewport(bench, error)))
        return false;
    bool cut = camera_path_place(&bench->path, bench->frame, &bench->viewport.settings.camera);
    bench->viewport.request.camera_history = cut ? CAMERA_HISTORY_RESET : CAMERA_HISTORY_AUTO;
    bench->moving = request->animation ||
                    (!cut && bench->frame > 0 &&
                     field_differs(field_find(settings_fields, "camera"), &before, &bench->viewport.settings));
    if (edited) note_change(bench, "event");
    if (cut) note_change(bench, "cut");
    return json_checked(bench->changes, error);
}

static bool render_frame(Bench *bench, Error *error) {
    Renderer *renderer = bench->viewport.renderer;
    u32 samples = 0, before;
    do {
        if (!session_frame(bench->session, &bench->viewport, error)) return false;
        bench->viewport.request.camera_history = CAMERA_HISTORY_AUTO;
        before = samples;
        samples = renderer_stats(renderer)->accumulated_samples;
    } while (samples < bench->request.reference_samples && samples > before);
    record_frame(bench, bench->frame, renderer_stats(renderer));
    bench->last_rendered = bench->frame;
    bool waits = bench->request.reference_samples || bench->frame + 1 == bench->metrics.frame_count;
    if (waits && !renderer_finish(renderer, error)) return false;
    record_measurements(bench);
    return true;
}

bool bench_step(Bench *bench, Error *error) {
    if (bench_is_done(bench)) return true;
    u32 frame = bench->frame;
    bool captured = bench->captured[frame], is_last = frame + 1 == bench->metrics.frame_count;
    double start = clock_seconds();
    if (!advance(bench, error)) return false;
    if (!bench->request.reference_samples || captured || (is_last && !bench->has_captures)) {
        metrics_add(&bench->metrics, "cpu_update_ms", frame, (clock_seconds() - start) * 1e3);
        if (!render_frame(bench, error)) return false;
        metrics_add(&bench->metrics, "frame_interval_ms", frame, (clock_seconds() - bench->last_frame_end) * 1e3);
        if (captured && !capture_pictures(bench, false, error)) return false;
    }
    bench->last_frame_end = clock_seconds();
    bench->frame++;
    return !bench->metrics.out_of_memory ||
           FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory for the benchmark's figures.");
}

json_t *bench_finish(Bench *bench, Error *error) {
    const char *folder = bench->request.output;
    RunPath csv = run_path(folder, FRAMES_FILE);
    bool ok = (bench_is_done(bench) || FAIL(error, ERROR_ARGUMENT, "The benchmark has frames left to run.")) &&
              capture_pictures(bench, true, error) && metrics_write_csv(&bench->metrics, csv.text, error) &&
              write_manifests(bench, error);
    json_t *summary = ok ? make_summary(bench) : NULL;
    if (ok && run_write_json(folder, SUMMARY_FILE, json_incref(summary), error)) return summary;
    json_decref(summary);
    return NULL;
}
