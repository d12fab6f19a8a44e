#include "project/traits.h"

#include "project/materials.h"
#include "project/objects.h"

u32 entity_count(const Scene *scene, EntityKind kind) {
    return u32(kind == ENTITY_MATERIAL   ? scene->materials.count
               : kind == ENTITY_INSTANCE ? scene->instances.count
                                         : scene->lights.count);
}

const char *entity_name(const Scene *scene, EntityKind kind, u32 index) {
    return kind == ENTITY_MATERIAL   ? scene->materials.at[index].name
           : kind == ENTITY_INSTANCE ? scene->instances.at[index].name
                                     : scene->lights.at[index].name;
}

uint64_t name_hash(const char *name) {
    bool is_ascii = true;
    for (const char *letter = name; letter && *letter; letter++) is_ascii &= (unsigned char)*letter < 128;
    json_t *written = is_ascii ? NULL : json_text(name);
    uint64_t hash = hash_text(0, written ? json_string_value(written) : name);
    json_decref(written);
    return hash;
}

uint64_t lasting_name_hash(const char *name) {
    static const char *const stems[] = {"Material ", "sphere "};
    for (size_t i = 0; name && i < COUNT_OF(stems); i++) {
        if (strncmp(name, stems[i], strlen(stems[i])) != 0) continue;
        const char *number = name + strlen(stems[i]);
        if (*number && !number[strspn(number, "0123456789")]) return name_hash("");
    }
    return name_hash(name);
}

static uint64_t hash_floats(uint64_t hash, const f32 *values, size_t count) {
    for (size_t i = 0; i < count; i++) hash = hash_number(hash, floatBitsToUint(values[i] + 0.0f)); /* -0 is 0 */
    return hash;
}

/* Only the values that are not `usual` count, in any order, so that a new row in the table changes no hash. */
static uint64_t hash_fields(const Field *fields, const char *owner, const char *usual) {
    uint64_t sum = 0;
    for (const Field *field = fields; field->key; field++) {
        if (field->type == FIELD_GROUP)
            sum += hash_fields(field->members, owner + field->offset, usual + field->offset);
        if (!field->count || !field_differs(field, owner, usual)) continue;
        uint64_t hash = hash_text(0, field->key);
        for (u32 i = 0; i < field->count; i++) hash = hash_floats(hash, &(f32){(f32)field_get(field, owner, i)}, 1);
        sum += hash;
    }
    return sum;
}

static uint64_t material_look(const Scene *scene, u32 index) {
    const SceneMaterial *material = &scene->materials.at[index], usual = material_default();
    uint64_t hash = hash_fields(material_fields, (const char *)material, (const char *)&usual);
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        if (material->textures[slot].image == NONE) continue;
        const SceneImage *image = &scene->images.at[material->textures[slot].image];
        hash = hash_text(hash_text(hash, slot_choices[slot].name), image->embedded ? "" : path_name(image->path));
    }
    return hash;
}

/* Whatever the order of its triangles. Whoever has the viewport may be posing a mesh that deforms. */
static uint64_t part_shape(const Mesh *mesh, MeshPart part) {
    uint64_t sum = hash_number(0, part.triangle_count);
    for (u32 t = part.first_triangle; !mesh->deforms && t < part.first_triangle + part.triangle_count; t++)
        for (int corner = 0; corner < 3; corner++)
            sum += hash_floats(0, mesh->positions[mesh->triangles[t][corner]], 3);
    return sum;
}

static uint64_t instance_place(const SceneInstance *instance) {
    return hash_floats(0, (const f32 *)&instance->to_world, sizeof instance->to_world / sizeof(f32));
}

static void describe_instances(const Scene *scene, const uint64_t *looks, Traits *meshes, Traits *traits) {
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const Mesh *mesh = &scene->meshes.at[i];
        meshes[i].of[TRAIT_RELATED_NAMES] = name_hash(mesh->name);
        for (size_t p = 0; p < mesh->parts.count; p++) {
            const MeshPart *part = &mesh->parts.at[p];
            meshes[i].of[TRAIT_SHAPE] += part_shape(mesh, *part);
            meshes[i].of[TRAIT_LOOK] +=
                hash_number(looks[part->material], lasting_name_hash(scene->materials.at[part->material].name));
        }
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        traits[i] = meshes[scene->instances.at[i].mesh];
        traits[i].of[TRAIT_PLACE] = instance_place(&scene->instances.at[i]);
    }
}

static void describe_materials(const Scene *scene, const uint64_t *looks, Traits *meshes, Traits *traits) {
    for (size_t i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.at[i];
        Traits *users = &meshes[instance->mesh];
        users->of[TRAIT_PLACE] += instance_place(instance);
        users->of[TRAIT_RELATED_NAMES] += hash_number(0, name_hash(instance->name)) - hash_number(0, name_hash(""));
    }
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const Mesh *mesh = &scene->meshes.at[i];
        for (size_t p = 0; p < mesh->parts.count; p++) {
            const MeshPart *part = &mesh->parts.at[p];
            meshes[i].of[TRAIT_SHAPE] = part_shape(mesh, *part);
            for (int trait = 0; trait < TRAIT_COUNT; trait++) traits[part->material].of[trait] += meshes[i].of[trait];
        }
    }
    for (size_t i = 0; i < scene->materials.count; i++) traits[i].of[TRAIT_LOOK] = looks[i];
}

static Traits describe_light(SceneLight light) {
    Traits traits = {.of = {[TRAIT_SHAPE] = light.type,
                            [TRAIT_PLACE] = hash_floats(hash_floats(0, light.position, 3), light.direction, 3)}};
    vec3_store(light.position, vec3(0));
    vec3_store(light.direction, vec3(0));
    traits.of[TRAIT_LOOK] = hash_fields(light_fields, (const char *)&light, (const char *)&(SceneLight){});
    return traits;
}

Traits *traits_find(const Scene *scene, EntityKind kind, Error *error) {
    Traits *traits = NULL, *meshes = NULL;
    uint64_t *looks = NULL;
    if (ALLOCATE(looks, scene->materials.count, error) && ALLOCATE(meshes, scene->meshes.count, error) &&
        ALLOCATE(traits, entity_count(scene, kind), error)) {
        for (u32 i = 0; i < scene->materials.count; i++) looks[i] = material_look(scene, i);
        for (u32 i = 0; kind == ENTITY_LIGHT && i < scene->lights.count; i++)
            traits[i] = describe_light(scene->lights.at[i]);
        if (kind == ENTITY_MATERIAL) describe_materials(scene, looks, meshes, traits);
        if (kind == ENTITY_INSTANCE) describe_instances(scene, looks, meshes, traits);
    }
    free(looks);
    free(meshes);
    return traits;
}
