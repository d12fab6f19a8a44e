/* Each glTF mesh becomes one Mesh, with a part for each primitive. */
#include "import/gltf/primitive.h"

#include <stdio.h>

static const struct {
    const char *name;
    unsigned flag;
    u32 least_width, width;
} attributes[] = {{"POSITION", 0, 3, 3},          {"NORMAL", MESH_NORMALS, 3, 3}, {"TANGENT", MESH_TANGENTS, 4, 4},
                  {"TEXCOORD_0", MESH_UV0, 2, 2}, {"TEXCOORD_1", MESH_UV1, 2, 2}, {"COLOR_0", MESH_COLORS, 3, 4}};

static const json_t *primitives_of(const Gltf *gltf, u32 mesh) {
    return json_object_get(gltf_element(gltf, "meshes", mesh), "primitives");
}

static bool append_primitive(const Gltf *gltf, const Primitive *primitive, Mesh *mesh, Error *error) {
    MeshPart part = {.first_triangle = mesh->triangle_count, .triangle_count = primitive->triangle_count};
    if (!gltf_index(gltf, primitive->object, "material", "materials", &part.material, error)) return false;
    if (part.material == NONE) part.material = gltf->default_material;
    void *arrays[] = {mesh->positions, mesh->normals, mesh->tangents, mesh->uvs[0], mesh->uvs[1], mesh->colors};
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        bool flat = !json_object_get(primitive->attributes, "NORMAL"); /* then glTF ignores the tangents */
        if (!arrays[i] || (flat && attributes[i].flag == MESH_TANGENTS)) continue;
        f32 *result = (f32 *)arrays[i] + (size_t)primitive->first_vertex * attributes[i].width;
        for (size_t c = 0; attributes[i].flag == MESH_COLORS && c < 4 * (size_t)primitive->vertex_count; c++)
            result[c] = 1;
        if (!primitive_read(gltf, primitive, primitive->attributes, attributes[i].name, attributes[i].least_width,
                            attributes[i].width, result, error))
            return false;
    }
    for (size_t i = 0; i < 3 * (size_t)part.triangle_count; i++)
        mesh->triangles[part.first_triangle + i / 3][i % 3] = primitive->first_vertex + primitive->corners[i];
    mesh->triangle_count += part.triangle_count;
    return ARRAY_PUSH(&mesh->parts, error, part);
}

static bool join_primitives(const Gltf *gltf, Primitive *primitives, size_t count, GltfBuild *build, Error *error) {
    u32 vertex_count = 0, triangle_count = 0;
    unsigned flags = 0;
    for (size_t i = 0; i < count; i++) {
        primitives[i].first_vertex = vertex_count;
        vertex_count += primitives[i].vertex_count;
        triangle_count += primitives[i].triangle_count;
        for (size_t a = 0; primitives[i].triangle_count && a < COUNT_OF(attributes); a++)
            if (json_object_get(primitives[i].attributes, attributes[a].name)) flags |= attributes[a].flag;
    }
    if (!mesh_create(&build->mesh, vertex_count, triangle_count, flags, NONE, error)) return false;
    build->mesh.parts.count = build->mesh.triangle_count = 0;
    for (u32 i = 0; i < count; i++)
        if (primitives[i].triangle_count &&
            !(append_primitive(gltf, &primitives[i], &build->mesh, error) && ARRAY_PUSH(&build->primitives, error, i)))
            return FAIL_WITHIN(error, "primitives[%u]", i);
    left_handed_mesh(&build->mesh);
    return true;
}

static const json_t *mappings_of(const json_t *primitive) {
    return json_object_get(gltf_extension(primitive, "KHR_materials_variants"), "mappings");
}

/* Replaces a primitive's material with the first that needs tangents, of itself and those of its variants. */
static bool choose_tangent_material(const Gltf *gltf, const json_t *primitive, const char *place, u32 *chosen,
                                    Error *error) {
    const SceneMaterial *materials = gltf->scene->materials.at;
    for (size_t i = 0; i < json_array_size(mappings_of(primitive)); i++) {
        u32 other;
        if (!gltf_required_index(gltf, json_array_get(mappings_of(primitive), i), "material", "materials", &other,
                                 error))
            return FAIL_WITHIN(error, "KHR_materials_variants");
        u32 set = tangent_uv_set(&materials[*chosen]), other_set = tangent_uv_set(&materials[other]);
        if (set == NONE)
            *chosen = other;
        else if (other_set != NONE && other_set != set)
            importer_warn(gltf->importer,
                          "%s: Its tangents follow TEXCOORD_%u, also where a variant's normal map "
                          "uses TEXCOORD_%u.",
                          place, set, other_set);
    }
    return true;
}

static bool make_tangents(const Gltf *gltf, GltfBuild *build, const char *place, Error *error) {
    Mesh *mesh = &build->mesh;
    MeshPart *shown = mesh->parts.at, *chosen = memory_copy(shown, mesh->parts.count, sizeof *shown, error);
    bool ok = chosen != NULL;
    for (size_t i = 0; ok && i < mesh->parts.count; i++)
        ok = choose_tangent_material(gltf, json_array_get(primitives_of(gltf, build->source), build->primitives.at[i]),
                                     place, &chosen[i].material, error);
    mesh->parts.at = chosen;
    ok = ok && mesh_make_tangents(mesh, gltf->scene->materials.at, &build->deformer.origins, error);
    mesh->parts.at = shown;
    free(chosen);
    return ok;
}

