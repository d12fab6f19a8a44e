#include "base/platform/process.h"

#include "base/file.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

long process_id(void) { return getpid(); }

bool process_is_running(long id) { return id > 0 && id == (pid_t)id && (kill((pid_t)id, 0) == 0 || errno == EPERM); }

void process_become(const char *name, char **argv, Error *error) {
    char *self = path_resolve("/proc/self/exe", error);
    char *program = self ? text_format(error, "%.*s%s", (int)(path_name(self) - self), self, name) : NULL;
    if (program) {
        execv(program, argv);
        fail_with_errno("start", program, error);
    }
    free(self);
    free(program);
}

void process_survive_file_quota(void) { signal(SIGXFSZ, SIG_IGN); }

static void handle_interrupts(void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void process_on_interrupt(void (*handler)(int)) { handle_interrupts(handler, SA_RESTART); }

static sem_t terminations;

static void note_termination(int) { sem_post(&terminations); }

void termination_catch(void) {
    sem_init(&terminations, 0, 0);
    handle_interrupts(note_termination, (int)SA_RESETHAND);
}

void termination_wait(void) {
    while (sem_wait(&terminations) && errno == EINTR) {
    }
}

bool stderr_is_terminal(void) { return isatty(STDERR_FILENO); }

static void *unless_unloadable(void *result, Error *error) {
    if (!result) error_set(error, ERROR_UNSUPPORTED, "%s.", dlerror());
    return result;
}

void *library_open(const char *name, int version, Error *error) {
    char file[NAME_MAX + 1];
    snprintf(file, sizeof file, "lib%s.so.%d", name, version);
    return unless_unloadable(dlopen(file, RTLD_NOW | RTLD_LOCAL), error);
}

/* The path holds from bin/ and from lib/ alike. Inside a Python program, OpenUSD must bind to its own idle Python and
 * not to the running one. */
void *module_open(const char *name, Error *error) {
    char path[256];
    snprintf(path, sizeof path, "$ORIGIN/../lib/lookdev/liblookdev_%s.so", name);
    int binding = dlsym(RTLD_DEFAULT, "Py_Initialize") ? RTLD_DEEPBIND : 0;
    return unless_unloadable(dlopen(path, RTLD_NOW | RTLD_LOCAL | binding), error);
}

void *library_find(void *library, const char *symbol, Error *error) {
    return unless_unloadable(dlsym(library, symbol), error);
}
