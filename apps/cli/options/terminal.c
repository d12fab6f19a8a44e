#include "cli/options/terminal.h"

#include "base/error.h"

#include <utf8proc.h>

static void print_characters(FILE *stream, const char *text, bool is_json) {
    while (*text) {
        utf8proc_int32_t character;
        utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &character);
        if (length > 0 && (!control_character_size(text) || (is_json && character == '\n'))) {
            fprintf(stream, "%.*s", (int)length, text);
        } else if (length > 0 && is_json) {
            fprintf(stream, "\\u%04x", (unsigned)character);
        } else {
            fputc('?', stream);
        }
        text += length > 0 ? length : 1;
    }
}

void print_text(FILE *stream, const char *text) { print_characters(stream, text, false); }
void print_json_text(FILE *stream, const char *json) { print_characters(stream, json, true); }
