/* Edits at given frames: {"events": [{"frame": 150, "set": {KEY: VALUE}}, {"frame": 180, "action": NAME, "params":
 * {}}]} */
#include "base/json/fields.h"
#include "bench/run.h"

static const Field event_fields[] = {
    PARAM_INTEGER("frame", "", 0, UINT32_MAX, .required = true),
    PARAM("set", "", .type = FIELD_OBJECT),
    PARAM_NAME("action", ""),
    PARAM("params", "", .type = FIELD_OBJECT),
    {},
};
static const Field event_item[] = {PARAM_GROUP("", "", event_fields)};
static const Field file_fields[] = {
    PARAM_INTEGER("schemaVersion", "", 1, 1),
    PARAM_LIST("events", "", event_item, 0, BENCH_FRAME_LIMIT, .required = true),
    {},
};

/* A fault in the file is bad input, not wrong usage. */
static bool blame_file(const Bench *bench, Error *error) {
    if (error->id == ERROR_ARGUMENT) error->id = ERROR_FORMAT;
    return FAIL_WITHIN(error, "%s", bench->request.events);
}

static u32 frame_of(const Bench *bench, size_t index) {
    return (u32)json_number_or(json_array_get(bench->events, index), "frame", 0);
}

static bool check_event(const Bench *bench, size_t index, Error *error) {
    const json_t *event = json_array_get(bench->events, index);
    if (!json_object_get(event, "set") && !json_object_get(event, "action"))
        return FAIL(error, ERROR_FORMAT, "events[%zu] has neither set nor action.", index);
    return index == 0 || frame_of(bench, index) >= frame_of(bench, index - 1) ||
           FAIL(error, ERROR_FORMAT, "events[%zu].frame is before the frame of the event above it.", index);
}

bool events_read(Bench *bench, Error *error) {
    json_t *root = json_read_file(bench->request.events, bench->request.roots, error);
    if (!root) return false;
    bool ok = fields_check(file_fields, root, error);
    bench->events = json_incref(json_object_get(root, "events"));
    for (size_t i = 0; ok && i < json_array_size(bench->events); i++) ok = check_event(bench, i, error);
    json_decref(root);
    return ok || blame_file(bench, error);
}

static bool apply_event(const Bench *bench, json_t *event, Error *error) {
    const char *key, *action = json_text_or(event, "action", NULL);
    json_t *value, *settings = json_object_get(event, "set");
    json_object_foreach(settings, key, value) {
        char *text = json_print(value, false, error);
        bool ok = text && session_set(bench->session, key, text, error);
        free(text);
        if (!ok) return false;
    }
    if (!action) return true;
    json_t *result = session_call(bench->session, action, json_object_get(event, "params"),
                                  &(Caller){.files.roots = bench->request.roots}, error);
    json_decref(result);
    return result != NULL;
}

bool events_apply(Bench *bench, bool *applied, Error *error) {
    *applied = false;
    for (; bench->next_event < json_array_size(bench->events) && frame_of(bench, bench->next_event) == bench->frame;
         bench->next_event++) {
        *applied = true;
        if (apply_event(bench, json_array_get(bench->events, bench->next_event), error)) continue;
        error_prefix(error, "events[%zu]", bench->next_event);
        return blame_file(bench, error);
    }
    return true;
}
