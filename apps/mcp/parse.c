/* Parsing a message. A parsed value takes up to a hundred times the memory of its text, so values are counted first. */
#include "mcp/internal.h"

#include "base/platform/machine.h"

enum { OUTLINE_LIMIT = 4096, LARGE_MESSAGE = 1 << 20 }; /* in bytes */

typedef struct {
    size_t value_count;          /* within a factor of two */
    char outline[OUTLINE_LIMIT]; /* the text, with all but the outermost object or list emptied */
    size_t length;
} Prescan;

static void prescan_text(const char *text, size_t size, Prescan *prescan) {
    bool in_string = false, escaped = false;
    long depth = 0;
    for (size_t i = 0; i < size; i++) {
        char letter = text[i];
        bool opens = !in_string && (letter == '{' || letter == '[');
        depth -= !in_string && (letter == '}' || letter == ']');
        if (depth <= 1 && prescan->length < OUTLINE_LIMIT) prescan->outline[prescan->length++] = letter;
        depth += opens;
        prescan->value_count += opens || (!in_string && letter == ',');
        if (letter == '"' && !escaped) in_string = !in_string;
        escaped = in_string && letter == '\\' && !escaped;
    }
}

/* The refusal has the request's id if the outline shows one, so that the client does not wait forever. */
static json_t *refuse_values(const Prescan *prescan) {
    Error error;
    json_t *outline = json_parse(prescan->outline, prescan->length, "message", &error),
           *id = json_object_get(outline, "id");
    error_set(&error, ERROR_LIMIT, "A message has at most %d values.", MESSAGE_VALUE_LIMIT);
    json_t *refusal =
        rpc_error(json_is_string(id) || json_is_integer(id) ? id : NULL, RPC_INVALID_REQUEST, error.message);
    json_decref(outline);
    return refusal;
}

json_t *mcp_parse(Exchange *exchange, const void *text, size_t size, json_t **refusal) {
    Prescan prescan = {};
    prescan_text(text, size, &prescan);
    if (prescan.value_count > MESSAGE_VALUE_LIMIT) {
        *refusal = refuse_values(&prescan);
        exchange->http_status = 413;
        return NULL;
    }
    Error error;
    json_t *message = json_parse(text, size, "message", &error);
    *refusal = message ? NULL : rpc_error(NULL, RPC_PARSE_ERROR, error.message);
    if (!message) exchange->http_status = 400;
    return message;
}

void mcp_return_memory(size_t message_size) {
    if (message_size >= LARGE_MESSAGE) machine_trim_heap();
}
