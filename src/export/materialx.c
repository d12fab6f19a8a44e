/* Materials as MaterialX 1.39, each an open_pbr_surface. */
#include "base/platform/text_file.h"
#include "export/openpbr.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Exporter *exporter;
    FILE *stream;
    char *stem; /* the file's path without its suffix */
    Names taken;
    char name[160]; /* of the material; those of its nodes start with it */
} Writer;

static void write_escaped(FILE *stream, const char *text) {
    for (; *text; text++) fprintf(stream, strchr("&<>\"\t\n\r", *text) ? "&#%d;" : "%c", *text);
}

static void open_node(const Writer *writer, const char *category, const char *input, const char *step,
                      const char *type) {
    fprintf(writer->stream, "  <%s name=\"%s__%s_%s\" type=\"%s\">\n", category, writer->name, input, step, type);
}

static void close_node(const Writer *writer, const char *category) { fprintf(writer->stream, "  </%s>\n", category); }

static void write_link(const Writer *writer, const char *name, const char *type, const char *input, const char *step) {
    fprintf(writer->stream, "    <input name=\"%s\" type=\"%s\" nodename=\"%s__%s_%s\" />\n", name, type, writer->name,
            input, step);
}

static void write_text(const Writer *writer, const char *name, const char *type, const char *value) {
    fprintf(writer->stream, "    <input name=\"%s\" type=\"%s\" value=\"%s\" />\n", name, type, value);
}

static void write_value(const Writer *writer, const char *name, const char *type, vec3 value) {
    char text[64];
    snprintf(text, sizeof text,
             strchr(type, '3')   ? "%.7g, %.7g, %.7g"
             : strchr(type, '2') ? "%.7g, %.7g"
                                 : "%.7g",
             value.x, value.y, value.z);
    write_text(writer, name, type, text);
}

/* A node whose first input is the last step, and whose second is a value. */
static void write_step(const Writer *writer, const char *category, const char *input, const char *from, const char *to,
                       const char *type, vec3 value) {
    bool turns = strcmp(category, "rotate2d") == 0;
    open_node(writer, category, input, to, type);
    write_link(writer, turns ? "in" : "in1", type, input, from);
    write_value(writer, turns ? "amount" : "in2", turns ? "float" : type, value);
    close_node(writer, category);
}

/* MaterialX's v runs up the image, and its rotation is clockwise. Gives the last step. */
static const char *write_coordinates(const Writer *writer, const char *input, TextureBinding binding) {
    f32 height = binding.scale[1], angle = binding.rotation;
    vec3 offset = vec3(binding.offset[0] + sin(angle) * height, 1 - binding.offset[1] - cos(angle) * height, 0);
    open_node(writer, "texcoord", input, "uv", "vector2");
    write_text(writer, "index", "integer", binding.uv_set ? "1" : "0");
    close_node(writer, "texcoord");
    if (binding.scale[0] == 1 && height == 1 && angle == 0 && length(offset) == 0) return "uv";
    write_step(writer, "multiply", input, "uv", "scaled", "vector2", vec3(binding.scale[0], height, 0));
    write_step(writer, "rotate2d", input, "scaled", "turned", "vector2", vec3(-angle * (180 / PI)));
    write_step(writer, "add", input, "turned", "placed", "vector2", offset);
    return "placed";
}

static bool write_image(const Writer *writer, const char *input, const Packing *packing, const char *type, f32 *peak,
                        Error *error) {
    static const char *const wraps[] = {[WRAP_REPEAT] = "periodic", [WRAP_CLAMP] = "clamp", [WRAP_MIRROR] = "mirror"};
    u32 index;
    if (!packing_add(writer->exporter, packing, &index, error)) return false;
    *peak = writer->exporter->packed.at[index].peak;
    const char *coordinates = write_coordinates(writer, input, packing->binding);
    open_node(writer, "image", input, "image", type);
    fputs("    <input name=\"file\" type=\"filename\" value=\"", writer->stream);
    write_escaped(writer->stream, path_name(writer->stem));
    fprintf(writer->stream, "_textures/%u.png\"%s />\n", index, *type == 'c' ? " colorspace=\"srgb_texture\"" : "");
    write_link(writer, "texcoord", "vector2", input, coordinates);
    write_text(writer, "uaddressmode", "string", wraps[packing->binding.wrap[0]]);
    write_text(writer, "vaddressmode", "string", wraps[packing->binding.wrap[1]]);
    if (packing->binding.nearest) write_text(writer, "filtertype", "string", "closest");
    close_node(writer, "image");
    return true;
}

static bool is_normal(const OpenPbrInput *input) {
    return input->slot != NONE && slot_use(input->slot) == TEXTURE_NORMAL;
}
static const char *type_of(const OpenPbrInput *input) {
    return is_normal(input) ? "vector3" : input->is_color ? "color3" : "float";
}

