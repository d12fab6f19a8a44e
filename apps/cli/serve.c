#include "cli/commands.h"

#include <stdio.h>

static void announce(const char *endpoint, const char *token) {
    fprintf(stderr, "Serving MCP at %s\n", endpoint);
    if (token) fprintf(stderr, "Clients must send the header \"Authorization: Bearer %s\"\n", token);
}

bool run_serve(Invocation *invocation, Error *error) {
    McpOptions options = mcp_options_of(&invocation->options);
    Headless headless;
    Warnings warnings = {};
    bool ok = open_with_progress(&headless, &invocation->options, error);
    if (ok) device_expect_edits(headless.device);
    if (ok) session_warnings(headless.session, &warnings);
    json_decref(print_warnings(&warnings));
    ok = ok && mcp_serve(headless.session, &options, announce, error);
    headless_close(&headless);
    return ok;
}
