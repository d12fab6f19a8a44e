#include "base/parallel.h"
#include "image/srgb.h"
#include "import/pbrt/texture.h"

#include <stdio.h>

enum { CHECKER_TEXELS = 8, BAKE_SIZE_LIMIT = 4096, FLOAT_TEXEL_LIMIT = 1 << 20 };

vec3 texture_combine(const TextureNode *node, const vec3 inputs[3]) {
    switch (node->kind) {
    case NODE_PRODUCT: return inputs[0] * inputs[1];
    case NODE_MIX: return mix(inputs[0], inputs[1], inputs[2]);
    case NODE_POWER: return pow(max(inputs[0], vec3(0)), node->value);
    default: return node->value;
    }
}

typedef struct {
    Image expanded; /* of a block-compressed image */
    const Image *image;
    bool has_alpha, grey;
    f32 gamma;        /* 0 for sRGB */
    f32 decoded[256]; /* by 8-bit code value */
} Source;

/* An image node of the texture, ready to be read. */
typedef struct {
    u32 node;
    Source source;
} Leaf;

typedef struct {
    const Scene *scene;
    const TextureNode *nodes;
    u32 root;
    ARRAY(Leaf) leaves;
    const TextureNode *mapped; /* a node with a mapping; all share it unless `mixed` */
    bool mixed, checkered;
    bool fine;                    /* an image has more than 8 bits */
    vec2 natural_size, unit_size; /* texels in one tile of the shared mapping, and in the unit square */
    Image result;
    bool srgb;
} Bake;

static vec4 read_texel(const Source *source, size_t index) {
    if (source->image->format == PIXEL_RGBA32F) return ((const vec4 *)source->image->pixels)[index];
    if (source->image->format == PIXEL_RGBA16) {
        vec4 texel = image_pixel(source->image, index);
        Short4 wide = ((const Short4 *)source->image->pixels)[index];
        for (int c = 0; c < 3; c++)
            texel[c] = source->gamma > 0 ? pow(texel[c], source->gamma) : srgb16_table()[wide[c]];
        return texel;
    }
    const uint8_t *codes = (const uint8_t *)source->image->pixels + 4 * index;
    return vec4(source->decoded[codes[0]], source->decoded[codes[1]], source->decoded[codes[2]], f32(codes[3]) / 255);
}

static bool open_source(const Scene *scene, const TextureNode *node, Source *source, Error *error) {
    *source = (Source){.image = &scene->images.at[node->binding.image].image, .grey = true, .gamma = node->gamma};
    if (source->image->format > PIXEL_RGBA32F) {
        if (!image_decompress(source->image, &source->expanded, error)) return false;
        source->image = &source->expanded;
    }
    for (int code = 0; code < 256; code++)
        source->decoded[code] = node->gamma > 0 ? pow(f32(code) / 255, node->gamma) : code_tables()->from_srgb[code];
    for (size_t i = 0; node->scalar && i < (size_t)source->image->width * source->image->height; i++) {
        vec4 texel = read_texel(source, i);
        source->has_alpha |= texel.w != 1;
        source->grey &= texel.x == texel.y && texel.y == texel.z;
    }
    return true;
}

static u32 wrap_index(f32 index, u32 size, TextureWrap wrap) {
    f32 wrapped = wrap == WRAP_REPEAT ? index - floor(index / f32(size)) * f32(size) : index;
    return u32(clamp(wrapped, 0.0f, f32(size - 1)));
}

