/* What the server keeps about its clients: their sessions, their tool calls under way, the changes that wait for the
 * user's approval, and the log. */
#include "mcp/internal.h"

#include "base/clock.h"
#include "base/platform/channel.h"
#include "base/platform/machine.h"

#include <stdio.h>
#include <string.h>

static const double approval_poll_seconds = 0.02;

static bool is_live(const McpServer *server, u32 session) {
    return *server->sessions[session].id.text &&
           clock_seconds() - server->sessions[session].last_use < SESSION_IDLE_SECONDS;
}

/* Clients that vanish never end their sessions, so a new one takes the place of the one that was idle longest. Its
 * client, if there still is one, is then told to initialize again, as the protocol provides. */
bool mcp_session_create(McpServer *server, SessionId *id, Error *error) {
    if (!secret_create(id->text, sizeof id->text, error)) return false;
    pthread_mutex_lock(&server->lock);
    u32 oldest = 0;
    for (u32 i = 0; i < SESSION_LIMIT; i++)
        if (server->sessions[i].last_use < server->sessions[oldest].last_use) oldest = i;
    server->sessions[oldest].id = *id;
    server->sessions[oldest].last_use = clock_seconds();
    pthread_mutex_unlock(&server->lock);
    return true;
}

bool mcp_session_use(McpServer *server, const char *id, bool end) {
    bool found = false;
    pthread_mutex_lock(&server->lock);
    for (u32 i = 0; i < SESSION_LIMIT && !found; i++) {
        found = is_live(server, i) && strcmp(server->sessions[i].id.text, id) == 0;
        if (found) server->sessions[i].last_use = end ? 0 : clock_seconds();
        if (found && end) server->sessions[i].id = (SessionId){};
    }
    pthread_mutex_unlock(&server->lock);
    return found;
}

static bool replace_command(McpServer *server, const Exchange *old, Exchange *new) {
    pthread_mutex_lock(&server->lock);
    u32 place = 0;
    while (place < COMMAND_LIMIT && server->commands[place] != old) place++;
    if (place < COMMAND_LIMIT) server->commands[place] = new;
    pthread_mutex_unlock(&server->lock);
    return place < COMMAND_LIMIT;
}

bool command_begin(Exchange *exchange) { return replace_command(exchange->server, NULL, exchange); }
void command_end(Exchange *exchange) { replace_command(exchange->server, exchange, NULL); }

void command_cancel(const Exchange *exchange, const json_t *id) {
    McpServer *server = exchange->server;
    pthread_mutex_lock(&server->lock);
    for (u32 i = 0; exchange->session_header && i < COMMAND_LIMIT; i++) {
        Exchange *command = server->commands[i];
        if (command && command->session_header && strcmp(command->session_header, exchange->session_header) == 0 &&
            json_equal(command->id, id))
            command->cancelled = true;
    }
    pthread_mutex_unlock(&server->lock);
}

bool command_is_abandoned(const Exchange *exchange) {
    return exchange->cancelled || exchange->server->stopping ||
           (exchange->ends_with_client && exchange->channel >= 0 && channel_is_closed(exchange->channel));
}

static bool await_approval(Exchange *exchange, const char **code, Error *error) {
    McpServer *server = exchange->server;
    bool ended_with_client = exchange->ends_with_client, waiting = true;
    exchange->ends_with_client = true;
    pthread_mutex_lock(&server->lock);
    exchange->approval_id = ++server->last_approval_id;
    for (double deadline = clock_seconds() + APPROVAL_SECONDS;
         waiting && clock_seconds() < deadline && !command_is_abandoned(exchange);) {
        pthread_mutex_unlock(&server->lock);
        clock_sleep(approval_poll_seconds);
        pthread_mutex_lock(&server->lock);
        waiting = exchange->approval_id != 0;
    }
    exchange->approval_id = 0;
    bool approved = exchange->approved;
    pthread_mutex_unlock(&server->lock);
    exchange->ends_with_client = ended_with_client;
    if (approved) return true;
    *code = waiting ? "approval_timeout" : "refused";
    return FAIL(error, ERROR_FORBIDDEN,
                waiting ? "No one approved this change in time." : "The user refused this change.");
}

