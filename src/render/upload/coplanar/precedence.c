/* Which of two coplanar faces lies on top. */
#include "render/upload/coplanar/separation.h"

enum {
    /* Areas within about 2% of each other count as equal. */
    SIZE_CLASSES_AN_OCTAVE = 32,
    SIZE_CLASS_BITS = 15,
};

f32 area_scale(Transform m) {
    vec3 x = transform_vector(m, vec3(1, 0, 0)), y = transform_vector(m, vec3(0, 1, 0)),
         z = transform_vector(m, vec3(0, 0, 1));
    return max(length(cross(x, y)), max(length(cross(y, z)), length(cross(z, x))));
}

/* Higher for a smaller area. */
static u32 smallness(f32 area) {
    f32 middle = 1 << (SIZE_CLASS_BITS - 1);
    return area > 0 ? (u32)clamp(middle + 0.5f - SIZE_CLASSES_AN_OCTAVE * log2f(area), 0.0f, 2 * middle - 1) : 0;
}

const SceneMaterial *patch_material(const Scene *scene, const Patches *patches, u32 patch) {
    u32 material = patches->mesh->parts.at[patches->patches.at[patch].part].material;
    return material < scene->materials.count ? &scene->materials.at[material] : NULL;
}

static Rank patch_rank(const MeshWork *mesh, u32 index, const SceneMaterial *material) {
    const Patch *patch = &mesh->patches.patches.at[index];
    u32 precedence = material && material->alpha_mode != ALPHA_OPAQUE;
    precedence = precedence << SIZE_CLASS_BITS | smallness(mesh->patches.part_areas[patch->part] * mesh->area_scale);
    precedence = precedence << SIZE_CLASS_BITS | smallness(patch->area * mesh->area_scale);
    return (Rank){{precedence, mesh->first_placement, index}};
}

/* Two faces of one glass in one place are one surface, which a ray must cross only once. Only solids that touch are
 * really two. */
static bool is_one_surface(const SceneMaterial *a, const SceneMaterial *b, bool same_front) {
    return a && a == b && a->transmission + a->diffuse_transmission > 0 && (same_front || a->thickness == 0);
}

bool note_overlap(void *context, const Overlap *overlap, Error *error) {
    const Pairing *pairing = context;
    Separation *separation = pairing->separation;
    MeshWork *meshes[2];
    const SceneMaterial *materials[2];
    u32 patches[2];
    Rank ranks[2];
    for (u32 i = 0; i < 2; i++) {
        meshes[i] = mesh_of(separation, pairing->placements[i]);
        patches[i] = triangle_patch(&meshes[i]->patches, overlap->triangles[i]);
        materials[i] = patch_material(separation->scene, &meshes[i]->patches, patches[i]);
        ranks[i] = patch_rank(meshes[i], patches[i], materials[i]);
    }
    bool same_front = dot(overlap->normals[0], overlap->normals[1]) > 0;
    if (is_one_surface(materials[0], materials[1], same_front)) return true;
    bool shifts = same_front && rank_compare(&ranks[0], &ranks[1]) == 0;
    for (u32 i = 0; shifts && i < 2; i++) {
        u32 placement = pairing->placements[i];
        ranks[i] = (Rank){{smallness(area_scale(separation->placements[placement].to_world)), placement}};
    }
    u32 upper = rank_compare(&ranks[1], &ranks[0]) > 0, lower = !upper;
    Contact contact = {overlap->normals[upper],
                       ranks[upper],
                       pairing->placements[upper],
                       pairing->placements[lower],
                       patches[upper],
                       patches[lower],
                       .base_scale = 1,
                       .world_scale = 1,
                       .step = overlap->step};
    if (shifts) {
        contact.level = &separation->levels[contact.upper_placement];
        contact.base = &separation->levels[contact.lower_placement];
        return contacts_add(&pairing->findings->of_instances, contact, error);
    }
    atomic_store_explicit(&meshes[upper]->patches.lifted[overlap->triangles[upper]], true, memory_order_relaxed);
    contact.level = &meshes[upper]->patches.patches.at[patches[upper]].level;
    contact.base = same_front ? &meshes[lower]->patches.patches.at[patches[lower]].level : NULL;
    contact.world_scale = 1 / overlap->stretches[upper];
    contact.base_scale = overlap->stretches[lower] * contact.world_scale;
    contact.step *= contact.world_scale;
    return contacts_add(&pairing->findings->of_patches, contact, error);
}
