/* Image nodes, and the coordinates at which they are read. */
#include "import/maps/maps.h"
#include "import/shading/compiler.h"

#include <stdio.h>
#include <string.h>

Value compile_coordinates(Compiler *compiler, const char *primvar) {
    Look *look = &compiler->look;
    if (strcmp(primvar, "st") == 0) primvar = "";
    u32 set = 0;
    while (set < COUNT_OF(look->uv_names) && set < look->uv_count && strcmp(look->uv_names[set], primvar) != 0) set++;
    if (set == COUNT_OF(look->uv_names)) {
        compiler_warn(compiler, "Its third UV set, \"%.100s\", is replaced by its first.", primvar);
        set = 0;
    } else if (set == look->uv_count) {
        snprintf(look->uv_names[look->uv_count++], PRIMVAR_NAME_SIZE, "%s", primvar);
    }
    TextureNode node = {.kind = NODE_COORDINATES, .binding = {.image = NONE, .uv_set = set, .scale = {1, 1}}};
    return (Value){.xyz = algebra_add(&compiler->algebra, node), .w = TEXTURE_ONE, .uv_set = set};
}

TextureNode compile_color_space(const Compiler *compiler, const char *name) {
    TextureNode node = {.gamma = 1, .binding.space_is_stated = true};
    if (!color_space_find(name, &node))
        compiler_warn(compiler, "The colour space \"%.60s\" is not known, and is read as linear Rec. 709.", name);
    return node;
}

/* Fits a scale, a rotation and an offset to the coordinates at three points, and says whether they hold at others. */
static bool fit_mapping(const TextureSampler *sampler, TextureBinding *binding) {
    static const vec2 probes[] = {{0.37f, 0.81f}, {0.93f, 0.29f}, {0, 1}};
    vec2 origin = sampler_read(sampler, vec2(0, 1)).xy, u = sampler_read(sampler, vec2(1, 1)).xy - origin;
    vec2 v = sampler_read(sampler, vec2(0, 0)).xy - origin;
    f32 tolerance = 1e-4f * (length(u) + length(v) + length(origin));
    f32 angle = abs(u.y) <= 0.01f * tolerance ? 0 : atan2(u.y, u.x);
    vec2 along = vec2(cos(angle), sin(angle)), across = vec2(-along.y, along.x),
         scale = vec2(dot(u, along), dot(v, across));
    if (!(tolerance < FAR / 1e20f) || sampler_reads_images(sampler)) return false;
    bool affine = true;
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        affine &= length(sampler_read(sampler, vec2(probes[i].x, 1 - probes[i].y)).xy - origin - u * probes[i].x -
                         v * probes[i].y) <= tolerance;
    if (affine) binding_place(binding, scale, angle, origin);
    return affine && abs(dot(v, along)) <= tolerance;
}

static TextureWrap read_wrap(const Compiler *compiler, const ShaderNode *node, const char *name, const char *usd_name) {
    const char *mode = shader_text(node, name, shader_text(node, usd_name, "periodic"));
    bool has_border = strcmp(mode, "black") == 0 || strcmp(mode, "constant") == 0;
    if (has_border) compiler_warn(compiler, "The wrap mode \"%s\" of %s is replaced by \"clamp\".", mode, node->path);
    return has_border || strcmp(mode, "clamp") == 0 ? WRAP_CLAMP
           : strcmp(mode, "mirror") == 0            ? WRAP_MIRROR
                                                    : WRAP_REPEAT;
}

static TextureBinding read_binding(Compiler *compiler, const ShaderNode *node) {
    Algebra *algebra = &compiler->algebra;
    ShaderNode untyped = {.path = node->path, .inputs = node->inputs};
    bool has_st = shader_input(node, "st") != NULL; /* which spares the default UV set */
    Value coordinates = compile_formula(compiler, &untyped, has_st ? "st" : image_placement(node->category));
    TextureBinding binding = {.image = NONE,
                              .uv_set = coordinates.uv_set,
                              .scale = {1, 1},
                              .wrap = {read_wrap(compiler, node, "uaddressmode", "wrapS"),
                                       read_wrap(compiler, node, "vaddressmode", "wrapT")},
                              .nearest = strcmp(shader_text(node, "filtertype", ""), "closest") == 0};
    if (algebra->failed) return binding;
    TextureSampler *sampler =
        sampler_create(compiler->shading->importer->scene, algebra->textures, coordinates.xyz, algebra->error);
    algebra->failed = !sampler;
    if (sampler && !fit_mapping(sampler, &binding))
        compiler_warn(compiler, "The coordinates of %s are approximated by a scale, a rotation and an offset.",
                      node->path);
    sampler_free(sampler);
    return binding;
}

