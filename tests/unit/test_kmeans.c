/* Every kernel, with its bounds and running sums, against plain arithmetic in double precision. */
#include "check.h"
#include "stream/kmeans/search.h"
#include "stream/kmeans/seeding.h"
#include "stream/points/numbers.h"

#include <math.h>

enum { MOST_DIMENSIONS = 300 };

typedef struct shape {
    point_kind kind;
    size_t count, dimensions, clusters;
    bool cosine;
} shape;

static void fill(point_queue *points, shape wanted, GRand *random) {
    *points = (point_queue){
        .cosine = wanted.cosine, .packs = wanted.kind == POINT_BINARY, .dimensions = wanted.dimensions};
    for (size_t row = 0; row < wanted.count; row++) {
        float values[MOST_DIMENSIONS];
        uint32_t indices[MOST_DIMENSIONS];
        size_t count = 0, sure = random_below(random, wanted.dimensions);
        for (uint32_t index = 0; index < wanted.dimensions; index++) {
            bool set =
                wanted.kind == POINT_DENSE || index == sure || g_rand_double(random) < (row % 2 ? 0.2 : 0.02);
            indices[count] = index;
            values[count] =
                wanted.kind == POINT_BINARY ? (float)set : (float)g_rand_double_range(random, -1, 2);
            count += set || wanted.kind != POINT_SPARSE;
        }
        assert_true(points_add(points, values, wanted.kind == POINT_SPARSE ? indices : NULL, count));
    }
    assert_int_equal(points->blocks[0]->kind, wanted.kind);
    /* Some have left, and some still wait. */
    points_admit(points, wanted.count - 3);
    points_evict(points, 5);
}

static void check_against_arithmetic(const lloyd *run) {
    const centres *means = &run->means;
    partial expected = {0};
    assert_true(partial_reset(&expected, means->count, means->dimensions));
    double cost = 0, surveyed;
    for (size_t place = 0, row; place < run->points->window; place++) {
        const point_block *block = points_find(run->points, place, &row);
        double position[MOST_DIMENSIONS] = {0}, least = INFINITY;
        point_add_to(block_point(block, row), 1, position);
        for (size_t cluster = 0; cluster < means->count; cluster++)
            least = fmin(least, squared_gap(position, centre_row(means, cluster), means->dimensions));
        size_t label = block->labels[row];
        double own = squared_gap(position, centre_row(means, label), means->dimensions);
        assert_true(own <= least + 1e-4);
        cost += own;
        point_add_to(block_point(block, row), 1, centre_row(&expected.sums, label));
        expected.sizes[label]++;
    }
    assert_memory_equal(expected.sizes, run->total.sizes, means->count * sizeof *expected.sizes);
    assert_true(squared_gap(expected.sums.values, run->total.sums.values, means->count * means->dimensions) <
                1e-16);
    assert_true(lloyd_survey(run, &surveyed, NULL) && fabs(surveyed - cost) <= 1e-6 * (cost + 100));
    partial_free(&expected);
}

static void start(lloyd *run, point_queue *points, shape wanted, compute using) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    fill(points, wanted, random);
    *run = (lloyd){.points = points, .means.cosine = wanted.cosine, .distances.using = using};
    assert_true(seed_greedily(run, wanted.clusters, random) && lloyd_assign(run));
}

TEST(kernels_agree_with_arithmetic) {
    static const size_t sizes[][2] = {{1, 1},   {2, 3},   {7, 5},     {33, 8},  {64, 11},
                                      {90, 17}, {65, 64}, {130, 101}, {248, 5}, {300, 40}};
    for (simd_level simd = SIMD_PORTABLE; simd <= simd_supported(); simd++)
        for (point_kind kind = POINT_DENSE; kind <= POINT_SPARSE; kind++)
            for (size_t size = 0; size < 2 * G_N_ELEMENTS(sizes); size++) {
                point_queue points;
                lloyd run;
                start(&run, &points, (shape){kind, 331, sizes[size / 2][0], sizes[size / 2][1], size % 2},
                      (compute){1, simd, NULL});
                for (int step = 0; step < 4; step++) {
                    check_against_arithmetic(&run);
                    assert_true(lloyd_step(&run));
                }
                lloyd_free(&run);
                points_free(&points);
            }
}

