#include "base/platform/text_file.h"

#include <stdlib.h>

bool text_file_open(TextFile *file, Error *error) {
    *file = (TextFile){.locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    if (file->locale) file->stream = open_memstream(&file->text, &file->size);
    if (file->stream) {
        file->callers_locale = uselocale(file->locale);
        return true;
    }
    if (file->locale) freelocale(file->locale);
    return FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory for a text file.");
}

bool text_file_save(TextFile *file, const char *path, Error *error) {
    uselocale(file->callers_locale);
    freelocale(file->locale);
    bool whole = !ferror(file->stream);
    whole = fclose(file->stream) == 0 && whole;
    bool ok = path && (whole || FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to write %s.", path)) &&
              file_write(path, file->text, file->size, error);
    free(file->text);
    return ok;
}