/* As in pbrt, a float texture is the image's alpha if it has one, else the mean of its colours. */
static vec3 read_image(const TextureNode *node, const Source *source, vec2 point) {
    const Image *image = source->image;
    if (!image->pixels) return node->scalar ? node->value : node->value * 0.5f;
    vec2 position = point * vec2(f32(image->width), f32(image->height)) - 0.5f;
    if (node->binding.nearest) position = floor(position + 0.5f);
    vec2 low = floor(position), blend = position - low;
    vec4 sum = vec4(0);
    for (int i = 0; i < 4; i++) {
        f32 weight = (i & 1 ? blend.x : 1 - blend.x) * (i & 2 ? blend.y : 1 - blend.y);
        size_t row = wrap_index(low.y + f32(i >> 1), image->height, node->binding.wrap[1]);
        if (weight > 0)
            sum += read_texel(source, row * image->width +
                                          wrap_index(low.x + f32(i & 1), image->width, node->binding.wrap[0])) *
                   weight;
    }
    vec3 value = (!node->scalar ? sum.xyz : vec3(source->has_alpha ? sum.w : average(sum.xyz))) * node->value;
    return node->inverted ? max(1.0f - value, vec3(0)) : value;
}

/* `point` is in the coordinates of the shared mapping, or is (u, v) if there is none. */
static vec3 evaluate(const Bake *bake, u32 index, vec2 point) {
    const TextureNode *node = &bake->nodes[index];
    const TextureBinding *binding = &node->binding;
    vec2 own = bake->mixed
                   ? point * vec2(binding->scale[0], binding->scale[1]) + vec2(binding->offset[0], binding->offset[1])
                   : point;
    if (node->kind == NODE_CONSTANT) return node->value;
    if (node->kind == NODE_CHECKER)
        return evaluate(bake, node->inputs[fract((floor(own.x) + floor(own.y)) * 0.5f) > 0.25f], point);
    for (size_t i = 0; node->kind == NODE_IMAGE && i < bake->leaves.count; i++)
        if (bake->leaves.at[i].node == index) return read_image(node, &bake->leaves.at[i].source, own);
    vec3 inputs[3];
    for (int i = 0; i < 3; i++) inputs[i] = evaluate(bake, node->inputs[i], point);
    return texture_combine(node, inputs);
}

bool mappings_are_equal(const TextureBinding *a, const TextureBinding *b) {
    return a->scale[0] == b->scale[0] && a->scale[1] == b->scale[1] && a->offset[0] == b->offset[0] &&
           a->offset[1] == b->offset[1] && a->wrap[0] == b->wrap[0];
}

/* `bake->leaves` has room for every node, so that sources do not move. */
static bool survey(Bake *bake, u32 index, Error *error) {
    const TextureNode *node = &bake->nodes[index];
    if (node->kind == NODE_CONSTANT) return true;
    for (int i = 0; i < 3; i++)
        if (!survey(bake, node->inputs[i], error)) return false;
    if (node->kind != NODE_IMAGE && node->kind != NODE_CHECKER) return true;
    vec2 size = vec2(1);
    if (node->kind == NODE_IMAGE) {
        Leaf *leaf = &bake->leaves.at[bake->leaves.count++];
        leaf->node = index;
        if (!open_source(bake->scene, node, &leaf->source, error)) return false;
        bake->fine |= leaf->source.image->format != PIXEL_RGBA8;
        size = max(size, vec2(f32(leaf->source.image->width), f32(leaf->source.image->height)));
    }
    bake->natural_size = max(bake->natural_size, size);
    size = max(size, vec2(CHECKER_TEXELS)) * abs(vec2(node->binding.scale[0], node->binding.scale[1]));
    bake->unit_size = max(bake->unit_size, size);
    bake->checkered |= node->kind == NODE_CHECKER;
    bake->mixed |= bake->mapped && !mappings_are_equal(&bake->mapped->binding, &node->binding);
    bake->mapped = node;
    return true;
}

/* A checkerboard repeats after two squares. */
static f32 tile_span(const Bake *bake) { return bake->checkered && !bake->mixed ? 2 : 1; }

