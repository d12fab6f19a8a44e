/* What all readers of text files need. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/file.h"

/* The length of the UTF-8 byte order mark that the text starts with, if any. */
size_t byte_order_mark_size(Bytes text);
/* strtod, with a point for decimals whatever the program's locale. */
double parse_number(const char *text, char **end);

#endif
