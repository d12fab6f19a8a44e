#include "render/upload/coplanar/coplanar.h"

#include "base/parallel.h"
#include "render/upload/coplanar/separation.h"

/* A corner of a box moves by the square root of 3 times the height of its faces. */
static constexpr f32 CLEARANCE_HEIGHTS = 2;

static bool cut_mesh(void *context, size_t index, Error *error) {
    const Separation *separation = context;
    MeshWork *mesh = &separation->meshes[index];
    return !mesh->uses || patches_create(&mesh->patches, separation->placements[mesh->first_placement].mesh, error);
}

static void count_uses(Separation *separation) {
    for (u32 i = 0; i < separation->placement_count; i++) {
        const Placement *placement = &separation->placements[i];
        MeshWork *mesh = mesh_of(separation, i);
        f32 scale = area_scale(placement->to_world);
        f32 coarseness = overlap_margin(placement->mesh->bounds, placement->to_world, 0) / sqrt(scale);
        if (!mesh->uses++) mesh->first_placement = mesh->coarsest_placement = i;
        if (coarseness > mesh->coarseness) mesh->coarsest_placement = i;
        mesh->coarseness = max(mesh->coarseness, coarseness);
        mesh->area_scale = max(mesh->area_scale, scale);
    }
}

static void shift_instances(const Separation *separation, Contacts *contacts) {
    contacts_stack(contacts);
    for (size_t i = 0; i < contacts->count; i++) {
        const Contact *contact = &contacts->at[i];
        const Placement *placement = &separation->placements[contact->upper_placement];
        if (!placement->shift) continue;
        MeshWork *mesh = mesh_of(separation, contact->upper_placement);
        Transform to_object = transform_identity();
        transform_invert(placement->to_world, &to_object);
        vec3 shift = transform_vector(placement->to_world, *placement->shift);
        *placement->shift =
            transform_vector(to_object, offset_clearing(shift, contact->normal, contact->level->height));
        mesh->headroom = max(mesh->headroom, contact->level->height);
    }
}

static bool stack_patches(const Separation *separation, Contacts *contacts, Error *error) {
    for (size_t i = 0; i < contacts->count; i++) {
        Contact *contact = &contacts->at[i];
        MeshWork *mesh = mesh_of(separation, contact->lower_placement);
        if (contact->base) contact->step += mesh->headroom * contact->world_scale;
        PatchPair pair = {min(contact->upper_patch, contact->lower_patch),
                          max(contact->upper_patch, contact->lower_patch)};
        if (contact->upper_placement == contact->lower_placement && !ARRAY_PUSH(&mesh->overlapping, error, pair))
            return false;
    }
    contacts_stack(contacts);
    return true;
}

/* A face that shows through a blended one is lit as if the two were still one surface: its rays start beyond both. */
static bool clear_cover(const Separation *separation, const u32 placements[2], const u32 patches[2], u32 covered,
                        f32 gap, Error *error) {
    const SceneMaterial *cover =
        patch_material(separation->scene, &mesh_of(separation, placements[!covered])->patches, patches[!covered]);
    if (!cover || cover->alpha_mode != ALPHA_BLEND) return true;
    const Placement *placement = &separation->placements[placements[covered]];
    MeshLift *lift = &separation->lifts[placement->mesh_index];
    if (!lift->clearances && !ALLOCATE(lift->clearances, placement->mesh->parts.count, error)) return false;
    f32 *clearance =
        &lift->clearances[mesh_of(separation, placements[covered])->patches.patches.at[patches[covered]].part];
    *clearance = max(*clearance, CLEARANCE_HEIGHTS * gap);
    return true;
}

static bool set_clearances(const Separation *separation, const Contacts *contacts, Error *error) {
    for (size_t i = 0; i < contacts->count; i++) {
        const Contact *contact = &contacts->at[i];
        const u32 placements[] = {contact->lower_placement, contact->upper_placement},
                  patches[] = {contact->lower_patch, contact->upper_patch};
        f32 gap =
            contact->level->height / contact->world_scale + mesh_of(separation, contact->upper_placement)->headroom;
        if (!clear_cover(separation, placements, patches, 0, gap, error) ||
            (!contact->base && !clear_cover(separation, placements, patches, 1, gap, error)))
            return false;
    }
    return true;
}

static bool lift_mesh(void *context, size_t index, Error *error) {
    const Separation *separation = context;
    MeshWork *mesh = &separation->meshes[index];
    return !mesh->uses ||
           lift_create(&separation->lifts[index], &mesh->patches, mesh->overlapping.at, mesh->overlapping.count, error);
}

static bool separate(Separation *separation, u32 mesh_count, Error *error) {
    count_uses(separation);
    if (!parallel_try(mesh_count, cut_mesh, separation, error) || !find_contacts(separation, error)) return false;
    shift_instances(separation, &separation->findings[0].of_instances);
    return stack_patches(separation, &separation->findings[0].of_patches, error) &&
           set_clearances(separation, &separation->findings[0].of_patches, error) &&
           set_clearances(separation, &separation->findings[0].of_instances, error) &&
           parallel_try(mesh_count, lift_mesh, separation, error);
}

bool coplanar_separate(const Scene *scene, const Placement *placements, u32 placement_count, MeshLift *lifts,
                       u32 mesh_count, Error *error) {
    if (!placement_count) return true;
    Separation separation = {
        .scene = scene, .placements = placements, .placement_count = placement_count, .lifts = lifts};
    bool ok = ALLOCATE(separation.meshes, mesh_count, error) && ALLOCATE(separation.bounds, placement_count, error) &&
              ALLOCATE(separation.levels, placement_count, error) && separate(&separation, mesh_count, error);
    for (u32 i = 0; separation.meshes && i < mesh_count; i++) {
        patches_free(&separation.meshes[i].patches);
        ARRAY_FREE(&separation.meshes[i].overlapping);
    }
    for (u32 i = 0; i < TASK_COUNT; i++) {
        ARRAY_FREE(&separation.findings[i].of_patches);
        ARRAY_FREE(&separation.findings[i].of_instances);
    }
    free(separation.meshes);
    free(separation.tree);
    free(separation.bounds);
    free(separation.levels);
    return ok;
}
