/* What the files of the browser's frontend share. docs/web.md describes the protocol.
 *
 * The page has two layers. The interface is sent tile by tile with no loss, and is clear where the picture shows
 * through. The picture is video while it changes, and is then sent again with no loss. */
#ifndef VIEWER_FRONTEND_WEB_WEB_H
#define VIEWER_FRONTEND_WEB_WEB_H

#include "base/json/values.h"
#include "http/guard.h"
#include "viewer/frontend/frontend.h"

#include <stdatomic.h>

enum { DOWNLOAD_LIMIT = 64, INPUT_MARK_COUNT = 256 };

typedef ARRAY(uint8_t) ByteList;

/* The interface's last frame, as the stream's thread finds it. */
typedef struct {
    Image interface;
    bool *unsent; /* by tile */
    Image picture;
    bool picture_is_new, picture_is_at_rest;
    json_t *state; /* the title, the cursor and the like; never changed in place */
    json_t *news;  /* what the page is told once */
} SharedFrame;

/* Which edit an input led to. */
typedef struct {
    json_int_t input;
    uint64_t edit_serial;
} InputMark;

typedef struct {
    Frontend base;
    Guard guard;
    struct MHD_Daemon *daemon;
    const Roots *roots;
    char *upload_folder; /* NULL with no root */
    atomic_size_t buffered_bytes, uploaded_bytes;
    atomic_uint upload_count, request_count;

    /* The interface's thread's. */
    uint64_t seen_tab, picture_serial;
    json_int_t last_input;
    InputMark marks[INPUT_MARK_COUNT]; /* a ring */
    u32 mark_count;

    pthread_mutex_t lock; /* guards the members below */
    pthread_cond_t has_events, has_update;
    bool woken, stopping;
    uint64_t tab; /* the number of the newest stream, which ends all earlier ones */
    bool is_connected, needs_frame;
    json_int_t shown_count; /* of the updates that the page has drawn */
    json_t *events;
    SharedFrame frame;
    char *downloads[DOWNLOAD_LIMIT]; /* a ring, by number */
    u32 download_count;
} Web;

/* server.c */

bool web_listen(Web *web, u32 port, Error *error);

/* events.c */

/* On a connection's thread: queues the events of a message from the page. */
bool web_receive(Web *web, const json_t *message, Error *error);
void web_take_events(Frontend *frontend, double seconds);

/* uploads.c. `name` is a path below the folder of uploads. The result is released with free(). */

char *upload_path(const Web *web, const char *name, Error *error);
bool upload_store(Web *web, const char *name, const ByteList *content, Error *error);

/* stream.c: an endless response of updates. Gives NULL if memory runs out. */

struct MHD_Response *stream_start(Web *web, int socket);

/* pixels.c */

bool bytes_append(ByteList *bytes, const void *data, size_t size, Error *error);
/* Into an image, which is made again if it has another size. */
bool pixels_resample(const GuiTexture *texture, u32 width, u32 height, Image *image, Error *error);
/* Appends a box of an image with straight alpha. With `is_opaque`, its own alpha is ignored. */
bool pixels_append(ByteList *pixels, const Image *image, PixelBox box, bool is_opaque, Error *error);
/* Appends their differences from pixel to pixel, deflated. It spoils them. */
bool pixels_compress(ByteList *pixels, ByteList *output, Error *error);

/* video.c */

typedef struct VideoEncoder VideoEncoder;

/* Appends a frame of H.264. It makes the encoder if that is NULL or of another size, and the frame is then a key frame.
 */
bool video_encode(VideoEncoder **encoder, const Image *picture, ByteList *output, bool *is_key, Error *error);
void video_encoder_free(VideoEncoder *encoder);

#endif
