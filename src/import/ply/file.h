/* A PLY file that is being read. */
#ifndef IMPORT_PLY_FILE_H
#define IMPORT_PLY_FILE_H

#include "import/polygons/polygons.h"

enum { PLY_ELEMENT_LIMIT = 16, PLY_PROPERTY_LIMIT = 128 };

typedef enum {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT32,
    PLY_FLOAT64,
    PLY_TYPE_COUNT
} PlyType;

typedef enum { PLY_VERTICES, PLY_FACES, PLY_STRIPS, PLY_MATERIALS, PLY_OTHER } PlyKind;

/* What a property is to us. A vector's components follow its first. */
typedef enum {
    ROLE_POSITION = 0,
    ROLE_NORMAL = 3,
    ROLE_UV = 6,
    ROLE_COLOR = 8,
    ROLE_ALPHA = 11,
    ROLE_MATERIAL,
    ROLE_CORNERS,    /* a list */
    ROLE_CORNER_UVS, /* a list */
    ROLE_NONE
} PlyRole;

typedef struct {
    const char *name;
    PlyType type, length_type; /* the second is PLY_TYPE_COUNT unless it is a list */
    PlyRole role;
} PlyProperty;

typedef struct {
    const char *name;
    PlyKind kind;
    size_t count, property_count;
    unsigned roles; /* a bit for each that it has */
    PlyProperty properties[PLY_PROPERTY_LIMIT];
} PlyElement;

/* Names point into the file's bytes. Released with ply_free. */
typedef struct {
    char *at, *end; /* what is left to read */
    bool text, swapped;
    size_t element_count, vertex_count;
    PlyElement elements[PLY_ELEMENT_LIMIT];
    const char *unknown_keyword; /* the header's first, or NULL */
    ARRAY(const char *)texture_files;

    Polygons polygons; /* a face's `material` is the file's number of its texture or material */
    ARRAY(vec3) material_colors; /* sRGB */
    bool has_alpha, has_short_faces, has_extra_values;
} Ply;

static inline bool ply_has(const PlyElement *element, PlyRole role) { return element->roles >> role & 1; }

/* header.c */
bool ply_read_header(Ply *ply, Bytes bytes, Error *error);
size_t ply_type_size(PlyType type);

/* elements.c */
bool ply_read_elements(Ply *ply, Error *error);
void ply_free(Ply *ply);

#endif
