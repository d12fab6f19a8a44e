/* The stdio transport, and the tools, resources and jobs behind it. */
#include "mcp/client.h"
#include "session/fixture.h"

#include "base/platform/channel.h"
#include "mcp/server.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

static McpServer *server;
static int requests[2], replies[2];
static FILE *reader;
static pthread_t thread;
static json_t *last;

static void *serve(void *) {
    mcp_serve_stream(server, requests[0], replies[1], &(Error){});
    return NULL;
}

static int start(void **state) {
    fixture_open(state);
    server = mcp_create(session, &(McpOptions){.tool_list = MCP_TOOLS_ALL}, &(Error){});
    if (!server || pipe(requests) || pipe(replies)) return 1;
    reader = fdopen(replies[0], "r");
    return !reader || pthread_create(&thread, NULL, serve, NULL);
}

static int shut_down(void **state) {
    close(requests[1]);
    pthread_join(thread, NULL);
    close(requests[0]);
    close(replies[1]);
    fclose(reader);
    mcp_free(server);
    json_decref(last);
    last = NULL;
    return fixture_close(state);
}

static void say(const char *text) { assert_true(channel_write(requests[1], text, strlen(text))); }

/* Takes the message. */
static void send_message(json_t *message) {
    char *text = json_dumps(message, 0);
    say(text);
    say("\n");
    free(text);
    json_decref(message);
}

static const json_t *next(void) {
    char *line = NULL;
    assert_true(getline(&line, &(size_t){0}, reader) > 0);
    json_decref(last);
    last = json_loads(line, 0, NULL);
    free(line);
    assert_non_null(last);
    return last;
}

static void request(int id, const char *method, const char *params) {
    send_message(parse_loosely("{'jsonrpc': '2.0', 'id': %d, 'method': '%s', 'params': %s}", id, method, params));
}

static void send_call(int id, const char *tool, const char *arguments) {
    send_message(parse_loosely(
        "{'jsonrpc': '2.0', 'id': %d, 'method': 'tools/call', 'params': {'name': 'lookdevpt.%s', 'arguments': %s}}", id,
        tool, arguments));
}

static const json_t *call(const char *tool, const char *arguments) {
    send_call(1, tool, arguments);
    return member(next(), "result.structuredContent");
}

static void malformed_messages_are_answered_and_survived(void **) {
    static const struct {
        const char *line;
        int code;
    } cases[] = {
        {"{\"jsonrpc\n", -32700},
        {"[]\n", -32600},
        {"{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/list\", \"params\": {\"cursor\": \"2\"}}\n", -32602},
        {"{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"resources/templates/list\", \"params\": {\"cursor\": 2}}\n",
         -32602},
        {"7\n", -32600},
        {"{\"id\": 1, \"method\": \"ping\"}\n", -32600},
        {"{\"jsonrpc\": \"2.0\", \"id\": null, \"method\": \"ping\"}\n", -32600},
        {"{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"dance\"}\r\n", -32601},
        {"{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/call\", \"params\": [1]}\n", -32602},
        {"\n{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/call\", \"params\": {\"name\": \"none\"}}\n", -32602},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        say(cases[i].line);
        assert_int_equal((int)number_at(next(), "error.code"), cases[i].code);
        assert_int_equal(json_object_get(last, "id") != NULL, strstr(cases[i].line, "\"id\": 1") != NULL);
    }
    static char brackets[1 << 20];
    memset(brackets, ' ', sizeof brackets - 1);
    memset(brackets, '[', 10000);
    for (int mebibytes = 1; mebibytes <= 17; mebibytes += 16) {
        for (int i = 0; i < mebibytes; i++) say(brackets);
        say("\n");
        assert_int_equal((int)number_at(next(), "error.code"), mebibytes == 1 ? -32700 : -32600);
    }
    assert_string_equal(text_at(call("probe_surfaces", "{'points': []}"), "code"), "invalid_points");
    assert_true(flag_at(last, "result.isError"));
}

/* Commas in a text are no values. */
static void a_message_of_too_many_values_is_refused_unparsed(void **) {
    static char objects[3 * (1 << 16) + 1];
    for (size_t i = 0; i + 1 < sizeof objects; i++) objects[i] = "{},"[i % 3];
    for (int quoted = 0; quoted < 2; quoted++) {
        say("{\"jsonrpc\": \"2.0\", \"method\": \"ping\", \"params\": {\"x\": [\"\\\\\", ");
        say(quoted ? "\"\\\"" : "");
        say(objects);
        say(quoted ? "\"]}, \"id\": 7}\n" : "0]}, \"id\": 7}\n");
        assert_int_equal(number_at(next(), "id"), 7);
        assert_non_null(quoted ? member(last, "result")
                               : (void *)strstr(text_at(last, "error.message"), "at most 65536 values"));
    }
}

static void tools_that_can_discard_work_say_so(void **) {
    static const char *const verbs[] = {"delete_",  "remove_", "load_project", "save_", "restore_",
                                        "recover_", "reload_", "apply_",       "undo",  "run_actions"};
    request(1, "tools/list", "{}");
    const json_t *tools = member(next(), "result.tools");
    u32 count = 0;
    for (size_t i = 0; i < json_array_size(tools); i++) {
        const json_t *tool = json_array_get(tools, i);
        const char *name = text_at(tool, "name");
        bool discards = strcmp(name, "set_scene") == 0 || strcmp(name, "reset_material") == 0;
        for (size_t v = 0; v < COUNT_OF(verbs); v++) discards |= strstr(name, verbs[v]) != NULL;
        if (discards || flag_at(tool, "annotations.readOnlyHint") || strstr(name, "add_"))
            assert_int_equal(flag_at(tool, "annotations.destructiveHint"), discards);
        count += discards;
    }
    assert_true(count >= 18);
}

