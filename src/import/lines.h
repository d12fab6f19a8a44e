/* Text that is read a line and a word at a time. It is cut up in place. */
#ifndef IMPORT_LINES_H
#define IMPORT_LINES_H

#include "base/file.h"

typedef struct {
    char *next;
    size_t number;        /* of the last line that was taken, from 1 */
    bool joins_continued; /* a line that ends in a backslash goes on in the next */
} Lines;

/* Fails if the bytes are UTF-16 or not text at all. */
bool lines_start(Lines *lines, Bytes text, Error *error);
/* The next line, whichever way it ends, with no blanks at its start or end. NULL after the last. */
char *lines_next(Lines *lines);

/* Each of these takes what it reads from the start of `*line`, with the blanks after it. */

/* "" if there is none. */
char *line_word(char **line);
/* False, taking nothing, unless the next word is a number. */
bool line_try_number(char **line, double *number);
/* Takes from `least` to `most` numbers, up to the end of the line or a comment, and gives their count. */
bool line_numbers(char **line, size_t least, size_t most, double *numbers, size_t *count, Error *error);
/* All the rest, less a comment that has blanks on both sides of its "#", for a name may hold one. */
char *line_rest(char **line);

static inline bool line_is_over(const char *line) { return !*line || *line == '#'; }

#endif
