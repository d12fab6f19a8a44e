/* Reading a project's lists of edits. */
#include "original/project.h"
#include "project/entries.h"
#include "project/materials.h"
#include "project/objects.h"
#include "project/reader.h"

#include <stdio.h>

enum { LIST_LIMIT = 1 << 20, FIRST_VERSION_WITH_HIDDEN_LIGHTS = 5 };

#define SOURCE_ID PARAM_INDEX("source", ""), PARAM_TEXT("sourceMaterialId", "")
#define PART PARAM_INDEX("object", ""), PARAM_TEXT("name", ""), PARAM_INDEX("index", "")
#define IDENTITY PARAM_GROUP("identity", "", identity_fields)
#define ENTRY(...)                                                                                                     \
    (const Field[]) { PARAM_GROUP("entry", "", ((const Field[]){__VA_ARGS__, {}})) }

const Field project_list_fields[] = {
    PARAM_LIST("materials", "",
               ENTRY(SOURCE_ID, PARAM_TEXT("name", ""), PARAM_INDEX("index", ""), PARAM_TEXT("variant", ""), IDENTITY,
                     INCLUDE_FIELDS(material_file_fields)),
               0, LIST_LIMIT),
    PARAM_LIST("materialVariants", "",
               ENTRY(PARAM_NAME("name", ""), SOURCE_ID, PARAM_TEXT("materialName", ""),
                     PARAM_INDEX("materialIndex", ""), IDENTITY, INCLUDE_FIELDS(material_file_fields)),
               0, VARIANT_LIMIT),
    PARAM_LIST("lights", "",
               ENTRY(PARAM_TEXT("name", ""), PARAM_INDEX("index", ""), PARAM_FLAG("added", ""),
                     PARAM_FLAG("removed", ""), PARAM_FLAG("studio", ""), IDENTITY, INCLUDE_FIELDS(light_params)),
               0, ADDED_LIGHT_LIMIT),
    PARAM_LIST("instances", "", ENTRY(PART, PARAM_FLAG("removed", ""), IDENTITY, INCLUDE_FIELDS(node_file_fields)), 0,
               LIST_LIMIT),
    PARAM_LIST(
        "assignments", "",
        ENTRY(PART, IDENTITY,
              PARAM_LIST("materials", "", ENTRY(PARAM_INDEX("slot", ""), INCLUDE_FIELDS(material_reference_fields)), 0,
                         LIST_LIMIT)),
        0, LIST_LIMIT),
    PARAM_LIST("cameras", "", ENTRY(PARAM_NAME("name", "", .required = true), INCLUDE_FIELDS(camera_params)), 0,
               SAVED_CAMERA_LIMIT),
    {},
};

/* Applies one entry. `*key` comes as the index of the entity that it means, if any, and is left as the key of the table
 * entry that it made. */
typedef bool EntryReader(Reader *reader, json_t *entry, u32 *key, Error *error);

/* An unmatched entry is kept, and the project may be saved in another folder, so its paths are made absolute. */
static bool anchor_textures(const Reader *reader, json_t *entry, Error *error) {

    json_t *textures = json_object_get(entry, "textures");
    for (const Choice *slot = slot_choices; slot->name; slot++) {
        const char *reference = json_text_or(textures, slot->name, "");
        if (!*reference) continue;
        char *path = draft_locate(reader->draft, reference, error);
        bool ok = path && (json_object_set_new(textures, slot->name, json_string_nocheck(path)) == 0 ||
                           json_checked(NULL, error));
        free(path);
        if (!ok) return FAIL_WITHIN(error, "textures.%s", slot->name);
    }
    return true;
}

static bool read_material(Reader *reader, json_t *entry, u32 *key, Error *error) {
    SceneMaterial material = *document_material(&reader->draft->document, *key);
    return material_read(reader->draft, entry, &material, error) &&
           draft_set_material(reader->draft, *key, &material, error);
}

static bool read_variant(Reader *reader, json_t *entry, u32 *key, Error *error) {
    SceneMaterial material = reader->draft->document.asset->scene->materials.at[*key];
    if (!material_read(reader->draft, entry, &material, error)) return false;
    *key = draft_save_variant(reader->draft, *key, json_text_or(entry, "name", "Variant"), &material, error);
    return *key != NONE;
}

static bool read_light(Reader *reader, json_t *entry, u32 *key, Error *error) {
    const Document *document = &reader->draft->document;
    LightEdit edit;
    if (*key == NONE) {
        const char *name = json_text_or(entry, "name", "");
        if (strlen(name) > NAME_LIMIT) return FAIL(error, ERROR_LIMIT, "A name has at most %d bytes.", NAME_LIMIT);
        edit = document_initial_light(document, document_next_light(document, u32(json_number_or(entry, "index", 0))));
        snprintf(edit.name, sizeof edit.name, *name ? "%s" : "%sLight %u", name, edit.index);
        edit.of_studio = json_flag_or(entry, "studio", false);
        edit.options.visible_to_camera =
            json_number_or(reader->project, "schemaVersion", 1) < FIRST_VERSION_WITH_HIDDEN_LIGHTS;
    } else {
        edit = document_light_edit(document, *key);
        edit.removed = json_flag_or(entry, "removed", false);
    }
    *key = edit.index;
    return draft_set_light(reader->draft, edit, entry, error);
}

static bool read_instance(Reader *reader, json_t *entry, u32 *key, Error *error) {
    Document *document = &reader->draft->document;
    InstanceEdit edit = document_instance_edit(document, *key);
    edit.removed = json_flag_or(entry, "removed", false);
    if (!node_read(entry, &edit.node, error)) return false;
    if (edit.node.parent != NONE && !document_object(document, edit.node.parent))
        return FAIL(error, ERROR_FORMAT, "Its parent, object %u, does not exist.", edit.node.parent);
    return table_put(&document->instances, PLAIN_ENTRY(InstanceEdit), &edit, error);
}

