/* Joining a document's sources into one scene. */
#include "project/sources.h"

#include "project/materials.h"
#include "project/objects.h"

typedef struct {
    bool is_claimed;
    const Table *slots; /* the assignment of the instances that use it */
} MeshClaim;

typedef struct {
    const Document *document;
    Scene *scene;
    Assembly *assembly;
    u32 *first_meshes; /* of the main scene, and then of each source */
    ARRAY(MeshClaim) claims; /* for each mesh */
    Error *error;
} Assembler;

/* Lengthens an array to `length` with copies of a value. */
#define PAD(array, length, error, ...)                                                                                 \
    (ARRAY_RESERVE(array, (size_t)(length), error) &&                                                                  \
     pad((array)->at, &(array)->count, length, &(__VA_ARGS__), sizeof *(array)->at))

static bool pad(void *at, size_t *count, size_t length, const void *value, size_t size) {
    for (; *count < length; ++*count) memcpy((char *)at + *count * size, value, size);
    return true;
}

static u32 shifted(u32 index, u32 by) { return index == NONE ? NONE : index + by; }

static u32 first_mesh_of(const Assembler *assembler, u32 source) {
    return assembler->first_meshes[source == MAIN_ID ? 0 : 1 + table_position(assembler->document->sources, source)];
}

/* The groups among the fields are of the same struct. */
static void scale_lengths(const Field *fields, SceneMaterial *material, f32 scale) {
    for (const Field *field = fields; scale != 1 && field->key; field++) {
        if (field->type == FIELD_GROUP) scale_lengths(field->members, material, scale);
        for (u32 i = 0; field->unit == UNIT_LENGTH && i < field->count; i++)
            field_set(field, material, i, field_get(field, material, i) * (double)scale);
    }
}

static SceneMaterial assembled_material(const Assembler *assembler, Source source, u32 index) {
    SceneMaterial material = source.asset->scene->materials.at[index];
    if (source.copy_of != NONE) {
        SceneMaterial copy = assembler->scene->materials.at[source.copy_of];
        copy.name = material.name;
        copy.source_id = material.source_id;
        return copy;
    }
    scale_lengths(material_fields, &material, source_unit_scale(assembler->document, source));
    for (u32 slot = 0; slot < SLOT_COUNT; slot++)
        material.textures[slot].image = shifted(material.textures[slot].image, source.first_image);
    for (int i = 0; i < 2; i++) material.mix_materials[i] = shifted(material.mix_materials[i], source.first_material);
    material.inside_medium = shifted(material.inside_medium, source.first_medium);
    material.outside_medium = shifted(material.outside_medium, source.first_medium);
    return material;
}

static bool add_looks(Assembler *assembler, Source source) {
    const Scene *from = source.asset->scene;
    Scene *scene = assembler->scene;
    Error *error = assembler->error;
    SceneMaterial gap = material_default();
    gap.name = gap.source_id = "";
    bool ok = PAD(&scene->materials, source.first_material, error, gap) &&
              (!from->media.count || PAD(&scene->media, source.first_medium, error, (SceneMedium){})) &&
              (!from->images.count ||
               PAD(&scene->images, source.first_image, error, (SceneImage){.path = "", .failure = "It is not used."}));
    for (u32 i = 0; ok && i < from->materials.count; i++)
        ok = ARRAY_PUSH(&scene->materials, error, assembled_material(assembler, source, i));
    for (size_t i = 0; ok && i < from->images.count; i++) ok = ARRAY_PUSH(&scene->images, error, from->images.at[i]);
    f32 scale = source_unit_scale(assembler->document, source);
    for (size_t i = 0; ok && i < from->media.count; i++) {
        SceneMedium medium = from->media.at[i];
        vec3_store(medium.absorption, vec3_load(medium.absorption) / scale);
        vec3_store(medium.scattering, vec3_load(medium.scattering) / scale);
        ok = ARRAY_PUSH(&scene->media, error, medium);
    }
    for (size_t i = 0; ok && i < from->source_files.count; i++)
        ok = ARRAY_PUSH(&scene->source_files, error, from->source_files.at[i]);
    return ok;
}

static bool add_mesh(Assembler *assembler, Source source, u32 index) {
    Error *error = assembler->error;
    Mesh mesh = source.asset->scene->meshes.at[index];
    mesh.deforms &= source.id == MAIN_ID;
    mesh.parts.at = memory_copy(mesh.parts.at, mesh.parts.capacity = mesh.parts.count, sizeof(MeshPart), error);
    if (!mesh.parts.at || !ARRAY_PUSH(&assembler->scene->meshes, error, mesh)) {
        free(mesh.parts.at);
        return false;
    }
    for (size_t p = 0; p < mesh.parts.count; p++) mesh.parts.at[p].material += source.first_material;
    return ARRAY_PUSH(&assembler->claims, error, (MeshClaim){}) &&
           ARRAY_PUSH(&assembler->assembly->next_copies, error, NONE);
}

