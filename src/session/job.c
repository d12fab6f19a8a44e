#include "session/internal.h"

#include "base/folders.h"

typedef struct {
    Call call;
    Roots roots;
    SessionStatus snapshot;
    JobWork *work;
} Job;

static void job_free(Job *job) {
    json_decref(job->call.params);
    json_decref(job->call.details);
    roots_free(&job->roots);
    session_status_free(&job->snapshot);
    free(job);
}

static bool note_progress(void *context, float fraction) {
    Session *session = context;
    session->job.progress = fraction;
    return !session->job.must_stop;
}

static void *run_job(void *context) {
    Job *job = context;
    Session *session = job->call.session;
    Error error = {};
    json_t *result = job->work(&job->call, &job->snapshot, &error);
    const char *state = result ? "done" : error.id == ERROR_CANCELLED ? "cancelled" : "failed";
    if (result) session->job.progress = 1;
    result = json_with(result ? result : json_pack("{s:o}", "diagnostics", json_text(error.message)), "state",
                       json_string(state));
    job_free(job);
    pthread_mutex_lock(&session->lock);
    json_decref(session->job.outcome);
    session->job.outcome = result;
    session->job.is_running = false;
    pthread_mutex_unlock(&session->lock);
    return NULL;
}

static Job *job_create(const Call *call, JobWork *work, Error *error) {
    const Roots *roots = call->caller.files.roots;
    Job *job = NULL;
    if (!ALLOCATE(job, 1, error)) return NULL;
    job->work = work;
    session_status(call->session, &job->snapshot);
    job->call = (Call){.session = call->session,
                       .caller.files = {roots ? &job->roots : NULL, note_progress, call->session},
                       .params = json_checked(json_deep_copy(call->params), error)};
    bool ok = job->call.params != NULL;
    for (size_t i = 0; ok && roots && i < roots->count; i++) ok = roots_add(&job->roots, roots->at[i], error);
    if (!ok) job_free(job);
    return ok ? job : NULL;
}

/* With the job's lock held. */
static void join(Session *session) {
    if (session->job.has_thread) pthread_join(session->job.thread, NULL);
    session->job.has_thread = false;
}

static bool start(Session *session, Job *job, Error *error) {
    if (session->job.is_running)
        return FAIL(error, ERROR_CONFLICT, "A render is already running; wait for it, or stop it with cancel_render.");
    join(session);
    session->job.progress = 0;
    session->job.must_stop = false;
    session->job.is_running = true;
    session->job.has_thread = pthread_create(&session->job.thread, NULL, run_job, job) == 0;
    if (!session->job.has_thread) session->job.is_running = false;
    return session->job.has_thread || FAIL(error, ERROR_OUT_OF_MEMORY, "Cannot start a thread for the render.");
}

bool session_start_job(Call *call, JobWork *work, Error *error) {
    Session *session = call->session;
    Job *job = job_create(call, work, error);
    if (!job) return false;
    pthread_mutex_lock(&session->job.lock);
    bool ok = start(session, job, error);
    pthread_mutex_unlock(&session->job.lock);
    if (!ok) job_free(job);
    return ok;
}

json_t *session_job_state(Session *session) {
    pthread_mutex_lock(&session->lock);
    bool has_ended = !session->job.is_running && session->job.outcome;
    json_t *state = has_ended ? json_deep_copy(session->job.outcome)
                              : json_pack("{s:s}", "state", session->job.is_running ? "running" : "none");
    pthread_mutex_unlock(&session->lock);
    return json_with(state, "progress", json_float(session->job.progress));
}

void session_end_job(Session *session) {
    pthread_mutex_lock(&session->job.lock);
    session->job.must_stop = true;
    join(session);
    pthread_mutex_unlock(&session->job.lock);
}
