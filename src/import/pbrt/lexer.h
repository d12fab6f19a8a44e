/* The tokens of a pbrt file. */
#ifndef IMPORT_PBRT_LEXER_H
#define IMPORT_PBRT_LEXER_H

#include "base/file.h"
#include "import/text.h"
#include "math/lang.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_STRING, TOKEN_NUMBER, TOKEN_OPEN, TOKEN_CLOSE } TokenKind;

typedef struct {
    TokenKind kind;
    Place place;
    char *text; /* in the file's bytes; only a string's ends in a zero byte */
    int length;
    double number; /* finite, also as a float */
} Token;

/* Holds one token that has been read and not taken. Strings are unescaped in place. */
typedef struct {
    char *at, *end, *line_start;
    Token token;
} Lexer;

/* Reads the first token. The text must outlive all tokens. */
bool lexer_start(Lexer *lexer, const char *file, Bytes text, Error *error);
/* On failure, `lexer->token.place` is where. */
bool lexer_advance(Lexer *lexer, Error *error);
bool token_is_word(const Token *token, const char *word);

#endif
