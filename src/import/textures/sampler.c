#include "import/textures/sampler.h"

#include "image/srgb.h"

enum { STEP_LIMIT = 512 };

vec4 source_texel(const Source *source, const Image *tile, size_t index) {
    if (tile->format == PIXEL_RGBA32F) return ((const vec4 *)tile->pixels)[index];
    if (tile->format == PIXEL_RGBA16) {
        vec4 texel = image_pixel(tile, index);
        Short4 wide = ((const Short4 *)tile->pixels)[index];
        for (int c = 0; source->gamma != 1 && c < 3; c++)
            texel[c] = source->gamma > 0 ? pow(texel[c], source->gamma) : srgb16_table()[wide[c]];
        return texel;
    }
    const uint8_t *codes = (const uint8_t *)tile->pixels + 4 * index;
    return vec4(source->decoded[codes[0]], source->decoded[codes[1]], source->decoded[codes[2]], f32(codes[3]) / 255);
}

static bool add_tile(Source *source, ImageTile tile, Error *error) {
    if (!image_is_compressed(&tile.image)) return ARRAY_PUSH(&source->tiles, error, tile);
    if (!ARRAY_PUSH(&source->expanded, error, (Image){})) return false;
    Image *expanded = &source->expanded.at[source->expanded.count - 1];
    return image_decompress(&tile.image, expanded, error) &&
           ARRAY_PUSH(&source->tiles, error, (ImageTile){tile.number, *expanded});
}

bool source_open(const Scene *scene, const TextureNode *node, Source *source, Error *error) {
    const SceneImage *image = &scene->images.at[node->binding.image];
    *source = (Source){.grey = true, .gamma = node->gamma, .conversion = image->notes.to_stored};
    source->converts = image->notes.converted
                           ? node->is_data
                           : node->primaries && primaries_to_rec709(*node->primaries, &source->conversion);
    for (size_t i = 0; image->image.pixels && i < scene_image_tile_count(image); i++)
        if (!add_tile(source, scene_image_tile(image, i), error)) return false;
    for (int code = 0; code < 256; code++)
        source->decoded[code] = node->gamma > 0 ? pow(f32(code) / 255, node->gamma) : code_tables()->from_srgb[code];
    for (size_t t = 0; node->read == READ_GREY && t < source->tiles.count; t++)
        for (size_t i = 0; i < image_pixel_count(&source->tiles.at[t].image); i++) {
            vec4 texel = source_texel(source, &source->tiles.at[t].image, i);
            source->has_alpha |= texel.w != 1;
            source->grey &= texel.x == texel.y && texel.y == texel.z;
        }
    return true;
}

void source_free(Source *source) {
    ARRAY_FREE(&source->tiles);
    ARRAY_FREE_EACH(&source->expanded, image_free);
}

static u32 wrap_index(f32 index, u32 size, TextureWrap wrap) {
    f32 period = wrap == WRAP_MIRROR ? 2 * f32(size) : f32(size);
    if (wrap != WRAP_CLAMP) index -= floor(index / period) * period;
    if (wrap == WRAP_MIRROR) index = min(index, period - 1 - index);
    return u32(clamp(index, 0.0f, f32(size - 1)));
}

static vec4 read_tile(const Source *source, const Image *tile, TextureBinding binding, vec2 point) {
    vec2 position = point * vec2(f32(tile->width), f32(tile->height)) - 0.5f;
    if (binding.nearest) position = floor(position + 0.5f);
    vec2 low = floor(position), blend = position - low;
    vec4 sum = vec4(0);
    for (int i = 0; i < 4; i++) {
        f32 weight = (i & 1 ? blend.x : 1 - blend.x) * (i & 2 ? blend.y : 1 - blend.y);
        if (!(weight > 0)) continue;
        size_t row = wrap_index(low.y + f32(i >> 1), tile->height, binding.wrap[1]);
        size_t column = wrap_index(low.x + f32(i & 1), tile->width, binding.wrap[0]);
        sum += source_texel(source, tile, row * tile->width + column) * weight;
    }
    return sum;
}

/* Where a UDIM tile is missing, it is black. */
static vec4 read_source(const Source *source, TextureBinding binding, vec2 point) {
    if (!source->tiles.at[0].number) return read_tile(source, &source->tiles.at[0].image, binding, point);
    vec2 cell = floor(point);
    binding.wrap[0] = binding.wrap[1] = WRAP_CLAMP;
    for (size_t i = 0; cell.x >= 0 && cell.x < UDIM_COLUMNS && i < source->tiles.count; i++)
        if (f32(source->tiles.at[i].number - UDIM_FIRST) == cell.x - cell.y * UDIM_COLUMNS)
            return read_tile(source, &source->tiles.at[i].image, binding, point - cell);
    return vec4(0, 0, 0, 1);
}

