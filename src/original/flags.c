#include "original/flags.h"

#include <string.h>

typedef enum {
    FLAG_BENCHMARK,
    FLAG_MCP_SERVER,
    FLAG_MCP_PAIR,
    /* These take a value. */
    FLAG_PROJECT,
    FLAG_SCENE,
    FLAG_MCP_AUTH,
    /* These are Lookdev's options too, and stay among the words. */
    FLAG_ENVIRONMENT,
    FLAG_STARTUP_CONFIG,
    FLAG_MCP_PORT,
    FLAG_COUNT
} Flag;

static const char *const names[FLAG_COUNT] = {"--benchmark",   "--mcp-server",     "--mcp-pair",
                                              "--project",     "--scene",          "--mcp-auth",
                                              "--environment", "--startup-config", "--mcp-port"};

/* The word is "--name" or "--name=VALUE". Gives FLAG_COUNT if it is none of them. */
static Flag find_flag(const char *word) {
    size_t length = strcspn(word, "=");
    Flag flag = 0;
    while (flag < FLAG_COUNT && (strlen(names[flag]) != length || strncmp(names[flag], word, length) != 0)) flag++;
    return flag;
}

static bool apply_flag(Flag flag, const char *value, OriginalFlags *flags, Error *error) {
    switch (flag) {
    case FLAG_BENCHMARK: flags->command = "bench"; return true;
    case FLAG_MCP_SERVER: flags->serves_mcp = true; return true;
    case FLAG_MCP_PAIR:
        return FAIL(error, ERROR_ARGUMENT,
                    "--mcp-pair is not supported. Give the client the token from --mcp-token or LOOKDEV_MCP_TOKEN.");
    case FLAG_MCP_AUTH:
        return strcmp(value, "bearer_token") == 0 ||
               FAIL(error, ERROR_ARGUMENT,
                    "--mcp-auth takes only bearer_token, not \"%.64s\": with no token, any user or program on this "
                    "machine could read and write your files through the server. Give a token with --mcp-token or "
                    "LOOKDEV_MCP_TOKEN, or use `lookdev serve` on stdio, which needs none.",
                    value);
    default:
        if (flags->input)
            return FAIL(error, ERROR_ARGUMENT, "Give one --project or one --scene: a project names its own scene.");
        flags->input = value;
        return true;
    }
}

bool original_flags_parse(char **first, char **end, OriginalFlags *flags, Error *error) {
    *flags = (OriginalFlags){};
    bool only_operands = false;
    for (char **next = first; next < end; next++) {
        only_operands |= strcmp(*next, "--") == 0;
        Flag flag = only_operands ? FLAG_COUNT : find_flag(*next);
        if (flag != FLAG_COUNT && !flags->command) flags->command = "view";
        if (flag >= FLAG_ENVIRONMENT) {
            if (!ARRAY_PUSH(&flags->rest, error, *next)) return false;
            continue;
        }
        const char *equals = strchr(*next, '='), *value = equals ? equals + 1 : "";
        bool takes_value = flag >= FLAG_PROJECT;
        if (takes_value && !equals && next + 1 < end && strncmp(next[1], "--", 2) != 0) value = *++next;
        if (takes_value ? !*value : equals != NULL)
            return FAIL(error, ERROR_ARGUMENT, takes_value ? "%s needs a value." : "%s takes no value.", names[flag]);
        if (!apply_flag(flag, value, flags, error)) return false;
    }
    return true;
}
