#include "http/guard.h"

#include "base/memory.h"
#include "base/platform/channel.h"
#include "base/platform/machine.h"

#include <errno.h>
#include <nettle/memops.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { CONNECTION_LIMIT = 4 * UNAUTHENTICATED_LIMIT }; /* includes evicted connections whose threads are still ending */
enum { HEADER_LIMIT = 64 << 10, DRAIN_SECONDS = 2, RANDOM_TOKEN_DIGITS = 48 };

bool guard_init(Guard *guard, const char *token, Error *error) {
    *guard = (Guard){.lock = PTHREAD_MUTEX_INITIALIZER};
    if (!token) return secret_create(guard->token, RANDOM_TOKEN_DIGITS + 1, error);
    size_t length = 0;
    while (token[length] > ' ' && token[length] <= '~') length++;
    if (!length || token[length] || length > TOKEN_LIMIT)
        return FAIL(error, ERROR_ARGUMENT, "The token must be 1 to %d ASCII characters, with no spaces.", TOKEN_LIMIT);
    memcpy(guard->token, token, length + 1);
    return true;
}

static void forget(Guard *guard, unsigned position) {
    int *place = &guard->unauthenticated[position];
    memmove(place, place + 1, (--guard->unauthenticated_count - position) * sizeof *place);
}

static void add_unauthenticated(Guard *guard, int socket) {
    pthread_mutex_lock(&guard->lock);
    if (guard->unauthenticated_count == UNAUTHENTICATED_LIMIT) {
        channel_hang_up(guard->unauthenticated[0]); /* its thread then ends, and the library closes it */
        forget(guard, 0);
    }
    guard->unauthenticated[guard->unauthenticated_count++] = socket;
    pthread_mutex_unlock(&guard->lock);
}

static void remove_unauthenticated(Guard *guard, int socket) {
    pthread_mutex_lock(&guard->lock);
    for (unsigned i = guard->unauthenticated_count; i-- > 0;)
        if (guard->unauthenticated[i] == socket) forget(guard, i);
    pthread_mutex_unlock(&guard->lock);
}

static void note_connection(void *guard, struct MHD_Connection *connection, void **,
                            enum MHD_ConnectionNotificationCode event) {
    (event == MHD_CONNECTION_NOTIFY_STARTED ? add_unauthenticated : remove_unauthenticated)(guard,
                                                                                            http_socket(connection));
}

struct MHD_Daemon *guard_listen(Guard *guard, unsigned port, MHD_AccessHandlerCallback handle,
                                MHD_RequestCompletedCallback finish, void *context, Error *error) {
    SocketAddress address = channel_loopback_address((uint16_t)port);
    errno = 0;
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL | MHD_USE_ITC, (uint16_t)port,
        NULL, NULL, handle, context, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)CONNECTION_LIMIT, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HEADER_LIMIT,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)RECEIVE_SECONDS, MHD_OPTION_NOTIFY_COMPLETED, finish, context,
        MHD_OPTION_NOTIFY_CONNECTION, note_connection, guard, MHD_OPTION_END);
    if (!daemon) error_set(error, ERROR_FILE, "Cannot listen on 127.0.0.1:%u: %s.", port, strerror(errno));
    return daemon;
}

bool guard_admit(Guard *guard, struct MHD_Connection *connection, const char *given) {
    char padded[sizeof guard->token] = {};
    if (!given || snprintf(padded, sizeof padded, "%s", given) >= (int)sizeof padded ||
        !memeql_sec(padded, guard->token, sizeof padded))
        return false;
    remove_unauthenticated(guard, http_socket(connection));
    return true;
}

unsigned http_port(struct MHD_Daemon *daemon) { return MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port; }

int http_socket(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

const char *http_header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* What follows the prefix, in any letter case; NULL if the text is NULL or starts otherwise. */
static const char *after(const char *prefix, const char *text) {
    return text && strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

const char *http_bearer_token(struct MHD_Connection *connection) {
    return after("Bearer ", http_header(connection, MHD_HTTP_HEADER_AUTHORIZATION));
}

/* HOST or HOST:PORT. */
static bool is_loopback(const char *authority) {
    static const char *const hosts[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        const char *port = after(hosts[i], authority);
        if (port) return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

bool http_is_local(struct MHD_Connection *connection) {
    const char *origin = http_header(connection, MHD_HTTP_HEADER_ORIGIN);
    return is_loopback(http_header(connection, MHD_HTTP_HEADER_HOST)) &&
           (!origin || strcmp(origin, "null") == 0 || is_loopback(after("http://", origin)) ||
            is_loopback(after("https://", origin)));
}

bool http_is_same_origin(struct MHD_Connection *connection) {
    const char *origin = http_header(connection, MHD_HTTP_HEADER_ORIGIN), *authority = after("http://", origin),
               *host = http_header(connection, MHD_HTTP_HEADER_HOST);
    return !origin || (authority && host && strcasecmp(authority, host) == 0);
}

enum MHD_Result http_send(struct MHD_Connection *connection, unsigned status, struct MHD_Response *response) {
    if (!response) return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    if (status == MHD_HTTP_UNAUTHORIZED) MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

void http_drain(struct MHD_Connection *connection, enum MHD_RequestTerminationCode reason) {
    if (reason == MHD_REQUEST_TERMINATED_COMPLETED_OK) channel_drain(http_socket(connection), DRAIN_SECONDS);
}