/* NONE where the file's own stays. */
static u32 assigned_material(const Table *slots, u32 slot) {
    const SlotMaterial *own = table_find(slots, slot), *all = table_find(slots, NONE);
    return own ? own->material : all ? all->material : NONE;
}

static bool same_slots(const Table *a, const Table *b) {
    return table_count(a) == table_count(b) &&
           (!table_count(a) || memcmp(table_at(a, 0), table_at(b, 0), table_count(a) * sizeof(SlotMaterial)) == 0);
}

/* Instances that have the same assignment share a mesh. Gives NONE on failure. */
static u32 claim_mesh(Assembler *assembler, Source source, u32 index, const Table *slots) {
    u32 mesh = first_mesh_of(assembler, source.id) + index;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every mesh has a claim
    while (assembler->claims.at[mesh].is_claimed) {
        if (same_slots(assembler->claims.at[mesh].slots, slots)) return mesh;
        if (assembler->assembly->next_copies.at[mesh] == NONE) {
            if (!add_mesh(assembler, source, index)) return NONE;
            assembler->assembly->next_copies.at[mesh] = u32(assembler->scene->meshes.count - 1);
        }
        mesh = assembler->assembly->next_copies.at[mesh];
    }
    assembler->claims.at[mesh] = (MeshClaim){true, slots};
    Mesh *claimed = &assembler->scene->meshes.at[mesh];
    for (u32 p = 0; p < claimed->parts.count; p++)
        if (assigned_material(slots, p) != NONE) claimed->parts.at[p].material = assigned_material(slots, p);
    return mesh;
}

static bool add_instances(Assembler *assembler, const SceneObject *object) {
    const Document *document = assembler->document;
    Source source = document_source(document, object->source);
    Transform unit = transform_scaling(vec3(source_unit_scale(document, source)));
    if (!PAD(&assembler->scene->instances, object->first_instance, assembler->error, (SceneInstance){.hidden = true}))
        return false;
    for (u32 i = 0; i < object->instance_count; i++) {
        SceneInstance instance = source.asset->scene->instances.at[object->part == NONE ? i : object->part];
        const Assignment *assignment = table_find(document->assignments, object->first_instance + i);
        instance.mesh = claim_mesh(assembler, source, instance.mesh, assignment ? assignment->slots : NULL);
        if (source.id != MAIN_ID) {
            instance.to_world = transform_multiply(unit, instance.to_world);
            instance.moves = false;
        }
        if (instance.mesh == NONE || !ARRAY_PUSH(&assembler->scene->instances, assembler->error, instance))
            return false;
    }
    return true;
}

/* Variants of one name, in different models, become one. Gives NULL on failure. */
static SceneVariant *variant_called(Assembler *assembler, Source source, char *name) {
    Scene *scene = assembler->scene;
    for (size_t i = 0; source.id != MAIN_ID && i < scene->variants.count; i++)
        if (strcmp(scene->variants.at[i].name, name) == 0) return &scene->variants.at[i];
    return ARRAY_PUSH(&scene->variants, assembler->error, (SceneVariant){.name = name})
               ? &scene->variants.at[scene->variants.count - 1]
               : NULL;
}

static bool add_toggles(Assembler *assembler, const SceneObject *object, const SceneVariant *from, SceneVariant *to) {
    for (size_t i = 0; i < from->toggled_instances.count; i++) {
        u32 toggled = from->toggled_instances.at[i];
        if ((object->part == NONE || object->part == toggled) &&
            !ARRAY_PUSH(&to->toggled_instances, assembler->error,
                        object->first_instance + (object->part == NONE ? toggled : 0)))
            return false;
    }
    return true;
}

static bool add_variant(Assembler *assembler, Source source, const SceneVariant *from) {
    SceneVariant *to = variant_called(assembler, source, from->name);
    bool ok = to != NULL;
    for (size_t i = 0; ok && i < from->choices.count; i++) {
        VariantChoice choice = from->choices.at[i];
        choice.material += source.first_material;
        for (choice.mesh += first_mesh_of(assembler, source.id); ok && choice.mesh != NONE;
             choice.mesh = assembler->assembly->next_copies.at[choice.mesh])
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every mesh has a claim
            ok = assigned_material(assembler->claims.at[choice.mesh].slots, choice.part) != NONE ||
                 ARRAY_PUSH(&to->choices, assembler->error, choice);
    }
    for (size_t i = 0; ok && source.id == MAIN_ID && i < from->toggled_lights.count; i++)
        ok = ARRAY_PUSH(&to->toggled_lights, assembler->error, from->toggled_lights.at[i]);
    TABLE_EACH(SceneObject, object, from->toggled_instances.count ? assembler->document->objects : NULL)
    ok = ok && (object->source != source.id || add_toggles(assembler, object, from, to));
    return ok;
}

