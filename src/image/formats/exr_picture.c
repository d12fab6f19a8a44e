/* The one picture that a user means by an OpenEXR file: its channels, its primaries and its display window. */
#include "base/memory.h"
#include "image/formats/exr_reader.h"
#include "image/formats/metadata.h"

typedef enum { MODEL_RGB, MODEL_CHROMA, MODEL_GREY } ColorModel;

/* The last parts of the names of a picture's channels, the likeliest first. */
static const struct {
    const char *names[4];
    size_t needed; /* how many of the first must be there */
    ColorModel model;
} conventions[] = {
    {{"R", "G", "B", "A"}, 2, MODEL_RGB},
    {{"r", "g", "b", "a"}, 2, MODEL_RGB},
    {{"red", "green", "blue", "alpha"}, 2, MODEL_RGB},
    {{"Y", "RY", "BY", "A"}, 3, MODEL_CHROMA},
    {{"X", "Y", "Z", "A"}, 3, MODEL_RGB},
    {{"Y", NULL, NULL, "A"}, 1, MODEL_GREY},
    {{"R", NULL, NULL, "A"}, 1, MODEL_GREY},
};

typedef struct {
    const exr_attr_chlist_entry_t *channels[4];
    ColorModel model;
    size_t rank; /* lower is likelier */
} Choice;

/* The picture that starts with this channel. The main layer comes first, then Blender's combined pass, then other
 * layers, and last a lone channel. */
static Choice choose_from(const ExrReader *reader, const exr_attr_chlist_entry_t *first) {
    const char *name = first->name.str, *dot = strrchr(name, '.'), *last = dot ? dot + 1 : name;
    size_t layer_rank = !dot ? 0 : strstr(name, "Combined") ? 1 : 2;
    for (size_t i = 0; i < COUNT_OF(conventions); i++) {
        if (strcmp(last, conventions[i].names[0]) != 0) continue;
        Choice choice = {.model = conventions[i].model, .rank = layer_rank * COUNT_OF(conventions) + i};
        bool complete = true;
        for (size_t c = 0; c < 4; c++) {
            if (!conventions[i].names[c]) continue;
            char sibling[2 * CHANNEL_NAME_LIMIT];
            snprintf(sibling, sizeof sibling, "%.*s%s", (int)(last - name), name, conventions[i].names[c]);
            choice.channels[c] = exr_reader_channel(reader, sibling);
            complete &= choice.channels[c] || c >= conventions[i].needed;
        }
        if (complete) return choice;
    }
    return (Choice){{first}, MODEL_GREY, 3 * COUNT_OF(conventions) + (strcmp(last, "A") == 0)};
}

static void note_other_channels(const ExrReader *reader, const Choice *choice, ImageNotes *notes) {
    const char *example = NULL;
    int count = 0;
    for (int i = 0; i < reader->channels->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &reader->channels->entries[i];
        bool read = false;
        for (int c = 0; c < 4; c++) read |= choice->channels[c] == channel;
        if (!read && !count++) example = channel->name.str;
    }
    if (example)
        warnings_add(&notes->omissions, "The picture with the channel %s is read. %s and %d other channels are not.",
                     choice->channels[0]->name.str, example, count - 1);
}

static Primaries read_primaries(const ExrReader *reader) {
    const exr_attribute_t *found;
    if (exr_get_attribute_by_name(reader->context, 0, "chromaticities", &found) != EXR_ERR_SUCCESS ||
        found->type != EXR_ATTR_CHROMATICITIES)
        return REC709_PRIMARIES;
    const exr_attr_chromaticities_t *c = found->chromaticities;
    return (Primaries){
        {c->red_x, c->red_y}, {c->green_x, c->green_y}, {c->blue_x, c->blue_y}, {c->white_x, c->white_y}};
}

