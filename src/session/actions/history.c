/* Going back: undo, redo and checkpoints. */
#include "session/internal.h"

#include "original/names.h"
#include "project/project.h"

#include <inttypes.h>
#include <stdio.h>

static json_t *step(Call *call, bool forward, Error *error) {
    Session *session = call->session;
    json_t *result = json_checked(json_object(), error);
    if (!result) return NULL;
    pthread_mutex_lock(&session->lock);
    History *history = &session->history;
    Document before = document_retain(&history->present);
    const char *action = history_step(history, forward);
    if (action) session_note_change(session, &before);
    u32 undo_count = history->undo_count, redo_count = history->step_count - undo_count;
    pthread_mutex_unlock(&session->lock);
    document_release(&before);
    if (!action) {
        json_decref(result);
        return CALL_FAIL(call, forward ? "nothing_to_redo" : "nothing_to_undo", error, ERROR_ARGUMENT,
                         "There is nothing to %s.", forward ? "redo" : "undo");
    }
    json_object_set_new(result, "action", json_string(action));
    json_object_set_new(result, "undoCount", json_integer(undo_count));
    json_object_set_new(result, "redoCount", json_integer(redo_count));
    return result;
}

static json_t *undo(Call *call, Error *error) { return step(call, false, error); }
static json_t *redo(Call *call, Error *error) { return step(call, true, error); }

typedef struct {
    char text[24];
} Key;

static Key checkpoint_key(uint64_t id) {
    Key key;
    snprintf(key.text, sizeof key.text, "%" PRIu64, id);
    return key;
}

static Key named_checkpoint(const json_t *params) {
    return checkpoint_key(id_read(json_object_get(params, "checkpointId")));
}

static json_t *summary_of(json_t *checkpoint) {
    json_t *summary = json_object(), *value;
    const char *key;
    json_object_foreach(checkpoint, key, value) if (!json_is_object(value)) summary =
        json_with(summary, key, json_incref(value));
    return summary;
}

/* With `cache_lock` held. Takes the checkpoint. */
static json_t *store_checkpoint(Call *call, json_t *checkpoint, Error *error) {
    Session *session = call->session;
    if (json_object_size(session->checkpoints) == CHECKPOINT_LIMIT) {
        json_decref(checkpoint);
        return CALL_FAIL(call, "checkpoint_limit", error, ERROR_LIMIT,
                         "There are already %d checkpoints; delete one first.", CHECKPOINT_LIMIT);
    }
    uint64_t id = ++session->last_checkpoint_id;
    Key key = checkpoint_key(id);
    checkpoint = json_merged(checkpoint, json_pack("{s:s, s:s+}", "checkpointId", key.text, "resource",
                                                   URI_PREFIX "checkpoints/", key.text));
    json_t *summary = checkpoint ? summary_of(checkpoint) : NULL;
    if (!session->checkpoints) session->checkpoints = json_object();
    if (!summary || json_object_set(session->checkpoints, key.text, checkpoint)) {
        json_decref(summary);
        summary = NULL;
    }
    json_decref(checkpoint);
    return json_checked(summary, error);
}

static json_t *create_checkpoint(Call *call, Error *error) {
    SessionStatus status;
    session_status(call->session, &status);
    json_t *project = project_write(&status.document, (PathStyle){}, error), *result = NULL;
    if (project) {
        json_t *checkpoint =
            json_pack("{s:s, s:o, s:o, s:o}", "label", json_text_or(call->params, "label", ""), "sceneFingerprint",
                      json_hex(status.document.asset->fingerprint), "project", project, "sizeOverride",
                      fields_write(output_fields, &status.document.size_override, NULL));
        pthread_mutex_lock(&call->session->cache_lock);
        result = store_checkpoint(call, checkpoint, error);
        pthread_mutex_unlock(&call->session->cache_lock);
    }
    session_status_free(&status);
    return result;
}

