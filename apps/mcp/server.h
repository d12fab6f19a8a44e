/* A Model Context Protocol server over a session. Every function may be called from any thread. */
#ifndef MCP_SERVER_H
#define MCP_SERVER_H

#include "session/session.h"

typedef struct McpServer McpServer;

typedef enum { MCP_READ_ONLY, MCP_CONFIRM_MUTATIONS, MCP_ALLOW_MUTATIONS } McpAccess;
extern const Choice mcp_access_choices[];
typedef enum { MCP_TOOLS_CORE, MCP_TOOLS_ALL, MCP_TOOLS_ORIGINAL } McpToolList;
extern const Choice mcp_tool_list_choices[];

/* The command line's words. Zero is the default for every field. */
typedef struct {
    bool http;                /* else stdio, for mcp_serve */
    u32 port;                 /* on 127.0.0.1; 0 takes any free one */
    const char *token;        /* NULL takes $LOOKDEV_MCP_TOKEN, else makes one at random */
    const char *access;       /* NULL is allow_mutations on stdio, and confirm_mutations on HTTP */
    const char *input;        /* the scene or project, whose folder clients may use, as they may the working folder */
    const char *const *roots; /* further such folders */
    size_t root_count;
    McpToolList tool_list; /* what tools/list shows */
    bool has_window;       /* someone will call mcp_decide */
} McpOptions;

/* Copies what it needs. The session must outlive the server. Released with mcp_free, which also stops it. */
McpServer *mcp_create(Session *session, const McpOptions *options, Error *error);
void mcp_free(McpServer *server);

/* Serves HTTP on threads of its own, until mcp_stop. */
bool mcp_listen(McpServer *server, u32 port, Error *error);
void mcp_stop(McpServer *server);
/* Serves one client on two file descriptors, a message a line, until the input ends. */
bool mcp_serve_stream(McpServer *server, int input, int output, Error *error);

/* All of `lookdev serve`, once the session has its device and scene: serves stdin and stdout until the input ends, or
 * HTTP, after calling `announce` with the address and any token that it made, until SIGINT or SIGTERM. */
bool mcp_serve(Session *session, const McpOptions *options, void (*announce)(const char *endpoint, const char *token),
               Error *error);

/* For a window. */

enum { MCP_LOG_LIMIT = 64, MCP_TOKEN_LIMIT = 256 };

typedef struct {
    char request[96]; /* the tool, the resource or the method */
    bool failed;
    float milliseconds;
} McpLogEntry;

typedef struct {
    bool listening;
    char endpoint[48], token[MCP_TOKEN_LIMIT + 1];
    McpAccess access;
    u32 session_count, subscription_count, request_count;
    McpLogEntry log[MCP_LOG_LIMIT]; /* newest first */
    u32 log_count;
    u32 pending_count;   /* edits that wait for approval, of which the oldest is: */
    uint64_t pending_id; /* for mcp_decide */
    char pending_tool[64], pending_params[4096];
} McpStatus;

/* The folders that clients may use. They last as long as the server. */
const Roots *mcp_roots(const McpServer *server);
void mcp_status(McpServer *server, McpStatus *status);
void mcp_decide(McpServer *server, uint64_t pending_id, bool approved);
void mcp_set_access(McpServer *server, McpAccess access);

#endif
