#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t control_character_size(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] < 0xa0) return 2; /* the C1 controls, in UTF-8 */
    return bytes[0] < ' ' || bytes[0] == 0x7f;
}

void error_set(Error *error, ErrorId id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Error made = {.id = id}; /* the arguments may point into the old message */
    vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    for (char *at = made.message; *at; at++) memset(at, '?', control_character_size(at));
    *error = made;
}

void error_prefix(Error *error, const char *format, ...) {
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, error->id, "%s: %s", context, error->message);
}

const char *error_id_text(ErrorId id) {
    static const char *const texts[] = {
#define X(name, text) text,
        ERROR_IDS(X)
#undef X
    };
    return (size_t)id < sizeof texts / sizeof *texts ? texts[id] : "unknown";
}

void warnings_add(Warnings *warnings, const char *format, ...) {
    char text[sizeof((Error){}).message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->at[i], text) == 0) return;
    if (!warnings->at) warnings->at = calloc(WARNING_LIMIT, sizeof *warnings->at);
    char *copy = warnings->at && warnings->count < WARNING_LIMIT ? strdup(text) : NULL;
    if (copy)
        warnings->at[warnings->count++] = copy;
    else
        warnings->dropped++;
}

void warnings_free(Warnings *warnings) {
    for (size_t i = 0; i < warnings->count; i++) free(warnings->at[i]);
    free(warnings->at);
    *warnings = (Warnings){};
}
