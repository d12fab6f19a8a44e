/* The statements of an OBJ file. Each stretch of faces with one object and one material becomes a mesh. */
#include "import/obj/obj.h"
#include "import/polygons/polygons.h"

#include <string.h>
#include <strings.h>

enum { LINES_FOR_A_REPORT = 1 << 16 };
static constexpr f32 PARSING_PROGRESS = 0.5f;

/* What the three indices of a corner count. */
typedef enum { LIST_POSITIONS, LIST_UVS, LIST_NORMALS, LIST_COUNT } List;

typedef struct {
    ObjMaterials materials;
    Lines lines;
    Polygons polygons;
    ARRAY(FaceRuns) objects; /* the runs of each `o` and `g` */
    Names object_names;
    const char *object_name, *group_name; /* these point into the text */
    u32 object, run_object;               /* the present object, and the one that holds the present run, or NONE */
    u32 material, smoothing_group;
    bool chooses_materials;
    size_t painted_count; /* positions that ZBrush's comments have coloured */
    struct {
        size_t count, line;
    } highest[LIST_COUNT]; /* an index may point ahead, so the highest is checked at the end */
} Obj;

static bool report(Obj *obj, const char *what, const char *reason, Error *error) {
    return obj_report(&obj->materials, obj->materials.importer->path, obj->lines.number, what, reason, error);
}

/* A position with no colour has one of -1 until the end. */
static bool set_color(Obj *obj, size_t position, vec3 color, Error *error) {
    Attribute *colors = &obj->polygons.attributes[ATTRIBUTE_COLOR];
    while (colors->values.count <= position)
        if (!ARRAY_PUSH(&colors->values, error, vec4(-1))) return false;
    colors->values.at[position] = vec4(color, 0);
    return true;
}

/* After x, y and z may come a weight, which only curves use, or a colour. */
static bool read_position(Obj *obj, char *line, Error *error) {
    double numbers[7];
    size_t count;
    if (!line_numbers(&line, 3, COUNT_OF(numbers), numbers, &count, error) ||
        !ARRAY_PUSH(&obj->polygons.positions, error, (Point){{numbers[0], numbers[1], numbers[2]}}))
        return false;
    if (count == 5 || (count == 4 && numbers[3] != 1) || (count == 7 && numbers[6] != 1 && numbers[6] != 255))
        if (!report(obj, "v's weight or alpha", "", error)) return false;
    return count < 6 || set_color(obj, obj->polygons.positions.count - 1, vec3_from_numbers(numbers + 3), error);
}

/* ZBrush's polypaint: a mask and a colour, in eight hexadecimal digits, for each position in turn. */
static bool read_polypaint(Obj *obj, char *line, Error *error) {
    for (size_t left = strspn(line, "0123456789abcdefABCDEF"); left >= 8; left -= 8, line += 8) {
        char digits[9] = "";
        memcpy(digits, line, 8);
        u32 packed = u32(strtoul(digits, NULL, 16));
        vec3 color = vec3(f32(packed >> 16 & 255), f32(packed >> 8 & 255), f32(packed & 255)) / 255.0f;
        if (!set_color(obj, obj->painted_count++, color, error)) return false;
    }
    return true;
}

static bool read_value(Obj *obj, char *line, AttributeKind kind, size_t least, Error *error) {
    double numbers[3] = {};
    size_t count;
    if (!line_numbers(&line, least, COUNT_OF(numbers), numbers, &count, error)) return false;
    if (kind == ATTRIBUTE_UV0) numbers[2] = 0;
    return ARRAY_PUSH(&obj->polygons.attributes[kind].values, error, vec4(vec3_from_numbers(numbers), 0));
}

static bool read_uv(Obj *obj, char *line, Error *error) { return read_value(obj, line, ATTRIBUTE_UV0, 1, error); }

static bool read_normal(Obj *obj, char *line, Error *error) {
    return read_value(obj, line, ATTRIBUTE_NORMAL, 3, error);
}

static size_t list_size(const Obj *obj, List list) {
    if (list == LIST_POSITIONS) return obj->polygons.positions.count;
    return obj->polygons.attributes[list == LIST_UVS ? ATTRIBUTE_UV0 : ATTRIBUTE_NORMAL].values.count;
}

