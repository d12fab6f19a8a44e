/* From a file to its text and numbers. */
#ifndef IMPORT_TEXT_H
#define IMPORT_TEXT_H

#include "base/text.h"
#include "math/lang.h"

typedef struct {
    const char *file;
    u32 line, column; /* from 1; columns count bytes */
} Place;

/* Works in place, on text that ends in a zero byte. False if it is not base64. */
bool decode_base64(Bytes *data);
/* Reads a file, and expands it if it is gzip. May be called from any thread. */
bool read_expanded(const char *path, const Roots *roots, Bytes *bytes, Error *error);

#endif
