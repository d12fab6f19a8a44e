/* Help, the man page, bash completion and the manual's reference, all from the table of options. */
#include "cli/commands.h"

#include <stdio.h>
#include <string.h>

enum { COLUMN = 28, LINE_WIDTH = 100, LONGEST_CHOICE_LIST = 8 };

static const char summary[] = "an interactive look-development path tracer, for any GPU or none";
static const char about_input[] =
    "INPUT is a glTF, GLB, USD, pbrt, FBX, OBJ, PLY or STL scene, or a *.lookdevpt.json project; "
    "with none, the built-in preview scene.";
static const char about_status[] =
    "0: done. 1: bad input or a failure. 2: wrong usage, or an enforced gate failed. 130: interrupted.";

#define FOR_EACH_OPTION(option, mask)                                                                                  \
    for (const OptionInfo *option = option_table; option->name; option++)                                              \
        if (option->commands & (mask))

typedef struct {
    char usage[64], help[512];
} OptionText;

static OptionText describe(const OptionInfo *option) {
    OptionText text;
    snprintf(text.usage, sizeof text.usage, "%s--%s%s%s", strcmp(option->name, "output") == 0 ? "-o, " : "",
             option->name, *option->value_name ? " " : "", option->value_name);
    text.help[0] = '\0';
    u32 count = option->choices ? choice_count(option->choices) : 0;
    size_t length = 0;
    for (u32 i = 0; i < count && i < LONGEST_CHOICE_LIST; i++)
        length += (size_t)snprintf(text.help + length, sizeof text.help - length, "%s%s", option->choices[i].name,
                                   i + 1 < count ? ", " : ". ");
    snprintf(text.help + length, sizeof text.help - length, "%s%s", count > LONGEST_CHOICE_LIST ? "and more. " : "",
             option->help);
    return text;
}

static void print_entry(const char *term, const char *help) {
    int column = printf("  %-*s", COLUMN - 3, term);
    for (const char *word = help; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column + 1 + length > LINE_WIDTH) column = printf("\n%*s", COLUMN - 1, "") - 1;
        column += printf(" %.*s", length, word);
        word += length;
    }
    putchar('\n');
}

void print_command_help(Command command) {
    const CommandInfo *info = &command_table[command];
    printf("Usage: lookdev %s %s [OPTION...]\n%s\n\n", info->name, info->operands, info->help);
    FOR_EACH_OPTION(option, 1u << command) {
        OptionText text = describe(option);
        print_entry(text.usage, text.help);
    }
}

static void print_overview(void) {
    printf("Lookdev " LOOKDEV_VERSION ": %s.\n\nUsage: lookdev COMMAND [OPERAND...] [OPTION...]\n\n", summary);
    for (Command command = 0; command < COMMAND_COUNT; command++)
        print_entry(command_table[command].name, command_table[command].help);
    printf("\n%s\n`lookdev help COMMAND` lists a command's options.\n", about_input);
}

/* Prints a line with a backslash before each letter that the page's language would act on. */
static void print_escaped(const char *text, const char *letters, const char *end) {
    for (; *text; text++) printf(strchr(letters, *text) ? "\\%c" : "%c", *text);
    fputs(end, stdout);
}

static void print_takers(const OptionInfo *option) {
    const char *separator = "";
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        if (!(option->commands & 1u << command)) continue;
        printf("%s%s", separator, command_table[command].name);
        separator = ", ";
    }
}

static void print_man_page(void) {
    printf(".TH LOOKDEV 1 \"\" \"Lookdev " LOOKDEV_VERSION "\"\n.SH NAME\nlookdev \\- %s\n.SH SYNOPSIS\n.B lookdev\n"
           ".I COMMAND\n[OPERAND...] [OPTION...]\n.br\n.B lookdev \\-\\-version\n.SH DESCRIPTION\n%s\n.SH COMMANDS\n",
           summary, about_input);
    for (const CommandInfo *command = command_table; command < command_table + COMMAND_COUNT; command++) {
        printf(".TP\n\\fB%s\\fR ", command->name);
        print_escaped(command->operands, "-", "\n");
        print_escaped(command->help, "-", "\n");
    }
    puts(".SH OPTIONS");
    FOR_EACH_OPTION(option, ~0u) {
        OptionText text = describe(option);
        fputs(".TP\n\\fB", stdout);
        print_escaped(text.usage, "-", "\\fR\n");
        print_escaped(text.help, "-", "\nFor: ");
        print_takers(option);
        puts(".");
    }
    printf(".SH EXIT STATUS\n%s\n", about_status);
}

static void print_markdown(void) {
    printf("# Commands\n\n<!-- Made by `lookdev help markdown`, from apps/cli/options/table.h. -->\n\n"
           "In a checkout, `./run ARGS` builds what changed and runs `lookdev ARGS`.\n%s\n\n| command | does "
           "|\n|---|---|\n",
           about_input);
    for (const CommandInfo *command = command_table; command < command_table + COMMAND_COUNT; command++) {
        printf("| `%s%s", command->name, *command->operands ? " " : "");
        print_escaped(command->operands, "|", "` | ");
        print_escaped(command->help, "|", " |\n");
    }
    printf("\n## Exit status\n\n%s\n\n## Options\n\nA value follows its option after a space or an equals sign.\n\n"
           "| option | for | meaning |\n|---|---|---|\n",
           about_status);
    FOR_EACH_OPTION(option, ~0u) {
        OptionText text = describe(option);
        fputs("| `", stdout);
        print_escaped(text.usage, "|", "` | ");
        print_takers(option);
        fputs(" | ", stdout);
        print_escaped(text.help, "|", " |\n");
    }
}

static void print_completion(void) {
    fputs("_lookdev() {\n    local current=${COMP_WORDS[COMP_CWORD]} words=\n    case "
          "$COMP_CWORD:${COMP_WORDS[COMP_CWORD - 1]} in\n"
          "    1:* | 2:help) words='",
          stdout);
    for (Command command = 0; command < COMMAND_COUNT; command++) printf("%s ", command_table[command].name);
    puts("' ;;");
    FOR_EACH_OPTION(option, ~0u) {
        if (!option->choices) continue;
        printf("    *:--%s) words='", option->name);
        for (const Choice *choice = option->choices; choice->name; choice++) printf("%s ", choice->name);
        puts("' ;;");
    }
    puts("    esac\n    case $COMP_CWORD:${COMP_WORDS[1]}:$current in");
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        printf("    *:%s:-*) words='", command_table[command].name);
        FOR_EACH_OPTION(option, 1u << command) printf("--%s ", option->name);
        puts("' ;;");
    }
    puts("    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\ncomplete -o default -F "
         "_lookdev lookdev");
}

bool run_help(Invocation *invocation, Error *error) {
    static const struct {
        const char *topic;
        void (*print)(void);
    } pages[] = {
        {"", print_overview}, {"man", print_man_page}, {"markdown", print_markdown}, {"bash", print_completion}};
    const Texts *operands = &invocation->options.operands;
    const char *topic = operands->count ? operands->at[0] : "";
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        if (strcmp(topic, pages[i].topic) != 0) continue;
        pages[i].print();
        return true;
    }
    Command command = command_find(topic);
    if (command == COMMAND_COUNT)
        return FAIL(error, ERROR_ARGUMENT, "There is no command \"%s\"; see lookdev help.", topic);
    print_command_help(command);
    return true;
}
