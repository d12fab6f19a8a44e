/* The shading models, each in OpenPBR's terms. */
#include "import/shading/compiler.h"

#include <stdio.h>
#include <string.h>

static const char OPEN_PBR_INPUTS[] =
    "base_weight = 1; base_color = 0.8; base_diffuse_roughness = 0; base_metalness = 0;"
    "specular_weight = 1; specular_color = 1; specular_roughness = 0.3; specular_ior = 1.5;"
    "specular_roughness_anisotropy = 0;"
    "transmission_weight = 0; transmission_color = 1; transmission_depth = 0; transmission_scatter = 0;"
    "transmission_scatter_anisotropy = 0; transmission_dispersion_scale = 0; transmission_dispersion_abbe_number = 20;"
    "subsurface_weight = 0; subsurface_color = 0.8; subsurface_radius = 1; subsurface_radius_scale = vec3(1, 0.5, "
    "0.25);"
    "subsurface_scatter_anisotropy = 0;"
    "fuzz_weight = 0; fuzz_color = 1; fuzz_roughness = 0.5;"
    "coat_weight = 0; coat_color = 1; coat_roughness = 0; coat_roughness_anisotropy = 0; coat_ior = 1.6; "
    "coat_darkening = 1;"
    "thin_film_weight = 0; thin_film_thickness = 0.5; thin_film_ior = 1.4;"
    "emission_luminance = 0; emission_color = 1; geometry_opacity = 1; geometry_thin_walled = 0;";

/* What the other models have and OpenPBR lacks: glTF's meaning of the specular inputs, a sheen under the coat, a
 * metal's edge apart from the specular colour, the tint of a surface over an absorbing volume, the angles of anisotropy
 * in radians and in turns, and the opacity below which a surface is cut away. */
static const char FURTHER_INPUTS[] =
    "sheen_color = 0; sheen_roughness = 0; edge_color = specular_color; volume_tint = 1; anisotropy_rotation = 0;"
    "coat_rotation = 0; opacity_threshold = 0;";

typedef struct {
    const char *name, *formula;
} Term;

static const char STANDARD_SURFACE_INPUTS[] =
    "base = 1; base_color = 0.8; diffuse_roughness = 0; metalness = 0; specular = 1; specular_color = 1;"
    "specular_roughness = 0.2; specular_IOR = 1.5; specular_anisotropy = 0; specular_rotation = 0;"
    "transmission = 0; transmission_color = 1; transmission_depth = 0; transmission_scatter = 0;"
    "transmission_scatter_anisotropy = 0; transmission_dispersion = 0; transmission_extra_roughness = 0;"
    "subsurface = 0; subsurface_color = 1; subsurface_radius = 1; subsurface_scale = 1; subsurface_anisotropy = 0;"
    "sheen = 0; sheen_color = 1; sheen_roughness = 0.3;"
    "coat = 0; coat_color = 1; coat_roughness = 0.1; coat_anisotropy = 0; coat_rotation = 0; coat_IOR = 1.5;"
    "coat_affect_color = 0; coat_affect_roughness = 0; thin_film_thickness = 0; thin_film_IOR = 1.5;"
    "emission = 0; emission_color = 1; opacity = 1; thin_walled = 0;";

static const Term standard_surface_terms[] = {
    {"base_weight", "base"},
    {"base_color", "pow(base_color, 1 + coat * coat_affect_color)"},
    {"base_diffuse_roughness", "diffuse_roughness"},
    {"base_metalness", "metalness"},
    {"edge_color", "specular_color"},
    {"specular_weight", "specular"},
    {"specular_color", "specular_color"},
    {"specular_roughness", "mix(specular_roughness, 1, coat * coat_affect_roughness * coat_roughness)"},
    {"specular_ior", "specular_IOR"},
    {"specular_roughness_anisotropy", "min(specular_anisotropy, 0.98)"},
    {"anisotropy_rotation", "specular_rotation * 6.2831855"},
    {"transmission_weight", "transmission"},
    {"transmission_color", "transmission_color"},
    {"transmission_depth", "transmission_depth"},
    {"transmission_scatter", "transmission_scatter"},
    {"transmission_scatter_anisotropy", "transmission_scatter_anisotropy"},
    {"transmission_dispersion_scale", "transmission_dispersion > 0"},
    {"transmission_dispersion_abbe_number", "transmission_dispersion"},
    {"subsurface_weight", "subsurface"},
    {"subsurface_color", "pow(subsurface_color, 1 + coat * coat_affect_color)"},
    {"subsurface_radius", "subsurface_scale"},
    {"subsurface_radius_scale", "subsurface_radius"},
    {"subsurface_scatter_anisotropy", "subsurface_anisotropy"},
    {"sheen_color", "sheen * sheen_color"},
    {"sheen_roughness", "sheen_roughness"},
    {"coat_weight", "coat"},
    {"coat_color", "coat_color"},
    {"coat_roughness", "coat_roughness"},
    {"coat_roughness_anisotropy", "coat_anisotropy"},
    {"coat_rotation", "coat_rotation"},
    {"coat_ior", "coat_IOR"},
    {"coat_darkening", "0"},
    {"thin_film_weight", "thin_film_thickness > 0"},
    {"thin_film_thickness", "thin_film_thickness / 1000"},
    {"thin_film_ior", "thin_film_IOR"},
    {"emission_luminance", "emission"},
    {"emission_color", "emission_color"},
    {"geometry_opacity", "opacity.y"},
    {"geometry_thin_walled", "thin_walled"},
    {},
};