/* With v running down, even and odd squares stay what they are in MaterialX: color1 is on those that are odd there. */
static Value compile_checkerboard(Compiler *compiler, const ShaderNode *node) {
    TextureNode checker = {.kind = NODE_CHECKER, .binding = read_binding(compiler, node)};
    checker.inputs[0] = compile_formula(compiler, node, "color2").xyz;
    checker.inputs[1] = compile_formula(compiler, node, "color1 = 1; color1").xyz;
    return (Value){.xyz = algebra_add(&compiler->algebra, checker), .w = TEXTURE_ONE};
}

/* Code values of a colour are sRGB unless the file says otherwise. */
static TextureNode read_encoding(const Compiler *compiler, const ShaderNode *node, const ShaderInput *file,
                                 bool as_numbers) {
    const char *source = shader_text(node, "sourceColorSpace", "auto");
    bool is_color = strncmp(node->type, "color", 5) == 0 || strcmp(node->category, "gltf_colorimage") == 0 ||
                    strcmp(node->category, "UsdUVTexture") == 0;
    if (strcmp(source, "auto") != 0 && strcmp(source, "raw") != 0) return compile_color_space(compiler, source);
    if (!is_color || as_numbers) return (TextureNode){.gamma = 1, .is_data = true};
    if (file->color_space) return compile_color_space(compiler, file->color_space);
    return (TextureNode){.gamma = strcmp(source, "raw") == 0 ? 1 : 0};
}

/* Of the texel, or of the node's fallback where it has no file. */
static Value read_texel(Compiler *compiler, const ShaderNode *node, bool as_numbers) {
    Algebra *algebra = &compiler->algebra;
    const ShaderInput *file = shader_input(node, "file");
    Value fallback = compile_input(compiler, node, shader_input(node, "fallback") ? "fallback" : "default");
    if (fallback.xyz == NONE) fallback = (Value){.xyz = algebra_constant(algebra, vec3(0)), .w = TEXTURE_ONE};
    if (!file || file->image == NONE) return fallback;
    TextureNode image = read_encoding(compiler, node, file, as_numbers);
    image.kind = NODE_IMAGE;
    image.value = vec3(1);
    bool is_stated = image.binding.space_is_stated;
    image.binding = read_binding(compiler, node);
    image.binding.space_is_stated = is_stated;
    image.binding.image = file->image;
    image.read = strcmp(node->type, "float") == 0 ? READ_CHANNEL : READ_COLOR;
    image.fallback = algebra_node(algebra, fallback.xyz)->value;
    Value texel = {.xyz = algebra_add(algebra, image)};
    TextureNode alpha = {
        .kind = NODE_IMAGE, .value = vec3(1), .binding = image.binding, .read = READ_CHANNEL, .gamma = 1};
    alpha.binding.channel = 3;
    alpha.fallback = algebra_node(algebra, fallback.w)->value;
    texel.w = image.read == READ_CHANNEL ? texel.xyz
              : strchr(node->type, '3')  ? TEXTURE_ONE
                                         : algebra_add(algebra, alpha);
    return texel;
}

/* `factor` and `term` name inputs, which may be absent. */
static Value scale_texel(Compiler *compiler, const ShaderNode *node, Value texel, const char *factor,
                         const char *term) {
    Value inputs[] = {compile_input(compiler, node, factor), compile_input(compiler, node, term)};
    for (int i = 0; i < 2; i++) {
        if (inputs[i].xyz == NONE) continue;
        TextureKind kind = i ? NODE_SUM : NODE_PRODUCT;
        texel.xyz = algebra_add(&compiler->algebra, (TextureNode){.kind = kind, .inputs = {texel.xyz, inputs[i].xyz}});
        texel.w = algebra_add(&compiler->algebra, (TextureNode){.kind = kind, .inputs = {texel.w, inputs[i].w}});
        if (inputs[i].color_name) texel.color_name = inputs[i].color_name;
    }
    return texel;
}

Value compile_image(Compiler *compiler, const ShaderNode *node, bool as_numbers) {
    if (strcmp(node->category, "checkerboard") == 0) return compile_checkerboard(compiler, node);
    Value texel = read_texel(compiler, node, as_numbers);
    if (strcmp(node->category, "UsdUVTexture") == 0) return scale_texel(compiler, node, texel, "scale", "bias");
    if (strcmp(node->category, "gltf_normalmap") == 0) texel.relief = RELIEF_NORMAL_MAP, texel.relief_scale = 1;
    texel = scale_texel(compiler, node, texel, shader_input(node, "color") ? "color" : "factor", "");
    return scale_texel(compiler, node, texel, "geomcolor", "");
}