static bool add_index(Obj *obj, List list, long long written, Error *error) {
    Polygons *polygons = &obj->polygons;
    long long index = written < 0 ? (long long)list_size(obj, list) + written : written - 1;
    if (!written && list != LIST_POSITIONS) return true; /* some programs write 0 for none */
    if (index < 0 || index >= NONE) return FAIL(error, ERROR_FORMAT, "The index %lld is out of range.", written);
    if ((size_t)index >= obj->highest[list].count) {
        obj->highest[list].count = (size_t)index + 1;
        obj->highest[list].line = obj->lines.number;
    }
    if (list == LIST_POSITIONS) return ARRAY_PUSH(&polygons->corners, error, u32(index));
    Attribute *attribute = &polygons->attributes[list == LIST_UVS ? ATTRIBUTE_UV0 : ATTRIBUTE_NORMAL];
    return attribute_pad(attribute, polygons->corners.count - 1, error) &&
           ARRAY_PUSH(&attribute->indices, error, u32(index));
}

/* As in 1, 1/2, 1//3 or 1/2/3. */
static bool read_corner(Obj *obj, const char *word, Error *error) {
    char *end = (char *)word;
    for (List list = 0; list < LIST_COUNT; list++) {
        const char *start = end + (list != LIST_POSITIONS);
        long long written = strtoll(start, &end, 10);
        if (end == word) break;
        if (!add_index(obj, list, written, error)) return false;
        if (*end != '/') break;
    }
    return (end > word && line_is_over(end)) ||
           FAIL(error, ERROR_FORMAT, "\"%.40s\" is not the corner of a face.", word);
}

static bool start_object(Obj *obj, const char *name, Error *error) {
    obj->object = u32(obj->objects.count);
    obj->object_name = name;
    obj->run_object = NONE;
    return ARRAY_PUSH(&obj->objects, error, (FaceRuns){}) &&
           (names_find(&obj->object_names, name) != NONE || names_set(&obj->object_names, name, obj->object, error));
}

static bool add_face_to_run(Obj *obj, Error *error) {
    u32 face = u32(obj->polygons.faces.count - 1);
    if (obj->object == NONE && !start_object(obj, "defaultobject", error)) return false;
    if (obj->run_object == NONE || obj->polygons.faces.at[face - 1].material != obj->material) {
        obj->run_object = obj->object;
        if (!ARRAY_PUSH(&obj->objects.at[obj->object], error, (FaceRun){obj->object_name, face, 0, obj->material}))
            return false;
    }
    FaceRuns *runs = &obj->objects.at[obj->run_object];
    runs->at[runs->count - 1].face_count++;
    return true;
}

static bool read_face(Obj *obj, char *line, Error *error) {
    size_t first = obj->polygons.corners.count;
    while (!line_is_over(line)) {
        const char *word = line_word(&line);
        if (!read_corner(obj, word, error)) return false;
        if (strchr(word, '#')) break;
    }
    if (obj->polygons.corners.count - first < 3) return report(obj, "f", "it has fewer than three corners", error);
    return polygons_end_face(&obj->polygons, first, obj->material, obj->smoothing_group, error) &&
           add_face_to_run(obj, error);
}

/* Projects find instances by name and index, so this rule is fixed: an object is named by its first word, and a name
 * that was met before starts no new mesh. */
static bool read_object(Obj *obj, char *line, Error *error) {
    const char *name = line_word(&line);
    u32 known = names_find(&obj->object_names, name);
    if (!*name) return true;
    if (known == NONE) return start_object(obj, name, error);
    obj->object = known;
    obj->object_name = name;
    return true;
}

static bool read_group(Obj *obj, char *line, Error *error) {
    const char *name = line_rest(&line);
    if (strcmp(name, obj->group_name) == 0) return true;
    obj->group_name = name;
    return start_object(obj, name, error);
}

static bool read_smoothing(Obj *obj, char *line, Error *) {
    const char *word = line_word(&line);
    obj->smoothing_group = strcasecmp(word, "on") == 0 ? 1 : u32(strtoul(word, NULL, 10));
    return true;
}

static bool use_material(Obj *obj, char *line, Error *error) {
    obj->chooses_materials = true;
    return obj_find_material(&obj->materials, line_rest(&line), &obj->material, error);
}

static bool read_libraries(Obj *obj, char *line, Error *error) {
    return obj_read_libraries(&obj->materials, line_rest(&line), error);
}

static const struct {
    const char *keyword;
    bool (*read)(Obj *obj, char *line, Error *error);
} statements[] = {{"v", read_position},     {"f", read_face},           {"vt", read_uv},          {"vn", read_normal},
                  {"s", read_smoothing},    {"g", read_group},          {"o", read_object},       {"fo", read_face},
                  {"usemtl", use_material}, {"mtllib", read_libraries}, {"#MRGB", read_polypaint}};

static const char *reason_to_ignore(const char *keyword) {
    static const char *const free_form[] = {"vp",   "cstype", "deg",  "bmat", "step", "curv", "curv2", "surf", "parm",
                                            "trim", "hole",   "scrv", "sp",   "end",  "con",  "ctech", "stech"};
    for (size_t i = 0; i < COUNT_OF(free_form); i++)
        if (strcasecmp(keyword, free_form[i]) == 0)
            return "free-form curves and surfaces are left out; export polygons";
    return strcasecmp(keyword, "p") == 0 || strcasecmp(keyword, "l") == 0 ? "points and lines are left out" : "";
}

