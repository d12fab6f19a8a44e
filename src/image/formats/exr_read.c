#include "image/formats/exr_reader.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { SAMPLING_LIMIT = 64 }; /* pixels to one sample, along a side */

/* Where the values of one channel go: to a component of each pixel of an image. */
typedef struct {
    const exr_attr_chlist_entry_t *channel;
    const Image *image;
    size_t component;
} Target;

typedef struct {
    const ExrReader *reader;
    const Target *targets;
    size_t count;
} Reading;

static int64_t on_size(exr_const_context_t, void *user) { return (int64_t)((const ExrReader *)user)->size; }

static int64_t on_read(exr_const_context_t, void *user, void *buffer, uint64_t size, uint64_t offset,
                       exr_stream_error_func_ptr_t) {
    const ExrReader *reader = user;
    if (offset >= reader->size) return 0;
    if (size > reader->size - offset) size = reader->size - offset;
    memcpy(buffer, reader->data + offset, size);
    return (int64_t)size;
}

static bool find_chunk(const ExrReader *reader, size_t index, exr_chunk_info_t *chunk, Error *error) {
    int column = (int)(index % reader->chunks_across), row = (int)(index / reader->chunks_across);
    return core_check(reader->tiled ? exr_read_tile_chunk_info(reader->context, 0, column, row, 0, 0, chunk)
                                    : exr_read_scanline_chunk_info(
                                          reader->context, 0, reader->window.min.y + row * reader->chunk_height, chunk),
                      error);
}

bool exr_reader_open(ExrReader *reader, Error *error) {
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
    reader->width = (uint32_t)reader->window.max.x - (uint32_t)reader->window.min.x + 1;
    reader->height = (uint32_t)reader->window.max.y - (uint32_t)reader->window.min.y + 1;
    reader->tiled = storage == EXR_STORAGE_TILED;
    reader->chunk_width = (int32_t)reader->width;
    if (!check_image_size(reader->width, reader->height, error) ||
        !core_check(reader->tiled
                        ? exr_get_tile_sizes(reader->context, 0, 0, 0, &reader->chunk_width, &reader->chunk_height)
                        : exr_get_scanlines_per_chunk(reader->context, 0, &reader->chunk_height),
                    error))
        return false;
    reader->chunks_across = (reader->width - 1) / (size_t)reader->chunk_width + 1;
    reader->chunk_count = reader->chunks_across * ((reader->height - 1) / (size_t)reader->chunk_height + 1);
    exr_chunk_info_t last; /* finding it loads the table of chunks, and shows a cut file before memory is spent */
    return find_chunk(reader, reader->chunk_count - 1, &last, error);
}

static int compare_channel(const void *name, const void *channel) {
    return strcmp(name, ((const exr_attr_chlist_entry_t *)channel)->name.str);
}

const exr_attr_chlist_entry_t *exr_reader_channel(const ExrReader *reader, const char *name) {
    const exr_attr_chlist_t *list = reader->channels; /* OpenEXR keeps it sorted */
    return bsearch(name, list->entries, (size_t)list->num_channels, sizeof *list->entries, compare_channel);
}

/* A subsampled channel fills the pixels whose coordinates are multiples of its steps. */
static void bind_channel(exr_coding_channel_info_t *channel, const Target *target, size_t x, size_t y) {
    size_t width = target->image->width, step = (size_t)channel->y_samples, row = (y + step - 1) / step * step;
    if (channel->height < 1) return;
    channel->decode_to_ptr = (uint8_t *)((f32 *)target->image->pixels + 4 * (row * width + x) + target->component);
    channel->user_pixel_stride = channel->x_samples * (int32_t)sizeof(vec4);
    channel->user_line_stride = (int32_t)(step * width * sizeof(vec4));
}

static bool read_chunk(void *context, size_t index, Error *error) {
    const Reading *reading = context;
    const ExrReader *reader = reading->reader;
    size_t x = index % reader->chunks_across * (size_t)reader->chunk_width;
    size_t y = index / reader->chunks_across * (size_t)reader->chunk_height;
    exr_chunk_info_t chunk;
    exr_decode_pipeline_t pipeline = {.pipe_size = sizeof pipeline};
    if (!find_chunk(reader, index, &chunk, error)) return false;
    if (x + (size_t)chunk.width > reader->width || y + (size_t)chunk.height > reader->height)
        return FAIL(error, ERROR_FORMAT, "An EXR chunk lies outside the image.");
    bool ok = core_check(exr_decoding_initialize(reader->context, 0, &chunk, &pipeline), error);
    if (ok) core_reset_channels(pipeline.channels, pipeline.channel_count);
    for (const Target *target = reading->targets; ok && target < reading->targets + reading->count; target++)
        bind_channel(&pipeline.channels[target->channel - reader->channels->entries], target, x, y);
    ok = ok && core_check(exr_decoding_choose_default_routines(reader->context, 0, &pipeline), error) &&
         core_check(exr_decoding_run(reader->context, 0, &pipeline), error);
    exr_decoding_destroy(reader->context, &pipeline);
    return ok;
}

