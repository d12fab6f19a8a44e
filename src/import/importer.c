#include "import/importer.h"

#include "base/parallel.h"

#include <stdarg.h>
#include <stdio.h>

static void free_pending_image(PendingImage *pending) {
    free(pending->embedded.at);
    tile_files_free(&pending->tiles);
}

void importer_free(Importer *importer) {
    free(importer->folder);
    names_free(&importer->files);
    names_free(&importer->images);
    folder_cache_free(&importer->folders);
    ARRAY_FREE_EACH(&importer->pending_images, free_pending_image);
    pthread_mutex_destroy(&importer->lock);
}

void importer_warn(Importer *importer, const char *format, ...) {
    char text[sizeof((Error){}).message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&importer->lock);
    warnings_add(&importer->scene->warnings, "%s", text);
    pthread_mutex_unlock(&importer->lock);
}

bool importer_spend(Importer *importer, Budget budget, size_t amount, Error *error) {
    static const struct {
        size_t limit;
        const char *what;
    } budgets[] = {
#define X(name, limit, what) {limit, what},
        IMPORT_BUDGETS(X)
#undef X
    };
    pthread_mutex_lock(&importer->lock);
    bool fits = amount <= budgets[budget].limit - importer->spent[budget];
    if (fits) importer->spent[budget] += amount;
    pthread_mutex_unlock(&importer->lock);
    return fits || FAIL(error, ERROR_LIMIT, "The scene is past the limit of %zu %s.", budgets[budget].limit,
                        budgets[budget].what);
}

static bool report(const Importer *importer, f32 fraction, Error *error) {
    return !importer->options.progress || importer->options.progress(importer->options.context, fraction) ||
           FAIL(error, ERROR_CANCELLED, "The import was cancelled.");
}

bool importer_progress(Importer *importer, f32 fraction, Error *error) {
    pthread_mutex_lock(&importer->lock);
    bool go_on = report(importer, fraction, error);
    pthread_mutex_unlock(&importer->lock);
    return go_on;
}

typedef struct {
    Importer *importer;
    f32 from, to;
    size_t done, count;
    bool (*task)(void *context, size_t index, Error *error);
    void *context;
} Stage;

static bool run_task(void *context, size_t index, Error *error) {
    Stage *stage = context;
    if (!stage->task(stage->context, index, error)) return false;
    pthread_mutex_lock(&stage->importer->lock);
    bool go_on = report(stage->importer, mix(stage->from, stage->to, f32(++stage->done) / f32(stage->count)), error);
    pthread_mutex_unlock(&stage->importer->lock);
    return go_on;
}

bool importer_parallel(Importer *importer, f32 from, f32 to, size_t count,
                       bool (*task)(void *context, size_t index, Error *error), void *context, Error *error) {
    return parallel_try(count, run_task, &(Stage){importer, from, to, 0, count, task, context}, error);
}

char *importer_locate(Importer *importer, const char *reference, Error *error) {
    return path_locate_cached(&importer->folders, importer->folder, reference, error);
}

bool importer_note_file(Importer *importer, const char *path, Error *error) {
    if (names_find(&importer->files, path) != NONE) return true;
    char *copy = names_set(&importer->files, path, 0, error) ? text_copy(path, error) : NULL;
    if (copy && ARRAY_PUSH(&importer->scene->source_files, error, copy)) return true;
    free(copy);
    return false;
}

bool importer_read_file(Importer *importer, const char *path, Bytes *bytes, Error *error) {
    return importer_note_file(importer, path, error) &&
           file_read(path, importer->options.roots, FILE_SIZE_LIMIT, bytes, error);
}

bool importer_read_model(Importer *importer, Bytes *bytes, Error *error) {
    const char *path = importer->path;
    if (!importer_note_file(importer, path, error) || !read_expanded(path, importer->options.roots, bytes, error))
        return false;
    if (bytes->size) return true;
    free(bytes->at);
    return FAIL(error, ERROR_FORMAT, "The file is empty.");
}
