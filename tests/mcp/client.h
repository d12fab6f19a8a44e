/* A bare HTTP client, for servers that the test has itself started on the loopback address. */
#ifndef TESTS_MCP_CLIENT_H
#define TESTS_MCP_CLIENT_H

#include "base/clock.h"
#include "session/studio.h"

#define TOKEN "token-of-the-test"
#define HOST "Host: 127.0.0.1\r\n"
#define AUTHORIZED HOST "Authorization: Bearer " TOKEN "\r\n"
/* The member of `params` that makes a request one of protocol version 2026-07-28. */
#define STATELESS                                                                                                      \
    "'_meta': {'io.modelcontextprotocol/protocolVersion': '2026-07-28', "                                              \
    "'io.modelcontextprotocol/clientCapabilities': {}}"

/* Fails the test if that takes a minute. */
#define WAIT_UNTIL(condition)                                                                                          \
    for (double give_up = clock_seconds() + 60; !(condition); clock_sleep(0.02))                                       \
        if (clock_seconds() > give_up) fail_msg("line %d: it never came that %s", __LINE__, #condition)

typedef struct {
    int status;       /* 0 if no answer came */
    char session[64]; /* the whole header line, or empty */
    json_t *body;     /* may be NULL; the receiver's to release */
} Reply;

/* The port in "http://127.0.0.1:PORT/mcp". */
u32 port_of(const char *endpoint);
/* Gives a socket, or -1. */
int client_connect(u32 port);
/* Sends a request to /mcp, and gives the socket. Takes `message`, which may be NULL. */
int client_send(u32 port, const char *method, const char *headers, json_t *message);
/* Reads until the server closes the socket, and closes it too. */
Reply client_receive(int client);
/* A stateless tools/call. Takes the arguments. */
int client_send_call(u32 port, const char *tool, json_t *arguments);
/* Gives the tool's structured result; NULL if there was none. */
json_t *client_receive_result(int client);
json_t *client_call(u32 port, const char *tool, json_t *arguments);

#endif
