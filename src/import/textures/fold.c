/* From an expression to what a material's slot holds. */
#include "base/parallel.h"
#include "image/srgb.h"
#include "import/textures/sampler.h"

#include <stdio.h>

enum { CHECKER_TEXELS = 8, RAMP_TEXELS = 256, BAKE_SIZE_LIMIT = 4096, FLOAT_TEXEL_LIMIT = 1 << 19 };

typedef struct {
    const TextureSampler *sampler;
    const TextureBinding *mapping; /* all parts share it unless `mixed` */
    u32 image_count;
    bool mixed, checkered;
    bool fine;                    /* an image has more than 8 bits */
    bool unbounded;               /* values may lie outside 0 to 1 */
    vec2 natural_size, unit_size; /* texels in one tile of the shared mapping, and in the unit square */
    bool has_tile[UDIM_COLUMNS * UDIM_ROWS];
    size_t tile_count;

    Image *result; /* the tile that is being baked */
    vec2 corner;
    bool srgb;
} Bake;

static void survey_step(Bake *bake, const Step *step) {
    const TextureNode *node = &step->node;
    if (node->kind == NODE_CONSTANT || node->kind >= NODE_PRODUCT) return;
    vec2 size = vec2(node->kind == NODE_COORDINATES ? RAMP_TEXELS : 1);
    for (size_t i = 0; i < step->source.tiles.count; i++) {
        const ImageTile *tile = &step->source.tiles.at[i];
        bake->fine |= tile->image.format != PIXEL_RGBA8;
        size = max(size, vec2(f32(tile->image.width), f32(tile->image.height)));
        if (!tile->number) continue;
        bake->tile_count += !bake->has_tile[tile->number - UDIM_FIRST];
        bake->has_tile[tile->number - UDIM_FIRST] = true;
    }
    bake->image_count += node->kind == NODE_IMAGE;
    bake->natural_size = max(bake->natural_size, size);
    size = max(size, vec2(CHECKER_TEXELS)) * abs(vec2(node->binding.scale[0], node->binding.scale[1]));
    bake->unit_size = max(bake->unit_size, size);
    bake->checkered |= node->kind == NODE_CHECKER;
    bake->mixed |= bake->mapping && !mappings_are_equal(bake->mapping, &node->binding);
    bake->mapping = &node->binding;
}

/* A checkerboard repeats after two squares. */
static f32 tile_span(const Bake *bake) { return bake->checkered && !bake->mixed && !bake->tile_count ? 2 : 1; }

static void bake_row(void *context, size_t row) {
    const Bake *bake = context;
    Image *image = bake->result;
    for (size_t x = 0; x < image->width; x++) {
        vec2 point = vec2((f32(x) + 0.5f) / f32(image->width), (f32(row) + 0.5f) / f32(image->height));
        point = point * tile_span(bake) + bake->corner;
        vec3 value = (bake->mixed ? sampler_read : sampler_read_unmapped)(bake->sampler, point);
        for (int c = 0; bake->srgb && c < 3; c++)
            value[c] = f32(code_tables()->to_srgb[u32(saturate(value[c]) * SRGB_STEPS + 0.5f)]) / 255;
        image_set_pixel(image, row * image->width + x, vec4(value, 1));
    }
}

static bool bake_tile(Bake *bake, u32 number, Image shape, SceneImage *baked, Error *error) {
    bake->result = &baked->image;
    if (!baked->image.pixels) {
        baked->tile = number;
    } else {
        if (!ARRAY_PUSH(&baked->other_tiles, error, (ImageTile){.number = number})) return false;
        bake->result = &baked->other_tiles.at[baked->other_tiles.count - 1].image;
    }
    u32 column = (number - UDIM_FIRST) % UDIM_COLUMNS, row = (number - UDIM_FIRST) / UDIM_COLUMNS;
    bake->corner = number ? vec2(f32(column), -f32(row)) : vec2(0);
    if (!image_create(bake->result, shape.width, shape.height, shape.format, error)) return false;
    parallel_for(shape.height, bake_row, bake);
    return true;
}

