/* In pbrt, emission, media and alpha belong to a shape; here they belong to a material. So a material is copied for
 * each combination of them that it is used with. */
#include "import/pbrt/pbrt.h"

#include <stdio.h>

Recipe recipe_empty(void) {
    Recipe recipe = {};
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) recipe.textures[slot] = NONE;
    return recipe;
}

bool pbrt_add_material(Pbrt *pbrt, const char *name, SceneMaterial material, Recipe recipe, Error *error) {
    char number[40], source_id[40];
    snprintf(number, sizeof number, "Material %zu", pbrt->recipes.count);
    snprintf(source_id, sizeof source_id, "pbrt:material/%zu", pbrt->recipes.count);
    material.name = name ? (char *)name : number;
    material.source_id = source_id;
    return importer_spend(pbrt->importer, BUDGET_MATERIALS, 1, error) &&
           scene_add_material(pbrt->scene, material, error) && ARRAY_PUSH(&pbrt->recipes, error, recipe);
}

static bool copy_material(Pbrt *pbrt, Surface surface, Error *error) {
    SceneMaterial material = material_default();
    Recipe recipe = recipe_empty();
    char name[200] = "Default";
    if (surface.material == NONE) {
        material.specular = 0;
        vec3_store(material.base_color, vec3(0.5f));
    } else {
        material = pbrt->scene->materials.at[surface.material];
        recipe = pbrt->recipes.at[surface.material];
    }
    for (int i = 0; material.kind == MATERIAL_MIX && i < 2; i++) {
        Surface part = surface;
        part.material = material.mix_materials[i];
        if (!pbrt_surface_material(pbrt, part, &material.mix_materials[i], error)) return false;
    }
    material.inside_medium = surface.inside;
    material.outside_medium = surface.outside;
    material.double_sided = surface.two_sided;
    vec3_store(material.emissive, surface.radiance);
    recipe.textures[SLOT_EMISSIVE] = surface.emission_image;
    const TextureNode *alpha = surface.alpha == NONE ? NULL : &pbrt->textures.nodes.at[surface.alpha];
    material.invisible = surface.emits && alpha && alpha->kind == NODE_CONSTANT && alpha->value.x == 0;
    recipe.textures[SLOT_ALPHA] = material.invisible ? NONE : surface.alpha;
    snprintf(name, sizeof name, "%.150s (%s %zu)", material.name ? material.name : "Default",
             surface.emits ? "light" : "copy", pbrt->recipes.count);
    return pbrt_add_material(pbrt, name, material, recipe, error);
}

bool pbrt_surface_material(Pbrt *pbrt, Surface surface, u32 *material, Error *error) {
    if (surface.inside == surface.outside)
        surface.inside = surface.outside = NONE; /* no boundary: a ray keeps its medium */
    *material = surface.material;
    if (*material != NONE && !surface.emits && surface.alpha == NONE && surface.inside == surface.outside) return true;
    char key[200];
    snprintf(key, sizeof key, "%u %u %u %u %u %a %a %a %d %d", surface.material, surface.inside, surface.outside,
             surface.alpha, surface.emission_image, surface.radiance.x, surface.radiance.y, surface.radiance.z,
             surface.two_sided, surface.emits);
    u32 known = names_find(&pbrt->surfaces, key);
    if (known == NONE && !copy_material(pbrt, surface, error)) return false;
    *material = known == NONE ? u32(pbrt->recipes.count - 1) : known;
    return names_set(&pbrt->surfaces, key, *material, error);
}

bool pbrt_material_needs_uvs(const Pbrt *pbrt, u32 material) {
    const SceneMaterial *own = &pbrt->scene->materials.at[material];
    bool needs = tangent_uv_set(own) != NONE;
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        u32 texture = pbrt->recipes.at[material].textures[slot];
        needs |= texture != NONE && pbrt->textures.nodes.at[texture].kind != NODE_CONSTANT;
    }
    return needs || (own->kind == MATERIAL_MIX && (pbrt_material_needs_uvs(pbrt, own->mix_materials[0]) ||
                                                   pbrt_material_needs_uvs(pbrt, own->mix_materials[1])));
}

