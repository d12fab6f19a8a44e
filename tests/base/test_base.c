#include "support.h"

#include "base/locate.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

static void references_survive_backslashes_and_letter_case(void **) {
    Error error;
    const char *real = scratch_file("model/Textures/Wood é.PNG", "x");
    char *found = path_locate(scratch_path("model"), "textures\\wood é.png", &error);
    assert_string_equal(found, real);
    free(found);
    found = path_locate(scratch_path("model"), "TEXTURES/WOOD E\u0301.png", &error); /* as macOS spells an accent */
    assert_string_equal(found, real);
    free(found);
}

static void a_cache_reads_each_folder_once(void **) {
    Error error;
    FolderCache cache = {};
    const char *folder = scratch_path("cached"), *early = scratch_file("cached/Early.png", "x");
    char *first = path_locate_cached(&cache, folder, "EARLY.PNG", &error);
    scratch_file("cached/Late.png", "x");
    char *second = path_locate_cached(&cache, folder, "../CACHED/LATE.PNG", &error);
    assert_string_equal(first, early);
    assert_string_equal(path_name(second), "LATE.PNG");
    free(first);
    free(second);
    folder_cache_free(&cache);
}

static void pipes_and_oversized_files_are_refused(void **) {
    Error error;
    Bytes bytes;
    assert_int_equal(mkfifo(scratch_path("pipe"), 0600), 0);
    assert_false(file_read(scratch_path("pipe"), NULL, 100, &bytes, &error));
    assert_error(&error, ERROR_FILE, "not a regular file");
    assert_false(file_read(scratch_file("five", "12345"), NULL, 4, &bytes, &error));
    assert_error(&error, ERROR_LIMIT, "five");
}

static void links_and_dots_do_not_leave_the_roots(void **) {
    Error error;
    scratch_file("root/inside", "x");
    assert_int_equal(symlink(scratch_file("rooted/outside", "x"), scratch_path("root/link")), 0);
    char *root = path_resolve(scratch_path("root"), &error);
    Roots roots = {&root, 1};
    assert_true(roots_check(&roots, scratch_path("root/new/file"), &error));
    assert_false(roots_check(&roots, scratch_path("root/link"), &error));
    assert_false(roots_check(&roots, scratch_path("rooted/outside"), &error));
    assert_false(roots_check(&roots, scratch_path("root/new/../../rooted/file"), &error));
    free(root);
}

static void add_index(void *sum, size_t index) { *(atomic_size_t *)sum += index; }
static void add_indices(void *sum, size_t) { parallel_for(100, add_index, sum); }

static void nested_loops_run_each_index_once(void **) {
    atomic_size_t sum = 0;
    parallel_set_thread_count(4);
    parallel_for(50, add_indices, &sum);
    assert_int_equal(sum, 50 * 4950);
}

static bool fail_from_seven(void *, size_t index, Error *error) {
    return index < 7 || FAIL(error, ERROR_FORMAT, "item %zu.", index);
}

static void the_first_failure_is_reported(void **) {
    Error error;
    assert_false(parallel_try(1000, fail_from_seven, NULL, &error));
    assert_error(&error, ERROR_FORMAT, "item 7.");
}

static void a_failed_push_keeps_the_array(void **) {
    Error error;
    ARRAY(int) numbers = {};
    assert_ok(ARRAY_PUSH(&numbers, &error, 5), &error);
    memory_inject_failure(0);
    assert_false(ARRAY_PUSH(&numbers, &error, 6));
    assert_int_equal(error.id, ERROR_OUT_OF_MEMORY);
    assert_int_equal(numbers.count, 1);
    assert_int_equal(numbers.at[0], 5);
    ARRAY_FREE(&numbers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(references_survive_backslashes_and_letter_case),
        cmocka_unit_test(a_cache_reads_each_folder_once),
        cmocka_unit_test(pipes_and_oversized_files_are_refused),
        cmocka_unit_test(links_and_dots_do_not_leave_the_roots),
        cmocka_unit_test(nested_loops_run_each_index_once),
        cmocka_unit_test(the_first_failure_is_reported),
        cmocka_unit_test(a_failed_push_keeps_the_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
