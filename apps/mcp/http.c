/* The Streamable HTTP transport, with a thread for each connection. */
#include "mcp/internal.h"

#include "base/clock.h"

#include <string.h>

enum { BUFFERED_LIMIT = 32 << 20 };

typedef struct {
    unsigned status; /* 0 for none */
    RpcCode code;
    const char *message;
} Refusal;

static const Refusal too_large = {MHD_HTTP_CONTENT_TOO_LARGE, RPC_INVALID_REQUEST, "A message has at most 16 MiB."};
static const Refusal too_busy = {MHD_HTTP_SERVICE_UNAVAILABLE, RPC_BUSY,
                                 "The server has no room for this message now."};

typedef struct {
    ARRAY(char) body;
    double deadline;
    Refusal refusal;
    bool left_unread; /* it was refused before its body was read */
    Exchange exchange;
    json_t *message;
    BackgroundAnswer *background;
} Request;

static Refusal check_headers(McpServer *server, struct MHD_Connection *connection, const char *url,
                             const char *method) {
    bool has_token = guard_admit(&server->guard, connection, http_bearer_token(connection));
    const char *length = http_header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (!http_is_local(connection))
        return (Refusal){MHD_HTTP_FORBIDDEN, RPC_UNAUTHORIZED,
                         "Host and Origin must be this machine's loopback address."};
    if (strcmp(url, "/mcp") != 0) return (Refusal){MHD_HTTP_NOT_FOUND, RPC_INVALID_REQUEST, "The endpoint is /mcp."};
    if (!has_token)
        return (Refusal){MHD_HTTP_UNAUTHORIZED, RPC_UNAUTHORIZED,
                         "The header \"Authorization: Bearer TOKEN\" is missing or wrong."};
    if (strcmp(method, MHD_HTTP_METHOD_POST) != 0 && strcmp(method, MHD_HTTP_METHOD_DELETE) != 0)
        return (Refusal){MHD_HTTP_METHOD_NOT_ALLOWED, RPC_INVALID_REQUEST, "Messages are sent with POST."};
    return length && strtoull(length, NULL, 10) > MESSAGE_LIMIT ? too_large : (Refusal){};
}

/* Takes the message, which is NULL for an empty body. */
static struct MHD_Response *json_response(json_t *message) {
    if (!message) return MHD_create_response_empty(MHD_RF_NONE);
    Error error;
    char *text = json_print(message, false, &error);
    json_decref(message);
    struct MHD_Response *response =
        text ? MHD_create_response_from_buffer_with_free_callback(strlen(text), text, free) : NULL;
    if (!response) free(text);
    if (response) MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "application/json");
    return response;
}

static enum MHD_Result refuse(McpServer *server, struct MHD_Connection *connection, Refusal refusal) {
    log_request(server, refusal.message, true, 0);
    struct MHD_Response *response = json_response(rpc_error(NULL, refusal.code, refusal.message));
    if (response && refusal.status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "POST, DELETE");
    return http_send(connection, refusal.status, response);
}

static bool wants_progress(struct MHD_Connection *connection, const json_t *message) {
    const char *accepted = http_header(connection, MHD_HTTP_HEADER_ACCEPT);
    return accepted && strstr(accepted, "text/event-stream") && progress_token(json_object_get(message, "params")) &&
           strcmp(json_text_or(message, "method", ""), "tools/call") == 0;
}

static enum MHD_Result answer_post(McpServer *server, struct MHD_Connection *connection, Request *request) {
    Exchange *exchange = &request->exchange;
    *exchange = (Exchange){.server = server,
                           .over_http = true,
                           .version_header = http_header(connection, "MCP-Protocol-Version"),
                           .method_header = http_header(connection, "Mcp-Method"),
                           .name_header = http_header(connection, "Mcp-Name"),
                           .session_header = http_header(connection, "MCP-Session-Id"),
                           .channel = http_socket(connection)};
    /* The idle timeout must not run while the server works on the answer. */
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0u);
    json_t *answer;
    request->message = mcp_parse(exchange, request->body.at ? request->body.at : "", request->body.count, &answer);
    if (wants_progress(connection, request->message))
        request->background = background_answer(exchange, request->message);
    if (request->message && !request->background) answer = mcp_answer(exchange, request->message);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, (unsigned)RECEIVE_SECONDS);
    if (request->background) {
        bool ended;
        json_t *due = background_poll(request->background, &ended);
        if (!ended || json_array_size(due) > 1)
            return http_send(connection, MHD_HTTP_OK, event_response(exchange, request->background, due));
        answer = json_incref(json_array_get(due, 0));
        json_decref(due);
    }
    unsigned status = exchange->http_status ? exchange->http_status
                      : answer              ? MHD_HTTP_OK
                                            : MHD_HTTP_INTERNAL_SERVER_ERROR;
    struct MHD_Response *response =
        exchange->subscription ? event_response(exchange, NULL, json_pack("[o]", answer)) : json_response(answer);
    if (response && *exchange->new_session.text)
        MHD_add_response_header(response, "MCP-Session-Id", exchange->new_session.text);
    return http_send(connection, status, response);
}

