/* From a mesh or a shape to objects. Prims whose attributes come from the same places share one geometry. */
#include "base/hash.h"
#include "import/usd/usd.h"

#include <stdio.h>

static constexpr f32 DEFAULT_GREY = 0.5f, DEFAULT_ROUGHNESS = 0.5f;
static const char DISPLAY_COLOR[] = "primvars:displayColor";

static void free_piece(Piece *piece) {
    mesh_free(&piece->mesh);
    free(piece->sources.at);
}

static void free_offsets(vec3 **offsets) { free(*offsets); }

void usd_geometry_free(Geometry *geometry) {
    polygons_free(&geometry->polygons);
    free(geometry->subdivision.creases.at);
    rig_deformer_free(&geometry->deformation.skin);
    ARRAY_FREE_EACH(&geometry->deformation.offsets, free_offsets);
    ARRAY_FREE_EACH(&geometry->pieces, free_piece);
}

typedef struct {
    const char *prim, *type;
    const Context *context;
    ARRAY(const char *)subsets;
    Indices materials; /* of the rest, then of each subset */
    PrimvarChoice primvars;
} Request;

/* The attribute that holds a primvar, or NULL. */
static const char *find_primvar(UsdValue attributes, const char *name) {
    for (size_t i = 0; i < attributes.count; i++)
        if (strncmp(attributes.texts[i], "primvars:", 9) == 0 && strcmp(attributes.texts[i] + 9, name) == 0)
            return attributes.texts[i];
    return NULL;
}

/* A mesh's first UV set is "st" if it has one, and the rest follow by name. */
static const char *find_uv_set(Usd *usd, const char *prim, UsdValue attributes, bool second) {
    const char *first = find_primvar(attributes, "st");
    for (size_t i = 0; i < attributes.count && (second || !first); i++) {
        const char *name = attributes.texts[i], *type = value_text(usd_metadata(usd, prim, name, "typeName"), "");
        if (name == first || (strncmp(type, "texCoord2", 9) != 0 && strcmp(type, "float2[]") != 0)) continue;
        if (first) return name;
        first = name;
    }
    return second ? NULL : first;
}

static void choose_primvars(Usd *usd, Request *request, const Look *look) {
    UsdValue attributes = usd_ask(usd, QUERY_ATTRIBUTES, request->prim, NULL);
    PrimvarChoice *choice = &request->primvars;
    for (u32 set = 0; set < look->uv_count; set++) {
        const char *name = look->uv_names[set], *found = find_primvar(attributes, name);
        if (!found) found = find_uv_set(usd, request->prim, attributes, strcmp(name, "1") == 0);
        if (!found && !usd_is_shape(request->type))
            usd_warn(usd, request->prim, "It lacks the texture coordinates that its material reads.");
        if (found && choice->uvs[set] && choice->uvs[set] != found)
            usd_warn(usd, request->prim, "Its materials read different UV sets; %s stands in for %s.", choice->uvs[set],
                     found);
        if (!choice->uvs[set]) choice->uvs[set] = found;
    }
    if (*look->color_name) choice->color = find_primvar(attributes, look->color_name);
    if (*look->color_name && !choice->color)
        usd_warn(usd, request->prim, "It lacks the primvar \"%s\" that its material reads.", look->color_name);
}

/* With no material, a prim shows its displayColor and displayOpacity. */
static bool add_display_material(Usd *usd, Request *request, u32 *material, Error *error) {
    const char *colored = request->context->colored;
    UsdValue colors = colored ? usd_numbers(usd, colored, DISPLAY_COLOR, 3) : (UsdValue){};
    UsdValue opacities = usd_numbers(usd, request->prim, "primvars:displayOpacity", 1);
    bool varies = colors.count > 1 && colored == request->prim && request->subsets.count == 0;
    if (varies) request->primvars.color = DISPLAY_COLOR;
    if (opacities.count > 1) usd_warn(usd, request->prim, "Its displayOpacity is ignored, since it varies.");
    SceneMaterial plain = material_default();
    plain.name = colors.count ? "displayColor" : "Default";
    plain.roughness = DEFAULT_ROUGHNESS;
    plain.double_sided = true;
    for (int i = 0; i < 3 && !varies; i++)
        plain.base_color[i] = colors.count ? f32(fmin(fmax(colors.numbers[i], 0), 1)) : DEFAULT_GREY;
    plain.base_color[3] = opacities.count == 1 ? saturate(f32(value_number(opacities, 1))) : 1;
    plain.alpha_mode = plain.base_color[3] < 1 ? ALPHA_BLEND : ALPHA_OPAQUE;
    return usd_plain_material(usd, plain, material, error);
}

