/* Reads statements from a stack of open files, and runs them. */
#include "import/pbrt/pbrt.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_LIMIT = 256 };

typedef struct {
    const char *name;
    DirectiveFunction *run;
    int string_count, number_count;
    bool takes_parameters;
    enum { ANYWHERE, BEFORE_WORLD, IN_WORLD } where;
    const char *target;
} Directive;

static const Directive directives[] = {
#define X(name, ...) {#name, __VA_ARGS__},
    PBRT_DIRECTIVES(X)
#undef X
};

bool pbrt_fail_at(Place place, Error *error) {
    return FAIL_WITHIN(error, "%s:%u:%u", place.file, place.line, place.column);
}

void pbrt_warn(Pbrt *pbrt, Place place, const char *format, ...) {
    char text[sizeof((Error){}).message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (names_find(&pbrt->warned, text) != NONE) return;
    names_set(&pbrt->warned, text, 0, &(Error){}); /* without memory, the warning is only given again */
    importer_warn(pbrt->importer, "%s:%u:%u: %s", place.file, place.line, place.column, text);
}

char *pbrt_locate(const Pbrt *pbrt, const char *reference, Error *error) {
    return importer_locate(pbrt->importer, reference, error);
}

const char *pbrt_keep(Pbrt *pbrt, const char *text, Error *error) {
    if (!ARRAY_PUSH(&pbrt->kept, error, NULL)) return NULL;
    return pbrt->kept.at[pbrt->kept.count - 1] = text_copy(text, error);
}

/* Small files that include each other many times over could otherwise stand for any amount of work. */
static bool count_inclusion(Pbrt *pbrt, const char *path, size_t size, Error *error) {
    char *resolved = path_resolve(path, error);
    bool ok = resolved && (names_find(&pbrt->included, resolved) == NONE
                               ? names_set(&pbrt->included, resolved, 0, error)
                               : importer_spend(pbrt->importer, BUDGET_REPEATED_INCLUDES, 1, error) &&
                                     importer_spend(pbrt->importer, BUDGET_REPEATED_BYTES, size, error));
    free(resolved);
    return ok;
}

static bool open_file(Pbrt *pbrt, const char *path, bool scoped, Error *error) {
    for (size_t i = 0; i < pbrt->files.count; i++)
        if (strcmp(pbrt->files.at[i].lexer.token.place.file, path) == 0)
            return FAIL(error, ERROR_FORMAT, "%s includes itself, in a cycle.", path);
    if (pbrt->files.count > INCLUDE_DEPTH_LIMIT)
        return FAIL(error, ERROR_LIMIT, "Includes are nested past the limit of %d.", INCLUDE_DEPTH_LIMIT);
    const char *name = pbrt_keep(pbrt, path, error);
    if (!name || !importer_note_file(pbrt->importer, path, error) || (scoped && !pbrt_push_state(pbrt, error)) ||
        !ARRAY_PUSH(&pbrt->files, error, (OpenFile){.scoped = scoped}))
        return false;
    OpenFile *file = &pbrt->files.at[pbrt->files.count - 1];
    return read_expanded(path, pbrt->importer->options.roots, &file->text, error) &&
           count_inclusion(pbrt, path, file->text.size, error) &&
           (lexer_start(&file->lexer, name, file->text, error) || pbrt_fail_at(file->lexer.token.place, error));
}

static bool include(Pbrt *pbrt, const Statement *statement, bool scoped, Error *error) {
    char *path = pbrt_locate(pbrt, statement->names[0], error);
    bool ok = path && open_file(pbrt, path, scoped, error);
    free(path);
    return ok;
}

bool pbrt_include(Pbrt *pbrt, Statement *statement, Error *error) { return include(pbrt, statement, false, error); }

bool pbrt_import_file(Pbrt *pbrt, Statement *statement, Error *error) { return include(pbrt, statement, true, error); }

/* The parameters outlive the file that they are in, so their texts are copied. */
bool pbrt_attribute(Pbrt *pbrt, Statement *statement, Error *error) {
    const char *target = NULL;
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (*directives[i].target && strcmp(statement->names[0], directives[i].target) == 0)
            target = directives[i].target;
    if (!target) return FAIL(error, ERROR_FORMAT, "\"%s\" is not a target for attributes.", statement->names[0]);
    for (size_t i = 0; i < statement->parameters.count; i++) {
        Parameter *parameter = &statement->parameters.at[i];
        if (pbrt->defaults.count == DEFAULT_LIMIT)
            return FAIL(error, ERROR_LIMIT, "The attributes are past the limit of %d parameters.", DEFAULT_LIMIT);
        for (size_t s = 0; s <= parameter->strings.count; s++) {
            const char **text = s < parameter->strings.count ? &parameter->strings.at[s] : &parameter->name;
            *text = pbrt_keep(pbrt, *text, error);
            if (!*text) return false;
        }
        if (!ARRAY_PUSH(&pbrt->defaults, error, (DefaultParameter){target, *parameter})) return false;
        *parameter = (Parameter){.used = true};
        pbrt->state.default_count++;
    }
    return true;
}

static bool expect(Lexer *lexer, TokenKind kind, const Directive *directive, Token *token, Error *error) {
    *token = lexer->token;
    if (token->kind == kind) return lexer_advance(lexer, error);
    const char *wanted = kind == TOKEN_STRING   ? "a quoted string"
                         : kind == TOKEN_NUMBER ? "a number"
                         : kind == TOKEN_WORD   ? "a word"
                                                : "a closing bracket";
    if (token->kind == TOKEN_END)
        return FAIL(error, ERROR_FORMAT, "The file ends where %s needs %s.", directive->name, wanted);
    return FAIL(error, ERROR_FORMAT, "%s needs %s here, not \"%.*s\".", directive->name, wanted, token->length,
                token->text);
}

static bool read_arguments(Lexer *lexer, const Directive *directive, Statement *statement, Error *error) {
    Token token;
    for (int i = 0; i < directive->string_count; i++) {
        if (!expect(lexer, TOKEN_STRING, directive, &token, error)) return false;
        statement->names[i] = token.text;
    }
    if (directive->run == pbrt_medium_interface && lexer->token.kind == TOKEN_STRING) {
        statement->names[1] = lexer->token.text;
        return lexer_advance(lexer, error);
    }
    if (directive->run == pbrt_active_transform) {
        statement->names[0] = token_is_word(&lexer->token, "EndTime") ? "EndTime"
                              : token_is_word(&lexer->token, "All")   ? ""
                                                                      : "StartTime";
        return expect(lexer, TOKEN_WORD, directive, &token, error);
    }
    bool bracketed = directive->number_count && lexer->token.kind == TOKEN_OPEN;
    if (bracketed && !lexer_advance(lexer, error)) return false;
    for (int i = 0; i < directive->number_count; i++) {
        if (!expect(lexer, TOKEN_NUMBER, directive, &token, error)) return false;
        statement->numbers[i] = f32(token.number);
    }
    return (!bracketed || expect(lexer, TOKEN_CLOSE, directive, &token, error)) &&
           (!directive->takes_parameters || statement_read_parameters(statement, lexer));
}

bool pbrt_ignore(Pbrt *, Statement *statement, Error *) {
    for (size_t i = 0; i < statement->parameters.count; i++) statement->parameters.at[i].used = true;
    return true;
}

static bool run(Pbrt *pbrt, const Directive *directive, Statement *statement, Error *error) {
    if (directive->where == (pbrt->in_world ? BEFORE_WORLD : IN_WORLD))
        return FAIL(error, ERROR_FORMAT, "%s must come %s WorldBegin.", directive->name,
                    pbrt->in_world ? "before" : "after");
    Parameter *defaults[DEFAULT_LIMIT];
    for (size_t i = 0; i < pbrt->defaults.count; i++)
        if (strcmp(pbrt->defaults.at[i].target, directive->target) == 0)
            defaults[statement->default_count++] = &pbrt->defaults.at[i].parameter;
    statement->defaults = defaults;
    Error own; /* a fault in a parameter comes first, and may be the cause of this one */
    bool ok = directive->run(pbrt, statement, &own);
    statement->defaults = NULL;
    if (!ok && !statement->failed) *error = own;
    if (!ok || statement->failed) return false;
    if (directive->run == pbrt_ignore) pbrt_warn(pbrt, statement->place, "%s is ignored.", directive->name);
    for (size_t i = 0; i < statement->parameters.count; i++) {
        const Parameter *parameter = &statement->parameters.at[i];
        if (!parameter->used)
            pbrt_warn(pbrt, parameter->place, "The parameter \"%s\" of %s is ignored.", parameter->name,
                      directive->name);
    }
    return true;
}

static bool read_statement(Pbrt *pbrt, Lexer *lexer, Error *error) {
    const Directive *directive = directives;
    while (directive < directives + COUNT_OF(directives) && !token_is_word(&lexer->token, directive->name)) directive++;
    Statement statement = {.place = lexer->token.place, .error = error};
    bool ok =
        directive < directives + COUNT_OF(directives) ||
        FAIL(error, ERROR_FORMAT, "\"%.*s\" is not a directive of pbrt-v4.", lexer->token.length, lexer->token.text);
    ok = ok && lexer_advance(lexer, error) && read_arguments(lexer, directive, &statement, error);
    if (!ok) statement.place = lexer->token.place;
    ok = ok && run(pbrt, directive, &statement, error); /* which may open a file, and so move the lexer */
    statement_free(&statement);
    return ok || pbrt_fail_at(statement.place, error);
}

bool pbrt_parse(Pbrt *pbrt, Error *error) {
    if (!open_file(pbrt, pbrt->importer->path, false, error)) return false;
    for (size_t count = 1; pbrt->files.count; count++) {
        OpenFile *file = &pbrt->files.at[pbrt->files.count - 1];
        if (count % 4096 == 0 && !importer_progress(pbrt->importer, 0, error)) return false;
        if (file->lexer.token.kind != TOKEN_END) {
            if (!read_statement(pbrt, &file->lexer, error)) return false;
            continue;
        }
        bool ok = !file->scoped || pbrt_pop_state(pbrt, error);
        if (ok && pbrt->files.count == 1 && !pbrt->in_world)
            ok = FAIL(error, ERROR_FORMAT, "The file has no WorldBegin.");
        if (ok && pbrt->files.count == 1 && pbrt->stack.count)
            ok = FAIL(error, ERROR_FORMAT, "The file ends before an AttributeEnd or ObjectEnd; it may be cut short.");
        if (!ok) return pbrt_fail_at(file->lexer.token.place, error);
        free(file->text.at);
        pbrt->files.count--;
    }
    pbrt_drop_defaults(pbrt, 0);
    return true;
}
