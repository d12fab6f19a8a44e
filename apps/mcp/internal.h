/* What the server's own files share. A transport makes an Exchange of each message, and mcp_answer does the rest. */
#ifndef MCP_INTERNAL_H
#define MCP_INTERNAL_H

#include "http/guard.h"
#include "mcp/server.h"
#include "original/names.h"
#include "session/actions.h"

#include <pthread.h>

enum {
    MESSAGE_LIMIT = 16 << 20, /* bytes */
    MESSAGE_VALUE_LIMIT = 1 << 16,
    COMMAND_LIMIT = 16, /* tool calls under way */
    SESSION_LIMIT = 64,
    SESSION_IDLE_SECONDS = 30 * 60,
    SUBSCRIPTION_LIMIT = 16,
    SUBSCRIBED_URI_LIMIT = 64,
    APPROVAL_SECONDS = 120,
    JOB_RECORD_LIMIT = 16, /* of each kind; the oldest is forgotten */
};

typedef enum {
    RPC_NO_CODE = 0,
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
    RPC_BUSY = -32000,
    RPC_UNAUTHORIZED = -32001,
    RPC_NOT_FOUND = -32002, /* a session, or before 2026-07-28 a resource */
    RPC_HEADER_MISMATCH = -32020,
    RPC_UNSUPPORTED_VERSION = -32022,
} RpcCode;

#define META_PREFIX "io.modelcontextprotocol/"

typedef struct Subscription Subscription;

typedef struct {
    char text[33];
} SessionId;

typedef struct {
    /* From the transport. */
    McpServer *server;
    bool over_http;
    const char *version_header, *method_header, *name_header, *session_header; /* each may be NULL */
    int channel; /* the descriptor that the answer will go to, to see whether the client is still there; or -1 */
    atomic_bool cancelled;
    void (*notify)(void *transport, json_t *notification); /* takes it; NULL if nothing can precede the answer */
    void *transport;

    /* From the message. */
    json_t *id, *params;
    const char *method;
    bool stateless;        /* of protocol version 2026-07-28 */
    bool ends_with_client; /* the work stops if the client goes away */

    /* From the handler. */
    RpcCode code; /* of a failure; 0 is RPC_INTERNAL_ERROR */
    json_t *error_data;
    bool tool_failed;
    u32 told_percent;
    unsigned http_status; /* 0 leaves it to the code */
    SessionId new_session;
    Subscription *subscription; /* the transport then owns it, and the answer is its first message */

    /* Under the server's lock. */
    uint64_t approval_id; /* while it waits for one */
    bool approved;
} Exchange;

typedef enum { JOB_REVIEW, JOB_BENCHMARK, JOB_KIND_COUNT } JobKind;

/* Long work on a thread of its own. One of each kind runs at a time. */
typedef struct Job {
    McpServer *server;
    void (*work)(struct Job *job);
    json_t *params;
    pthread_t thread;
    atomic_bool cancelled;
    /* Under the server's lock. */
    bool running, joinable;
    uint64_t id;
    json_t *records; /* by id: what clients are told of this run and of earlier ones */
} Job;

struct McpServer {
    Session *session;
    Roots roots;
    bool has_window, made_token;
    McpToolList tool_list;
    Guard guard;
    atomic_bool stopping;
    atomic_size_t buffered_bytes; /* of all HTTP bodies */

    pthread_mutex_t listener_lock; /* held while HTTP starts or stops */
    struct MHD_Daemon *daemon;

    pthread_mutex_t lock;
    McpAccess access;
    u32 port; /* 0 unless it listens */
    struct {
        SessionId id; /* empty if the place is free */
        double last_use;
    } sessions[SESSION_LIMIT];
    Exchange *commands[COMMAND_LIMIT];
    uint64_t last_approval_id;
    u32 subscription_count;
    McpLogEntry log[MCP_LOG_LIMIT];
    uint64_t logged_count;
    Job jobs[JOB_KIND_COUNT];
    json_t *latest_probe;
};

/* parse.c */

/* Gives NULL if the text is no JSON or has too many values, and then sets `*refusal` to the answer. */
json_t *mcp_parse(Exchange *exchange, const void *text, size_t size, json_t **refusal);
/* After a message has been freed: gives a large one's memory back to the system. */
void mcp_return_memory(size_t message_size);

/* protocol.c */

/* Gives the message to send back, or NULL if none is due. */
json_t *mcp_answer(Exchange *exchange, json_t *message);
/* With no id, the answer has none: MCP does not allow JSON-RPC's null. */
json_t *rpc_error(json_t *id, RpcCode code, const char *message);
/* For `return RPC_FAIL(exchange, code, error, format, ...)` in a handler. */
#define RPC_FAIL(exchange, rpc_code, error, ...)                                                                       \
    ((exchange)->code = rpc_code, error_set(error, ERROR_ARGUMENT, __VA_ARGS__), (json_t *)NULL)
