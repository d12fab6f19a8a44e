/* Short answers, for agents that pay for each word. A tool that is called by its prefixed name answers in full. */
#include "mcp/internal.h"

#include <string.h>

enum { EDIT_ANSWER_LIMIT = 399 /* bytes */ };

json_t *brief_arguments(const Action *tool, json_t *arguments) {
    bool shortens = strcmp(tool->name, "list_materials") == 0 && !json_object_get(arguments, "brief") &&
                    !json_object_get(arguments, "detail");
    if (!shortens) return arguments ? json_incref(arguments) : json_object();
    return json_with(arguments ? json_copy(arguments) : json_object(), "detail", json_false());
}

static size_t printed_size(const json_t *value) { return json_dumpb(value, NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY); }

static const char *longest_member(json_t *object) {
    const char *key, *longest = NULL;
    json_t *value;
    size_t most = 0;
    json_object_foreach(object, key, value) {
        size_t size = printed_size(value);
        if (size <= most || strcmp(key, "omitted") == 0) continue;
        most = size;
        longest = key;
    }
    return longest;
}

void shorten_edit_answer(json_t *answer) {
    static const char *const routine[] = {"stats", "state", "diagnostics", "action", "actions"};
    if (!json_object_get(answer, "stats")) return; /* which every edit's answer has */
    for (size_t i = 0; i < COUNT_OF(routine); i++) json_object_del(answer, routine[i]);
    if (!json_flag_or(answer, "validateOnly", false)) json_object_del(answer, "validateOnly");
    if (!json_array_size(json_object_get(answer, "warnings"))) json_object_del(answer, "warnings");
    /* What still does not fit is named, and can be asked for. */
    for (const char *key; printed_size(answer) > EDIT_ANSWER_LIMIT && (key = longest_member(answer));) {
        if (!json_object_get(answer, "omitted")) json_object_set_new(answer, "omitted", json_array());
        json_array_append_new(json_object_get(answer, "omitted"), json_string(key));
        json_object_del(answer, key);
    }
}
