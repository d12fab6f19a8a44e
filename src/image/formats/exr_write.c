/* Writes OpenEXR files. Chunks are compressed in parallel and then stored in order. */
#include "base/memory.h"
#include "base/parallel.h"
#include "image/formats/exr_core.h"

enum { ZIP_LEVEL = 1 }; /* noisy floats gain little from more effort */

static const float largest_half = 65504;

static const struct {
    exr_compression_t id;
    uint32_t chunk_rows;
} compressions[] = {
    [EXR_ZIP] = {EXR_COMPRESSION_ZIP, 16},   [EXR_UNCOMPRESSED] = {EXR_COMPRESSION_NONE, 1},
    [EXR_ZIPS] = {EXR_COMPRESSION_ZIPS, 1},  [EXR_PIZ] = {EXR_COMPRESSION_PIZ, 32},
    [EXR_DWAA] = {EXR_COMPRESSION_DWAA, 32}, [EXR_DWAB] = {EXR_COMPRESSION_DWAB, 256},
};

typedef struct {
    exr_context_t context;
    const ExrLayer *layers;
    size_t layer_count;
    ExrCompression compression;
    uint32_t chunk_rows;
    Bytes *chunks;
    ARRAY(uint8_t) file;
} Writer;

static int64_t on_write(exr_const_context_t, void *user, const void *data, uint64_t size, uint64_t offset,
                        exr_stream_error_func_ptr_t) {
    Writer *writer = user;
    Error error;
    if (!ARRAY_RESERVE(&writer->file, offset + size + 1, &error)) return -1;
    memcpy(writer->file.at + offset, data, size);
    if (offset + size > writer->file.count) writer->file.count = offset + size;
    return (int64_t)size;
}

/* Our own settings are sound and the file is in memory, so memory is all that can be lacking. */
static bool check(exr_result_t result, Error *error) {
    return core_check(result, error) ||
           FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to make an EXR file (%s).",
                exr_get_error_code_as_string(result));
}

static exr_result_t keep_chunk(exr_encode_pipeline_t *pipeline) {
    Bytes *chunk = pipeline->encoding_user_data;
    Error error;
    *chunk = (Bytes){memory_copy(pipeline->compressed_buffer, pipeline->compressed_bytes, 1, &error),
                     pipeline->compressed_bytes};
    return chunk->at ? EXR_ERR_SUCCESS : EXR_ERR_OUT_OF_MEMORY;
}

static bool compress_chunk(void *context, size_t index, Error *error) {
    Writer *writer = context;
    exr_chunk_info_t chunk;
    exr_encode_pipeline_t pipeline = {.pipe_size = sizeof pipeline};
    bool ok =
        check(exr_write_scanline_chunk_info(writer->context, 0, (int)(index * writer->chunk_rows), &chunk), error) &&
        check(exr_encoding_initialize(writer->context, 0, &chunk, &pipeline), error);
    if (ok)
        core_bind_channels(pipeline.channels, pipeline.channel_count, writer->layers, writer->layer_count, 0,
                           index * writer->chunk_rows);
    ok = ok && check(exr_encoding_choose_default_routines(writer->context, 0, &pipeline), error);
    pipeline.encoding_user_data = &writer->chunks[index];
    pipeline.yield_until_ready_fn = NULL;
    pipeline.write_fn = keep_chunk;
    ok = ok && check(exr_encoding_run(writer->context, 0, &pipeline), error);
    exr_encoding_destroy(writer->context, &pipeline);
    return ok;
}

static exr_result_t set_attribute(exr_context_t context, const ExrAttribute *attribute) {
    if (attribute->text) return exr_attr_set_string(context, 0, attribute->name, attribute->text);
    if (attribute->count == 1) return exr_attr_set_float(context, 0, attribute->name, attribute->numbers[0]);
    exr_attr_chromaticities_t chromaticities;
    memcpy(&chromaticities, attribute->numbers, sizeof chromaticities);
    if (attribute->count == 8) return exr_attr_set_chromaticities(context, 0, attribute->name, &chromaticities);
    exr_attr_m44f_t matrix;
    memcpy(matrix.m, attribute->numbers, sizeof matrix.m);
    return exr_attr_set_m44f(context, 0, attribute->name, &matrix);
}

