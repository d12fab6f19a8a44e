/* The table of actions: all that the C API, MCP clients and the viewer can ask of a session. Each takes a JSON object
 * that is checked against its fields, and gives one. */
#ifndef SESSION_ACTIONS_H
#define SESSION_ACTIONS_H

#include "project/actions.h"
#include "session/session.h"

typedef struct Call {
    Session *session;
    Caller caller;
    json_t *params; /* checked; may be NULL */
    void *context;  /* for actions that are not the session's own */
    /* After a failure: a code more exact than the error's id, and further members of the answer. Each may be NULL. */
    const char *code;
    json_t *details;
    char made_code[48]; /* storage for a code that is not a constant */
} Call;

/* The one part of the table that a later module defines: src/output/actions.c. */
extern const Action output_actions[];

/* Gives NULL past the end. */
const Action *action_at(size_t position);
/* Gives NULL, with the error set, if there is none. */
const Action *action_find(const char *name, Error *error);

/* Whether, with these parameters, it could change the project or a file. */
bool action_changes_something(const Action *action, const json_t *params);
/* Checks `call->params`. A wrong value's code is "invalid_" and its key. */
bool action_check(const Action *action, Call *call, Error *error);
/* Checks `call->params` and runs the action. The result has "ok": true; NULL is a failure. */
json_t *action_run(const Action *action, Call *call, Error *error);
/* Takes the call's details into {"ok": false, "code", "diagnostics"}. Gives NULL only if memory runs out. */
json_t *action_failure(Call *call, const Error *error);
/* For `return CALL_FAIL(call, "code", error, id, format, ...)` in a `run` function. */
#define CALL_FAIL(call, failure_code, ...) ((call)->code = failure_code, error_set(__VA_ARGS__), (json_t *)NULL)

#endif
