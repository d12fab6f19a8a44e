/* No command destroys what it reads or what it did not write, and none takes stale work for finished. */
#include "program.h"

#include "base/memory.h"

#define TWO "lookdev render two.lookdevpt.json --device cpu --size 16x16 "
#define TURN RENDER "--spp 1 --turntable 2 --json "

static int copy_samples(void **) {
    expect(0, "cp '%s'/* . && " RENDER "--spp 1 -o sky.exr -o one.png", data_path("overwrite"));
    return 0;
}

static void no_output_replaces_an_input(void **) {
    static const char *const cases[][2] = {
        {"a.png", TWO "-o a.png"},
        {"b.png", TWO "-o fine.png -o link.png"},
        {"b.png", TWO "--overwrite -o folder/../b.png"},
        {"sky.exr", RENDER "--environment sky.exr -o sky.exr"},
        {"sky.exr", RENDER "--environment sky.exr --part 0/2 -o sky.exr"},
        {"s1.exr", RENDER "--environment s1.exr --turntable 2 --overwrite -o s#.exr"},
        {"c.png.checkpoint.exr", RENDER "--environment c.png.checkpoint.exr --overwrite -o c.png"},
        {"one.png", "lookdev compare a.png one.png --heatmap one.png"},
        {"p1.exr", "lookdev merge p0.exr p1.exr -o p1.exr"},
        {"run/summary.json", "lookdev analyze run -o run/summary.json"},
        {"run/final_ldr.png",
         "lookdev bench --device cpu --size 8x8 --warmup 0 --frames 1 --output run --environment run/final_ldr.png"},
    };
    expect(0, "mkdir folder; ln -s b.png link.png; cp sky.exr s1.exr; cp sky.exr c.png.checkpoint.exr; "
              "for i in 0 1; do " RENDER "--spp 2 --part $i/2 -o p$i.exr; done; "
              "lookdev bench --device cpu --size 8x8 --warmup 0 --frames 2 --capture-every 1 --output run");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_message(1, "so it is not replaced", "cp %s kept && %s", cases[i][0], cases[i][1]);
        expect(0, "cmp %s kept", cases[i][0]);
    }
    assert_false(file_exists("fine.png") || file_exists("s0.exr"));
}

/* Each of these renders would take days. */
static void an_output_that_cannot_be_written_is_refused_at_once(void **) {
    expect_message(1, "not a regular file", "mkdir d.png; " RENDER "--spp 1000000 -o d.png");
    expect_message(1, "it is a file", RENDER "--spp 1000000 -o a.png/x.png");
    expect(1, "ulimit -f 0; " RENDER "--spp 1000000 -o full.png 2>/dev/null");
    expect_message(1, "too long", RENDER "--spp 1000000 -o %0300d.png", 0);
}

static void textures_that_trade_contents_are_noticed(void **) {
    expect_message(1, "differ in the scene's files",
                   TWO "--spp 2 --part 0/2 -o t0.exr; mv a.png x; mv b.png a.png; mv x b.png; " TWO
                       "--spp 2 --part 1/2 -o t1.exr; lookdev merge t0.exr t1.exr -o t.exr");
    expect(0, "mkdir moved; cp two.* a.png b.png moved; (cd moved; " TWO "--spp 2 --part 0/2 -o ../t0.exr); "
              "lookdev merge t0.exr t1.exr -o t.exr");
}

static void expect_frames(int written, const char *command) {
    expect(0, "%s", command);
    assert_int_equal(printed_number("written"), written);
    assert_int_equal(printed_number("skipped"), 2 - written);
}

static void stale_frames_are_rendered_again(void **) {
    expect_frames(2, TURN "-o f#.png -o f#.jpg -o f#.exr -o f#.hdr -o f#.pfm");
    expect_frames(0, TURN "-o f#.png -o f#.jpg -o f#.exr -o f#.hdr -o f#.pfm");
    assert_near(compare_files("f0.pfm", "f0.exr").max_error, 0, 0);
    expect_frames(0, TURN "--set view.exposure=1 -o f#.exr -o f#.hdr -o f#.pfm");
    expect_frames(2, TURN "--set view.exposure=1 -o f#.png");
    expect_frames(1, ": > f1.pfm; " TURN "-o f#.pfm");
    expect_frames(1, "truncate -s -50 f0.pfm; " TURN "-o f#.pfm");
    expect_frames(1, "cp f0.hdr f1.hdr; " TURN "-o f#.hdr");
    expect_frames(1, RENDER "--spp 1 -o f1.jpg >/dev/null; " TURN "-o f#.jpg");
    expect_frames(2, "lookdev render scene.gltf --device cpu --size 8x8 --spp 1 --turntable 2 --json -o f#.exr");
    expect_frames(2, "lookdev render two.gltf --device cpu --size 8x8 --spp 1 --turntable 2 --json -o f#.exr");
    expect_frames(2, "lookdev render two.gltf --device cpu --size 8x8 --spp 2 --turntable 2 --json -o f#.exr");
}

static void a_sequence_spares_a_file_that_it_did_not_write(void **) {
    expect_message(1, "g1.png does not have the mark", "cp a.png g1.png; " TURN "-o g#.png");
    expect(0, "cmp a.png g1.png && [ ! -e g0.png ]");
    expect_frames(2, TURN "--overwrite -o g#.png");
}

static void a_checkpoint_knows_the_material_focus(void **) {
    expect(0, RENDER "--spp 2 --part 0/2 -o k.exr.checkpoint.exr");
    expect_message(0, "differs in view.materialFocusMode",
                   RENDER "--spp 2 --set view.materialFocusMode=isolate -o k.exr --json");
    assert_int_equal(printed_number("resumedSpp"), 0);
    expect(0, "mv k.exr.checkpoint.exr k.exr.0123abcd.checkpoint.exr; " RENDER
              "--spp 2 --set view.exposure=2 -o k.exr --json");
    assert_int_equal(printed_number("resumedSpp"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_output_replaces_an_input),
        cmocka_unit_test(an_output_that_cannot_be_written_is_refused_at_once),
        cmocka_unit_test(textures_that_trade_contents_are_noticed),
        cmocka_unit_test(stale_frames_are_rendered_again),
        cmocka_unit_test(a_sequence_spares_a_file_that_it_did_not_write),
        cmocka_unit_test(a_checkpoint_knows_the_material_focus),
    };
    return cmocka_run_group_tests(tests, copy_samples, NULL);
}
