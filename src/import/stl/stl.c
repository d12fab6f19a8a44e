/* STL, as text or binary. Each solid of a text file is an object. Facets are flat, so their normals are not needed. */
#include "import/lines.h"
#include "import/maps/maps.h"
#include "import/polygons/polygons.h"

#include <string.h>
#include <strings.h>

enum { HEADER_SIZE = 80, FIRST_FACET = HEADER_SIZE + 4, FACET_SIZE = 50, COLOR_FLAG = 0x8000 };
static constexpr f32 DEFAULT_GREY = 0.6f;

typedef struct {
    Importer *importer;
    Polygons polygons;
    FaceRuns solids;
} Stl;

static bool add_corner(Stl *stl, Point position, Error *error) {
    return ARRAY_PUSH(&stl->polygons.corners, error, u32(stl->polygons.positions.count)) &&
           ARRAY_PUSH(&stl->polygons.positions, error, position);
}

static bool start_solid(Stl *stl, const char *name, Error *error) {
    if (stl->solids.count && !stl->solids.at[stl->solids.count - 1].face_count) stl->solids.count--;
    return ARRAY_PUSH(&stl->solids, error, (FaceRun){name, u32(stl->polygons.faces.count), 0, 0});
}

static bool end_facet(Stl *stl, size_t first_corner, Error *error) {
    if (stl->polygons.corners.count < first_corner + 3)
        return FAIL(error, ERROR_FORMAT, "A facet has fewer than three vertices.");
    stl->solids.at[stl->solids.count - 1].face_count++;
    return polygons_end_face(&stl->polygons, first_corner, 0, 0, error);
}

