/* Actions that drop the renderer's history. */
#include "session/internal.h"

static json_t *drop_history(Call *call, u32 domains, Error *error) {
    Session *session = call->session;
    pthread_mutex_lock(&session->lock);
    session->resets |= domains;
    session_note_change(session, &session->history.present);
    pthread_mutex_unlock(&session->lock);
    SessionStatus status;
    session_status(session, &status);
    json_t *result =
        json_pack("{s:s, s:o}", "diagnostics", "The next frame starts afresh.", "stats", status_stats_json(&status));
    session_status_free(&status);
    return json_checked(result, error);
}

static json_t *reset_accumulation(Call *call, Error *error) { return drop_history(call, HISTORY_ALL, error); }
static json_t *reset_denoise_history(Call *call, Error *error) { return drop_history(call, HISTORY_DENOISER, error); }
static json_t *reset_reservoirs(Call *call, Error *error) { return drop_history(call, HISTORY_LIGHTING, error); }

const Action reset_actions[] = {
    {"reset_accumulation", "Drops all history, so that the picture starts again.", .run = reset_accumulation,
     .keeps_work = true},
    {"reset_denoise_history", "Drops the history of the denoiser and of TAA.", .run = reset_denoise_history,
     .keeps_work = true},
    {"reset_reservoirs", "Drops ReSTIR's reservoirs.", .run = reset_reservoirs, .keeps_work = true},
    {},
};
