#include "cli/options/options.h"

#include "bench/harness.h"
#include "cli/options/terminal.h"
#include "mcp/server.h"
#include "original/flags.h"
#include "original/names.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

/* In the order of DeviceKind and Tracer. */
static const Choice device_choices[] = {{.name = "auto"}, {.name = "cpu"}, {.name = "vulkan"}, {}};
static const Choice tracer_choices[] = {{.name = "auto"},   {.name = "bvh"},   {.name = "pipeline"},
                                        {.name = "embree"}, {.name = "query"}, {}};

const CommandInfo command_table[COMMAND_COUNT] = {
#define X(CONSTANT, name, ...) {#name, __VA_ARGS__},
    COMMANDS(X)
#undef X
};

#define PARSE_LIST(kind, n, mark, from, to) .type = kind, .count = n, .separator = mark, .low = from, .high = to
#define PARSE_FLAG() .type = VALUE_FLAG
#define PARSE_TEXT() .type = VALUE_TEXT
#define PARSE_TEXTS() .type = VALUE_TEXTS
#define PARSE_SEED() .type = VALUE_SEED
#define PARSE_INTEGER(low, high) PARSE_LIST(VALUE_INTEGERS, 1, 0, low, high)
#define PARSE_PAIR(separator, low, high) PARSE_LIST(VALUE_INTEGERS, 2, separator, low, high)
#define PARSE_RECTANGLE() PARSE_LIST(VALUE_INTEGERS, 4, ',', 0, IMAGE_SIZE_LIMIT)
#define PARSE_NUMBER(low, high) PARSE_LIST(VALUE_NUMBERS, 1, 0, low, high)
#define PARSE_POINT() PARSE_LIST(VALUE_NUMBERS, 3, ',', -UNBOUNDED, UNBOUNDED)
#define PARSE_CHOICE(list) .type = VALUE_CHOICE, .choices = list

