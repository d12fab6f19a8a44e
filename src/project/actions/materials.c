/* Actions on materials, their textures and their variants. */
#include "project/actions.h"

#include "original/params.h"
#include "project/arrange.h"
#include "project/materials.h"

#include <stdio.h>
#include <string.h>

const Field material_id_fields[] = {
    PARAM_INDEX("index", "The material's index, as in list_materials."),
    PARAM_TEXT("name", "Or its name."),
    {},
};

static bool names_material(const json_t *params) {
    return json_object_get(params, "index") || json_object_get(params, "name");
}

bool find_material(const Document *document, const json_t *params, u32 *index, Error *error) {
    const json_t *id = json_object_get(params, json_object_get(params, "index") ? "index" : "name");
    if (!id) return FAIL(error, ERROR_ARGUMENT, "Give the material's index or name.");
    return catalog_find(document, material_catalog(document), id, index, error);
}

static const SceneMaterial *imported_material(const Draft *draft, u32 index) {
    return &draft->document.asset->scene->materials.at[index];
}

/* Short names for the most used members of gltfExtensions. */
#define SHORTCUT(...) MEMBER(SceneMaterial, __VA_ARGS__)
static const Field shortcut_fields[] = {
    SHORTCUT(ior, "ior", NUMBER(0, 1, 3), "The index of refraction: water 1.33, glass 1.5."),
    SHORTCUT(transmission, "transmission", NUMBER(0, 0, 1), "1 is glass."),
    SHORTCUT(thickness, "thickness", NUMBER(0, 0, UNBOUNDED), "0 is a thin sheet; any more makes the mesh a solid."),
    SHORTCUT(clearcoat, "clearcoat", NUMBER(0, 0, 1), "The strength of a clear layer on top."),
    SHORTCUT(clearcoat_roughness, "clearcoatRoughness", NUMBER(0, 0, 1), "That layer's roughness."),
    {},
};

static bool edit_material(Draft *draft, const json_t *params, u32 index, SceneMaterial *material, Error *error) {
    fields_read(shortcut_fields, params, material);
    /* A colour of emission that is given with no strength is meant to shine. */
    if (json_array_size(json_object_get(params, "emissive")) == 3 && material->emissive[3] == 0)
        material->emissive[3] = 1;
    return material_read(draft, params, material, error) && draft_set_material(draft, index, material, error);
}

static bool set_material(Draft *draft, json_t *params, Error *error) {
    u32 index;
    if (!find_material(&draft->document, params, &index, error)) return false;
    bool reset = json_flag_or(params, "resetToSource", false);
    SceneMaterial material = *(reset ? imported_material(draft, index) : document_material(&draft->document, index));
    const json_t *cleared = json_object_get(params, "clearTextures");
    for (size_t i = 0; i < json_array_size(cleared); i++)
        material.textures[choice_read(slot_choices, json_array_get(cleared, i))].image = NONE;
    return edit_material(draft, params, index, &material, error);
}

static bool create_material(Draft *draft, json_t *params, Error *error) {
    const Document *document = &draft->document;
    const json_t *original_id = json_object_get(params, "copyOf");
    u32 id = document->next_id, original = NONE;
    if (original_id && !catalog_find(document, material_catalog(document), original_id, &original, error)) return false;
    const char *usual = original == NONE ? "" : document_material(document, original)->name;
    char name[NAME_LIMIT + 1];
    unique_name(document, material_catalog(document), json_text_or(params, "name", *usual ? usual : "New material"),
                name);
    if (!draft_add_material_source(draft, id, name, original, error) || !draft_assemble(draft, error)) return false;
    u32 index = document_source(document, id).first_material;
    SceneMaterial material = *document_material(document, original == NONE ? index : original);
    material.name = imported_material(draft, index)->name;
    material.source_id = imported_material(draft, index)->source_id;
    return edit_material(draft, params, index, &material, error) &&
           draft_report(draft, json_pack("{s:i, s:o}", "material", index, "name", json_text(name)), error);
}

static bool set_material_texture(Draft *draft, json_t *params, Error *error) {
    u32 index, slot = choice_read(slot_choices, json_object_get(params, "slot"));
    if (!find_material(&draft->document, params, &index, error)) return false;
    SceneMaterial material = *document_material(&draft->document, index);
    const char *path = json_flag_or(params, "clear", false) ? "" : json_text_or(params, "path", NULL);
    if (json_flag_or(params, "resetToSource", false))
        material.textures[slot] = imported_material(draft, index)->textures[slot];
    if (path && !material_load_texture(draft, &material, slot, path, error)) return false;
    binding_read(params, &material.textures[slot]);
    return draft_set_material(draft, index, &material, error);
}

static bool reset_material(Draft *draft, json_t *params, Error *error) {
    u32 index;
    return find_material(&draft->document, params, &index, error) &&
           table_remove(&draft->document.materials, index, error);
}

static const char *variant_name(const json_t *params) {
    return json_text_or(params, "variant", original_variant_name(params));
}

