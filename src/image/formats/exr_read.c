/* Reads the first part of an OpenEXR file, scan lines or tiles, one chunk a task. */
#include "base/memory.h"
#include "base/parallel.h"
#include "image/formats/exr_core.h"
#include "math/lang.h"

#include <stdio.h>

typedef struct {
    const uint8_t *data;
    size_t size;
    exr_context_t context;
    const exr_attr_chlist_t *channels;
    exr_attr_box2i_t window;
    uint32_t width, height;
    bool tiled;
    int32_t chunk_width, chunk_height;
    size_t chunks_across;
    ExrLayer *layers;
    size_t layer_count;
} Reader;

static int64_t on_size(exr_const_context_t, void *user) { return (int64_t)((const Reader *)user)->size; }

static int64_t on_read(exr_const_context_t, void *user, void *buffer, uint64_t size, uint64_t offset,
                       exr_stream_error_func_ptr_t) {
    const Reader *reader = user;
    if (offset >= reader->size) return 0;
    if (size > reader->size - offset) size = reader->size - offset;
    memcpy(buffer, reader->data + offset, size);
    return (int64_t)size;
}

/* Close it with exr_finish, also after a failure. */
static bool open_reader(Reader *reader, Error *error) {
    exr_context_initializer_t options = core_options(reader);
    options.read_fn = on_read;
    options.size_fn = on_size;
    options.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    exr_storage_t storage;
    if (!core_check(exr_start_read(&reader->context, "image", &options), error) ||
        !core_check(exr_get_storage(reader->context, 0, &storage), error) ||
        !core_check(exr_get_channels(reader->context, 0, &reader->channels), error) ||
        !core_check(exr_get_data_window(reader->context, 0, &reader->window), error))
        return false;
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return FAIL(error, ERROR_UNSUPPORTED, "Deep EXR images are not supported.");
    for (int i = 0; i < reader->channels->num_channels; i++)
        if (reader->channels->entries[i].x_sampling != 1 || reader->channels->entries[i].y_sampling != 1)
            return FAIL(error, ERROR_UNSUPPORTED, "EXR images with subsampled (chroma) channels are not supported.");
    reader->width = (uint32_t)reader->window.max.x - (uint32_t)reader->window.min.x + 1;
    reader->height = (uint32_t)reader->window.max.y - (uint32_t)reader->window.min.y + 1;
    reader->tiled = storage == EXR_STORAGE_TILED;
    reader->chunk_width = (int32_t)reader->width;
    return check_image_size(reader->width, reader->height, error) &&
           core_check(reader->tiled
                          ? exr_get_tile_sizes(reader->context, 0, 0, 0, &reader->chunk_width, &reader->chunk_height)
                          : exr_get_scanlines_per_chunk(reader->context, 0, &reader->chunk_height),
                      error);
}

static bool has_channel(const Reader *reader, const ExrLayer *layer, size_t component) {
    char name[CHANNEL_NAME_LIMIT];
    core_channel_name(layer, component, name);
    for (int i = 0; i < reader->channels->num_channels; i++)
        if (strcmp(reader->channels->entries[i].name.str, name) == 0) return true;
    return false;
}

static bool find_chunk(const Reader *reader, size_t index, exr_chunk_info_t *chunk, Error *error) {
    int column = (int)(index % reader->chunks_across), row = (int)(index / reader->chunks_across);
    return core_check(reader->tiled ? exr_read_tile_chunk_info(reader->context, 0, column, row, 0, 0, chunk)
                                    : exr_read_scanline_chunk_info(
                                          reader->context, 0, reader->window.min.y + row * reader->chunk_height, chunk),
                      error);
}

static bool read_chunk(void *context, size_t index, Error *error) {
    const Reader *reader = context;
    size_t x = index % reader->chunks_across * (size_t)reader->chunk_width;
    size_t y = index / reader->chunks_across * (size_t)reader->chunk_height;
    exr_chunk_info_t chunk;
    exr_decode_pipeline_t pipeline = {.pipe_size = sizeof pipeline};
    if (!find_chunk(reader, index, &chunk, error)) return false;
    if (x + (size_t)chunk.width > reader->width || y + (size_t)chunk.height > reader->height)
        return FAIL(error, ERROR_FORMAT, "An EXR chunk lies outside the image.");
    bool ok = core_check(exr_decoding_initialize(reader->context, 0, &chunk, &pipeline), error);
    if (ok) core_bind_channels(pipeline.channels, pipeline.channel_count, reader->layers, reader->layer_count, x, y);
    ok = ok && core_check(exr_decoding_choose_default_routines(reader->context, 0, &pipeline), error) &&
         core_check(exr_decoding_run(reader->context, 0, &pipeline), error);
    exr_decoding_destroy(reader->context, &pipeline);
    return ok;
}

