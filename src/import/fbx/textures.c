/* Textures, their placement, and the image files that an FBX file may hold. */
#include "import/fbx/fbx.h"
#include "import/maps/maps.h"

#include <stdio.h>
#include <string.h>

static constexpr f32 PLACEMENT_LIMIT = 1e9f;

/* The relative path if `relative` and there is one, else the absolute one. */
static const char *file_name(const FbxDocument *document, const FbxObject *object, bool relative) {
    const char *name = relative ? fbx_child_text(document, object->record, "RelativeFilename") : "";
    if (!*name) name = fbx_child_text(document, object->record, "FileName");
    return *name ? name : fbx_child_text(document, object->record, "Filename");
}

static bool has_content(const FbxDocument *document, const FbxObject *video) {
    return fbx_value(document, fbx_find(document, video->record, "Content"), 0).size > 0;
}

/* Of several videos of one file, only the first holds it. */
bool fbx_list_embedded_files(Fbx *fbx, Error *error) {
    const FbxDocument *document = &fbx->objects.document;
    for (u32 i = 0; i < fbx->objects.all.count; i++) {
        const FbxObject *object = &fbx->objects.all.at[i];
        if (fbx_is(object, "Video", NULL) && has_content(document, object) &&
            !names_set(&fbx->embedded_files, file_name(document, object, true), i, error))
            return false;
    }
    return true;
}

/* Text holds it as base64, in pieces. */
static bool read_content(const FbxDocument *document, const FbxObject *video, Bytes *bytes, Error *error) {
    const FbxRecord *content = fbx_find(document, video->record, "Content");
    size_t size = 0;
    for (u32 i = 0; i < content->value_count; i++) size += fbx_value(document, content, i).size;
    if (!ALLOCATE(bytes->at, size + 1, error)) return false;
    for (u32 i = 0; i < content->value_count; i++) {
        FbxValue value = fbx_value(document, content, i);
        Bytes piece = {bytes->at + bytes->size, value.size};
        if (value.kind != FBX_TEXT) continue;
        memcpy(piece.at, value.data, value.size + 1);
        if (!document->binary && !decode_base64(&piece)) break; /* decoding the image will say that it is damaged */
        bytes->size += piece.size;
    }
    return true;
}

static bool add_embedded(Fbx *fbx, FbxObject *video, u32 *image, Error *error) {
    const FbxDocument *document = &fbx->objects.document;
    char name[600];
    snprintf(name, sizeof name, "%s: %.300s", path_name(fbx->importer->path),
             path_name(file_name(document, video, true)));
    Bytes bytes = {};
    if (video->index == NONE && !(read_content(document, video, &bytes, error) &&
                                  importer_add_image_bytes(fbx->importer, name, bytes, &video->index, error)))
        return false;
    *image = video->index;
    return true;
}

static bool add_image(Fbx *fbx, const FbxObject *texture, u32 *image, Error *error) {
    const FbxDocument *document = &fbx->objects.document;
    Importer *importer = fbx->importer;
    FbxObject *video = fbx_child(texture, "Video", NULL);
    if (video && has_content(document, video)) return add_embedded(fbx, video, image, error);
    const FbxObject *named = video && !*file_name(document, texture, true) ? video : texture;
    const char *reference = file_name(document, named, true), *absolute = file_name(document, named, false);
    u32 holder = names_find(&fbx->embedded_files, reference);
    if (holder != NONE) return add_embedded(fbx, &fbx->objects.all.at[holder], image, error);
    if (!*reference) {
        fbx_warn(fbx, "The texture \"%s\" is left out, since it names no file.", texture->name);
        return true;
    }
    bool found;
    char *path = maps_locate(importer, importer->folder, reference, &found, error);
    bool ok = path && (found || !*absolute ? importer_add_image_file(importer, path, image, error)
                                           : maps_add_image(importer, importer->folder, absolute, image, error));
    free(path);
    return ok;
}

static u32 find_uv_set(const Fbx *fbx, const FbxObject *texture, const FbxObject *geometry) {
    const FbxDocument *document = &fbx->objects.document;
    const char *name = fbx_string(&fbx->objects, texture, "UVSet");
    u32 set = 0;
    FBX_EACH_CHILD(layer, document, geometry->record) {
        if (strcmp(layer->name, "LayerElementUV") != 0) continue;
        if (strcmp(fbx_child_text(document, layer, "Name"), name) == 0) {
            if (set > 1)
                fbx_warn(fbx, "The texture \"%s\" uses the first UV set in place of \"%s\".", texture->name, name);
            return set == 1;
        }
        set++;
    }
    return 0;
}

/* Blender writes the inverse of its scale, and its rotation in radians and negated. */
static void read_placement(const Fbx *fbx, const FbxObject *texture, TextureBinding *binding) {
    const FbxObjects *objects = &fbx->objects;
    vec2 scale = vec3_from_numbers(fbx_vector(objects, texture, "Scaling", 1).at).xy;
    vec2 offset = vec3_from_numbers(fbx_vector(objects, texture, "Translation", 0).at).xy;
    f32 rotation = f32(fbx_vector(objects, texture, "Rotation", 0).at[2]) * (fbx->from_blender ? -1 : PI / 180);
    if (fbx->from_blender) scale = 1 / scale;
    binding_place(binding, clamp(scale, -PLACEMENT_LIMIT, PLACEMENT_LIMIT), rotation, offset);
    binding->wrap[0] = fbx_number(objects, texture, "WrapModeU", 0) != 0 ? WRAP_CLAMP : WRAP_REPEAT;
    binding->wrap[1] = fbx_number(objects, texture, "WrapModeV", 0) != 0 ? WRAP_CLAMP : WRAP_REPEAT;
    static const char *const ignored[] = {"UVSwap", "CurrentMappingType", "TextureRotationPivot",
                                          "TextureScalingPivot"};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (length(vec3_from_numbers(fbx_vector(objects, texture, ignored[i], 0).at)) != 0)
            fbx_warn(fbx, "A texture's %s is ignored.", ignored[i]);
}

/* A layered texture, or one of 3ds Max's map nodes, stands for the first texture under it. */
static FbxObject *find_file_texture(const Fbx *fbx, FbxObject *texture) {
    for (int depth = 0; depth < INCLUDE_DEPTH_LIMIT && !*file_name(&fbx->objects.document, texture, true); depth++) {
        FbxObject *inner = fbx_child(texture, "Texture", NULL);
        if (!inner) break;
        if (texture->link_count > 1)
            fbx_warn(fbx, "The %s \"%s\" is shown as its first layer.", texture->type, texture->name);
        texture = inner;
    }
    return texture;
}

bool fbx_read_texture(Fbx *fbx, FbxObject *texture, const FbxObject *geometry, TextureBinding *binding, Error *error) {
    texture = find_file_texture(fbx, texture);
    *binding = (TextureBinding){.image = NONE, .channel = NONE, .uv_set = find_uv_set(fbx, texture, geometry)};
    read_placement(fbx, texture, binding);
    return add_image(fbx, texture, &binding->image, error);
}
