/* Resources: the one table of their addresses, and how each is read. */
#include "mcp/internal.h"

#include "session/captures.h"
#include "session/status.h"

#include <string.h>

/* A resource is JSON, or else the bytes of a file. */
typedef struct {
    McpServer *server;
    const struct Resource *resource;
    char arguments[2][128]; /* what stood for the template's variables */
    bool brief;             /* only whether it has changed is wanted */
    Bytes file;
    const char *mime_type;
} Reading;

typedef enum { FOLLOWS_NOTHING, FOLLOWS_PROJECT, FOLLOWS_FRAMES, FOLLOWS_ITSELF } Follows;

typedef struct Resource {
    const char *path, *help; /* the path holds {variables} if it is a template */
    json_t *(*read)(Reading *reading, Error *error);
    const char *tool, *parameter; /* for read_tool */
    Follows follows;
} Resource;

static json_t *read_tool(Reading *reading, Error *error) {
    const Resource *resource = reading->resource;
    json_t *params =
        resource->parameter ? json_pack("{s:o}", resource->parameter, json_text(reading->arguments[0])) : json_object();
    return json_checked(params, error) ? tool_query(reading->server, resource->tool, params, error) : NULL;
}

static json_t *read_integration(Reading *, Error *error) {
    return json_checked(json_pack("{s:o, s:s, s:o, s:s, s:s, s:{s:i, s:i, s:i, s:i, s:i, s:i}}", "server",
                                  server_info(), "contractVersion", CONTRACT_VERSION, "protocolVersions",
                                  supported_versions(), "toolPrefix", TOOL_PREFIX, "coordinates",
                                  "left-handed, +Y up, +Z forward at yaw 0; radians", "limits", "messageBytes",
                                  MESSAGE_LIMIT, "commands", COMMAND_LIMIT, "sessions", SESSION_LIMIT, "subscriptions",
                                  SUBSCRIPTION_LIMIT, "captures", CAPTURE_LIMIT, "captureBytes", CAPTURE_BYTE_LIMIT),
                        error);
}

static json_t *read_material(Reading *reading, Error *error) {
    const char *text = reading->arguments[0];
    uint64_t index = strcmp(text, "0") == 0 ? 0 : id_parse(text);
    json_t *params =
        json_checked(json_pack("{s:i, s:i}", "first", index < INT32_MAX ? (int)index : INT32_MAX, "count", 1), error);
    json_t *list = params ? tool_query(reading->server, "list_materials", params, error) : NULL;
    json_t *material = json_incref(json_array_get(json_object_get(list, "materials"), 0));
    if (list && !material) error_set(error, ERROR_ARGUMENT, "There is no such material.");
    json_decref(list);
    return material;
}

static json_t *read_textures(Reading *reading, Error *error) {
    json_t *material = read_material(reading, error), *textures = NULL;
    if (material)
        textures = json_checked(json_pack("{s:O, s:O, s:O}", "index", json_object_get(material, "index"), "name",
                                          json_object_get(material, "name"), "textures",
                                          json_object_get(material, "textures")),
                                error);
    json_decref(material);
    return textures;
}

static json_t *read_picture(Reading *reading, Error *error) {
    const char *path = reading->resource->path;
    bool is_file = path_has_suffix(path, ".png") && !reading->brief;
    if (is_file) reading->mime_type = "image/png";
    return session_stored_picture(
        reading->server->session, strstr(path, "captures/") ? STORED_CAPTURE : STORED_COMPARISON,
        strchr(path, '{') ? id_parse(reading->arguments[0]) : 0, is_file ? &reading->file : NULL, error);
}

static json_t *read_captures(Reading *reading, Error *error) {
    Session *session = reading->server->session;
    return json_checked(json_pack("{s:o, s:o}", "captures", session_stored_pictures(session, STORED_CAPTURE),
                                  "comparisons", session_stored_pictures(session, STORED_COMPARISON)),
                        error);
}

static json_t *read_reviews(Reading *reading, Error *error) {
    return json_checked(json_pack("{s:o}", "reviews", job_index(reading->server, JOB_REVIEW)), error);
}
static json_t *read_benchmarks(Reading *reading, Error *error) {
    return json_checked(json_pack("{s:o}", "benchmarks", job_index(reading->server, JOB_BENCHMARK)), error);
}