/* Large images are kept as code values, as deep as their sources, in the slots whose values lie between 0 and 1. */
static bool bake_image(Importer *importer, Bake *bake, FoldRequest request, Error *error) {
    Scene *scene = importer->scene;
    vec2 size = bake->mixed ? bake->unit_size : bake->natural_size * tile_span(bake);
    int limit = bake->image_count == 1 && !bake->mixed && !bake->checkered ? IMAGE_SIZE_LIMIT : BAKE_SIZE_LIMIT;
    if (max(size.x, size.y) > f32(limit))
        importer_warn(importer, "%s: It is reduced to %d pixels.", request.name, limit);
    size = clamp(size, 1.0f, f32(limit));
    Image shape = {.width = u32(size.x), .height = u32(size.y), .format = bake->fine ? PIXEL_RGBA16 : PIXEL_RGBA8};
    size_t texels = image_pixel_count(&shape) * (bake->tile_count ? bake->tile_count : 1), operations = 0;
    if (slot_use(request.slot) != TEXTURE_NORMAL && (texels <= FLOAT_TEXEL_LIMIT || bake->unbounded))
        shape.format = PIXEL_RGBA32F;
    bake->srgb = shape.format == PIXEL_RGBA8 && slot_use(request.slot) == TEXTURE_SRGB;
    for (size_t i = 0; i < bake->sampler->steps.count; i++)
        operations += bake->sampler->steps.at[i].node.kind != NODE_CONSTANT;
    if (!importer_spend(importer, BUDGET_BAKED_TEXELS, texels * operations, error) ||
        !scene_add_image(scene, request.name, &(Image){}, error))
        return false;
    SceneImage *baked = &scene->images.at[scene->images.count - 1];
    for (u32 i = 0; i < COUNT_OF(bake->has_tile); i++)
        if (bake->has_tile[i] && !bake_tile(bake, UDIM_FIRST + i, shape, baked, error)) return false;
    return bake->tile_count || bake_tile(bake, 0, shape, baked, error);
}

/* Whether the slot can read the node's image as it is. */
static bool can_read(const TextureNode *node, const Source *source, u32 slot) {
    bool linear = source->tiles.at[0].image.format == PIXEL_RGBA32F || node->gamma == 1;
    if (node->inverted || max_component(abs(node->bias)) > 0 || (source->converts && !node->is_data)) return false;
    if (slot_use(slot) == TEXTURE_SRGB)
        return (linear || node->gamma == 0) && node->read != READ_CHANNEL && !source->has_alpha && source->grey;
    if (slot == SLOT_ANISOTROPY || slot_use(slot) == TEXTURE_NORMAL)
        return linear && node->read == READ_COLOR && length(node->value - 1) == 0;
    return source->has_alpha || (node->read == READ_CHANNEL && node->binding.channel == 3) || (linear && source->grey);
}

static bool bind_directly(const TextureSampler *sampler, u32 slot, FoldedTexture *folded) {
    const Step *root = &sampler->steps.at[sampler->steps.count - 1];
    const TextureNode *node = &root->node;
    bool is_read = root->source.tiles.count > 0;
    if (node->kind != NODE_IMAGE || (is_read && !can_read(node, &root->source, slot))) return false;
    folded->factor = is_read ? node->value : sampler_read(sampler, vec2(0));
    folded->binding = node->binding;
    if (node->read != READ_CHANNEL) folded->binding.channel = root->source.has_alpha ? 3 : 0;
    folded->binding.linear = slot_use(slot) == TEXTURE_SRGB && node->gamma == 1;
    return true;
}

static bool bake_texture(Importer *importer, const TextureSampler *sampler, FoldRequest request, FoldedTexture *folded,
                         Error *error) {
    Bake bake = {.sampler = sampler,
                 .unbounded =
                     request.slot == SLOT_BUMP || request.slot == SLOT_EMISSIVE || request.slot == SLOT_SPECULAR_COLOR};
    for (size_t i = 0; i < sampler->steps.count; i++) survey_step(&bake, &sampler->steps.at[i]);
    TextureBinding *binding = &folded->binding;
    if (bake.mapping && !bake.mixed) *binding = *bake.mapping;
    if (bake.mapping) binding->uv_set = bake.mapping->uv_set;
    for (int i = 0; i < 2; i++) binding->scale[i] /= tile_span(&bake), binding->offset[i] /= tile_span(&bake);
    binding->nearest |= bake.checkered && !bake.image_count;
    binding->channel = 0;
    binding->space_is_stated = true;
    binding->image = u32(importer->scene->images.count);
    folded->approximate = bake.mixed;
    if (!bake_image(importer, &bake, request, error)) return false;
    binding->linear = importer->scene->images.at[binding->image].image.format == PIXEL_RGBA16;
    return true;
}

