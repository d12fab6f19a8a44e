/* The stdio transport: a message a line.
 *
 * One worker answers requests in the order that they came, so that a client may send a write and a read without
 * waiting between them. The reading thread stays free for cancellations and pings, and a third sends notifications. */
#include "mcp/internal.h"

#include "base/clock.h"
#include "base/platform/channel.h"

#include <string.h>

static const double slow_request_seconds = 0.05;

typedef struct {
    json_t *message, *refusal; /* one of the two */
    Exchange exchange;
    size_t size; /* of its text */
} QueuedMessage;

typedef struct {
    McpServer *server;
    int output;
    pthread_mutex_t output_lock;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    QueuedMessage queue[COMMAND_LIMIT]; /* a ring; the first stays in it while it is answered */
    u32 first, count;
    double first_began;
    bool input_ended, finished;
    Subscription *subscriptions[SUBSCRIPTION_LIMIT];
    u32 subscription_count;
} Stream;

/* Takes the message, which may be NULL. */
static void send_message(Stream *stream, json_t *message) {
    Error error;
    char *text = message ? json_print(message, false, &error) : NULL;
    json_decref(message);
    if (!text) return;
    size_t length = strlen(text);
    text[length] = '\n';
    pthread_mutex_lock(&stream->output_lock);
    channel_write(stream->output, text, length + 1); /* a failure needs no handling: the input then ends too */
    pthread_mutex_unlock(&stream->output_lock);
    free(text);
}

static void send_notification(void *stream, json_t *notification) { send_message(stream, notification); }

static void answer(Stream *stream, QueuedMessage *queued) {
    Exchange *exchange = &queued->exchange;
    exchange->notify = send_notification;
    exchange->transport = stream;
    json_t *reply = queued->message && !exchange->cancelled ? mcp_answer(exchange, queued->message) : queued->refusal;
    if (exchange->cancelled) {
        json_decref(reply);
    } else {
        send_message(stream, reply);
    }
}

