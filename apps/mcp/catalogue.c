/* Which tools a client is shown. Every tool costs an agent some of its context, so the usual list is short, and so are
 * its schemas. Any tool can be called, with any of its parameters, whether it is listed or not. */
#include "mcp/internal.h"

#include "original/tools.h"

#include <string.h>

const Choice mcp_tool_list_choices[] = {
    [MCP_TOOLS_CORE] = {"core", "The main tools", {}},
    [MCP_TOOLS_ALL] = {"all", "Every tool", {}},
    [MCP_TOOLS_ORIGINAL] = {"original", "Those of D3D12LookDevPT", {}},
    {},
};

#define SURFACE "baseColor roughness metallic emissive ior transmission clearcoat"
#define LIGHT "color temperature intensity position target size enabled"

/* `keys` are the parameters that are shown; NULL shows all. */
static const struct {
    const char *name, *keys;
} core_tools[] = {
    {"get_scene_summary", NULL},
    {"list_objects", "parts"},
    {"list_materials", "detail first count"},
    {"list_lights", ""},
    {"capture_viewport", "settleFrames"},
    {"probe_surfaces", "points"},
    {"load_reference", "path"},
    {"compare_captures", NULL},
    {"set_scene", "path studio"},
    {"add_model", "path name translation"},
    {"set_object", "object translation rotation scale visible"},
    {"delete_objects", NULL},
    {"set_material", "index name " SURFACE},
    {"apply_material_preset", "index name preset"},
    {"create_material", "name copyOf " SURFACE},
    {"assign_material", "objects material"},
    {"set_studio", "studio"},
    {"set_environment", "path"},
    {"set_ground", "mode reflection color"},
    {"set_background", "mode color path blur"},
    {"add_light", "name type " LIGHT},
    {"set_light", "light " LIGHT},
    {"set_camera", "position yaw pitch focalLength fStop focusOn"},
    {"fit_camera_to_scene", "padding yaw pitch"},
    {"render", "path width height spp transparent allVariants spin"},
    {"run_actions", "actions"},
    {"undo", NULL},
    {"save_project_as", NULL},
    {"describe_tool", NULL},
};

static const Field dispatch_params[] = {
    PARAM_NAME("name", "The tool's name.", .required = true),
    PARAM("arguments", "Its parameters.", .type = FIELD_OBJECT),
    {},
};
static const Action dispatcher = {"call_tool", "Calls any tool that describe_tool names.", .params = dispatch_params};

json_t *tool_request(json_t *params) {
    bool dispatches = strcmp(json_text_or(params, "name", ""), dispatcher.name) == 0;
    return dispatches ? json_object_get(params, "arguments") : params;
}

static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
    return false;
}

/* The server checks the limits, and a refusal names them. */
static void drop_limits(json_t *schema) {
    static const char *const limits[] = {"minimum", "maximum", "maxLength", "additionalProperties"};
    if (!json_is_object(schema)) return;
    for (size_t i = 0; i < COUNT_OF(limits); i++) json_object_del(schema, limits[i]);
    drop_limits(json_object_get(schema, "items"));
    const char *key;
    json_t *property;
    json_object_foreach(json_object_get(schema, "properties"), key, property) drop_limits(property);
}

static json_t *short_schema(const Field *params, const char *keys) {
    json_t *schema = fields_schema(params), *properties = json_object_get(schema, "properties"), *property;
    const char *key;
    void *next;
    json_object_foreach_safe(properties, next, key, property) {
        if (keys && !has_word(keys, key)) json_object_del(properties, key);
    }
    drop_limits(schema);
    return schema;
}

/* Takes the schema. */
static json_t *describe(const char *prefix, const Action *tool, json_t *schema) {
    return json_pack("{s:s+, s:s, s:o, s:{s:b, s:b, s:b}}", "name", prefix, tool->name, "description", tool->help,
                     "inputSchema", schema, "annotations", "readOnlyHint", tool->read_only && !tool->writes,
                     "destructiveHint", tool->writes || !(tool->read_only || tool->keeps_work), "openWorldHint", false);
}

static json_t *list_core(void) {
    json_t *tools = json_array();
    for (size_t i = 0; i < COUNT_OF(core_tools); i++) {
        const Action *tool = tool_find(core_tools[i].name);
        tools = json_plus(tools, describe("", tool, short_schema(tool->params, core_tools[i].keys)));
    }
    return json_plus(tools, describe("", &dispatcher, short_schema(dispatcher.params, NULL)));
}

static json_t *list_in_full(bool only_original) {
    json_t *tools = json_array();
    const Action *tool;
    for (size_t i = 0; (tool = tool_at(i)); i++)
        if (!only_original || has_word(ORIGINAL_TOOLS, tool->name))
            tools = json_plus(tools, describe(only_original ? TOOL_PREFIX : "", tool, fields_schema(tool->params)));
    return tools;
}

json_t *tools_list(Exchange *exchange, Error *error) {
    McpToolList list = exchange->server->tool_list;
    json_t *tools = list == MCP_TOOLS_CORE ? list_core() : list_in_full(list == MCP_TOOLS_ORIGINAL);
    return json_checked(json_pack("{s:o}", "tools", tools), error);
}

static json_t *describe_tool(Call *call, Error *error) {
    const char *name = json_text_or(call->params, "name", NULL);
    const Action *tool = name ? tool_find(name) : NULL;
    if (tool) return json_checked(describe("", tool, fields_schema(tool->params)), error);
    if (name)
        return CALL_FAIL(call, "invalid_name", error, ERROR_ARGUMENT,
                         "There is no tool \"%s\"; leave out the name for those that there are.", name);
    json_t *names = json_array();
    for (size_t i = 0; (tool = tool_at(i)); i++) names = json_plus(names, json_string(tool->name));
    return json_checked(json_pack("{s:o}", "tools", names), error);
}

static const Field describe_params[] = {PARAM_NAME("name", "Without it, the names of all tools are given."), {}};

const Action catalogue_tools[] = {
    {"describe_tool", "Gives all the parameters of a tool, listed or not.", describe_params, .run = describe_tool,
     .read_only = true},
    {},
};