const OptionInfo option_table[] = {
#define X(member, name, kind, value_name, commands, help)                                                              \
    {name, value_name, help, (u32)(commands), offsetof(Options, member), offsetof(Options, given.member), PARSE_##kind},
    OPTIONS(X)
#undef X
        {},
};

Command command_find(const char *name) {
    Command command = 0;
    while (command < COMMAND_COUNT && strcmp(command_table[command].name, name) != 0) command++;
    return command;
}

/* Digits alone: strtoull would also take a sign or a space. */
static bool parse_whole(const char *text, char **end, uint64_t *value) {
    errno = 0;
    *value = strtoull(text, end, 10);
    return isdigit((unsigned char)*text) && errno == 0;
}

static bool parse_list(const OptionInfo *option, const char *text, void *place, Error *error) {
    const char *next = text;
    bool whole = option->type == VALUE_INTEGERS;
    for (u32 i = 0; i < option->count; i++) {
        char *end;
        uint64_t integer;
        double value = !whole ? strtod(next, &end) : parse_whole(next, &end, &integer) ? (double)integer : NAN;
        if (end == next || tolower((unsigned char)*end) != (i + 1 < option->count ? option->separator : '\0') ||
            !(value >= option->low && value <= option->high))
            return FAIL(error, ERROR_ARGUMENT, "--%s takes %s, %s %snumber%s from %.10g to %.10g, not \"%s\".",
                        option->name, option->value_name, option->count > 1 ? "with" : "a", whole ? "whole " : "",
                        option->count > 1 ? "s" : "", option->low, option->high, text);
        if (whole)
            ((u32 *)place)[i] = (u32)value;
        else
            ((double *)place)[i] = value;
        next = end + 1;
    }
    return true;
}

static bool parse_choice(const OptionInfo *option, const char *text, u32 *choice, Error *error) {
    char *end;
    uint64_t id;
    bool by_id = parse_whole(text, &end, &id) && !*end && id < choice_count(option->choices);
    *choice = by_id ? (u32)id : choice_find(option->choices, text);
    if (*choice != NONE) return true;
    const Choice *begun = NULL;
    u32 begun_count = 0;
    for (const Choice *known = option->choices; known->name; known++)
        if (strncasecmp(known->name, text, strlen(text)) == 0) begun = known, begun_count++;
    if (begun_count == 1)
        return FAIL(error, ERROR_ARGUMENT, "--%s does not take \"%.64s\". Did you mean %s?", option->name, text,
                    begun->name);
    error_set(error, ERROR_ARGUMENT, "--%s does not take \"%.64s\". It takes", option->name, text);
    for (const Choice *known = option->choices; known->name; known++) {
        size_t length = strlen(error->message);
        bool fits = length + 64 < sizeof error->message;
        snprintf(error->message + length, sizeof error->message - length, " %s%s", fits ? known->name : "more",
                 fits && known[1].name ? "," : ".");
        if (!fits) break;
    }
    return false;
}

static bool parse_value(const OptionInfo *option, const char *text, Options *options, Error *error) {
    void *place = (char *)options + option->offset;
    bool *given = (bool *)((char *)options + option->given_offset);
    if (*given && option->type != VALUE_TEXTS) return FAIL(error, ERROR_ARGUMENT, "--%s is given twice.", option->name);
    *given = true;
    char *end;
    switch (option->type) {
    case VALUE_FLAG: *(bool *)place = true; return true;
    case VALUE_TEXT: *(const char **)place = text; return true;
    case VALUE_TEXTS: return ARRAY_PUSH((Texts *)place, error, text);
    case VALUE_CHOICE: return parse_choice(option, text, place, error);
    case VALUE_SEED:
        return (parse_whole(text, &end, place) && !*end) ||
               FAIL(error, ERROR_ARGUMENT, "--%s takes a whole number of at most 64 bits, not \"%s\".", option->name,
                    text);
    default: return parse_list(option, text, place, error);
    }
}

static const OptionInfo *find_option(const char *word, size_t length) {
    if (length == 2 && (word[1] == 'o' || word[1] == 'h')) {
        word = word[1] == 'o' ? "--output" : "--help";
        length = strlen(word);
    }
    for (const OptionInfo *option = option_table; word[1] == '-' && option->name; option++)
        if (strlen(option->name) == length - 2 && strncmp(option->name, word + 2, length - 2) == 0) return option;
    return NULL;
}

/* Reads "--name", "--name VALUE" or "--name=VALUE" at `**next`, and leaves `*next` at its last word. */
static bool parse_option(char ***next, char **end, Options *options, Error *error) {
    const char *word = **next, *command = command_table[options->command].name;
    size_t length = strcspn(word, "=");
    const OptionInfo *option = find_option(word, length);
    if (!option || !(option->commands & 1u << options->command))
        return FAIL(error, ERROR_ARGUMENT, "%s has no option %.*s; see lookdev help %s.", command, (int)length, word,
                    command);
    const char *value = word[length] ? word + length + 1 : NULL;
    if (option->type == VALUE_FLAG) {
        if (value) return FAIL(error, ERROR_ARGUMENT, "--%s takes no value.", option->name);
        return parse_value(option, "", options, error);
    }
    if (!value && *next + 1 < end && strncmp((*next)[1], "--", 2) != 0) value = *++*next;
    if (!value || !*value)
        return FAIL(error, ERROR_ARGUMENT, "--%s needs a value: %s.", option->name, option->value_name);
    return parse_value(option, value, options, error);
}

/* The first word names the command. D3D12LookDevPT's flags may stand in its place. */
static bool parse_command(char ***next, char **end, const char *implied, Options *options, Error *error) {
    const char *word = *next < end ? **next : "";
    options->command = command_find(word);
    options->version = strcmp(word, "--version") == 0;
    bool asks_help = strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
    if (options->version || (asks_help && !implied)) options->command = COMMAND_HELP;
    bool is_benchmark = implied && command_find(implied) == COMMAND_BENCH;
    options->has_original_benchmark = is_benchmark;
    if (options->command != COMMAND_COUNT)
        ++*next;
    else if (is_benchmark || (implied && (!*word || *word == '-')))
        options->command = command_find(implied);
    else if (*word == '-')
        return FAIL(error, ERROR_ARGUMENT, "Give a command before \"%s\", as in `lookdev view`; see lookdev help.",
                    word);
    else
        return FAIL(error, ERROR_ARGUMENT, "There is no command \"%s\"; see lookdev help.", word);
    return !is_benchmark || options->command == COMMAND_BENCH ||
           FAIL(error, ERROR_ARGUMENT, "%s has no option --benchmark.", word);
}

static bool parse_words(const OriginalFlags *flags, Options *options, Error *error) {
    char **next = flags->rest.at, **end = next ? next + flags->rest.count : NULL;
    if (!parse_command(&next, end, flags->command, options, error) ||
        (flags->input && !ARRAY_PUSH(&options->operands, error, flags->input)))
        return false;
    for (bool only_operands = false; next < end; next++) {
        if (only_operands || **next != '-') {
            if (!ARRAY_PUSH(&options->operands, error, *next)) return false;
        } else if (strcmp(*next, "--") == 0) {
            only_operands = true;
        } else if (!parse_option(&next, end, options, error)) {
            return false;
        }
    }
    if (!flags->serves_mcp) return true;
    if (!options->given.mcp_port) options->mcp_port = ORIGINAL_MCP_PORT;
    options->given.mcp_port = true;
    return (SERVES & 1u << options->command) ||
           FAIL(error, ERROR_ARGUMENT, "%s has no option --mcp-server.", command_table[options->command].name);
}

static bool check_operands(const Options *options, Error *error) {
    const CommandInfo *command = &command_table[options->command];
    size_t count = options->operands.count;
    return (count >= command->fewest_operands && count <= command->most_operands) ||
           FAIL(error, ERROR_ARGUMENT, "Too %s operands. Usage: lookdev %s %s [OPTION...]",
                count < command->fewest_operands ? "few" : "many", command->name, command->operands);
}

bool options_parse(int argc, char **argv, Options *options, Error *error) {
    *options = (Options){.command = COMMAND_HELP};
    if (argc < 2) return true;
    OriginalFlags flags;
    bool ok = original_flags_parse(argv + 1, argv + argc, &flags, error) && parse_words(&flags, options, error);
    ARRAY_FREE(&flags.rest);
    if (!ok || options->help) return ok;
    return check_operands(options, error) &&
           (!options->startup_config || startup_read(options->startup_config, &options->startup, error));
}

void options_free(Options *options) {
    ARRAY_FREE(&options->operands);
    startup_free(&options->startup);
    for (const OptionInfo *option = option_table; option->name; option++)
        if (option->type == VALUE_TEXTS) ARRAY_FREE((Texts *)((char *)options + option->offset));
}

int report_error(const Error *error) {
    fputs("lookdev: ", stderr);
    print_text(stderr, error->message);
    fputc('\n', stderr);
    return error->id == ERROR_ARGUMENT ? EXIT_USAGE : error->id == ERROR_CANCELLED ? EXIT_INTERRUPTED : EXIT_FAILURE;
}
