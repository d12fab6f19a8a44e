/* Tools: the session's actions, and the server's own. */
#include "mcp/internal.h"

#include "session/captures.h"
#include "session/status.h"

#include <string.h>

enum { REPORTED_REQUEST_LIMIT = 16 };

static json_t *describe_traffic(McpServer *server) {
    McpStatus status;
    mcp_status(server, &status);
    const char *last_failure = "";
    for (u32 i = status.log_count; i-- > 0;)
        if (status.log[i].failed) last_failure = status.log[i].request;
    json_t *requests = json_array();
    for (u32 i = 0; i < status.log_count && i < REPORTED_REQUEST_LIMIT; i++)
        requests = json_plus(requests,
                             json_pack("{s:o, s:b, s:o}", "request", json_text(status.log[i].request), "ok",
                                       !status.log[i].failed, "milliseconds", json_float(status.log[i].milliseconds)));
    return json_pack("{s:b, s:o, s:s, s:s, s:o, s:i, s:i, s:i, s:i, s:o}", "running", true, "lastError",
                     json_text(last_failure), "endpoint", status.listening ? status.endpoint : "stdio", "access",
                     mcp_access_choices[status.access].name, "roots", json_texts(server->roots.at, server->roots.count),
                     "activeLegacySessions", status.session_count, "activeSubscriptions", status.subscription_count,
                     "activeRequests", status.request_count, "pendingCommands", status.pending_count, "recentRequests",
                     requests);
}

static json_t *get_diagnostics(Call *call, Error *error) {
    Warnings warnings = {};
    SessionStatus status;
    session_warnings(call->session, &warnings);
    session_status(call->session, &status);
    const Document *document = &status.document;
    json_t *capture = session_stored_picture(call->session, STORED_CAPTURE, 0, NULL, error);
    json_t *result = json_pack("{s:{s:o, s:o}, s:{s:o, s:b}, s:{s:o, s:o}, s:{s:o}, s:o?, s:o}", "scene", "path",
                               json_text(document->asset->path), "warnings", json_texts(warnings.at, warnings.count),
                               "project", "path", json_text(document_path(document)), "dirty",
                               document_is_dirty(document), "device", "name", json_text(status.device.name),
                               "fallbackReason", json_text(status.device.reason), "mcp", "protocolVersions",
                               supported_versions(), "lastCapture", capture, "server", describe_traffic(call->context));
    session_status_free(&status);
    warnings_free(&warnings);
    return json_checked(result, error);
}

static const Action own_tools[] = {
    {"get_diagnostics", "Gives the scene's warnings, the last capture, the allowed folders and the recent requests.",
     .run = get_diagnostics, .read_only = true},
    {},
};

const Action *tool_at(size_t position) {
    static const Action *const lists[] = {own_tools, catalogue_tools, review_tools, benchmark_tools};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const Action *tool = lists[i]; tool->name; tool++)
            if (position-- == 0) return tool;
    return action_at(position);
}

const char *without_prefix(const char *name) {
    return strncmp(name, TOOL_PREFIX, strlen(TOOL_PREFIX)) == 0 ? name + strlen(TOOL_PREFIX) : name;
}

const Action *tool_find(const char *name) {
    name = without_prefix(name);
    const Action *tool;
    for (size_t i = 0; (tool = tool_at(i)) && strcmp(tool->name, name) != 0; i++) {
    }
    return tool;
}

static json_t *run_tool(McpServer *server, const Action *tool, Call *call, Error *error) {
    call->session = server->session;
    call->context = server;
    call->caller.files.roots = &server->roots;
    json_t *result = action_run(tool, call, error);
    if (result && strcmp(tool->name, "probe_surfaces") == 0) {
        json_t *copy = json_deep_copy(result);
        pthread_mutex_lock(&server->lock);
        json_decref(server->latest_probe);
        server->latest_probe = copy;
        pthread_mutex_unlock(&server->lock);
    }
    if (result && strcmp(tool->name, "get_stats") == 0) {
        McpStatus status;
        mcp_status(server, &status);
        json_object_set_new(result, "mcp",
                            json_pack("{s:b, s:i}", "running", true, "pendingCommands", status.pending_count));
    }
    return result;
}

json_t *tool_query(McpServer *server, const char *name, json_t *params, Error *error) {
    Call call = {.params = params};
    json_t *result = run_tool(server, tool_find(name), &call, error);
    json_decref(call.details);
    json_decref(params);
    return result;
}

