/* The HTTP transport, and what a server refuses. */
#include "mcp/client.h"
#include "session/fixture.h"

#include "base/platform/channel.h"
#include "mcp/server.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static McpServer *server;
static u32 port;
static json_t *held;

static McpStatus status_now(void) {
    McpStatus status;
    mcp_status(server, &status);
    return status;
}

static void start(const char *access, bool has_window) {
    Error error;
    server = mcp_create(
        session, &(McpOptions){.http = true, .token = TOKEN, .access = access, .has_window = has_window}, &error);
    assert_ok(server && !status_now().listening && mcp_listen(server, 0, &error), &error);
    port = port_of(status_now().endpoint);
}

/* Lasts until the next. */
static const json_t *hold(json_t *value) {
    json_decref(held);
    return held = value;
}

static int shut_down(void **state) {
    mcp_free(server);
    hold(NULL);
    return fixture_close(state);
}

static Reply expect(int status, int code, const char *method, const char *headers, const char *message) {
    Reply reply = client_receive(client_send(port, method, headers, message ? parse_loosely("%s", message) : NULL));
    hold(reply.body);
    assert_int_equal(reply.status, status);
    if (code) assert_int_equal((int)number_at(reply.body, "error.code"), code);
    return reply;
}

static const json_t *call(const char *tool, const char *arguments) {
    return hold(client_call(port, tool, parse_loosely("%s", arguments)));
}

#define INITIALIZE "{'jsonrpc': '2.0', 'id': 1, 'method': 'initialize', 'params': {'protocolVersion': '2025-06-18'}}"
#define PING "{'jsonrpc': '2.0', 'id': 2, 'method': 'ping'}"

static void anonymous_clients_are_refused(void **) {
    start(NULL, false);
    expect(401, -32001, "POST", HOST, INITIALIZE);
    expect(401, -32001, "POST", HOST "Authorization: Bearer token-of-the\r\n", INITIALIZE);
    expect(401, -32001, "POST", HOST "Authorization: Bearer " TOKEN "s\r\n", INITIALIZE);
    expect(403, 0, "POST", AUTHORIZED "Origin: http://elsewhere.invalid\r\n", INITIALIZE);
    expect(403, 0, "POST", AUTHORIZED "Origin: http://localhost.elsewhere.invalid\r\n", INITIALIZE);
    expect(403, 0, "POST", "Host: elsewhere.invalid:80\r\nAuthorization: Bearer " TOKEN "\r\n", INITIALIZE);
    expect(405, 0, "GET", AUTHORIZED, NULL);
    expect(200, 0, "POST", AUTHORIZED "Origin: http://localhost:3000\r\n", INITIALIZE);

    Error error;
    McpServer *others[2] = {mcp_create(session, &(McpOptions){}, &error), mcp_create(session, &(McpOptions){}, &error)};
    McpStatus first, second;
    mcp_status(others[0], &first);
    mcp_status(others[1], &second);
    assert_true(strlen(first.token) >= 32 && strcmp(first.token, second.token) != 0);
    assert_false(mcp_listen(others[0], port, &error));
    assert_error(&error, ERROR_FILE, "in use");
    mcp_free(others[0]);
    mcp_free(others[1]);
    assert_null(mcp_create(session, &(McpOptions){.token = ""}, &error));
}

static void sessions_begin_and_end(void **) {
    start(NULL, false);
    Reply begun = expect(200, 0, "POST", AUTHORIZED, INITIALIZE);
    assert_string_equal(text_at(begun.body, "result.protocolVersion"), "2025-06-18");
    char headers[256], old[256];
    snprintf(headers, sizeof headers, AUTHORIZED "%s", begun.session);
    snprintf(old, sizeof old, AUTHORIZED "%sMCP-Protocol-Version: 1999-01-01\r\n", begun.session);
    assert_null(expect(202, 0, "POST", headers, "{'jsonrpc': '2.0', 'method': 'notifications/initialized'}").body);
    expect(200, 0, "POST", headers, PING);
    expect(200, -32002, "POST", headers,
           "{'jsonrpc': '2.0', 'id': 3, 'method': 'resources/read', 'params': {'uri': 'lookdevpt://materials/9'}}");
    expect(400, -32022, "POST", old, PING);
    expect(400, -32600, "POST", AUTHORIZED, PING);
    expect(400, -32600, "POST", headers, "[" PING "]");
    expect(200, 0, "DELETE", headers, NULL);
    expect(404, -32002, "POST", headers, PING);
    for (int i = 0; i < 70; i++) expect(200, 0, "POST", AUTHORIZED, INITIALIZE);
    assert_int_equal(status_now().session_count, 64);
}

#define MODERN(method) AUTHORIZED "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: " method "\r\n"
#define REQUEST(method, params) "{'jsonrpc': '2.0', 'id': 'a', 'method': '" method "', 'params': {" params "}}"

