/* Background jobs: a client starts one, and polls it by its id. */
#include "mcp/internal.h"

#include "base/clock.h"
#include "session/captures.h"

#include <inttypes.h>
#include <stdio.h>

enum { CANCEL_POLL_COUNT = 200 };
static const double cancel_poll_seconds = 0.01;

static const struct {
    const char *noun, *id_key, *busy_code, *missing_code;
} kinds[] = {
    [JOB_REVIEW] = {"review", "reviewId", "review_busy", "review_not_found"},
    [JOB_BENCHMARK] = {"benchmark", "benchmarkId", "benchmark_busy", "benchmark_not_found"},
};

/* With the server's lock held. */
static json_t *record_of(const Job *job, uint64_t id) {
    char key[24];
    snprintf(key, sizeof key, "%" PRIu64, id);
    return json_object_get(job->records, key);
}

static void *run(void *context) {
    Job *job = context;
    job->work(job);
    return NULL;
}

/* With the server's lock held. Takes the record. */
static json_t *launch(Job *job, JobKind kind, json_t *record, Error *error) {
    char key[24];
    snprintf(key, sizeof key, "%" PRIu64, ++job->id);
    record = json_merged(record, json_pack("{s:s, s:s, s:s, s:s, s:f, s:s, s:s+++}", "code", "", "id", key,
                                           kinds[kind].id_key, key, "state", "queued", "progress", 0.0, "diagnostics",
                                           "", "resource", URI_PREFIX, kinds[kind].noun, "s/", key));
    json_t *copy = json_deep_copy(record);
    if (!job->records) job->records = json_object();
    if (json_object_size(job->records) == JOB_RECORD_LIMIT)
        json_object_del(job->records, json_object_iter_key(json_object_iter(job->records)));
    job->cancelled = false;
    job->running = job->joinable = json_object_set_new(job->records, key, record) == 0 && copy && job->params &&
                                   pthread_create(&job->thread, NULL, run, job) == 0;
    if (job->running) return copy;
    json_object_del(job->records, key);
    json_decref(copy);
    return json_checked(NULL, error);
}

json_t *job_start(Call *call, JobKind kind, void (*work)(Job *job), json_t *record, Error *error) {
    McpServer *server = call->context;
    Job *job = &server->jobs[kind];
    json_t *result = NULL;
    pthread_mutex_lock(&server->lock);
    if (job->running) {
        json_decref(record);
        result = CALL_FAIL(call, kinds[kind].busy_code, error, ERROR_LIMIT,
                           "%s %" PRIu64 " is still running; wait for it, or cancel it.", kinds[kind].noun, job->id);
    } else {
        if (job->joinable) pthread_join(job->thread, NULL); /* it has called job_finish, so this does not block */
        json_decref(job->params);
        job->server = server;
        job->work = work;
        job->params = call->params ? json_deep_copy(call->params) : json_object();
        result = launch(job, kind, record, error);
    }
    pthread_mutex_unlock(&server->lock);
    return result;
}

static void update(Job *job, json_t *members, bool running) {
    pthread_mutex_lock(&job->server->lock);
    json_object_update(record_of(job, job->id), members);
    job->running = running;
    pthread_mutex_unlock(&job->server->lock);
    json_decref(members);
}

void job_update(Job *job, json_t *members) { update(job, members, true); }

void job_finish(Job *job, const Error *error, const char *code) {
    update(job,
           !error ? json_pack("{s:s, s:f}", "state", "completed", "progress", 1.0)
                  : json_pack("{s:s, s:s, s:o}", "state", job->cancelled ? "cancelled" : "failed", "code",
                              code ? code : error_id_text(error->id), "diagnostics", json_text(error->message)),
           false);
}

json_t *job_fetch(Call *call, JobKind kind, bool cancel, Error *error) {
    McpServer *server = call->context;
    Job *job = &server->jobs[kind];
    uint64_t id = id_read(json_object_get(call->params, kinds[kind].id_key));
    pthread_mutex_lock(&server->lock);
    if (cancel && job->id == id) job->cancelled = true;
    /* A job stops after its current frame. Wait a little for that, so that the answer can say "cancelled". */
    for (int i = 0; cancel && job->id == id && job->running && i < CANCEL_POLL_COUNT; i++) {
        pthread_mutex_unlock(&server->lock);
        clock_sleep(cancel_poll_seconds);
        pthread_mutex_lock(&server->lock);
    }
    const json_t *record = record_of(job, id);
    json_t *copy = record ? json_checked(json_deep_copy(record), error)
                          : CALL_FAIL(call, kinds[kind].missing_code, error, ERROR_ARGUMENT, "There is no such %s.",
                                      kinds[kind].noun);
    pthread_mutex_unlock(&server->lock);
    return copy;
}

json_t *job_index(McpServer *server, JobKind kind) {
    json_t *list = json_array(), *record;
    const char *id;
    pthread_mutex_lock(&server->lock);
    json_object_foreach(server->jobs[kind].records, id, record) list =
        json_plus(list, json_pack("{s:s, s:s, s:s}", "id", id, "state", json_text_or(record, "state", ""), "resource",
                                  json_text_or(record, "resource", "")));
    pthread_mutex_unlock(&server->lock);
    return list;
}

void jobs_free(McpServer *server) {
    for (Job *job = server->jobs; job < server->jobs + JOB_KIND_COUNT; job++) job->cancelled = true;
    for (Job *job = server->jobs; job < server->jobs + JOB_KIND_COUNT; job++) {
        if (job->joinable) pthread_join(job->thread, NULL);
        json_decref(job->params);
        json_decref(job->records);
    }
}
