#include "export/exporter.h"

#include <stdarg.h>
#include <stdio.h>

void material_warn(const Exporter *exporter, const SceneMaterial *material, const char *format, ...) {
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    warnings_add(exporter->warnings, "material \"%.200s\": %s", material->name, text);
}

static void report_material(const Exporter *exporter, const SceneMaterial *material) {
    const struct {
        bool present;
        const char *what;
    } losses[] = {
        {material->kind == MATERIAL_MIX, "mix of two materials"},
        {material->kind == MATERIAL_INTERFACE || material->invisible, "invisibility"},
        {material->priority > 0, "priority among solids"},
        {material->conductor, "complex index of refraction"},
        {material->internal_reflection, "internal reflection"},
        {material->inside_medium != NONE || material->outside_medium != NONE, "medium"},
        {slot_has_image(exporter->scene, material, SLOT_BUMP), "bump map"},
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        if (losses[i].present) material_warn(exporter, material, "Its %s is left out.", losses[i].what);
}

bool export_scene(const Scene *scene, const char *path, const Roots *roots, Warnings *warnings, Error *error) {
    bool is_glb = path_has_suffix(path, ".glb");
    if (!is_glb && !path_has_suffix(path, ".mtlx"))
        return FAIL(error, ERROR_ARGUMENT, "Cannot write %s: the name of an export ends in .glb or .mtlx.", path);
    if (!roots_check(roots, path, error) || !file_prepare(path, error)) return false;
    Exporter exporter = {.scene = scene, .path = path, .roots = roots, .warnings = warnings};
    for (size_t i = 0; i < scene->materials.count; i++) report_material(&exporter, &scene->materials.at[i]);
    bool ok = (is_glb ? export_glb : export_materialx)(&exporter, error);
    names_free(&exporter.images);
    for (size_t i = 0; i < exporter.packed.count; i++) free(exporter.packed.at[i].png.at);
    ARRAY_FREE(&exporter.packed);
    return ok;
}
