/* Names each member, attribute and extension that the reader passes over. */
#include "import/gltf/gltf.h"

#include <string.h>

/* The members of each kind of object that are read, or that change no picture. A kind is the key that holds the
 * object, or the list of them. Materials' factors and textures are listed in materials.c. */
static const struct {
    const char *kind, *members;
} kinds[] = {
    {"", "accessors animations asset buffers bufferViews cameras extensionsRequired extensionsUsed images materials "
         "meshes nodes samplers scene scenes skins textures"},
    {"accessors", "bufferView byteOffset componentType count max min normalized sparse type"},
    {"animations", "channels samplers"},
    {"buffers", "byteLength uri"},
    {"bufferViews", "buffer byteLength byteOffset byteStride target"},
    {"cameras", "orthographic perspective type"},
    {"channels", "sampler target"},
    {"images", "bufferView mimeType uri"},
    {"lights", "color intensity range spot type"},
    {"mappings", "material variants"},
    {"materials", "alphaMode doubleSided pbrMetallicRoughness"},
    {"meshes", "primitives weights"},
    {"nodes", "camera children matrix mesh rotation scale skin translation weights"},
    {"orthographic", "xmag ymag zfar znear"},
    {"perspective", "aspectRatio yfov zfar znear"},
    {"primitives", "attributes indices material mode targets"},
    {"samplers", "input interpolation magFilter minFilter output wrapS wrapT"},
    {"scenes", "nodes"},
    {"skins", "inverseBindMatrices joints skeleton"},
    {"spot", "innerConeAngle outerConeAngle"},
    {"target", "node path"},
    {"targets", "NORMAL POSITION TANGENT"},
    {"textures", "sampler source"},
    {"attributes", "COLOR_0 NORMAL POSITION ROTATION SCALE TANGENT TEXCOORD_0 TEXCOORD_1 TRANSLATION"},
    {"KHR_lights_punctual", "light lights"},
    {"KHR_node_visibility", "visible"},
    {"KHR_texture_transform", "offset rotation scale texCoord"},
};

static bool has_word(const char *words, const char *word) {
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == strlen(word) && strncmp(words, word, length) == 0) return true;
    }
    return false;
}

/* NULL for a kind whose members are not checked. */
static const char *members_of(const char *kind) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kind, kinds[i].kind) == 0) return kinds[i].members;
    if (path_has_suffix(kind, "Texture")) return "index texCoord scale strength";
    return gltf_material_reads(kind, NULL) ? "" : NULL;
}

static bool is_read(const char *kind, const char *members, const char *key) {
    bool skins = strcmp(kind, "attributes") == 0 && (!strncmp(key, "JOINTS_", 7) || !strncmp(key, "WEIGHTS_", 8));
    return !members || skins || has_word(members, key) || has_word("name extras", key) ||
           gltf_material_reads(strcmp(kind, "materials") == 0 ? "" : kind, key);
}

static void visit(Gltf *gltf, const char *kind, const json_t *value);

static void visit_extensions(Gltf *gltf, const json_t *extensions) {
    const char *name;
    const json_t *extension;
    json_object_foreach((json_t *)extensions, name, extension) {
        if (gltf_check_extension(gltf, name) && strcmp(name, "KHR_xmp_json_ld") != 0) visit(gltf, name, extension);
    }
}

/* Jansson has limited the depth. */
static void visit(Gltf *gltf, const char *kind, const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++) visit(gltf, kind, json_array_get(value, i));
    if (!json_is_object(value)) return;
    const char *members = members_of(kind), *key;
    const json_t *member;
    json_object_foreach((json_t *)value, key, member) {
        if (strcmp(key, "extensions") == 0)
            visit_extensions(gltf, member);
        else if (!is_read(kind, members, key))
            importer_warn(gltf->importer, "%s: \"%s\" in %s is ignored.", gltf->importer->path, key,
                          *kind ? kind : "the file");
        else if (strcmp(key, "extras") != 0)
            visit(gltf, key, member);
    }
}

void gltf_warn_of_omissions(Gltf *gltf) { visit(gltf, "", gltf->root); }
