/* The updates that one tab gets. Each is made when the page can take it, from the newest frame, so a slow link or a
 * slow browser sees fewer frames and not older ones. All of it runs on the connection's thread. */
#include "viewer/frontend/web/web.h"

#include "base/clock.h"
#include "base/platform/channel.h"

enum { UPDATES_IN_FLIGHT = 4, EXACT_BAND_PIXELS = 1 << 17, BLOCK_SIZE = 32 << 10 };
enum { VIDEO_PIXEL_LIMIT = 2560 * 1600 }; /* a larger picture moves at a half or less of its size */
enum { LAYER_OF_INTERFACE, LAYER_OF_PICTURE };

/* The most that a changing picture takes, with the interface over it; and what may be sent at once after a pause. */
static const double bytes_a_second = 23e6 / 8, burst_seconds = 0.1;
/* A picture that has stopped, and one that is only slow to render, is sent exactly once it has stood this long. */
static const double rest_seconds = 0.15, stall_seconds = 1;
static const double poll_seconds = 0.05, heartbeat_seconds = 2;

typedef struct {
    Web *web;
    int socket;
    uint64_t tab;
    bool ended;
    json_int_t count; /* of the updates so far */
    json_t *state;    /* as last sent */
    double last_time, paid_until;

    Image picture; /* swapped with the shared one */
    Image shrunk;
    double picture_time;
    u32 exact_rows; /* of the picture, that the page has with no loss */
    VideoEncoder *encoder;

    ByteList pixels, payload, update;
    size_t sent;
} Stream;

static u32 tile_count(const Image *image) {
    return ((image->width + CANVAS_TILE - 1) / CANVAS_TILE) * ((image->height + CANVAS_TILE - 1) / CANVAS_TILE);
}

static bool owes_exact_rows(const Stream *stream) {
    return stream->exact_rows < stream->picture.height &&
           clock_seconds() - stream->picture_time >
               (stream->web->frame.picture_is_at_rest ? rest_seconds : stall_seconds);
}

static bool has_update(const Stream *stream) {
    const Web *web = stream->web;
    const SharedFrame *frame = &web->frame;
    if (clock_seconds() - stream->last_time > heartbeat_seconds) return true;
    if (web->needs_frame || stream->count - web->shown_count >= UPDATES_IN_FLIGHT) return false;
    return frame->picture_is_new || owes_exact_rows(stream) || frame->news || frame->state != stream->state ||
           memchr(frame->unsent, true, tile_count(&frame->interface));
}

static json_t *add_box(Stream *stream, json_t *boxes, int layer, const Image *image, PixelBox box) {
    bool ok = pixels_append(&stream->pixels, image, box, layer == LAYER_OF_PICTURE, &(Error){});
    return json_plus(
        boxes, ok ? json_pack("[iiiii]", layer, box.left, box.top, box.right - box.left, box.bottom - box.top) : NULL);
}

/* With the lock held. Gives the update's header, or NULL if memory runs out. */
static json_t *take_frame(Stream *stream, bool *has_picture) {
    SharedFrame *frame = &stream->web->frame;
    json_t *boxes = json_array();
    for (u32 i = 0; i < tile_count(&frame->interface); i++) {
        if (frame->unsent[i])
            boxes = add_box(stream, boxes, LAYER_OF_INTERFACE, &frame->interface,
                            canvas_tile_box(frame->interface.width, frame->interface.height, i));
        frame->unsent[i] = false;
    }
    *has_picture = frame->picture_is_new;
    if (frame->picture_is_new) {
        Image spare = stream->picture;
        stream->picture = frame->picture;
        frame->picture = spare;
        frame->picture_is_new = false;
        stream->picture_time = clock_seconds();
        stream->exact_rows = 0;
    } else if (owes_exact_rows(stream)) {
        u32 top = stream->exact_rows;
        stream->exact_rows = min(top + EXACT_BAND_PIXELS / stream->picture.width, stream->picture.height);
        boxes = add_box(stream, boxes, LAYER_OF_PICTURE, &stream->picture,
                        (PixelBox){0, i32(top), i32(stream->picture.width), i32(stream->exact_rows)});
    }
    json_decref(stream->state);
    stream->state = json_incref(frame->state);
    json_t *news = frame->news ? frame->news : json_object();
    frame->news = NULL;
    return json_merged(news, json_pack("{s:O, s:o, s:b}", "state", frame->state, "boxes", boxes, "exact",
                                       frame->picture_is_at_rest && stream->exact_rows == stream->picture.height));
}

