/* The one place that maps a shading model, in OpenPBR's terms, onto the renderer's material. */
#include "import/shading/compiler.h"

#include <stdio.h>
#include <string.h>

static constexpr f32 SPECULAR_LIMIT = 2, SPECULAR_COLOR_LIMIT = 100, RADIUS_SCALE_LIMIT = 100, IOR_LIMIT = 3;
/* MaterialX's heighttonormal makes a slope of a sixteenth of the height's gradient over u and v. */
static constexpr f32 HEIGHT_TO_SLOPE = 1.0f / 16;

static const char SHARED_TERMS[] =
    "albedo = base_weight * base_color;"
    "solid = 1 - geometry_thin_walled;"
    "absorbs = mix((transmission_depth > 0) * solid, 0, max(varies(transmission_depth), varies(transmission_color)));"
    "surface_tint = mix(transmission_color, volume_tint, absorbs);"
    /* A thin wall's subsurface scattering is diffuse reflection and transmission, parted by its anisotropy. */
    "in_wall = subsurface_weight * geometry_thin_walled;"
    "scatters_through = in_wall * ((1 + subsurface_scatter_anisotropy) / 2);"
    "diffuse = mix(albedo, subsurface_color, (in_wall - scatters_through) / (1 - scatters_through));"
    "walks = matters(subsurface_weight * solid);"
    /* In glTF's model the base colour also tints what passes. In OpenPBR's, pure glass has no use for it. */
    "is_glass = 1 - matters(1 - transmission_weight);"
    "dielectric = mix(mix(diffuse, surface_tint, transmission_weight), mix(diffuse, 1, is_glass), is_openpbr);"
    /* GGX's alpha along the grain is the roughness squared times `stretch`, and across it `aspect` times that. */
    "aspect = 1 - specular_roughness_anisotropy; stretch = pow(2 / (1 + aspect * aspect), 0.5);"
    "along = specular_roughness * specular_roughness * stretch;"
    "grain = mix(pow(specular_roughness_anisotropy * along / (1 - aspect * along), 0.5),"
    "            specular_roughness_anisotropy, is_openpbr);";

#define AT(member) offsetof(SceneMaterial, member)

/* What a slot holds, and its factor. */
static const struct {
    const char *formula;
    size_t offset;
    int width;
    f32 most;
} slots[SLOT_COUNT] = {
    [SLOT_BASE_COLOR] = {"mix(dielectric, albedo, base_metalness)", AT(base_color), 3, 1},
    [SLOT_ALPHA] = {"geometry_opacity", AT(base_color[3]), 1, 1},
    [SLOT_METALLIC] = {"base_metalness", AT(metallic), 1, 1},
    [SLOT_METAL_EDGE_COLOR] = {"mix(1, edge_color, matters(base_metalness))", AT(metal_edge_color), 3, 1},
    [SLOT_DIFFUSE_ROUGHNESS] = {"base_diffuse_roughness", AT(diffuse_roughness), 1, 1},
    [SLOT_ROUGHNESS] = {"specular_roughness * mix(pow(aspect * stretch, 0.5), 1, is_openpbr)", AT(roughness), 1, 1},
    [SLOT_ANISOTROPY] = {"mix(grain, vec3(1, 0.5, grain), varies(grain))", AT(anisotropy), 1, 1},
    [SLOT_SPECULAR] = {"specular_weight", AT(specular), 1, SPECULAR_LIMIT},
    [SLOT_SPECULAR_COLOR] = {"mix(1, specular_color, matters(1 - base_metalness))", AT(specular_color), 3,
                             SPECULAR_COLOR_LIMIT},
    [SLOT_TRANSMISSION] = {"transmission_weight", AT(transmission), 1, 1},
    [SLOT_TRANSMISSION_COLOR] = {"mix(1, surface_tint, is_openpbr * matters(transmission_weight))",
                                 AT(transmission_color), 3, 1},
    [SLOT_DIFFUSE_TRANSMISSION] = {"scatters_through", AT(diffuse_transmission), 1, 1},
    [SLOT_DIFFUSE_TRANSMISSION_COLOR] = {"mix(1, subsurface_color, matters(scatters_through))",
                                         AT(diffuse_transmission_color), 3, 1},
    [SLOT_SUBSURFACE] = {"subsurface_weight * solid", AT(subsurface), 1, 1},
    [SLOT_SUBSURFACE_COLOR] = {"mix(0.8, subsurface_color, walks)", AT(subsurface_color), 3, 1},
    [SLOT_SUBSURFACE_RADIUS] = {"mix(vec3(1, 0.5, 0.25), subsurface_radius_scale * mix(1, subsurface_radius, "
                                "varies(subsurface_radius)), walks)",
                                AT(subsurface_radius_scale), 3, RADIUS_SCALE_LIMIT},
    [SLOT_SHEEN_COLOR] = {"sheen_color", AT(sheen_color), 3, 1},
    [SLOT_SHEEN_ROUGHNESS] = {"sheen_roughness", AT(sheen_roughness), 1, 1},
    [SLOT_FUZZ] = {"fuzz_weight", AT(fuzz), 1, 1},
    [SLOT_FUZZ_COLOR] = {"fuzz_color", AT(fuzz_color), 3, 1},
    [SLOT_COAT_COLOR] = {"mix(1, coat_color, matters(coat_weight))", AT(coat_color), 3, 1},
    [SLOT_CLEARCOAT] = {"coat_weight", AT(clearcoat), 1, 1},
    [SLOT_CLEARCOAT_ROUGHNESS] = {"coat_roughness", AT(clearcoat_roughness), 1, 1},
    [SLOT_IRIDESCENCE] = {"thin_film_weight", AT(iridescence), 1, 1},
    [SLOT_IRIDESCENCE_THICKNESS] = {"thin_film_thickness * 1000", AT(iridescence_thickness[1]), 1, 10000},
    [SLOT_EMISSIVE] = {"emission_color * emission_luminance", AT(emissive), 3, 1e9f},
    [SLOT_BUMP] = {NULL, AT(bump_scale), 0, FAR},
};

