/* The header: the elements, and what each of their properties is to us. */
#include "import/lines.h"
#include "import/ply/file.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *other_name;
    size_t size;
} types[] = {{"char", "int8", 1}, {"uchar", "uint8", 1}, {"short", "int16", 2},   {"ushort", "uint16", 2},
             {"int", "int32", 4}, {"uint", "uint32", 4}, {"float", "float32", 4}, {"double", "float64", 8}};

static const char *const element_names[] = {"vertex", "face", "tristrips", "material"};

enum { VERTICES = 1 << PLY_VERTICES, FACES = 1 << PLY_FACES, STRIPS = 1 << PLY_STRIPS, MATERIALS = 1 << PLY_MATERIALS };

static const struct {
    PlyRole role;
    unsigned kinds;
    const char *names[3]; /* of its components */
} roles[] = {{ROLE_POSITION, VERTICES, {"x", "y", "z"}},
             {ROLE_NORMAL, VERTICES, {"nx", "ny", "nz"}},
             {ROLE_NORMAL, VERTICES, {"normal_x", "normal_y", "normal_z"}},
             {ROLE_UV, VERTICES, {"u", "v"}},
             {ROLE_UV, VERTICES, {"s", "t"}},
             {ROLE_UV, VERTICES, {"texture_u", "texture_v"}},
             {ROLE_UV, VERTICES, {"texture_s", "texture_t"}},
             {ROLE_COLOR, VERTICES | FACES, {"red", "green", "blue"}},
             {ROLE_COLOR, VERTICES | FACES, {"r", "g", "b"}},
             {ROLE_COLOR, VERTICES | FACES | MATERIALS, {"diffuse_red", "diffuse_green", "diffuse_blue"}},
             {ROLE_ALPHA, VERTICES | FACES, {"alpha"}},
             {ROLE_MATERIAL, FACES, {"texnumber"}},
             {ROLE_MATERIAL, FACES, {"material_index"}},
             {ROLE_CORNERS, FACES | STRIPS, {"vertex_indices"}},
             {ROLE_CORNERS, FACES | STRIPS, {"vertex_index"}},
             {ROLE_CORNER_UVS, FACES, {"texcoord"}}};

size_t ply_type_size(PlyType type) { return types[type].size; }

static PlyType find_type(const char *name) {
    PlyType type = 0;
    while (type < PLY_TYPE_COUNT && strcasecmp(name, types[type].name) != 0 &&
           strcasecmp(name, types[type].other_name) != 0)
        type++;
    return type;
}

static PlyRole find_role(const PlyElement *element, const char *name, bool is_list) {
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        for (u32 k = 0; k < 3 && roles[i].names[k]; k++)
            if (roles[i].kinds >> element->kind & 1 && is_list == (roles[i].role >= ROLE_CORNERS) &&
                strcasecmp(name, roles[i].names[k]) == 0 && !ply_has(element, roles[i].role + k))
                return roles[i].role + k;
    return ROLE_NONE;
}

static bool add_property(Ply *ply, char *line, Error *error) {
    if (!ply->element_count) return FAIL(error, ERROR_FORMAT, "A property comes before any element.");
    PlyElement *element = &ply->elements[ply->element_count - 1];
    const char *first = line_word(&line);
    bool is_list = strcasecmp(first, "list") == 0;
    PlyProperty property = {.length_type = is_list ? find_type(line_word(&line)) : PLY_TYPE_COUNT};
    property.type = find_type(is_list ? line_word(&line) : first);
    property.name = line_word(&line);
    if (property.type == PLY_TYPE_COUNT || (is_list && property.length_type == PLY_TYPE_COUNT))
        return FAIL(error, ERROR_FORMAT, "The property \"%.60s\" has an unknown type.", property.name);
    if (element->property_count == PLY_PROPERTY_LIMIT)
        return FAIL(error, ERROR_LIMIT, "An element is past the limit of %d properties.", PLY_PROPERTY_LIMIT);
    property.role = find_role(element, property.name, is_list);
    element->roles |= 1u << property.role;
    element->properties[element->property_count++] = property;
    return true;
}

