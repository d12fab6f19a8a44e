/* Only the viewer links a window system, so it is a program of its own, beside this one. */
#include "cli/commands.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool run_view(Invocation *invocation, Error *error) {
    char *self = path_resolve("/proc/self/exe", error);
    char *viewer = self ? text_format(error, "%.*slookdev-viewer", (int)(path_name(self) - self), self) : NULL;
    if (viewer) {
        execv(viewer, invocation->argv);
        error_set(error, ERROR_FILE, "Cannot start %s: %s.", viewer, strerror(errno));
    }
    free(self);
    free(viewer);
    return false;
}
