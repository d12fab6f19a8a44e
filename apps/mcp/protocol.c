/* JSON-RPC, and the two eras of MCP: 2025-06-18 and 2025-11-25 begin with `initialize`, while in 2026-07-28 each
 * request says its own version. */
#include "mcp/internal.h"

#include "base/clock.h"

#include <nettle/base64.h>
#include <string.h>

/* Newest first; only the first is stateless. */
static const char *const versions[] = {"2026-07-28", "2025-11-25", "2025-06-18"};

static const char instructions[] =
    "Lookdev is a path tracer for look development and product shots. Begin with list_objects, list_materials and "
    "capture_viewport; finish with render. Edits show in the next capture, and undo takes them back. Colours are "
    "linear, angles are radians, and space is left-handed with +Y up. There are more tools and parameters than are "
    "listed: see describe_tool. Nothing is saved until save_project_as.";

json_t *server_info(void) {
    return json_pack("{s:s, s:s, s:s}", "name", "lookdev", "title", "Lookdev", "version", LOOKDEV_VERSION);
}
json_t *supported_versions(void) { return json_pack("[s, s, s]", versions[0], versions[1], versions[2]); }

json_t *json_base64(const Bytes *bytes) {
    Error error;
    size_t length = BASE64_ENCODE_RAW_LENGTH(bytes->size);
    char *text = memory_allocate(length, 1, &error);
    if (text) base64_encode_raw(text, bytes->size, bytes->at);
    json_t *value = text ? json_stringn_nocheck(text, length) : NULL;
    free(text);
    return value;
}

json_t *rpc_error(json_t *id, RpcCode code, const char *message) {
    return json_pack("{s:s, s:O*, s:{s:i, s:o}}", "jsonrpc", "2.0", "id", id, "error", "code", code, "message",
                     json_text(message));
}

static bool has_handshake(const char *version) {
    return strcmp(version, versions[1]) == 0 || strcmp(version, versions[2]) == 0;
}

static json_t *describe_server(const Exchange *exchange) {
    return json_pack("{s:{s:{}, s:{s:b}, s:{}, s:{s:{s:s}}}, s:s}", "capabilities", "tools", "resources", "subscribe",
                     exchange->stateless, "prompts", "experimental", CONTRACT_NAME, "contractVersion", CONTRACT_VERSION,
                     "instructions", instructions);
}

static json_t *initialize(Exchange *exchange, Error *error) {
    const char *wanted = json_text_or(exchange->params, "protocolVersion", NULL);
    if (!wanted) return RPC_FAIL(exchange, RPC_INVALID_PARAMS, error, "initialize needs a protocolVersion.");
    if (exchange->over_http && !mcp_session_create(exchange->server, &exchange->new_session, error)) return NULL;
    return json_checked(json_merged(describe_server(exchange), json_pack("{s:s, s:o}", "protocolVersion",
                                                                         has_handshake(wanted) ? wanted : versions[1],
                                                                         "serverInfo", server_info())),
                        error);
}

static json_t *discover(Exchange *exchange, Error *error) {
    return json_checked(json_with(describe_server(exchange), "supportedVersions", supported_versions()), error);
}

static json_t *ping(Exchange *, Error *error) { return json_checked(json_object(), error); }

enum { WITH_HANDSHAKE = 1, STATELESS = 2, BOTH_ERAS = 3 };
enum { NOT_CACHED = -1, CATALOGUE_LIFE = 3600000 };

typedef struct {
    const char *name;
    json_t *(*handle)(Exchange *exchange, Error *error);
    unsigned eras;
    int life_milliseconds; /* for which a client may keep the result */
    const char *subject;   /* the parameter that the Mcp-Name header repeats */
} Method;