static void set_factor(SceneMaterial *material, u32 slot, vec3 factor) {
    vec3 unit = clamp(factor, 0.0f, 1.0f);
    switch (slot) {
    case SLOT_BASE_COLOR: vec3_store(material->base_color, unit); break;
    case SLOT_DIFFUSE_TRANSMISSION_COLOR: vec3_store(material->diffuse_transmission_color, unit); break;
    case SLOT_ROUGHNESS: material->roughness = unit.x; break;
    case SLOT_CLEARCOAT_ROUGHNESS: material->clearcoat_roughness = unit.x; break;
    case SLOT_MIX: material->mix_amount = unit.x; break;
    case SLOT_BUMP: material->bump_scale = clamp(factor.x, -FAR, FAR); break;
    case SLOT_ALPHA:
        material->base_color[3] = unit.x;
        material->alpha_mode = ALPHA_BLEND;
        break;
    default: break;
    }
}

/* pbrt states what is reflected and what is transmitted; glTF's model splits the light, and then tints each share. */
static bool split_diffuse(Pbrt *pbrt, SceneMaterial *material, Place place, Error *error) {
    vec3 reflected = vec3_load(material->base_color), transmitted = vec3_load(material->diffuse_transmission_color);
    ImageRange front, back;
    if (!texture_measure(pbrt->importer, &pbrt->textures, material->textures[SLOT_BASE_COLOR], &front, error) ||
        !texture_measure(pbrt->importer, &pbrt->textures, material->textures[SLOT_DIFFUSE_TRANSMISSION_COLOR], &back,
                         error))
        return false;
    f32 through = max_component(transmitted) * back.peak, total = max_component(reflected) * front.peak + through;
    if (total > 1.01f)
        pbrt_warn(pbrt, place, "A \"reflectance\" and a \"transmittance\" that add up to more than 1 are clipped.");
    f32 share = ratio(through, total);
    material->diffuse_transmission = share;
    vec3_store(material->base_color, reflected * ratio(1, 1 - share));
    vec3_store(material->diffuse_transmission_color, transmitted * ratio(1, share));
    return true;
}

static bool bind_slot(Pbrt *pbrt, SceneMaterial *material, u32 texture, u32 slot, bool must_bake, Error *error) {
    Place place = pbrt->textures.nodes.at[texture].place;
    char name[600];
    snprintf(name, sizeof name, "%s:%u: baked texture", place.file ? path_name(place.file) : "", place.line);
    FoldedTexture folded;
    if (!texture_fold_within(pbrt->importer, &pbrt->textures, (FoldRequest){texture, slot, name, must_bake},
                             slot == SLOT_BUMP ? FAR : 1, &folded, error))
        return pbrt_fail_at(place, error);
    if (folded.approximate)
        pbrt_warn(pbrt, place, "A texture whose parts have different mappings is baked for u and v from 0 to 1.");
    material->textures[slot] = folded.binding;
    set_factor(material, slot, folded.factor);
    return true;
}

static bool settle_alpha(Pbrt *pbrt, SceneMaterial *material, const Recipe *recipe, Error *error) {
    bool must_bake;
    return texture_settle_alpha(pbrt->importer, &pbrt->textures, material, &must_bake, error) &&
           (!must_bake || bind_slot(pbrt, material, recipe->textures[SLOT_BASE_COLOR], SLOT_BASE_COLOR, true, error));
}

static bool bind_material(Pbrt *pbrt, SceneMaterial *material, const Recipe *recipe, Error *error) {
    for (u32 slot = 0; slot < SLOT_COUNT; slot++)
        if (recipe->textures[slot] != NONE && !bind_slot(pbrt, material, recipe->textures[slot], slot, false, error))
            return false;
    return (recipe->textures[SLOT_ALPHA] == NONE || settle_alpha(pbrt, material, recipe, error)) &&
           (recipe->textures[SLOT_DIFFUSE_TRANSMISSION_COLOR] == NONE ||
            split_diffuse(pbrt, material, recipe->place, error));
}

bool pbrt_bind_textures(Pbrt *pbrt, Error *error) {
    for (size_t i = 0; i < pbrt->recipes.count; i++)
        if (!bind_material(pbrt, &pbrt->scene->materials.at[i], &pbrt->recipes.at[i], error)) return false;
    return true;
}
