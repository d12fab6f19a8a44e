/* URIs, buffers and buffer views, with meshopt's compression. */
#include "import/gltf/gltf.h"

#include <meshoptimizer.h>
#include <string.h>
#include <strings.h>

/* A percent sign that two hexadecimal digits do not follow stands for itself. */
static bool decode_percents(const char *text, Bytes *decoded, Error *error) {
    *decoded = (Bytes){};
    if (!ALLOCATE(decoded->at, strlen(text) + 1, error)) return false;
    for (; *text; text++) {
        char digits[3] = {};
        if (*text == '%' && text[1]) memcpy(digits, text + 1, 2);
        bool escaped = digits[0] && strspn(digits, "0123456789abcdefABCDEF") == 2;
        decoded->at[decoded->size++] = escaped ? (uint8_t)strtoul(digits, NULL, 16) : (uint8_t)*text;
        if (escaped) text += 2;
    }
    return true;
}

static bool read_data_uri(const char *uri, Bytes *data, Error *error) {
    const char *comma = strchr(uri, ',');
    if (!comma) return FAIL(error, ERROR_FORMAT, "The data URI has no comma.");
    if (!decode_percents(comma + 1, data, error)) return false;
    if (comma - uri < 7 || strncasecmp(comma - 7, ";base64", 7) != 0 || decode_base64(data)) return true;
    free(data->at);
    *data = (Bytes){};
    return FAIL(error, ERROR_FORMAT, "The data URI is not valid base64.");
}

bool gltf_resolve_uri(const Gltf *gltf, const char *uri, Bytes *data, char **path, Error *error) {
    *data = (Bytes){};
    *path = NULL;
    if (strncasecmp(uri, "data:", 5) == 0) return read_data_uri(uri, data, error);
    if (strncasecmp(uri, "file:///", 8) == 0) uri += 7;
    if (strstr(uri, "://"))
        return FAIL(error, ERROR_FORBIDDEN, "%.300s is not a file, and a scene cannot use the network.", uri);
    Bytes reference;
    if (!decode_percents(uri, &reference, error)) return false;
    *path = importer_locate(gltf->importer, (const char *)reference.at, error);
    free(reference.at);
    return *path != NULL;
}

static const json_t *meshopt_extension(const json_t *object) {
    const json_t *extension = gltf_extension(object, "EXT_meshopt_compression");
    return extension ? extension : gltf_extension(object, "KHR_meshopt_compression");
}

static bool read_buffer(Gltf *gltf, size_t index, GltfSpan *buffer, Error *error) {
    const json_t *object = gltf_element(gltf, "buffers", index);
    const char *uri = gltf_text(object, "uri");
    size_t length = 0;
    if (!gltf_size(object, "byteLength", &length, error)) return false;
    if (json_is_true(json_object_get(meshopt_extension(object), "fallback"))) return true;
    if (!*uri && (index > 0 || !gltf->binary_chunk.at)) return true;
    *buffer = gltf->binary_chunk;
    if (*uri) {
        Bytes data;
        char *path;
        bool ok = gltf_resolve_uri(gltf, uri, &data, &path, error) &&
                  (!path || importer_read_file(gltf->importer, path, &data, error));
        free(path);
        if (!ok) return false;
        *buffer = (GltfSpan){data.at, data.size, data.at};
    }
    return buffer->size >= length ||
           FAIL(error, ERROR_FORMAT, "%.200s is cut short: it has %zu bytes, not %zu.",
                *uri && strncasecmp(uri, "data:", 5) != 0 ? uri : "The buffer", buffer->size, length);
}

/* The bytes that a view, or its meshopt extension, names. */
static bool slice(const Gltf *gltf, const json_t *object, GltfSpan *span, Error *error) {
    u32 index;
    size_t offset = 0, length = 0;
    if (!gltf_required_index(gltf, object, "buffer", "buffers", &index, error) ||
        !gltf_size(object, "byteOffset", &offset, error) || !gltf_size(object, "byteLength", &length, error))
        return false;
    GltfSpan buffer = gltf->buffers.at[index];
    if (!buffer.at) return FAIL(error, ERROR_FORMAT, "Buffer %u has no \"uri\".", index);
    if (offset + length > buffer.size)
        return FAIL(error, ERROR_FORMAT, "It ends at byte %zu, past the %zu of buffer %u.", offset + length,
                    buffer.size, index);
    *span = (GltfSpan){.at = buffer.at + offset, .size = length};
    return true;
}