static void bake_row(void *context, size_t row) {
    Bake *bake = context;
    Image *image = &bake->result;
    for (size_t x = 0; x < image->width; x++) {
        vec2 point = vec2((f32(x) + 0.5f) / f32(image->width), (f32(row) + 0.5f) / f32(image->height));
        vec3 value = evaluate(bake, bake->root, point * tile_span(bake));
        if (!is_finite(value.x + value.y + value.z)) value = vec3(0);
        size_t index = row * image->width + x;
        for (int c = 0; bake->srgb && c < 3; c++)
            value[c] = f32(code_tables()->to_srgb[u32(saturate(value[c]) * SRGB_STEPS + 0.5f)]) / 255;
        image_set_pixel(image, index, vec4(value, 1));
    }
}

/* Large images are kept as code values, as deep as their sources, in the slots whose values lie between 0 and 1. */
static bool bake_image(Importer *importer, Bake *bake, u32 slot, const char *name, Error *error) {
    vec2 size = bake->mixed ? bake->unit_size : bake->natural_size * tile_span(bake);
    int limit = bake->leaves.count == 1 && !bake->mixed && !bake->checkered ? IMAGE_SIZE_LIMIT : BAKE_SIZE_LIMIT;
    if (max(size.x, size.y) > f32(limit)) importer_warn(importer, "%s: It is reduced to %d pixels.", name, limit);
    size = clamp(size, 1.0f, f32(limit));
    size_t texels = (size_t)u32(size.x) * u32(size.y);
    bool floating = texels <= FLOAT_TEXEL_LIMIT || slot == SLOT_BUMP || slot == SLOT_EMISSIVE;
    bake->srgb = !floating && !bake->fine && (slot == SLOT_BASE_COLOR || slot == SLOT_DIFFUSE_TRANSMISSION_COLOR);
    if (!importer_spend(importer, BUDGET_BAKED_TEXELS, texels * bake->nodes[bake->root].cost, error) ||
        !image_create(&bake->result, u32(size.x), u32(size.y),
                      floating     ? PIXEL_RGBA32F
                      : bake->fine ? PIXEL_RGBA16
                                   : PIXEL_RGBA8,
                      error))
        return false;
    parallel_for(bake->result.height, bake_row, bake);
    return scene_add_image(importer->scene, name, &bake->result, error);
}

/* Whether the slot can read the node's image as it is. */
static bool bind_directly(const TextureNode *node, const Source *source, u32 slot, FoldedTexture *folded) {
    bool colour_slot = slot == SLOT_BASE_COLOR || slot == SLOT_EMISSIVE || slot == SLOT_DIFFUSE_TRANSMISSION_COLOR;
    bool linear = source->image->format == PIXEL_RGBA32F || node->gamma == 1;
    bool plain = colour_slot ? (linear || node->gamma == 0) && !(node->scalar && (source->has_alpha || !source->grey))
                             : source->has_alpha || (linear && source->grey);
    if (source->image->pixels && (node->inverted || !plain)) return false;
    folded->factor *= source->image->pixels ? node->value : read_image(node, source, vec2(0));
    folded->binding = node->binding;
    folded->binding.channel = source->has_alpha ? 3 : 0;
    folded->binding.linear = colour_slot && node->gamma == 1;
    return true;
}

static bool fold_surveyed(Importer *importer, Bake *bake, FoldRequest request, FoldedTexture *folded, Error *error) {
    const TextureNode *root = &bake->nodes[bake->root];
    if (!request.must_bake && root->kind == NODE_IMAGE &&
        bind_directly(root, &bake->leaves.at[0].source, request.slot, folded))
        return true;
    char name[600];
    snprintf(name, sizeof name, "%s:%u: baked texture", path_name(root->place.file), root->place.line);
    if (!bake->mixed && bake->mapped) folded->binding = bake->mapped->binding;
    for (int i = 0; i < 2; i++)
        folded->binding.scale[i] /= tile_span(bake), folded->binding.offset[i] /= tile_span(bake);
    folded->binding.nearest = !bake->leaves.count || (!bake->mixed && folded->binding.nearest);
    folded->binding.image = u32(importer->scene->images.count);
    folded->approximate = bake->mixed;
    bool ok = bake_image(importer, bake, request.slot, name, error);
    folded->binding.linear = ok && importer->scene->images.at[folded->binding.image].image.format == PIXEL_RGBA16;
    return ok;
}

