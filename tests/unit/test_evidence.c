/* Evidence is the same however it was counted, split and merged. */
#include "unit/check.h"

#include "recognize/tally.h"
#include "recognize/text_hash.h"
#include "store/spill.h"

#include <inttypes.h>

enum { RECORDS = 30000, PARTS = 4 };

static handset_code code_of(unsigned serial) {
    char digits[32];
    g_snprintf(digits, sizeof digits, "35123401%06u", serial);
    return handset_code_of(digits);
}

static bool print_page(void *text, const evidence_page *page, tacit_error **error G_GNUC_UNUSED) {
    for (size_t index = 0; index < page->device_count; index++)
        for (size_t row = page->kinds->starts[index]; row < page->kinds->starts[index + 1]; row++) {
            const device *owner = &page->devices[index];
            const sighting *each = page->kinds->sightings[row];
            g_string_append_printf(text, "%s %" PRIu64 " %u %" PRId64 " %" PRId64 " %s %" PRIu64,
                                   owner->key.data, owner->records, owner->handsets.size, owner->first_seen,
                                   owner->last_seen, page->kinds->texts[each->text].data, each->records);
            for (unsigned code = 0; (code = handset_set_next(&each->shown_by, code)) != NO_HANDSET; code++)
                g_string_append_printf(text, " %u", code);
        }
    return true;
}

static char *print_and_free(evidence *seen) {
    GString *text = g_string_new(NULL);
    assert_true(evidence_read(seen, 1000, 2, print_page, text, NULL));
    evidence_free(seen);
    return g_string_free(text, FALSE);
}

static void add_plainly(evidence *into, const record *row) {
    handset_set one = {0};
    handset_set_add(&one, handset_unsampled(row->handset));
    device owner = {.key = row->key, .first_seen = row->time, .last_seen = row->time};
    handset_set_add(&owner.handsets, row->handset);
    assert_true(evidence_add_sighting(into, row->key, EVIDENCE_AGENT, row->agent, 1, &one, NULL) &&
                evidence_add_device(into, &owner, NULL));
    handset_set_free(&owner.handsets);
}

TEST(tallies_merge_to_what_plain_adding_gives) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    evidence *plain = evidence_new(), *parts[PARTS], *merged = evidence_spilling(20000, spill_to_file);
    tally *tallies[PARTS];
    for (int part = 0; part < PARTS; part++) {
        parts[part] = evidence_spilling(part % 2 ? 30000 : 0, spill_to_file);
        tallies[part] = tally_new((size_t)65536 << 2 * part, 3, part % 2 ? simd_supported() : SIMD_PORTABLE);
    }
    for (int count = 0; count < RECORDS; count++) {
        char key[16], agent[16];
        int number = g_rand_int_range(chance, 0, g_rand_int_range(chance, 1, 60)), part = count % PARTS;
        g_snprintf(key, sizeof key, number % 3 ? "%08d" : "kiosk %d", number);
        g_snprintf(agent, sizeof agent, "App %d",
                   g_rand_int_range(chance, 0, g_rand_int_range(chance, 1, 90)));
        record row = {.key = slice_of(key),
                      .agent = slice_of(agent),
                      .time = count < 999 || count % 7 ? NO_TIME : g_rand_int_range(chance, 0, 1 << 30),
                      .handset =
                          count % 11 ? code_of((unsigned)g_rand_int_range(chance, 0, 900)) : NO_HANDSET};
        add_plainly(plain, &row);
        assert_true(
            tally_add(tallies[part], (unsigned)count % 3, &(record_batch){.items = {row}, .count = 1}, NULL));
        if (tally_needs_room(tallies[part]))
            assert_true(tally_make_room(tallies[part], parts[part], NULL, NULL));
        if (count % 4999 == 0)
            assert_true(tally_flush(tallies[part], parts[part], NULL, NULL));
    }
    for (int part = PARTS; part--;) {
        assert_true(tally_flush(tallies[part], parts[part], NULL, NULL) &&
                    evidence_merge(merged, parts[part], NULL));
        tally_free(tallies[part]);
        evidence_free(parts[part]);
    }
    g_autofree char *expected = print_and_free(plain), *found = print_and_free(merged);
    assert_true(strlen(expected) > 100000 && !strcmp(found, expected));
}

TEST(every_byte_and_size_changes_the_hash) {
    for (simd_level level = SIMD_PORTABLE; level <= simd_supported(); level++) {
        text_hasher hasher;
        text_hasher_init(&hasher, level);
        g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
        for (size_t size = 0; size < 300; size++)
            for (size_t place = 0; place <= size; place++) {
                char text[300] = {0};
                text[place] = 1;
                uint64_t hash;
                text_hash_many(&hasher, &(slice){text, size}, 1, &hash);
                text[size] ^= 1;
                assert_true(hash == text_hash(&hasher, (slice){text, size}));
                assert_true(g_hash_table_add(seen, g_memdup2(&hash, sizeof hash)));
            }
    }
}

TEST(a_batch_of_mixed_sizes_hashes_as_its_texts_do) {
    char text[300];
    slice rows[150];
    uint64_t hashes[G_N_ELEMENTS(rows)];
    for (size_t place = 0; place < sizeof text; place++)
        text[place] = (char)(place * 7);
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++)
        rows[row] = slice_from((slice){text, sizeof text}, sizeof text - row * 97 % sizeof text);
    for (simd_level level = SIMD_PORTABLE; level <= simd_supported(); level++) {
        text_hasher hasher;
        text_hasher_init(&hasher, level);
        text_hash_many(&hasher, rows, G_N_ELEMENTS(rows), hashes);
        for (size_t row = 0; row < G_N_ELEMENTS(rows); row++)
            assert_true(hashes[row] == text_hash(&hasher, rows[row]));
    }
}

TEST(handsets_are_estimated_closely_and_stored_whole) {
    handset_set all = {0};
    for (unsigned count = 1; count <= 100000; count++) {
        handset_set_add(&all, code_of(count * 7));
        if (count != 20 && count != 300 && count != 3000 && count != 100000)
            continue;
        assert_in_range(handset_set_estimate(&all), count - count / 50, count + count / 50);
        buffer bytes = {0};
        handset_set copy = {0};
        handset_set_encode(&all, &bytes);
        assert_true(handset_set_decode(&copy, buffer_text(&bytes)) && copy.size == all.size &&
                    handset_set_merge(&copy, &all) && copy.size == all.size);
        handset_set_free(&copy);
        buffer_free(&bytes);
    }
    handset_set_free(&all);
}

TEST(a_code_does_not_give_away_the_serial) {
    unsigned sharing = 0;
    for (unsigned serial = 0; serial < 1000000; serial++)
        sharing += handset_unsampled(code_of(serial)) == handset_unsampled(code_of(123456));
    assert_in_range(sharing, 15, 60);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(tallies_merge_to_what_plain_adding_gives),
                                       cmocka_unit_test(every_byte_and_size_changes_the_hash),
                                       cmocka_unit_test(a_batch_of_mixed_sizes_hashes_as_its_texts_do),
                                       cmocka_unit_test(handsets_are_estimated_closely_and_stored_whole),
                                       cmocka_unit_test(a_code_does_not_give_away_the_serial)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