bool command_seek_permission(Exchange *exchange, const char **code, Error *error) {
    McpServer *server = exchange->server;
    pthread_mutex_lock(&server->lock);
    McpAccess access = server->access;
    pthread_mutex_unlock(&server->lock);
    if (access == MCP_ALLOW_MUTATIONS) return true;
    if (access == MCP_CONFIRM_MUTATIONS && server->has_window) return await_approval(exchange, code, error);
    *code = access == MCP_READ_ONLY ? "read_only" : "confirmation_unavailable";
    return FAIL(error, ERROR_FORBIDDEN, "%s Start the server with --mcp-access allow_mutations to allow changes.",
                access == MCP_READ_ONLY
                    ? "The server is read_only."
                    : "The access mode is confirm_mutations, and there is no window to confirm in.");
}

void mcp_decide(McpServer *server, uint64_t pending_id, bool approved) {
    pthread_mutex_lock(&server->lock);
    for (u32 i = 0; pending_id && i < COMMAND_LIMIT; i++) {
        Exchange *command = server->commands[i];
        if (!command || command->approval_id != pending_id) continue;
        command->approval_id = 0;
        command->approved = approved;
    }
    pthread_mutex_unlock(&server->lock);
}

void mcp_set_access(McpServer *server, McpAccess access) {
    pthread_mutex_lock(&server->lock);
    server->access = access;
    pthread_mutex_unlock(&server->lock);
}

void log_request(McpServer *server, const char *request, bool failed, double seconds) {
    pthread_mutex_lock(&server->lock);
    McpLogEntry *entry = &server->log[server->logged_count++ % MCP_LOG_LIMIT];
    *entry = (McpLogEntry){.failed = failed, .milliseconds = (float)(1000 * seconds)};
    snprintf(entry->request, sizeof entry->request, "%s", request);
    pthread_mutex_unlock(&server->lock);
}

static void describe_pending(const Exchange *command, McpStatus *status) {
    status->pending_id = command->approval_id;
    const json_t *request = tool_request(command->params);
    snprintf(status->pending_tool, sizeof status->pending_tool, "%s", json_text_or(request, "name", ""));
    json_t *arguments = json_object_get(request, "arguments");
    Error error;
    char *text = arguments ? json_print(arguments, false, &error) : NULL;
    int limit = (int)sizeof status->pending_params - 64;
    snprintf(status->pending_params, sizeof status->pending_params, "%.*s%s", limit, text ? text : "",
             text && strlen(text) > (size_t)limit ? "\n... and more, which is too long to show." : "");
    free(text);
}

void mcp_status(McpServer *server, McpStatus *status) {
    pthread_mutex_lock(&server->lock);
    *status = (McpStatus){
        .listening = server->port != 0, .access = server->access, .subscription_count = server->subscription_count};
    if (server->port) snprintf(status->endpoint, sizeof status->endpoint, "http://127.0.0.1:%u/mcp", server->port);
    static_assert(sizeof status->token == sizeof server->guard.token);
    memcpy(status->token, server->guard.token, sizeof status->token);
    for (u32 i = 0; i < SESSION_LIMIT; i++) status->session_count += is_live(server, i);
    for (; status->log_count < MCP_LOG_LIMIT && status->log_count < server->logged_count; status->log_count++)
        status->log[status->log_count] = server->log[(server->logged_count - 1 - status->log_count) % MCP_LOG_LIMIT];
    const Exchange *oldest = NULL;
    for (u32 i = 0; i < COMMAND_LIMIT; i++) {
        const Exchange *command = server->commands[i];
        status->request_count += command != NULL;
        if (!command || !command->approval_id) continue;
        status->pending_count++;
        if (!oldest || command->approval_id < oldest->approval_id) oldest = command;
    }
    if (oldest) describe_pending(oldest, status);
    pthread_mutex_unlock(&server->lock);
}
