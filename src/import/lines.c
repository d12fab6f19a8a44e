#include "import/lines.h"

#include "import/text.h"

#include <string.h>

static const char blanks[] = " \t\v\f";

static bool is_blank(char letter) { return letter && strchr(blanks, letter); }

bool lines_start(Lines *lines, Bytes text, Error *error) {
    *lines = (Lines){.next = (char *)text.at + byte_order_mark_size(text)};
    while (text.size && (!text.at[text.size - 1] || text.at[text.size - 1] == '\x1a')) /* padding, or DOS's end mark */
        text.at[--text.size] = '\0';
    return strlen((const char *)text.at) == text.size ||
           FAIL(error, ERROR_FORMAT, "The file is UTF-16, or not text. Save it with the encoding UTF-8.");
}

static void trim_end(const char *start, char *end) {
    while (end > start && is_blank(end[-1])) end--;
    *end = '\0';
}

char *lines_next(Lines *lines) {
    if (!*lines->next) return NULL;
    char *start = lines->next + strspn(lines->next, blanks);
    for (char *end = start;; end = lines->next) {
        char *piece = end;
        end += strcspn(end, "\r\n");
        lines->next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        lines->number++;
        while (end > piece && is_blank(end[-1])) end--;
        if (!lines->joins_continued || *start == '#' || end == piece || end[-1] != '\\') {
            trim_end(start, end);
            return start + strspn(start, blanks);
        }
        memset(end - 1, ' ', (size_t)(lines->next - end) + 1);
    }
}

char *line_word(char **line) {
    char *word = *line, *end = word + strcspn(word, blanks);
    *line = end + strspn(end, blanks);
    *end = '\0';
    return word;
}

bool line_try_number(char **line, double *number) {
    char *end = NULL;
    double value = parse_number(*line, &end);
    if (end == *line) return false;
    if (*end == '#' && end[-1] == '.') { /* 1.#INF and 1.#QNAN, as Windows prints them */
        value = __builtin_nan("");
        end += strcspn(end, blanks);
    }
    if (!line_is_over(end) && !is_blank(*end)) return false;
    *number = value;
    *line = end + strspn(end, blanks);
    return true;
}

bool line_numbers(char **line, size_t least, size_t most, double *numbers, size_t *count, Error *error) {
    for (*count = 0; *count < most && !line_is_over(*line); ++*count) {
        if (line_try_number(line, &numbers[*count])) continue;
        const char *word = line_word(line);
        return FAIL(error, ERROR_FORMAT, "\"%.40s\" is not a number.%s", word,
                    strchr(word, ',') ? " Write decimals with a point, and part numbers with spaces." : "");
    }
    return *count >= least || FAIL(error, ERROR_FORMAT, "The line has %zu numbers, and needs %zu.", *count, least);
}

char *line_rest(char **line) {
    char *rest = *line, *end = rest;
    while (*end && !(*end == '#' && end > rest && is_blank(end[-1]) && is_blank(end[1]))) end++;
    trim_end(rest, end);
    *line = rest + strlen(rest);
    return rest;
}
