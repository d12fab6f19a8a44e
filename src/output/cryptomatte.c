/* Cryptomatte (Friedman and Jones 2015): for each pixel, the hashes of the names that cover it, by falling coverage. */
#include "output/compositing.h"

#include "kernel/backdrop_data.h"
#include "project/hierarchy.h"

#include <stdio.h>

enum { MATTE_LAYERS = 3, RANKS_IN_A_LAYER = 2 };

static u32 murmur_mix(u32 word) { return __builtin_rotateleft32(word * 0xcc9e2d51u, 15) * 0x1b873593u; }

/* Appleby's MurmurHash3 of 32 bits, with a seed of 0. */
static u32 murmur_hash(const char *text) {
    size_t length = strlen(text), whole = length - length % 4;
    u32 hash = 0, word = 0;
    for (size_t i = 0; i < whole; i += 4) {
        memcpy(&word, text + i, 4);
        hash = __builtin_rotateleft32(hash ^ murmur_mix(word), 13) * 5 + 0xe6546b64u;
    }
    word = 0;
    memcpy(&word, text + whole, length - whole);
    hash ^= murmur_mix(word) ^ u32(length);
    hash = (hash ^ hash >> 16) * 0x85ebca6bu;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
    return hash ^ hash >> 16;
}

/* The hash as the bits of a float that is neither subnormal nor infinite. */
static u32 matte_id(const char *name) {
    u32 hash = murmur_hash(name), exponent = hash >> 23 & 255;
    return exponent == 0 || exponent == 255 ? hash ^ 1u << 23 : hash;
}

typedef struct {
    const char *type;
    json_t *(*name_at)(const Viewport *viewport, u32 index);
    u32 *ids; /* by index; 0 until it is seen */
    json_t *manifest;
    Image *layers[MATTE_LAYERS];
} Matte;

typedef struct {
    const Viewport *viewport;
    Matte objects, materials;
    u32 samples;
} Mattes;

static json_t *name_or_number(const char *name, const char *noun, u32 index) {
    return name && *name ? json_text(name) : json_sprintf("%s %u", noun, index);
}

/* A part of a model is "MODEL/PART". */
static json_t *object_name(const Viewport *viewport, u32 index) {
    const Scene *scene = viewport->scene;
    u32 light = index - u32(scene->instances.count);
    if (index >= scene->instances.count) return name_or_number(scene->lights.at[light].name, "Light", light);
    NodeId id = document_node_of_instance(viewport->document, index);
    if (id.object == NONE) return json_text(scene->instances.at[index].name);
    json_t *object =
        name_or_number(document_node_name(viewport->document, node_of_object(id.object)), "Object", id.object);
    if (id.part == NONE) return object;
    json_t *part = name_or_number(document_node_name(viewport->document, id), "Part", id.part);
    json_t *name = object && part ? json_sprintf("%s/%s", json_string_value(object), json_string_value(part)) : NULL;
    json_decref(object);
    json_decref(part);
    return name;
}

static json_t *material_name(const Viewport *viewport, u32 index) {
    const Scene *scene = viewport->scene;
    return name_or_number(index < scene->materials.count ? scene->materials.at[index].name : "Light", "Material",
                          index);
}

/* If memory runs out, the manifest becomes NULL. */
static u32 id_of(Matte *matte, const Viewport *viewport, u32 index) {
    if (matte->ids[index]) return matte->ids[index];
    json_t *name = matte->name_at(viewport, index);
    const char *text = name ? json_string_value(name) : "?";
    matte->ids[index] = matte_id(text);
    matte->manifest = json_with(matte->manifest, text, name ? json_sprintf("%08x", matte->ids[index]) : NULL);
    json_decref(name);
    return matte->ids[index];
}

static int compare_counts(const void *left, const void *right) {
    const uvec2 *a = left, *b = right;
    return a->y != b->y ? (a->y < b->y) - (a->y > b->y) : (a->x > b->x) - (a->x < b->x);
}

