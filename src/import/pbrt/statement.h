/* One directive of a pbrt file, with its arguments and its list of parameters. */
#ifndef IMPORT_PBRT_STATEMENT_H
#define IMPORT_PBRT_STATEMENT_H

#include "base/memory.h"
#include "import/pbrt/lexer.h"
#include "math/affine.h"

typedef enum {
    PARAMETER_FLOAT,
    PARAMETER_INTEGER,
    PARAMETER_POINT2,
    PARAMETER_VECTOR3, /* also points and normals */
    PARAMETER_RGB,
    PARAMETER_BLACKBODY,
    PARAMETER_SPECTRUM,
    PARAMETER_BOOL,
    PARAMETER_STRING,
    PARAMETER_TEXTURE,
} ParameterType;

/* Has numbers or strings, as its type asks; a bool is the number 0 or 1. Its texts lie in the file's bytes. */
typedef struct {
    ParameterType type;
    const char *name;
    Place place;
    ARRAY(double) numbers;
    ARRAY(const char *)strings;
    bool used;
} Parameter;

typedef ARRAY(Parameter) Parameters;

/* Reading a parameter does not stop at a fault: the first is kept in `error`, `failed` and `place`, and the fallback is
 * given. Released with statement_free. */
typedef struct {
    Place place;
    const char *names[3];
    f32 numbers[16];
    Parameters parameters;
    Parameter *const *defaults; /* from Attribute directives, oldest first */
    size_t default_count;
    Error *error;
    bool failed;
} Statement;

/* Reads parameters for as long as the lexer has some. */
bool statement_read_parameters(Statement *statement, Lexer *lexer);
void parameter_free(Parameter *parameter);
void statement_free(Statement *statement);

/* Records a fault in a parameter, whose name the message is put after. */
PRINTF_LIKE(3) void statement_fault(Statement *statement, const Parameter *parameter, const char *format, ...);

/* Of any type; NULL if it is absent. Marks it as used. */
const Parameter *find_parameter(Statement *statement, const char *name);
/* One of that type whose values come in whole groups of `group`; NULL if it is absent or faulty. */
const Parameter *get_list(Statement *statement, const char *name, ParameterType type, size_t group);
/* A float or an integer. */
f32 get_number(Statement *statement, const char *name, f32 fallback);
bool get_bool(Statement *statement, const char *name, bool fallback);
vec3 get_vector(Statement *statement, const char *name, vec3 fallback);
const char *get_string(Statement *statement, const char *name, const char *fallback);

#endif