static bool write_header(Writer *writer, const ExrAttribute *attributes, size_t attribute_count, Error *error) {
    exr_context_initializer_t options = core_options(writer);
    options.write_fn = on_write;
    options.zip_level = ZIP_LEVEL;
    const Image *first = &writer->layers[0].image;
    int part;
    bool ok = check(exr_start_write(&writer->context, "image", EXR_WRITE_FILE_DIRECTLY, &options), error) &&
              check(exr_set_longname_support(writer->context, 1), error) &&
              check(exr_add_part(writer->context, NULL, EXR_STORAGE_SCANLINE, &part), error) &&
              check(exr_initialize_required_attr_simple(writer->context, 0, (int32_t)first->width,
                                                        (int32_t)first->height, compressions[writer->compression].id),
                    error);
    for (const ExrLayer *layer = writer->layers; ok && layer < writer->layers + writer->layer_count; layer++) {
        if (layer->image.format != PIXEL_RGBA32F || layer->image.width != first->width ||
            layer->image.height != first->height)
            return FAIL(error, ERROR_ARGUMENT, "The layer \"%s\" differs from the first in size or format.",
                        layer->name);
        for (size_t c = 0; ok && layer->channels[c]; c++) {
            char name[CHANNEL_NAME_LIMIT];
            core_channel_name(layer, c, name);
            ok = check(exr_add_channel(writer->context, 0, name, layer->as_half ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT,
                                       EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1),
                       error);
        }
    }
    for (size_t i = 0; ok && i < attribute_count; i++)
        ok = check(set_attribute(writer->context, &attributes[i]), error);
    return ok && check(exr_write_header(writer->context), error);
}

static bool encode_layers(const ExrLayer *layers, size_t layer_count, const ExrAttribute *attributes,
                          size_t attribute_count, ExrCompression compression, Bytes *bytes, Error *error) {
    Writer writer = {.layers = layers,
                     .layer_count = layer_count,
                     .compression = compression,
                     .chunk_rows = compressions[compression].chunk_rows};
    size_t chunk_count = (layers[0].image.height + writer.chunk_rows - 1) / writer.chunk_rows;
    bool ok = ALLOCATE(writer.chunks, chunk_count, error) &&
              write_header(&writer, attributes, attribute_count, error) &&
              parallel_try(chunk_count, compress_chunk, &writer, error);
    size_t size = writer.file.count;
    for (size_t i = 0; ok && i < chunk_count; i++) size += writer.chunks[i].size + 32; /* with its place and length */
    ok = ok && ARRAY_RESERVE(&writer.file, size, error);
    for (size_t i = 0; writer.chunks && i < chunk_count; i++) {
        ok = ok && check(exr_write_scanline_chunk(writer.context, 0, (int)(i * writer.chunk_rows), writer.chunks[i].at,
                                                  writer.chunks[i].size),
                         error);
        free(writer.chunks[i].at);
    }
    free(writer.chunks);
    exr_result_t finished = exr_finish(&writer.context);
    *bytes = (Bytes){writer.file.at, writer.file.count};
    return ok && check(finished, error);
}

bool exr_encode(const Image *image, const ExrAttribute *attributes, size_t attribute_count, Bytes *bytes,
                Error *error) {
    return encode_layers(&(ExrLayer){"", image_is_opaque(image) ? "RGB" : "RGBA", .image = *image}, 1, attributes,
                         attribute_count, EXR_ZIP, bytes, error);
}

bool encode_exr(const Image *image, Bytes *bytes, Error *error) { return exr_encode(image, NULL, 0, bytes, error); }

/* A half float would turn a larger value into infinity. The layer then gets a clamped copy of its image. */
static bool fit_halves(ExrLayer *layer, Error *error) {
    const Image original = layer->image;
    for (size_t i = 0; layer->as_half && i < image_pixel_count(&original); i++) {
        vec4 pixel = image_pixel(&original, i);
        if (max_component(abs(pixel.xyz)) <= largest_half) continue;
        if (layer->image.pixels == original.pixels && !image_copy(&original, &layer->image, error)) return false;
        image_set_pixel(&layer->image, i, clamp(pixel, -largest_half, largest_half));
    }
    return true;
}

bool exr_write_compressed(const char *path, const ExrLayer *layers, size_t layer_count, const ExrAttribute *attributes,
                          size_t attribute_count, ExrCompression compression, Error *error) {
    ExrLayer *fitted = memory_copy(layers, layer_count, sizeof *layers, error);
    Bytes bytes = {};
    bool ok = fitted != NULL;
    for (size_t i = 0; ok && i < layer_count; i++) ok = fit_halves(&fitted[i], error);
    ok = ok &&
         (encode_layers(fitted, layer_count, attributes, attribute_count, compression, &bytes, error) ||
          FAIL_WITHIN(error, "%s", path)) &&
         file_write(path, bytes.at, bytes.size, error);
    for (size_t i = 0; fitted && i < layer_count; i++)
        if (fitted[i].image.pixels != layers[i].image.pixels) image_free(&fitted[i].image);
    free(fitted);
    free(bytes.at);
    return ok;
}

bool exr_write_layers(const char *path, const ExrLayer *layers, size_t layer_count, const ExrAttribute *attributes,
                      size_t attribute_count, Error *error) {
    return exr_write_compressed(path, layers, layer_count, attributes, attribute_count, EXR_ZIP, error);
}