static bool save_material_variant(Draft *draft, json_t *params, Error *error) {
    u32 index;
    if (!find_material(&draft->document, params, &index, error)) return false;
    char name[NAME_LIMIT + 1];
    snprintf(name, sizeof name, *variant_name(params) ? "%s" : "%sVariant %u", variant_name(params),
             table_next_key(draft->document.variants, 0) + 1);
    return draft_save_variant(draft, index, name, document_material(&draft->document, index), error) != NONE &&
           draft_report(draft, json_pack("{s:s}", "variant", name), error);
}

/* Leaves NULL in `*found` if there is none, and fails if several materials have a variant of that name. */
static bool find_variant(const Document *document, const json_t *params, const MaterialVariant **found, Error *error) {
    u32 index = NONE, position = u32(json_number_or(params, "variantIndex", NONE)), count = 0;
    if (names_material(params) && !find_material(document, params, &index, error)) return false;
    char materials[200] = "";
    *found = NULL;
    for (u32 i = 0; i < table_count(document->variants); i++) {
        const MaterialVariant *variant = table_at(document->variants, i);
        if ((index != NONE && variant->material_index != index) ||
            (position == NONE ? strcmp(variant->name, variant_name(params)) != 0 : position != i))
            continue;
        *found = variant;
        snprintf(materials + strlen(materials), sizeof materials - strlen(materials), "%s%u", count++ ? ", " : "",
                 variant->material_index);
    }
    return count <= 1 || FAIL(error, ERROR_ARGUMENT,
                              "The variant \"%s\" is ambiguous: %u materials have one. Give the index of one: %s.",
                              variant_name(params), count, materials);
}

static bool fail_without_variant(const json_t *params, Error *error) {
    return FAIL(error, ERROR_ARGUMENT, "There is no such variant%s; list_material_variants names those that there are.",
                names_material(params) ? " of that material" : "");
}

static bool apply_material_variant(Draft *draft, json_t *params, Error *error) {
    Document *document = &draft->document;
    const MaterialVariant *variant;
    if (!find_variant(document, params, &variant, error)) return false;
    if (variant) return draft_set_material(draft, variant->material_index, &variant->material, error);
    Catalog of_scene = scene_variant_catalog(document);
    document->scene_variant = catalog_match(document, of_scene, variant_name(params), NONE);
    if (document->scene_variant == NONE || names_material(params)) return fail_without_variant(params, error);
    return catalog_check_name(document, of_scene, variant_name(params), error);
}

static bool delete_material_variant(Draft *draft, json_t *params, Error *error) {
    const MaterialVariant *variant;
    if (!find_variant(&draft->document, params, &variant, error)) return false;
    if (!variant) return fail_without_variant(params, error);
    return draft_remove_entry(draft, &draft->document.variants, "materialVariants", variant->serial, error);
}

static const Field material_params[] = {
    INCLUDE_FIELDS(material_id_fields),
    INCLUDE_FIELDS(material_fields),
    INCLUDE_FIELDS(shortcut_fields),
    PARAM_GROUP("textures", "An image file for each slot.", texture_path_fields),
    PARAM_LIST("clearTextures", "Slots to empty.",
               &(const Field)PARAM_CHOICE("slot", "", slot_choices, .by_index = true), 0, SLOT_COUNT),
    PARAM_FLAG("resetToSource", "Starts from the imported material."),
    {},
};

static const Field new_material_params[] = {
    PARAM_NAME("name", "It gets a number if another material has it."),
    PARAM_ID("copyOf", "The name or index of a material to start from. Default: a grey plastic."),
    INCLUDE_FIELDS(material_fields),
    INCLUDE_FIELDS(shortcut_fields),
    {},
};

static const Field texture_params[] = {
    INCLUDE_FIELDS(material_id_fields),
    PARAM_CHOICE("slot", "Its key or index.", slot_choices, .by_index = true, .required = true),
    PARAM_TEXT("path", "An image file."),
    INCLUDE_FIELDS(binding_fields),
    PARAM_FLAG("clear", "Empties the slot."),
    PARAM_FLAG("resetToSource", "Starts from the imported image and binding."),
    {},
};

static const Field new_variant_params[] = {
    INCLUDE_FIELDS(material_id_fields),
    PARAM_NAME("variant", "The variant's name."),
    ORIGINAL_VARIANT_NAME,
    {},
};

static const Field variant_params[] = {
    INCLUDE_FIELDS(new_variant_params), PARAM_INDEX("variantIndex", "Or its index, as in list_material_variants."), {}};

const Action material_edits[] = {
    {"set_material", "Changes a material's factors and images.", material_params, .edit = set_material},
    {"create_material", "Makes a material, or a copy of one, for assign_material.", new_material_params,
     .edit = create_material, .keeps_work = true},
    {"set_material_texture", "Loads, clears or places the image in one slot of a material.", texture_params,
     .edit = set_material_texture},
    {"reset_material", "Puts a material back as it was imported.", material_id_fields, .edit = reset_material},
    {"save_material_variant", "Keeps a material's present state in the project under a name.", new_variant_params,
     .edit = save_material_variant},
    {"apply_material_variant",
     "Gives a material one of its saved variants. With no material, a scene's variant will also do.", variant_params,
     .edit = apply_material_variant},
    {"delete_material_variant", "Removes a saved variant.", variant_params, .edit = delete_material_variant},
    {},
};
