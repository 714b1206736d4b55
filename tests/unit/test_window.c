/* The window's policies and the drift test, which are pure. */
#include "check.h"
#include "stream/window/drift.h"
#include "stream/window/policy.h"

#include <math.h>

static const size_t PLENTY = 1000000000;
static const window_settings paper = {
    .kind = WINDOW_PAPER, .timed = true, .batch = 10, .factor = 3, .growth = 0.5, .passes = 4, .least = 2};
static const window_settings automatic = {
    .kind = WINDOW_AUTO, .timed = true, .latency = 1, .size = SIZE_MAX / 4, .passes = 300, .least = 5};

TEST(the_published_policy_decides_as_worked_by_hand) {
    static const struct {
        bool converged;
        size_t waiting, capacity, batch;
    } steps[] = {
        {true, 4, 40, 10}, {true, 10, 40, 15}, {false, 20, 25, 23}, {false, 30, 35, 35}, {false, 0, 35, 35}};
    window_policy policy = policy_start(&paper);
    assert_int_equal(policy.capacity, 30);
    for (size_t index = 0; index < G_N_ELEMENTS(steps); index++) {
        stage_outcome outcome = {.waiting = steps[index].waiting, .converged = steps[index].converged};
        policy = policy_after_stage(&paper, policy, outcome);
        assert_int_equal(policy.capacity, steps[index].capacity);
        assert_int_equal(policy.batch, steps[index].batch);
    }
}

TEST(the_published_policy_takes_one_batch_and_m_passes) {
    window_move move = policy_slide(&paper, policy_start(&paper), (window_view){25, 99, PLENTY, false});
    assert_int_equal(move.added, 10);
    assert_int_equal(move.evicted, 5);
    assert_true(window_renewal(25, 10, 5) == 20.0 / 30 && window_renewal(5, 10, 8) == 0);
    assert_true(policy_allows_pass(&paper, 3, 1e9, 1) && !policy_allows_pass(&paper, 4, 0, 0));
    assert_true(isinf(policy_patience(&paper)));
}

TEST(no_policy_passes_the_memory_cap_or_stalls) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        window_settings settings = round % 3 ? automatic : paper;
        if (round % 3 == 2)
            settings.kind = WINDOW_FIXED, settings.size = (size_t)g_rand_int_range(random, 5, 3000);
        window_policy policy = policy_start(&settings);
        policy.rate = g_rand_double_range(random, 0, 5000);
        policy.capacity += (size_t)g_rand_int_range(random, 0, 5000);
        window_view view = {(size_t)g_rand_int_range(random, 0, 2000),
                            (size_t)g_rand_int_range(random, 1, 2000),
                            (size_t)g_rand_int_range(random, 10, 4000), g_rand_boolean(random)};
        window_move move = policy_slide(&settings, policy, view);
        assert_in_range(move.added, 1, view.waiting);
        assert_in_range(view.window + move.added - move.evicted, move.added, view.room);
    }
}

/* The worst latency over a minute in which the rate is multiplied for ten seconds. A stage has up to 4
 * passes. */
static double worst_latency(const window_settings *settings, double rate, double burst, size_t *window) {
    const double point_cost = 2e-7;
    window_policy policy = policy_start(settings);
    double now = 0, taken_until = 0, worst = 0;
    for (*window = 0; now < 60;) {
        now = MAX(now, taken_until + policy_patience(settings));
        double busy = MAX(0, MIN(now, 30) - MAX(taken_until, 20)), span = now - taken_until;
        size_t waiting = (size_t)ceil(rate * (span + busy * (burst - 1)));
        window_move move = policy_slide(settings, policy, (window_view){*window, waiting, PLENTY, false});
        assert_int_equal(move.added, waiting);
        *window += move.added - move.evicted;
        double oldest = taken_until, pass = settings->overhead + point_cost * (double)*window;
        taken_until = now;
        for (size_t passes = 0;
             !passes || (passes < 4 && policy_allows_pass(settings, passes, now - oldest, pass)); passes++)
            now += pass;
        worst = MAX(worst, now - oldest);
        policy = policy_after_stage(settings, policy,
                                    (stage_outcome){*window, 0, true, pass, (double)waiting / span});
    }
    return worst;
}

TEST(the_automatic_policy_keeps_its_target_with_the_largest_window_that_it_can) {
    window_settings settings = automatic;
    settings.overhead = 0.01;
    size_t window;
    assert_true(worst_latency(&settings, 0.5, 1, &window) <= 1);
    for (int burst = 1; burst <= 100; burst *= 10) {
        assert_true(worst_latency(&settings, 20000, burst, &window) <= 1);
        assert_in_range(window, 900000, 1000000);
    }
}

static double noise(GRand *random) {
    return -log(1 - g_rand_double(random));
}

static drift_test started(GRand *random, double outlier) {
    drift_test test = {0};
    double misfits[1000] = {outlier};
    for (size_t index = 1; index < G_N_ELEMENTS(misfits); index++)
        misfits[index] = noise(random);
    drift_fit(&test, misfits, G_N_ELEMENTS(misfits), G_N_ELEMENTS(misfits));
    return test;
}

TEST(drift_is_a_lasting_rise_and_outliers_neither_raise_nor_hide_it) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    drift_test test = started(random, 1e12);
    uint64_t point = 0;
    for (; point < 2000000 && !drift_found(&test); point++)
        drift_observe(&test, point % 1000 ? noise(random) : 1e12, point);
    assert_false(drift_found(&test));
    for (; point < 2000100 && !drift_found(&test); point++)
        drift_observe(&test, 10 + noise(random), point);
    assert_true(drift_found(&test));
    assert_in_range(test.changed_by, 2000000, 2000030);
}

TEST(points_that_fit_a_little_worse_than_the_fitted_ones_are_no_drift) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    drift_test test = started(random, 1);
    for (uint64_t point = 0; point < 100000; point++) {
        drift_observe(&test, 0.5 + noise(random), point);
        assert_false(drift_found(&test));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_published_policy_decides_as_worked_by_hand),
        cmocka_unit_test(the_published_policy_takes_one_batch_and_m_passes),
        cmocka_unit_test(no_policy_passes_the_memory_cap_or_stalls),
        cmocka_unit_test(the_automatic_policy_keeps_its_target_with_the_largest_window_that_it_can),
        cmocka_unit_test(drift_is_a_lasting_rise_and_outliers_neither_raise_nor_hide_it),
        cmocka_unit_test(points_that_fit_a_little_worse_than_the_fitted_ones_are_no_drift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