/* RY is (R - Y) / Y, and BY likewise. */
static void chroma_to_rgb(Image *image, Primaries primaries) {
    Transform to_xyz;
    if (!primaries_to_xyz(primaries, &to_xyz)) primaries_to_xyz(REC709_PRIMARIES, &to_xyz);
    vec3 weights = to_xyz.y.xyz;
    vec4 *pixels = image->pixels;
    for (size_t i = 0; i < image_pixel_count(image); i++) {
        f32 luma = pixels[i].x, red = (pixels[i].y + 1) * luma, blue = (pixels[i].z + 1) * luma;
        pixels[i].xyz = vec3(red, (luma - red * weights.x - blue * weights.z) / weights.y, blue);
    }
}

/* What the data window leaves uncovered is zero, and opaque unless the file has alpha. */
static void note_interop_id(const ExrReader *reader, ImageNotes *notes) {
    const char *name;
    if (exr_attr_get_string(reader->context, 0, "colorInteropID", NULL, &name) == EXR_ERR_SUCCESS && name)
        NOTE_COLOR_SPACE(notes, name);
}

static bool fill_display_window(const ExrReader *reader, bool has_alpha, Image *image, Error *error) {
    exr_attr_box2i_t display, data = reader->window;
    if (!core_check(exr_get_display_window(reader->context, 0, &display), error)) return false;
    if (memcmp(&display, &data, sizeof data) == 0) return true;
    Image shown;
    if (!image_create(&shown, (u32)display.max.x - (u32)display.min.x + 1, (u32)display.max.y - (u32)display.min.y + 1,
                      PIXEL_RGBA32F, error))
        return false;
    vec4 *pixel = shown.pixels;
    for (int64_t y = display.min.y; y <= display.max.y; y++)
        for (int64_t x = display.min.x; x <= display.max.x; x++) {
            bool covered = x >= data.min.x && x <= data.max.x && y >= data.min.y && y <= data.max.y;
            *pixel++ = covered ? image_pixel(image, (size_t)((y - data.min.y) * image->width + x - data.min.x))
                               : vec4(0, 0, 0, has_alpha ? 0 : 1);
        }
    image_free(image);
    *image = shown;
    return true;
}

static void note_layout(const ExrReader *reader, ImageNotes *notes) {
    int parts = 1;
    exr_get_count(reader->context, &parts);
    if (parts > 1) warnings_add(&notes->omissions, "Only the first of its %d parts is read.", parts);
    exr_envmap_t mapping;
    if (exr_attr_get_envmap(reader->context, 0, "envmap", &mapping) == EXR_ERR_SUCCESS && mapping == EXR_ENVMAP_CUBE)
        warnings_add(&notes->omissions, "It is a cube map, but is read as one flat picture.");
}

static bool read_picture(const ExrReader *reader, Image *image, ImageNotes *notes, Error *error) {
    Choice best = {.rank = SIZE_MAX};
    for (int i = 0; i < reader->channels->num_channels; i++) {
        Choice choice = choose_from(reader, &reader->channels->entries[i]);
        if (choice.rank < best.rank) best = choice;
    }
    if (!best.channels[0]) return FAIL(error, ERROR_FORMAT, "The EXR image has no channel.");
    if (!exr_reader_read(reader, best.channels, image, error)) return false;
    vec4 *pixels = image->pixels;
    for (size_t i = 0; best.model == MODEL_GREY && i < image_pixel_count(image); i++) pixels[i] = pixels[i].xxxw;
    if (best.model == MODEL_CHROMA) chroma_to_rgb(image, read_primaries(reader));
    note_interop_id(reader, notes);
    if (best.model != MODEL_GREY) convert_primaries(image, read_primaries(reader), notes);
    notes->premultiplied = best.channels[3] != NULL;
    note_other_channels(reader, &best, notes);
    note_layout(reader, notes);
    return fill_display_window(reader, best.channels[3], image, error);
}

bool decode_exr(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    ExrReader reader = {.data = data, .size = size};
    bool ok = exr_reader_open(&reader, error) && read_picture(&reader, image, notes, error);
    exr_finish(&reader.context);
    return ok;
}
