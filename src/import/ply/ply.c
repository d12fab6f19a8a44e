/* A PLY file as a scene, and as a mesh of pbrt's. */
#include "import/ply/ply.h"

#include "import/maps/maps.h"
#include "import/ply/file.h"
#include "kernel/film/tonemap.h"

#include <stdio.h>
#include <string.h>

bool ply_read(Importer *importer, Bytes bytes, Mesh *mesh, Error *error) {
    Ply ply = {};
    Polygons *polygons = &ply.polygons;
    bool ok = ply_read_header(&ply, bytes, error) && ply_read_elements(&ply, error);
    attribute_free(&polygons->attributes[ATTRIBUTE_COLOR]);
    ok = ok && polygons_to_mesh(importer, polygons, (FaceRun){"", 0, u32(polygons->faces.count), NONE}, (Point){}, mesh,
                                NULL, error);
    ply_free(&ply);
    return ok;
}

static void report_element(Importer *importer, const PlyElement *element) {
    char names[600] = "";
    for (size_t i = 0; i < element->property_count; i++) {
        size_t length = strlen(names);
        if (element->properties[i].role == ROLE_NONE)
            snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "", element->properties[i].name);
    }
    if (element->kind == PLY_OTHER)
        importer_warn(importer, "%s: The element \"%.60s\" is ignored.", importer->path, element->name);
    else if (*names)
        importer_warn(importer, "%s: These properties of \"%s\" are ignored: %s.", importer->path, element->name,
                      names);
}

static void report_ignored(Importer *importer, const Ply *ply) {
    for (size_t i = 0; i < ply->element_count; i++)
        if (ply->elements[i].count) report_element(importer, &ply->elements[i]);
    const char *path = importer->path, *rest = ply->at + (ply->text ? strspn(ply->at, " \t\r\n\x1a") : 0);
    if (ply->unknown_keyword)
        importer_warn(importer, "%s: The header's line \"%.60s\" is ignored.", path, ply->unknown_keyword);
    if (ply->has_alpha) importer_warn(importer, "%s: \"alpha\" is ignored, so the surface is opaque.", path);
    if (ply->has_short_faces) importer_warn(importer, "%s: Faces with fewer than three corners are left out.", path);
    if (ply->has_extra_values)
        importer_warn(importer, "%s: Lines hold more values than the header declares; those are ignored.", path);
    if (ply->end - rest > 2) importer_warn(importer, "%s: Data after all that the header declares is ignored.", path);
    if (ply->vertex_count && !ply->polygons.faces.count)
        importer_warn(importer, "%s: It is a point cloud, and points are left out. Make a mesh of it first.", path);
}

static bool add_material(Importer *importer, const Ply *ply, size_t index, Error *error) {
    if (!maps_add_material(importer, "", 1, error)) return false;
    SceneMaterial *material = &importer->scene->materials.at[index];
    if (index < ply->material_colors.count) {
        vec3 color = ply->material_colors.at[index];
        for (int i = 0; i < 3; i++) material->base_color[i] = color[i] > 0 ? srgb_decode(min(color[i], 1.0f)) : 0;
    }
    return index >= ply->texture_files.count || maps_add_image(importer, importer->folder, ply->texture_files.at[index],
                                                               &material->textures[SLOT_BASE_COLOR].image, error);
}

/* One for each texture or material of the file, and a white one if some face has neither. */
static bool add_materials(Importer *importer, Ply *ply, Error *error) {
    u32 listed = max(u32(ply->texture_files.count), u32(ply->material_colors.count)), count = max(listed, 1u);
    for (size_t i = 0; i < ply->polygons.faces.count; i++) {
        u32 *material = &ply->polygons.faces.at[i].material;
        *material = min(*material, listed);
        count = max(count, *material + 1);
    }
    for (u32 i = 0; i < count; i++)
        if (!add_material(importer, ply, i, error)) return false;
    return maps_settle_materials(importer, NULL, error);
}

bool ply_import(Importer *importer, Error *error) {
    Bytes bytes;
    if (!importer_read_model(importer, &bytes, error)) return false;
    Ply ply = {};
    FaceRuns runs = {};
    bool ok = ply_read_header(&ply, bytes, error) && ply_read_elements(&ply, error);
    if (ok) report_ignored(importer, &ply);
    ok = ok && add_materials(importer, &ply, error) && polygons_split_by_material(&ply.polygons, "", &runs, error) &&
         polygons_add_objects(importer, &ply.polygons, &runs, error);
    free(runs.at);
    ply_free(&ply);
    free(bytes.at);
    return ok;
}