static Source source_at(const Document *document, u32 position) {
    return position ? *(const Source *)table_at(document->sources, position - 1) : document_source(document, MAIN_ID);
}

static bool assemble(Assembler *assembler, SceneAsset *asset) {
    const Document *document = assembler->document;
    u32 count = table_count(document->sources) + 1;
    bool ok = ALLOCATE(assembler->first_meshes, count, assembler->error);
    for (u32 s = 0; ok && s < count; s++) {
        Source source = source_at(document, s);
        assembler->first_meshes[s] = u32(assembler->scene->meshes.count);
        asset->files_stamp += source.asset->files_stamp;
        ok = add_looks(assembler, source);
        for (u32 i = 0; ok && i < source.asset->scene->meshes.count; i++) ok = add_mesh(assembler, source, i);
    }
    TABLE_EACH(SceneObject, object, document->objects)
    ok = ok && (!object->instance_count || add_instances(assembler, object));
    for (u32 s = 0; ok && s < count; s++) {
        Source source = source_at(document, s);
        for (size_t i = 0; ok && i < source.asset->scene->variants.count; i++)
            ok = add_variant(assembler, source, &source.asset->scene->variants.at[i]);
    }
    if (!ok || !scene_asset_count(asset, assembler->error)) return false;
    for (u32 i = 0; i < asset->scene->materials.count; i++)
        asset->material_uses[i].is_gap = !document_material_source(document, i).asset;
    return true;
}

/* The main scene, less the arrays that an assembly fills and owns. */
static Scene emptied(const Scene *main) {
    Scene scene = *main, empty = {};
    scene.meshes = empty.meshes;
    scene.instances = empty.instances;
    scene.materials = empty.materials;
    scene.images = empty.images;
    scene.media = empty.media;
    scene.variants = empty.variants;
    scene.source_files = empty.source_files;
    return scene;
}

void assembly_free(Assembly *assembly, Scene *scene) {
    for (size_t i = 0; i < scene->meshes.count; i++) free(scene->meshes.at[i].parts.at);
    for (size_t i = 0; i < scene->variants.count; i++) {
        free(scene->variants.at[i].choices.at);
        free(scene->variants.at[i].toggled_instances.at);
        free(scene->variants.at[i].toggled_lights.at);
    }
    void *owned[] = {scene->meshes.at, scene->instances.at, scene->materials.at,    scene->images.at,
                     scene->media.at,  scene->variants.at,  scene->source_files.at, assembly->next_copies.at};
    for (size_t i = 0; i < COUNT_OF(owned); i++) free(owned[i]);
    scene_asset_release(assembly->main);
    table_release(assembly->sources);
    free(scene);
    free(assembly);
}

static SceneAsset *create_assembly(const Document *document, Error *error) {
    SceneAsset *main = asset_main(document->asset), *asset = NULL;
    Assembler assembler = {.document = document, .error = error};
    if (!ALLOCATE(assembler.scene, 1, error) || !ALLOCATE(assembler.assembly, 1, error) || !ALLOCATE(asset, 1, error)) {
        free(assembler.scene);
        free(assembler.assembly);
        return NULL;
    }
    *assembler.scene = emptied(main->scene);
    *assembler.assembly = (Assembly){.main = scene_asset_retain(main), .sources = table_retain(document->sources)};
    *asset = (SceneAsset){.references = 1,
                          .assembly = assembler.assembly,
                          .path = text_copy(main->path, error),
                          .scene = assembler.scene,
                          .bounds = main->bounds,
                          .fingerprint = main->fingerprint};
    bool ok = asset->path && assemble(&assembler, asset);
    free(assembler.first_meshes);
    ARRAY_FREE(&assembler.claims);
    if (!ok) scene_asset_release(asset);
    return ok ? asset : NULL;
}

static bool needs_assembly(const Document *document) {
    u32 models = 0;
    TABLE_EACH(SceneObject, object, document->objects) models += object->kind != OBJECT_GROUP;
    return models != 1 || !document_object(document, MAIN_ID) || table_count(document->sources) ||
           table_count(document->assignments);
}

bool draft_assemble(Draft *draft, Error *error) {
    Document *document = &draft->document;
    SceneAsset *old = document->asset;
    SceneAsset *asset =
        needs_assembly(document) ? create_assembly(document, error) : scene_asset_retain(asset_main(old));
    if (!asset) return false;
    document->asset = asset;
    if (document->scene_variant != NONE && document->scene_variant >= asset_main(old)->scene->variants.count)
        document->scene_variant = catalog_match(document, scene_variant_catalog(document),
                                                old->scene->variants.at[document->scene_variant].name, NONE);
    scene_asset_release(old);
    return true;
}