static void free_leaf(Leaf *leaf) { image_free(&leaf->source.expanded); }

static bool fold_anew(Importer *importer, const Textures *textures, FoldRequest request, FoldedTexture *folded,
                      Error *error) {
    u32 texture = request.texture;
    Bake bake = {.scene = importer->scene, .nodes = textures->nodes.at, .root = texture};
    *folded = (FoldedTexture){.factor = vec3(1), .binding = {.scale = {1, 1}}};
    bool ok = ALLOCATE(bake.leaves.at, bake.nodes[texture].cost, error) && survey(&bake, texture, error) &&
              fold_surveyed(importer, &bake, request, folded, error);
    ARRAY_FREE_EACH(&bake.leaves, free_leaf);
    return ok;
}

bool texture_fold(Importer *importer, Textures *textures, FoldRequest request, FoldedTexture *folded, Error *error) {
    u32 texture = request.texture;
    const TextureNode *nodes = textures->nodes.at, *node = &nodes[texture];
    *folded = (FoldedTexture){.factor = node->value, .binding = {.image = NONE, .scale = {1, 1}}};
    if (node->kind == NODE_CONSTANT) return true;
    for (int i = 0; node->kind == NODE_PRODUCT && !request.must_bake && i < 2; i++) {
        if (nodes[node->inputs[i]].kind != NODE_CONSTANT) continue;
        if (!texture_fold(importer, textures, (FoldRequest){.texture = node->inputs[1 - i], .slot = request.slot},
                          folded, error))
            return false;
        folded->factor *= nodes[node->inputs[i]].value;
        return true;
    }
    char key[48];
    snprintf(key, sizeof key, "%u %u %d %g", node->kind == NODE_POWER ? node->inputs[0] : texture, request.slot,
             request.must_bake, node->kind == NODE_POWER ? node->value.x : 1);
    u32 known = names_find(&textures->folded_keys, key);
    if (known != NONE) *folded = textures->folded.at[known];
    return known != NONE || (fold_anew(importer, textures, request, folded, error) &&
                             names_set(&textures->folded_keys, key, u32(textures->folded.count), error) &&
                             ARRAY_PUSH(&textures->folded, error, *folded));
}

bool texture_measure(Importer *importer, Textures *textures, TextureBinding binding, ImageRange *range, Error *error) {
    *range = (ImageRange){.mean_luminance = 1, .peak = 1};
    if (binding.image == NONE || !importer->scene->images.at[binding.image].image.pixels) return true;
    char key[48];
    snprintf(key, sizeof key, "range %u %d", binding.image, binding.linear);
    u32 known = names_find(&textures->folded_keys, key);
    if (known != NONE) *range = textures->ranges.at[known];
    if (known != NONE) return true;
    Source source;
    if (!open_source(importer->scene, &(TextureNode){.binding = binding, .gamma = binding.linear}, &source, error))
        return false;
    double sum = 0;
    range->peak = 0;
    for (size_t i = 0; i < image_pixel_count(source.image); i++) {
        vec4 texel = clamp(read_texel(&source, i), 0.0f, 1e18f);
        sum += luminance(texel.xyz);
        range->peak = max(range->peak, max_component(texel.xyz));
        range->has_alpha |= texel.w < 1;
    }
    range->mean_luminance = f32(sum / (double)image_pixel_count(source.image));
    image_free(&source.expanded);
    return names_set(&textures->folded_keys, key, u32(textures->ranges.count), error) &&
           ARRAY_PUSH(&textures->ranges, error, *range);
}