static bool read_statement(Stl *stl, char *line, size_t *first_corner, Error *error) {
    static const char *const frames[] = {"", "facet", "outer", "endfacet", "endsolid", "end"};
    const char *keyword = line_word(&line);
    if (strcasecmp(keyword, "solid") == 0) return start_solid(stl, line, error);
    if (strcasecmp(keyword, "vertex") == 0) {
        Point position;
        size_t count;
        return line_numbers(&line, 3, 3, position.at, &count, error) && add_corner(stl, position, error);
    }
    if (strcasecmp(keyword, "endloop") == 0) {
        if (!end_facet(stl, *first_corner, error)) return false;
        *first_corner = stl->polygons.corners.count;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        if (strcasecmp(keyword, frames[i]) == 0) {
            if (strcasestr(line, "vertex ")) break;
            return true;
        }
    if (strcasecmp(keyword, "color") != 0)
        return FAIL(error, ERROR_FORMAT, "\"%.40s\" is not an STL statement on a line of its own.", keyword);
    importer_warn(stl->importer, "%s: \"color\" is ignored.", stl->importer->path);
    return true;
}

static bool read_text(Stl *stl, Bytes text, Error *error) {
    Lines lines;
    size_t first_corner = 0;
    bool ended = false;
    if (!lines_start(&lines, text, error)) return false;
    for (char *line; (line = lines_next(&lines));) {
        if (*line) ended = strncasecmp(line, "endsolid", strlen("endsolid")) == 0 || strncasecmp(line, "end ", 4) == 0;
        if (!read_statement(stl, line, &first_corner, error))
            return FAIL_WITHIN(error, "%s:%zu", stl->importer->path, lines.number);
    }
    if (first_corner != stl->polygons.corners.count)
        return FAIL(error, ERROR_FORMAT, "The file is cut short within a facet.");
    if (!ended)
        importer_warn(stl->importer, "%s: There is no \"endsolid\", so the file may be cut short.",
                      stl->importer->path);
    return true;
}

/* Materialise Magics names a colour in the header, and a facet with the flag clear has its own, with red in the low
 * bits. For VisCAM and SolidView, a facet with the flag set has one, with blue there. Gives whether it has any. */
static bool facet_color(const uint8_t *header_color, u32 bits, vec3 *color) {
    *color = vec3(f32(bits & 31), f32(bits >> 5 & 31), f32(bits >> 10 & 31)) / 31.0f;
    if (!header_color) *color = color->zyx;
    if (header_color && (bits & COLOR_FLAG || !bits))
        *color = vec3(header_color[0], header_color[1], header_color[2]) / 255.0f;
    return header_color || bits & COLOR_FLAG;
}

static bool read_colors(Stl *stl, Bytes file, Error *error) {
    const uint8_t *header_color = memmem(file.at, HEADER_SIZE - 4, "COLOR=", strlen("COLOR="));
    if (header_color) header_color += strlen("COLOR=");
    Attribute *colors = &stl->polygons.attributes[ATTRIBUTE_COLOR];
    for (size_t facet = 0; facet < stl->polygons.faces.count; facet++) {
        uint16_t bits;
        vec3 color;
        memcpy(&bits, file.at + FIRST_FACET + (facet + 1) * FACET_SIZE - sizeof bits, sizeof bits);
        if (!facet_color(header_color, bits, &color)) continue;
        if (!attribute_pad(colors, stl->polygons.corners.count, error)) return false;
        for (size_t corner = 0; corner < 3; corner++)
            colors->indices.at[3 * facet + corner] = u32(colors->values.count);
        if (!ARRAY_PUSH(&colors->values, error, vec4(color, 0))) return false;
    }
    return true;
}

static bool read_binary(Stl *stl, Bytes file, size_t facet_count, Error *error) {
    for (size_t facet = 0; facet < facet_count; facet++) {
        f32 vectors[4][3]; /* the normal and the corners */
        memcpy(vectors, file.at + FIRST_FACET + facet * FACET_SIZE, sizeof vectors);
        for (int i = 1; i < 4; i++)
            if (!add_corner(stl, (Point){{vectors[i][0], vectors[i][1], vectors[i][2]}}, error)) return false;
        if (!end_facet(stl, 3 * facet, error)) return false;
    }
    return read_colors(stl, file, error);
}

/* A binary file may start with "solid" too, so its size decides. */
static bool read_file(Stl *stl, Bytes file, Error *error) {
    u32 count = 0;
    if (file.size >= FIRST_FACET) memcpy(&count, file.at + HEADER_SIZE, sizeof count);
    size_t size = FIRST_FACET + (size_t)count * FACET_SIZE;
    const char *start = (const char *)file.at + byte_order_mark_size(file);
    bool says_solid = strncasecmp(start + strspn(start, " \t\r\n"), "solid", strlen("solid")) == 0;
    bool is_utf16 = file.size >= 2 && file.at[0] >= 0xfe && file.at[0] + file.at[1] == 0xfe + 0xff;
    if (size > file.size &&
        (is_utf16 || (says_solid && !memchr(file.at, 0, file.size < FIRST_FACET ? file.size : FIRST_FACET))))
        return read_text(stl, file, error);
    if (size > file.size)
        return FAIL(error, ERROR_FORMAT,
                    "The file is cut short, or is not STL: %u facets need %zu bytes, and it has %zu.", count, size,
                    file.size);
    if (!count && (file.size - FIRST_FACET) % FACET_SIZE == 0) /* a program that streams cannot know the count */
        return read_binary(stl, file, (file.size - FIRST_FACET) / FACET_SIZE, error);
    if (size < file.size)
        importer_warn(stl->importer, "%s: %zu bytes after the last facet are ignored.", stl->importer->path,
                      file.size - size);
    return read_binary(stl, file, count, error);
}

bool stl_import(Importer *importer, Error *error) {
    Bytes file;
    if (!importer_read_model(importer, &file, error)) return false;
    Stl stl = {.importer = importer};
    bool ok = start_solid(&stl, "", error) && read_file(&stl, file, error);
    if (ok && !stl.solids.at[stl.solids.count - 1].face_count) stl.solids.count--;
    f32 grey = stl.polygons.attributes[ATTRIBUTE_COLOR].values.count ? 1 : DEFAULT_GREY;
    ok = ok && maps_add_material(importer, DEFAULT_MATERIAL_NAME, grey, error) &&
         polygons_add_objects(importer, &stl.polygons, &stl.solids, error);
    polygons_free(&stl.polygons);
    free(stl.solids.at);
    free(file.at);
    return ok;
}