static const Method methods[] = {
    {"initialize", initialize, WITH_HANDSHAKE, NOT_CACHED, NULL},
    {"ping", ping, WITH_HANDSHAKE, NOT_CACHED, NULL},
    {"server/discover", discover, STATELESS, CATALOGUE_LIFE, NULL},
    {"subscriptions/listen", subscriptions_listen, STATELESS, NOT_CACHED, NULL},
    {"tools/list", tools_list, BOTH_ERAS, CATALOGUE_LIFE, NULL},
    {"tools/call", tools_call, BOTH_ERAS, NOT_CACHED, "name"},
    {"resources/list", resources_list, BOTH_ERAS, CATALOGUE_LIFE, NULL},
    {"resources/templates/list", resource_templates_list, BOTH_ERAS, CATALOGUE_LIFE, NULL},
    {"resources/read", resources_read, BOTH_ERAS, 0, "uri"},
    {"prompts/list", prompts_list, BOTH_ERAS, CATALOGUE_LIFE, NULL},
    {"prompts/get", prompts_get, BOTH_ERAS, NOT_CACHED, "name"},
};

static const Method *find_method(const char *name) {
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(methods[i].name, name) == 0) return &methods[i];
    return NULL;
}

/* A header holds text that is not plain ASCII as =?base64?...?= */
static bool header_says(const char *header, const char *text) {
    if (!header) return false;
    if (strncmp(header, "=?base64?", 9) != 0) return strcmp(header, text) == 0;
    json_t *encoded = json_base64(&(Bytes){(uint8_t *)text, strlen(text)});
    size_t length = json_string_length(encoded);
    bool same = encoded && strncmp(header + 9, json_string_value(encoded), length) == 0 &&
                strcmp(header + 9 + length, "?=") == 0;
    json_decref(encoded);
    return same;
}

static bool refuse(Exchange *exchange, RpcCode code, Error *error, const char *message) {
    exchange->code = code;
    return FAIL(error, ERROR_ARGUMENT, "%s", message);
}

static bool refuse_version(Exchange *exchange, const char *version, Error *error) {
    exchange->error_data = json_pack("{s:o, s:o}", "supported", supported_versions(), "requested", json_text(version));
    return refuse(exchange, RPC_UNSUPPORTED_VERSION, error, "Unsupported protocol version.");
}

static bool check_envelope(Exchange *exchange, const Method *method, Error *error) {
    const json_t *meta = json_object_get(exchange->params, "_meta");
    const char *version = json_text_or(meta, META_PREFIX "protocolVersion", NULL);
    if (!version || !json_is_object(json_object_get(meta, META_PREFIX "clientCapabilities")))
        return refuse(exchange, RPC_INVALID_PARAMS, error,
                      "params._meta needs " META_PREFIX "protocolVersion and " META_PREFIX "clientCapabilities.");
    const char *subject = method && method->subject ? json_text_or(exchange->params, method->subject, NULL) : NULL;
    if (exchange->over_http &&
        !(header_says(exchange->version_header, version) && header_says(exchange->method_header, exchange->method) &&
          (!subject || header_says(exchange->name_header, subject))))
        return refuse(exchange, RPC_HEADER_MISMATCH, error,
                      "The headers MCP-Protocol-Version, Mcp-Method and Mcp-Name must repeat what the body says.");
    return strcmp(version, versions[0]) == 0 || refuse_version(exchange, version, error);
}

static bool check_session(Exchange *exchange, Error *error) {
    if (!exchange->over_http || strcmp(exchange->method, "initialize") == 0) return true;
    exchange->http_status = 400;
    if (exchange->version_header && !has_handshake(exchange->version_header))
        return refuse_version(exchange, exchange->version_header, error);
    if (!exchange->session_header)
        return refuse(exchange, RPC_INVALID_REQUEST, error,
                      "The MCP-Session-Id header is missing; initialize gives one.");
    exchange->http_status = mcp_session_use(exchange->server, exchange->session_header, false) ? 0 : 404;
    return !exchange->http_status ||
           refuse(exchange, RPC_NOT_FOUND, error, "There is no such session; initialize again.");
}

