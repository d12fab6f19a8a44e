#include "import/pbrt/statement.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { PARAMETER_LIMIT = 256 };

/* The first name of a type is the one that messages use. */
static const struct {
    const char *name;
    ParameterType type;
} types[] = {
    {"float", PARAMETER_FLOAT},       {"integer", PARAMETER_INTEGER}, {"point2", PARAMETER_POINT2},
    {"vector2", PARAMETER_POINT2},    {"point3", PARAMETER_VECTOR3},  {"vector3", PARAMETER_VECTOR3},
    {"normal3", PARAMETER_VECTOR3},   {"point", PARAMETER_VECTOR3},   {"vector", PARAMETER_VECTOR3},
    {"normal", PARAMETER_VECTOR3},    {"rgb", PARAMETER_RGB},         {"color", PARAMETER_RGB},
    {"spectrum", PARAMETER_SPECTRUM}, {"bool", PARAMETER_BOOL},       {"blackbody", PARAMETER_BLACKBODY},
    {"string", PARAMETER_STRING},     {"texture", PARAMETER_TEXTURE},
};

static bool read_declaration(char *text, Parameter *parameter, Error *error) {
    char *rest = NULL, *type = strtok_r(text, " \t", &rest);
    parameter->name = type ? strtok_r(NULL, " \t", &rest) : NULL;
    if (!parameter->name)
        return FAIL(error, ERROR_FORMAT,
                    "A parameter starts with a type and a name, as in \"float fov\", not \"%.60s\".", text);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        parameter->type = types[i].type;
        if (strcmp(type, types[i].name) == 0) return true;
    }
    return FAIL(error, ERROR_FORMAT, "\"%.60s\" is not a type of parameter.", type);
}

static bool add_value(const Token *token, Parameter *parameter, Error *error) {
    ParameterType type = parameter->type;
    for (int truth = 0; type == PARAMETER_BOOL && truth < 2; truth++) {
        const char *word = truth ? "true" : "false";
        if (token_is_word(token, word) || (token->kind == TOKEN_STRING && strcmp(token->text, word) == 0))
            return ARRAY_PUSH(&parameter->numbers, error, truth);
    }
    if (token->kind == TOKEN_NUMBER && type <= PARAMETER_SPECTRUM && !parameter->strings.count)
        return ARRAY_PUSH(&parameter->numbers, error, token->number);
    if (token->kind == TOKEN_STRING && type >= PARAMETER_SPECTRUM && type != PARAMETER_BOOL &&
        !parameter->numbers.count)
        return ARRAY_PUSH(&parameter->strings, error, token->text);
    if (token->kind == TOKEN_END) return FAIL(error, ERROR_FORMAT, "The file ends within \"%s\".", parameter->name);
    return FAIL(error, ERROR_FORMAT, "\"%.*s\" is not a value of the type that \"%s\" has.", token->length, token->text,
                parameter->name);
}

static bool read_parameter(Lexer *lexer, Parameter *parameter, Error *error) {
    parameter->place = lexer->token.place;
    if (!read_declaration(lexer->token.text, parameter, error) || !lexer_advance(lexer, error)) return false;
    if (lexer->token.kind != TOKEN_OPEN)
        return add_value(&lexer->token, parameter, error) && lexer_advance(lexer, error);
    while (lexer_advance(lexer, error)) {
        if (lexer->token.kind == TOKEN_CLOSE) return lexer_advance(lexer, error);
        if (!add_value(&lexer->token, parameter, error)) return false;
    }
    return false;
}

bool statement_read_parameters(Statement *statement, Lexer *lexer) {
    Parameters *list = &statement->parameters;
    while (lexer->token.kind == TOKEN_STRING) {
        if (list->count == PARAMETER_LIMIT)
            return FAIL(statement->error, ERROR_LIMIT, "The directive is past the limit of %d parameters.",
                        PARAMETER_LIMIT);
        if (!ARRAY_PUSH(list, statement->error, (Parameter){}) ||
            !read_parameter(lexer, &list->at[list->count - 1], statement->error))
            return false;
    }
    return true;
}

void parameter_free(Parameter *parameter) {
    free(parameter->numbers.at);
    free(parameter->strings.at);
}

void statement_free(Statement *statement) { ARRAY_FREE_EACH(&statement->parameters, parameter_free); }

void statement_fault(Statement *statement, const Parameter *parameter, const char *format, ...) {
    if (statement->failed) return;
    char cause[sizeof statement->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(statement->error, ERROR_FORMAT, "\"%s\" %s", parameter->name, cause);
    statement->place = parameter->place;
    statement->failed = true;
}

const Parameter *find_parameter(Statement *statement, const char *name) {
    for (size_t i = 0; i < statement->parameters.count; i++) {
        Parameter *parameter = &statement->parameters.at[i];
        if (strcmp(parameter->name, name) != 0) continue;
        parameter->used = true;
        return parameter;
    }
    for (size_t i = statement->default_count; i-- > 0;) {
        if (strcmp(statement->defaults[i]->name, name) != 0) continue;
        statement->defaults[i]->used = true;
        return statement->defaults[i];
    }
    return NULL;
}

const Parameter *get_list(Statement *statement, const char *name, ParameterType type, size_t group) {
    const Parameter *parameter = find_parameter(statement, name);
    if (!parameter) return NULL;
    size_t count = parameter->numbers.count + parameter->strings.count, named = 0;
    while (types[named].type != type) named++;
    if (parameter->type != type && !(parameter->type <= PARAMETER_POINT2 && type <= PARAMETER_POINT2))
        statement_fault(statement, parameter, "must have the type %s.", types[named].name);
    else if (!count || count % group)
        statement_fault(statement, parameter, "has %zu values, which is not a positive multiple of %zu.", count, group);
    else
        return parameter;
    return NULL;
}

static const Parameter *get_one(Statement *statement, const char *name, ParameterType type, size_t size) {
    const Parameter *parameter = get_list(statement, name, type, size);
    if (!parameter || parameter->numbers.count + parameter->strings.count == size) return parameter;
    statement_fault(statement, parameter, "has too many values; it takes %zu.", size);
    return NULL;
}

f32 get_number(Statement *statement, const char *name, f32 fallback) {
    const Parameter *parameter = get_one(statement, name, PARAMETER_FLOAT, 1);
    return parameter ? f32(parameter->numbers.at[0]) : fallback;
}

bool get_bool(Statement *statement, const char *name, bool fallback) {
    const Parameter *parameter = get_one(statement, name, PARAMETER_BOOL, 1);
    return parameter ? parameter->numbers.at[0] != 0 : fallback;
}

vec3 get_vector(Statement *statement, const char *name, vec3 fallback) {
    const Parameter *parameter = get_one(statement, name, PARAMETER_VECTOR3, 3);
    return parameter ? vec3_from_numbers(parameter->numbers.at) : fallback;
}

const char *get_string(Statement *statement, const char *name, const char *fallback) {
    const Parameter *parameter = get_one(statement, name, PARAMETER_STRING, 1);
    return parameter ? parameter->strings.at[0] : fallback;
}