static const char GLTF_INPUTS[] =
    "base_color = 1; metallic = 1; roughness = 1; occlusion = 1; transmission = 0; specular = 1; specular_color = 1;"
    "ior = 1.5; alpha = 1; alpha_mode = 0; alpha_cutoff = 0.5; iridescence = 0; iridescence_ior = 1.3;"
    "iridescence_thickness = 100; sheen_color = 0; sheen_roughness = 0; clearcoat = 0; clearcoat_roughness = 0;"
    "emissive = 0; emissive_strength = 1; thickness = 0; attenuation_distance = 0; attenuation_color = 1;"
    "anisotropy_strength = 0; anisotropy_rotation = 0; dispersion = 0;"
    /* glTF's roughness is that across the grain. */
    "across = roughness * roughness; widening = anisotropy_strength * anisotropy_strength;"
    "aspect = 1 - (1 - across) * widening / mix(across, 1, widening);";

static const Term gltf_terms[] = {
    {"base_color", "base_color"},
    {"base_metalness", "metallic"},
    {"specular_weight", "specular"},
    {"specular_color", "specular_color"},
    {"specular_roughness", "roughness / pow(aspect * pow(2 / (1 + aspect * aspect), 0.5), 0.5)"},
    {"specular_ior", "ior"},
    {"specular_roughness_anisotropy", "1 - aspect"},
    {"anisotropy_rotation", "anisotropy_rotation"},
    {"transmission_weight", "transmission"},
    {"transmission_color", "mix(base_color, attenuation_color, attenuation_distance > 0)"},
    {"volume_tint", "base_color"},
    {"transmission_depth", "attenuation_distance"},
    {"transmission_dispersion_scale", "dispersion"},
    {"sheen_color", "sheen_color"},
    {"sheen_roughness", "sheen_roughness"},
    {"coat_weight", "clearcoat"},
    {"coat_roughness", "clearcoat_roughness"},
    {"coat_ior", "1.5"},
    {"coat_darkening", "0"},
    {"thin_film_weight", "iridescence"},
    {"thin_film_thickness", "iridescence_thickness / 1000"},
    {"thin_film_ior", "iridescence_ior"},
    {"emission_luminance", "emissive_strength"},
    {"emission_color", "emissive"},
    {"geometry_opacity", "mix(1, alpha, alpha_mode > 0)"},
    {"opacity_threshold", "alpha_cutoff * (alpha_mode > 0) * (alpha_mode < 2)"},
    {"geometry_thin_walled", "mix(1 - (thickness > 0), 0, varies(thickness))"},
    {},
};

static const char PREVIEW_INPUTS[] =
    "diffuseColor = 0.18; emissiveColor = 0; useSpecularWorkflow = 0; specularColor = 0; metallic = 0; roughness = 0.5;"
    "clearcoat = 0; clearcoatRoughness = 0.01; opacity = 1; opacityMode = 0; opacityThreshold = 0; ior = 1.5;"
    "displacement = 0; occlusion = 1;"
    /* A uniform opacity makes a sheet of glass, which keeps its reflection. A map of it cuts holes. */
    "cuts = max(max(varies(opacity), opacityThreshold > 0), max(presence, opacityMode));";

static const Term preview_terms[] = {
    {"base_color", "diffuseColor"},
    {"base_metalness", "metallic * (1 - useSpecularWorkflow)"},
    {"specular_color", "mix(1, specularColor / pow((ior - 1) / (ior + 1), 2), useSpecularWorkflow)"},
    {"specular_roughness", "roughness"},
    {"specular_ior", "ior"},
    {"transmission_weight", "(1 - opacity) * (1 - cuts)"},
    {"coat_weight", "clearcoat"},
    {"coat_roughness", "clearcoatRoughness"},
    {"coat_ior", "ior"},
    {"coat_darkening", "0"},
    {"emission_luminance", "1"},
    {"emission_color", "emissiveColor"},
    {"geometry_opacity", "mix(1, opacity, cuts)"},
    {"opacity_threshold", "opacityThreshold"},
    {"geometry_thin_walled", "1"},
    {},
};

typedef struct {
    const char *category, *inputs;
    const Term *terms; /* NULL for OpenPBR itself */
    const char *base_color, *normal, *coat_normal;
    const char *omitted; /* an input that has no term; ignored unless it is 0 */
} Model;

