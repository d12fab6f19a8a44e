/* UsdShade materials as networks. A MaterialX document that a stage refers to stands there as a layer of empty
 * materials, each of which names one of the document's. */
#include "base/hash.h"
#include "import/usd/usd.h"

#include <ctype.h>
#include <stdio.h>

static const char DOCUMENT[] = "lookdev:document", MATERIAL[] = "lookdev:material",
                  INPUTS[] = "inputs:", OUTPUTS[] = "outputs:";

static void make_identifier(const char *name, char *identifier, size_t size) {
    snprintf(identifier, size, isdigit((unsigned char)*name) ? "_%s" : "%s", name);
    for (char *letter = identifier; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && (unsigned char)*letter < 0x80) *letter = '_';
}

/* With the paths that OpenUSD's own MaterialX plug-in gives them. */
char *usd_materialx_layer(Usd *usd, const char *path, const char *text, size_t size, Error *error) {
    enum { NAME_SIZE = 512, ENTRY_SIZE = NAME_SIZE + 128 };
    size_t index = usd->documents.count;
    if (!ARRAY_PUSH(&usd->documents, error, (MaterialX){}) ||
        !materialx_parse(usd->importer, path, text, size, &usd->documents.at[index], error))
        return NULL;
    const MaterialX *document = &usd->documents.at[index];
    char *layer = memory_allocate(document->materials.count + 1, ENTRY_SIZE, error), name[NAME_SIZE];
    if (!layer) return NULL;
    char *end = stpcpy(layer, "#usda 1.0\n(defaultPrim = \"MaterialX\")\ndef \"MaterialX\" {\ndef \"Materials\" {\n");
    for (size_t i = 0; i < document->materials.count; i++) {
        make_identifier(element_attribute(document, document->materials.at[i], "name"), name, sizeof name);
        end += snprintf(end, ENTRY_SIZE, "def Material \"%s\" {\nint %s = %zu\nint %s = %zu\n}\n", name, DOCUMENT,
                        index, MATERIAL, i);
    }
    stpcpy(end, "}\n}\n");
    return layer;
}

/* A document in a package, as in "a.usdz[looks/wood.mtlx]", refers to files in that package. */
static bool find_document_image(void *context, const char *anchor, const char *reference, u32 *image, Error *error) {
    Usd *usd = context;
    const char *opening = strrchr(anchor, '[');
    if (!opening || !path_has_suffix(anchor, "]"))
        return materialx_find_image(usd->importer, anchor, reference, image, error);
    const char *name = strrchr(opening, '/') ? strrchr(opening, '/') : opening;
    for (; strncmp(reference, "./", 2) == 0; reference += 2) {
    }
    for (; strncmp(reference, "../", 3) == 0 && name > opening; reference += 3)
        for (name--; name > opening && *name != '/';) name--;
    char *path = text_format(error, "%.*s%s]", (int)(name + 1 - anchor), anchor, reference);
    bool ok = path && usd_add_image(usd, path, image, error);
    free(path);
    return ok;
}

/* An id is like "ND_multiply_color3FA", "ND_convert_vector3_color3" or "UsdPrimvarReader_float2". */
static void read_id(const char *id, ShaderNode *node) {
    static const char *const types[] = {"float",  "color",  "vector",        "int",    "boolean",
                                        "string", "matrix", "surfaceshader", "normal", "point"};
    snprintf(node->category, sizeof node->category, "%s", strncmp(id, "ND_", 3) == 0 ? id + 3 : id);
    for (char *word; (word = strrchr(node->category, '_')); *word = '\0') {
        size_t stem = 0;
        for (size_t i = 0; i < COUNT_OF(types); i++)
            if (strncmp(word + 1, types[i], strlen(types[i])) == 0) stem = strlen(types[i]);
        if (!isdigit((unsigned char)word[1]) &&
            (!stem || strcmp(word, "_colorimage") == 0 || strcmp(word, "_normalmap") == 0))
            break;
        if (stem && !*node->type)
            snprintf(node->type, sizeof node->type, "%.*s", (int)(stem + (isdigit((unsigned char)word[1 + stem]) != 0)),
                     word + 1);
    }
    static const char *const scalars[] = {"extract", "dotproduct", "magnitude", "distance"};
    if (value_find((UsdValue){.texts = scalars, .count = COUNT_OF(scalars)}, node->category) != NONE)
        strcpy(node->type, "float");
}