static void stateless_requests_must_agree_with_their_headers(void **) {
    start(NULL, false);
    Reply found = expect(200, 0, "POST", MODERN("server/discover"), REQUEST("server/discover", STATELESS));
    assert_string_equal(text_at(found.body, "result.supportedVersions.0"), "2026-07-28");
    assert_string_equal(text_at(found.body, "result.resultType"), "complete");
    expect(400, -32020, "POST", MODERN("tools/list"), REQUEST("server/discover", STATELESS));
    expect(400, -32020, "POST", MODERN("resources/read"),
           REQUEST("resources/read", "'uri': 'lookdevpt://state', " STATELESS));
    expect(200, 0, "POST", MODERN("resources/read") "Mcp-Name: =?base64?bG9va2RldnB0Oi8vc3RhdGU=?=\r\n",
           REQUEST("resources/read", "'uri': 'lookdevpt://state', " STATELESS));
    expect(400, -32602, "POST", MODERN("resources/read") "Mcp-Name: other:a\r\n",
           REQUEST("resources/read", "'uri': 'other:a', " STATELESS));
    expect(400, -32602, "POST", MODERN("tools/list"), REQUEST("tools/list", ""));
    expect(404, -32601, "POST", MODERN("ping"), REQUEST("ping", STATELESS));
    expect(400, -32022, "POST", AUTHORIZED "MCP-Protocol-Version: 2099-01-01\r\nMcp-Method: tools/list\r\n",
           REQUEST("tools/list", "'_meta': {'io.modelcontextprotocol/protocolVersion': '2099-01-01', "
                                 "'io.modelcontextprotocol/clientCapabilities': {}}"));
}

static int send_text(const char *text) {
    int client = client_connect(port);
    assert_true(channel_write(client, text, strlen(text)));
    return client;
}

static int status_of(int client) {
    Reply reply = client_receive(client);
    hold(reply.body);
    return reply.status;
}

static void idle_anonymous_clients_lock_no_one_out(void **) {
    start(NULL, false);
    int known = send_text("POST /mcp HTTP/1.1\r\n" AUTHORIZED "Connection: close\r\nContent-Length: 2\r\n\r\n"),
        idle[300];
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        idle[i] = send_text(i % 2 ? "" : "POST /mcp HTTP/1.1\r\n");
        if (i % 50 == 0) assert_true(flag_at(call("get_state", "{}"), "ok"));
    }
    assert_true(flag_at(call("get_state", "{}"), "ok"));
    assert_true(channel_is_closed(idle[0]) && channel_write(known, "[]", 2));
    assert_int_equal(status_of(known), 400);
    for (size_t i = 0; i < COUNT_OF(idle); i++) close(idle[i]);
}

static void bad_and_oversized_bodies_are_refused(void **) {
    start(NULL, false);
    assert_int_equal(
        status_of(send_text("POST /mcp HTTP/1.1\r\n" AUTHORIZED "Connection: close\r\nContent-Length: 2\r\n\r\n{\xff")),
        400);
    assert_int_equal((int)number_at(held, "error.code"), -32700);
    assert_int_equal(status_of(send_text("POST /mcp HTTP/1.1\r\n" AUTHORIZED "Content-Length: 16777217\r\n\r\n")), 413);
    static char spaces[1 << 20];
    memset(spaces, ' ', sizeof spaces);
    int client = send_text("POST /mcp HTTP/1.1\r\n" AUTHORIZED
                           "Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n1100000\r\n");
    for (int i = 0; i < 17; i++) assert_true(channel_write(client, spaces, sizeof spaces));
    assert_true(channel_write(client, "\r\n0\r\n\r\n", 7));
    assert_int_equal(status_of(client), 413);
    assert_true(flag_at(call("get_state", "{}"), "ok"));
}

static void clients_that_vanish_leave_nothing_running(void **) {
    start("allow_mutations", false);
    close(send_text("POST /mcp HTTP/1.1\r\n" AUTHORIZED "Content-Length: 100\r\n\r\n{"));
    int renderer =
        client_send_call(port, "render_reference",
                         parse_loosely("{'spp': 1048576, 'width': 256, 'height': 256, 'timeoutSeconds': 9999}"));
    int listener = client_send(port, "POST", MODERN("subscriptions/listen"),
                               parse_loosely(REQUEST("subscriptions/listen", "'notifications': {}, " STATELESS)));
    WAIT_UNTIL(status_now().request_count == 1 && status_now().subscription_count == 1);
    /* Neither an edit nor a look at the state waits for that render. */
    assert_true(flag_at(call("set_camera", "{'yaw': 0.5}"), "ok"));
    assert_near(number_at(call("get_state", "{}"), "camera.yaw"), 0.5, 0);
    close(renderer);
    close(listener);
    WAIT_UNTIL(status_now().request_count == 0 && status_now().subscription_count == 0);
}

