/* From nodes to textures. */
#include "import/shading/compiler.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void compiler_warn(const Compiler *compiler, const char *format, ...) {
    char text[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    Importer *importer = compiler->shading->importer;
    importer_warn(importer, "%s: material \"%.100s\": %s", importer->path, compiler->material.name, text);
}

static bool is(const ShaderNode *node, const char *category) { return strcmp(node->category, category) == 0; }

typedef struct {
    Compiler *compiler;
    const ShaderNode *node;
    bool reads_w;
    Value result; /* takes on what the inputs carry beside their textures */
} Reading;

static u32 read_input(void *context, const char *name) {
    Reading *reading = context;
    Value value = compile_input(reading->compiler, reading->node, name);
    if (value.xyz == NONE && strcmp(name, "texcoord") == 0) value = compile_coordinates(reading->compiler, "");
    if (value.relief) compiler_warn(reading->compiler, "The normal that goes into %s is ignored.", reading->node->path);
    if (value.xyz == NONE || value.relief) return NONE;
    reading->result.uv_set = max(reading->result.uv_set, value.uv_set);
    if (value.color_name) reading->result.color_name = value.color_name;
    return reading->reads_w ? value.w : value.xyz;
}

Value compile_formula(Compiler *compiler, const ShaderNode *node, const char *text) {
    Reading reading = {compiler, node, false, {.w = TEXTURE_ONE}};
    Scope scope = {.algebra = &compiler->algebra, .input = read_input, .context = &reading};
    u32 xyz = formula(&scope, text), w = TEXTURE_ONE;
    if (strcmp(node->type, "vector2") == 0) {
        scope = (Scope){.algebra = &compiler->algebra};
        scope_define(&scope, "v", xyz);
        xyz = formula(&scope, "v * vec3(1, 1, 0)");
    } else if (strchr(node->type, '4') || is(node, "separate4")) {
        reading.reads_w = true;
        scope.count = 0;
        w = formula(&scope, text);
    } else if (strcmp(node->type, "float") == 0) {
        w = xyz;
    }
    reading.result.xyz = xyz;
    reading.result.w = w;
    return reading.result;
}

vec3 compile_constant(Compiler *compiler, const ShaderNode *node, const char *text, vec3 fallback) {
    u32 texture = compile_formula(compiler, &(ShaderNode){.path = node->path, .inputs = node->inputs}, text).xyz;
    const TextureNode *result = algebra_node(&compiler->algebra, texture);
    if (result->kind == NODE_CONSTANT) return result->value;
    compiler_warn(compiler, "An input of %s that must be constant varies, and is ignored.", node->path);
    return fallback;
}

static Value component(Compiler *compiler, Value value, u32 index) {
    if (value.xyz == NONE) return value;
    TextureNode choice = {.kind = NODE_DOT, .inputs = {value.xyz}};
    choice.inputs[1] = algebra_constant(&compiler->algebra, vec3(index == 0, index == 1, index == 2));
    value.xyz = value.w = index >= 3 ? value.w : algebra_add(&compiler->algebra, choice);
    return value;
}

static u32 component_index(char letter) {
    static const char letters[] = "rgbaxyzw";
    return letter && strchr(letters, letter) ? u32(strchr(letters, letter) - letters) % 4 : NONE;
}

static Value compile_extract(Compiler *compiler, const ShaderNode *node) {
    f32 index = compile_constant(compiler, node, "index", vec3(0)).x;
    return component(compiler, compile_input(compiler, node, "in"), u32(clamp(index, 0.0f, 3.0f)));
}

static Value compile_swizzle(Compiler *compiler, const ShaderNode *node) {
    const char *channels = shader_text(node, "channels", "r");
    Value in = compile_input(compiler, node, "in");
    if (in.xyz == NONE) return in;
    u32 parts[4] = {TEXTURE_ONE, TEXTURE_ONE, algebra_constant(&compiler->algebra, vec3(0)), TEXTURE_ONE};
    for (size_t i = 0; i < COUNT_OF(parts) && channels[i]; i++) {
        u32 index = component_index(channels[i]);
        parts[i] = index == NONE ? algebra_constant(&compiler->algebra, vec3(channels[i] == '1'))
                                 : component(compiler, in, index).xyz;
    }
    if (strncmp(channels, "rgb", 3) != 0 && strncmp(channels, "xyz", 3) != 0)
        in.xyz = channels[1] ? algebra_add(&compiler->algebra, (TextureNode){.kind = NODE_COMBINE,
                                                                             .inputs = {parts[0], parts[1], parts[2]}})
                             : parts[0];
    in.w = channels[1] ? parts[3] : parts[0];
    return in;
}

static Value compile_combine4(Compiler *compiler, const ShaderNode *node) {
    Value value = compile_formula(compiler, node, "vec3(in1, in2, in3)");
    value.w = compile_formula(compiler, node, "in4").xyz;
    return value;
}