static bool finds_materials(const Document *document, const json_t *entry) {
    const json_t *materials = json_object_get(entry, "materials");
    for (size_t i = 0; i < json_array_size(materials); i++)
        if (material_of_reference(document, json_array_get(materials, i)) == NONE) return false;
    return true;
}

static bool read_assignment(Reader *reader, json_t *entry, u32 *key, Error *error) {
    const json_t *materials = json_object_get(entry, "materials");
    for (int pass = 0; pass < 2; pass++) /* that of all slots comes first, since it replaces the others */
        for (size_t i = 0; i < json_array_size(materials); i++) {
            const json_t *reference = json_array_get(materials, i);
            SlotMaterial choice = {u32(json_number_or(reference, "slot", NONE)),
                                   material_of_reference(&reader->draft->document, reference)};
            if ((choice.slot != NONE) == pass && !draft_assign(reader->draft, *key, choice, error)) return false;
        }
    return true;
}

static bool read_camera(Reader *reader, json_t *entry, u32 *key, Error *error) {
    Camera camera = settings_default().camera;
    camera_read(&reader->draft->document, entry, &camera);
    *key = draft_save_camera(reader->draft, json_text_or(entry, "name", ""), camera, error);
    return *key != NONE;
}

bool keep_preserved(Reader *reader, const char *key, json_t *members, Error *error) {
    json_t **preserved = &reader->draft->document.preserved;
    *preserved = json_merged(*preserved, json_pack("{s:o}", key, members));
    return json_checked(*preserved, error) != NULL;
}

typedef struct {
    const char *key;
    const EntityList *entities; /* NULL if its entries name nothing in the scene */
    EntryReader *read;
} List;

typedef struct {
    u32 position; /* in the list */
    Match match;
} Placement;

static int compare_placements(const void *left, const void *right) {
    const Placement *a = left, *b = right;
    if (a->match.index != b->match.index) return a->match.index < b->match.index ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

/* In the order of the table's keys, so that each entry is appended. Variants keep the file's order, which is theirs. */
static Placement *place_entries(const Reader *reader, const List *list, const json_t *entries, Error *error) {
    size_t count = json_array_size(entries);
    Placement *placements = NULL;
    Match *matches = list->entities ? entries_match(&reader->draft->document, list->entities, entries,
                                                    original_matches_by_source_id(reader->project) &&
                                                        list->entities->kind == ENTITY_MATERIAL,
                                                    error)
                                    : NULL;
    if ((matches || !list->entities) && ALLOCATE(placements, count, error)) {
        for (u32 i = 0; i < count; i++) placements[i] = (Placement){i, matches ? matches[i] : (Match){.index = NONE}};
        if (list->entities != &variant_list) qsort(placements, count, sizeof *placements, compare_placements);
    }
    free(matches);
    return placements;
}

static void warn_of_unmatched(const Reader *reader, const List *list, const json_t *entry, Placement placement) {
    const char *name = json_text_or(entry, list->entities->name_key, "");
    bool is_unsure = placement.match.namesakes && (*name || json_object_get(entry, "identity"));
    warnings_add(&reader->draft->warnings, "%s: %s[%u] (\"%s\") %s; it has no effect, but stays in the project.",
                 reader->name, list->key, placement.position, name,
                 is_unsure ? "cannot be told for sure from others of that name, or with none"
                           : "names nothing in the scene");
}

static bool read_list(Reader *reader, const List *list, Error *error) {
    const Field *fields = field_find(project_list_fields, list->key)->members->members;
    json_t *entries = json_object_get(reader->project, list->key), *unmatched = json_array(), *unknown = json_object();
    Placement *placements = place_entries(reader, list, entries, error);
    bool ok = placements != NULL;
    for (size_t i = 0; ok && i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, placements[i].position);
        u32 key = placements[i].match.index;
        bool applies =
            key != NONE || !list->entities || (list->entities == &light_list && json_flag_or(entry, "added", false));
        applies &= list->read != read_assignment || finds_materials(&reader->draft->document, entry);
        ok = (applies ? list->read(reader, entry, &key, error) : anchor_textures(reader, entry, error)) ||
             FAIL_WITHIN(error, "%s[%u]", list->key, placements[i].position);
        if (ok && applies) {
            char text[16];
            snprintf(text, sizeof text, "%u", key);
            unknown = json_with(unknown, text, fields_unknown(fields, entry));
        } else if (ok) {
            warn_of_unmatched(reader, list, entry, placements[i]);
            unmatched = json_plus(unmatched, json_incref(entry));
        }
    }
    ok = ok && keep_preserved(reader, list->key, json_incref(unknown), error) &&
         keep_preserved(reader, "unmatched", json_pack("{s:O}", list->key, unmatched), error);
    json_decref(unknown);
    json_decref(unmatched);
    free(placements);
    return ok;
}

bool read_lists(Reader *reader, Error *error) {
    static const List lists[] = {{"materials", &material_list, read_material},
                                 {"materialVariants", &variant_list, read_variant},
                                 {"lights", &light_list, read_light},
                                 {"instances", &instance_list, read_instance},
                                 {"assignments", &instance_list, read_assignment},
                                 {"cameras", NULL, read_camera}};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (!read_list(reader, &lists[i], error)) return false;
    return !table_count(reader->draft->document.assignments) || draft_assemble(reader->draft, error);
}