/* The library asserts what is checked here. */
static bool decode_meshopt(const char *mode, GltfSpan source, size_t count, size_t stride, void *result) {
    if (strcmp(mode, "ATTRIBUTES") == 0)
        return stride % 4 == 0 && meshopt_decodeVertexBuffer(result, count, stride, source.at, source.size) == 0;
    if (stride != 2 && stride != 4) return false;
    if (strcmp(mode, "TRIANGLES") == 0)
        return count % 3 == 0 && meshopt_decodeIndexBuffer(result, count, stride, source.at, source.size) == 0;
    return strcmp(mode, "INDICES") == 0 &&
           meshopt_decodeIndexSequence(result, count, stride, source.at, source.size) == 0;
}

static bool apply_filter(const char *name, size_t count, size_t stride, void *data) {
    static const struct {
        const char *name;
        size_t least_stride, most_stride;
        void (*apply)(void *data, size_t count, size_t stride);
    } filters[] = {{"OCTAHEDRAL", 4, 8, meshopt_decodeFilterOct},
                   {"QUATERNION", 8, 8, meshopt_decodeFilterQuat},
                   {"EXPONENTIAL", 4, 256, meshopt_decodeFilterExp},
                   {"COLOR", 4, 8, meshopt_decodeFilterColor}};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        if (strcmp(name, filters[i].name) != 0) continue;
        if (stride % 4 || stride < filters[i].least_stride || stride > filters[i].most_stride) return false;
        filters[i].apply(data, count, stride);
        return true;
    }
    return !*name || strcmp(name, "NONE") == 0;
}

static bool meshopt_layout(const json_t *extension, size_t *count, size_t *stride, Error *error) {
    *count = *stride = 0;
    return gltf_size(extension, "count", count, error) && gltf_size(extension, "byteStride", stride, error) &&
           ((*stride > 0 && *stride <= 256) || FAIL(error, ERROR_FORMAT, "\"byteStride\" must be from 1 to 256."));
}

static bool decompress_view(const Gltf *gltf, const json_t *extension, GltfSpan *view, Error *error) {
    GltfSpan source;
    size_t count, stride;
    if (!slice(gltf, extension, &source, error) || !meshopt_layout(extension, &count, &stride, error)) return false;
    view->at = view->owned = memory_allocate(count, stride, error);
    view->size = count * stride;
    return view->owned && ((decode_meshopt(gltf_text(extension, "mode"), source, count, stride, view->owned) &&
                            apply_filter(gltf_text(extension, "filter"), count, stride, view->owned)) ||
                           FAIL(error, ERROR_FORMAT, "Its meshopt data is damaged."));
}

static bool read_view(void *context, size_t index, Error *error) {
    Gltf *gltf = context;
    const json_t *object = gltf_element(gltf, "bufferViews", index), *extension = meshopt_extension(object);
    GltfSpan *view = &gltf->views.at[index];
    return (extension ? decompress_view(gltf, extension, view, error) : slice(gltf, object, view, error)) ||
           FAIL_WITHIN(error, "bufferViews[%zu]", index);
}

static bool list_views(Gltf *gltf, Error *error) {
    size_t decompressed = 0;
    for (size_t i = 0; i < json_array_size(gltf_list(gltf, "bufferViews")); i++) {
        const json_t *extension = meshopt_extension(gltf_element(gltf, "bufferViews", i));
        size_t count = 0, stride = 0;
        if (extension && !meshopt_layout(extension, &count, &stride, error))
            return FAIL_WITHIN(error, "bufferViews[%zu]", i);
        decompressed += count * stride;
        if (decompressed > DECOMPRESSED_SIZE_LIMIT)
            return FAIL(error, ERROR_LIMIT, "The buffers expand past the limit of %zu bytes.", DECOMPRESSED_SIZE_LIMIT);
        if (!ARRAY_PUSH(&gltf->views, error, (GltfSpan){})) return false;
    }
    return true;
}

bool gltf_read_buffers(Gltf *gltf, Error *error) {
    for (size_t i = 0; i < json_array_size(gltf_list(gltf, "buffers")); i++)
        if (!ARRAY_PUSH(&gltf->buffers, error, (GltfSpan){}) || !read_buffer(gltf, i, &gltf->buffers.at[i], error))
            return FAIL_WITHIN(error, "buffers[%zu]", i);
    return list_views(gltf, error) &&
           importer_parallel(gltf->importer, 0.05f, 0.15f, gltf->views.count, read_view, gltf, error);
}

bool gltf_view(const Gltf *gltf, const json_t *object, GltfSpan *view, Error *error) {
    u32 index;
    if (!gltf_required_index(gltf, object, "bufferView", "bufferViews", &index, error)) return false;
    *view = gltf->views.at[index];
    return true;
}
