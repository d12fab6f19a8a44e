/* The table of actions, running one, and running several as one. */
#include "session/internal.h"

#include "original/params.h"

#include <stdio.h>
#include <string.h>

static const Action batch_actions[3];
static const Action *const parts[] = {
    state_actions,      listing_actions,  material_list_actions, audit_actions,   probe_actions, capture_actions,
    comparison_actions, scene_edits,      adding_edits,          object_edits,    light_edits,   output_actions,
    camera_edits,       material_edits,   preset_edits,          preset_actions,  color_actions, setting_edits,
    reset_actions,      exposure_actions, batch_actions,         history_actions, project_edits, project_actions};

const Action *action_at(size_t position) {
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const Action *action = parts[i]; action->name; action++)
            if (position-- == 0) return action;
    return NULL;
}

static const Action *find_among(const char *name, bool only_edits, Error *error) {
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const Action *action = parts[i]; action->name; action++)
            if (strcmp(action->name, name) == 0 && (action->edit || !only_edits)) return action;
    char names[2000] = "";
    const Action *action;
    for (size_t i = 0, length = 0; (action = action_at(i)); i++, length = strlen(names))
        if (action->edit || !only_edits)
            snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "", action->name);
    error_set(error, ERROR_ARGUMENT, "There is no %s \"%.40s\". Allowed: %s.", only_edits ? "edit" : "action", name,
              names);
    return NULL;
}

const Action *action_find(const char *name, Error *error) { return find_among(name, false, error); }

/* Adds to the report of edits that have been made. That cannot fail them, so a member that does not fit is left out. */
static json_t *finish_report(Call *call, json_t *report, const char *key, json_t *value) {
    if (!report) {
        json_decref(value);
        return NULL;
    }
    SessionStatus status;
    session_status(call->session, &status);
    json_object_set_new(report, key, value);
    json_object_set_new(report, "validateOnly", json_boolean(call->caller.validate_only));
    json_object_set_new(report, "diagnostics", json_string(call->caller.validate_only ? "Valid." : "Applied."));
    json_object_set_new(report, "stats", status_stats_json(&status));
    if (json_object_get(report, "state")) json_object_set_new(report, "state", status_state_json(&status));
    session_status_free(&status);
    return report;
}

bool action_changes_something(const Action *action, const json_t *params) {
    if (action->read_only) return action->writes && json_object_get(params, action->writes);
    return !(field_find(action->params, "validateOnly") && json_flag_or(params, "validateOnly", false));
}

bool action_check(const Action *action, Call *call, Error *error) {
    if (fields_check(action->params, call->params, error)) return true;
    char key[40]; /* a message about a value begins with its path */
    snprintf(key, sizeof key, "%.*s", (int)strcspn(error->message, " .["), error->message);
    snprintf(call->made_code, sizeof call->made_code, "invalid_%s", field_find(action->params, key) ? key : "params");
    call->code = call->made_code;
    return false;
}

json_t *action_run(const Action *action, Call *call, Error *error) {
    if (!action_check(action, call, error)) return NULL;
    json_t *result = NULL;
    if (action->edit) {
        u32 failed;
        result = session_transact(call, &(Step){action, .params = call->params}, 1, &failed, error);
        result = finish_report(call, result, "action", json_string(action->name));
    } else {
        result = action->run(call, error);
    }
    if (!json_object_get(result, "ok")) json_object_set_new(result, "ok", json_true());
    return result;
}

json_t *action_failure(Call *call, const Error *error) {
    json_t *answer =
        json_pack("{s:b, s:s, s:o}", "ok", false, "code", call->code ? call->code : error_id_text(error->id),
                  "diagnostics", json_text(error->message));
    if (call->details) answer = json_merged(answer, call->details);
    call->details = NULL;
    return answer;
}

static bool prepare_step(json_t *request, Step *step, Error *error) {
    const char *method = json_text_or(request, "method", "");
    *step = (Step){find_among(method, true, error), .params = json_object_get(request, "params")};
    return step->action && fields_check(step->action->params, step->params, error);
}

static json_t *validate_action(Call *call, Error *error) {
    Step step;
    if (!prepare_step(call->params, &step, error)) return NULL;
    call->params = step.params;
    call->caller.validate_only = true;
    return action_run(step.action, call, error);
}

static json_t *fail_batch(Call *call, json_t *requests, u32 failed, Error *error) {
    if (failed == NONE) return NULL;
    const char *method = json_text_or(json_array_get(requests, failed), "method", "");
    call->details = json_pack("{s:i, s:s, s:o, s:i}", "failedIndex", failed, "method", method, "actionDiagnostics",
                              json_text(error->message), "appliedCount", 0);
    error_prefix(error, "Nothing was changed. actions[%u] (%s)", failed, method);
    return NULL;
}

static json_t *run_actions(Call *call, Error *error) {
    json_t *requests = json_object_get(call->params, "actions");
    Step steps[BATCH_LIMIT];
    u32 count = u32(json_array_size(requests)), failed = NONE;
    for (u32 i = 0; i < count; i++)
        if (!prepare_step(json_array_get(requests, i), &steps[i], error)) return fail_batch(call, requests, i, error);
    call->caller.validate_only |= json_flag_or(call->params, "validateOnly", false);
    json_t *report = session_transact(call, steps, count, &failed, error), *each = NULL;
    if (!report) return fail_batch(call, requests, failed, error);
    each = json_array();
    for (u32 i = 0; i < count; i++)
        each = json_plus(each, json_pack("{s:i, s:s, s:b}", "index", i, "method", steps[i].action->name, "ok", true));
    json_object_set_new(report, "actions", each);
    return finish_report(call, report, "appliedCount", json_integer(call->caller.validate_only ? 0 : count));
}

static const Field step_fields[] = {
    PARAM_NAME("method", "The name of an edit, with no prefix, such as set_material.", .required = true),
    PARAM("params", "Its parameters.", .type = FIELD_OBJECT),
    {},
};

static const Field batch_fields[] = {
    PARAM_LIST("actions", "The edits, in order.", &(const Field)PARAM_GROUP("action", "", step_fields), 1, BATCH_LIMIT,
               .required = true),
    PARAM_FLAG("validateOnly", "Checks them and changes nothing."),
    ORIGINAL_STOP_ON_ERROR,
    {},
};

static const Action batch_actions[3] = {
    {"validate_action", "Checks an edit without making it.", step_fields, .run = validate_action, .read_only = true},
    {"run_actions", "Makes several edits as one undo step: all of them, or none.", batch_fields, .run = run_actions},
    {},
};
