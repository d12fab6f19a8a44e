/* Reviews: an audit, a set of settled debug views, and a comparison with an earlier capture, made in the background. */
#include "mcp/internal.h"

#include "base/clock.h"
#include "session/captures.h"

#include <string.h>

enum { DEFAULT_SETTLE_FRAMES = 8, DEFAULT_TIMEOUT_SECONDS = 120, SECONDS_A_DAY = 86400 };

static const Choice presets[] = {{"quick", "Quick", {}},
                                 {"material", "Material", {}},
                                 {"lighting", "Lighting", {}},
                                 {"temporal", "Temporal", {}},
                                 {}};

/* By preset. The final picture comes before these, which end at the first 0. */
static const u32 preset_views[][8] = {
    {VIEW_BASE_COLOR, VIEW_WORLD_NORMAL, VIEW_ROUGHNESS, VIEW_DIFFUSE_SIGNAL, VIEW_SPECULAR_SIGNAL,
     VIEW_HISTORY_CONFIDENCE},
    {VIEW_BASE_COLOR, VIEW_ROUGHNESS, VIEW_SPECULAR_F0, VIEW_TRANSMISSION, VIEW_THICKNESS_ATTENUATION, VIEW_CLEARCOAT,
     VIEW_UV_SET},
    {VIEW_DIFFUSE_SIGNAL, VIEW_SPECULAR_SIGNAL, VIEW_SKY, VIEW_DIRECT_NEE, VIEW_INDIRECT, VIEW_EMISSION_SKY,
     VIEW_DENOISE_DELTA},
    {VIEW_VARIANCE, VIEW_MOTION_VECTOR, VIEW_DISOCCLUSION_MASK, VIEW_TEMPORAL_INPUT, VIEW_TEMPORAL_OUTPUT_DETAIL,
     VIEW_NRD_INPUT_VALIDATION, VIEW_HISTORY_CONFIDENCE},
};

typedef struct {
    Job *job;
    double deadline;
    const char *code;
} Review;

static u32 preset_of(const json_t *params) {
    u32 preset = choice_read(presets, json_object_get(params, "preset"));
    return preset == NONE ? 0 : preset;
}

static bool should_continue(void *context, float) {
    const Review *review = context;
    return !review->job->cancelled && clock_seconds() < review->deadline;
}

/* Takes the parameters. */
static json_t *run_action(Review *review, const char *name, json_t *params, Error *error) {
    Call call = {.session = review->job->server->session,
                 .params = params,
                 .caller.files = {.progress = should_continue, .context = review}};
    json_t *result =
        json_checked(params, error) && should_continue(review, 0) ? action_run(tool_find(name), &call, error) : NULL;
    json_decref(params);
    if (result) return result;
    if (!should_continue(review, 0)) {
        error_set(error, ERROR_CANCELLED,
                  review->job->cancelled ? "The review was cancelled." : "The review ran out of time.");
        review->code = review->job->cancelled ? NULL : "review_timeout";
    } else if (call.code && call.code != call.made_code) {
        review->code = strcmp(call.code, "capture_not_found") == 0 ? "artifact_evicted" : call.code;
    }
    return NULL;
}

static json_t *capture_views(Review *review, Error *error) {
    Job *job = review->job;
    const u32 *views = preset_views[preset_of(job->params)];
    json_t *captures = json_array();
    for (u32 i = 0; i == 0 || views[i - 1]; i++) {
        u32 view = i ? views[i - 1] : VIEW_FINAL;
        job_update(job, json_pack("{s:s, s:s, s:f}", "state", "capturing", "stage", debug_view_choices[view].name,
                                  "progress", 0.1 * (i + 1)));
        json_t *capture =
            run_action(review, "capture_viewport",
                       json_pack("{s:i, s:s, s:f, s:i}", "debugView", view, "label", debug_view_choices[view].label,
                                 "settleFrames", json_number_or(job->params, "settleFrames", DEFAULT_SETTLE_FRAMES),
                                 "timeoutSeconds", SECONDS_A_DAY),
                       error);
        bool captured = capture != NULL;
        captures = json_plus(captures, capture);
        if (!captured) return NULL;
    }
    return json_checked(captures, error);
}

static void run_review(Job *job) {
    Review review = {.job = job,
                     .deadline =
                         clock_seconds() + json_number_or(job->params, "timeoutSeconds", DEFAULT_TIMEOUT_SECONDS)};
    json_t *baseline = json_object_get(job->params, "baselineCaptureId"), *comparison = NULL;
    Error error;
    job_update(job, json_pack("{s:s, s:s}", "state", "waiting", "stage", "audit"));
    json_t *audit = run_action(&review, "audit_scene", json_object(), &error);
    json_t *captures = audit ? capture_views(&review, &error) : NULL;
    if (captures && baseline) {
        job_update(job, json_pack("{s:s, s:s, s:f}", "state", "analyzing", "stage", "comparison", "progress", 0.9));
        comparison = run_action(&review, "compare_captures",
                                json_pack("{s:O, s:O}", "beforeCaptureId", baseline, "afterCaptureId",
                                          json_object_get(json_array_get(captures, 0), "id")),
                                &error);
    }
    bool ok = captures && (comparison || !baseline);
    job_update(job, json_pack("{s:o*, s:o*, s:o*, s:s}", "audit", audit, "captures", captures, "comparison", comparison,
                              "stage", "done"));
    job_finish(job, ok ? NULL : &error, review.code);
}

static json_t *start_review(Call *call, Error *error) {
    const json_t *baseline = json_object_get(call->params, "baselineCaptureId");
    json_t *info =
        baseline ? session_stored_picture(call->session, STORED_CAPTURE, id_read(baseline), NULL, error) : json_null();
    if (!info) {
        call->code = "capture_not_found";
        return NULL;
    }
    json_decref(info);
    return job_start(call, JOB_REVIEW, run_review,
                     json_pack("{s:s, s:s, s:[], s:n, s:n}", "preset", presets[preset_of(call->params)].name, "stage",
                               "queued", "captures", "audit", "comparison"),
                     error);
}

static json_t *get_review(Call *call, Error *error) { return job_fetch(call, JOB_REVIEW, false, error); }
static json_t *cancel_review(Call *call, Error *error) { return job_fetch(call, JOB_REVIEW, true, error); }

static const Field start_params[] = {
    PARAM_CHOICE("preset", "Which debug views. Default: quick.", presets),
    PARAM_INTEGER("settleFrames", "Frames for each view to settle. Default: 8.", 0, 600),
    PARAM_NUMBER("timeoutSeconds", "Default: 120.", 1, 600),
    PARAM_ID("baselineCaptureId", "A capture to compare the final picture with."),
    {},
};

static const Field id_params[] = {PARAM_ID("reviewId", "From start_review.", .required = true), {}};

const Action review_tools[] = {
    {"start_review", "Starts an audit and a set of debug captures in the background.", start_params,
     .run = start_review, .read_only = true},
    {"get_review", "Gives a review's progress, and once it is completed its results.", id_params, .run = get_review,
     .read_only = true},
    {"cancel_review", "Stops a review.", id_params, .run = cancel_review, .read_only = true},
    {},
};
