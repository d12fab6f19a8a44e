/* Wavefront OBJ and MTL, with MTL's PBR extension. */
#ifndef IMPORT_OBJ_OBJ_H
#define IMPORT_OBJ_OBJ_H

#include "import/lines.h"
#include "import/maps/maps.h"

/* What the OBJ file and its libraries share. */
typedef struct {
    Importer *importer;
    Names materials; /* all that were used or defined, with their index in the scene */
    ARRAY(bool) defined; /* for each of the scene's materials */
    u32 last_defined;
    Names libraries; /* the paths that were tried */
    bool lacks_library;
    Names reported; /* the statements and options that were ignored */
} ObjMaterials;

/* library.c */

/* The index of the material of that name, which is added if it is new. An empty name is the default material's. */
bool obj_find_material(ObjMaterials *materials, const char *name, u32 *index, Error *error);
/* Reads what follows `mtllib`. A library that is missing is a warning. */
bool obj_read_libraries(ObjMaterials *materials, char *names, Error *error);
/* Looks for materials that are still undefined in the library that is named as the OBJ file is, and reports the rest.
 */
bool obj_finish_materials(ObjMaterials *materials, Error *error);
void obj_materials_free(ObjMaterials *materials);
/* Warns that `what` is ignored, at the first place where it is met. `reason` may be empty. */
bool obj_report(ObjMaterials *materials, const char *path, size_t line, const char *what, const char *reason,
                Error *error);

/* An MTL file that is being read. */
typedef struct {
    ObjMaterials *materials;
    const char *path;
    char *folder;
    Lines lines;
    bool from_blender;
    f32 whole_coat; /* the value of `Pc` for a weight of 1 */
} Mtl;

/* mtl.c */
bool mtl_read(ObjMaterials *materials, const char *path, Bytes text, Error *error);

static inline bool mtl_report(const Mtl *mtl, const char *what, const char *reason, Error *error) {
    return obj_report(mtl->materials, mtl->path, mtl->lines.number, what, reason, error);
}

/* mtl_map.c: reads the options and the file name that follow a statement such as `map_Kd`. */
bool mtl_read_map(const Mtl *mtl, char *line, u32 slot, SceneMaterial *material, Error *error);

#endif
