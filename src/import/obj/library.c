/* Finding MTL files, and the materials by their names. */
#include "import/obj/obj.h"

#include <string.h>

static constexpr f32 DEFAULT_GREY = 0.6f;

bool obj_find_material(ObjMaterials *materials, const char *name, u32 *index, Error *error) {
    if (!*name) name = DEFAULT_MATERIAL_NAME;
    *index = names_find(&materials->materials, name);
    if (*index != NONE) return true;
    *index = u32(materials->defined.count);
    return maps_add_material(materials->importer, name, DEFAULT_GREY, error) &&
           ARRAY_PUSH(&materials->defined, error, *index == 0) && names_set(&materials->materials, name, *index, error);
}

bool obj_report(ObjMaterials *materials, const char *path, size_t line, const char *what, const char *reason,
                Error *error) {
    if (names_find(&materials->reported, what) != NONE) return true;
    importer_warn(materials->importer, "%s:%zu: \"%.60s\" is ignored%s%s.", path, line, what, *reason ? ": " : "",
                  reason);
    return names_set(&materials->reported, what, 0, error);
}

static bool read_library(ObjMaterials *materials, const char *path, Error *error) {
    if (names_find(&materials->libraries, path) != NONE) return true;
    if (!names_set(&materials->libraries, path, 0, error)) return false;
    Bytes text;
    if (importer_read_file(materials->importer, path, &text, error)) {
        bool ok = mtl_read(materials, path, text, error);
        free(text.at);
        return ok;
    }
    if (error->id == ERROR_OUT_OF_MEMORY || error->id == ERROR_LIMIT) return false;
    importer_warn(materials->importer, "%s: %s", materials->importer->path, error->message);
    materials->lacks_library = true;
    return true;
}

/* Reads it if it is there, or if `required`, which gives the warning. */
static bool try_library(ObjMaterials *materials, const char *reference, bool required, bool *found, Error *error) {
    char *path = maps_locate(materials->importer, materials->importer->folder, reference, found, error);
    bool ok = path && (!(*found || required) || read_library(materials, path, error));
    free(path);
    return ok;
}

static bool try_namesake(ObjMaterials *materials, bool *found, Error *error) {
    const char *name = path_name(materials->importer->path);
    char *reference = text_format(error, "%.*smtl", (int)(strlen(name) - strlen("obj")), name);
    bool ok = reference && try_library(materials, reference, false, found, error);
    free(reference);
    return ok;
}

/* Cuts off the first name of a list. A name ends at ".mtl" and a blank, so that it may hold blanks too. */
static char *take_name(char **names) {
    char *name = *names, *end;
    if (*name == '"' && (end = strchr(name + 1, '"'))) {
        name++;
    } else {
        for (end = name; (end = strcasestr(end, ".mtl")) && end[4] != ' ' && end[4] != '\t';) end++;
        end = end ? end + 4 : name + strlen(name);
    }
    *names = *end ? end + 1 + strspn(end + 1, " \t") : end;
    *end = '\0';
    return name;
}

bool obj_read_libraries(ObjMaterials *materials, char *names, Error *error) {
    while (*names) {
        bool found;
        const char *name = take_name(&names);
        if (!try_library(materials, name, true, &found, error) || (!found && !try_namesake(materials, &found, error)))
            return false;
    }
    return true;
}

bool obj_finish_materials(ObjMaterials *materials, Error *error) {
    bool all_defined = true, found;
    for (size_t i = 0; i < materials->defined.count; i++) all_defined &= materials->defined.at[i];
    if (!all_defined && !try_namesake(materials, &found, error)) return false;
    for (size_t i = 0; !materials->lacks_library && i < materials->defined.count; i++)
        if (!materials->defined.at[i])
            importer_warn(materials->importer, "%s: No MTL file defines the material \"%s\", so it is grey.",
                          materials->importer->path, materials->importer->scene->materials.at[i].name);
    return true;
}

void obj_materials_free(ObjMaterials *materials) {
    names_free(&materials->materials);
    names_free(&materials->libraries);
    names_free(&materials->reported);
    free(materials->defined.at);
}
