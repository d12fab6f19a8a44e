#include "project/sources.h"

#include "scene/shapes.h"

enum { SHAPE_BOX, SHAPE_SPHERE, SHAPE_CYLINDER, SHAPE_CONE, SHAPE_PLANE };
enum { SHAPE_RINGS = 48 };

const Choice shape_choices[] = {{"box", "Box", {"cube"}}, {"sphere", "Sphere", {}}, {"cylinder", "Cylinder", {}},
                                {"cone", "Cone", {}},     {"plane", "Plane", {}},   {}};

Source document_source(const Document *document, u32 id) {
    const Source *source = table_find(document->sources, id);
    return source ? *source
                  : (Source){.id = id, .asset = id == MAIN_ID ? asset_main(document->asset) : NULL, .copy_of = NONE};
}

Source document_material_source(const Document *document, u32 material) {
    u32 low = 0, high = table_count(document->sources);
    while (low < high) { /* to the first source that starts above it */
        u32 middle = low + (high - low) / 2;
        if (((const Source *)table_at(document->sources, middle))->first_material <= material) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    Source source = low ? *(const Source *)table_at(document->sources, low - 1) : document_source(document, MAIN_ID);
    return material - source.first_material < source.asset->scene->materials.count ? source : (Source){.id = NONE};
}

f32 source_unit_scale(const Document *document, Source source) {
    return source.kind == SOURCE_MODEL ? scene_metres_per_unit(source.asset->scene) / document_metres_per_unit(document)
                                       : 1;
}

static void retain_source(const void *entry) { scene_asset_retain(((const Source *)entry)->asset); }
static void release_source(const void *entry) { scene_asset_release(((const Source *)entry)->asset); }

/* Takes the source's asset, which is NULL after a failure. */
static bool add_source(Document *document, Source source, Error *error) {
    if (!source.asset) return false;
    u32 count = table_count(document->sources);
    Source last = count ? *(const Source *)table_at(document->sources, count - 1) : document_source(document, MAIN_ID);
    source.first_material = last.first_material + u32(last.asset->scene->materials.count);
    source.first_medium = last.first_medium + u32(last.asset->scene->media.count);
    source.first_image =
        atomic_fetch_add(&asset_main(document->asset)->next_image, u32(source.asset->scene->images.count));
    document->next_id = max(document->next_id, source.id + 1);
    bool ok =
        (count < SOURCE_LIMIT ||
         FAIL(error, ERROR_LIMIT, "A project holds at most %d models, shapes and created materials.", SOURCE_LIMIT)) &&
        table_put(&document->sources, (EntryKind){sizeof source, retain_source, release_source}, &source, error);
    scene_asset_release(source.asset);
    return ok;
}

bool draft_add_model_source(Draft *draft, u32 id, const char *reference, Error *error) {
    if (!*reference) return FAIL(error, ERROR_ARGUMENT, "A model needs a path.");
    return add_source(
        &draft->document,
        (Source){.id = id, .asset = scene_asset_retain(draft_load_scene(draft, reference, error)), .copy_of = NONE},
        error);
}

/* It fills a cube of side 1 that stands on the origin. */
static bool make_shape(Mesh *mesh, u32 shape, Error *error) {
    static const ProfilePoint cylinder[] = {{{0, 1}, {0, 1}, 0},         {{0.5f, 1}, {0, 1}, 0.25f},
                                            {{0.5f, 1}, {1, 0}, 0.25f},  {{0.5f, 0}, {1, 0}, 0.75f},
                                            {{0.5f, 0}, {0, -1}, 0.75f}, {{0, 0}, {0, -1}, 1}};
    static const ProfilePoint cone[] = {{{0, 1}, {0.8944272f, 0.4472136f}, 0},
                                        {{0.5f, 0}, {0.8944272f, 0.4472136f}, 0.75f},
                                        {{0.5f, 0}, {0, -1}, 0.75f},
                                        {{0, 0}, {0, -1}, 1}};
    if (shape == SHAPE_CYLINDER) return shape_lathe(mesh, cylinder, COUNT_OF(cylinder), 2 * SHAPE_RINGS, 1, 0, error);
    if (shape == SHAPE_CONE) return shape_lathe(mesh, cone, COUNT_OF(cone), 2 * SHAPE_RINGS, 1, 0, error);
    if (!(shape == SHAPE_BOX      ? shape_box(mesh, 0, error)
          : shape == SHAPE_SPHERE ? shape_sphere(mesh, SHAPE_RINGS, 0, error)
                                  : shape_quad(mesh, 0, error)))
        return false;
    mesh_transform(mesh,
                   shape == SHAPE_PLANE
                       ? transform_from_columns(vec3(1, 0, 0), vec3(0, 0, -1), vec3(0, 1, 0), vec3(0))
                       : transform_compose(vec3(0, 0.5f, 0), vec4(0, 0, 0, 1), vec3(shape == SHAPE_SPHERE ? 0.5f : 1)));
    return true;
}

/* A grey plastic, and for a shape other than NONE a mesh that has it. */
static SceneAsset *make_asset(const char *name, u32 shape, Error *error) {
    SceneMaterial material = material_default();
    material.name = (char *)name;
    material.roughness = 0.5f;
    material.double_sided = true;
    vec3_store(material.base_color, vec3(0.6f));
    Scene *scene = scene_create(error);
    Mesh mesh;
    if (scene && scene_add_material(scene, material, error) &&
        (shape == NONE ||
         (make_shape(&mesh, shape, error) && scene_add_object(scene, name, &mesh, transform_identity(), error))))
        return scene_asset_create("", scene, error);
    scene_free(scene);
    return NULL;
}

bool draft_add_shape_source(Draft *draft, u32 id, u32 shape, const char *name, Error *error) {
    return add_source(&draft->document,
                      (Source){id, SOURCE_SHAPE, make_asset(name, shape, error), shape, .copy_of = NONE}, error);
}

bool draft_add_material_source(Draft *draft, u32 id, const char *name, u32 copy_of, Error *error) {
    Source original = document_material_source(&draft->document, copy_of);
    if (original.kind == SOURCE_MATERIAL) copy_of = original.copy_of;
    return add_source(&draft->document,
                      (Source){id, SOURCE_MATERIAL, make_asset(name, NONE, error), .copy_of = copy_of}, error);
}

static void retain_assignment(const void *entry) { table_retain(((const Assignment *)entry)->slots); }
static void release_assignment(const void *entry) { table_release(((const Assignment *)entry)->slots); }

static bool put_assignment(Draft *draft, Assignment assignment, Error *error) {
    Table **assignments = &draft->document.assignments;
    if (!table_count(assignment.slots))
        return draft_remove_entry(draft, assignments, "assignments", assignment.instance, error);
    return table_put(assignments, (EntryKind){sizeof assignment, retain_assignment, release_assignment}, &assignment,
                     error);
}

bool draft_assign(Draft *draft, u32 instance, SlotMaterial choice, Error *error) {
    const Assignment *held = table_find(draft->document.assignments, instance);
    Table *slots = held && choice.slot != NONE ? table_retain(held->slots) : NULL;
    bool ok = (choice.material == NONE ? table_remove(&slots, choice.slot, error)
                                       : table_put(&slots, PLAIN_ENTRY(SlotMaterial), &choice, error)) &&
              put_assignment(draft, (Assignment){instance, slots}, error);
    table_release(slots);
    return ok;
}

bool draft_copy_assignment(Draft *draft, u32 from, u32 to, Error *error) {
    const Assignment *held = table_find(draft->document.assignments, from);
    return !held || put_assignment(draft, (Assignment){to, held->slots}, error);
}

static void mark_source(const Document *document, u32 id, bool *used) {
    if (table_find(document->sources, id)) used[table_position(document->sources, id)] = true;
}

static bool drop_source(Draft *draft, Source source, Error *error) {
    Document *document = &draft->document;
    u32 count = u32(source.asset->scene->materials.count);
    for (u32 i = table_count(document->variants); i--;) {
        const MaterialVariant *variant = table_at(document->variants, i);
        if (variant->material_index - source.first_material < count &&
            !draft_remove_entry(draft, &document->variants, "materialVariants", variant->serial, error))
            return false;
    }
    ViewSettings *view = &document->settings.view;
    if (view->selected_material - source.first_material < count) view->selected_material = 0;
    return draft_remove_entries(draft, &document->materials, "materials", source.first_material, count, error) &&
           draft_remove_entry(draft, &document->sources, "sources", source.id, error);
}

bool draft_drop_unused_sources(Draft *draft, Error *error) {
    const Document *document = &draft->document;
    bool *used, ok = true;
    if (!ALLOCATE(used, table_count(document->sources), error)) return false;
    TABLE_EACH(SceneObject, object, document->objects) mark_source(document, object->source, used);
    TABLE_EACH(Source, source, document->sources) {
        if (source->kind == SOURCE_MATERIAL) mark_source(document, source->id, used);
        mark_source(document, document_material_source(document, source->copy_of).id, used);
    }
    TABLE_EACH(Assignment, assignment, document->assignments) {
        TABLE_EACH(SlotMaterial, slot, assignment->slots)
        mark_source(document, document_material_source(document, slot->material).id, used);
    }
    for (u32 i = table_count(document->sources); ok && i--;)
        ok = used[i] || drop_source(draft, *(const Source *)table_at(document->sources, i), error);
    free(used);
    return ok;
}

static size_t asset_bytes(const SceneAsset *asset) {
    enum { VERTEX_BYTES = 48, TRIANGLE_BYTES = 12 };
    size_t bytes = asset->vertex_count * VERTEX_BYTES + asset->triangle_count * TRIANGLE_BYTES;
    for (size_t i = 0; i < asset->scene->images.count; i++) {
        const Image *image = &asset->scene->images.at[i].image;
        bytes += image->pixels ? image_level_offset(image, image->level_count) : 0;
    }
    return bytes;
}

size_t assembly_own_bytes(const Document *document, const Document *other) {
    const Scene *scene = document->asset->scene;
    if (document->asset == other->asset || !document->asset->assembly) return 0;
    size_t bytes = scene->instances.count * sizeof(SceneInstance) + scene->meshes.count * sizeof(Mesh) +
                   scene->materials.count * sizeof(SceneMaterial);
    TABLE_EACH(Source, source, document->sources)
    bytes += document_source(other, source->id).asset == source->asset ? 0 : asset_bytes(source->asset);
    return bytes;
}