static Value compile_relief(Compiler *compiler, const ShaderNode *node) {
    Value value = compile_input(compiler, node, is(node, "bump") ? "height" : "in");
    if (value.relief == RELIEF_NONE) value.relief_scale = 1;
    if (value.relief != RELIEF_HEIGHTS) value.relief = is(node, "normalmap") ? RELIEF_NORMAL_MAP : RELIEF_HEIGHTS;
    value.relief_scale *= compile_constant(compiler, node, "scale = 1; scale", vec3(1)).x;
    if (strcmp(shader_text(node, "space", "tangent"), "tangent") == 0) return value;
    compiler_warn(compiler, "The normal map %s is left out, since it is not in tangent space.", node->path);
    return NO_VALUE;
}

static Value compile_texcoord(Compiler *compiler, const ShaderNode *node) {
    return compile_coordinates(compiler, compile_constant(compiler, node, "index", vec3(0)).x > 0 ? "1" : "");
}

static Value compile_primvar(Compiler *compiler, const ShaderNode *node) {
    const char *name =
        shader_text(node, "varname", shader_text(node, "geomprop", is(node, "geomcolor") ? "displayColor" : ""));
    if (strchr(node->type, '2')) return compile_coordinates(compiler, name);
    if (strchr(node->type, '3') || strchr(node->type, '4'))
        return (Value){.xyz = TEXTURE_ONE, .w = TEXTURE_ONE, .color_name = name};
    compiler_warn(compiler, "The primvar \"%.100s\" that %s reads is replaced by its default.", name, node->path);
    return compile_input(compiler, node, shader_input(node, "fallback") ? "fallback" : "default");
}

/* The surface's own normal and tangent are what an input has with no connection. */
static Value compile_own_frame(Compiler *, const ShaderNode *) { return NO_VALUE; }

static const struct {
    const char *category;
    Value (*compile)(Compiler *compiler, const ShaderNode *node);
} special_nodes[] = {
    {"extract", compile_extract},          {"swizzle", compile_swizzle},   {"combine4", compile_combine4},
    {"normalmap", compile_relief},         {"bump", compile_relief},       {"heighttonormal", compile_relief},
    {"texcoord", compile_texcoord},        {"geomcolor", compile_primvar}, {"geompropvalue", compile_primvar},
    {"UsdPrimvarReader", compile_primvar}, {"normal", compile_own_frame},  {"tangent", compile_own_frame},
};

bool nodes_know(const char *category) {
    for (size_t i = 0; i < COUNT_OF(special_nodes); i++)
        if (strcmp(category, special_nodes[i].category) == 0) return true;
    return node_definition(category) || image_placement(category);
}

static Value compile_node(Compiler *compiler, const ShaderNode *node) {
    for (size_t i = 0; i < COUNT_OF(special_nodes); i++)
        if (is(node, special_nodes[i].category)) return special_nodes[i].compile(compiler, node);
    const char *definition = node_definition(node->category);
    if (!definition) compiler_warn(compiler, "The node %s, a \"%s\", is left out.", node->path, node->category);
    Value in = compile_input(compiler, node, "in");
    bool passes_on = is(node, "dot") || is(node, "convert");
    if (!definition || (in.relief && (passes_on || is(node, "normalize")))) return in;
    Value value = compile_formula(compiler, node, definition);
    if (value.color_name && !passes_on && !is(node, "multiply"))
        compiler_warn(compiler, "The primvar that goes into %s multiplies its result instead.", node->path);
    return value;
}

/* An output such as "g", "outg" or "outy" is one component. */
static Value compile_output(Compiler *compiler, u32 index, const char *output) {
    const ShaderNode *node = &compiler->network->at[index];
    const char *letter = strncmp(output, "out", 3) == 0 ? output + 3 : output;
    u32 channel = strlen(letter) == 1 ? component_index(*letter) : NONE;
    /* How a UsdUVTexture decodes its file depends on whether a colour is asked of it. */
    size_t slot = 2 * (size_t)index + (is(node, "UsdUVTexture") && channel != NONE);
    if (!compiler->known[slot])
        compiler->values[slot] =
            image_placement(node->category) ? compile_image(compiler, node, slot % 2) : compile_node(compiler, node);
    compiler->known[slot] = true;
    return channel == NONE ? compiler->values[slot] : component(compiler, compiler->values[slot], channel);
}

Value compile_input(Compiler *compiler, const ShaderNode *node, const char *name) {
    const ShaderInput *input = shader_input(node, name);
    if (input && input->node != NONE) return compile_output(compiler, input->node, input->output);
    if (!input || !input->width) return NO_VALUE;
    vec4 value = input->width == 1 ? vec4(input->value.x) : input->value;
    if (input->color_space && input->width >= 3) {
        TextureNode space = compile_color_space(compiler, input->color_space);
        value.xyz = color_space_convert(&space, value.xyz);
    }
    return (Value){.xyz = algebra_constant(&compiler->algebra, value.xyz),
                   .w = input->width == 1 || input->width == 4 ? algebra_constant(&compiler->algebra, vec3(value.w))
                                                               : TEXTURE_ONE};
}