static bool build_mesh(void *context, size_t index, Error *error) {
    Gltf *gltf = context;
    GltfBuild *build = &gltf->builds.at[index];
    const json_t *objects = primitives_of(gltf, build->source);
    size_t count = json_array_size(objects);
    char place[600];
    snprintf(place, sizeof place, "%s: meshes[%u]", gltf->importer->path, build->source);
    Primitive *primitives = NULL;
    bool ok = ALLOCATE(primitives, count, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = primitive_open(gltf, json_array_get(objects, i), &primitives[i], error) ||
             FAIL_WITHIN(error, "primitives[%zu]", i);
    ok = ok && join_primitives(gltf, primitives, count, build, error) &&
         gltf_read_deformer(gltf, primitives, count, build, error);
    for (size_t i = 0; primitives && i < count; i++) primitive_close(&primitives[i]);
    free(primitives);
    ok = ok && importer_check_mesh(gltf->importer, &build->mesh, place, error) &&
         make_tangents(gltf, build, place, error);
    return ok || FAIL_WITHIN(error, "meshes[%u]", build->source);
}

static bool add_build(Gltf *gltf, u32 mesh, u32 node, Error *error) {
    const json_t *primitives = primitives_of(gltf, mesh);
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const json_t *primitive = json_array_get(primitives, i);
        if (!primitive_spend(gltf, primitive, error)) return FAIL_WITHIN(error, "meshes[%u]: primitives[%zu]", mesh, i);
        if (!json_is_number(json_object_get(primitive, "material")) && !gltf_add_default_material(gltf, error))
            return false;
    }
    return ARRAY_PUSH(&gltf->builds, error, (GltfBuild){.source = mesh, .node = node, .scene_mesh = NONE});
}

/* `shared` holds, for each of the file's meshes, the build that its plain nodes share, plus 1. */
static bool plan_builds(Gltf *gltf, u32 *shared, Error *error) {
    for (u32 i = 0; i < gltf->nodes.count; i++) {
        const json_t *object = gltf_element(gltf, "nodes", i);
        GltfNode *node = &gltf->nodes.at[i];
        u32 mesh;
        if (!gltf_index(gltf, object, "mesh", "meshes", &mesh, error)) return false;
        if (mesh == NONE || !node->visible) continue;
        bool plain = !node->morphs && !json_object_get(object, "skin") && !json_object_get(object, "weights");
        if (!(plain && shared[mesh]) && !add_build(gltf, mesh, i, error)) return false;
        if (plain && !shared[mesh]) shared[mesh] = u32(gltf->builds.count);
        node->mesh_build = plain ? shared[mesh] - 1 : u32(gltf->builds.count - 1);
    }
    return true;
}

static bool read_variant_choices(Gltf *gltf, const json_t *primitive, u32 mesh, u32 part, Error *error) {
    const json_t *mappings = mappings_of(primitive);
    const json_t *variants = json_object_get(gltf_extension(gltf->root, "KHR_materials_variants"), "variants");
    for (size_t m = 0; m < json_array_size(mappings); m++) {
        const json_t *mapping = json_array_get(mappings, m), *names = json_object_get(mapping, "variants");
        u32 material, variant;
        if (!gltf_required_index(gltf, mapping, "material", "materials", &material, error)) return false;
        for (size_t v = 0; v < json_array_size(names); v++)
            if (!gltf_index_into(json_array_get(names, v), "variants", variants, &variant, error) ||
                !ARRAY_PUSH(&gltf->scene->variants.at[variant].choices, error, (VariantChoice){mesh, part, material}))
                return false;
    }
    return true;
}

static bool add_to_scene(Gltf *gltf, GltfBuild *build, Error *error) {
    Scene *scene = gltf->scene;
    const json_t *primitives = primitives_of(gltf, build->source);
    if (build->primitives.count < json_array_size(primitives))
        importer_warn(gltf->importer, "%s: meshes[%u]: Points, lines and empty primitives are left out.",
                      gltf->importer->path, build->source);
    if (!build->mesh.triangle_count) return true;
    build->scene_mesh = u32(scene->meshes.count);
    if (!scene_add_mesh(scene, gltf_text(gltf_element(gltf, "meshes", build->source), "name"), &build->mesh, error))
        return false;
    for (u32 part = 0; part < build->primitives.count; part++)
        if (!read_variant_choices(gltf, json_array_get(primitives, build->primitives.at[part]), build->scene_mesh, part,
                                  error))
            return FAIL_WITHIN(error, "meshes[%u]: KHR_materials_variants", build->source);
    return rig_take_deformer(scene->rig, &build->deformer, build->scene_mesh, error);
}

static bool name_variants(Gltf *gltf, Error *error) {
    const json_t *variants = json_object_get(gltf_extension(gltf->root, "KHR_materials_variants"), "variants");
    for (size_t i = 0; i < json_array_size(variants); i++) {
        if (!ARRAY_PUSH(&gltf->scene->variants, error, (SceneVariant){})) return false;
        gltf->scene->variants.at[i].name = text_copy(gltf_text(json_array_get(variants, i), "name"), error);
        if (!gltf->scene->variants.at[i].name) return false;
    }
    return true;
}

bool gltf_read_meshes(Gltf *gltf, Error *error) {
    u32 *shared = NULL;
    bool ok = ALLOCATE(shared, json_array_size(gltf_list(gltf, "meshes")), error) && plan_builds(gltf, shared, error) &&
              name_variants(gltf, error) &&
              importer_parallel(gltf->importer, 0.15f, 0.5f, gltf->builds.count, build_mesh, gltf, error);
    free(shared);
    for (size_t i = 0; ok && i < gltf->builds.count; i++) ok = add_to_scene(gltf, &gltf->builds.at[i], error);
    return ok;
}
