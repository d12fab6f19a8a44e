/* Printing text that may come from a file or a user. It must not be able to steer the terminal. */
#ifndef CLI_OPTIONS_TERMINAL_H
#define CLI_OPTIONS_TERMINAL_H

#include <stdio.h>

/* Each control character, and each byte that is not UTF-8, becomes a question mark. */
void print_text(FILE *stream, const char *text);
/* JSON text, with the control characters that JSON allows in a string escaped too. */
void print_json_text(FILE *stream, const char *json);

#endif