/* Things of one name count as one. */
static void rank_pixel(const Mattes *mattes, Matte *matte, const uvec2 *entries, size_t pixel) {
    uvec2 ranks[MATTE_SLOTS] = {};
    u32 count = 0;
    for (u32 i = 0; i < MATTE_SLOTS && entries[i].y; i++) {
        u32 id = id_of(matte, mattes->viewport, entries[i].x), rank = 0;
        while (rank < count && ranks[rank].x != id) rank++;
        ranks[rank] = uvec2(id, ranks[rank].y + entries[i].y);
        count = max(count, rank + 1);
    }
    qsort(ranks, count, sizeof *ranks, compare_counts);
    for (size_t layer = 0; layer < MATTE_LAYERS; layer++) {
        const uvec2 *pair = &ranks[RANKS_IN_A_LAYER * layer];
        ((vec4 *)matte->layers[layer]->pixels)[pixel] =
            vec4(uintBitsToFloat(pair[0].x), f32(pair[0].y) / f32(mattes->samples), uintBitsToFloat(pair[1].x),
                 f32(pair[1].y) / f32(mattes->samples));
    }
}

static void rank_band(void *context, u32 first_row, u32 row_count, const uvec2 *objects, const uvec2 *materials) {
    Mattes *mattes = context;
    size_t width = mattes->viewport->request.width;
    for (size_t i = 0; i < row_count * width; i++) {
        rank_pixel(mattes, &mattes->objects, objects + i * MATTE_SLOTS, first_row * width + i);
        rank_pixel(mattes, &mattes->materials, materials + i * MATTE_SLOTS, first_row * width + i);
    }
}

static bool start_matte(Matte *matte, size_t count, RenderResult *result, Error *error) {
    const Image *beauty = &result->layers[LAYER_BEAUTY];
    matte->manifest = json_object();
    for (u32 i = 0; i < MATTE_LAYERS; i++) {
        char name[sizeof result->extras->name];
        snprintf(name, sizeof name, "%s%02u", matte->type, i);
        matte->layers[i] = render_result_add_extra(result, EXTRA_MATTE, name);
        if (!image_create(matte->layers[i], beauty->width, beauty->height, PIXEL_RGBA32F, error)) return false;
    }
    return ALLOCATE(matte->ids, count, error);
}

static bool describe_matte(const Matte *matte, RenderResult *result, Error *error) {
    char *manifest = json_checked(matte->manifest, error) ? json_print(matte->manifest, false, error) : NULL,
         prefix[32];
    snprintf(prefix, sizeof prefix, "cryptomatte/%07x/", matte_id(matte->type) >> 4);
    bool ok = manifest && add_to_header(result,
                                        json_pack("{s+:s, s+:s, s+:s, s+:s}", prefix, "name", matte->type, prefix,
                                                  "hash", "MurmurHash3_32", prefix, "conversion", "uint32_to_float32",
                                                  prefix, "manifest", manifest),
                                        error);
    free(manifest);
    return ok;
}

bool add_cryptomatte(RenderResult *result, const Viewport *viewport, u32 samples, Error *error) {
    const Scene *scene = viewport->scene;
    Mattes mattes = {
        viewport, {"CryptoObject", .name_at = object_name}, {"CryptoMaterial", .name_at = material_name}, samples};
    bool ok = start_matte(&mattes.objects, scene->instances.count + scene->lights.count, result, error) &&
              start_matte(&mattes.materials, scene->materials.count + 1, result, error) &&
              renderer_read_mattes(viewport->renderer, samples, rank_band, &mattes, error) &&
              describe_matte(&mattes.objects, result, error) && describe_matte(&mattes.materials, result, error);
    Matte *both[] = {&mattes.objects, &mattes.materials};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        free(both[i]->ids);
        json_decref(both[i]->manifest);
    }
    return ok;
}