/* Two close centres among far ones, a long way from the origin, which estimates alone cannot tell apart. */
static void start_near_ties(lloyd *run, point_queue *points, size_t clusters, float offset, simd_level simd) {
    enum { WIDTH = 37 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    *points = (point_queue){0};
    for (size_t row = 0; row < 2000; row++) {
        float values[WIDTH], reach = row < clusters && row > 1 ? 300 : 1;
        for (size_t index = 0; index < WIDTH; index++)
            values[index] = offset + reach * (float)g_rand_double_range(random, -1, 1);
        assert_true(points_add(points, values, NULL, WIDTH));
    }
    points_admit(points, points->count);
    *run = (lloyd){.points = points, .distances.using = {1, simd, NULL}};
    assert_true(centres_reset(&run->means, clusters, WIDTH));
    for (size_t cluster = 0; cluster < clusters; cluster++)
        centres_set(&run->means, cluster, points_at(points, cluster));
    assert_true(lloyd_assign(run) && lloyd_converge(run, 5));
}

TEST(estimates_give_the_clusters_of_the_portable_kernel) {
    static const size_t counts[] = {2, 3, 5, 8, 11, 16, 17, 33, 64};
    for (simd_level simd = SIMD_AVX2; simd <= simd_supported(); simd++)
        for (size_t each = 0; each < 2 * G_N_ELEMENTS(counts); each++) {
            point_queue points[2];
            lloyd runs[2];
            for (size_t twin = 0; twin < 2; twin++)
                start_near_ties(&runs[twin], &points[twin], counts[each / 2], each % 2 ? 20000 : 0,
                                twin ? simd : SIMD_PORTABLE);
            assert_true(!runs[0].distances.shortened.origin && runs[1].distances.shortened.origin);
            assert_memory_equal(runs[0].means.values, runs[1].means.values,
                                sizeof(double) * runs[0].means.count * runs[0].means.dimensions);
            for (size_t twin = 0; twin < 2; twin++) {
                lloyd_free(&runs[twin]);
                points_free(&points[twin]);
            }
        }
}

TEST(a_cancelled_job_stops_in_the_middle_of_a_search) {
    point_queue points;
    lloyd run;
    tacit_options *options = tacit_options_new();
    start(&run, &points, (shape){POINT_DENSE, 1000, 6, 4, false}, (compute){1, simd_supported(), options});
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    tacit_options_cancel(options);
    assert_false(search_centres(&run, (search_limits){true, 1, 1 << 20}, random));
    lloyd_free(&run);
    points_free(&points);
    tacit_options_free(options);
}

TEST(threads_change_no_bit) {
    for (point_kind kind = POINT_DENSE; kind <= POINT_SPARSE; kind++) {
        point_queue points[2];
        lloyd runs[2];
        for (unsigned each = 0; each < 2; each++) {
            start(&runs[each], &points[each], (shape){kind, 30000, 24, 9, true},
                  (compute){1 + 4 * each, simd_supported(), NULL});
            assert_true(lloyd_converge(&runs[each], 12));
        }
        check_against_arithmetic(&runs[1]);
        assert_memory_equal(runs[0].means.values, runs[1].means.values, sizeof(double) * 24 * 9);
        for (size_t each = 0; each < 2; each++) {
            lloyd_free(&runs[each]);
            points_free(&points[each]);
        }
    }
}

TEST(partials_of_two_halves_merge_into_the_whole) {
    point_queue points;
    lloyd run;
    start(&run, &points, (shape){POINT_DENSE, 1000, 6, 4, false}, (compute){1, simd_supported(), NULL});
    partial whole = run.total, merged;
    run.total = (partial){0};
    size_t all = points.window;
    points.window = all / 2;
    assert_true(lloyd_assign(&run));
    merged = run.total;
    run.total = (partial){0};
    points.window = all;
    points_evict(&points, all / 2);
    assert_true(lloyd_assign(&run));
    partial_merge(&merged, &run.total);
    assert_memory_equal(merged.sizes, whole.sizes, 4 * sizeof *whole.sizes);
    assert_true(squared_gap(merged.sums.values, whole.sums.values, 24) < 1e-20);
    partial_free(&whole);
    partial_free(&merged);
    lloyd_free(&run);
    points_free(&points);
}

TEST(numbers_read_as_the_c_library_reads_them) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 50000; round++) {
        double value = g_rand_double_range(random, -1, 1) * pow(10, g_rand_int_range(random, -14, 14)), read;
        int digits = g_rand_int_range(random, 0, 20);
        g_autofree char *text = g_strdup_printf(round % 2 ? "%.*f" : "%.*e", digits, value);
        assert_true(number_read(slice_of(text), '.', &read));
        assert_true(fabs(read - strtod(text, NULL)) <= 1e-15 * fabs(read));
    }
    static const char *const others[] = {"", "-", ".", "1e", "1e+0x", "0x10", "1.2.3", "1,5", "12 kB", "--1"};
    for (size_t index = 0; index < G_N_ELEMENTS(others); index++)
        assert_false(number_read(slice_of(others[index]), '.', &(double){0}));
}

TEST(a_large_window_keeps_its_points_as_it_grows_and_shrinks) {
    enum { WIDTH = 1000, STEP = 500 };
    point_queue points = {0};
    float row[WIDTH] = {0};
    for (size_t step = 0, added = 0; step < 120; step++) {
        for (size_t end = added + STEP; added < end; added++) {
            row[0] = row[WIDTH - 1] = (float)added;
            assert_true(points_add(&points, row, NULL, WIDTH));
        }
        points_admit(&points, STEP);
        points_evict(&points, step % 60 == 59 ? points.window - 7 : STEP / 5);
        for (size_t place = 0; place < points.window; place += 7) {
            const float *kept = points_at(&points, place).values;
            assert_true(kept[0] == (float)(added - points.window + place) && kept[WIDTH - 1] == kept[0]);
        }
    }
    points_free(&points);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_window_keeps_its_points_as_it_grows_and_shrinks),
        cmocka_unit_test(kernels_agree_with_arithmetic),
        cmocka_unit_test(estimates_give_the_clusters_of_the_portable_kernel),
        cmocka_unit_test(a_cancelled_job_stops_in_the_middle_of_a_search),
        cmocka_unit_test(threads_change_no_bit),
        cmocka_unit_test(partials_of_two_halves_merge_into_the_whole),
        cmocka_unit_test(numbers_read_as_the_c_library_reads_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
