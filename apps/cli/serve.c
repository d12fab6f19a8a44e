#include "cli/commands.h"

#include <stdio.h>

static void announce(const char *endpoint, const char *token) {
    fprintf(stderr, "Serving MCP at %s\n", endpoint);
    if (token) fprintf(stderr, "Clients must send the header \"Authorization: Bearer %s\"\n", token);
}

bool run_serve(Invocation *invocation, Error *error) {
    McpOptions options = session_mcp_options(&invocation->options);
    Session session;
    Warnings warnings = {};
    bool ok = open_with_progress(&session, &invocation->options, error);
    if (ok) device_expect_edits(session.device);
    if (ok) editor_warnings(session.editor, &warnings);
    json_decref(print_warnings(&warnings));
    ok = ok && mcp_serve(session.editor, &options, announce, error);
    session_close(&session);
    return ok;
}
