/* Texts as numbers, so that a struct can hold a name and stay plain data. Equal texts are one symbol, and 0 is the
 * empty text. A symbol lasts as long as the process, and means nothing outside it. Thread-safe. */
#ifndef BASE_SYMBOL_H
#define BASE_SYMBOL_H

#include "base/error.h"

#include <stdint.h>

bool symbol_create(const char *text, uint32_t *symbol, Error *error);
/* Gives 0 for a text that is no symbol yet. */
uint32_t symbol_find(const char *text);
const char *symbol_text(uint32_t symbol);

#endif
