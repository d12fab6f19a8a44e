/* Benchmarks: runs of the harness in the background, each into a folder of its own below the first root. */
#include "mcp/internal.h"

#include "base/folders.h"
#include "base/platform/machine.h"
#include "bench/harness.h"

#include <string.h>

enum { DEFAULT_FRAMES = 120, DEFAULT_WARMUP = 30 };

enum { ARTIFACT_LIMIT = 64 << 20 }; /* bytes that a client can fetch */

static const char *mime_type_of(const char *name) {
    static const char *const types[][2] = {{".json", "application/json"},
                                           {".csv", "text/csv"},
                                           {".png", "image/png"},
                                           {".hdr", "image/vnd.radiance"},
                                           {".exr", "image/x-exr"}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (path_has_suffix(name, types[i][0])) return types[i][1];
    return "application/octet-stream";
}

static BenchRequest request_of(const json_t *params) {
    u32 kind = choice_read(bench_kind_choices, json_object_get(params, "kind"));
    return (BenchRequest){.camera_path = json_text_or(params, "cameraPath", NULL),
                          .frames = u32(json_number_or(params, "frames", DEFAULT_FRAMES)),
                          .warmup = u32(json_number_or(params, "warmup", DEFAULT_WARMUP)),
                          .seed = (uint64_t)json_number_or(params, "seed", 1),
                          .kind = kind == NONE ? BENCH_COMBINED : kind,
                          .capture_every = u32(json_number_or(params, "captureEvery", 0)),
                          .capture_aovs = json_flag_or(params, "captureAovs", false)};
}

static bool list_artifacts(Job *job, const char *folder, Error *error) {
    FolderListing files;
    bool ok = folder_list(folder, &files, error);
    json_t *artifacts = json_array();
    for (size_t i = 0; i < files.count; i++) {
        const char *name = files.at[i].name;
        if (!files.at[i].is_folder)
            artifacts = json_plus(
                artifacts, json_pack("{s:s, s:s, s:o}", "name", name, "mimeType", mime_type_of(name), "resource",
                                     json_sprintf(URI_PREFIX "benchmarks/%llu/%s", (unsigned long long)job->id, name)));
    }
    folder_listing_free(&files);
    job_update(job, json_pack("{s:o}", "artifacts", artifacts));
    return ok;
}

static bool run_frames(Job *job, const BenchRequest *request, Error *error) {
    Bench *bench =
        roots_check(request->roots, request->output, error) ? bench_start(job->server->session, request, error) : NULL;
    bool ok = bench != NULL;
    for (u32 frame = 0; ok && !bench_is_done(bench); frame++) {
        ok = job->cancelled ? FAIL(error, ERROR_CANCELLED, "The benchmark was cancelled.") : bench_step(bench, error);
        job_update(job, json_pack("{s:s, s:f, s:i}", "state", "running", "progress", bench_progress(bench),
                                  "completedFrames", frame + ok));
    }
    json_t *summary = ok ? bench_finish(bench, error) : NULL;
    ok = summary != NULL;
    json_decref(summary);
    if (bench) bench_free(bench);
    return ok;
}

static void run_benchmark(Job *job) {
    Error error;
    BenchRequest request = request_of(job->params);
    char suffix[9];
    char *folder = secret_create(suffix, sizeof suffix, &error)
                       ? text_format(&error, "%s/lookdev-benchmarks/%s", job->server->roots.at[0], suffix)
                       : NULL;
    request.output = folder;
    request.roots = &job->server->roots;
    job_update(job, json_pack("{s:o}", "outputDirectory", json_text(folder)));
    bool ok = folder && run_frames(job, &request, &error) && list_artifacts(job, folder, &error);
    free(folder);
    job_finish(job, ok ? NULL : &error, NULL);
}

static json_t *start_benchmark(Call *call, Error *error) {
    BenchRequest request = request_of(call->params);
    if (!roots_check(call->caller.files.roots, request.camera_path, error)) return NULL;
    if (!file_exists(request.camera_path))
        return CALL_FAIL(call, "camera_path_not_found", error, ERROR_FILE, "There is no camera path %s.",
                         request.camera_path);
    return job_start(call, JOB_BENCHMARK, run_benchmark,
                     json_pack("{s:s, s:i, s:i, s:[]}", "kind", bench_kind_choices[request.kind].name,
                               "completedFrames", 0, "totalFrames", request.frames + request.warmup, "artifacts"),
                     error);
}

static json_t *get_benchmark(Call *call, Error *error) { return job_fetch(call, JOB_BENCHMARK, false, error); }
static json_t *cancel_benchmark(Call *call, Error *error) { return job_fetch(call, JOB_BENCHMARK, true, error); }

bool benchmark_read_artifact(McpServer *server, const char *id, const char *name, Bytes *bytes, const char **mime_type,
                             Error *error) {
    json_t *params = json_checked(json_pack("{s:o}", "benchmarkId", json_text(id)), error);
    json_t *record = params ? tool_query(server, "get_benchmark", params, error) : NULL;
    if (!record) return false;
    const json_t *artifacts = json_object_get(record, "artifacts");
    bool listed = false;
    for (size_t i = 0; i < json_array_size(artifacts); i++)
        listed |= strcmp(json_text_or(json_array_get(artifacts, i), "name", ""), name) == 0;
    char *path = listed ? text_format(error, "%s/%s", json_text_or(record, "outputDirectory", ""), name) : NULL;
    bool ok = listed ? path && file_read(path, &server->roots, ARTIFACT_LIMIT, bytes, error)
                     : FAIL(error, ERROR_ARGUMENT, "That benchmark has no such file.");
    *mime_type = mime_type_of(name);
    free(path);
    json_decref(record);
    return ok;
}

static const Field start_params[] = {
    PARAM_TEXT("cameraPath", "A file of camera keyframes.", .required = true),
    PARAM_CHOICE("kind", "Performance skips the quality counters. Default: combined.", bench_kind_choices),
    PARAM_INTEGER("frames", "To measure. Default: 120.", 1, 10000),
    PARAM_INTEGER("warmup", "Frames before those. Default: 30.", 0, 2000),
    PARAM_INTEGER("seed", "Default: 1.", 0, 9007199254740992.0),
    PARAM_INTEGER("captureEvery", "Saves every Nth measured frame. Default: 0, for none.", 0, 10000),
    PARAM_FLAG("captureAovs", "Saves guides and signals with each capture."),
    {},
};

static const Field id_params[] = {PARAM_ID("benchmarkId", "From start_benchmark.", .required = true), {}};

const Action benchmark_tools[] = {
    {"start_benchmark",
     "Flies a camera path in the background, and writes times and pictures below lookdev-benchmarks/. Captures wait "
     "for it.",
     start_params, .run = start_benchmark},
    {"get_benchmark", "Gives a benchmark's progress, and once it is completed its files.", id_params,
     .run = get_benchmark, .read_only = true},
    {"cancel_benchmark", "Stops a benchmark.", id_params, .run = cancel_benchmark},
    {},
};
