/* The Texture directive, and parameters that may be textures. */
#include "import/pbrt/pbrt.h"

#include <string.h>

enum { TEXTURE_COST_LIMIT = 256 };
static constexpr f32 MISSING_COLOR = 0.5f;

u32 make_texture(Pbrt *pbrt, Statement *statement, TextureNode node) {
    if (statement->failed) return 0;
    node.place = statement->place;
    u32 texture;
    statement->failed =
        !texture_add(&pbrt->textures, node, &texture, statement->error) ||
        (pbrt->textures.nodes.at[texture].cost > TEXTURE_COST_LIMIT &&
         !FAIL(statement->error, ERROR_LIMIT, "The texture is past the limit of %d parts.", TEXTURE_COST_LIMIT));
    return statement->failed ? TEXTURE_ONE : texture;
}

/* Float and spectrum textures may share a name; the one that suits the parameter is preferred. */
static u32 get_typed_texture(Pbrt *pbrt, Statement *statement, const char *name, bool scalar, vec3 fallback) {
    const Parameter *parameter = find_parameter(statement, name);
    if (!parameter || parameter->type != PARAMETER_TEXTURE || parameter->strings.count != 1)
        return make_texture(pbrt, statement,
                            (TextureNode){.value = get_spectrum(pbrt, statement, name, SPECTRUM_ALBEDO, fallback)});
    u32 texture = names_find(&pbrt->texture_names[scalar], parameter->strings.at[0]);
    if (texture == NONE) texture = names_find(&pbrt->texture_names[!scalar], parameter->strings.at[0]);
    if (texture != NONE) return texture;
    statement_fault(statement, parameter, "names the texture \"%s\", which is not defined.", parameter->strings.at[0]);
    return 0;
}

u32 get_color_texture(Pbrt *pbrt, Statement *statement, const char *name, f32 fallback) {
    return get_typed_texture(pbrt, statement, name, false, vec3(fallback));
}

u32 get_scalar_texture(Pbrt *pbrt, Statement *statement, const char *name, f32 fallback) {
    return get_typed_texture(pbrt, statement, name, true, vec3(fallback));
}

static u32 get_image(Pbrt *pbrt, Statement *statement, const char *name) {
    const char *reference = get_string(statement, name, "");
    if (!*reference || statement->failed) return NONE;
    u32 image = NONE;
    char *path = pbrt_locate(pbrt, reference, statement->error);
    statement->failed = !path || !importer_add_image_file(pbrt->importer, path, &image, statement->error);
    free(path);
    return image;
}

u32 get_image_texture(Pbrt *pbrt, Statement *statement, const char *name, bool linear) {
    TextureNode node = {.kind = NODE_IMAGE,
                        .value = vec3(1),
                        .binding = {.scale = {1, 1}},
                        .gamma = linear ? 1 : 0,
                        .fallback = vec3(MISSING_COLOR)};
    node.binding.image = get_image(pbrt, statement, name);
    return node.binding.image == NONE ? NONE : make_texture(pbrt, statement, node);
}

/* pbrt's v runs up an image, and meshes are given 1 - v. */
static TextureBinding read_mapping(Pbrt *pbrt, Statement *statement) {
    const char *mapping = get_string(statement, "mapping", "uv");
    if (strcmp(mapping, "uv") != 0)
        pbrt_warn(pbrt, statement->place, "The mapping \"%s\" is replaced by \"uv\".", mapping);
    f32 height = get_number(statement, "vscale", 1);
    return (TextureBinding){
        .image = NONE,
        .scale = {get_number(statement, "uscale", 1), height},
        .offset = {get_number(statement, "udelta", 0), 1 - height - get_number(statement, "vdelta", 0)}};
}