static void *work(void *context) {
    Stream *stream = context;
    pthread_mutex_lock(&stream->lock);
    while (stream->count || !stream->input_ended) {
        if (!stream->count) {
            pthread_cond_wait(&stream->changed, &stream->lock);
            continue;
        }
        QueuedMessage *queued = &stream->queue[stream->first];
        stream->first_began = clock_seconds();
        pthread_mutex_unlock(&stream->lock);
        answer(stream, queued);
        pthread_mutex_lock(&stream->lock);
        if (queued->exchange.cancelled) {
            subscription_free(queued->exchange.subscription);
        } else if (queued->exchange.subscription) {
            stream->subscriptions[stream->subscription_count++] = queued->exchange.subscription;
        }
        json_decref(queued->message);
        mcp_return_memory(queued->size);
        stream->first = (stream->first + 1) % COMMAND_LIMIT;
        stream->count--;
        stream->first_began = INFINITY;
        pthread_cond_broadcast(&stream->changed);
    }
    stream->finished = true;
    pthread_cond_broadcast(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

static void *notify(void *context) {
    Stream *stream = context;
    pthread_mutex_lock(&stream->lock);
    while (!stream->finished) {
        if (!stream->subscription_count) {
            pthread_cond_wait(&stream->changed, &stream->lock);
            continue;
        }
        for (u32 i = 0; i < stream->subscription_count; i++) {
            json_t *due = subscription_poll(stream->subscriptions[i]);
            for (size_t m = 0; m < json_array_size(due); m++) send_message(stream, json_incref(json_array_get(due, m)));
            json_decref(due);
        }
        pthread_mutex_unlock(&stream->lock);
        clock_sleep(SUBSCRIPTION_POLL_MILLISECONDS / 1000.0);
        pthread_mutex_lock(&stream->lock);
    }
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

static QueuedMessage *queued_at(Stream *stream, u32 position) {
    return &stream->queue[(stream->first + position) % COMMAND_LIMIT];
}

static void cancel(Stream *stream, const json_t *id) {
    for (u32 i = 0; i < stream->count; i++)
        if (json_equal(json_object_get(queued_at(stream, i)->message, "id"), id))
            queued_at(stream, i)->exchange.cancelled = true;
    for (u32 i = stream->subscription_count; i-- > 0;) {
        if (!json_equal(subscription_id(stream->subscriptions[i]), id)) continue;
        subscription_free(stream->subscriptions[i]);
        stream->subscriptions[i] = stream->subscriptions[--stream->subscription_count];
    }
}

static const Action *tool_of(const json_t *message) {
    if (strcmp(json_text_or(message, "method", ""), "tools/call") != 0) return NULL;
    return tool_find(json_text_or(tool_request(json_object_get(message, "params")), "name", ""));
}

/* A ping may overtake a slow request. So may get_state, unless a queued request could change the state. */
static bool may_overtake(Stream *stream, const json_t *message) {
    if (!stream->count || clock_seconds() - stream->first_began < slow_request_seconds) return false;
    if (strcmp(json_text_or(message, "method", ""), "ping") == 0) return true;
    for (u32 i = 0; i < stream->count; i++) {
        const Action *tool = tool_of(queued_at(stream, i)->message);
        if (tool && !tool->read_only) return false;
    }
    return tool_of(message) == tool_find("get_state");
}

/* Takes the message or the refusal. */
static void deliver(Stream *stream, json_t *message, json_t *refusal, size_t size) {
    QueuedMessage queued = {message, refusal, {.server = stream->server, .channel = stream->output}, size};
    bool cancels =
        strcmp(json_text_or(message, "method", ""), "notifications/cancelled") == 0 && !json_object_get(message, "id");
    pthread_mutex_lock(&stream->lock);
    bool overtakes = may_overtake(stream, message);
    if (cancels) {
        cancel(stream, json_object_get(json_object_get(message, "params"), "requestId"));
    } else if (!overtakes) {
        while (stream->count == COMMAND_LIMIT) pthread_cond_wait(&stream->changed, &stream->lock);
        *queued_at(stream, stream->count++) = queued;
        pthread_cond_broadcast(&stream->changed);
    }
    pthread_mutex_unlock(&stream->lock);
    if (overtakes) answer(stream, &queued);
    if (overtakes || cancels) json_decref(message);
}

typedef struct {
    ARRAY(char) text;
    bool too_long;
} Line;

static void end_line(Stream *stream, Line *line) {
    json_t *message = NULL, *refusal = NULL;
    if (line->too_long) {
        refusal = rpc_error(NULL, RPC_INVALID_REQUEST, "A message has at most 16 MiB.");
    } else if (line->text.count > 1 || (line->text.count && line->text.at[0] != '\r')) {
        message = mcp_parse(&(Exchange){}, line->text.at, line->text.count, &refusal);
    }
    free(line->text.at);
    if (message || refusal) deliver(stream, message, refusal, line->text.count);
    *line = (Line){};
}

static void read_lines(Stream *stream, int input) {
    Line line = {};
    char piece[1 << 16];
    Error error;
    for (size_t size; (size = channel_read(input, piece, sizeof piece));) {
        for (const char *next = piece, *end = piece + size; next < end;) {
            const char *newline = memchr(next, '\n', (size_t)(end - next));
            size_t length = (size_t)((newline ? newline : end) - next), total = line.text.count + length;
            line.too_long = line.too_long || total > MESSAGE_LIMIT || !ARRAY_RESERVE(&line.text, total + 1, &error);
            if (!line.too_long) {
                memcpy(line.text.at + line.text.count, next, length);
                line.text.count = total;
            }
            if (newline) end_line(stream, &line);
            next = newline ? newline + 1 : end;
        }
    }
    end_line(stream, &line);
}

bool mcp_serve_stream(McpServer *server, int input, int output, Error *error) {
    Stream stream = {.server = server,
                     .output = output,
                     .output_lock = PTHREAD_MUTEX_INITIALIZER,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER,
                     .first_began = INFINITY};
    pthread_t worker, notifier;
    bool working = pthread_create(&worker, NULL, work, &stream) == 0;
    bool notifying = working && pthread_create(&notifier, NULL, notify, &stream) == 0;
    if (notifying) read_lines(&stream, input);
    pthread_mutex_lock(&stream.lock);
    stream.input_ended = true;
    pthread_cond_broadcast(&stream.changed);
    pthread_mutex_unlock(&stream.lock);
    if (working) pthread_join(worker, NULL);
    if (notifying) pthread_join(notifier, NULL);
    for (u32 i = 0; i < stream.subscription_count; i++) {
        send_message(&stream, subscription_closing_response(stream.subscriptions[i]));
        subscription_free(stream.subscriptions[i]);
    }
    return notifying || FAIL(error, ERROR_OUT_OF_MEMORY, "Cannot start the server's threads.");
}
