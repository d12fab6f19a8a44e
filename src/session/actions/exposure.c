/* Exposure changes only when it is asked to. A scene's own lights are metered once, as imported, and the project keeps
 * the result; after that only meter_exposure meters. */
#include "session/internal.h"

#include "project/hierarchy.h"

enum { METERED_HEIGHT = 1080 }; /* the picture height that metering assumes, which only selects mip levels */

bool session_meter_scene(Session *session, const Document *document, Error *error) {
    Document imported = document_as_imported(document);
    u32 width = u32(clamp(METERED_HEIGHT * document_aspect(&imported), 1.0f, (f32)IMAGE_SIZE_LIMIT));
    MeterReading reading;
    bool ok = session_update_scene(session, &imported, error) &&
              renderer_meter(session->renderer, &imported.settings, width, METERED_HEIGHT, &reading, error);
    if (ok) imported.asset->metered_exposure = meter_rescue_exposure(reading);
    document_release(&imported);
    /* The step from the rest pose to the document's must not show as motion. */
    if (document->animation != NONE || table_count(document->instances) || table_count(document->objects) != 1 ||
        document_object_pose(document, MAIN_ID).edited)
        session->renderer_has_scene = false;
    return ok;
}

bool needs_metering(const Document *document) {
    return document->settings.view.auto_exposure && isnan(document_metering(document));
}

void session_metered_status(Session *session, SessionStatus *status) {
    session_status(session, status);
    Viewport viewport; /* taking it meters the asset, which the status shares */
    if (needs_metering(&status->document) && session_borrow_viewport(session, &viewport))
        session_release_viewport(session);
}

static json_t *meter_view(Call *call, Error *error) {
    Viewport viewport;
    if (!session_take_renderer(call->session, &viewport, error)) return NULL;
    MeterReading reading;
    bool ok = renderer_meter(viewport.renderer, &viewport.settings, viewport.request.width, viewport.request.height,
                             &reading, error);
    session_release_viewport(call->session);
    if (!ok) return NULL;
    if (reading.median <= 0)
        return CALL_FAIL(call, "nothing_to_meter", error, ERROR_UNSUPPORTED,
                         "There is nothing to meter: no lit surface is in view.");
    const Field *range = field_find(view_fields, "exposure");
    double exposure = fmin(fmax((double)meter_exposure(reading), range->low), range->high);
    json_t *result = json_checked(json_pack("{s:f}", "exposure", exposure), error);
    if (result && session_act(call->session, &call->caller, error, "set_color_management", "O", result)) return result;
    json_decref(result);
    return NULL;
}

const Action exposure_actions[] = {
    {"meter_exposure", "Sets the exposure for the present view and light. It can be undone.", .run = meter_view,
     .keeps_work = true},
    {},
};
