/* Textures, their samplers and their images. */
#include "import/gltf/gltf.h"

#include <stdio.h>

enum { FILTER_NEAREST = 9728, FILTER_LINEAR, REPEAT = 10497, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

static bool add_image(Gltf *gltf, u32 index, u32 *image, Error *error) {
    const json_t *object = gltf_element(gltf, "images", index);
    const char *uri = gltf_text(object, "uri"), *title = gltf_text(object, "name");
    Bytes data = {};
    char *path = NULL, name[600];
    snprintf(name, sizeof name, "%s: images[%u]%s%s", path_name(gltf->importer->path), index, *title ? " " : "", title);
    if (*uri && !gltf_resolve_uri(gltf, uri, &data, &path, error)) {
        if (error->id == ERROR_OUT_OF_MEMORY) return false;
        importer_warn(gltf->importer, "A texture is left out. %s: %s", name, error->message);
        *image = NONE;
        return true;
    }
    if (!*uri) {
        GltfSpan view;
        if (!gltf_view(gltf, object, &view, error)) return false;
        data = (Bytes){memory_copy(view.at, view.size, 1, error), view.size};
        if (!data.at) return false;
    }
    bool ok = path ? importer_add_image_file(gltf->importer, path, image, error)
                   : importer_add_image_bytes(gltf->importer, name, data, image, error);
    free(path);
    return ok;
}

/* The first of the texture's images that there is, in the order of how well we can read them. */
static bool read_source(Gltf *gltf, const json_t *texture, u32 *image, Error *error) {
    const json_t *holders[] = {gltf_extension(texture, "EXT_texture_webp"), gltf_extension(texture, "MSFT_texture_dds"),
                               texture, gltf_extension(texture, "KHR_texture_basisu")};
    u32 source = NONE;
    for (size_t i = 0; source == NONE && i < COUNT_OF(holders); i++)
        if (!gltf_index(gltf, holders[i], "source", "images", &source, error)) return false;
    if (source == NONE) return true;
    if (!gltf->images[source]) {
        if (!add_image(gltf, source, image, error)) return FAIL_WITHIN(error, "images[%u]", source);
        gltf->images[source] = *image + 1;
    }
    *image = gltf->images[source] - 1;
    return true;
}

static bool read_sampler(const Gltf *gltf, const json_t *texture, TextureBinding *binding, Error *error) {
    u32 index;
    size_t filter = 0, min_filter = 0, wraps[2] = {REPEAT, REPEAT};
    if (!gltf_index(gltf, texture, "sampler", "samplers", &index, error)) return false;
    const json_t *sampler = gltf_element(gltf, "samplers", index);
    if (!gltf_size(sampler, "magFilter", &filter, error) || !gltf_size(sampler, "minFilter", &min_filter, error) ||
        !gltf_size(sampler, "wrapS", &wraps[0], error) || !gltf_size(sampler, "wrapT", &wraps[1], error))
        return FAIL_WITHIN(error, "samplers[%u]", index);
    /* A pixel is the mean of many samples, so between texels that are smaller than it any filter gives the same. */
    binding->nearest = (filter ? filter : min_filter) == FILTER_NEAREST;
    binding->no_mipmaps = min_filter == FILTER_NEAREST || min_filter == FILTER_LINEAR;
    for (int i = 0; i < 2; i++)
        binding->wrap[i] = wraps[i] == CLAMP_TO_EDGE     ? WRAP_CLAMP
                           : wraps[i] == MIRRORED_REPEAT ? WRAP_MIRROR
                                                         : WRAP_REPEAT;
    return true;
}

bool gltf_read_texture(Gltf *gltf, const json_t *info, TextureBinding *binding, Error *error) {
    if (!json_is_object(info)) return true;
    const json_t *transform = gltf_extension(info, "KHR_texture_transform");
    u32 index;
    size_t uv_set = 0;
    if (!gltf_required_index(gltf, info, "index", "textures", &index, error) ||
        !gltf_size(info, "texCoord", &uv_set, error) || !gltf_size(transform, "texCoord", &uv_set, error) ||
        !gltf_numbers(transform, "offset", 2, binding->offset, error) ||
        !gltf_numbers(transform, "rotation", 1, &binding->rotation, error) ||
        !gltf_numbers(transform, "scale", 2, binding->scale, error))
        return false;
    if (uv_set > 1)
        importer_warn(gltf->importer, "%s: textures[%u]: TEXCOORD_0 is used in place of TEXCOORD_%zu.",
                      gltf->importer->path, index, uv_set);
    binding->uv_set = uv_set == 1;
    binding->space_is_stated = true;
    const json_t *texture = gltf_element(gltf, "textures", index);
    if (!read_sampler(gltf, texture, binding, error) || !read_source(gltf, texture, &binding->image, error))
        return FAIL_WITHIN(error, "textures[%u]", index);
    if (!json_object_get(texture, "source") && binding->image == NONE)
        importer_warn(gltf->importer, "%s: textures[%u] is left out, since it has no source that can be read.",
                      gltf->importer->path, index);
    return true;
}