json_t *server_info(void);
json_t *supported_versions(void);
json_t *json_base64(const Bytes *bytes);

/* The handlers of methods. Each gives a result, or NULL with the error set. */
json_t *tools_list(Exchange *exchange, Error *error);
json_t *tools_call(Exchange *exchange, Error *error);
json_t *resources_list(Exchange *exchange, Error *error);
json_t *resource_templates_list(Exchange *exchange, Error *error);
json_t *resources_read(Exchange *exchange, Error *error);
json_t *prompts_list(Exchange *exchange, Error *error);
json_t *prompts_get(Exchange *exchange, Error *error);
json_t *subscriptions_listen(Exchange *exchange, Error *error);

/* tools.c */

/* Gives NULL past the end. */
const Action *tool_at(size_t position);
const char *without_prefix(const char *name);
/* With or without TOOL_PREFIX. Gives NULL if there is none. */
const Action *tool_find(const char *name);
/* Runs a tool that only reads, for a resource or a job. Takes `params`, which may be NULL. */
json_t *tool_query(McpServer *server, const char *name, json_t *params, Error *error);
/* Gives NULL if the request asks for no progress. */
json_t *progress_token(const json_t *params);

/* catalogue.c */

extern const Action catalogue_tools[];
/* The object with the `name` and the `arguments` of the tool that a tools/call means, which call_tool wraps. */
json_t *tool_request(json_t *params);

/* brevity.c */

/* A new reference to arguments that ask for a short list where the client has not said. NULL if memory runs out. */
json_t *brief_arguments(const Action *tool, json_t *arguments);
/* Leaves other answers, and NULL, alone. */
void shorten_edit_answer(json_t *answer);

/* background.c */

/* A request that is answered on a thread of its own, so that its progress can be sent meanwhile. */
typedef struct BackgroundAnswer BackgroundAnswer;
/* Returns once there is a first message to send. The exchange and the request must outlive it. NULL if it cannot. */
BackgroundAnswer *background_answer(Exchange *exchange, json_t *request);
/* The messages since the last time, as a list. With `*ended`, the last is the answer. NULL if memory ran out. */
json_t *background_poll(BackgroundAnswer *background, bool *ended);
/* Waits for its end. */
void background_free(BackgroundAnswer *background);

/* events.c */

/* Server-sent events: the list `first`, which it takes, and then what comes of the exchange's subscription, which it
 * takes too, or else of `background`. */
struct MHD_Response *event_response(const Exchange *exchange, BackgroundAnswer *background, json_t *first);

/* resources.c */

/* A number that changes when the resource does; 0 if no resource has that form of address. */
uint64_t resource_stamp(McpServer *server, const char *uri);

/* subscriptions.c */

enum { SUBSCRIPTION_POLL_MILLISECONDS = 100 };
/* Gives the notifications that are due, as a list; NULL only if memory runs out. */
json_t *subscription_poll(Subscription *subscription);
json_t *subscription_id(const Subscription *subscription);
/* The response that tells a client that the server has ended it. */
json_t *subscription_closing_response(const Subscription *subscription);
void subscription_free(Subscription *subscription);

/* clients.c */

bool mcp_session_create(McpServer *server, SessionId *id, Error *error);
/* Says whether there is such a session, and notes its use or ends it. */
bool mcp_session_use(McpServer *server, const char *id, bool end);
/* False if too many are under way. */
bool command_begin(Exchange *exchange);
void command_end(Exchange *exchange);
/* Cancels the tool call that has this request id in the exchange's session. */
void command_cancel(const Exchange *exchange, const json_t *id);
bool command_is_abandoned(const Exchange *exchange);
/* Says whether the access mode, or else the user, allows the exchange's change. `*code` says why not. */
bool command_seek_permission(Exchange *exchange, const char **code, Error *error);
void log_request(McpServer *server, const char *request, bool failed, double seconds);

/* jobs.c, review.c and benchmark.c */

extern const Action review_tools[], benchmark_tools[];
/* Takes `record`, and gives a copy with the id, the state and the resource added. */
json_t *job_start(Call *call, JobKind kind, void (*work)(Job *job), json_t *record, Error *error);
/* From its thread: takes the members into its record. */
void job_update(Job *job, json_t *members);
/* The same, with the state that the error, or NULL for success, calls for. `code` may be NULL. */
void job_finish(Job *job, const Error *error, const char *code);
/* The record that the call's parameters name; with `cancel`, after the run has been told to stop. */
json_t *job_fetch(Call *call, JobKind kind, bool cancel, Error *error);
json_t *job_index(McpServer *server, JobKind kind);
void jobs_free(McpServer *server);
/* Reads one of the files that a benchmark's record lists. */
bool benchmark_read_artifact(McpServer *server, const char *id, const char *name, Bytes *bytes, const char **mime_type,
                             Error *error);

#endif