/* Fills the pixels between the samples of a subsampled channel. */
static void interpolate(const Target *target) {
    uvec2 step = uvec2((u32)target->channel->x_sampling, (u32)target->channel->y_sampling);
    uvec2 size = uvec2(target->image->width, target->image->height), last = (size - 1u) / step * step;
    f32 *values = (f32 *)target->image->pixels + target->component;
    for (u32 y = 0; step.x * step.y > 1 && y < size.y; y++)
        for (u32 x = 0; x < size.x; x++) {
            uvec2 low = uvec2(x, y) / step * step;
            uvec2 high = uvec2(min(low.x + step.x, last.x), min(low.y + step.y, last.y));
            const f32 *above = values + 4 * (size_t)low.y * size.x, *below = values + 4 * (size_t)high.y * size.x;
            size_t left = 4 * (size_t)low.x, right = 4 * (size_t)high.x;
            f32 across = f32(x - low.x) / f32(step.x), down = f32(y - low.y) / f32(step.y);
            if (across + down > 0)
                values[4 * ((size_t)y * size.x + x)] =
                    mix(mix(above[left], above[right], across), mix(below[left], below[right], across), down);
        }
}

/* Makes the image, and appends a target for each channel that there is. */
static bool plan_image(const ExrReader *reader, const exr_attr_chlist_entry_t *const channels[4], Image *image,
                       Target *targets, size_t *count, Error *error) {
    for (size_t c = 0; c < 4; c++) {
        if (!channels[c]) continue;
        if (channels[c]->x_sampling > SAMPLING_LIMIT || channels[c]->y_sampling > SAMPLING_LIMIT)
            return FAIL(error, ERROR_UNSUPPORTED, "The EXR channel %s has too few samples.", channels[c]->name.str);
        targets[(*count)++] = (Target){channels[c], image, c};
    }
    if (!image_create(image, reader->width, reader->height, PIXEL_RGBA32F, error)) return false;
    for (size_t i = 0; !channels[3] && i < image_pixel_count(image); i++) ((vec4 *)image->pixels)[i].w = 1.0f;
    return true;
}

static bool read_targets(const ExrReader *reader, const Target *targets, size_t count, Error *error) {
    if (!parallel_try(reader->chunk_count, read_chunk, &(Reading){reader, targets, count}, error)) return false;
    for (size_t i = 0; i < count; i++) interpolate(&targets[i]);
    return true;
}

bool exr_reader_read(const ExrReader *reader, const exr_attr_chlist_entry_t *const channels[4], Image *image,
                     Error *error) {
    Target targets[4];
    size_t count = 0;
    return plan_image(reader, channels, image, targets, &count, error) && read_targets(reader, targets, count, error);
}

static bool read_layers(const ExrReader *reader, ExrLayer *layers, size_t layer_count, Error *error) {
    Target *targets;
    size_t count = 0;
    bool ok = ALLOCATE(targets, 4 * layer_count, error);
    for (ExrLayer *layer = layers; ok && layer < layers + layer_count; layer++) {
        const exr_attr_chlist_entry_t *channels[4] = {};
        for (size_t c = 0; c < 4 && layer->channels[c]; c++) {
            char name[CHANNEL_NAME_LIMIT];
            core_channel_name(layer, c, name);
            channels[c] = exr_reader_channel(reader, name);
        }
        ok = !channels[0] || plan_image(reader, channels, &layer->image, targets, &count, error);
    }
    ok = ok && read_targets(reader, targets, count, error);
    free(targets);
    return ok;
}

bool exr_decode_layers(Bytes file, const char *name, ExrLayer *layers, size_t layer_count, Error *error) {
    for (size_t i = 0; i < layer_count; i++) layers[i].image = (Image){};
    ExrReader reader = {.data = file.at, .size = file.size};
    bool ok = exr_reader_open(&reader, error) && read_layers(&reader, layers, layer_count, error);
    exr_finish(&reader.context);
    for (size_t i = 0; !ok && i < layer_count; i++) image_free(&layers[i].image);
    return ok || FAIL_WITHIN(error, "%s", name);
}

bool exr_decode_attribute(Bytes file, const char *name, const char *attribute, char **text, Error *error) {
    *text = NULL;
    ExrReader reader = {.data = file.at, .size = file.size};
    const exr_attribute_t *found = NULL;
    bool ok = exr_reader_open(&reader, error);
    if (ok && exr_get_attribute_by_name(reader.context, 0, attribute, &found) == EXR_ERR_SUCCESS &&
        found->type == EXR_ATTR_STRING) {
        *text = text_format(error, "%.*s", found->string->length, found->string->str);
        ok = *text != NULL;
    }
    exr_finish(&reader.context);
    return ok || FAIL_WITHIN(error, "%s", name);
}
