/* The words at the start of HDR and PFM files, read the same way in every locale. */
#ifndef IMAGE_FORMATS_TEXT_HEADER_H
#define IMAGE_FORMATS_TEXT_HEADER_H

#include "image/codec.h"

#include <locale.h>
#include <stdlib.h>

enum { WORD_LIMIT = 32 };

static inline bool is_blank(uint8_t letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

/* Copies the next word, and moves `*at` past the blank or the CRLF that ends it. */
static inline bool read_word(const uint8_t **at, const uint8_t *end, char word[WORD_LIMIT]) {
    const uint8_t *next = *at;
    size_t length = 0;
    while (next < end && is_blank(*next)) next++;
    while (next < end && !is_blank(*next) && length < WORD_LIMIT - 1) word[length++] = (char)*next++;
    word[length] = '\0';
    if (next == end || !is_blank(*next)) return false;
    *at = next + (end - next > 1 && next[0] == '\r' && next[1] == '\n' ? 2 : 1);
    return true;
}

static inline bool read_size(const uint8_t **at, const uint8_t *end, uint32_t *size) {
    char word[WORD_LIMIT];
    if (!read_word(at, end, word) || strlen(word) > 9 || word[strspn(word, "0123456789")]) return false;
    *size = 0;
    for (const char *digit = word; *digit; digit++) *size = *size * 10 + (uint32_t)(*digit - '0');
    return true;
}

static inline bool parse_float(const char *word, float *number) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return false;
    char *end;
    *number = strtof_l(word, &end, plain);
    freelocale(plain);
    return !*end && isfinite(*number);
}

#endif
