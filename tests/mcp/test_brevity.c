/* What an agent has to read: the lists of tools, and the answers. */
#include "session/fixture.h"

#include "image/image.h"
#include "mcp/internal.h"

#include <string.h>

static json_t *last, *notifications;

static void note(void *, json_t *notification) { json_array_append_new(notifications, notification); }

/* Takes the parameters. The result lasts until the next request. */
static const json_t *ask(McpToolList list, const char *method, json_t *params) {
    McpServer *server = mcp_create(session, &(McpOptions){.tool_list = list}, &(Error){});
    assert_non_null(server);
    json_t *message = json_pack("{s:s, s:i, s:s, s:o}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    json_decref(last);
    json_decref(notifications);
    notifications = json_array();
    last = mcp_answer(&(Exchange){.server = server, .channel = -1, .notify = note}, message);
    json_decref(message);
    mcp_free(server);
    return member(last, "result");
}

static const json_t *call(const char *name, const char *arguments) {
    return member(ask(MCP_TOOLS_CORE, "tools/call", parse_loosely("{'name': '%s', 'arguments': %s}", name, arguments)),
                  "structuredContent");
}

static size_t size_of(const json_t *value) { return json_dumpb(value, NULL, 0, JSON_COMPACT); }

static void each_list_is_as_long_as_it_says(void **) {
    const json_t *tools = member(ask(MCP_TOOLS_CORE, "tools/list", json_object()), "tools");
    assert_true(json_array_size(tools) <= 30 && size_of(last) < 20000);
    for (size_t i = 0; i < json_array_size(tools); i++) {
        const json_t *tool = json_array_get(tools, i), *schema = member(tool, "inputSchema");
        assert_null(strchr(text_at(tool, "name"), '.'));
        const json_t *required = json_object_get(schema, "required");
        for (size_t r = 0; r < json_array_size(required); r++)
            assert_non_null(member(member(schema, "properties"), json_string_value(json_array_get(required, r))));
    }
    tools = member(ask(MCP_TOOLS_ORIGINAL, "tools/list", json_object()), "tools");
    assert_int_equal(json_array_size(tools), 48);
    assert_string_equal(text_at(tools, "0.name"), "lookdevpt.get_diagnostics");
    size_t all = json_array_size(member(ask(MCP_TOOLS_ALL, "tools/list", json_object()), "tools"));
    assert_int_equal(json_array_size(member(call("describe_tool", "{}"), "tools")), all);
}

static void edits_answer_in_a_line(void **) {
    static const char *const edits[][2] = {
        {"set_material", "{'index': 0, 'roughness': 0.5}"},
        {"set_studio", "{'studio': 'white'}"},
        {"fit_camera_to_scene", "{}"},
        {"reset_camera_view", "{}"},
        {"add_light", "{'type': 'rectangle'}"},
        {"run_actions", "{'actions': [{'method': 'add_shape', 'params': {'shape': 'cone'}}, {'method': 'look_at', "
                        "'params': {'target': [0.1, 0.2, 0.3]}}, {'method': 'create_material', 'params': {}}]}"},
        {"reset_accumulation", "{}"},
        {"undo", "{}"},
        {"set_scene", "{'path': 'studio.gltf'}"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const json_t *answer = call(edits[i][0], edits[i][1]);
        assert_true(flag_at(answer, "ok") && size_of(answer) < 400);
        assert_null(json_object_get(answer, "omitted"));
    }
    assert_non_null(member(call("lookdevpt.set_material", "{'index': 0}"), "stats.materials"));
    assert_true(size_of(member(call("list_materials", "{}"), "materials.0")) < 150);
    assert_non_null(member(call("list_materials", "{'detail': true}"), "materials.0.textures"));
    assert_non_null(member(call("lookdevpt.list_materials", "{}"), "materials.0.textures"));
}

static void materials_take_short_names(void **) {
    call("call_tool", "{'name': 'set_material', 'arguments': {'index': 0, 'baseColor': [1, 1, 1, 0.5]}}");
    assert_true(
        flag_at(call("set_material", "{'index': 0, 'baseColor': [0.25, 0, 1], 'ior': 2, 'clearcoat': 1}"), "ok"));
    const json_t *material = member(call("list_materials", "{'detail': true}"), "materials.0");
    assert_near(number_at(material, "baseColor.0"), 0.25, 0);
    assert_near(number_at(material, "baseColor.3"), 0.5, 0);
    assert_near(number_at(material, "gltfExtensions.ior"), 2, 0);
    assert_near(number_at(material, "gltfExtensions.clearcoatFactor"), 1, 0);
    assert_false(flag_at(call("set_material", "{'index': 0, 'baseColor': [1, 1]}"), "ok"));
}

static double error_against(const char *reference) {
    char params[128];
    snprintf(params, sizeof params, "{'path': '%s'}", reference);
    double loaded = number_at(call("load_reference", params), "captureId");
    snprintf(params, sizeof params, "{'beforeCaptureId': %.0f, 'afterCaptureId': 1}", loaded);
    const json_t *metrics = json_object_get(call("compare_captures", params), "metrics");
    return metrics ? number_at(metrics, "linearSrgbRmse") : -1;
}

static void a_picture_from_a_file_can_be_compared(void **) {
    call("render_reference", "{'spp': 2, 'width': 24, 'height': 16, 'path': 'same.png'}");
    call("render_reference", "{'spp': 2, 'width': 24, 'height': 16, 'path': 'same.exr'}");
    Error error;
    Image small, large;
    assert_ok(image_read("same.png", NULL, &small, &error), &error);
    assert_ok(image_create(&large, 72, 48, PIXEL_RGBA8, &error), &error);
    for (u32 i = 0; i < 72 * 48; i++) image_set_pixel(&large, i, image_pixel(&small, i / 72 / 3 * 24 + i % 72 / 3));
    assert_ok(image_write("large.png", &large, &error), &error);
    large.height = 24;
    assert_ok(image_write("wide.png", &large, &error), &error);
    image_free(&small);
    image_free(&large);
    assert_near(error_against("same.png"), 0, 0);
    assert_near(error_against("large.png"), 0, 0);
    assert_near(error_against("same.exr"), 0, 0.005);
    assert_near(error_against("wide.png"), -1, 0);
    assert_string_equal(text_at(call("load_reference", "{'path': '/elsewhere.png'}"), "code"), "forbidden");
}

static void progress_is_sent_to_those_who_ask(void **) {
    static const char render[] = "{'name': 'render', 'arguments': {'path': 'a.png', 'spp': 1, 'spin': 4, "
                                 "'denoise': false, 'overwrite': true}, '_meta': {%s}}";
    ask(MCP_TOOLS_CORE, "tools/call", parse_loosely(render, ""));
    assert_int_equal(json_array_size(notifications), 0);
    ask(MCP_TOOLS_CORE, "tools/call", parse_loosely(render, "'progressToken': 'mine'"));
    assert_true(json_array_size(notifications) >= 3);
    double before = 0;
    for (size_t i = 0; i < json_array_size(notifications); i++) {
        const json_t *params = member(json_array_get(notifications, i), "params");
        assert_string_equal(text_at(params, "progressToken"), "mine");
        assert_true(number_at(params, "progress") > before && number_at(params, "progress") <= 100);
        before = number_at(params, "progress");
    }
}

static int forget(void **) {
    json_decref(last);
    json_decref(notifications);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(each_list_is_as_long_as_it_says),   SESSION_TEST(edits_answer_in_a_line),
        SESSION_TEST(materials_take_short_names),        SESSION_TEST(a_picture_from_a_file_can_be_compared),
        SESSION_TEST(progress_is_sent_to_those_who_ask),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
