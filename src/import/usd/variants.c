/* Variant sets. "SET=NAME" selects that variant on every prim that offers it. The stage is composed and walked for
 * each, and what the walk finds is matched with what earlier ones did. */
#include "base/hash.h"
#include "import/usd/usd.h"

/* The variants that are read, and the prims and objects that all their walks may cover. */
enum { VARIANT_LIMIT = 256, VARIANT_VISIT_BUDGET = 100000 };

static bool note_variant(Usd *usd, const char *prim, const char *set, const char *name, bool differs, Error *error) {
    uint64_t hash = hash_text(hash_text(0, set), name);
    u32 index = usd_find(usd, 'v', hash);
    if (index == NONE) {
        index = u32(usd->variants.count);
        if (!ARRAY_PUSH(&usd->variants, error, (Variant){.set = set, .name = name, .index = NONE}) ||
            !usd_remember(usd, 'v', hash, index, error))
            return false;
    }
    return !differs || ARRAY_PUSH(&usd->variants.at[index].prims, error, prim);
}

bool usd_note_variants(Usd *usd, const char *prim, Error *error) {
    UsdValue sets = usd_ask(usd, QUERY_VARIANT_SETS, prim, NULL);
    for (size_t s = 0; s < sets.count; s++) {
        UsdValue names = usd_ask(usd, QUERY_VARIANTS, prim, sets.texts[s]);
        const char *selected = value_text(usd_ask(usd, QUERY_SELECTION, prim, sets.texts[s]), "");
        for (size_t i = 0; i < names.count; i++)
            if (!note_variant(usd, prim, sets.texts[s], names.texts[i], strcmp(names.texts[i], selected) != 0, error))
                return false;
    }
    return true;
}

static uint64_t object_hash(const Object *object) {
    return frame_hash(hash_number(hash_number(hash_text(0, object->path), object->geometry), object->piece),
                      &object->frame);
}

static bool match_objects(Usd *usd, Variant *variant, Error *error) {
    for (size_t i = 0; i < usd->walk.objects.count; i++) {
        Object object = usd->walk.objects.at[i];
        u32 index = usd_find(usd, 'o', object_hash(&object)), material = object.material;
        if (index == NONE) {
            index = u32(usd->objects.count);
            object.material = NONE;
            if (!ARRAY_PUSH(&usd->objects, error, object) ||
                !usd_remember(usd, 'o', object_hash(&object), index, error))
                return false;
        }
        while (variant->materials.count <= index)
            if (!ARRAY_PUSH(&variant->materials, error, NONE)) return false;
        variant->materials.at[index] = material;
    }
    return true;
}

static bool match_lights(Usd *usd, SceneVariant *added, Error *error) {
    bool *shown;
    if (!ALLOCATE(shown, usd->scene->lights.count, error)) return false;
    for (size_t i = 0; i < usd->walk.lights.count; i++) shown[usd->walk.lights.at[i]] = true;
    bool ok = true;
    for (u32 i = 0; ok && i < usd->scene->lights.count; i++)
        ok = shown[i] != usd->scene->lights.at[i].hidden || ARRAY_PUSH(&added->toggled_lights, error, i);
    free(shown);
    return ok;
}

static bool keep_selection(const Usd *usd, Variant *variant, Error *error) {
    for (size_t i = 0; i < usd->objects.count; i++)
        if (!ARRAY_PUSH(&variant->materials, error, usd->objects.at[i].material)) return false;
    return true;
}

/* One whose layers cannot be composed is left out. */
static bool add_variant(Usd *usd, Variant *variant, Error *error) {
    if (variant->prims.count) {
        usd->out_of_memory |=
            !usd->module->select(variant->prims.at, variant->prims.count, variant->set, variant->name);
        if (!usd_check(usd, error)) {
            importer_warn(usd->importer, "%s: The variant %s=%s is left out. %s", usd->importer->path, variant->set,
                          variant->name, error->message);
            return error->id != ERROR_OUT_OF_MEMORY;
        }
    }
    Scene *scene = usd->scene;
    variant->index = u32(scene->variants.count);
    if (!ARRAY_PUSH(&scene->variants, error, (SceneVariant){})) return false;
    SceneVariant *added = &scene->variants.at[variant->index];
    added->name = text_format(error, "%s=%s", variant->set, variant->name);
    if (!added->name || !variant->prims.count) return added->name && keep_selection(usd, variant, error);
    return (usd_walk(usd, error) && match_objects(usd, variant, error) && match_lights(usd, added, error)) ||
           FAIL_WITHIN(error, "variant %s", added->name);
}

bool usd_walk_variants(Usd *usd, Error *error) {
    if (!usd_walk(usd, error)) return false;
    usd->is_first_walk = false;
    usd->objects = usd->walk.objects;
    usd->walk.objects = (Objects){};
    size_t cost = usd->walk.prim_count + usd->objects.count + 1, count = VARIANT_VISIT_BUDGET / cost;
    count = count > VARIANT_LIMIT ? VARIANT_LIMIT : count;
    for (u32 i = 0; count && usd->variants.count && i < usd->objects.count; i++)
        if (!usd_remember(usd, 'o', object_hash(&usd->objects.at[i]), i, error)) return false;
    for (size_t i = 0; i < usd->variants.count && i < count; i++)
        if (!add_variant(usd, &usd->variants.at[i], error)) return false;
    if (usd->variants.count > count)
        importer_warn(
            usd->importer,
            "%s: In a stage of this size only %zu of its %zu variants can be switched; the first that cannot is %s=%s.",
            usd->importer->path, count, usd->variants.count, usd->variants.at[count].set, usd->variants.at[count].name);
    return true;
}
