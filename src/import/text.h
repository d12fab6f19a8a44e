/* From a file to its text and numbers. */
#ifndef IMPORT_TEXT_H
#define IMPORT_TEXT_H

#include "base/file.h"
#include "math/lang.h"

typedef struct {
    const char *file;
    u32 line, column; /* from 1; columns count bytes */
} Place;

/* The length of the UTF-8 byte order mark that the text starts with, if any. */
size_t byte_order_mark_size(Bytes text);
/* strtod, with a point for decimals whatever the program's locale. */
double parse_number(const char *text, char **end);
/* Works in place, on text that ends in a zero byte. False if it is not base64. */
bool decode_base64(Bytes *data);
/* Reads a file, and expands it if it is gzip. May be called from any thread. */
bool read_expanded(const char *path, const Roots *roots, Bytes *bytes, Error *error);

#endif
