#include "base/inputs.h"
#include "base/parallel.h"
#include "base/platform/process.h"
#include "cli/commands.h"

#include <stdio.h>

bool open_with_progress(Headless *headless, const Options *options, Error *error) {
    Progress progress = {.label = "Loading"};
    bool ok = headless_open(headless, options,
                            &(Caller){.files = {.progress = progress_show_import, .context = &progress}}, error);
    progress_end(&progress);
    return ok;
}

bool single_output(const Options *options, const char *absent, const char **path, Error *error) {
    *path = options->outputs.count ? options->outputs.at[0] : absent;
    const CommandInfo *command = &command_table[options->command];
    if (!*path)
        return FAIL(error, ERROR_ARGUMENT, "%s needs --output. Usage: lookdev %s %s [OPTION...]", command->name,
                    command->name, command->operands);
    return options->outputs.count <= 1 || FAIL(error, ERROR_ARGUMENT, "%s takes one --output.", command->name);
}

static bool run(Invocation *invocation, Error *error) {
    static bool (*const commands[])(Invocation *, Error *) = {
#define X(CONSTANT, name, ...) run_##name,
        COMMANDS(X)
#undef X
    };
    const Options *options = &invocation->options;
    parallel_set_thread_count(options->threads);
    if (options->command != COMMAND_SERVE) inputs_protect_every_read();
    if (options->version)
        puts("lookdev " LOOKDEV_VERSION);
    else if (options->help)
        print_command_help(options->command);
    else
        return commands[options->command](invocation, error);
    return true;
}

int main(int argc, char **argv) {
    process_survive_file_quota();
    Invocation invocation = {.argv = argv};
    Error error;
    bool ok =
        options_parse(argc, argv, &invocation.options, &error) && run(&invocation, &error) && flush_output(&error);
    options_free(&invocation.options);
    return !ok ? report_error(&error) : invocation.gate_failed ? EXIT_GATE_FAILED : EXIT_SUCCESS;
}
