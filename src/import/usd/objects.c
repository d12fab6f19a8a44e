/* Objects of one piece that have the same material in every variant are instances of one mesh. */
#include "base/hash.h"
#include "import/usd/usd.h"

typedef struct {
    u32 object; /* the first that uses it */
    Mesh mesh;
    RigDeformer deformer;
} Build;

typedef struct {
    Usd *usd;
    ARRAY(Build) builds;
} Placing;

static Piece *piece_of(const Usd *usd, const Object *object) {
    return &usd->geometries.at[object->geometry].pieces.at[object->piece];
}

/* Its own, or that of the first variant that shows it. */
static u32 first_material(const Usd *usd, u32 object) {
    u32 material = usd->objects.at[object].material;
    for (size_t v = 0; material == NONE && v < usd->variants.count; v++)
        material = variant_material(&usd->variants.at[v], object);
    return material;
}

static bool add_choices(Usd *usd, u32 object, u32 mesh, Error *error) {
    for (const Variant *variant = usd->variants.at; variant < usd->variants.at + usd->variants.count; variant++) {
        u32 material = variant_material(variant, object);
        if (material != NONE && material != first_material(usd, object) &&
            !ARRAY_PUSH(&usd->scene->variants.at[variant->index].choices, error, (VariantChoice){mesh, 0, material}))
            return false;
    }
    return true;
}

static bool find_mesh(Placing *placing, u32 index, u32 *mesh, Error *error) {
    Usd *usd = placing->usd;
    const Object *object = &usd->objects.at[index];
    u32 first = first_material(usd, index);
    uint64_t hash = hash_number(hash_number(hash_number(0, object->geometry), object->piece), first);
    for (size_t v = 0; v < usd->variants.count; v++) {
        u32 material = variant_material(&usd->variants.at[v], index);
        hash = hash_number(hash, material == NONE ? first : material);
    }
    *mesh = usd_find(usd, 'b', hash);
    if (*mesh != NONE) return true;
    *mesh = u32(placing->builds.count);
    piece_of(usd, object)->use_count++;
    return ARRAY_PUSH(&placing->builds, error, (Build){.object = index}) &&
           usd_remember(usd, 'b', hash, *mesh, error) && add_choices(usd, index, *mesh, error);
}

static bool add_instance(Placing *placing, u32 index, Error *error) {
    Usd *usd = placing->usd;
    const Object *object = &usd->objects.at[index];
    bool skinned = usd->geometries.at[object->geometry].deformation.skin.joints.count > 0;
    u32 mesh;
    if (!find_mesh(placing, index, &mesh, error) ||
        !scene_add_instance(usd->scene, object->path, mesh, skinned ? transform_identity() : object->frame.to_world,
                            error) ||
        (!skinned && !usd_attach(usd, ATTACHED_INSTANCE, index, &object->frame, error)))
        return false;
    bool hidden = usd->scene->instances.at[index].hidden = object->material == NONE;
    for (const Variant *variant = usd->variants.at; variant < usd->variants.at + usd->variants.count; variant++)
        if (variant->index != NONE && hidden != (variant_material(variant, index) == NONE) &&
            !ARRAY_PUSH(&usd->scene->variants.at[variant->index].toggled_instances, error, index))
            return false;
    return true;
}

static bool build_deformer(Importer *importer, const Deformation *deformation, const Indices *sources, Build *build,
                           Error *error) {
    const RigDeformer *skin = &deformation->skin;
    RigDeformer *deformer = &build->deformer;
    size_t count = sources->count, width = skin->influence_count;
    deformer->node = skin->node;
    deformer->source_count = u32(count);
    deformer->influence_count = skin->influence_count;
    for (size_t i = 0; i < skin->joints.count; i++)
        if (!ARRAY_PUSH(&deformer->joints, error, skin->joints.at[i])) return false;
    if (!ALLOCATE(deformer->influences, count * width, error) ||
        (deformation->dual_quaternions && !ALLOCATE(deformer->dual_quaternion_shares, count, error)))
        return false;
    for (size_t i = 0; i < count * width; i++)
        deformer->influences[i] = skin->influences[sources->at[i / width] * width + i % width];
    for (size_t i = 0; deformation->dual_quaternions && i < count; i++) deformer->dual_quaternion_shares[i] = 1;
    for (size_t i = 0; i < deformation->offsets.count; i++)
        if (!polygons_add_morph_target(importer, &build->mesh, sources, deformation->offsets.at[i], deformer, error))
            return false;
    return true;
}

/* Tangents are made for each material that the mesh can take. */
static bool build_mesh(void *context, size_t index, Error *error) {
    const Placing *placing = context;
    const Usd *usd = placing->usd;
    Build *build = &placing->builds.at[index];
    const Object *object = &usd->objects.at[build->object];
    const Deformation *deformation = &usd->geometries.at[object->geometry].deformation;
    Piece *piece = piece_of(usd, object);
    Indices *copies = deformation->skin.node ? &build->deformer.origins : NULL;
    if (piece->use_count == 1) {
        build->mesh = piece->mesh;
        piece->mesh = (Mesh){};
    } else if (!importer_spend(usd->importer, BUDGET_TRIANGLES, piece->mesh.triangle_count, error) ||
               !mesh_copy(&piece->mesh, &build->mesh, error)) {
        return false;
    }
    u32 *material = &build->mesh.parts.at[0].material, first = *material = first_material(usd, build->object);
    if (!polygons_finish_mesh(usd->importer, object->path, &build->mesh, copies, error)) return false;
    for (size_t v = 0; v < usd->variants.count && !build->mesh.tangents; v++) {
        *material = variant_material(&usd->variants.at[v], build->object);
        if (*material != NONE && !mesh_make_tangents(&build->mesh, usd->scene->materials.at, copies, error))
            return false;
    }
    *material = first;
    return !copies || build_deformer(usd->importer, deformation, &piece->sources, build, error);
}

static void free_build(Build *build) {
    mesh_free(&build->mesh);
    rig_deformer_free(&build->deformer);
}

bool usd_place_objects(Usd *usd, Error *error) {
    Placing placing = {.usd = usd};
    bool ok = true;
    for (u32 i = 0; ok && i < usd->objects.count; i++) ok = add_instance(&placing, i, error);
    ok = ok && importer_parallel(usd->importer, 0.8f, 1, placing.builds.count, build_mesh, &placing, error);
    for (u32 i = 0; ok && i < placing.builds.count; i++) {
        Build *build = &placing.builds.at[i];
        ok = scene_add_mesh(usd->scene, path_name(usd->objects.at[build->object].path), &build->mesh, error) &&
             rig_take_deformer(usd->scene->rig, &build->deformer, i, error);
    }
    ARRAY_FREE_EACH(&placing.builds, free_build);
    return ok;
}
