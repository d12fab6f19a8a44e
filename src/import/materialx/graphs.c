/* From a document's nodes, node graphs and definitions to one flat network for each material. */
#include "import/maps/maps.h"
#include "import/materialx/materialx.h"
#include "import/shading/shading.h"

#include <stdio.h>
#include <string.h>

#define EACH_CHILD(child, document, parent)                                                                            \
    for (u32 child = (document)->elements.at[parent].first_child; child != NONE;                                       \
         child = (document)->elements.at[child].next)

static const char *text_or_empty(const char *text) { return text ? text : ""; }

static bool has_type(const MaterialX *document, u32 element, const char *type) {
    return strcmp(text_or_empty(element_attribute(document, element, "type")), type) == 0;
}

static u32 first_output(const MaterialX *document, u32 parent) {
    EACH_CHILD(child, document, parent)
    if (element_is(document, child, "output")) return child;
    return NONE;
}

static u32 definition_of(const MaterialX *document, u32 graph) {
    return element_child(document, 0, element_attribute(document, graph, "nodedef"));
}

typedef struct {
    char at[256];
} DefinitionKey;

static DefinitionKey definition_key(const char *category, const char *type) {
    DefinitionKey key;
    snprintf(key.at, sizeof key.at, "%s %s", category, text_or_empty(type));
    return key;
}

static bool add_definition(MaterialX *document, u32 graph, Error *error) {
    u32 definition = definition_of(document, graph);
    const char *category = element_attribute(document, definition, "node");
    if (!category || shading_knows(category)) return true;
    const char *type = element_attribute(document, first_output(document, graph), "type");
    return names_set(&document->definitions, definition_key(category, type).at, graph, error) &&
           names_set(&document->definitions, definition_key(category, "multioutput").at, graph, error);
}

bool materialx_survey(MaterialX *document, Error *error) {
    EACH_CHILD(child, document, 0) {
        if (element_is(document, child, "material") && document->elements.at[child].first_child != NONE)
            return FAIL(error, ERROR_UNSUPPORTED,
                        "%s:%u: <material> is from before MaterialX 1.38. Save the document again.",
                        document->elements.at[child].file, document->elements.at[child].line);
        if ((element_is(document, child, "nodegraph") && !add_definition(document, child, error)) ||
            (element_is(document, child, "surfacematerial") && element_attribute(document, child, "name") &&
             !ARRAY_PUSH(&document->materials, error, child)))
            return false;
    }
    if (document->materials.count) return true;
    EACH_CHILD(child, document, 0)
    if (has_type(document, child, "surfaceshader") && element_attribute(document, child, "name") &&
        !ARRAY_PUSH(&document->materials, error, child))
        return false;
    return true;
}

bool materialx_find_image(void *importer, const char *anchor, const char *reference, u32 *image, Error *error) {
    char *folder = path_folder(anchor, error);
    bool ok = folder && maps_add_image(importer, folder, reference, image, error);
    free(folder);
    return ok;
}

/* One use of a node that a graph implements. */
typedef struct Call {
    u32 node, number;
    const struct Call *outer;
} Call;

typedef struct {
    Importer *importer;
    const MaterialX *document;
    ImageFinder images;
    Network *network;
    Names added; /* nodes of the network, by call and element */
    u32 call_count, depth, place;
    size_t input_count;
} Expansion;

/* The attribute of the element, or of the nearest round it. */
static const char *inherited(const MaterialX *document, u32 element, const char *name) {
    while (element != NONE && !element_attribute(document, element, name))
        element = document->elements.at[element].parent;
    return element_attribute(document, element, name);
}

static bool read_numbers(const char *text, ShaderInput *input, Error *error) {
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) text = *text == 't' ? "1" : "0";
    for (char *end; *text && input->width < 4; text = end + strspn(end, ", \t\r\n")) {
        double number = parse_number(text, &end);
        if (end == text || isnan(number))
            return FAIL(error, ERROR_FORMAT, "The value of \"%s\" has \"%.40s\" in place of a number.", input->name,
                        text);
        input->value[input->width++] = f32(fmax(fmin(number, FAR), -FAR));
    }
    return true;
}

static bool read_value(const Expansion *work, u32 element, ShaderInput *input, Error *error) {
    const MaterialX *document = work->document;
    const char *value = element_attribute(document, element, "value");
    const char *type = text_or_empty(element_attribute(document, element, "type"));
    if (!value) return true;
    bool is_file = strcmp(type, "filename") == 0, is_color = strncmp(type, "color", 5) == 0;
    if (is_file || is_color) input->color_space = inherited(document, element, "colorspace");
    if (is_file) {
        char *reference = text_format(error, "%s%s", text_or_empty(inherited(document, element, "fileprefix")), value);
        bool ok = reference && work->images.add(work->images.context, document->elements.at[element].file, reference,
                                                &input->image, error);
        free(reference);
        return ok;
    }
    if (is_color || strncmp(type, "vector", 6) == 0 || !strcmp(type, "float") || !strcmp(type, "integer") ||
        !strcmp(type, "boolean"))
        return read_numbers(value, input, error);
    input->text = value;
    return true;
}

static bool follow(Expansion *work, u32 port, const Call *call, ShaderInput *input, Error *error);