static void files_outside_the_roots_are_out_of_reach(void **) {
    Error error;
    assert_ok(studio_write(scratch_path("outside"), &error), &error);
    assert_int_equal(symlink(scratch_path("outside"), "link"), 0);
    write_json("leads_out.json", "{'schemaVersion': 4, 'scenePath': 'studio.gltf', 'materials': [{'index': 0, "
                                 "'textures': {'normal': 'link/green.png'}}]}");
    scratch_file("studio/leads_out.pbrt", "WorldBegin Include \"../outside/more.pbrt\"\n");
    scratch_file("outside/more.pbrt", "Shape \"sphere\"\n");
    start("allow_mutations", false);
    static const char *const tries[][2] = {
        {"set_scene", "{'path': '../outside/studio.gltf'}"},
        {"set_scene", "{'path': 'link/studio.gltf'}"},
        {"set_scene", "{'path': 'leads_out.pbrt'}"},
        {"set_environment", "{'path': 'link/sky.pfm'}"},
        {"set_material", "{'index': 0, 'textures': {'baseColor': '..\\\\outside\\\\green.png'}}"},
        {"validate_action", "{'method': 'set_environment', 'params': {'path': 'link/sky.pfm'}}"},
        {"load_project", "{'path': 'leads_out.json'}"},
        {"save_project_as", "{'path': 'link/new/a.json'}"},
        {"save_material_preset", "{'index': 0, 'preset': 'A'}"},
        {"render_reference", "{'spp': 1, 'path': 'link/a.png'}"},
        {"start_benchmark", "{'cameraPath': 'link/path.json'}"},
    };
    for (size_t i = 0; i < COUNT_OF(tries); i++)
        assert_string_equal(text_at(call(tries[i][0], tries[i][1]), "code"), "forbidden");
    assert_false(file_exists("link/new") || file_exists("link/a.png"));
    assert_true(flag_at(call("set_environment", "{'path': 'sky.pfm'}"), "ok"));
}

static void the_access_modes_decide_what_may_change(void **) {
    start(NULL, false);
    assert_non_null(strstr(text_at(call("set_camera", "{'yaw': 1}"), "diagnostics"), "--mcp-access allow_mutations"));
    mcp_set_access(server, MCP_READ_ONLY);
    assert_string_equal(text_at(call("undo", "{}"), "code"), "read_only");
    assert_string_equal(text_at(call("render_reference", "{'spp': 1, 'path': 'a.png'}"), "code"), "read_only");
    assert_string_equal(text_at(call("run_actions", "{'actions': [{'method': 'add_light'}]}"), "code"), "read_only");
    assert_true(flag_at(call("run_actions", "{'actions': [{'method': 'add_light'}], 'validateOnly': true}"), "ok"));
    assert_true(flag_at(call("render_reference", "{'spp': 1}"), "ok"));
    mcp_free(server);

    start(NULL, true);
    for (int approves = 0; approves < 2; approves++) {
        int client = client_send_call(port, "set_camera", parse_loosely("{'yaw': 1}"));
        WAIT_UNTIL(status_now().pending_count == 1);
        McpStatus status = status_now();
        assert_string_equal(status.pending_params, "{\"yaw\":1}");
        assert_near(session_settings(session).camera.yaw, 0, 0);
        mcp_decide(server, status.pending_id, approves);
        assert_int_equal(flag_at(hold(client_receive_result(client)), "ok"), approves);
    }
    assert_near(session_settings(session).camera.yaw, 1, 0);

    int waiting[16];
    for (size_t i = 0; i < COUNT_OF(waiting); i++) waiting[i] = client_send_call(port, "add_light", json_object());
    WAIT_UNTIL(status_now().pending_count == COUNT_OF(waiting));
    assert_int_equal(status_of(client_send_call(port, "add_light", json_object())), 503);
    mcp_stop(server);
    for (size_t i = 0; i < COUNT_OF(waiting); i++) close(waiting[i]);
    assert_near(number_at(act("list_lights", "{}"), "total"), 1, 0);
}

#define HTTP_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_open, shut_down)

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        HTTP_TEST(anonymous_clients_are_refused),
        HTTP_TEST(sessions_begin_and_end),
        HTTP_TEST(stateless_requests_must_agree_with_their_headers),
        HTTP_TEST(idle_anonymous_clients_lock_no_one_out),
        HTTP_TEST(bad_and_oversized_bodies_are_refused),
        HTTP_TEST(clients_that_vanish_leave_nothing_running),
        HTTP_TEST(files_outside_the_roots_are_out_of_reach),
        HTTP_TEST(the_access_modes_decide_what_may_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
