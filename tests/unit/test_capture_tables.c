#include "unit/check.h"

#include "ingest/capture/tables/assembly.h"
#include "ingest/capture/tables/registry.h"

enum { ITEMS = 600, STEPS = 20000, STREAM_BYTES = 400 };

/* Few keys, all near the table's end, so that they collide and wrap. */
static uint64_t key_of(size_t item) {
    return UINT64_MAX - item % 40 * 3;
}

TEST(a_registry_finds_exactly_what_is_in_it) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    registry table = {0};
    bool is_in[ITEMS] = {0};
    for (int step = 0; step < STEPS; step++) {
        size_t item = g_rand_int(chance) % ITEMS, cursor = 0, wanted = 0;
        if (is_in[item])
            registry_remove(&table, key_of(item), &is_in[item]);
        else
            assert_true(registry_add(&table, key_of(item), &is_in[item]));
        is_in[item] = !is_in[item];
        uint64_t key = key_of(g_rand_int(chance));
        for (size_t each = 0; each < ITEMS; each++)
            wanted += is_in[each] && key_of(each) == key;
        for (bool *found; (found = registry_find(&table, key, &cursor)); wanted--)
            assert_true(*found && key_of((size_t)(found - is_in)) == key);
        assert_int_equal(wanted, 0);
    }
    registry_free(&table);
}

TEST(an_assembly_gives_the_bytes_up_to_the_first_gap) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    const uint32_t start = UINT32_MAX - STREAM_BYTES / 2;
    char stream[STREAM_BYTES];
    for (size_t at = 0; at < STREAM_BYTES; at++)
        stream[at] = (char)g_rand_int(chance);
    for (int round = 0; round < 200; round++) {
        assembly parts = {0};
        bool is_held[STREAM_BYTES + 1] = {0};
        for (int piece = 0; piece < MOST_RUNS; piece++) {
            uint32_t from = g_rand_int(chance) % STREAM_BYTES, size = 1 + g_rand_int(chance) % 40;
            size = MIN(size, STREAM_BYTES - from);
            assert_true(assembly_add(&parts, start + from, (slice){stream + from, size}));
            memset(is_held + from, true, size);
            uint32_t asked = g_rand_int(chance) % STREAM_BYTES, gap = asked;
            while (is_held[gap])
                gap++;
            assert_true(
                slice_equal(assembly_from(&parts, start + asked), (slice){stream + asked, gap - asked}));
        }
        buffer_free(&parts.bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_registry_finds_exactly_what_is_in_it),
        cmocka_unit_test(an_assembly_gives_the_bytes_up_to_the_first_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