static bool read_statement(Obj *obj, char *line, Error *error) {
    const char *keyword = line_word(&line);
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        if (strcasecmp(keyword, statements[i].keyword) == 0) return statements[i].read(obj, line, error);
    return line_is_over(keyword) || report(obj, keyword, reason_to_ignore(keyword), error);
}

static bool read_statements(Obj *obj, Bytes text, Error *error) {
    Importer *importer = obj->materials.importer;
    if (!lines_start(&obj->lines, text, error)) return false;
    obj->lines.joins_continued = true;
    for (char *line; (line = lines_next(&obj->lines));) {
        if (!read_statement(obj, line, error)) return FAIL_WITHIN(error, "%s:%zu", importer->path, obj->lines.number);
        f32 fraction = f32(line - (char *)text.at) / f32(text.size);
        if (obj->lines.number % LINES_FOR_A_REPORT == 0 &&
            !importer_progress(importer, PARSING_PROGRESS * fraction, error))
            return false;
    }
    return true;
}

static bool check_indices(Obj *obj, Error *error) {
    static const char *const keywords[] = {"v", "vt", "vn"};
    for (List list = 0; list < LIST_COUNT; list++) {
        size_t size = list_size(obj, list), line = obj->highest[list].line;
        const char *path = obj->materials.importer->path;
        if (obj->highest[list].count <= size) continue;
        if (size || list == LIST_POSITIONS)
            return FAIL(error, ERROR_FORMAT, "%s:%zu: The index %zu is out of range: there are %zu \"%s\" lines.", path,
                        line, obj->highest[list].count, size, keywords[list]);
        importer_warn(obj->materials.importer, "%s:%zu: Faces refer to \"%s\" lines, and there are none.", path, line,
                      keywords[list]);
    }
    for (AttributeKind kind = ATTRIBUTE_NORMAL; kind <= ATTRIBUTE_UV0; kind++) {
        Attribute *attribute = &obj->polygons.attributes[kind];
        if (!attribute->values.count)
            attribute_free(attribute);
        else if (!attribute_pad(attribute, obj->polygons.corners.count, error))
            return false;
    }
    return true;
}

static bool finish_colors(Obj *obj, Error *error) {
    Polygons *polygons = &obj->polygons;
    Attribute *colors = &polygons->attributes[ATTRIBUTE_COLOR];
    if (!colors->values.count) return true;
    attribute_rescale_colors(colors);
    for (size_t i = 0; i < polygons->corners.count; i++) {
        u32 position = polygons->corners.at[i];
        bool colored = position < colors->values.count && colors->values.at[position].w == 0;
        if (!ARRAY_PUSH(&colors->indices, error, colored ? position : NONE)) return false;
    }
    vec3_store(obj->materials.importer->scene->materials.at[0].base_color,
               vec3(1)); /* the default must not tint them */
    return true;
}

static bool add_objects(Obj *obj, Error *error) {
    FaceRuns runs = {};
    bool ok = true;
    for (size_t object = 0; object < obj->objects.count; object++)
        for (size_t i = 0; ok && i < obj->objects.at[object].count; i++)
            ok = ARRAY_PUSH(&runs, error, obj->objects.at[object].at[i]);
    for (size_t i = 0; !obj->chooses_materials && i < runs.count; i++)
        runs.at[i].material = obj->materials.last_defined;
    ok = ok && polygons_add_objects(obj->materials.importer, &obj->polygons, &runs, error);
    free(runs.at);
    return ok;
}

static void free_runs(FaceRuns *runs) { free(runs->at); }

bool obj_import(Importer *importer, Error *error) {
    Bytes text;
    if (!importer_read_model(importer, &text, error)) return false;
    Obj obj = {.materials.importer = importer, .group_name = "", .object = NONE, .run_object = NONE};
    bool ok = obj_find_material(&obj.materials, "", &obj.material, error) && read_statements(&obj, text, error) &&
              check_indices(&obj, error) && finish_colors(&obj, error) && obj_finish_materials(&obj.materials, error) &&
              maps_settle_materials(importer, NULL, error) && add_objects(&obj, error) &&
              maps_scale_bumps(importer, BUMP_PER_MAP, error);
    obj_materials_free(&obj.materials);
    polygons_free(&obj.polygons);
    ARRAY_FREE_EACH(&obj.objects, free_runs);
    names_free(&obj.object_names);
    free(text.at);
    return ok;
}