static json_t *await_frame(Stream *stream, bool *has_picture) {
    Web *web = stream->web;
    pthread_mutex_lock(&web->lock);
    while (!(stream->ended = web->stopping || web->tab != stream->tab || channel_is_closed(stream->socket)) &&
           !has_update(stream)) {
        struct timespec deadline = clock_deadline(poll_seconds);
        pthread_cond_timedwait(&web->has_update, &web->lock, &deadline);
    }
    bool may_send = !web->needs_frame && stream->count - web->shown_count < UPDATES_IN_FLIGHT;
    json_t *header = stream->ended ? json_pack("{s:s}", "end", web->stopping ? "quit" : "replaced")
                     : may_send    ? take_frame(stream, has_picture)
                                   : json_object();
    pthread_mutex_unlock(&web->lock);
    return header;
}

/* Takes the header. An update is that header's size and the payload's, the header, and the payload. */
static bool pack_update(Stream *stream, json_t *header, Error *error) {
    char *text = json_checked(header, error) ? json_print(header, false, error) : NULL;
    u32 sizes[2] = {text ? u32(strlen(text)) : 0, u32(stream->payload.count)};
    bool ok = text && bytes_append(&stream->update, sizes, sizeof sizes, error) &&
              bytes_append(&stream->update, text, sizes[0], error) &&
              bytes_append(&stream->update, stream->payload.at, stream->payload.count, error);
    free(text);
    json_decref(header);
    return ok;
}

static u32 video_scale(const Image *picture) {
    return max(u32(ceilf(sqrt(f32(image_pixel_count(picture)) / VIDEO_PIXEL_LIMIT))), 1u);
}

static bool add_video(Stream *stream, bool *is_key, Error *error) {
    const Image *picture = &stream->picture;
    u32 scale = video_scale(picture);
    return (scale == 1 ||
            pixels_resample(&(GuiTexture){picture->pixels, picture->width, picture->height, 0, GUI_TEXTURE_LIVE},
                            (picture->width + scale - 1) / scale, (picture->height + scale - 1) / scale,
                            &stream->shrunk, error)) &&
           video_encode(&stream->encoder, scale == 1 ? picture : &stream->shrunk, &stream->payload, is_key, error);
}

static bool make_update(Stream *stream, Error *error) {
    bool has_picture = false, is_key = false;
    stream->pixels.count = stream->payload.count = stream->update.count = stream->sent = 0;
    if (stream->paid_until > clock_seconds()) clock_sleep(stream->paid_until - clock_seconds());
    json_t *header = await_frame(stream, &has_picture);
    bool ok = !has_picture || add_video(stream, &is_key, error);
    header = json_merged(header, json_pack("{s:I, s:[ii], s:i, s:I, s:b}", "tab", (json_int_t)stream->tab,
                                           "pictureSize", stream->picture.width, stream->picture.height, "videoScale",
                                           video_scale(&stream->picture), "videoBytes",
                                           (json_int_t)stream->payload.count, "isKey", is_key));
    ok = ok && (!stream->pixels.count || pixels_compress(&stream->pixels, &stream->payload, error));
    ok = pack_update(stream, header, error) && ok;
    stream->count++;
    stream->last_time = clock_seconds();
    if (has_picture)
        stream->paid_until =
            fmax(stream->paid_until, stream->last_time - burst_seconds) + (double)stream->update.count / bytes_a_second;
    return ok;
}

static ssize_t read_stream(void *context, uint64_t, char *buffer, size_t size) {
    Stream *stream = context;
    if (stream->sent == stream->update.count) {
        if (stream->ended) return MHD_CONTENT_READER_END_OF_STREAM;
        if (!make_update(stream, &(Error){})) return MHD_CONTENT_READER_END_WITH_ERROR; /* the page connects again */
    }
    size_t left = stream->update.count - stream->sent, length = left < size ? left : size;
    memcpy(buffer, stream->update.at + stream->sent, length);
    stream->sent += length;
    return (ssize_t)length;
}

static void free_stream(void *context) {
    Stream *stream = context;
    Web *web = stream->web;
    pthread_mutex_lock(&web->lock);
    web->is_connected &= web->tab != stream->tab;
    web->woken = true;
    json_decref(stream->state);
    pthread_cond_broadcast(&web->has_events);
    pthread_mutex_unlock(&web->lock);
    video_encoder_free(stream->encoder);
    image_free(&stream->picture);
    image_free(&stream->shrunk);
    ARRAY_FREE(&stream->pixels);
    ARRAY_FREE(&stream->payload);
    ARRAY_FREE(&stream->update);
    free(stream);
}

/* The first update is a heartbeat, which tells the page its number. It answers with its size. */
struct MHD_Response *stream_start(Web *web, int socket) {
    Stream *stream = NULL;
    if (!ALLOCATE(stream, 1, &(Error){})) return NULL;
    pthread_mutex_lock(&web->lock);
    *stream = (Stream){web, socket, ++web->tab, .last_time = -INFINITY};
    web->is_connected = false;
    web->needs_frame = true;
    web->shown_count = 0;
    pthread_cond_broadcast(&web->has_update);
    pthread_mutex_unlock(&web->lock);
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_stream, stream, free_stream);
    if (!response) free_stream(stream);
    return response;
}