/* Gives a new reference. */
static json_t *find_checkpoint(Session *session, const json_t *params, bool remove, const char **code, Error *error) {
    Key key = named_checkpoint(params);
    pthread_mutex_lock(&session->cache_lock);
    json_t *checkpoint = json_incref(json_object_get(session->checkpoints, key.text));
    if (checkpoint && remove) json_object_del(session->checkpoints, key.text);
    pthread_mutex_unlock(&session->cache_lock);
    if (checkpoint) return checkpoint;
    *code = "checkpoint_not_found";
    error_set(error, ERROR_ARGUMENT, "There is no such checkpoint; list_checkpoints names those that there are.");
    return NULL;
}

static bool restore_checkpoint(Draft *draft, json_t *params, Error *error) {
    json_t *checkpoint = find_checkpoint(draft->context, params, false, &draft->code, error);
    json_t *fingerprint = checkpoint ? json_checked(json_hex(draft->document.asset->fingerprint), error) : NULL;
    bool ok = fingerprint != NULL;
    if (ok && !json_equal(fingerprint, json_object_get(checkpoint, "sceneFingerprint"))) {
        draft->code = "scene_fingerprint_mismatch";
        ok = FAIL(error, ERROR_ARGUMENT, "That checkpoint is of another scene.");
    }
    const Roots *roots = draft->files.roots;
    draft->files.roots = NULL; /* it names only files that the project already had */
    fields_read(output_fields, json_object_get(checkpoint, "sizeOverride"), &draft->document.size_override);
    ok = ok && project_restore(draft, json_object_get(checkpoint, "project"), false, error) &&
         draft_report(draft, json_pack("{s:s}", "checkpointId", named_checkpoint(params).text), error);
    draft->files.roots = roots;
    json_decref(fingerprint);
    json_decref(checkpoint);
    return ok;
}

static json_t *fetch_checkpoint(Call *call, bool remove, Error *error) {
    json_t *checkpoint = find_checkpoint(call->session, call->params, remove, &call->code, error);
    json_t *result =
        checkpoint ? json_checked(remove ? summary_of(checkpoint) : json_deep_copy(checkpoint), error) : NULL;
    json_decref(checkpoint);
    return result;
}

static json_t *get_checkpoint(Call *call, Error *error) { return fetch_checkpoint(call, false, error); }
static json_t *delete_checkpoint(Call *call, Error *error) { return fetch_checkpoint(call, true, error); }

static json_t *list_checkpoints(Call *call, Error *error) {
    json_t *list = json_array(), *checkpoint;
    const char *key;
    pthread_mutex_lock(&call->session->cache_lock);
    json_object_foreach(call->session->checkpoints, key, checkpoint) list = json_plus(list, summary_of(checkpoint));
    pthread_mutex_unlock(&call->session->cache_lock);
    return json_checked(json_pack("{s:o}", "checkpoints", list), error);
}

static const Field label_params[] = {PARAM_NAME("label", "For people to know it by."), {}};
static const Field id_params[] = {PARAM_ID("checkpointId", "From create_checkpoint.", .required = true), {}};

const Action history_actions[] = {
    {"undo", "Takes back the last edit.", .run = undo},
    {"redo", "Makes the last undone edit again.", .run = redo},
    {"create_checkpoint", "Remembers the whole state of the project, until the program ends.", label_params,
     .run = create_checkpoint, .keeps_work = true},
    {"restore_checkpoint", "Goes back to a checkpoint of the same scene. It can be undone.", id_params,
     .edit = restore_checkpoint},
    {"delete_checkpoint", "Forgets a checkpoint.", id_params, .run = delete_checkpoint},
    {"list_checkpoints", "Lists the checkpoints.", .run = list_checkpoints, .read_only = true},
    {"get_checkpoint", "Gives a checkpoint with the project that it holds.", id_params, .run = get_checkpoint,
     .read_only = true},
    {},
};