static bool read_layers(Reader *reader, ExrLayer *layers, size_t layer_count, Error *error) {
    reader->layers = layers;
    reader->layer_count = layer_count;
    reader->chunks_across = (reader->width - 1) / (size_t)reader->chunk_width + 1;
    size_t chunk_count = reader->chunks_across * ((reader->height - 1) / (size_t)reader->chunk_height + 1);
    exr_chunk_info_t last; /* finding it loads the table of chunks, and shows a cut file before memory is spent */
    if (!find_chunk(reader, chunk_count - 1, &last, error)) return false;
    for (ExrLayer *layer = layers; layer < layers + layer_count; layer++)
        if (has_channel(reader, layer, 0) &&
            !image_create(&layer->image, reader->width, reader->height, PIXEL_RGBA32F, error))
            return false;
    if (!parallel_try(chunk_count, read_chunk, reader, error)) return false;
    for (ExrLayer *layer = layers; layer < layers + layer_count; layer++) {
        if (strlen(layer->channels) == 4 && has_channel(reader, layer, 3)) continue;
        for (size_t i = 0; i < image_pixel_count(&layer->image); i++) ((vec4 *)layer->image.pixels)[i].w = 1.0f;
    }
    return true;
}

/* How likely a channel is to start the picture that a user means. */
static int rank_channel(const char *name) {
    const char *dot = strrchr(name, '.'), *letter = dot ? dot + 1 : name;
    if (strlen(letter) != 1) return 0;
    if (*letter == 'R') return !dot ? 6 : strstr(name, "Combined") ? 4 : 3;
    return *letter == 'Y' && !dot ? 5 : *letter == 'A' ? 1 : 2;
}

/* The picture is RGBA, else luminance, else Blender's combined pass, else the first colour layer or lone channel. */
static bool read_picture(Reader *reader, Image *image, Error *error) {
    const char *best = "";
    for (int i = 0; i < reader->channels->num_channels; i++) {
        const char *name = reader->channels->entries[i].name.str;
        if (rank_channel(name) > rank_channel(best)) best = name;
    }
    if (!*best) return FAIL(error, ERROR_UNSUPPORTED, "The EXR image has no colour or luminance channel.");
    int length = (int)strlen(best);
    char name[CHANNEL_NAME_LIMIT], channels[] = {best[length - 1], 'G', 'B', 'A', '\0'};
    snprintf(name, sizeof name, "%.*s", max(length - 2, 0), best);
    ExrLayer layer = {.name = name, .channels = channels};
    bool grey = channels[0] != 'R' || !has_channel(reader, &layer, 1);
    bool ok = read_layers(reader, &layer, 1, error);
    *image = layer.image;
    vec4 *pixels = image->pixels;
    for (size_t i = 0; ok && grey && i < image_pixel_count(image); i++) pixels[i] = pixels[i].xxxw;
    return ok && (pixels || FAIL(error, ERROR_FORMAT, "The EXR channel %s has a name that cannot be read.", best));
}

bool decode_exr(const uint8_t *data, size_t size, Image *image, ImageNotes *, Error *error) {
    Reader reader = {.data = data, .size = size};
    bool ok = open_reader(&reader, error) && read_picture(&reader, image, error);
    exr_finish(&reader.context);
    return ok;
}

bool exr_decode_layers(Bytes file, const char *name, ExrLayer *layers, size_t layer_count, Error *error) {
    for (size_t i = 0; i < layer_count; i++) layers[i].image = (Image){};
    Reader reader = {.data = file.at, .size = file.size};
    bool ok = open_reader(&reader, error) && read_layers(&reader, layers, layer_count, error);
    exr_finish(&reader.context);
    for (size_t i = 0; !ok && i < layer_count; i++) image_free(&layers[i].image);
    return ok || FAIL_WITHIN(error, "%s", name);
}

bool exr_decode_attribute(Bytes file, const char *name, const char *attribute, char **text, Error *error) {
    *text = NULL;
    Reader reader = {.data = file.at, .size = file.size};
    const exr_attribute_t *found = NULL;
    bool ok = open_reader(&reader, error);
    if (ok && exr_get_attribute_by_name(reader.context, 0, attribute, &found) == EXR_ERR_SUCCESS &&
        found->type == EXR_ATTR_STRING) {
        *text = text_format(error, "%.*s", found->string->length, found->string->str);
        ok = *text != NULL;
    }
    exr_finish(&reader.context);
    return ok || FAIL_WITHIN(error, "%s", name);
}
