#include "export/openpbr.h"

#include <string.h>

static bool is_grey(const f32 color[3], f32 grey) { return length(vec3_load(color) - grey) == 0; }
static bool absorbs(const SceneMaterial *m) {
    return m->transmission > 0 && m->thickness > 0 && m->attenuation_distance > 0;
}

/* OpenPBR has diffuse transmission only as a thin wall's subsurface scattering. */
static bool scatters_in_wall(const SceneMaterial *m) {
    return m->diffuse_transmission > 0 && m->subsurface == 0 && (m->thickness == 0 || m->transmission == 0);
}

static bool is_thin_walled(const SceneMaterial *m) {
    return scatters_in_wall(m) || (m->transmission > 0 && m->thickness == 0);
}

static void report_losses(const Exporter *exporter, const SceneMaterial *m) {
    const Scene *scene = exporter->scene;
    bool is_gltf = m->model == MODEL_GLTF, has_sheen = !is_grey(m->sheen_color, 0);
    bool tints = !is_grey(m->transmission_color, 1),
         base_tints = is_gltf && m->transmission > 0 && !is_grey(m->base_color, 1);
    const struct {
        bool present;
        const char *message;
    } losses[] = {
        {m->kind == MATERIAL_UNLIT, "It is unlit, and becomes lit."},
        {m->alpha_mode == ALPHA_MASK, "Its alpha cutoff is left out, so its mask blends."},
        {m->diffuse_transmission > 0 && !scatters_in_wall(m), "Its diffuse transmission is left out."},
        {m->subsurface > 0 && is_thin_walled(m), "Its subsurface scattering becomes that of a thin wall."},
        {m->anisotropy > 0 && (m->anisotropy_rotation != 0 || slot_has_image(scene, m, SLOT_ANISOTROPY)),
         "The direction and the map of its anisotropy are left out."},
        {m->coat_anisotropy > 0 && m->coat_rotation != 0, "The direction of its coat's anisotropy is left out."},
        {m->iridescence_thickness[0] > 0 && slot_has_image(scene, m, SLOT_IRIDESCENCE_THICKNESS),
         "Its film's least thickness becomes 0."},
        {absorbs(m) && (base_tints || tints), "Its surface no longer tints the light that passes."},
        {has_sheen, m->fuzz > 0 ? "Its sheen is left out." : "Its sheen is approximated by fuzz."},
        {is_gltf && m->metallic < 1 && (m->specular != 1 || !is_grey(m->specular_color, 1)),
         "Its specular factor and colour act differently at grazing angles."},
        {is_gltf && m->clearcoat > 0 && m->clearcoat_roughness > 0, "Its coat now roughens its base."},
        {m->metallic > 0 && m->metallic < 1 &&
             length(vec3_load(m->specular_color) - vec3_load(m->metal_edge_color)) > 0,
         "Its specular colour and its metal's edge colour become one."},
        {m->flake_coverage > 0, "Its flakes are left out."},
        {m->triplanar_size > 0, "Its triplanar projection is left out."},
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        if (losses[i].present) material_warn(exporter, m, "%s", losses[i].message);
}

/* The same look, as nearly as can be, under OpenPBR's meaning of the inputs. */
static SceneMaterial in_openpbr_model(SceneMaterial m) {
    if (m.model == MODEL_OPENPBR) return m;
    /* GGX's alpha across the grain and along it, whose mean square OpenPBR's roughness states. */
    f32 across = square(m.roughness), along = mix(across, 1.0f, square(m.anisotropy));
    m.roughness = sqrt(sqrt((square(across) + square(along)) / 2));
    m.anisotropy = ratio(along - across, along);
    m.specular = mix(m.specular, 1.0f, m.textures[SLOT_METALLIC].image == NONE ? m.metallic : 0);
    if (m.transmission == 0) m.ior /= mix(1.0f, 1 / m.clearcoat_ior, m.clearcoat); /* it is taken against the coat's */
    if (m.transmission > 0) vec3_store(m.transmission_color, vec3_load(m.transmission_color) * vec3_load(m.base_color));
    return m;
}

static OpenPbrInput number(const char *name, u32 slot, f32 value) {
    return (OpenPbrInput){name, slot, vec3(value), false};
}
static OpenPbrInput color(const char *name, u32 slot, const f32 rgb[3]) {
    return (OpenPbrInput){name, slot, vec3_load(rgb), true};
}

OpenPbrSurface openpbr_surface(const Exporter *exporter, const SceneMaterial *material) {
    report_losses(exporter, material);
    const SceneMaterial m = in_openpbr_model(*material);
    bool opaque = m.alpha_mode == ALPHA_OPAQUE, in_wall = scatters_in_wall(&m);
    bool from_sheen = m.fuzz == 0 && !is_grey(m.sheen_color, 0);
    bool shows_edge =
        m.metallic > 0.5f && (!is_grey(m.metal_edge_color, 1) || m.textures[SLOT_METAL_EDGE_COLOR].image != NONE ||
                              m.textures[SLOT_METALLIC].image == NONE);
    u32 tint_slot =
        material->model == MODEL_GLTF && m.transmission > 0 && m.textures[SLOT_TRANSMISSION_COLOR].image == NONE
            ? SLOT_BASE_COLOR
            : SLOT_TRANSMISSION_COLOR;
    const OpenPbrInput inputs[] = {
        color("base_color", SLOT_BASE_COLOR, m.base_color),
        number("base_metalness", SLOT_METALLIC, m.metallic),
        number("base_diffuse_roughness", SLOT_DIFFUSE_ROUGHNESS, m.diffuse_roughness),
        number("specular_weight", SLOT_SPECULAR, m.specular),
        color("specular_color", shows_edge ? SLOT_METAL_EDGE_COLOR : SLOT_SPECULAR_COLOR,
              shows_edge ? m.metal_edge_color : m.specular_color),
        number("specular_roughness", SLOT_ROUGHNESS, m.roughness),
        number("specular_roughness_anisotropy", NONE, m.anisotropy),
        number("specular_ior", NONE, m.ior),
        number("transmission_weight", SLOT_TRANSMISSION, m.transmission),
        color("transmission_color", absorbs(&m) ? NONE : tint_slot,
              absorbs(&m) ? m.attenuation_color : m.transmission_color),
        number("transmission_depth", NONE, absorbs(&m) ? m.attenuation_distance : 0),
        color("transmission_scatter", NONE, m.transmission_scatter),
        number("transmission_scatter_anisotropy", NONE, m.transmission_scatter_anisotropy),
        number("transmission_dispersion_scale", NONE, m.dispersion),
        number("subsurface_weight", in_wall ? SLOT_DIFFUSE_TRANSMISSION : SLOT_SUBSURFACE,
               in_wall ? m.diffuse_transmission : m.subsurface),
        color("subsurface_color", in_wall ? SLOT_DIFFUSE_TRANSMISSION_COLOR : SLOT_SUBSURFACE_COLOR,
              in_wall ? m.diffuse_transmission_color : m.subsurface_color),
        number("subsurface_radius", NONE, m.subsurface_radius),
        color("subsurface_radius_scale", SLOT_SUBSURFACE_RADIUS, m.subsurface_radius_scale),
        number("subsurface_scatter_anisotropy", NONE, in_wall ? 1 : m.subsurface_anisotropy),
        number("fuzz_weight", SLOT_FUZZ, from_sheen ? max_component(vec3_load(m.sheen_color)) : m.fuzz),
        {"fuzz_color", from_sheen ? SLOT_SHEEN_COLOR : SLOT_FUZZ_COLOR,
         from_sheen ? vec3_load(m.sheen_color) / max_component(vec3_load(m.sheen_color)) : vec3_load(m.fuzz_color),
         true},
        number("fuzz_roughness", NONE, from_sheen ? m.sheen_roughness : m.fuzz_roughness),
        number("coat_weight", SLOT_CLEARCOAT, m.clearcoat),
        color("coat_color", SLOT_COAT_COLOR, m.coat_color),
        number("coat_roughness", SLOT_CLEARCOAT_ROUGHNESS, m.clearcoat_roughness),
        number("coat_roughness_anisotropy", NONE, m.coat_anisotropy),
        number("coat_ior", NONE, m.clearcoat_ior),
        number("coat_darkening", NONE, m.coat_darkening),
        number("thin_film_weight", SLOT_IRIDESCENCE, m.iridescence),
        number("thin_film_thickness", SLOT_IRIDESCENCE_THICKNESS, m.iridescence_thickness[1] / 1000),
        number("thin_film_ior", NONE, m.iridescence_ior),
        number("emission_luminance", NONE, m.emissive[3]),
        color("emission_color", SLOT_EMISSIVE, m.emissive),
        number("geometry_opacity", opaque ? NONE : SLOT_ALPHA, opaque ? 1 : m.base_color[3]),
        number("geometry_normal", SLOT_NORMAL, m.normal_strength),
        number("geometry_coat_normal", SLOT_CLEARCOAT_NORMAL, m.clearcoat_normal_scale),
    };
    static_assert(COUNT_OF(inputs) == OPENPBR_INPUT_COUNT);
    OpenPbrSurface surface = {.is_thin_walled = is_thin_walled(&m)};
    memcpy(surface.inputs, inputs, sizeof inputs);
    return surface;
}