static vec3 read_image(const TextureNode *node, const Source *source, vec2 point) {
    if (!source->tiles.count) return node->fallback * node->value + node->bias;
    vec4 texel = read_source(source, node->binding, point);
    if (source->converts) texel.xyz = transform_vector(source->conversion, texel.xyz);
    vec3 value = node->read == READ_COLOR     ? texel.xyz
                 : node->read == READ_CHANNEL ? vec3(texel[node->binding.channel])
                                              : vec3(source->has_alpha ? texel.w : average(texel.xyz));
    value = value * node->value + node->bias;
    return node->inverted ? max(1.0f - value, vec3(0)) : value;
}

static vec2 map_point(const TextureBinding *binding, vec2 uv) {
    uv *= vec2(binding->scale[0], binding->scale[1]);
    if (binding->rotation != 0) uv = uv * cos(binding->rotation) + vec2(uv.y, -uv.x) * sin(binding->rotation);
    return uv + vec2(binding->offset[0], binding->offset[1]);
}

static vec3 evaluate(const TextureSampler *sampler, vec2 uv, bool mapped) {
    vec3 values[STEP_LIMIT], value = vec3(0);
    for (size_t i = 0; i < sampler->steps.count; i++) {
        const TextureNode *node = &sampler->steps.at[i].node;
        const u32 *inputs = node->inputs;
        vec2 point =
            mapped && node->kind != NODE_CONSTANT && node->kind < NODE_PRODUCT ? map_point(&node->binding, uv) : uv;
        // NOLINTBEGIN(clang-analyzer-core.*): each input is an earlier step
        switch (node->kind) {
        case NODE_CONSTANT: value = node->value; break;
        case NODE_IMAGE: value = read_image(node, &sampler->steps.at[i].source, point); break;
        case NODE_CHECKER: value = values[inputs[fract((floor(point.x) + floor(point.y)) * 0.5f) > 0.25f]]; break;
        case NODE_COORDINATES: value = vec3(point.x, 1 - point.y, 0); break;
        default: value = texture_combine(node->kind, values[inputs[0]], values[inputs[1]], values[inputs[2]]);
        }
        // NOLINTEND(clang-analyzer-core.*)
        values[i] = value;
    }
    return is_finite(value.x + value.y + value.z) ? value : vec3(0);
}

vec3 sampler_read(const TextureSampler *sampler, vec2 uv) { return evaluate(sampler, uv, true); }
vec3 sampler_read_unmapped(const TextureSampler *sampler, vec2 point) { return evaluate(sampler, point, false); }

/* Each texture is one step, however often it is used. */
static bool add_step(TextureSampler *sampler, const Textures *textures, u32 texture, u32 depth, u32 *step,
                     Error *error) {
    for (*step = 0; *step < sampler->steps.count; ++*step)
        if (sampler->steps.at[*step].texture == texture) return true;
    TextureNode node = textures->nodes.at[texture];
    for (int i = 0; node.kind != NODE_CONSTANT && depth < STEP_LIMIT && i < 3; i++)
        if (!add_step(sampler, textures, node.inputs[i], depth + 1, &node.inputs[i], error)) return false;
    *step = u32(sampler->steps.count);
    if (depth == STEP_LIMIT || *step == STEP_LIMIT)
        return FAIL(error, ERROR_LIMIT, "A texture is past the limit of %d operations.", STEP_LIMIT);
    return ARRAY_PUSH(&sampler->steps, error, (Step){.texture = texture, .node = node});
}

TextureSampler *sampler_create(const Scene *scene, const Textures *textures, u32 texture, Error *error) {
    TextureSampler *sampler;
    u32 last;
    if (!ALLOCATE(sampler, 1, error)) return NULL;
    bool ok = add_step(sampler, textures, texture, 0, &last, error);
    for (size_t i = 0; ok && i < sampler->steps.count; i++) {
        Step *step = &sampler->steps.at[i];
        ok = step->node.kind != NODE_IMAGE || source_open(scene, &step->node, &step->source, error);
    }
    if (ok) return sampler;
    sampler_free(sampler);
    return NULL;
}

static void free_step(Step *step) { source_free(&step->source); }

void sampler_free(TextureSampler *sampler) {
    if (sampler) ARRAY_FREE_EACH(&sampler->steps, free_step);
    free(sampler);
}

bool sampler_reads_images(const TextureSampler *sampler) {
    for (size_t i = 0; i < sampler->steps.count; i++)
        if (sampler->steps.at[i].node.kind == NODE_IMAGE) return true;
    return false;
}

u32 sampler_uv_set(const TextureSampler *sampler) {
    u32 set = 0;
    for (size_t i = 0; i < sampler->steps.count; i++) set = max(set, sampler->steps.at[i].node.binding.uv_set);
    return set;
}