/* What takes no texture. */
static const struct {
    const char *name, *formula;
    size_t offset;
    int width;
    f32 least, most;
} constants[] = {
    {"specular_ior", "specular_ior", AT(ior), 1, 1, IOR_LIMIT},
    {"coat_ior", "coat_ior", AT(clearcoat_ior), 1, 1, IOR_LIMIT},
    {"thin_film_ior", "thin_film_ior", AT(iridescence_ior), 1, 1, IOR_LIMIT},
    {"geometry_thin_walled", "solid * mix(transmission_weight > 0, 1, varies(transmission_weight))", AT(thickness), 1,
     0, 1},
    {"transmission_color", "mix(1, transmission_color, absorbs)", AT(attenuation_color), 3, 0, 1},
    {"transmission_depth", "transmission_depth * absorbs", AT(attenuation_distance), 1, 0, FAR},
    {"transmission_scatter", "transmission_scatter * absorbs", AT(transmission_scatter), 3, 0, 1},
    {"transmission_scatter_anisotropy", "transmission_scatter_anisotropy", AT(transmission_scatter_anisotropy), 1, -1,
     1},
    {"subsurface_radius", "mix(subsurface_radius, 1, varies(subsurface_radius))", AT(subsurface_radius), 1, 0, 1e6f},
    {"subsurface_scatter_anisotropy", "subsurface_scatter_anisotropy * walks", AT(subsurface_anisotropy), 1, -1, 1},
    {"coat_darkening", "coat_darkening * matters(coat_weight)", AT(coat_darkening), 1, 0, 1},
    {"coat_roughness_anisotropy", "coat_roughness_anisotropy", AT(coat_anisotropy), 1, 0, 1},
    {"coat's rotation", "(coat_rotation - floor(coat_rotation)) * 6.2831855", AT(coat_rotation), 1, 0, 2 * PI},
    {"fuzz_roughness", "fuzz_roughness", AT(fuzz_roughness), 1, 0, 1},
    {"dispersion", "transmission_dispersion_scale * 20 / transmission_dispersion_abbe_number", AT(dispersion), 1, 0,
     20},
    {"rotation of anisotropy", "anisotropy_rotation - floor(anisotropy_rotation / 6.2831855) * 6.2831855",
     AT(anisotropy_rotation), 1, 0, 2 * PI},
    {"opacity threshold", "opacity_threshold", AT(alpha_cutoff), 1, 0, 1},
};

static void store(SceneMaterial *material, size_t offset, int width, vec3 value) {
    memcpy((char *)material + offset, &value, (size_t)width * sizeof(f32));
}

static void set_constants(Compiler *compiler, Scope *inputs) {
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        u32 texture = formula(inputs, constants[i].formula);
        const TextureNode *node = algebra_node(&compiler->algebra, texture);
        if (node->kind != NODE_CONSTANT) {
            compiler_warn(compiler, "Its %s is ignored, since it cannot vary.", constants[i].name);
            continue;
        }
        vec3 value = clamp(node->value, constants[i].least, constants[i].most);
        if (constants[i].least == 1 && value.x != node->value.x)
            compiler_warn(compiler, "Its %s of %g is replaced by %g.", constants[i].name, node->value.x, value.x);
        store(&compiler->material, constants[i].offset, constants[i].width, value);
    }
    compiler->material.attenuation_distance *= compiler->shading->unit;
    compiler->material.subsurface_radius *= compiler->shading->unit;
}

/* An image that is only scaled about a flat normal is used as it is. Gives its strength, which is negative if its green
 * points down. */
