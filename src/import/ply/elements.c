/* The data that follows the header. */
#include "import/ply/file.h"

#include <string.h>

typedef ARRAY(double) Numbers;

/* One vertex, face or other item. */
typedef struct {
    double scalars[ROLE_NONE + 1];
    Numbers corners, uvs;
    bool damaged; /* or cut short */
} Item;

static inline double read_scalar(Ply *ply, PlyType type, Item *item) {
    if (ply->text) {
        char *end = NULL;
        double value = parse_number(ply->at, &end);
        item->damaged |= end == ply->at || !strchr(" \t\r\n\x1a", *end);
        if (!item->damaged) ply->at = end;
        return value;
    }
    size_t size = ply_type_size(type);
    item->damaged |= (size_t)(ply->end - ply->at) < size;
    if (item->damaged) return 0;
    uint64_t bits = 0;
    if (ply->end - ply->at >= 8)
        memcpy(&bits, ply->at, 8);
    else
        memcpy(&bits, ply->at, size);
    ply->at += size;
    if (ply->swapped) bits = __builtin_bswap64(bits) >> (64 - 8 * size);
    switch (type) {
    case PLY_INT8: return (int8_t)bits;
    case PLY_UINT8: return (uint8_t)bits;
    case PLY_INT16: return (int16_t)bits;
    case PLY_UINT16: return (uint16_t)bits;
    case PLY_INT32: return (i32)bits;
    case PLY_UINT32: return u32(bits);
    case PLY_FLOAT32: return uintBitsToFloat(u32(bits));
    default: return __builtin_bit_cast(double, bits);
    }
}

static bool read_list(Ply *ply, const PlyProperty *property, Item *item, Error *error) {
    Numbers *list = property->role == ROLE_CORNERS      ? &item->corners
                    : property->role == ROLE_CORNER_UVS ? &item->uvs
                                                        : NULL;
    double length = read_scalar(ply, property->length_type, item);
    item->damaged |= !(length >= 0 && length <= (double)(ply->end - ply->at));
    if (list) list->count = 0;
    for (size_t i = 0; !item->damaged && i < (size_t)length; i++) {
        double value = read_scalar(ply, property->type, item);
        if (list && !ARRAY_PUSH(list, error, value)) return false;
    }
    return true;
}

/* A colour of an integer type runs to 255, or with 16 bits to 65,535. */
static double color_range(PlyType type) { return type >= PLY_FLOAT32 ? 1 : type == PLY_UINT16 ? 65535 : 255; }

static bool read_item(Ply *ply, const PlyElement *element, Item *item, Error *error) {
    for (const PlyProperty *property = element->properties; property < element->properties + element->property_count;
         property++) {
        if (property->length_type != PLY_TYPE_COUNT) {
            if (!read_list(ply, property, item, error)) return false;
            continue;
        }
        item->scalars[property->role] = read_scalar(ply, property->type, item);
        if (property->role >= ROLE_COLOR && property->role <= ROLE_ALPHA)
            item->scalars[property->role] /= color_range(property->type);
    }
    if (ply->text && !item->damaged) { /* each item has a line of its own */
        ply->at += strspn(ply->at, " \t\x1a");
        ply->has_extra_values |= !strchr("\r\n", *ply->at);
        ply->at += strcspn(ply->at, "\r\n");
    }
    ply->has_alpha |= item->scalars[ROLE_ALPHA] < 1;
    return true;
}

static vec4 item_vector(const Item *item, PlyRole role) { return vec4(vec3_from_numbers(item->scalars + role), 0); }

static bool add_vertex(Ply *ply, const PlyElement *element, const Item *item, Error *error) {
    Attribute *attributes = ply->polygons.attributes;
    const double *position = item->scalars + ROLE_POSITION;
    return ARRAY_PUSH(&ply->polygons.positions, error, (Point){{position[0], position[1], position[2]}}) &&
           (!ply_has(element, ROLE_NORMAL) ||
            ARRAY_PUSH(&attributes[ATTRIBUTE_NORMAL].values, error, item_vector(item, ROLE_NORMAL))) &&
           (!ply_has(element, ROLE_UV) ||
            ARRAY_PUSH(&attributes[ATTRIBUTE_UV0].values, error,
                       vec4(f32(item->scalars[ROLE_UV]), f32(item->scalars[ROLE_UV + 1]), 0, 0))) &&
           (!ply_has(element, ROLE_COLOR) ||
            ARRAY_PUSH(&attributes[ATTRIBUTE_COLOR].values, error, item_vector(item, ROLE_COLOR)));
}

static bool add_corner(Ply *ply, double index, Error *error) {
    if (!(index >= 0 && index < (double)ply->vertex_count))
        return FAIL(error, ERROR_FORMAT, "A face has the index %.0f, which is out of range: there are %zu vertices.",
                    index, ply->vertex_count);
    return ARRAY_PUSH(&ply->polygons.corners, error, u32(index));
}

/* Gives the last corner the attribute's last value. */
static bool index_last_value(const Polygons *polygons, Attribute *attribute, Error *error) {
    return attribute_pad(attribute, polygons->corners.count - 1, error) &&
           ARRAY_PUSH(&attribute->indices, error, u32(attribute->values.count - 1));
}

/* The UVs and colours of faces, which are kept apart from those of vertices until the end. */
typedef struct {
    Attribute uvs, colors;
} FaceAttributes;

