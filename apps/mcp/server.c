/* Creating, running and freeing a server. */
#include "mcp/internal.h"

#include "base/folders.h"
#include "base/platform/channel.h"
#include "base/platform/process.h"
#include "session/status.h"

#include <stdio.h>
#include <string.h>

const Choice mcp_access_choices[] = {
    [MCP_READ_ONLY] = {"read_only", "Read only", {}},
    [MCP_CONFIRM_MUTATIONS] = {"confirm_mutations", "Ask before each change", {}},
    [MCP_ALLOW_MUTATIONS] = {"allow_mutations", "Allow changes", {}},
    {},
};

static bool choose_access(McpServer *server, const McpOptions *options, Error *error) {
    u32 access = options->http || options->has_window ? MCP_CONFIRM_MUTATIONS : MCP_ALLOW_MUTATIONS;
    if (options->access) access = choice_find(mcp_access_choices, options->access);
    if (access == NONE)
        return FAIL(error, ERROR_ARGUMENT,
                    "--mcp-access must be read_only, confirm_mutations or allow_mutations, not \"%s\".",
                    options->access);
    server->access = access;
    return true;
}

static bool choose_token(McpServer *server, const char *token, Error *error) {
    const char *inherited = getenv("LOOKDEV_MCP_TOKEN");
    if (!token && inherited && *inherited) token = inherited;
    server->made_token = !token;
    return guard_init(&server->guard, token, error) || FAIL_WITHIN(error, "MCP");
}

/* Desktop programs start their servers in "/". That working folder is not made a root, since it would allow every file.
 */
static bool choose_roots(Roots *roots, const McpOptions *options, Error *error) {
    char *folder = options->input ? path_folder(options->input, error) : NULL;
    bool ok = (folder || !options->input) && (files_are_same(".", "/") || roots_add(roots, ".", error)) &&
              (!folder || !file_exists(folder) || roots_add(roots, folder, error));
    free(folder);
    for (size_t i = 0; ok && i < options->root_count; i++)
        ok = roots_add(roots, options->roots[i], error) || FAIL_WITHIN(error, "--root");
    return ok;
}

McpServer *mcp_create(Session *session, const McpOptions *options, Error *error) {
    McpServer *server = NULL;
    if (!ALLOCATE(server, 1, error)) return NULL;
    server->session = session;
    server->has_window = options->has_window;
    server->tool_list = options->tool_list;
    server->lock = server->listener_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (choose_access(server, options, error) && choose_token(server, options->token, error) &&
        choose_roots(&server->roots, options, error))
        return server;
    mcp_free(server);
    return NULL;
}

void mcp_free(McpServer *server) {
    if (!server) return;
    mcp_stop(server);
    jobs_free(server);
    json_decref(server->latest_probe);
    roots_free(&server->roots);
    free(server);
}

const Roots *mcp_roots(const McpServer *server) { return &server->roots; }

static bool serve_http(McpServer *server, u32 port, void (*announce)(const char *, const char *), Error *error) {
    if (!mcp_listen(server, port, error)) return false;
    McpStatus status;
    mcp_status(server, &status);
    termination_catch();
    announce(status.endpoint, server->made_token ? status.token : NULL);
    termination_wait();
    return true;
}

static bool choose_recovery_path(const McpServer *server, Error *error) {
    char *path = text_format(error, "%s/recovered-%ld.lookdevpt.json", server->roots.at[0], process_id());
    bool ok = path && session_set_recovery_path(server->session, path, error);
    free(path);
    return ok;
}

bool mcp_serve(Session *session, const McpOptions *options, void (*announce)(const char *endpoint, const char *token),
               Error *error) {
    McpServer *server = mcp_create(session, options, error);
    bool ok = server && (!server->roots.count || choose_recovery_path(server, error));
    session_mark_clean(session);
    if (ok && options->http) {
        ok = serve_http(server, options->port, announce, error);
    } else if (ok) {
        int output = channel_take_standard_output(error);
        ok = output >= 0 && mcp_serve_stream(server, channel_standard_input(), output, error);
    }
    mcp_free(server);
    return ok;
}
