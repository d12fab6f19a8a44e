/* The command line as data, for `lookdev` and `lookdev-viewer`. The options are in table.h. */
#ifndef CLI_OPTIONS_OPTIONS_H
#define CLI_OPTIONS_OPTIONS_H

#include "base/field.h"
#include "base/memory.h"
#include "cli/options/table.h"
#include "original/startup.h"
#include "project/studio.h"
#include "result/render_result.h"

enum { EXIT_USAGE = 2, EXIT_GATE_FAILED = 2, EXIT_INTERRUPTED = 130 };

typedef enum {
#define X(CONSTANT, ...) COMMAND_##CONSTANT,
    COMMANDS(X)
#undef X
        COMMAND_COUNT
} Command;

enum {
#define X(CONSTANT, ...) IN_##CONSTANT = 1 << COMMAND_##CONSTANT,
    COMMANDS(X)
#undef X
};

typedef ARRAY(const char *)Texts;

#define VALUE_OF_FLAG() bool
#define VALUE_OF_TEXT() const char *
#define VALUE_OF_TEXTS() Texts
#define VALUE_OF_INTEGER(low, high) u32
#define VALUE_OF_SEED() uint64_t
#define VALUE_OF_NUMBER(low, high) double
#define VALUE_OF_PAIR(separator, low, high) typeof(u32[2])
#define VALUE_OF_RECTANGLE() typeof(u32[4])
#define VALUE_OF_POINT() typeof(double[3])
#define VALUE_OF_CHOICE(choices) u32 /* an index into the choices */

/* An option that was not given is zero. Texts point into argv. Released with options_free. */
typedef struct {
    Command command;
    Texts operands;
    bool version;
    bool has_original_benchmark; /* it was started with --benchmark */
    Startup startup;             /* from --startup-config */
#define X(member, name, kind, ...) VALUE_OF_##kind member;
    OPTIONS(X)
#undef X
    struct {
#define X(member, ...) bool member;
        OPTIONS(X)
#undef X
    } given;
} Options;

/* `argv[1]` is the command. Wrong usage is ERROR_ARGUMENT. Call options_free after a failure too. */
bool options_parse(int argc, char **argv, Options *options, Error *error);
void options_free(Options *options);
/* The animation that --animation and --at ask for, or NULL. */
static inline const char *options_animation(const Options *options) {
    return options->animation || !options->given.at ? options->animation : "all";
}
/* The scene or project to open, or NULL. */
static inline const char *options_input(const Options *options) {
    return options->operands.count ? options->operands.at[0] : options->startup.input;
}
/* Prints the error on stderr, and gives the exit status for it. */
int report_error(const Error *error);

/* The table as data. */

typedef struct {
    const char *name, *operands;
    size_t fewest_operands, most_operands;
    const char *help;
} CommandInfo;

typedef enum { VALUE_FLAG, VALUE_TEXT, VALUE_TEXTS, VALUE_INTEGERS, VALUE_SEED, VALUE_NUMBERS, VALUE_CHOICE } ValueType;

typedef struct {
    const char *name, *value_name, *help;
    u32 commands; /* a mask of IN_RENDER and the like */
    size_t offset, given_offset;
    ValueType type;
    u32 count; /* of integers or numbers, separated by `separator` */
    char separator;
    double low, high;
    const Choice *choices;
} OptionInfo;

extern const CommandInfo command_table[COMMAND_COUNT];
extern const OptionInfo option_table[]; /* ends with a NULL name */

/* Gives COMMAND_COUNT if there is none. */
Command command_find(const char *name);

#endif