static enum MHD_Result answer_delete(McpServer *server, struct MHD_Connection *connection) {
    const char *session = http_header(connection, "MCP-Session-Id");
    if (!session)
        return refuse(server, connection,
                      (Refusal){MHD_HTTP_BAD_REQUEST, RPC_INVALID_REQUEST, "The MCP-Session-Id header is missing."});
    if (!mcp_session_use(server, session, true))
        return refuse(server, connection, (Refusal){MHD_HTTP_NOT_FOUND, RPC_NOT_FOUND, "There is no such session."});
    return http_send(connection, MHD_HTTP_OK, json_response(NULL));
}

static void drop_body(McpServer *server, Request *request) {
    size_t size = request->body.count;
    server->buffered_bytes -= size;
    ARRAY_FREE(&request->body);
    mcp_return_memory(size);
}

/* Past a limit, the rest of the body is dropped, and the refusal waits for its end. */
static void receive(McpServer *server, Request *request, const char *data, size_t size) {
    Error error;
    if (request->refusal.status) return;
    size_t total = request->body.count + size;
    bool fits = (server->buffered_bytes += size) <= BUFFERED_LIMIT && total <= MESSAGE_LIMIT &&
                ARRAY_RESERVE(&request->body, total, &error);
    if (fits) memcpy(request->body.at + request->body.count, data, size);
    request->body.count = total;
    if (fits) return;
    request->refusal = total > MESSAGE_LIMIT ? too_large : too_busy;
    drop_body(server, request);
}

/* Called once for the headers, once for each piece of the body, and once at its end. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *url, const char *method,
                              const char *, const char *data, size_t *size, void **state) {
    McpServer *server = context;
    Request *request = *state;
    if (!request) {
        Error error;
        if (!ALLOCATE(request, 1, &error)) return MHD_NO;
        *state = request;
        request->deadline = clock_seconds() + RECEIVE_SECONDS;
        Refusal refusal = check_headers(server, connection, url, method);
        request->left_unread = refusal.status;
        return refusal.status ? refuse(server, connection, refusal) : MHD_YES;
    }
    if (*size) {
        receive(server, request, data, *size);
        *size = 0;
        return clock_seconds() < request->deadline ? MHD_YES : MHD_NO;
    }
    if (request->refusal.status) return refuse(server, connection, request->refusal);
    return strcmp(method, MHD_HTTP_METHOD_POST) == 0 ? answer_post(server, connection, request)
                                                     : answer_delete(server, connection);
}

static void finish(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason) {
    Request *request = *state;
    if (!request) return;
    if (request->left_unread) http_drain(connection, reason);
    background_free(request->background);
    json_decref(request->message);
    drop_body(context, request);
    free(request);
}

static void set_port(McpServer *server, u32 port) {
    pthread_mutex_lock(&server->lock);
    server->port = port;
    memset(server->sessions, 0, port ? 0 : sizeof server->sessions);
    pthread_mutex_unlock(&server->lock);
}

bool mcp_listen(McpServer *server, u32 port, Error *error) {
    mcp_stop(server);
    pthread_mutex_lock(&server->listener_lock);
    server->daemon = guard_listen(&server->guard, port, handle, finish, server, error);
    bool ok = server->daemon;
    if (ok) set_port(server, http_port(server->daemon));
    pthread_mutex_unlock(&server->listener_lock);
    return ok;
}

void mcp_stop(McpServer *server) {
    pthread_mutex_lock(&server->listener_lock);
    if (server->daemon) {
        server->stopping = true;
        for (int i = 0; i < JOB_KIND_COUNT; i++)
            server->jobs[i].cancelled = true; /* a request may be waiting behind one */
        McpStatus status;
        mcp_status(server, &status);
        if (status.subscription_count)
            clock_sleep(2 * SUBSCRIPTION_POLL_MILLISECONDS / 1000.0); /* for their closing responses */
        MHD_stop_daemon(server->daemon);
        server->daemon = NULL;
        server->stopping = false;
        set_port(server, 0);
    }
    pthread_mutex_unlock(&server->listener_lock);
}
