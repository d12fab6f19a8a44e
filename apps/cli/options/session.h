/* Opens what a command line names: the device, the scene or project, and the settings that its options change. */
#ifndef CLI_OPTIONS_SESSION_H
#define CLI_OPTIONS_SESSION_H

#include "cli/options/options.h"
#include "mcp/server.h"
#include "session/editor.h"

/* From --device, --tracer and --gpu. The viewer adds its window's extensions. */
DeviceOptions session_device_options(const Options *options);
/* From INPUT, --root and the --mcp options. */
McpOptions session_mcp_options(const Options *options);
/* Opens INPUT in the editor, then applies --threads, --profile, --set, the camera, the animation and the like. */
bool session_load(Editor *editor, const Options *options, const Caller *caller, Error *error);
/* Carries out --meter, once the editor has both its scene and its device. */
bool session_meter(Editor *editor, const Options *options, Error *error);

/* Both, for a program with no window. Zero is empty; released with session_close, also after a failure. */
typedef struct {
    Device *device;
    Editor *editor;
} Session;

bool session_open(Session *session, const Options *options, const Caller *caller, Error *error);
void session_close(Session *session);

#endif