static bool add_node(Expansion *work, u32 element, const Call *call, u32 *index, Error *error) {
    const MaterialX *document = work->document;
    char key[32];
    snprintf(key, sizeof key, "%u %u", call ? call->number : 0, element);
    *index = names_find(&work->added, key);
    if (*index != NONE) return true;
    ShaderNode node = {.path = element_attribute(document, element, "name")};
    snprintf(node.category, sizeof node.category, "%s", document->elements.at[element].words[0]);
    u32 typed =
        element_is(document, element, "displacement") ? element_child(document, element, "displacement") : element;
    snprintf(node.type, sizeof node.type, "%s", text_or_empty(element_attribute(document, typed, "type")));
    EACH_CHILD(child, document, element) {
        ShaderInput input = shader_input_empty(element_attribute(document, child, "name"));
        if (!input.name || !element_is(document, child, "input") ||
            (follow(work, child, call, &input, error) && shader_set_input(&node, input, error)))
            continue;
        free(node.inputs.at);
        return false;
    }
    return network_add(work->network, &node, index, error) && names_set(&work->added, key, *index, error);
}

static bool fail_without(const char *what, const char *name, Error *error) {
    return FAIL(error, ERROR_FORMAT, "There is no %s \"%.100s\".", what, text_or_empty(name));
}

static bool follow_graph(Expansion *work, u32 graph, const char *output, const Call *call, ShaderInput *input,
                         Error *error) {
    u32 port = output ? element_child(work->document, graph, output) : first_output(work->document, graph);
    return port == NONE ? fail_without("output", output, error) : follow(work, port, call, input, error);
}

static bool follow_node(Expansion *work, u32 node, const char *output, const Call *call, ShaderInput *input,
                        Error *error) {
    const MaterialX *document = work->document;
    DefinitionKey key = definition_key(document->elements.at[node].words[0], element_attribute(document, node, "type"));
    u32 graph = names_find(&document->definitions, key.at);
    if (graph != NONE) return follow_graph(work, graph, output, &(Call){node, ++work->call_count, call}, input, error);
    input->output = text_or_empty(output);
    return add_node(work, node, call, &input->node, error);
}

/* The caller's input, else the graph's own, else the default in its definition. */
static bool follow_interface(Expansion *work, u32 graph, const char *name, const Call *call, ShaderInput *input,
                             Error *error) {
    const MaterialX *document = work->document;
    u32 port = call ? element_child(document, call->node, name) : NONE;
    if (port != NONE) return follow(work, port, call->outer, input, error);
    port = element_child(document, graph, name);
    if (!element_is(document, port, "input")) port = element_child(document, definition_of(document, graph), name);
    return port == NONE ? fail_without("interface input", name, error) : follow(work, port, NULL, input, error);
}

static bool follow_once(Expansion *work, u32 port, const Call *call, ShaderInput *input, Error *error) {
    const MaterialX *document = work->document;
    u32 around = document->elements.at[port].parent;
    if (element_is(document, port, "input") && around != 0) around = document->elements.at[around].parent;
    const char *interface = element_attribute(document, port, "interfacename"),
               *output = element_attribute(document, port, "output");
    const char *node = element_attribute(document, port, "nodename"),
               *graph = element_attribute(document, port, "nodegraph");
    if (element_attribute(document, port, "channels"))
        importer_warn(work->importer, "%s:%u: \"channels\" is ignored.", document->elements.at[port].file,
                      document->elements.at[port].line);
    if (interface) return follow_interface(work, around, interface, call, input, error);
    if (!node && !graph)
        return output ? follow_graph(work, around, output, call, input, error) : read_value(work, port, input, error);
    u32 source = element_child(document, around, node ? node : graph);
    if (source == NONE && graph) source = element_child(document, 0, graph);
    if (source == NONE) return fail_without(node ? "node" : "node graph", node ? node : graph, error);
    return (element_is(document, source, "nodegraph") ? follow_graph : follow_node)(work, source, output, call, input,
                                                                                    error);
}

/* Fills the input with what an <input> or an <output> leads to. */
static bool follow(Expansion *work, u32 port, const Call *call, ShaderInput *input, Error *error) {
    work->place = port;
    bool ok = network_spend(work->importer, ++work->depth, &work->input_count, error) &&
              follow_once(work, port, call, input, error);
    work->depth--;
    return ok;
}

static bool add_bare_shader(Expansion *work, u32 shader, Error *error) {
    ShaderNode material = {.category = "surfacematerial", .path = ""};
    ShaderInput input = shader_input_empty("surfaceshader");
    u32 index;
    return follow_node(work, shader, NULL, NULL, &input, error) && shader_set_input(&material, input, error) &&
           network_add(work->network, &material, &index, error);
}

bool materialx_network(Importer *importer, const MaterialX *document, u32 material, ImageFinder images,
                       Network *network, Error *error) {
    Expansion work = {importer, document, images, network, .place = material};
    u32 index;
    bool ok = element_is(document, material, "surfacematerial") ? add_node(&work, material, NULL, &index, error)
                                                                : add_bare_shader(&work, material, error);
    names_free(&work.added);
    const Element *place = &document->elements.at[work.place];
    return ok || FAIL_WITHIN(error, "%s:%u", place->file, place->line);
}
