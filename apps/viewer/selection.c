#include "viewer/selection.h"

#include "base/hash.h"

static bool is_movable(Selectable item) { return item.kind == SELECT_NODE || item.kind == SELECT_LIGHT; }

bool selection_has(const Selection *selection, Selectable item) {
    for (size_t i = 0; i < selection->items.count; i++)
        if (selectables_match(selection->items.at[i], item)) return true;
    return false;
}

Selectable selection_active(const Selection *selection) {
    return selection->items.count ? selection->items.at[selection->items.count - 1] : (Selectable){};
}

u32 selection_count(const Selection *selection, SelectableKind kind) {
    u32 count = 0;
    for (size_t i = 0; i < selection->items.count; i++) count += selection->items.at[i].kind == kind;
    return count;
}

static bool exists(const Document *document, Selectable item) {
    const LightEdit *light = table_find(document->lights, item.index);
    Catalog materials = material_catalog(document);
    switch (item.kind) {
    case SELECT_NODE: return document_has_node(document, selectable_node(item));
    case SELECT_LIGHT: return light ? !light->removed : item.index < document->asset->scene->lights.count;
    case SELECT_MATERIAL: return item.index < materials.count && materials.name_at(document, item.index);
    case SELECT_VIEW: return item.index < document_camera_count(document);
    default: return true;
    }
}

static bool overlap(const Document *document, Selectable a, Selectable b) {
    if (a.kind != SELECT_NODE || b.kind != SELECT_NODE) return selectables_match(a, b);
    return document_node_contains(document, selectable_node(a), selectable_node(b)) ||
           document_node_contains(document, selectable_node(b), selectable_node(a));
}

void selection_choose(Selection *selection, const Document *document, Selectable item, bool extends) {
    if (!exists(document, item)) return;
    bool removes = extends && selection_has(selection, item);
    size_t kept = 0;
    for (size_t i = 0; extends && is_movable(item) && i < selection->items.count; i++) {
        Selectable other = selection->items.at[i];
        if (is_movable(other) && exists(document, other) && !overlap(document, item, other))
            selection->items.at[kept++] = other;
    }
    selection->items.count = kept;
    if (!removes) (void)ARRAY_PUSH(&selection->items, &(Error){}, item);
}

static u32 part_material(const Document *document, u32 mesh, u32 part) {
    const Scene *scene = document->asset->scene;
    const SceneVariant *variant = document->scene_variant == NONE ? NULL : &scene->variants.at[document->scene_variant];
    for (size_t i = 0; variant && i < variant->choices.count; i++)
        if (variant->choices.at[i].mesh == mesh && variant->choices.at[i].part == part)
            return variant->choices.at[i].material;
    return scene->meshes.at[mesh].parts.at[part].material;
}

static bool has_instance(const Document *document, Selectable item, u32 instance) {
    if (item.kind == SELECT_NODE)
        return document_node_contains(document, selectable_node(item), document_node_of_instance(document, instance));
    const Scene *scene = document->asset->scene;
    u32 mesh = scene->instances.at[instance].mesh;
    for (u32 part = 0; part < scene->meshes.at[mesh].parts.count; part++)
        if (part_material(document, mesh, part) == item.index) return true;
    return false;
}

static bool add_instances(const Document *document, Selectable item, IndexList *instances, Error *error) {
    if (item.kind == SELECT_NODE && item.part != NONE)
        return ARRAY_PUSH(instances, error, document_instance_of_node(document, selectable_node(item)));
    if (item.kind != SELECT_NODE && item.kind != SELECT_MATERIAL) return true;
    for (u32 i = 0; i < document->asset->scene->instances.count; i++)
        if (document_has_instance(document, i) && has_instance(document, item, i) && !ARRAY_PUSH(instances, error, i))
            return false;
    return true;
}

static bool list_materials(const Document *document, const u32 *instances, size_t count, IndexList *list,
                           Error *error) {
    const Scene *scene = document->asset->scene;
    bool *is_used = NULL, ok = ALLOCATE(is_used, scene->materials.count, error);
    for (size_t i = 0; ok && i < count; i++) {
        u32 mesh = scene->instances.at[instances[i]].mesh;
        for (u32 part = 0; part < scene->meshes.at[mesh].parts.count; part++)
            is_used[part_material(document, mesh, part)] = true;
    }
    for (u32 i = 0; ok && i < scene->materials.count; i++) ok = !is_used[i] || ARRAY_PUSH(list, error, i);
    free(is_used);
    return ok;
}

bool selection_update(Selection *selection, const Document *document, IndexList *outlined) {
    size_t kept = 0, first_active = 0;
    for (size_t i = 0; i < selection->items.count; i++)
        if (exists(document, selection->items.at[i])) selection->items.at[kept++] = selection->items.at[i];
    selection->items.count = kept;
    uint64_t key = hash_bytes(hash_number(document->revision, (uintptr_t)document->asset), selection->items.at,
                              kept * sizeof(Selectable));
    if (key == selection->key) return false;
    Error error;
    bool ok = true;
    selection->key = key;
    selection->materials.count = 0;
    for (size_t i = 0; ok && i < kept; i++) {
        first_active = outlined->count;
        ok = add_instances(document, selection->items.at[i], outlined, &error);
    }
    if (ok && outlined->count && selection_active(selection).kind == SELECT_NODE)
        list_materials(document, outlined->at + first_active, outlined->count - first_active, &selection->materials,
                       &error);
    return true;
}

void selection_free(Selection *selection) {
    ARRAY_FREE(&selection->items);
    ARRAY_FREE(&selection->materials);
}

json_t *selection_nodes_json(const Selection *selection) {
    json_t *ids = json_array();
    for (size_t i = 0; i < selection->items.count; i++)
        if (selection->items.at[i].kind == SELECT_NODE)
            ids = json_plus(ids, node_id_json(selectable_node(selection->items.at[i])));
    return ids;
}

SceneLight light_in_world(const Document *document, u32 index, Bounds scene) {
    SceneLight light =
        light_transform(document_light_edit(document, index).light, document_light_frame(document, index));
    if (light.type == LIGHT_DIRECTIONAL && !bounds_are_empty(scene))
        vec3_store(light.position, (scene.low + scene.high) * 0.5f - normalize_or(vec3_load(light.direction), vec3(0)) *
                                                                         length(scene.high - scene.low) * 0.6f);
    return light;
}

const char *light_name(const Document *document, u32 index) {
    const Scene *scene = document->asset->scene;
    const LightEdit *added = table_find(document->lights, index);
    const char *name = index < scene->lights.count ? scene->lights.at[index].name : added->name;
    return name && *name ? name : "Light";
}

bool selection_pivot(const Selection *selection, const Document *document, Bounds scene, vec3 *pivot) {
    vec3 sum = vec3(0);
    f32 count = 0;
    for (size_t i = 0; i < selection->items.count; i++) {
        Selectable item = selection->items.at[i];
        if (item.kind == SELECT_NODE) sum += document_node_pivot(document, selectable_node(item));
        if (item.kind == SELECT_LIGHT) {
            SceneLight light = light_in_world(document, item.index, scene);
            sum += vec3_load(light.position);
        }
        count += f32(is_movable(item));
    }
    *pivot = sum * ratio(1, count);
    return count > 0;
}
