/* Four clients make random edits, swap scenes and render, all at once. $LOOKDEV_SOAK_ACTIONS sets how many edits; with
 * 10000 or more, and no sanitizer, memory must also stay flat. */
#include "mcp/client.h"
#include "session/fixture.h"
#include "session/random_actions.h"

#include "mcp/server.h"

#include <malloc.h>
#include <pthread.h>

enum { CLIENT_COUNT = 4, ACTIONS_A_SWAP = 50 };

typedef struct {
    u32 port, action_count;
    uint64_t seed;
    u32 applied, swaps, unanswered;
} Client;

/* Takes the arguments. */
static bool call(Client *client, const char *tool, json_t *arguments) {
    json_t *result = client_call(client->port, tool, arguments);
    bool ok = json_flag_or(result, "ok", false);
    client->unanswered += !result;
    json_decref(result);
    return ok;
}

static void *work(void *context) {
    static const char *const others[][2] = {
        {"get_state", "{}"},
        {"undo", "{}"},
        {"redo", "{}"},
        {"list_materials", "{}"},
        {"audit_scene", "{}"},
        {"render_reference", "{'spp': 1, 'width': 8, 'height': 8}"},
        {"capture_viewport", "{'settleFrames': 1}"},
        {"probe_surfaces", "{'points': [{'x': 0.5, 'y': 0.5}]}"},
        {"save_project_as", "{'path': 'soak.json'}"},
        {"load_project", "{'path': 'soak.json'}"},
        {"create_checkpoint", "{}"},
        {"restore_checkpoint", "{'checkpointId': 1}"},
    };
    Client *client = context;
    for (u32 i = 0; i < client->action_count; i++) {
        const Action *action = random_edit(&client->seed);
        client->applied += call(client, action->name, random_params(&client->seed, action));
        const char *const *other = others[random_below(&client->seed, COUNT_OF(others))];
        if (i % 4 == 0) call(client, other[0], parse_loosely("%s", other[1]));
        if (i % ACTIONS_A_SWAP == 0)
            client->swaps += call(client, "set_scene",
                                  parse_loosely("{'path': '%s'}", i / ACTIONS_A_SWAP % 4 == 3 ? "" : "studio.gltf"));
    }
    return NULL;
}

/* Gives the bytes in use once the session is back on the studio, with that alone to undo to. */
static size_t soak(Client *clients) {
    pthread_t threads[CLIENT_COUNT];
    for (int i = 0; i < CLIENT_COUNT; i++) assert_int_equal(pthread_create(&threads[i], NULL, work, &clients[i]), 0);
    for (int i = 0; i < CLIENT_COUNT; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < 3; i++) act("set_scene", "{'path': 'studio.gltf'}");
    act("render_reference", "{'spp': 1, 'width': 8, 'height': 8}");
    struct mallinfo2 memory = mallinfo2();
    return memory.uordblks + memory.hblkhd;
}

static void four_clients_work_at_once(void **) {
    Error error;
    const char *wanted = getenv("LOOKDEV_SOAK_ACTIONS");
    u32 total = wanted ? u32(strtoul(wanted, NULL, 10)) : 400;
    McpServer *server = mcp_create(session, &(McpOptions){.token = TOKEN}, &error);
    assert_ok(server && mcp_listen(server, 0, &error), &error);
    McpStatus status;
    mcp_status(server, &status);
    Client clients[CLIENT_COUNT];
    for (u32 i = 0; i < CLIENT_COUNT; i++)
        clients[i] = (Client){port_of(status.endpoint), total / CLIENT_COUNT / 2, .seed = i + 1};
    size_t halfway = soak(clients), at_end = soak(clients);
    mcp_free(server);
    for (int i = 0; i < CLIENT_COUNT; i++) {
        assert_int_equal(clients[i].unanswered, 0);
        assert_true(clients[i].applied > total / CLIENT_COUNT / 3);
        assert_true(clients[i].swaps >= total / CLIENT_COUNT / ACTIONS_A_SWAP);
    }
    print_message("%zu KiB in use halfway, and %zu KiB at the end\n", halfway >> 10, at_end >> 10);
    if (total >= 10000) assert_true(at_end < halfway + (1 << 20));
}

int main(void) {
    const struct CMUnitTest tests[] = {SESSION_TEST(four_clients_work_at_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
