/* Which GPU is opened, and how many paths it gets at a time. */
#include "faulty_vulkan.h"
#include "support.h"

#include "device/backend.h"
#include "device/vulkan/context.h"

static void an_index_reaches_every_gpu_and_ranks_share_the_best(void **) {
    const AdapterRank ranks[] = {RANK_SOFTWARE, RANK_GPU, RANK_DISCRETE_GPU, RANK_UNUSABLE, RANK_DISCRETE_GPU};
    const u32 named[] = {2, 4, 1, 2}, shared[] = {2, 4, 2, 4};
    for (u32 i = 0; i < COUNT_OF(named); i++) {
        assert_int_equal(adapter_pick(ranks, 5, (DeviceOptions){.gpu_index = i}), named[i]);
        assert_int_equal(adapter_pick(ranks, 5, (DeviceOptions){.gpu_index = i, .best_kind_only = true}), shared[i]);
    }
    assert_int_equal(adapter_pick(ranks, 1, (DeviceOptions){}), 0);
    assert_int_equal(adapter_pick(ranks + 3, 1, (DeviceOptions){}), NONE);
}

/* The milliseconds of a batch once the budget has settled, on a GPU that takes so long for each path. */
static double settled_batch(Device *device, double path_milliseconds) {
    for (u32 i = 0; i < 4; i++)
        device_measure_batch(device, device->path_budget, device->path_budget * path_milliseconds);
    return device->path_budget * path_milliseconds;
}

static void the_path_budget_follows_measured_time(void **) {
    Device device = {.path_budget = 1 << 19, .largest_path_budget = 1 << 22};
    assert_near(settled_batch(&device, 3e-3), 125, 75);
    assert_near(settled_batch(&device, 1e-4), 125, 75);
    settled_batch(&device, 1e-6);
    assert_int_equal(device.path_budget, device.largest_path_budget);
}

int main(void) {
    faulty.countdown = faulty.submissions = -1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_reaches_every_gpu_and_ranks_share_the_best),
        cmocka_unit_test(the_path_budget_follows_measured_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