/* Adds the picture that `subject` describes, if it does, and a link to it. */
static json_t *with_picture(json_t *content, Session *session, const json_t *subject) {
    const char *heatmap = json_text_or(subject, "heatmapUri", NULL),
               *uri = heatmap ? heatmap : json_text_or(subject, "resource", "");
    if (!heatmap && !json_object_get(subject, "captureId")) return content;
    Bytes png = {};
    Error gone;
    json_t *info = session_stored_picture(session, heatmap ? STORED_COMPARISON : STORED_CAPTURE,
                                          id_read(json_object_get(subject, "id")), &png, &gone);
    if (info)
        content = json_plus(
            content, json_pack("{s:s, s:s, s:o}", "type", "image", "mimeType", "image/png", "data", json_base64(&png)));
    json_decref(info);
    free(png.at);
    return json_plus(content, json_pack("{s:s, s:s, s:s, s:s}", "type", "resource_link", "uri", uri, "name",
                                        path_name(uri), "mimeType", "image/png"));
}

/* Takes the answer, which is NULL if memory ran out. */
static json_t *present(const Exchange *exchange, json_t *answer, Error *error) {
    char *text = json_checked(answer, error) ? json_print(answer, false, error) : NULL;
    json_t *content = text ? json_pack("[{s:s, s:o}]", "type", "text", "text", json_string_nocheck(text)) : NULL;
    free(text);
    Session *session = exchange->server->session;
    content = with_picture(content, session, answer);
    const json_t *pack = json_object_get(answer, "restoredDebugView") ? json_object_get(answer, "captures") : NULL;
    for (size_t i = 0; i < json_array_size(pack); i++)
        content = with_picture(content, session, json_array_get(pack, i));
    return json_checked(
        json_pack("{s:o, s:o, s:b}", "content", content, "structuredContent", answer, "isError", exchange->tool_failed),
        error);
}

/* A client that has given a token is told of progress, which only ever grows. */
static bool should_continue(void *context, float fraction) {
    Exchange *exchange = context;
    json_t *token = progress_token(exchange->params);
    u32 percent = u32(100 * clamp(fraction, 0.0f, 1.0f));
    if (token && exchange->notify && percent > exchange->told_percent) {
        exchange->told_percent = percent;
        exchange->notify(exchange->transport, json_pack("{s:s, s:s, s:{s:o, s:i, s:i}}", "jsonrpc", "2.0", "method",
                                                        "notifications/progress", "params", "progressToken",
                                                        json_copy(token), "progress", percent, "total", 100));
    }
    return !command_is_abandoned(exchange);
}

json_t *progress_token(const json_t *params) {
    json_t *token = json_object_get(json_object_get(params, "_meta"), "progressToken");
    return json_is_string(token) || json_is_integer(token) ? token : NULL;
}

json_t *tools_call(Exchange *exchange, Error *error) {
    const json_t *request = tool_request(exchange->params);
    const char *name = json_text_or(request, "name", "");
    const Action *tool = tool_find(name);
    json_t *arguments = json_object_get(request, "arguments");
    if (!tool)
        return RPC_FAIL(exchange, RPC_INVALID_PARAMS, error,
                        "There is no tool \"%.100s\"; describe_tool names those that there are.", name);
    if (json_is_null(arguments)) arguments = NULL;
    if (arguments && !json_is_object(arguments))
        return RPC_FAIL(exchange, RPC_INVALID_PARAMS, error, "arguments must be an object.");
    if (!command_begin(exchange))
        return RPC_FAIL(exchange, RPC_BUSY, error,
                        "There are already %d tool calls under way; try again when one has ended.", COMMAND_LIMIT);

    bool brief = without_prefix(name) == name && exchange->server->tool_list != MCP_TOOLS_ORIGINAL;
    json_t *shortened = brief ? brief_arguments(tool, arguments) : NULL;
    Call call = {.params = shortened ? shortened : arguments,
                 .caller.files = {.progress = should_continue, .context = exchange}};
    bool changes = action_changes_something(tool, arguments);
    exchange->ends_with_client |= !changes;
    /* Wrong arguments are refused before anyone is asked to approve them. */
    bool allowed =
        action_check(tool, &call, error) && (!changes || command_seek_permission(exchange, &call.code, error));
    json_t *answer = allowed ? run_tool(exchange->server, tool, &call, error) : NULL;
    command_end(exchange);
    json_decref(shortened);
    if (brief) shorten_edit_answer(answer);
    exchange->tool_failed = !answer;
    return present(exchange, answer ? answer : action_failure(&call, error), error);
}
