/* Opens what a command line names: the device, the scene or project, and the settings that its options change. */
#ifndef CLI_OPTIONS_SESSION_H
#define CLI_OPTIONS_SESSION_H

#include "cli/options/options.h"
#include "mcp/server.h"
#include "session/session.h"

/* From --device, --tracer and --gpu. */
DeviceOptions device_options_of(const Options *options);
/* From INPUT, --root and the --mcp options. */
McpOptions mcp_options_of(const Options *options);
/* Opens INPUT in the session, then applies --threads, --profile, --set, the camera, the animation and the like. */
bool options_load(Session *session, const Options *options, const Caller *caller, Error *error);
/* Carries out --meter, once the session has both its scene and its device. */
bool options_meter(Session *session, const Options *options, Error *error);

/* A device and a loaded session, for a program with no window. Zero is empty; released with headless_close, also after
 * a failure. */
typedef struct {
    Device *device;
    Session *session;
} Headless;

bool headless_open(Headless *headless, const Options *options, const Caller *caller, Error *error);
void headless_close(Headless *headless);
/* Whether a --set begins with this. */
bool options_set(const Options *options, const char *prefix);
bool options_all_variants(const Options *options);

#endif
