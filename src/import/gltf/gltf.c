/* The container, the list of extensions, and the order of the steps. */
#include "import/gltf/gltf.h"

#include <ctype.h>
#include <string.h>

/* Beside those of materials.c. */
static const char *const known_extensions[] = {
    "EXT_mesh_gpu_instancing", "EXT_meshopt_compression",    "EXT_texture_webp",
    "MSFT_texture_dds",        "KHR_draco_mesh_compression", "KHR_lights_punctual",
    "KHR_materials_variants",  "KHR_mesh_quantization",      "KHR_meshopt_compression",
    "KHR_node_visibility",     "KHR_texture_basisu",         "KHR_texture_transform",
    "KHR_xmp_json_ld",         "KHR_materials_unlit",
};

static u32 read_word(const uint8_t *at) {
    u32 word;
    memcpy(&word, at, sizeof word);
    return word;
}

static bool split_glb(Gltf *gltf, GltfSpan *text, Error *error) {
    const uint8_t *file = gltf->file.at;
    size_t size = gltf->file.size;
    if (size < 20 || read_word(file + 8) > size) return FAIL(error, ERROR_FORMAT, "The file is cut short.");
    if (read_word(file + 4) != 2)
        return FAIL(error, ERROR_UNSUPPORTED, "This is GLB version %u; only version 2 is read.", read_word(file + 4));
    size = read_word(file + 8);
    *text = (GltfSpan){};
    for (size_t offset = 12; offset + 8 <= size;) {
        GltfSpan chunk = {.at = file + offset + 8, .size = read_word(file + offset)};
        if (chunk.size > size - offset - 8)
            return FAIL(error, ERROR_FORMAT, "The chunk at byte %zu runs past the end of the file.", offset);
        if (!text->at && memcmp(chunk.at - 4, "JSON", 4) == 0) *text = chunk;
        if (!gltf->binary_chunk.at && memcmp(chunk.at - 4, "BIN", 4) == 0) gltf->binary_chunk = chunk;
        offset += 8 + chunk.size;
    }
    return text->at || FAIL(error, ERROR_FORMAT, "The file has no JSON chunk.");
}

static bool parse(Gltf *gltf, Error *error) {
    size_t mark = byte_order_mark_size(gltf->file);
    GltfSpan text = {.at = gltf->file.at + mark, .size = gltf->file.size - mark};
    bool binary = gltf->file.size >= 4 && memcmp(gltf->file.at, "glTF", 4) == 0;
    if (binary && !split_glb(gltf, &text, error)) return false;
    json_error_t problem;
    gltf->root = json_loadb((const char *)text.at, text.size,
                            JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL | (binary ? JSON_DISABLE_EOF_CHECK : 0), &problem);
    if (!gltf->root)
        return FAIL(error, ERROR_FORMAT, "%s:%d:%d: This is not valid JSON in UTF-8: %s.", gltf->importer->path,
                    problem.line, problem.column, problem.text);
    const char *version = gltf_text(gltf_list(gltf, "asset"), "version");
    if (!*version) return FAIL(error, ERROR_FORMAT, "This is not glTF: it has no \"asset\" with a \"version\".");
    const char *least = gltf_text(gltf_list(gltf, "asset"), "minVersion");
    if (*least && strcmp(least, "2.0") != 0)
        importer_warn(gltf->importer, "%s: Its minVersion is %s, but it is read as glTF 2.0.", gltf->importer->path,
                      least);
    return version[0] == '2' || FAIL(error, ERROR_UNSUPPORTED, "This is glTF %s; only glTF 2 is read.", version);
}

static bool is_known(const char *extension) {
    for (size_t i = 0; i < COUNT_OF(known_extensions); i++)
        if (strcmp(extension, known_extensions[i]) == 0) return true;
    return isupper((unsigned char)*extension) && gltf_material_reads(extension, NULL);
}

bool gltf_check_extension(Gltf *gltf, const char *name) {
    if (is_known(name)) return true;
    importer_warn(gltf->importer, "%s: The extension %s is ignored.", gltf->importer->path, name);
    return false;
}

#define PUSH_TEXT(array, text, error)                                                                                  \
    (ARRAY_PUSH(array, error, NULL) && ((array)->at[(array)->count - 1] = text_copy(text, error)) != NULL)

static bool check_extensions(Gltf *gltf, Error *error) {
    Scene *scene = gltf->scene;
    for (size_t i = 0; i < json_array_size(gltf_list(gltf, "extensionsRequired")); i++) {
        const char *name = json_string_value(gltf_element(gltf, "extensionsRequired", i));
        if (!name) continue;
        if (!is_known(name))
            return FAIL(error, ERROR_UNSUPPORTED, "The file requires the extension %s, which is not supported.", name);
        if (!PUSH_TEXT(&scene->extensions_required, name, error)) return false;
    }
    for (size_t i = 0; i < json_array_size(gltf_list(gltf, "extensionsUsed")); i++) {
        const char *name = json_string_value(gltf_element(gltf, "extensionsUsed", i));
        if (name && !PUSH_TEXT(&scene->extensions_used, name, error)) return false;
        if (!name || gltf_check_extension(gltf, name)) continue;
        if (!PUSH_TEXT(&scene->extensions_unsupported, name, error)) return false;
    }
    gltf_warn_of_omissions(gltf);
    return true;
}

static void free_span(GltfSpan *span) { free(span->owned); }

static void free_build(GltfBuild *build) {
    mesh_free(&build->mesh);
    rig_deformer_free(&build->deformer);
    free(build->primitives.at);
}

bool gltf_import(Importer *importer, Error *error) {
    Gltf gltf = {.importer = importer, .scene = importer->scene};
    bool ok = importer_read_file(importer, importer->path, &gltf.file, error) && parse(&gltf, error) &&
              check_extensions(&gltf, error) && ALLOCATE(gltf.scene->rig, 1, error) && gltf_read_nodes(&gltf, error) &&
              gltf_read_buffers(&gltf, error) && gltf_read_materials(&gltf, error) &&
              gltf_read_animations(&gltf, error) && gltf_read_meshes(&gltf, error) && gltf_read_objects(&gltf, error) &&
              rig_finish(gltf.scene, error);
    ARRAY_FREE_EACH(&gltf.buffers, free_span);
    ARRAY_FREE_EACH(&gltf.views, free_span);
    free(gltf.file.at);
    ok = ok && importer_decode_images(importer, 0.5f, 1, error) && gltf_bake_glossiness(&gltf, error);
    ARRAY_FREE_EACH(&gltf.builds, free_build);
    free(gltf.nodes.at);
    free(gltf.images);
    json_decref(gltf.root);
    return ok;
}