static bool add_element(Ply *ply, char *line, Error *error) {
    if (ply->element_count == PLY_ELEMENT_LIMIT)
        return FAIL(error, ERROR_LIMIT, "The header is past the limit of %d elements.", PLY_ELEMENT_LIMIT);
    PlyElement *element = &ply->elements[ply->element_count];
    element->name = line_word(&line);
    double count;
    if (!line_try_number(&line, &count) || count != trunc(count))
        return FAIL(error, ERROR_FORMAT, "The element \"%.60s\" has no whole number for its count.", element->name);
    if (!(count >= 0 && count <= (double)(ply->end - ply->at)))
        return FAIL(error, ERROR_FORMAT, "The file is too short for \"element %.60s %.0f\".", element->name, count);
    element->count = (size_t)count;
    while (element->kind < PLY_OTHER && strcasecmp(element->name, element_names[element->kind]) != 0) element->kind++;
    for (size_t i = 0; i < ply->element_count; i++) /* only the first of a kind is read */
        if (ply->elements[i].kind == element->kind) element->kind = PLY_OTHER;
    if (element->kind == PLY_VERTICES) ply->vertex_count = element->count;
    ply->element_count++;
    return true;
}

static bool read_line(Ply *ply, char *line, Error *error) {
    const char *keyword = line_word(&line), *word;
    if (strcasecmp(keyword, "element") == 0) return add_element(ply, line, error);
    if (strcasecmp(keyword, "property") == 0) return add_property(ply, line, error);
    if (strcasecmp(keyword, "comment") == 0)
        return strcasecmp(line_word(&line), "TextureFile") != 0 || !*line ||
               ARRAY_PUSH(&ply->texture_files, error, line);
    if (strcasecmp(keyword, "format") != 0) {
        bool known = !*keyword || strcasecmp(keyword, "ply") == 0 || strcasecmp(keyword, "obj_info") == 0;
        if (!known && !ply->unknown_keyword) ply->unknown_keyword = keyword;
        return true;
    }
    word = line_word(&line);
    ply->text = strcasecmp(word, "ascii") == 0;
    ply->swapped = strcasecmp(word, "binary_big_endian") == 0;
    return ply->text || ply->swapped || strcasecmp(word, "binary_little_endian") == 0 ||
           FAIL(error, ERROR_FORMAT, "\"%.40s\" is not a format of PLY.", word);
}

bool ply_read_header(Ply *ply, Bytes bytes, Error *error) {
    Lines lines = {.next = (char *)bytes.at + byte_order_mark_size(bytes)};
    ply->at = lines.next += strspn(lines.next, " \t\r\n");
    ply->end = (char *)bytes.at + bytes.size;
    if (strncasecmp(ply->at, "ply", 3) != 0)
        return FAIL(error, ERROR_FORMAT, "This is not a PLY file, or its encoding is UTF-16 and not UTF-8.");
    bool bare_returns = ply->at[3] == '\r' && ply->at[4] != '\n';
    for (;;) {
        const char *start = lines.next + strspn(lines.next, " \t");
        if (strncasecmp(start, "end_header", strlen("end_header")) == 0) break;
        char *line = lines_next(&lines);
        if (!line) return FAIL(error, ERROR_FORMAT, "The header has a zero byte, or no \"end_header\" line.");
        if (!read_line(ply, line, error)) return FAIL_WITHIN(error, "line %zu", lines.number);
    }
    /* Binary data may start with a byte that looks like part of a line's end. */
    ply->at = strchrnul(lines.next, bare_returns ? '\r' : '\n');
    ply->at += ply->at < ply->end;
    for (const PlyElement *element = ply->elements; element < ply->elements + ply->element_count; element++)
        if (element->kind == PLY_VERTICES && element->count && (element->roles >> ROLE_POSITION & 7) != 7)
            return FAIL(error, ERROR_FORMAT, "The vertices lack x, y or z.");
    return true;
}
