#include "base/text.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>

size_t byte_order_mark_size(Bytes text) { return text.size >= 3 && memcmp(text.at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; }

static locale_t plain_locale;

static void make_plain_locale(void) { plain_locale = newlocale(LC_ALL_MASK, "C", NULL); }

double parse_number(const char *text, char **end) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain_locale);
    return strtod_l(text, end, plain_locale);
}