static f32 set_normal_map(Compiler *compiler, Value normal, u32 slot) {
    if (normal.xyz == NONE || normal.relief != RELIEF_NORMAL_MAP) return 1;
    TextureNode image = *algebra_node(&compiler->algebra, normal.xyz);
    if (image.kind == NODE_CONSTANT) return 1;
    f32 strength = abs(normal.relief_scale);
    if (image.kind == NODE_IMAGE) {
        if (image.value.x > 0 && image.value.x == abs(image.value.y) &&
            length(image.value.xy / 2 + image.bias.xy - 0.5f) < 1e-2f) {
            strength *= image.value.y;
            image.value = vec3(1), image.bias = vec3(0);
        }
        image.gamma = 1, image.primaries = NULL, image.is_data = true;
        normal.xyz = algebra_add(&compiler->algebra, image);
    }
    compiler->look.textures[slot] = normal.xyz;
    return strength;
}

static void set_normals(Compiler *compiler, OpenPbr *surface) {
    SceneMaterial *material = &compiler->material;
    bool coated = formula_matters(&surface->inputs, "coat_weight");
    f32 strength = set_normal_map(compiler, surface->normal, SLOT_NORMAL);
    f32 coat_strength = coated ? set_normal_map(compiler, surface->coat_normal, SLOT_CLEARCOAT_NORMAL) : 1;
    material->normal_strength = abs(strength);
    material->clearcoat_normal_scale = abs(coat_strength);
    material->normal_flip_y = (compiler->look.textures[SLOT_NORMAL] != NONE ? strength : coat_strength) < 0;
    if (surface->normal.relief == RELIEF_HEIGHTS) {
        compiler->look.textures[SLOT_BUMP] = surface->normal.xyz;
        material->bump_scale = surface->normal.relief_scale * HEIGHT_TO_SLOPE;
    } else if (coated && surface->coat_normal.relief == RELIEF_HEIGHTS) {
        compiler_warn(compiler, "Its coat's bump map is ignored.");
    }
}

void layer_surface(Compiler *compiler, OpenPbr *surface) {
    Scope *inputs = &surface->inputs;
    SceneMaterial *material = &compiler->material;
    formula(inputs, SHARED_TERMS);
    for (u32 slot = 0; slot < SLOT_COUNT; slot++)
        if (slots[slot].formula) compiler->look.textures[slot] = formula(inputs, slots[slot].formula);
    set_constants(compiler, inputs);
    set_normals(compiler, surface);
    material->iridescence_thickness[0] = 0;
    if (formula_matters(inputs, "1 - geometry_opacity"))
        material->alpha_mode = material->alpha_cutoff > 0 ? ALPHA_MASK : ALPHA_BLEND;
    if (material->alpha_mode != ALPHA_MASK) material->alpha_cutoff = material_default().alpha_cutoff;
    if (formula_matters(inputs, "is_openpbr")) material->model = MODEL_OPENPBR;
    if (!formula_matters(inputs, "walks")) material->subsurface_radius = material_default().subsurface_radius;
    if (formula_matters(inputs, "(transmission_depth > 0) * solid * (1 - absorbs)"))
        compiler_warn(
            compiler,
            "Its transmission_depth is ignored, since it or the colour varies; the colour tints the surface.");
}

static bool bind_slot(Shading *shading, size_t index, u32 slot, bool must_bake, Error *error) {
    SceneMaterial *material = &shading->importer->scene->materials.at[index];
    char name[300];
    snprintf(name, sizeof name, "%.200s: baked for slot %u", material->name, slot);
    FoldRequest request = {shading->looks.at[index].textures[slot], slot, name, must_bake};
    FoldedTexture folded;
    if (!texture_fold_within(shading->importer, &shading->textures, request, max(slots[slot].most, 1.0f), &folded,
                             error))
        return FAIL_WITHIN(error, "material \"%s\"", material->name);
    if (folded.approximate)
        importer_warn(
            shading->importer,
            "%s: material \"%s\": A texture whose parts have different mappings is baked for u and v from 0 to 1.",
            shading->importer->path, material->name);
    if (folded.binding.image != NONE) material->textures[slot] = folded.binding;
    if (slot == SLOT_BUMP) material->bump_scale *= folded.factor.x;
    store(material, slots[slot].offset, slots[slot].width, clamp(folded.factor, 0.0f, slots[slot].most));
    return true;
}

bool shading_bind_textures(Shading *shading, Error *error) {
    for (size_t i = 0; i < shading->looks.count; i++) {
        SceneMaterial *material = &shading->importer->scene->materials.at[i];
        for (u32 slot = 0; slot < SLOT_COUNT; slot++)
            if (shading->looks.at[i].textures[slot] != NONE && !bind_slot(shading, i, slot, false, error)) return false;
        bool must_bake = false;
        if ((material->alpha_mode != ALPHA_OPAQUE &&
             !texture_settle_alpha(shading->importer, &shading->textures, material, &must_bake, error)) ||
            (must_bake && !bind_slot(shading, i, SLOT_BASE_COLOR, true, error)))
            return false;
    }
    return true;
}