typedef struct {
    Usd *usd;
    Network network;
    Names added; /* nodes by path */
    u32 depth;
    size_t input_count;
} Reading;

static bool read_value(Usd *usd, const char *prim, const char *name, ShaderInput *input, Error *error) {
    UsdValue value = usd_ask(usd, QUERY_VALUE, prim, name);
    const char *space = value_text(usd_metadata(usd, prim, name, "colorSpace"), "");
    input->color_space = *space ? space : NULL;
    input->text = value_text(value, NULL);
    for (; value.count && input->width < value.width && input->width < 4; input->width++)
        input->value[input->width] = f32(value_number((UsdValue){value.numbers + input->width, NULL, 1, 1}, 0));
    if (!input->text || !*input->text ||
        strcmp(value_text(usd_metadata(usd, prim, name, "typeName"), ""), "asset") != 0)
        return true;
    const char *path = input->text;
    input->text = NULL;
    return usd_add_image(usd, path, &input->image, error);
}

static bool add_shader(Reading *reading, const char *prim, u32 *index, Error *error);

/* Sets one input of the node from where that attribute's connections end. */
static bool read_input(Reading *reading, const char *prim, const char *attribute, const char *name, ShaderNode *node,
                       Error *error) {
    UsdValue producer = usd_ask(reading->usd, QUERY_PRODUCER, prim, attribute);
    ShaderInput input = shader_input_empty(name);
    if (producer.count != 2) return true;
    bool is_output = strncmp(producer.texts[1], OUTPUTS, strlen(OUTPUTS)) == 0;
    if (is_output) input.output = producer.texts[1] + strlen(OUTPUTS);
    bool ok = network_spend(reading->usd->importer, ++reading->depth, &reading->input_count, error) &&
              (is_output ? add_shader(reading, producer.texts[0], &input.node, error)
                         : read_value(reading->usd, producer.texts[0], producer.texts[1], &input, error));
    reading->depth--;
    return ok && shader_set_input(node, input, error);
}

static bool read_inputs(Reading *reading, const char *prim, ShaderNode *node, Error *error) {
    UsdValue names = usd_ask(reading->usd, QUERY_ATTRIBUTES, prim, NULL);
    for (size_t i = 0; i < names.count; i++)
        if (strncmp(names.texts[i], INPUTS, strlen(INPUTS)) == 0 &&
            !read_input(reading, prim, names.texts[i], names.texts[i] + strlen(INPUTS), node, error))
            return false;
    return true;
}

static bool add_shader(Reading *reading, const char *prim, u32 *index, Error *error) {
    *index = names_find(&reading->added, prim);
    if (*index != NONE) return true;
    ShaderNode node = {.path = prim};
    read_id(usd_text(reading->usd, prim, "info:id", "shader with no id"), &node);
    if (read_inputs(reading, prim, &node, error))
        return network_add(&reading->network, &node, index, error) && names_set(&reading->added, prim, *index, error);
    free(node.inputs.at);
    return false;
}

static bool has_known_surface(Usd *usd, const char *prim, const char *terminal) {
    const char *shader = value_text(usd_ask(usd, QUERY_PRODUCER, prim, terminal), NULL);
    ShaderNode node = {};
    if (shader) read_id(usd_text(usd, shader, "info:id", ""), &node);
    return shading_knows(node.category);
}

/* MaterialX's terminals come before the universal ones, which hold a preview. */
static bool read_terminals(Reading *reading, const char *prim, Error *error) {
    static const char *const terminals[][3] = {
        {"surfaceshader", "outputs:surface", "outputs:mtlx:surface"},
        {"displacementshader", "outputs:displacement", "outputs:mtlx:displacement"},
        {"volumeshader", "outputs:volume", "outputs:mtlx:volume"}};
    bool materialx = has_known_surface(reading->usd, prim, terminals[0][2]) ||
                     !has_known_surface(reading->usd, prim, terminals[0][1]);
    if (!usd_ask(reading->usd, QUERY_PRODUCER, prim, terminals[0][2]).count) materialx = false;
    ShaderNode node = {.category = "surfacematerial", .path = prim};
    u32 index;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(terminals); i++)
        ok = read_input(reading, prim, terminals[i][1 + materialx], terminals[i][0], &node, error);
    if (!ok) free(node.inputs.at);
    return ok && network_add(&reading->network, &node, &index, error);
}

