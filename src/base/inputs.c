#include "base/inputs.h"

#include "base/folders.h"
#include "base/locate.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Inputs *first;
static bool protects_reads;
static ARRAY(char *)read_paths;

void inputs_protect(Inputs *inputs, char *const *paths, size_t count) {
    pthread_mutex_lock(&lock);
    *inputs = (Inputs){paths, count, first, &first};
    if (first) first->link = &inputs->next;
    first = inputs;
    pthread_mutex_unlock(&lock);
}

void inputs_release(Inputs *inputs) {
    pthread_mutex_lock(&lock);
    if (inputs->link) *inputs->link = inputs->next;
    if (inputs->next) inputs->next->link = inputs->link;
    *inputs = (Inputs){};
    pthread_mutex_unlock(&lock);
}

void inputs_protect_every_read(void) {
    pthread_mutex_lock(&lock);
    protects_reads = true;
    pthread_mutex_unlock(&lock);
}

bool inputs_note_read(const char *path, Error *error) {
    pthread_mutex_lock(&lock);
    char *copy = protects_reads ? text_copy(path, error) : NULL;
    bool ok = !protects_reads || (copy && ARRAY_PUSH(&read_paths, error, copy));
    pthread_mutex_unlock(&lock);
    if (!ok) free(copy);
    return ok;
}

/* Letter case does not count, since a scene finds its files in any: a new file in another case would take the old one's
 * place. */
static bool is_same_place(const char *path, const char *other) {
    Error ignored;
    char *name = name_fold(path_name(path), &ignored), *other_name = name_fold(path_name(other), &ignored);
    bool same = name && other_name && strcmp(name, other_name) == 0;
    char *a = same ? path_resolve(path, &ignored) : NULL, *b = same ? path_resolve(other, &ignored) : NULL;
    same = a && b && path_name(a) - a == path_name(b) - b && strncmp(a, b, (size_t)(path_name(a) - a)) == 0;
    free(name);
    free(other_name);
    free(a);
    free(b);
    return same;
}

bool inputs_check(const char *path, Error *error) {
    bool (*matches)(const char *, const char *) = file_exists(path) ? files_are_same : is_same_place;
    bool found = false;
    pthread_mutex_lock(&lock);
    const Inputs all = {read_paths.at, read_paths.count, first, NULL};
    for (const Inputs *inputs = &all; inputs && !found; inputs = inputs->next)
        for (size_t i = 0; i < inputs->count && !found; i++) found = matches(path, inputs->paths[i]);
    pthread_mutex_unlock(&lock);
    return !found ||
           FAIL(error, ERROR_FORBIDDEN, "One of the inputs is %s, so it is not replaced; choose another name.", path);
}
