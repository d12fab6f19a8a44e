#include "image/formats/exr_core.h"

#include <stdio.h>

static thread_local char first_cause[256];

static void keep_cause(exr_const_context_t, exr_result_t, const char *message) {
    if (!first_cause[0]) snprintf(first_cause, sizeof first_cause, "%s", message);
}

exr_context_initializer_t core_options(void *user_data) {
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = keep_cause;
    options.user_data = user_data;
    options.max_tile_width = options.max_tile_height = IMAGE_SIZE_LIMIT;
    return options;
}

bool core_check(exr_result_t result, Error *error) {
    if (result != EXR_ERR_SUCCESS)
        error_set(error, result == EXR_ERR_OUT_OF_MEMORY ? ERROR_OUT_OF_MEMORY : ERROR_FORMAT,
                  "The EXR data is damaged or cut short: %s.",
                  first_cause[0] ? first_cause : exr_get_default_error_message(result));
    first_cause[0] = '\0';
    return result == EXR_ERR_SUCCESS;
}

void core_channel_name(const ExrLayer *layer, size_t component, char name[CHANNEL_NAME_LIMIT]) {
    snprintf(name, CHANNEL_NAME_LIMIT, "%s%s%c", layer->name, *layer->name ? "." : "", layer->channels[component]);
}

/* The float of the first pixel that the channel fills, or NULL. */
static float *find_component(const char *channel, const ExrLayer *layer) {
    size_t length = strlen(layer->name);
    if (!layer->image.pixels || strncmp(channel, layer->name, length) != 0 || (length && channel[length++] != '.'))
        return NULL;
    const char *letter = channel[length] && !channel[length + 1] ? strchr(layer->channels, channel[length]) : NULL;
    return letter ? (float *)layer->image.pixels + (letter - layer->channels) : NULL;
}

void core_reset_channels(exr_coding_channel_info_t *channels, int count) {
    for (exr_coding_channel_info_t *channel = channels; channel < channels + count; channel++) {
        channel->decode_to_ptr = NULL;
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = 4 * sizeof(float);
    }
}

void core_bind_channels(exr_coding_channel_info_t *channels, int count, const ExrLayer *layers, size_t layer_count,
                        size_t x, size_t y) {
    core_reset_channels(channels, count);
    for (exr_coding_channel_info_t *channel = channels; channel < channels + count; channel++) {
        for (const ExrLayer *layer = layers; layer < layers + layer_count; layer++) {
            float *first = find_component(channel->channel_name, layer);
            if (!first) continue;
            channel->decode_to_ptr = (uint8_t *)(first + 4 * (y * layer->image.width + x));
            channel->user_line_stride = (int32_t)layer->image.width * channel->user_pixel_stride;
        }
    }
}
