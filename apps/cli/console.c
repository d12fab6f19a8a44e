#include "cli/console.h"

#include "base/clock.h"
#include "base/json/values.h"
#include "base/platform/process.h"
#include "cli/options/terminal.h"

#include <stdatomic.h>
#include <stdio.h>

/* A progress bar appears after the first time, and is drawn again at most once in the second. */
static const double bar_delay_seconds = 0.3, bar_interval_seconds = 0.1;

/* On one line, however deep it is. */
static void print_inline(json_t *value) {
    const char *key, *separator = "";
    json_t *member;
    json_object_foreach(value, key, member) {
        fputs(separator, stdout);
        print_text(stdout, key);
        putchar(' ');
        print_inline(member);
        separator = ", ";
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? " " : "", stdout);
        print_inline(json_array_get(value, i));
    }
    if (json_is_string(value)) print_text(stdout, json_string_value(value));
    if (json_is_integer(value)) printf("%lld", json_integer_value(value));
    if (json_is_real(value)) printf("%.6g", json_real_value(value));
    if (json_is_boolean(value)) fputs(json_is_true(value) ? "yes" : "no", stdout);
    if (json_is_null(value)) fputs("-", stdout);
}

/* A line for each member, and for each item of a list of texts or objects. */
static void print_lines(json_t *result) {
    const char *key;
    json_t *value;
    json_object_foreach(result, key, value) {
        bool is_list = json_is_array(value) && !json_is_number(json_array_get(value, 0));
        if (is_list && !json_array_size(value)) continue;
        print_text(stdout, key);
        fputs(is_list ? ":" : ": ", stdout);
        for (size_t i = 0; is_list && i < json_array_size(value); i++) {
            fputs("\n  ", stdout);
            print_inline(json_array_get(value, i));
        }
        if (!is_list) print_inline(value);
        putchar('\n');
    }
}

bool print_result(const Options *options, json_t *result, Error *error) {
    char *text = json_checked(result, error) && options->json ? json_print(result, true, error) : NULL;
    bool ok = result && (text || !options->json);
    if (text)
        print_json_text(stdout, text);
    else if (ok)
        print_lines(result);
    free(text);
    json_decref(result);
    return ok && flush_output(error);
}

bool flush_output(Error *error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail_with_errno("write to", "stdout", error);
}

json_t *print_warnings(Warnings *warnings) {
    for (size_t i = 0; i < warnings->count; i++) {
        fputs("lookdev: warning: ", stderr);
        print_text(stderr, warnings->at[i]);
        fputc('\n', stderr);
    }
    if (warnings->dropped) fprintf(stderr, "lookdev: %zu more warnings are not shown.\n", warnings->dropped);
    json_t *list = json_texts(warnings->at, warnings->count);
    warnings_free(warnings);
    return list;
}

static _Atomic double interrupted_at;

/* MPI launchers and `timeout` deliver one Ctrl-C twice, so a repeat within a second is ignored. */
static void on_interrupt(int) {
    if (interrupted_at == 0.0)
        interrupted_at = clock_seconds();
    else if (clock_seconds() - interrupted_at >= 1.0)
        _Exit(EXIT_INTERRUPTED);
}

void catch_interrupts(void) { process_on_interrupt(on_interrupt); }

bool was_interrupted(void) { return interrupted_at != 0.0; }

bool progress_show(void *context, double fraction) {
    enum { BAR_WIDTH = 30 };
    Progress *progress = context;
    double now = clock_seconds();
    if (progress->started_at == 0.0) progress->started_at = now;
    double elapsed = now - progress->started_at;
    if (elapsed > bar_delay_seconds && now - progress->drawn_at > bar_interval_seconds && stderr_is_terminal()) {
        progress->drawn_at = now;
        char bar[BAR_WIDTH + 1] = "";
        for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i + 0.5 < fraction * BAR_WIDTH ? '#' : '-';
        long left = fraction > 1e-6 ? lround(elapsed * fmax(1.0 - fraction, 0.0) / fraction) : 0;
        fprintf(stderr, "\r%s [%s] %3.0f%%  %ld:%02ld:%02ld left\033[K", progress->label, bar,
                100.0 * fmin(fraction, 1.0), left / 3600, left / 60 % 60, left % 60);
    }
    return !was_interrupted();
}

bool progress_show_import(void *progress, float fraction) { return progress_show(progress, fraction); }

void progress_end(Progress *progress) {
    if (progress->drawn_at != 0.0) fputs("\r\033[K", stderr);
    progress->drawn_at = 0.0;
}
