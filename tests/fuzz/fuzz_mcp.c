/* MCP requests, a line each, to a session with no device. Each that has an id must be answered. */
#include "mcp/internal.h"
#include "seeds.h"
#include "session/random_actions.h"
#include "session/studio.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/tmp/lookdev-fuzz-XXXXXX";

static void seed_request(int count, char **arguments, const char *method, json_t *params) {
    static int serial;
    json_t *message =
        json_pack("{s:s, s:i, s:s, s:o}", "jsonrpc", "2.0", "id", ++serial, "method", method, "params", params);
    char name[16], *text = json_dumps(message, JSON_COMPACT | JSON_REAL_PRECISION(3));
    snprintf(name, sizeof name, "%d", serial);
    write_seed(count, arguments, name, text, strlen(text));
    free(text);
    json_decref(message);
}

/* Give the corpus as an absolute path: the fuzzer works in a folder of its own, which is the server's only root. */
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    static const char *const requests[][2] = {
        {"initialize", "{'protocolVersion': '2025-11-25'}"},
        {"prompts/get", "{'name': 'lookdevpt.inspect_scene'}"},
        {"resources/read", "{'uri': 'lookdevpt://materials/0/textures'}"},
        {"resources/read", "{'uri': 'lookdevpt://benchmarks/1/summary.json'}"},
        {"tools/call", "{'name': 'start_review', 'arguments': {'preset': 'quick'}}"},
        {"tools/call", "{'name': 'run_actions', 'arguments': {'actions': [{'method': 'add_light', 'params': {}}]}}"},
        {"subscriptions/listen",
         "{'_meta': {'" META_PREFIX "protocolVersion': '2026-07-28', '" META_PREFIX "clientCapabilities': {}},"
         "'notifications': {'resourceSubscriptions': ['lookdevpt://state', 'lookdevpt://captures/1.png']}}"},
    };
    if (!mkdtemp(folder) || chdir(folder)) abort();
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        seed_request(*count, *arguments, requests[i][0], parse_loosely("%s", requests[i][1]));
    const Action *action;
    for (uint64_t i = 0, seed = 1; (action = action_at(i / 2)); i++)
        seed_request(*count, *arguments, "tools/call",
                     json_pack("{s:s, s:o}", "name", action->name, "arguments", random_params(&seed, action)));
    return !studio_write(".", &(Error){});
}

static void answer_line(McpServer *server, const uint8_t *line, size_t size) {
    Exchange exchange = {.server = server, .channel = -1};
    json_t *answer, *message = mcp_parse(&exchange, line, size, &answer);
    if (message) answer = mcp_answer(&exchange, message);
    char *text = answer ? json_print(answer, false, &(Error){}) : NULL;
    if ((exchange.id || !message) && (!text || strchr(text, '\n'))) abort();
    if (exchange.subscription) json_decref(subscription_poll(exchange.subscription));
    subscription_free(exchange.subscription);
    free(text);
    json_decref(answer);
    json_decref(message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    Session *session = session_create(&error);
    McpServer *server = session && session_open(session, (OpenRequest){.path = "studio.gltf"}, NULL, &error)
                            ? mcp_create(session, &(McpOptions){}, &error)
                            : NULL;
    if (!server) abort();
    for (const uint8_t *line = data, *end; line < data + size; line = end + 1) {
        end = memchr(line, '\n', (size_t)(data + size - line));
        if (!end) end = data + size;
        answer_line(server, line, (size_t)(end - line));
    }
    Viewport viewport;
    if (!session_take_viewport(session, &viewport, &error)) abort();
    session_release_viewport(session);
    mcp_free(server);
    session_free(session);
    return 0;
}