/* Inputs that the stage gives the material replace those of its surface shader. */
static bool read_document_material(Reading *reading, const char *prim, const MaterialX *document, u32 material,
                                   Error *error) {
    Usd *usd = reading->usd;
    Network *network = &reading->network;
    if (!materialx_network(usd->importer, document, material, (ImageFinder){find_document_image, usd}, network, error))
        return false;
    ShaderNode root = network->at[--network->count], changes = {.path = prim};
    u32 index;
    bool ok = read_inputs(reading, prim, &changes, error);
    const ShaderInput *surface = shader_input(&root, "surfaceshader");
    for (size_t i = 0; ok && surface && surface->node != NONE && i < changes.inputs.count; i++)
        ok = shader_set_input(&network->at[surface->node], changes.inputs.at[i], error);
    free(changes.inputs.at);
    return network_add(network, &root, &index, error) && ok;
}

static bool read_network(Reading *reading, const char *prim, Error *error) {
    Usd *usd = reading->usd;
    u32 index = value_index(usd_numbers(usd, prim, DOCUMENT, 1), 0, usd->documents.count);
    const MaterialX *document = index == NONE ? NULL : &usd->documents.at[index];
    u32 material = document ? value_index(usd_numbers(usd, prim, MATERIAL, 1), 0, document->materials.count) : NONE;
    return material == NONE ? read_terminals(reading, prim, error)
                            : read_document_material(reading, prim, document, document->materials.at[material], error);
}

typedef struct {
    char name[300], source_id[600];
} Label;

/* Materials of the same name are numbered. */
static bool make_label(Usd *usd, const char *name, const char *path, Label *label, Error *error) {
    u32 count = names_find(&usd->material_names, name);
    count = count == NONE ? 1 : count + 1;
    snprintf(label->name, sizeof label->name, count > 1 ? "%.250s (%u)" : "%.250s", name, count);
    snprintf(label->source_id, sizeof label->source_id, count > 1 ? "usd:%.550s/%u" : "usd:%.550s", path, count);
    return names_set(&usd->material_names, name, count, error);
}

/* The same asset, referred to twice, gives one material. */
static bool add_network(Usd *usd, const char *prim, const Network *network, u32 *material, Error *error) {
    uint64_t hash = hash_text(network_hash(network), path_name(prim));
    *material = usd_find(usd, 'm', hash);
    if (*material != NONE) return true;
    *material = u32(usd->scene->materials.count);
    Label label;
    return make_label(usd, path_name(prim), prim, &label, error) &&
           shading_add_network(&usd->shading, network, label.name, label.source_id, error) &&
           usd_remember(usd, 'm', hash, *material, error);
}

bool usd_bound_material(Usd *usd, const char *prim, u32 *material, Error *error) {
    const char *path = value_text(usd_ask(usd, QUERY_MATERIAL, prim, "full"), NULL);
    if (!path) path = value_text(usd_ask(usd, QUERY_MATERIAL, prim, "preview"), NULL);
    const char *target = path ? NULL : value_text(usd_ask(usd, QUERY_TARGETS, prim, "material:binding"), NULL);
    if (target) usd_warn(usd, prim, "It is bound to %.300s, which is no material.", target);
    *material = path ? names_find(&usd->walk.bindings, path) : NONE;
    if (!path || *material != NONE) return true;
    Reading reading = {.usd = usd};
    bool ok = read_network(&reading, path, error) && add_network(usd, path, &reading.network, material, error) &&
              names_set(&usd->walk.bindings, path, *material, error);
    network_free(&reading.network);
    names_free(&reading.added);
    return ok || FAIL_WITHIN(error, "material %s", path);
}

bool usd_plain_material(Usd *usd, SceneMaterial plain, u32 *material, Error *error) {
    uint64_t hash = hash_bytes(hash_text(0, plain.name), plain.base_color, sizeof plain.base_color);
    hash = hash_bytes(hash, plain.emissive, sizeof plain.emissive);
    *material = usd_find(usd, 'p', hash);
    if (*material != NONE) return true;
    *material = u32(usd->scene->materials.count);
    Label label;
    if (!make_label(usd, plain.name, plain.name, &label, error)) return false;
    plain.name = label.name, plain.source_id = label.source_id;
    return shading_add_plain(&usd->shading, plain, error) && usd_remember(usd, 'p', hash, *material, error);
}