static bool add_face(Ply *ply, const PlyElement *element, const Item *item, FaceAttributes *attributes, Error *error) {
    Polygons *polygons = &ply->polygons;
    size_t first = polygons->corners.count;
    bool has_color = ply_has(element, ROLE_COLOR), has_uvs = item->uvs.count >= 2 * item->corners.count;
    ply->has_short_faces |= item->corners.count < 3;
    if (item->corners.count < 3) return true;
    if (has_color && !ARRAY_PUSH(&attributes->colors.values, error, item_vector(item, ROLE_COLOR))) return false;
    for (size_t i = 0; i < item->corners.count; i++) {
        if (!add_corner(ply, item->corners.at[i], error) ||
            (has_color && !index_last_value(polygons, &attributes->colors, error)))
            return false;
        if (!has_uvs) continue;
        vec4 uv = vec4(f32(item->uvs.at[2 * i]), f32(item->uvs.at[2 * i + 1]), 0, 0);
        if (!ARRAY_PUSH(&attributes->uvs.values, error, uv) || !index_last_value(polygons, &attributes->uvs, error))
            return false;
    }
    double material = item->scalars[ROLE_MATERIAL];
    return polygons_end_face(polygons, first, material >= 0 && material < NONE ? u32(material) : NONE, 0, error);
}

/* An index of -1 starts a new strip. */
static bool add_strips(Ply *ply, const Numbers *indices, Error *error) {
    for (size_t i = 0, length = 0; i < indices->count; i++) {
        length = indices->at[i] == -1 ? 0 : length + 1;
        if (length < 3) continue;
        const double *last = &indices->at[i];
        size_t first = ply->polygons.corners.count;
        if (last[0] == last[-1] || last[0] == last[-2] || last[-1] == last[-2]) continue;
        if (!add_corner(ply, last[length % 2 ? -2 : -1], error) ||
            !add_corner(ply, last[length % 2 ? -1 : -2], error) || !add_corner(ply, last[0], error) ||
            !polygons_end_face(&ply->polygons, first, 0, 0, error))
            return false;
    }
    return true;
}

static bool fail_damaged(const Ply *ply, const PlyElement *element, size_t index, Error *error) {
    const char *word = ply->text ? ply->at + strspn(ply->at, " \t\r\n") : "";
    int length = (int)strcspn(word, " \t\r\n");
    if (!length)
        return FAIL(error, ERROR_FORMAT, "The data is cut short or damaged at %.60s %zu.", element->name, index);
    return FAIL(error, ERROR_FORMAT, "The data is damaged at %.60s %zu: \"%.*s\" is not a number that fits there.",
                element->name, index, min(length, 40), word);
}

static bool read_element(Ply *ply, const PlyElement *element, FaceAttributes *attributes, Error *error) {
    Item item = {.scalars[ROLE_ALPHA] = 1};
    bool ok = true;
    for (size_t i = 0; ok && i < element->count && element->property_count; i++) {
        ok = read_item(ply, element, &item, error) && (!item.damaged || fail_damaged(ply, element, i, error));
        if (!ok) break;
        if (element->kind == PLY_VERTICES) ok = add_vertex(ply, element, &item, error);
        if (element->kind == PLY_FACES) ok = add_face(ply, element, &item, attributes, error);
        if (element->kind == PLY_STRIPS) ok = add_strips(ply, &item.corners, error);
        if (element->kind == PLY_MATERIALS)
            ok = ARRAY_PUSH(&ply->material_colors, error,
                            ply_has(element, ROLE_COLOR) ? item_vector(&item, ROLE_COLOR).xyz : vec3(1));
    }
    free(item.corners.at);
    free(item.uvs.at);
    return ok;
}

static bool is_uniform(const Attribute *attribute) {
    for (size_t i = 1; i < attribute->values.count; i++)
        if (length(attribute->values.at[i] - attribute->values.at[0]) != 0) return false;
    return true;
}

/* Swaps the two if the faces' attribute is the one to keep. MeshLab writes a blank colour for all faces or all vertices
 * beside the real ones. */
static bool choose_attribute(Polygons *polygons, AttributeKind kind, Attribute *of_faces, Error *error) {
    Attribute *kept = &polygons->attributes[kind], of_vertices = *kept;
    if (!of_faces->values.count || (kind == ATTRIBUTE_COLOR && kept->values.count && is_uniform(of_faces))) return true;
    *kept = *of_faces;
    *of_faces = of_vertices;
    return attribute_pad(kept, polygons->corners.count, error);
}

bool ply_read_elements(Ply *ply, Error *error) {
    FaceAttributes attributes = {};
    bool ok = true;
    for (size_t i = 0; ok && i < ply->element_count; i++) ok = read_element(ply, &ply->elements[i], &attributes, error);
    ok = ok && choose_attribute(&ply->polygons, ATTRIBUTE_UV0, &attributes.uvs, error) &&
         choose_attribute(&ply->polygons, ATTRIBUTE_COLOR, &attributes.colors, error);
    attribute_rescale_colors(&ply->polygons.attributes[ATTRIBUTE_COLOR]);
    attribute_free(&attributes.uvs);
    attribute_free(&attributes.colors);
    return ok;
}

void ply_free(Ply *ply) {
    polygons_free(&ply->polygons);
    free(ply->texture_files.at);
    free(ply->material_colors.at);
}
