/* Only the viewer links a window system, so it is a program of its own, beside this one. */
#include "cli/commands.h"

#include "base/platform/process.h"

bool run_view(Invocation *invocation, Error *error) {
    process_become("lookdev-viewer", invocation->argv, error);
    return false;
}