static void a_read_sent_behind_a_write_sees_it(void **) {
    for (int i = 0; i < 6; i++) {
        send_call(2 * i, "set_path_tracing", i % 2 ? "{'glassBounces': 1}" : "{'glassBounces': 0}");
        send_call(2 * i + 1, "get_state", "{}");
    }
    for (int i = 0; i < 12; i++) {
        int id = (int)number_at(next(), "id");
        if (id % 2) assert_int_equal(number_at(last, "result.structuredContent.pathTracing.glassBounces"), id / 2 % 2);
    }
}

static void a_slow_call_can_be_cancelled(void **) {
    send_call(5, "render_reference", "{'spp': 1048576, 'width': 256, 'height': 256, 'timeoutSeconds': 9999}");
    send_message(parse_loosely("{'jsonrpc': '2.0', 'method': 'notifications/cancelled', 'params': {'requestId': 5}}"));
    request(6, "prompts/list", "{}");
    assert_int_equal(number_at(next(), "id"), 6);
}

static void a_subscription_tells_of_changes(void **) {
    request(9, "subscriptions/listen",
            "{'notifications': {'toolsListChanged': true, 'resourceSubscriptions': ['x:y', "
            "'lookdevpt://materials/0']}, " STATELESS "}");
    json_t *honoured = parse_loosely("{'resourceSubscriptions': ['lookdevpt://materials/0']}");
    assert_json_equal(member(next(), "params.notifications"), honoured);
    json_decref(honoured);
    act("set_material", "{'index': 0, 'metallic': 1}");
    assert_string_equal(text_at(next(), "params.uri"), "lookdevpt://materials/0");
    assert_int_equal(
        json_integer_value(json_object_get(member(last, "params._meta"), "io.modelcontextprotocol/subscriptionId")), 9);
}

static const json_t *await_job(const char *tool, const char *id) {
    WAIT_UNTIL(strstr("completed failed cancelled", text_at(call(tool, id), "state")));
    return call(tool, id);
}

static void jobs_run_and_every_resource_can_be_read(void **) {
    call("capture_viewport", "{'settleFrames': 1}");
    assert_string_equal(text_at(last, "result.content.1.type"), "image");
    assert_memory_equal(text_at(last, "result.content.1.data"), "iVBORw0KGgo", 11); /* a PNG's first bytes */
    call("start_review", "{'preset': 'material', 'settleFrames': 1, 'baselineCaptureId': '1'}");
    const json_t *review = await_job("get_review", "{'reviewId': 1}");
    assert_string_equal(text_at(review, "diagnostics"), "");
    assert_int_equal(number_at(review, "captures.7.debugView"), VIEW_UV_SET);
    assert_true(flag_at(review, "comparison.fingerprints.sceneMatches"));

    call("start_benchmark", "{'cameraPath': 'path.json', 'frames': 2, 'warmup': 1}");
    assert_string_equal(text_at(await_job("get_benchmark", "{'benchmarkId': '1'}"), "diagnostics"), "");
    request(1, "resources/read", "{'uri': 'lookdevpt://benchmarks/1/frames.csv'}");
    assert_memory_equal(text_at(next(), "result.contents.0.text"), "frame_index,", 12);
    request(1, "resources/read", "{'uri': 'lookdevpt://benchmarks/1/..'}");
    assert_int_equal((int)number_at(next(), "error.code"), -32002);
    call("start_benchmark", "{'cameraPath': 'path.json', 'frames': 10000, 'warmup': 2000, 'captureEvery': 1}");
    assert_string_equal(text_at(call("start_benchmark", "{'cameraPath': 'path.json'}"), "code"), "benchmark_busy");
    call("cancel_benchmark", "{'benchmarkId': 2}");
    assert_string_equal(text_at(await_job("get_benchmark", "{'benchmarkId': 2}"), "state"), "cancelled");

    request(1, "resources/list", "{}");
    json_t *resources = json_deep_copy(member(next(), "result.resources"));
    assert_int_equal(json_array_size(resources), 19);
    for (size_t i = 0; i < json_array_size(resources); i++) {
        char params[128];
        snprintf(params, sizeof params, "{'uri': '%s'}", text_at(json_array_get(resources, i), "uri"));
        request(1, "resources/read", params);
        assert_string_equal(text_at(next(), "result.contents.0.mimeType"),
                            text_at(json_array_get(resources, i), "mimeType"));
    }
    json_decref(resources);
}

#define STREAM_TEST(name) cmocka_unit_test_setup_teardown(name, start, shut_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        STREAM_TEST(malformed_messages_are_answered_and_survived),
        STREAM_TEST(a_message_of_too_many_values_is_refused_unparsed),
        STREAM_TEST(tools_that_can_discard_work_say_so),
        STREAM_TEST(a_read_sent_behind_a_write_sees_it),
        STREAM_TEST(a_slow_call_can_be_cancelled),
        STREAM_TEST(a_subscription_tells_of_changes),
        STREAM_TEST(jobs_run_and_every_resource_can_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