static bool find_materials(Usd *usd, Request *request, Error *error) {
    UsdValue children = usd_is_shape(request->type) ? (UsdValue){} : usd_ask(usd, QUERY_CHILDREN, request->prim, NULL);
    u32 own, material;
    if (!usd_bound_material(usd, request->prim, &own, error) || !ARRAY_PUSH(&request->materials, error, own))
        return false;
    for (size_t i = 0; i < children.count; i++) {
        const char *child = children.texts[i];
        if (!usd_text_is(usd, child, "elementType", "face")) continue;
        if (!usd_bound_material(usd, child, &material, error)) return false;
        if (material == NONE || (material == own && !usd_text_is(usd, child, "familyName", "materialBind"))) continue;
        if (!ARRAY_PUSH(&request->subsets, error, child) || !ARRAY_PUSH(&request->materials, error, material))
            return false;
    }
    if (own == NONE && !add_display_material(usd, request, request->materials.at, error)) return false;
    for (size_t i = 0; i < request->materials.count; i++)
        choose_primvars(usd, request, &usd->shading.looks.at[request->materials.at[i]]);
    if (!request->primvars.uvs[0]) /* for a texture that is given to it later */
        request->primvars.uvs[0] =
            find_uv_set(usd, request->prim, usd_ask(usd, QUERY_ATTRIBUTES, request->prim, NULL), false);
    return true;
}

static uint64_t hash_request(Usd *usd, const Request *request, bool is_mesh, bool deforms) {
    uint64_t hash =
        is_mesh ? usd_hash_attributes(usd, 0, request->prim, false) : usd_hash_shape(usd, request->prim, request->type);
    for (size_t i = 0; i < request->subsets.count; i++)
        hash = usd_hash_attributes(usd, hash, request->subsets.at[i], false);
    for (size_t i = 0; i < request->materials.count; i++)
        hash = hash_number(hash, usd->shading.looks.at[request->materials.at[i]].displacement);
    hash = hash_text(hash_text(hash_text(hash, request->primvars.uvs[0]), request->primvars.uvs[1]),
                     request->primvars.color);
    return deforms ? frame_hash(hash_text(hash, request->prim), &request->context->frame) : hash;
}

static bool read_geometry(Usd *usd, const Request *request, bool is_mesh, bool deforms, Error *error) {
    if (!ARRAY_PUSH(&usd->geometries, error,
                    (Geometry){.path = request->prim, .subdivision.rules.scheme = SCHEME_BILINEAR}))
        return false;
    Geometry *geometry = &usd->geometries.at[usd->geometries.count - 1];
    UsdValue subsets = {.texts = request->subsets.at, .count = request->subsets.count};
    if (!(is_mesh ? usd_read_mesh(usd, request->prim, subsets, request->primvars, geometry, error)
                  : usd_read_shape(usd, request->prim, request->type, geometry, error)) ||
        (deforms && !usd_read_deformation(usd, request->prim, request->context, geometry, error)))
        return false;
    for (size_t i = 0; i < request->materials.count; i++) {
        Piece piece = {.displacement = usd->shading.looks.at[request->materials.at[i]].displacement};
        if (!ARRAY_PUSH(&geometry->pieces, error, piece)) return false;
    }
    for (size_t i = 0; i < geometry->polygons.faces.count; i++)
        if (geometry->polygons.faces.at[i].material != NONE)
            geometry->pieces.at[geometry->polygons.faces.at[i].material].has_faces = true;
    return true;
}

static bool add_objects(Usd *usd, const Request *request, Error *error) {
    bool is_mesh = strcmp(request->type, "Mesh") == 0, deforms = usd_deforms(usd, request->prim, request->context);
    uint64_t hash = hash_request(usd, request, is_mesh, deforms);
    u32 geometry = usd_find(usd, 'g', hash);
    if (geometry == NONE) {
        geometry = u32(usd->geometries.count);
        if (!read_geometry(usd, request, is_mesh, deforms, error) || !usd_remember(usd, 'g', hash, geometry, error))
            return false;
    }
    for (u32 i = 0; i < request->materials.count; i++) {
        Object object = {request->prim, geometry, i, request->materials.at[i], request->context->frame};
        if (usd->geometries.at[geometry].pieces.at[i].has_faces &&
            !(importer_spend(usd->importer, BUDGET_INSTANCES, 1, error) &&
              ARRAY_PUSH(&usd->walk.objects, error, object)))
            return false;
    }
    return true;
}

bool usd_add_geometry(Usd *usd, const char *prim, const char *type, const Context *context, Error *error) {
    UsdValue schemas = usd_ask(usd, QUERY_APPLIED_SCHEMAS, prim, NULL);
    for (size_t i = 0; i < schemas.count; i++)
        if (strstr(schemas.texts[i], "LightAPI"))
            usd_warn(usd, prim, "Its %s is ignored; only its material makes it emit.", schemas.texts[i]);
    Request request = {.prim = prim, .type = type, .context = context};
    bool ok = find_materials(usd, &request, error) && add_objects(usd, &request, error);
    free(request.subsets.at);
    free(request.materials.at);
    return ok;
}

bool usd_add_emitter(Usd *usd, const char *prim, const char *type, u32 material, const Context *context, Error *error) {
    return add_objects(usd, &(Request){.prim = prim, .type = type, .context = context, .materials = {&material, 1, 1}},
                       error);
}
