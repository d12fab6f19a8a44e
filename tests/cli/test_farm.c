/* Parts, ranks, checkpoints and interruptions: however the work is cut up, it adds up to the single render. */
#include "program.h"

/* Starts a render that would take days, waits for its first checkpoint, and sends it a signal. */
#define SIGNALLED(signal, output)                                                                                      \
    RENDER "--spp 1000000 --checkpoint-every 0.01 -o " output " & while [ ! -e " output                                \
           ".checkpoint.exr ] && kill -0 $!; "                                                                         \
           "do sleep 0.01; done; kill -" signal " $!; wait $!"

static void assert_same_to_rounding(const char *name, const char *reference) {
    Comparison comparison = compare_files(name, reference);
    assert_near(comparison.rmse, 0, 1e-5);
    assert_near(comparison.mean_ratio, 1, 1e-5);
}

static int render_parts(void **) {
    expect(0, RENDER "--spp 8 -o whole.exr -o whole.png && for i in 0 1 2; do " RENDER
                     "--spp 8 --part $i/3 -o p$i.exr || exit; done");
    return 0;
}

static void merged_parts_equal_the_single_render(void **) {
    expect(0, "lookdev merge p2.exr p0.exr p1.exr -o merged.exr -o merged.png --json");
    assert_true(printed_number("spp") == 8);
    assert_same_to_rounding("merged.exr", "whole.exr");
    assert_near(compare_files("merged.png", "whole.png").max_error, 0, 1.01 / 255);
    assert_true(compare_files("p0.exr", "whole.exr").rmse > 1e-3);
}

static void merge_names_what_is_wrong(void **) {
    expect_message(1, "1 of the 3 parts is missing: 1/3", "lookdev merge p0.exr p2.exr -o no.exr");
    expect_message(1, "copy.exr repeats part 0/3, which p0.exr",
                   "cp p0.exr copy.exr; lookdev merge p0.exr p1.exr p2.exr copy.exr -o no.exr");
    expect_message(1, "cut.exr: The EXR data is damaged or cut short",
                   "head -c -100 p1.exr > cut.exr; lookdev merge p0.exr cut.exr p2.exr -o no.exr");
    expect_message(1, "whole.exr is not a part", "lookdev merge whole.exr -o no.exr");
    static const char *const others[][2] = {
        {"--spp 8 --seed 1", "differ in --seed"},
        {"--spp 9", "differ in --spp"},
        {"--spp 8 --fov 30", "differ in camera.fovDegrees"},
        {"--spp 8 --environment 1,1,1", "other.exr and p0.exr are parts of different renders"},
    };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        expect_message(1, others[i][1],
                       RENDER "%s --part 1/3 -o other.exr; lookdev merge p0.exr other.exr p2.exr -o no.exr",
                       others[i][0]);
    expect_message(1, "differ in the scene's files",
                   "sed 's/0.4}/0.5}/' scene.gltf > edited.gltf; lookdev render edited.gltf --device cpu --size 24x16 "
                   "--spp 8 --part 1/3 -o other.exr; "
                   "lookdev merge p0.exr other.exr p2.exr -o no.exr");
    expect(130, SIGNALLED("TERM", "short.exr"));
    expect_message(1, "is cut short: part 0/1", "lookdev merge short.exr.checkpoint.exr -o no.exr");
    assert_false(file_exists("no.exr"));
}

static void ranks_share_the_samples_and_join_them(void **) {
    expect(0, "mpirun -n 2 " RENDER "--spp 8 -o mpi/ranks.exr && [ \"$(ls mpi)\" = ranks.exr ]");
    assert_same_to_rounding("mpi/ranks.exr", "whole.exr");
    expect(0, "SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 " RENDER "--spp 8 -o slurm.exr --json");
    assert_true(printed_number("spp") == 4 && !file_exists("slurm.exr"));
    expect(0, "SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0 " RENDER "--spp 8 -o slurm.exr");
    assert_same_to_rounding("slurm.exr", "whole.exr");
}

/* How far the first run got is not known, so a run of a moment finds that out before the real one goes a little
 * further. */
static void a_killed_render_resumes(void **) {
    expect(137, SIGNALLED("KILL", "killed.exr"));
    assert_false(file_exists("killed.exr"));
    expect(0, "cp killed.exr.checkpoint.exr probe.exr.checkpoint.exr; " RENDER "--time 0.001 -o probe.exr --json");
    int saved = (int)printed_number("resumedSpp");
    assert_true(saved > 0);
    expect(0, RENDER "--spp %d -o killed.exr --json", saved + 5);
    assert_true(printed_number("resumedSpp") == saved && !file_exists("killed.exr.checkpoint.exr"));
    expect(0, RENDER "--spp %d -o straight.exr", saved + 5);
    assert_same_to_rounding("killed.exr", "straight.exr");
}

static void an_adaptive_render_resumes(void **) {
    expect(137, RENDER
           "--noise 1e-6 --checkpoint-every 0.5 -o adaptive.exr & "
           "while [ ! -e adaptive.exr.checkpoint.exr ] && kill -0 $!; do sleep 0.01; done; kill -KILL $!; wait $!");
    expect(0, RENDER "--noise 0.02 -o adaptive.exr --json");
    assert_true(printed_number("resumedSpp") > 0 && printed_number("noise") <= 0.02);
    assert_near(compare_files("adaptive.exr", "whole.exr").mean_ratio, 1, 0.05);
}

static void an_interrupted_render_writes_its_picture(void **) {
    expect_message(130, "Interrupted", SIGNALLED("INT", "early.exr"));
    assert_near(compare_files("early.exr", "whole.exr").mean_ratio, 1, 0.1);
    expect_message(0, "starts afresh: early.exr.checkpoint.exr is from another one, and differs in --seed",
                   RENDER "--spp 1 --seed 9 -o early.exr");
    expect(0, RENDER "--time 0.001 -o early.exr --json"); /* the other render has not cost it its checkpoint */
    assert_true(printed_number("resumedSpp") > 0);
}

/* A limit of one block on the size of files stands in for the full disk. */
static void a_full_disk_spoils_no_earlier_file(void **) {
    expect_message(1, "Cannot write full/kept.exr",
                   "mkdir full; cp whole.exr full/kept.exr; ulimit -f 1; " RENDER "--spp 1 -o full/kept.exr");
    expect(0, "cmp full/kept.exr whole.exr && [ \"$(ls -A full)\" = kept.exr ]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merged_parts_equal_the_single_render),
        cmocka_unit_test(merge_names_what_is_wrong),
        cmocka_unit_test(ranks_share_the_samples_and_join_them),
        cmocka_unit_test(a_killed_render_resumes),
        cmocka_unit_test(an_adaptive_render_resumes),
        cmocka_unit_test(an_interrupted_render_writes_its_picture),
        cmocka_unit_test(a_full_disk_spoils_no_earlier_file),
    };
    return cmocka_run_group_tests(tests, render_parts, NULL);
}
