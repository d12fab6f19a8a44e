/* The paths that the page uses, and who may use them. */
#include "viewer/frontend/web/web.h"

#include <limits.h>
#include <stdio.h>

enum {
    MESSAGE_LIMIT = 1 << 20,
    UPLOAD_LIMIT = 1 << 30,
    BUFFERED_LIMIT = UPLOAD_LIMIT + 16 * MESSAGE_LIMIT
}; /* bytes */
enum { REQUEST_LIMIT = 32 }; /* that have shown the token and are under way */

static const char page[] = {
#embed "page/index.html" suffix(, 0)
};
static const char style[] = {
#embed "page/page.css" suffix(, 0)
};
static const char script[] = {
#embed "page/page.js" suffix(, 0)
};

typedef struct Route Route;

typedef struct {
    Web *web;
    struct MHD_Connection *connection;
    const Route *route; /* NULL if it was refused before its body was read */
    ByteList body;
} Request;

struct Route {
    const char *method, *path, *type;
    size_t body_limit;
    /* Gives NULL on failure. With no function, the answer is `text`. */
    struct MHD_Response *(*answer)(Request *request, Error *error);
    const char *text;
};

static const char *argument(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
}

static struct MHD_Response *checked(struct MHD_Response *response, Error *error) {
    if (!response) error_set(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to answer.");
    return response;
}

static struct MHD_Response *answer_stream(Request *request, Error *error) {
    return checked(stream_start(request->web, http_socket(request->connection)), error);
}

static struct MHD_Response *answer_input(Request *request, Error *error) {
    json_t *message =
        json_parse(request->body.at ? request->body.at : (void *)"", request->body.count, "The message", error);
    bool ok = message && web_receive(request->web, message, error);
    json_decref(message);
    return ok ? checked(MHD_create_response_empty(MHD_RF_NONE), error) : NULL;
}

static struct MHD_Response *answer_upload(Request *request, Error *error) {
    return upload_store(request->web, argument(request->connection, "name"), &request->body, error)
               ? checked(MHD_create_response_empty(MHD_RF_NONE), error)
               : NULL;
}

/* Only what the viewer has offered can be fetched, and by its number. */
static struct MHD_Response *answer_download(Request *request, Error *error) {
    Web *web = request->web;
    const char *number = argument(request->connection, "number");
    unsigned long wanted = number ? strtoul(number, NULL, 10) : ULONG_MAX;
    pthread_mutex_lock(&web->lock);
    bool is_offered = wanted < web->download_count && web->download_count - wanted <= DOWNLOAD_LIMIT;
    char *path = is_offered ? text_copy(web->downloads[wanted % DOWNLOAD_LIMIT], error) : NULL;
    pthread_mutex_unlock(&web->lock);
    if (!is_offered) error_set(error, ERROR_FILE, "There is no such download.");
    Bytes file = {};
    bool ok = path && roots_check(web->roots, path, error) && file_read_output(path, IMAGE_FILE_LIMIT, &file, error);
    free(path);
    struct MHD_Response *response =
        ok ? checked(MHD_create_response_from_buffer_with_free_callback(file.size, file.at, free), error) : NULL;
    if (!response) free(file.at);
    if (response) MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_DISPOSITION, "attachment");
    return response;
}

/* All that changes anything is a POST, with which browsers always send Origin. */
static const Route routes[] = {
    {"GET", "/", "text/html; charset=utf-8", .text = page},
    {"GET", "/page.css", "text/css", .text = style},
    {"GET", "/page.js", "text/javascript", .text = script},
    {"GET", "/download", "application/octet-stream", .answer = answer_download},
    {"POST", "/stream", "application/octet-stream", .answer = answer_stream},
    {"POST", "/input", "text/plain", MESSAGE_LIMIT, .answer = answer_input},
    {"POST", "/upload", "text/plain", UPLOAD_LIMIT, .answer = answer_upload},
};