static bool read_image_map(Pbrt *pbrt, Statement *statement, TextureNode *node, Error *error) {
    const char *wrap = get_string(statement, "wrap", "repeat"), *encoding = get_string(statement, "encoding", "sRGB");
    node->kind = NODE_IMAGE;
    node->value = vec3(get_number(statement, "scale", 1));
    node->fallback = vec3(node->read == READ_GREY ? 1 : MISSING_COLOR);
    node->inverted = get_bool(statement, "invert", false);
    node->binding = read_mapping(pbrt, statement);
    node->binding.nearest = strcmp(get_string(statement, "filter", ""), "point") == 0;
    node->binding.wrap[0] = node->binding.wrap[1] = strcmp(wrap, "repeat") == 0 ? WRAP_REPEAT : WRAP_CLAMP;
    if (strcmp(wrap, "repeat") != 0 && strcmp(wrap, "clamp") != 0)
        pbrt_warn(pbrt, statement->place, "The wrap mode \"%s\" is replaced by \"clamp\".", wrap);
    if (strcmp(encoding, "linear") == 0) node->gamma = 1;
    if (strncmp(encoding, "gamma ", 6) == 0) node->gamma = f32(fmin(fmax(parse_number(encoding + 6, NULL), 0.1), 10));
    if (node->gamma == 0 && strcmp(encoding, "sRGB") != 0)
        pbrt_warn(pbrt, statement->place, "The encoding \"%s\" is replaced by \"sRGB\".", encoding);
    node->binding.image = get_image(pbrt, statement, "filename");
    return node->binding.image != NONE || FAIL(error, ERROR_FORMAT, "An image texture needs a \"string filename\".");
}

static void read_pair(Pbrt *pbrt, Statement *statement, f32 first, TextureNode *node) {
    node->inputs[0] = get_typed_texture(pbrt, statement, "tex1", node->read == READ_GREY, vec3(first));
    node->inputs[1] = get_typed_texture(pbrt, statement, "tex2", node->read == READ_GREY, vec3(1 - first));
}

bool pbrt_texture(Pbrt *pbrt, Statement *statement, Error *error) {
    const char *name = statement->names[0], *type = statement->names[1], *class = statement->names[2];
    bool scalar = strcmp(type, "float") == 0;
    TextureNode node = {.read = scalar ? READ_GREY : READ_COLOR};
    if (!scalar && strcmp(type, "spectrum") != 0)
        return FAIL(error, ERROR_FORMAT, "The type of a texture is \"float\" or \"spectrum\", not \"%s\".", type);
    if (strcmp(class, "imagemap") == 0) {
        if (!read_image_map(pbrt, statement, &node, error)) return false;
    } else if (strcmp(class, "constant") == 0) {
        node.value = get_spectrum(pbrt, statement, "value", SPECTRUM_ALBEDO, vec3(1));
    } else if (strcmp(class, "scale") == 0) {
        node.kind = NODE_PRODUCT;
        node.inputs[0] = get_typed_texture(pbrt, statement, "tex", scalar, vec3(1));
        node.inputs[1] = get_scalar_texture(pbrt, statement, "scale", 1);
    } else if (strcmp(class, "mix") == 0) {
        node.kind = NODE_MIX;
        read_pair(pbrt, statement, 0, &node);
        node.inputs[2] = get_scalar_texture(pbrt, statement, "amount", 0.5f);
    } else if (strcmp(class, "checkerboard") == 0) {
        node.kind = NODE_CHECKER;
        read_pair(pbrt, statement, 1, &node);
        node.binding = read_mapping(pbrt, statement);
        if (get_number(statement, "dimension", 2) != 2)
            pbrt_warn(pbrt, statement->place, "A solid checkerboard is replaced by one over u and v.");
    } else {
        pbrt_warn(pbrt, statement->place, "The texture \"%s\" is replaced by a constant 0.5.", class);
        node.value = vec3(0.5f);
        pbrt_ignore(pbrt, statement, error);
    }
    return names_set(&pbrt->texture_names[scalar], name, make_texture(pbrt, statement, node), error);
}
