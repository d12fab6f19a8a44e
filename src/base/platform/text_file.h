#ifndef BASE_PLATFORM_TEXT_FILE_H
#define BASE_PLATFORM_TEXT_FILE_H

#include "base/file.h"

#include <locale.h>
#include <stdio.h>

/* Text that is printed into memory, with numbers in the C locale, and then saved whole. */
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
    locale_t locale, callers_locale;
} TextFile;

bool text_file_open(TextFile *file, Error *error);
/* Closes it in any case. A NULL path drops the text. */
bool text_file_save(TextFile *file, const char *path, Error *error);

#endif