static enum MHD_Result respond(const Request *request, unsigned status, const char *type,
                               struct MHD_Response *response) {
    static const char *const headers[][2] = {
        {"Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"}};
    for (size_t i = 0; response && i < COUNT_OF(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (response) MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    return http_send(request->connection, status, response);
}

static enum MHD_Result refuse(const Request *request, unsigned status, const char *message) {
    return respond(request, status, "text/plain; charset=utf-8",
                   MHD_create_response_from_buffer_copy(strlen(message), message));
}

/* Browsers share a host's cookies among its ports, so each server names its own. */
typedef struct {
    char text[24];
} CookieName;

static CookieName cookie_name(struct MHD_Connection *connection) {
    const char *port = strrchr(http_header(connection, MHD_HTTP_HEADER_HOST), ':');
    CookieName name;
    snprintf(name.text, sizeof name.text, "lookdev-%u", port ? (unsigned)strtoul(port + 1, NULL, 10) : 0);
    return name;
}

static enum MHD_Result answer(Request *request) {
    const Route *route = request->route;
    Error error;
    struct MHD_Response *response =
        route->answer ? route->answer(request, &error)
                      : checked(MHD_create_response_from_buffer_static(strlen(route->text), route->text), &error);
    if (!response)
        return refuse(request,
                      error.id == ERROR_FORBIDDEN       ? MHD_HTTP_FORBIDDEN
                      : error.id == ERROR_CONFLICT      ? MHD_HTTP_CONFLICT
                      : error.id == ERROR_LIMIT         ? MHD_HTTP_CONTENT_TOO_LARGE
                      : error.id == ERROR_FILE          ? MHD_HTTP_NOT_FOUND
                      : error.id == ERROR_OUT_OF_MEMORY ? MHD_HTTP_SERVICE_UNAVAILABLE
                                                        : MHD_HTTP_BAD_REQUEST,
                      error.message);
    if (route->text == page) {
        char cookie[sizeof(CookieName) + TOKEN_LIMIT + 64];
        snprintf(cookie, sizeof cookie, "%s=%s; Path=/; HttpOnly; SameSite=Strict",
                 cookie_name(request->connection).text, request->web->guard.token);
        MHD_add_response_header(response, MHD_HTTP_HEADER_SET_COOKIE, cookie);
    }
    return respond(request, MHD_HTTP_OK, route->type, response);
}

static bool has_token(Web *web, struct MHD_Connection *connection) {
    return guard_admit(&web->guard, connection, argument(connection, "token")) ||
           guard_admit(&web->guard, connection, http_bearer_token(connection)) ||
           guard_admit(&web->guard, connection,
                       MHD_lookup_connection_value(connection, MHD_COOKIE_KIND, cookie_name(connection).text));
}

static enum MHD_Result check_headers(Request *request, const char *url, const char *method) {
    struct MHD_Connection *connection = request->connection;
    if (!http_is_local(connection) || !http_is_same_origin(connection))
        return refuse(request, MHD_HTTP_FORBIDDEN,
                      "Host must be this machine's loopback address, and Origin this page.");
    if (!has_token(request->web, connection))
        return refuse(request, MHD_HTTP_UNAUTHORIZED,
                      "Open the address that lookdev view --web printed, with its token.");
    const Route *route = routes;
    while (route < routes + COUNT_OF(routes) && (strcmp(route->path, url) != 0 || strcmp(route->method, method) != 0))
        route++;
    if (route == routes + COUNT_OF(routes)) return refuse(request, MHD_HTTP_NOT_FOUND, "There is no such path.");
    const char *length = http_header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (length && strtoull(length, NULL, 10) > route->body_limit)
        return refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, "An upload has at most 1 GiB, and a message 1 MiB.");
    if (++request->web->request_count > REQUEST_LIMIT) {
        request->web->request_count--;
        return refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "Too many requests are under way.");
    }
    request->route = route;
    return MHD_YES;
}

/* Past a limit, the connection is closed. */
static bool receive(Request *request, const char *data, size_t size) {
    bool fits = (request->web->buffered_bytes += size) <= BUFFERED_LIMIT &&
                request->body.count + size <= request->route->body_limit &&
                bytes_append(&request->body, data, size, &(Error){});
    if (!fits) request->web->buffered_bytes -= size;
    return fits;
}

/* Called once for the headers, once for each piece of the body, and once at its end. */
static enum MHD_Result handle(void *web, struct MHD_Connection *connection, const char *url, const char *method,
                              const char *, const char *data, size_t *size, void **state) {
    Request *request = *state;
    if (!request) {
        if (!ALLOCATE(request, 1, &(Error){})) return MHD_NO;
        *request = (Request){.web = web, .connection = connection};
        *state = request;
        return check_headers(request, url, method);
    }
    if (!*size) return answer(request);
    size_t received = *size;
    *size = 0;
    return receive(request, data, received) ? MHD_YES : MHD_NO;
}

static void finish(void *, struct MHD_Connection *connection, void **state, enum MHD_RequestTerminationCode reason) {
    Request *request = *state;
    if (!request) return;
    if (request->route) {
        request->web->request_count--;
    } else {
        http_drain(connection, reason);
    }
    request->web->buffered_bytes -= request->body.count;
    ARRAY_FREE(&request->body);
    free(request);
}

bool web_listen(Web *web, u32 port, Error *error) {
    web->daemon =
        guard_init(&web->guard, NULL, error) ? guard_listen(&web->guard, port, handle, finish, web, error) : NULL;
    return web->daemon;
}
