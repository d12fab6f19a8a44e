/* What guards each of our HTTP servers: it listens on the loopback address only, checks Host and Origin, asks for a
 * token, and limits connections. Each connection has a thread, and every function may be called from any of them. */
#ifndef HTTP_GUARD_H
#define HTTP_GUARD_H

#include "base/error.h"

#include <microhttpd.h>
#include <pthread.h>

enum {
    TOKEN_LIMIT = 256,
    UNAUTHENTICATED_LIMIT = 128, /* connections that have not shown the token */
    RECEIVE_SECONDS = 10,        /* that a connection may stay silent */
};

typedef struct {
    char token[TOKEN_LIMIT + 1];
    pthread_mutex_t lock;
    /* Their sockets, oldest first. The oldest is evicted for a new one, so they cannot lock clients out. */
    int unauthenticated[UNAUTHENTICATED_LIMIT];
    unsigned unauthenticated_count;
} Guard;

/* A NULL token makes one at random. */
bool guard_init(Guard *guard, const char *token, Error *error);
/* Port 0 takes a free one. Gives NULL on failure; released with MHD_stop_daemon. */
struct MHD_Daemon *guard_listen(Guard *guard, unsigned port, MHD_AccessHandlerCallback handle,
                                MHD_RequestCompletedCallback finish, void *context, Error *error);
/* Whether `given`, which may be NULL, is the token. If so, the connection is safe from eviction. */
bool guard_admit(Guard *guard, struct MHD_Connection *connection, const char *given);

unsigned http_port(struct MHD_Daemon *daemon);
int http_socket(struct MHD_Connection *connection);
/* Each gives NULL if the request has none. */
const char *http_header(struct MHD_Connection *connection, const char *name);
const char *http_bearer_token(struct MHD_Connection *connection);
/* Whether Host, and Origin if there is one, name the loopback address. */
bool http_is_local(struct MHD_Connection *connection);
/* Whether Origin, if there is one, is the page of this very host and port. */
bool http_is_same_origin(struct MHD_Connection *connection);
/* Takes the response, which may be NULL. */
enum MHD_Result http_send(struct MHD_Connection *connection, unsigned status, struct MHD_Response *response);
/* At the end of a request that was refused before its body was read, so that the client still gets the refusal. */
void http_drain(struct MHD_Connection *connection, enum MHD_RequestTerminationCode reason);

#endif