static bool read_message(Exchange *exchange, json_t *message, Error *error) {
    json_t *id = json_object_get(message, "id");
    bool is_response = json_object_get(message, "result") || json_object_get(message, "error");
    exchange->id = !is_response && (json_is_string(id) || json_is_integer(id)) ? id : NULL;
    exchange->params = json_object_get(message, "params");
    exchange->method = json_text_or(message, "method", is_response ? "" : NULL);
    exchange->http_status = 400;
    if (json_is_array(message))
        return refuse(exchange, RPC_INVALID_REQUEST, error, "MCP has no batches; send one message at a time.");
    if (strcmp(json_text_or(message, "jsonrpc", ""), "2.0") != 0 || !exchange->method ||
        (id && !exchange->id && !is_response))
        return refuse(exchange, RPC_INVALID_REQUEST, error,
                      "A request needs \"jsonrpc\": \"2.0\", a method, and an id that is a string or an integer.");
    if (exchange->params && !json_is_object(exchange->params) && !json_is_null(exchange->params))
        return refuse(exchange, RPC_INVALID_PARAMS, error, "params must be an object.");
    exchange->http_status = 0;
    exchange->stateless = json_object_get(json_object_get(exchange->params, "_meta"), META_PREFIX "protocolVersion") ||
                          (exchange->version_header && strcmp(exchange->version_header, versions[0]) == 0);
    exchange->ends_with_client = exchange->stateless || !exchange->over_http;
    return true;
}

static json_t *run_method(Exchange *exchange, Error *error) {
    const Method *method = find_method(exchange->method);
    if (!(exchange->stateless ? check_envelope(exchange, method, error) : check_session(exchange, error))) return NULL;
    if (!method || !(method->eras & (exchange->stateless ? STATELESS : WITH_HANDSHAKE)))
        return RPC_FAIL(exchange, RPC_METHOD_NOT_FOUND, error, "This protocol version has no method \"%.100s\".",
                        exchange->method);
    const json_t *cursor = json_object_get(exchange->params, "cursor");
    if (cursor && !json_is_null(cursor) && path_has_suffix(method->name, "/list"))
        return RPC_FAIL(exchange, RPC_INVALID_PARAMS, error,
                        "That cursor is not this server's: each list is one page.");
    double start = clock_seconds();
    json_t *result = method->handle(exchange, error);
    log_request(exchange->server,
                method->subject ? json_text_or(exchange->params, method->subject, method->name) : method->name,
                !result || exchange->tool_failed, clock_seconds() - start);
    if (!result || !exchange->stateless || exchange->subscription) return result;
    result = json_merged(result, json_pack("{s:s, s:{s:o}}", "resultType", "complete", "_meta",
                                           META_PREFIX "serverInfo", server_info()));
    if (method->life_milliseconds != NOT_CACHED)
        result =
            json_merged(result, json_pack("{s:i, s:s}", "ttlMs", method->life_milliseconds, "cacheScope", "private"));
    return json_checked(result, error);
}

static json_t *answer_failure(Exchange *exchange, const Error *error) {
    RpcCode code = exchange->code ? exchange->code : RPC_INTERNAL_ERROR;
    if (!exchange->http_status && exchange->stateless && code != RPC_INTERNAL_ERROR)
        exchange->http_status = code == RPC_METHOD_NOT_FOUND ? 404 : code == RPC_BUSY ? 503 : 400;
    json_t *answer = rpc_error(exchange->id, code, error->message);
    if (exchange->error_data) json_object_set_new(json_object_get(answer, "error"), "data", exchange->error_data);
    exchange->error_data = NULL;
    return answer;
}

json_t *mcp_answer(Exchange *exchange, json_t *message) {
    Error error;
    if (!read_message(exchange, message, &error)) return answer_failure(exchange, &error);
    if (!exchange->id) {
        if (!exchange->stateless && !check_session(exchange, &error)) return answer_failure(exchange, &error);
        if (strcmp(exchange->method, "notifications/cancelled") == 0)
            command_cancel(exchange, json_object_get(exchange->params, "requestId"));
        exchange->http_status = 202;
        return NULL;
    }
    json_t *result = run_method(exchange, &error);
    if (exchange->subscription) return result;
    json_t *answer =
        result
            ? json_checked(json_pack("{s:s, s:O, s:o}", "jsonrpc", "2.0", "id", exchange->id, "result", result), &error)
            : NULL;
    return answer ? answer : answer_failure(exchange, &error);
}