static const Model models[] = {
    {"open_pbr_surface", OPEN_PBR_INPUTS, NULL, "base_color", "geometry_normal", "geometry_coat_normal", NULL},
    {"standard_surface", STANDARD_SURFACE_INPUTS, standard_surface_terms, "base_color", "normal", "coat_normal",
     "transmission_extra_roughness"},
    {"gltf_pbr", GLTF_INPUTS, gltf_terms, "base_color", "normal", "clearcoat_normal", NULL},
    {"UsdPreviewSurface", PREVIEW_INPUTS, preview_terms, "diffuseColor", "normal", "normal", NULL},
};

static const Model *find_model(const char *category) {
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (strcmp(models[i].category, category) == 0) return &models[i];
    return NULL;
}

bool shading_knows(const char *category) { return find_model(category) || nodes_know(category); }

typedef struct {
    Compiler *compiler;
    const ShaderNode *node;
    const Model *model;
} Reading;

static u32 read_input(void *context, const char *name) {
    const Reading *reading = context;
    Compiler *compiler = reading->compiler;
    if (strcmp(name, "presence") == 0 && strcmp(shader_text(reading->node, "opacityMode", ""), name) == 0)
        return TEXTURE_ONE;
    Value value = compile_input(compiler, reading->node, name);
    if (!value.color_name) return value.xyz;
    if (strcmp(name, reading->model->base_color) == 0) {
        snprintf(compiler->look.color_name, PRIMVAR_NAME_SIZE, "%s", value.color_name);
        return value.xyz;
    }
    compiler_warn(compiler, "Its %s is ignored, since only the base colour can follow a primvar.", name);
    return NONE;
}

/* UsdPreviewSurface takes a vector in tangent space. A bare image there was meant to be decoded to one. */
static Value read_normal(const Reading *reading, const char *name) {
    Compiler *compiler = reading->compiler;
    Value value = compile_input(compiler, reading->node, name);
    if (value.xyz == NONE || value.relief) return value;
    const TextureNode *texture = algebra_node(&compiler->algebra, value.xyz);
    if (texture->kind == NODE_CONSTANT) return NO_VALUE;
    if (reading->model->terms != preview_terms) {
        compiler_warn(compiler, "Its %s is ignored, since it comes from no normalmap or bump node.", name);
        return NO_VALUE;
    }
    if (texture->kind != NODE_IMAGE || length(texture->bias) > 0) {
        Scope scope = {.algebra = &compiler->algebra};
        scope_define(&scope, "normal", value.xyz);
        value.xyz = formula(&scope, "normal * 0.5 + 0.5");
    }
    return (Value){.xyz = value.xyz, .relief = RELIEF_NORMAL_MAP, .relief_scale = 1};
}

static void report_unread(const Reading *reading, Scope *source) {
    const Model *model = reading->model;
    for (size_t i = 0; i < reading->node->inputs.count; i++) {
        const char *name = reading->node->inputs.at[i].name;
        bool is_read = scope_defines(source, name) || !strcmp(name, model->normal) || !strcmp(name, model->coat_normal);
        if (model->omitted && strcmp(name, model->omitted) == 0) is_read = !formula_matters(source, model->omitted);
        if (!is_read &&
            (reading->node->inputs.at[i].text || compile_input(reading->compiler, reading->node, name).xyz != NONE))
            compiler_warn(reading->compiler, "Its %.60s is ignored.", name);
    }
}

void compile_surface(Compiler *compiler, const ShaderNode *node) {
    static const ShaderNode plain = {.category = "UsdPreviewSurface", .path = ""};
    if (!node) compiler_warn(compiler, "It has no surface shader, and is shown grey.");
    if (node && !find_model(node->category))
        compiler_warn(compiler, "The shader %s, a \"%s\", is replaced by grey.", node->path, node->category);
    if (!node || !find_model(node->category)) node = &plain;
    const Model *model = find_model(node->category);
    Reading reading = {compiler, node, model};
    Scope source = {.algebra = &compiler->algebra, .input = read_input, .context = &reading};
    formula(&source, model->inputs);
    report_unread(&reading, &source);
    OpenPbr surface = {model->terms ? (Scope){.algebra = source.algebra} : source, read_normal(&reading, model->normal),
                       read_normal(&reading, model->coat_normal)};
    if (model->terms) formula(&surface.inputs, OPEN_PBR_INPUTS);
    formula(&surface.inputs, FURTHER_INPUTS);
    formula(&surface.inputs, model->terms ? "is_openpbr = 0;" : "is_openpbr = 1;");
    for (const Term *term = model->terms; term && term->name; term++)
        scope_define(&surface.inputs, term->name, formula(&source, term->formula));
    if (model->terms == preview_terms && formula_matters(&source, "displacement"))
        compiler->look.displacement = formula(&source, "displacement");
    layer_surface(compiler, &surface);
}