static bool fold_anew(Importer *importer, const Textures *textures, FoldRequest request, FoldedTexture *folded,
                      Error *error) {
    *folded = (FoldedTexture){.factor = vec3(1), .binding = {.scale = {1, 1}}};
    TextureSampler *sampler = sampler_create(importer->scene, textures, request.texture, error);
    bool ok = sampler && ((!request.must_bake && bind_directly(sampler, request.slot, folded)) ||
                          bake_texture(importer, sampler, request, folded, error));
    sampler_free(sampler);
    return ok;
}

bool texture_fold(Importer *importer, Textures *textures, FoldRequest request, FoldedTexture *folded, Error *error) {
    const TextureNode *nodes = textures->nodes.at, *node = &nodes[request.texture];
    *folded = (FoldedTexture){.factor = node->value, .binding = {.image = NONE, .scale = {1, 1}}};
    if (node->kind == NODE_CONSTANT) return true;
    vec3 factor = vec3(1);
    while (!request.must_bake && slot_use(request.slot) != TEXTURE_NORMAL && node->kind == NODE_PRODUCT &&
           nodes[node->inputs[1]].kind == NODE_CONSTANT) {
        factor *= nodes[node->inputs[1]].value;
        request.texture = node->inputs[0];
        node = &nodes[request.texture];
    }
    char key[48];
    snprintf(key, sizeof key, "%u %u %d", request.texture, request.slot, request.must_bake);
    u32 known = names_find(&textures->folded_keys, key);
    if (known != NONE) *folded = textures->folded.at[known];
    bool ok = known != NONE || (fold_anew(importer, textures, request, folded, error) &&
                                names_set(&textures->folded_keys, key, u32(textures->folded.count), error) &&
                                ARRAY_PUSH(&textures->folded, error, *folded));
    folded->factor *= factor;
    return ok;
}

bool texture_fold_within(Importer *importer, Textures *textures, FoldRequest request, f32 most, FoldedTexture *folded,
                         Error *error) {
    if (!texture_fold(importer, textures, request, folded, error)) return false;
    request.must_bake = true;
    return folded->binding.image == NONE || max_component(folded->factor) <= most ||
           texture_fold(importer, textures, request, folded, error);
}

bool texture_settle_alpha(Importer *importer, Textures *textures, SceneMaterial *material, bool *must_bake,
                          Error *error) {
    TextureBinding *alpha = &material->textures[SLOT_ALPHA], color = material->textures[SLOT_BASE_COLOR];
    ImageRange range = {};
    bool shared = alpha->channel == 3 && alpha->image == color.image && mappings_are_equal(alpha, &color);
    if (shared) alpha->image = NONE;
    bool ok = shared || texture_measure(importer, textures, color, &range, error);
    *must_bake = range.has_alpha;
    return ok;
}

static ImageRange measure(const Source *source) {
    ImageRange range = {};
    double sum = 0, count = 0;
    for (size_t t = 0; t < source->tiles.count; t++) {
        const Image *tile = &source->tiles.at[t].image;
        count += (double)image_pixel_count(tile);
        for (size_t i = 0; i < image_pixel_count(tile); i++) {
            vec4 texel = clamp(source_texel(source, tile, i), 0.0f, 1e18f);
            sum += luminance(texel.xyz);
            range.peak = max(range.peak, max_component(texel.xyz));
            range.has_alpha |= texel.w < 1;
        }
    }
    range.mean_luminance = f32(sum / count);
    return range;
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
    bool ok = source_open(importer->scene, &(TextureNode){.binding = binding, .gamma = binding.linear}, &source, error);
    if (ok) *range = measure(&source);
    source_free(&source);
    return ok && names_set(&textures->folded_keys, key, u32(textures->ranges.count), error) &&
           ARRAY_PUSH(&textures->ranges, error, *range);
}
