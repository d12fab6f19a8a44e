/* Server-sent events: a subscription's notifications, or a slow request's progress and then its answer. */
#include "mcp/internal.h"

#include "base/clock.h"
#include "base/platform/channel.h"

#include <string.h>

enum { KEEP_ALIVE_MILLISECONDS = 3000, EVENT_BLOCK_SIZE = 4096 };

typedef struct {
    McpServer *server;
    Subscription *subscription; /* one of the two */
    BackgroundAnswer *background;
    int socket;
    json_t *due; /* a list of messages */
    char *event; /* the one being sent */
    size_t sent;
    bool ended;
} EventStream;

static void free_events(void *context) {
    EventStream *stream = context;
    subscription_free(stream->subscription);
    json_decref(stream->due);
    free(stream->event);
    free(stream);
}

static json_t *poll_source(EventStream *stream) {
    if (stream->background) return background_poll(stream->background, &stream->ended);
    stream->ended = stream->server->stopping;
    return stream->ended ? json_pack("[o]", subscription_closing_response(stream->subscription))
                         : subscription_poll(stream->subscription);
}

/* A comment, if nothing happens for some seconds, keeps the connection open. Gives NULL to end the stream. */
static char *next_event(EventStream *stream) {
    Error error;
    for (int poll = 0; stream->due && !json_array_size(stream->due); poll++) {
        if (stream->ended || channel_is_closed(stream->socket)) return NULL;
        if (poll * SUBSCRIPTION_POLL_MILLISECONDS > KEEP_ALIVE_MILLISECONDS) return text_copy(":\n\n", &error);
        clock_sleep(SUBSCRIPTION_POLL_MILLISECONDS / 1000.0);
        json_decref(stream->due);
        stream->due = poll_source(stream);
    }
    char *text = stream->due ? json_print(json_array_get(stream->due, 0), false, &error) : NULL;
    char *event = text ? text_format(&error, "event: message\ndata: %s\n\n", text) : NULL;
    json_array_remove(stream->due, 0);
    free(text);
    return event;
}

static ssize_t read_events(void *context, uint64_t, char *buffer, size_t size) {
    EventStream *stream = context;
    if (!stream->event || !stream->event[stream->sent]) {
        free(stream->event);
        stream->event = next_event(stream);
        stream->sent = 0;
        if (!stream->event) return MHD_CONTENT_READER_END_OF_STREAM;
    }
    size_t length = strnlen(stream->event + stream->sent, size);
    memcpy(buffer, stream->event + stream->sent, length);
    stream->sent += length;
    return (ssize_t)length;
}

struct MHD_Response *event_response(const Exchange *exchange, BackgroundAnswer *background, json_t *first) {
    Error error;
    EventStream *stream = NULL;
    if (!ALLOCATE(stream, 1, &error)) {
        subscription_free(exchange->subscription);
        json_decref(first);
        return NULL;
    }
    *stream = (EventStream){exchange->server, exchange->subscription, background, exchange->channel, .due = first};
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, EVENT_BLOCK_SIZE, read_events, stream, free_events);
    if (!response) {
        free_events(stream);
        return NULL;
    }
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/event-stream");
    MHD_add_response_header(response, "X-Accel-Buffering", "no");
    return response;
}
