#include "check.h"

#include "report/figures.h"
#include "report/stream_page.h"

#include <math.h>

TEST(figures_read_as_people_write_them) {
    assert_string_equal(figure_count(0).text, "0");
    assert_string_equal(figure_count(1234567).text, "1,234,567");
    assert_string_equal(figure_short(999.7, MEASURE_NUMBER).text, "1,000");
    assert_string_equal(figure_short(1254000, MEASURE_NUMBER).text, "1.25 M");
    assert_string_equal(figure_short(0.0125, MEASURE_SECONDS).text, "12.5 ms");
    assert_string_equal(figure_short(5400, MEASURE_SECONDS).text, "90 min");
    assert_string_equal(figure_time(INT64_C(1798675200000000)).text, "31 Dec 2026, 00:00 UTC");
}

TEST(a_share_is_never_rounded_to_all_or_none) {
    assert_string_equal(figure_share(0, 0).text, "0%");
    assert_string_equal(figure_share(1, 1e6).text, "<0.1%");
    assert_string_equal(figure_share(1, 8).text, "12.5%");
    assert_string_equal(figure_share(1e6 - 1, 1e6).text, ">99.9%");
    assert_string_equal(figure_share(7, 7).text, "100%");
}

TEST(a_long_history_keeps_its_totals_its_peak_and_its_drift) {
    enum { STAGES = 100000, PEAK = 31337 };
    g_autofree history *past = g_new0(history, 1);
    json_object *stage = json_object_new_object();
    for (int number = 1; number <= STAGES; number++) {
        json_object_object_add(stage, "stage", json_object_new_int(number));
        json_object_object_add(stage, "added", json_object_new_int(number == PEAK ? 1001 : 1));
        json_object_object_add(stage, "drift", json_object_new_boolean(number == PEAK));
        history_add(past, stage);
    }
    json_object_put(stage);
    assert_in_range(past->count, HISTORY_SLOTS / 2, HISTORY_SLOTS);
    double added = 0, before = 0;
    for (const history_slot *slot = past->slots; slot < past->slots + past->count; before = slot++->stage) {
        bool has_peak = before < PEAK && PEAK <= slot->stage;
        assert_int_equal(slot->stages, slot->stage == STAGES ? STAGES - before : exp2(past->halvings));
        assert_int_equal(slot->drifts, has_peak);
        assert_int_equal(slot->values[SERIES_ADDED].most, has_peak ? 1001 : 1);
        assert_int_equal(slot->values[SERIES_RATE].count, 0);
        added += slot->values[SERIES_ADDED].sum;
    }
    assert_int_equal(added, STAGES + 1000);
    assert_int_equal(past->last_drift, PEAK);
}

static char *page_of(const char *members) {
    g_autofree run_view *run = g_new0(run_view, 1);
    g_autofree char *text =
        g_strdup_printf("{\"stage\":1,\"window\":1,\"added\":1,\"latency\":0,%s}", members);
    run->source = "test";
    assert_non_null(run->latest = json_tokener_parse(text));
    history_add(&run->past, run->latest);
    run->clusters = cluster_story_new();
    cluster_story_add(run->clusters, run->latest, &run->past);
    for (bulletin_kind kind = 0; kind < BULLETINS; kind++)
        bulletin_add(&run->news[kind], kind, run->latest);
    buffer page = {0};
    stream_page_write(&page, run);
    for (bulletin_kind kind = 0; kind < BULLETINS; kind++)
        bulletin_free(&run->news[kind]);
    cluster_story_free(run->clusters);
    json_object_put(run->latest);
    char *copy = g_strndup(page.data, page.size);
    buffer_free(&page);
    return copy;
}

TEST(a_task_s_own_members_may_be_anything) {
    const char *const odd[] = {
        "\"clusters\":7,\"cost\":\"high\"",
        "\"clusters\":[null,3,{\"size\":\"x\",\"terms\":[null,{}]}],\"cost\":-5",
        "\"clusters\":[{\"centroid\":[1,null,\"a\",4,5,6,[]]}],\"columns\":[null]",
        "\"cost\":1.7e308,\"rate\":1e-320,\"tacs\":3,\"new\":[1,null],\"disagreeing\":[{}]"};
    for (size_t index = 0; index < G_N_ELEMENTS(odd); index++) {
        g_autofree char *page = page_of(odd[index]);
        assert_true(g_str_has_suffix(page, "</html>\n"));
        assert_false(g_regex_match_simple("\\b(nan|inf)\\b", page, 0, 0));
    }
}

TEST(terms_that_identify_people_are_masked) {
    g_autofree char *page = page_of("\"clusters\":[{\"size\":1,\"terms\":[\"call\",\"351234011234567\"]}]");
    assert_non_null(strstr(page, "call, ...<"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_read_as_people_write_them),
        cmocka_unit_test(a_share_is_never_rounded_to_all_or_none),
        cmocka_unit_test(a_long_history_keeps_its_totals_its_peak_and_its_drift),
        cmocka_unit_test(a_task_s_own_members_may_be_anything),
        cmocka_unit_test(terms_that_identify_people_are_masked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
