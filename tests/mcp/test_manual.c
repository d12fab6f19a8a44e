/* Makes docs/settings.md and docs/actions.md from the tables, and checks that those pages are current.
 * With LOOKDEV_WRITE_DOCS=1 it writes them. */
#include "support.h"

#include "mcp/internal.h"
#include "project/materials.h"

#include <stdio.h>
#include <string.h>

static void print_default(FILE *page, const Field *field) {
    if (field->type == FIELD_CHOICE) fputs(field->choices[u32(field->initial[0])].name, page);
    if (field->type == FIELD_BOOLEAN) fputs(field->initial[0] != 0 ? "true" : "false", page);
    if (field->type == FIELD_TEXT) fputs("empty", page);
    bool is_numeric = field->type == FIELD_INTEGER || field->type == FIELD_NUMBER || field->type == FIELD_COLOR;
    for (u32 i = 0; is_numeric && i < field->count; i++)
        fprintf(page, "%s%g", i ? ", " : "", (double)field->initial[i]);
}

static void print_allowed(FILE *page, const Field *field) {
    char allowed[256];
    field_describe(field, allowed, sizeof allowed);
    fputs(field->choices == debug_view_choices ? "a [debug view](settings.md#debug-views)"
          : field->choices == slot_choices     ? "a [slot](#texture-slots)"
                                               : allowed,
          page);
}

static void print_settings(FILE *page, const Field *fields, const char *prefix) {
    static const char *const domains[] = {"surface", "reservoirs", "denoiser", "still"};
    fputs("| key | default | allowed | meaning | restarts |\n|---|---|---|---|---|\n", page);
    for (const Field *field = fields; field->key; field++) {
        if (field->type == FIELD_GROUP) continue;
        fprintf(page, "| `%s%s` | ", prefix, field->key);
        print_default(page, field);
        fputs(" | ", page);
        print_allowed(page, field);
        fprintf(page, " | %s |", field->help);
        for (u32 i = 0; i < COUNT_OF(domains); i++)
            if (field->domains >> i & 1) fprintf(page, " %s%s", domains[i], field->domains >> i > 1 ? "," : "");
        fputs(" |\n", page);
    }
    for (const Field *field = fields; field->key; field++) {
        if (field->type != FIELD_GROUP) continue;
        char inner[64];
        snprintf(inner, sizeof inner, "%s%s.", prefix, field->key);
        fprintf(page, "\n## %s%s\n\n%s\n\n", prefix, field->key, field->help);
        print_settings(page, field->members, inner);
    }
}

static void print_choices(FILE *page, const char *title, const Choice *choices) {
    fprintf(page, "\n## %s\n\n| index | key | label |\n|--:|---|---|\n", title);
    for (u32 i = 0; choices[i].name; i++) fprintf(page, "| %u | `%s` | %s |\n", i, choices[i].name, choices[i].label);
}

static void print_settings_page(FILE *page) {
    fputs(
        "# Settings\n\n"
        "Each has the same key in a [project](projects.md), in `--set KEY=VALUE`, in the `set_settings` "
        "[action](actions.md) and in\n"
        "the viewer's tooltips. A choice may also be given by its label, in any letter case. \"Restarts\" names the "
        "history\n"
        "that a change drops. Where a lower bound would pass its upper bound, the one that did not change follows.\n\n"
        "This page is made from `src/render/settings_table.h`, by running `test_mcp_manual` with "
        "`LOOKDEV_WRITE_DOCS=1`.\n\n",
        page);
    print_settings(page, settings_fields, "");
    print_choices(page, "Debug views", debug_view_choices);
}

static const char *group_of(const Field *fields) {
    for (const Field *group = settings_fields; group->key; group++)
        if (fields && group->members == fields) return group->key;
    return NULL;
}

static void print_params(FILE *page, const Field *fields, const char *prefix) {
    const char *group = group_of(fields);
    if (fields == settings_fields) {
        fputs("- any of the [settings](settings.md)\n", page);
    } else if (group) {
        fprintf(page, "- the keys of [%s](settings.md#", group);
        for (const char *letter = group; *letter; letter++) fputc(*letter | 32, page);
        fputs(")\n", page);
    }
    for (const Field *field = fields; field && fields != settings_fields && !group && field->key; field++) {
        if (field->unlisted) continue;
        char inner[64];
        snprintf(inner, sizeof inner, "%s%s%s", prefix, field->key,
                 !*field->key                ? ""
                 : field->type == FIELD_LIST ? "[]."
                                             : ".");
        if (*field->key) {
            fprintf(page, "- `%s%s` (", prefix, field->key);
            print_allowed(page, field);
            fprintf(page, "%s): %s\n", field->required ? "; required" : "", field->help);
        }
        if (field->members && field->members != texture_path_fields)
            print_params(page, field->type == FIELD_LIST ? field->members->members : field->members, inner);
    }
}

static void print_actions_page(FILE *page) {
    fputs(
        "# Actions\n\n"
        "The viewer, the [C API](c-api.md) and [MCP clients](mcp.md) all work through these. Each is an MCP tool, and "
        "a method in\n"
        "[Python](python.md). An **edit** can be validated, batched and undone. A **query** changes nothing in the "
        "project. "
        "A key that\n"
        "is left out keeps its value; an unknown key, or a value out of range, is an error.\n\n"
        "This page is made from the tables, by running `test_mcp_manual` with `LOOKDEV_WRITE_DOCS=1`.\n",
        page);
    const Action *tool;
    for (size_t i = 0; (tool = tool_at(i)); i++) {
        fprintf(page, "\n## %s\n\n%s%s. %s\n%s", tool->name,
                tool->edit        ? "Edit"
                : tool->read_only ? "Query"
                                  : "Command",
                action_find(tool->name, &(Error){}) ? "" : ", in MCP only", tool->help, tool->params ? "\n" : "");
        print_params(page, tool->params, "");
    }
    print_choices(page, "Texture slots", slot_choices);
}

static void check_page(const char *path, void (*print)(FILE *page)) {
    char *text = NULL;
    size_t size = 0;
    FILE *page = open_memstream(&text, &size);
    if (!page) abort();
    print(page);
    fclose(page);
    Error error;
    Bytes held = {};
    assert_ok((!getenv("LOOKDEV_WRITE_DOCS") || file_write(path, text, size, &error)) &&
                  file_read(path, NULL, 1 << 20, &held, &error),
              &error);
    bool current = strcmp((const char *)held.at, text) == 0;
    free(held.at);
    free(text);
    if (!current) fail_msg("%s is out of date: run this test with LOOKDEV_WRITE_DOCS=1", path);
}

static void the_settings_page_is_current(void **) { check_page(DOCS_FOLDER "/settings.md", print_settings_page); }
static void the_actions_page_is_current(void **) { check_page(DOCS_FOLDER "/actions.md", print_actions_page); }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_settings_page_is_current),
                                       cmocka_unit_test(the_actions_page_is_current)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
