/* Failed allocations, each in turn: a request is answered with an error, if there is memory for that, and the next one
 * works. */
#include "mcp/client.h"
#include "session/fixture.h"

#include "base/parallel.h"
#include "mcp/internal.h"

static void fail_each_allocation(McpServer *server, json_t *message) {
    for (long countdown = 0;; countdown += 1 + countdown / 100) {
        Exchange exchange = {.server = server, .channel = -1};
        memory_inject_failure(countdown);
        json_t *answer = mcp_answer(&exchange, message);
        bool fired = memory_inject_failure(-1) < 0;
        bool worked = answer && !json_object_get(answer, "error") && !exchange.tool_failed;
        subscription_free(exchange.subscription);
        json_decref(answer);
        if (fired) continue;
        assert_true(worked);
        return;
    }
}

static void every_allocation_may_fail(void **) {
    static const char *const requests[][2] = {
        {"server/discover", ""},
        {"tools/list", ""},
        {"prompts/get", "'name': 'lookdevpt.review_change',"},
        {"tools/call", "'name': 'set_camera', 'arguments': {'yaw': 0.125},"},
        {"tools/call", "'name': 'capture_viewport', 'arguments': {'settleFrames': 1},"},
        {"tools/call", "'name': 'get_diagnostics',"},
        {"resources/read", "'uri': 'lookdevpt://captures/latest.png',"},
        {"resources/read", "'uri': 'lookdevpt://materials/0/textures',"},
        {"subscriptions/listen", "'notifications': {'resourceSubscriptions': ['lookdevpt://captures/index']},"},
    };
    McpServer *server = NULL;
    for (long countdown = 0; !server; countdown++) {
        Error error;
        memory_inject_failure(countdown);
        server = mcp_create(session, &(McpOptions){}, &error);
        if (!server) assert_int_equal(error.id, ERROR_OUT_OF_MEMORY);
    }
    memory_inject_failure(-1);
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        json_t *message = parse_loosely("{'jsonrpc': '2.0', 'id': 1, 'method': '%s', 'params': {%s " STATELESS "}}",
                                        requests[i][0], requests[i][1]);
        fail_each_allocation(server, message);
        json_decref(message);
    }
    mcp_free(server);
}

int main(void) {
    inject_into_json();
    parallel_set_thread_count(1);
    const struct CMUnitTest tests[] = {SESSION_TEST(every_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
