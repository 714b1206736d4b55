/* Evidence is the same however it was counted, split and merged. */
#include "unit/check.h"

#include "recognize/evidence_codec.h"
#include "recognize/hosts.h"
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

static bool decode_chunk(void *decoder, const char *data, size_t size, tacit_error **error) {
    return evidence_decode(decoder, (slice){data, size}, error);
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
    evidence *decoded = evidence_spilling(50000, spill_to_file);
    evidence_decoder *decoder = evidence_decoder_new(decoded, SLICE(""));
    assert_true(evidence_encode(merged, decode_chunk, decoder, NULL));
    evidence_decoder_free(decoder);
    g_autofree char *expected = print_and_free(plain), *found = print_and_free(merged),
                    *kept = print_and_free(decoded);
    assert_true(!strcmp(kept, expected));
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

TEST(a_million_handsets_are_counted) {
    handset_set all = {0};
    for (unsigned count = 1; count <= 1000000; count++) {
        handset_set_add(&all, code_of((unsigned)((uint64_t)count * 7919 % 1000000)));
        if (count % 10000 == 0)
            assert_in_range(handset_set_estimate(&all), count - count * 3 / 100, count + count * 3 / 100);
    }
    handset_set_free(&all);
}

TEST(the_smallest_codes_get_no_more_than_their_share_of_a_draw) {
    handset_set all = {0};
    for (unsigned serial = 0; serial < 5000; serial++)
        handset_set_add(&all, code_of(serial));
    for (handset_code chosen = 0; chosen < 49; chosen++)
        handset_set_add(&all, chosen);
    handset_code drawn[64];
    assert_int_equal(handset_set_draw(&all, HANDSET_CODES, 0, 64, drawn), 64);
    assert_true(drawn[1] >= 49);
    for (size_t index = 1; index < 64; index++)
        assert_true(drawn[index] > drawn[index - 1] && handset_set_has(&all, drawn[index]));
    handset_set_free(&all);
}

TEST(a_full_sketch_keeps_its_estimate_in_a_set) {
    sketch few;
    sketch_clear(&few);
    for (unsigned serial = 0; serial < 3000; serial++)
        sketch_add(&few, code_of(serial));
    handset_set set = {0}, copy = {0};
    buffer bytes = {0};
    assert_true(handset_set_add_sketch(&set, &few));
    handset_set_encode(&set, &bytes);
    assert_true(handset_set_decode(&copy, buffer_text(&bytes)) && !handset_set_is_whole(&copy));
    assert_int_equal(handset_set_estimate(&copy), (uint64_t)(sketch_estimate(&few) + 0.5));
    handset_set_free(&set);
    handset_set_free(&copy);
    buffer_free(&bytes);
}

TEST(a_dictionary_may_give_an_address_another_text) {
    tally *counts = tally_new(1 << 20, 1, simd_supported());
    evidence *total = evidence_new();
    char agent[] = "App A";
    record_batch rows = {.items = {{SLICE("35123401"), {agent, 5}, .time = NO_TIME, .handset = 1}},
                         .count = 1};
    for (int round = 0; round < 4; round++) {
        rows.agent_dictionary = 1 + (uint64_t)round / 3;
        agent[4] = (char)('A' + round / 3);
        assert_true(tally_add(counts, 0, &rows, NULL));
    }
    assert_true(tally_flush(counts, total, NULL, NULL));
    tally_free(counts);
    g_autofree char *found = print_and_free(total);
    assert_true(strstr(found, "App A 3 1") && strstr(found, "App B 1 1"));
}

static bool print_hosts(void *text, const evidence_page *page, tacit_error **error G_GNUC_UNUSED) {
    for (size_t index = 0; index < page->device_count; index++) {
        sighting_list hosts = page_sightings(page, index, EVIDENCE_HOST);
        for (size_t row = 0; row < hosts.count; row++)
            g_string_append_printf(text, "[%s %s %.0f %u]", page->devices[index].key.data,
                                   hosts.texts[hosts.items[row]->text].data,
                                   sighting_handsets(hosts.items[row]), hosts.items[row]->shown_by.size);
    }
    return true;
}

TEST(a_stream_counts_a_hosts_handsets_across_stages) {
    host_memory *earlier = host_memory_new(1 << 20);
    evidence *total = evidence_new();
    for (int code = 0; code < LEAST_CALLERS; code++) {
        evidence *calls = evidence_new();
        handset_set caller = {0};
        handset_set_add(&caller, (handset_code)code);
        assert_true(evidence_add_sighting(calls, code < 3 ? SLICE("early") : SLICE("late"), EVIDENCE_HOST,
                                          SLICE("push.maker.example"), 5, &caller, NULL) &&
                    host_memory_fold(earlier, calls, total, NULL));
        evidence_free(calls);
        g_autoptr(GString) found = g_string_new(NULL);
        assert_true(evidence_read(total, 0, 1, print_hosts, found, NULL));
        if (code + 1 < LEAST_CALLERS)
            assert_null(strstr(found->str, "maker"));
        else
            assert_true(strstr(found->str, "[early push.maker.example 3 0]") &&
                        strstr(found->str, "[late push.maker.example 7 0]"));
    }
    host_memory_free(earlier);
    evidence_free(total);
}

TEST(a_code_does_not_give_away_the_serial) {
    unsigned sharing = 0;
    for (unsigned serial = 0; serial < 1000000; serial++)
        sharing += handset_unsampled(code_of(serial)) == handset_unsampled(code_of(123456));
    assert_in_range(sharing, 15, 60);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tallies_merge_to_what_plain_adding_gives),
        cmocka_unit_test(every_byte_and_size_changes_the_hash),
        cmocka_unit_test(a_batch_of_mixed_sizes_hashes_as_its_texts_do),
        cmocka_unit_test(handsets_are_estimated_closely_and_stored_whole),
        cmocka_unit_test(a_million_handsets_are_counted),
        cmocka_unit_test(the_smallest_codes_get_no_more_than_their_share_of_a_draw),
        cmocka_unit_test(a_full_sketch_keeps_its_estimate_in_a_set),
        cmocka_unit_test(a_dictionary_may_give_an_address_another_text),
        cmocka_unit_test(a_stream_counts_a_hosts_handsets_across_stages),
        cmocka_unit_test(a_code_does_not_give_away_the_serial)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