/* The nodes of an input that has a texture. The last is the step "result". */
static bool write_texture(const Writer *writer, const OpenPbrInput *input, const Packing *packing, Error *error) {
    const char *name = input->name, *type = type_of(input);
    bool is_number = strcmp(type, "float") == 0;
    f32 peak;
    if (!write_image(writer, name, packing, is_number ? "vector4" : type, &peak, error)) return false;
    if (is_normal(input)) {
        open_node(writer, "normalmap", name, "result", type);
        write_link(writer, "in", type, name, "image");
        write_value(writer, "scale", "float", input->value);
        close_node(writer, "normalmap");
        return true;
    }
    if (is_number) {
        open_node(writer, "extract", name, "channel", type);
        write_link(writer, "in", "vector4", name, "image");
        write_value(writer, "index", "integer", vec3(input->slot == SLOT_ALPHA ? 3 : f32(gltf_channel(input->slot))));
        close_node(writer, "extract");
    }
    write_step(writer, "multiply", name, is_number ? "channel" : "image", "result", type, input->value * peak);
    return true;
}

static bool write_surface(const Writer *writer, const SceneMaterial *material, const OpenPbrSurface *surface,
                          Error *error) {
    const OpenPbrInput *inputs = surface->inputs;
    size_t count = COUNT_OF(surface->inputs);
    bool textured[COUNT_OF(surface->inputs)] = {}, ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Packing packing;
        bool is_alpha = inputs[i].slot == SLOT_ALPHA; /* to which the base colour's own adds */
        textured[i] = packing_plan(writer->exporter, material, is_alpha ? SLOT_BASE_COLOR : inputs[i].slot,
                                   is_alpha || inputs[i].slot == SLOT_BASE_COLOR ? SLOT_ALPHA : NONE, &packing);
        ok = !textured[i] || write_texture(writer, &inputs[i], &packing, error);
    }
    open_node(writer, "open_pbr_surface", "open_pbr", "surface", "surfaceshader");
    for (size_t i = 0; i < count; i++) {
        if (textured[i]) write_link(writer, inputs[i].name, type_of(&inputs[i]), inputs[i].name, "result");
        if (!textured[i] && !is_normal(&inputs[i]))
            write_value(writer, inputs[i].name, type_of(&inputs[i]), inputs[i].value);
    }
    write_text(writer, "geometry_thin_walled", "boolean", surface->is_thin_walled ? "true" : "false");
    close_node(writer, "open_pbr_surface");
    fprintf(writer->stream, "  <surfacematerial name=\"%s\" type=\"material\">\n", writer->name);
    write_link(writer, "surfaceshader", "surfaceshader", "open_pbr", "surface");
    close_node(writer, "surfacematerial");
    return ok;
}

/* Letters, digits and single underscores, so that no material has the name of another's node. */
static bool choose_name(Writer *writer, const char *wanted, size_t index, Error *error) {
    size_t length =
        (size_t)snprintf(writer->name, sizeof writer->name, "%s", isalpha((unsigned char)*wanted) ? "" : "M");
    for (; *wanted && length < sizeof writer->name / 2; wanted++)
        if (isalnum((unsigned char)*wanted) || writer->name[length - 1] != '_')
            writer->name[length++] = isalnum((unsigned char)*wanted) ? *wanted : '_';
    writer->name[length] = '\0';
    while (names_find(&writer->taken, writer->name) != NONE)
        snprintf(writer->name + length, sizeof writer->name - length, "%zu", index++);
    return names_set(&writer->taken, writer->name, 0, error);
}

static bool write_material(Writer *writer, size_t index, Error *error) {
    const SceneMaterial *m = &writer->exporter->scene->materials.at[index];
    OpenPbrSurface surface = openpbr_surface(writer->exporter, m);
    return choose_name(writer, m->name, index, error) && write_surface(writer, m, &surface, error);
}

static bool write_image_files(const Writer *writer, Error *error) {
    Exporter *exporter = writer->exporter;
    bool ok = packings_encode(exporter, error);
    for (size_t i = 0; ok && i < exporter->packed.count; i++) {
        Bytes png = exporter->packed.at[i].png;
        char *path = text_format(error, "%s_textures/%zu.png", writer->stem, i);
        ok = path && roots_check(exporter->roots, path, error) && file_prepare(path, error) &&
             file_write(path, png.at, png.size, error);
        free(path);
    }
    return ok;
}

bool export_materialx(Exporter *exporter, Error *error) {
    TextFile file;
    if (!text_file_open(&file, error)) return false;
    Writer writer = {.exporter = exporter,
                     .stream = file.stream,
                     .stem =
                         text_format(error, "%.*s", (int)(strlen(exporter->path) - strlen(".mtlx")), exporter->path)};
    fputs("<?xml version=\"1.0\"?>\n<materialx version=\"1.39\" colorspace=\"lin_rec709\">\n", file.stream);
    bool ok = writer.stem != NULL;
    for (size_t i = 0; ok && i < exporter->scene->materials.count; i++) ok = write_material(&writer, i, error);
    ok = ok && write_image_files(&writer, error);
    fputs("</materialx>\n", file.stream);
    free(writer.stem);
    names_free(&writer.taken);
    if (ok) return text_file_save(&file, exporter->path, error);
    text_file_save(&file, NULL, &(Error){});
    return false;
}