static json_t *read_artifact(Reading *reading, Error *error) {
    return benchmark_read_artifact(reading->server, reading->arguments[0], reading->arguments[1], &reading->file,
                                   &reading->mime_type, error)
               ? json_null()
               : NULL;
}

static json_t *read_probe(Reading *reading, Error *error) {
    McpServer *server = reading->server;
    pthread_mutex_lock(&server->lock);
    json_t *probe = server->latest_probe ? json_incref(server->latest_probe) : json_pack("{s:[]}", "probes");
    pthread_mutex_unlock(&server->lock);
    return json_checked(probe, error);
}

#define OF_TOOL(name, changes, ...) read_tool, .tool = name, .follows = FOLLOWS_##changes, __VA_ARGS__

/* The first that fits an address is the one. */
static const Resource resources[] = {
    {"integration", "The server's versions, conventions and limits.", read_integration, .follows = FOLLOWS_NOTHING},
    {"state", "Paths, camera and settings.", OF_TOOL("get_state", FRAMES)},
    {"stats", "The device, counts, times and memory.", OF_TOOL("get_stats", FRAMES)},
    {"diagnostics", "Warnings, and what the server is doing.", OF_TOOL("get_diagnostics", ITSELF)},
    {"materials", "Every material.", OF_TOOL("list_materials", PROJECT)},
    {"material-variants", "The saved variants, and a glTF or USD file's own.",
     OF_TOOL("list_material_variants", PROJECT)},
    {"material-presets", "The material presets.", OF_TOOL("list_material_presets", ITSELF)},
    {"debug-views", "The debug views.", OF_TOOL("list_debug_views", NOTHING)},
    {"render-modes", "The render modes.", OF_TOOL("list_render_modes", NOTHING)},
    {"project", "The project as it would be saved.", OF_TOOL("get_project", PROJECT)},
    {"scene/summary", "The scene's counts and bounds.", OF_TOOL("get_scene_summary", PROJECT)},
    {"scene/audit", "Faults in the scene.", OF_TOOL("audit_scene", PROJECT)},
    {"actions/schema", "Every action's parameters.", OF_TOOL("list_actions", NOTHING)},
    {"captures/index", "The captures and comparisons that are kept.", read_captures, .follows = FOLLOWS_ITSELF},
    {"captures/latest.png", "The newest capture.", read_picture, .follows = FOLLOWS_ITSELF},
    {"reviews/index", "The recent reviews.", read_reviews, .follows = FOLLOWS_ITSELF},
    {"checkpoints/index", "The checkpoints.", OF_TOOL("list_checkpoints", ITSELF)},
    {"benchmarks/index", "The recent benchmarks.", read_benchmarks, .follows = FOLLOWS_ITSELF},
    {"probes/latest", "The last result of probe_surfaces.", read_probe, .follows = FOLLOWS_ITSELF},
    {"captures/{id}.png", "One capture.", read_picture, .follows = FOLLOWS_ITSELF},
    {"materials/{index}", "One material.", read_material, .follows = FOLLOWS_PROJECT},
    {"materials/{index}/textures", "One material's textures.", read_textures, .follows = FOLLOWS_PROJECT},
    {"reviews/{id}", "One review.", OF_TOOL("get_review", ITSELF, .parameter = "reviewId")},
    {"comparisons/{id}", "One comparison.", read_picture, .follows = FOLLOWS_ITSELF},
    {"comparisons/{id}/heatmap.png", "Where its captures differ.", read_picture, .follows = FOLLOWS_ITSELF},
    {"checkpoints/{id}", "One checkpoint.", OF_TOOL("get_checkpoint", ITSELF, .parameter = "checkpointId")},
    {"benchmarks/{id}", "One benchmark.", OF_TOOL("get_benchmark", ITSELF, .parameter = "benchmarkId")},
    {"benchmarks/{id}/{artifact}", "One of its files.", read_artifact, .follows = FOLLOWS_NOTHING},
};

/* A variable runs to the next slash, or to the letter that follows it in the template. */
static bool fits(const char *pattern, const char *path, Reading *reading) {
    for (int variable = 0; *pattern;) {
        if (*pattern != '{') {
            if (*pattern++ != *path++) return false;
            continue;
        }
        pattern += strcspn(pattern, "}") + 1;
        size_t length = strcspn(path, (char[]){'/', *pattern, '\0'});
        if (!length || variable == COUNT_OF(reading->arguments) || length >= sizeof *reading->arguments) return false;
        memcpy(reading->arguments[variable], path, length);
        reading->arguments[variable++][length] = '\0';
        path += length;
    }
    return !*path;
}

