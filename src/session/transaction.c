/* Edits are atomic, and use optimistic concurrency. They run on a draft with no lock held, since they may read
 * large files. If the document has changed meanwhile, they run again under the lock, on what they have loaded. */
#include "session/internal.h"

#include "project/materials.h"

typedef struct {
    Call *call;
    const Step *steps;
    u32 count, failed;
    AssetCache cache;
    Draft draft;
} Transaction;

void session_note_change(Session *session, const Document *before) {
    const Document *after = &session->history.present;
    const Settings *old = &before->settings, *now = &after->settings;
    Revisions *revisions = &session->revisions;
    uint64_t scene_changes = revisions->geometry + revisions->material + revisions->light + revisions->hdri;
    bool new_scene = !documents_share_scene(before, after), reassembled = before->asset != after->asset;
    revisions->scene += new_scene;
    revisions->geometry += reassembled || before->objects != after->objects || before->instances != after->instances ||
                           before->time != after->time || before->animation != after->animation;
    revisions->material +=
        reassembled || before->materials != after->materials || before->scene_variant != after->scene_variant;
    revisions->light += new_scene || before->lights != after->lights || before->studio != after->studio ||
                        field_differs(field_find(settings_fields, "lighting"), old, now);
    revisions->hdri += new_scene || before->environment != after->environment || before->backplate != after->backplate;
    revisions->backend += old->mode != now->mode || old->denoise.backend != now->denoise.backend ||
                          old->quality.restir_backend != now->quality.restir_backend;
    revisions->profile += old->quality.quality_profile != now->quality.quality_profile;
    session->serial++;
    if (before == after || settings_changed_domains(old, now) ||
        scene_changes != revisions->geometry + revisions->material + revisions->light + revisions->hdri)
        session->restart_serial = session->serial;
    pthread_cond_broadcast(&session->changed);
}

/* Takes the document that the steps start from. */
static bool run_steps(Transaction *transaction, Document base, Error *error) {
    Call *call = transaction->call;
    Draft *draft = &transaction->draft;
    draft_free(draft);
    *draft = (Draft){.document = base,
                     .context = call->session,
                     .files = call->caller.files,
                     .folder = ".",
                     .cache = &transaction->cache};
    for (u32 i = 0; i < transaction->count; i++) {
        draft->matches_file &= transaction->steps[i].is_part_of_opening;
        if (transaction->steps[i].action->edit(draft, transaction->steps[i].params, error)) continue;
        transaction->failed = i;
        call->code = draft->code;
        return false;
    }
    return draft_drop_unused_textures(draft, error);
}

/* With the lock held. */
static void commit(Transaction *transaction) {
    Session *session = transaction->call->session;
    const Caller *caller = &transaction->call->caller;
    const Draft *draft = &transaction->draft;
    Document before = document_retain(&session->history.present), next = document_retain(&draft->document);
    bool recorded = !caller->unrecorded || next.asset != before.asset;
    next.revision = recorded ? ++session->last_revision : before.revision;
    next.opening = draft->opened_path ? next.revision : before.opening;
    next.saved_revision = draft->matches_file ? next.revision : draft->opened_path ? 0 : before.saved_revision;
    /* Reading the same edits onto a scene's newer file leaves nothing new to save. */
    if (draft->keeps_edits && transaction->count == 1 && !document_is_dirty(&before))
        next.saved_revision = next.revision;
    next.file_content = draft->opened_path ? draft->opened_content : before.file_content;
    json_decref(next.path);
    next.path = json_incref(draft->opened_path ? draft->opened_path : before.path);
    if (recorded) {
        const char *name = transaction->count == 1 ? transaction->steps[0].action->name : "run_actions";
        history_record(&session->history, next, name, caller->gesture);
    } else {
        history_replace(&session->history, next);
    }
    session->resets |= draft->resets;
    if (draft->camera_history != CAMERA_HISTORY_AUTO) session->camera_history = draft->camera_history;
    session_note_change(session, &before);
    document_release(&before);
}

static bool commit_if_current(Transaction *transaction, uint64_t base_serial, Error *error) {
    Session *session = transaction->call->session;
    pthread_mutex_lock(&session->lock);
    bool ok =
        session->serial == base_serial || run_steps(transaction, document_retain(&session->history.present), error);
    if (ok) commit(transaction);
    pthread_mutex_unlock(&session->lock);
    return ok;
}

/* A scene that does not fit on the device must not replace one that does. */
static bool upload_and_commit(Transaction *transaction, uint64_t base_serial, Error *error) {
    Session *session = transaction->call->session;
    ticket_lock_take(&session->viewport_lock);
    bool ok = session_show_document(session, &transaction->draft.document, error) &&
              commit_if_current(transaction, base_serial, error);
    ticket_lock_release(&session->viewport_lock);
    return ok;
}

static json_t *take_report(Transaction *transaction) {
    Draft *draft = &transaction->draft;
    json_t *report = draft->report ? json_incref(draft->report) : json_object();
    return json_with(report, "warnings", json_texts(draft->warnings.at, draft->warnings.count));
}

json_t *session_transact(Call *call, const Step *steps, u32 count, u32 *failed, Error *error) {
    Session *session = call->session;
    Transaction transaction = {.call = call, .steps = steps, .count = count, .failed = NONE};
    pthread_mutex_lock(&session->lock);
    Document base = document_retain(&session->history.present);
    uint64_t base_serial = session->serial;
    bool is_uploaded = session->is_uploaded;
    pthread_mutex_unlock(&session->lock);

    bool ok = run_steps(&transaction, document_retain(&base), error);
    /* Made before the commit, after which nothing may fail. */
    json_t *report = ok ? json_checked(take_report(&transaction), error) : NULL;
    if (report && !call->caller.validate_only) {
        const Document *next = &transaction.draft.document;
        bool uploads = is_uploaded && !documents_share_scene(next, &base);
        ok = (uploads ? upload_and_commit : commit_if_current)(&transaction, base_serial, error);
        if (ok && transaction.draft.report) json_object_update(report, transaction.draft.report);
    }
    if (!ok) json_decref(report);
    *failed = transaction.failed;
    document_release(&base);
    draft_free(&transaction.draft);
    asset_cache_free(&transaction.cache);
    return ok ? report : NULL;
}