static bool find_resource(const char *uri, Reading *reading) {
    for (size_t i = 0; strncmp(uri, URI_PREFIX, strlen(URI_PREFIX)) == 0 && i < COUNT_OF(resources); i++) {
        reading->resource = &resources[i];
        if (fits(resources[i].path, uri + strlen(URI_PREFIX), reading)) return true;
    }
    return false;
}

static json_t *list(bool templates, Error *error) {
    json_t *entries = json_array();
    for (const Resource *resource = resources; resource < resources + COUNT_OF(resources); resource++) {
        if (templates != (strchr(resource->path, '{') != NULL)) continue;
        const char *type = path_has_suffix(resource->path, ".png") ? "image/png"
                           : resource->read == read_artifact       ? NULL
                                                                   : "application/json";
        entries = json_plus(entries, json_pack("{s:s+, s:s, s:s, s:s*}", templates ? "uriTemplate" : "uri", URI_PREFIX,
                                               resource->path, "name", resource->path, "description", resource->help,
                                               "mimeType", type));
    }
    return json_checked(json_pack("{s:o}", templates ? "resourceTemplates" : "resources", entries), error);
}

json_t *resources_list(Exchange *, Error *error) { return list(false, error); }
json_t *resource_templates_list(Exchange *, Error *error) { return list(true, error); }

static json_t *contents_of(const Reading *reading, const json_t *value, Error *error) {
    if (!reading->mime_type) {
        char *text = json_print(value, false, error);
        json_t *contents = json_pack("{s:s, s:o}", "mimeType", "application/json", "text", json_string_nocheck(text));
        free(text);
        return contents;
    }
    bool is_text = strncmp(reading->mime_type, "text/", 5) == 0 || strcmp(reading->mime_type, "application/json") == 0;
    return json_pack("{s:s, s:o}", "mimeType", reading->mime_type, is_text ? "text" : "blob",
                     is_text ? json_text((const char *)reading->file.at) : json_base64(&reading->file));
}

json_t *resources_read(Exchange *exchange, Error *error) {
    const char *uri = json_text_or(exchange->params, "uri", NULL);
    if (!uri) return RPC_FAIL(exchange, RPC_INVALID_PARAMS, error, "resources/read needs a uri.");
    Reading reading = {.server = exchange->server};
    error_set(error, ERROR_ARGUMENT, "There is no such resource; resources/list names those that there are.");
    json_t *value = find_resource(uri, &reading) ? reading.resource->read(&reading, error) : NULL, *result = NULL;
    if (value) {
        result = json_checked(
            json_pack("{s:[o]}", "contents", json_with(contents_of(&reading, value, error), "uri", json_string(uri))),
            error);
    } else if (error->id == ERROR_ARGUMENT) {
        exchange->code = exchange->stateless ? RPC_INVALID_PARAMS : RPC_NOT_FOUND;
        exchange->error_data = json_pack("{s:s}", "uri", uri);
    }
    json_decref(value);
    free(reading.file.at);
    return result;
}

uint64_t resource_stamp(McpServer *server, const char *uri) {
    Reading reading = {.server = server, .brief = true};
    if (!find_resource(uri, &reading)) return 0;
    Follows follows = reading.resource->follows;
    uint64_t hash = 0;
    if (follows == FOLLOWS_ITSELF) {
        Error absent;
        json_t *value = reading.resource->read(&reading, &absent);
        char *text = value ? json_print(value, false, &absent) : NULL;
        if (text) hash = hash_bytes(0, text, strlen(text));
        free(text);
        json_decref(value);
    } else if (follows != FOLLOWS_NOTHING) {
        SessionStatus status;
        session_status(server->session, &status);
        uint64_t counts[] = {status.serial, status.document.saved_revision,
                             follows == FOLLOWS_FRAMES ? status.stats.frame_serial : 0};
        hash = hash_bytes(0, counts, sizeof counts);
        session_status_free(&status);
    }
    return hash | 1ull << 63;
}
