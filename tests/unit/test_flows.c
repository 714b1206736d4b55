/* Hosts and radio types, from a log's text to its records. */
#include "unit/check.h"

#include "ingest/log/log.h"

#define IMEI "351234011234564"

/* Each record as host:generation, or the error. */
static char *read_flows(const char *log, const char *hosts, const char *numbering) {
    tacit_options *options = tacit_options_new();
    tacit_options_set(options, hosts ? "hosts" : "radio", hosts ? hosts : "rat", NULL);
    tacit_options_set(options, "radio-numbering", numbering, NULL);
    slice text = slice_of(log);
    layout *shape = layout_detect(text, options, NULL);
    sample first_rows;
    assert_true(sample_read(&first_rows, shape, text, NULL));
    log_columns columns;
    tacit_error *error = NULL;
    bool is_bound = log_bind(&columns, shape, &first_rows,
                             &(log_plan){.options = options, .needs_agent = true}, NULL, 0, &error);
    GString *found = g_string_new(is_bound ? "" : tacit_error_message(error));
    g_autofree log_reader *reader = g_new0(log_reader, 1);
    rows *batch = rows_new();
    for (rows_start(batch, shape, slice_from(text, shape->body), 0); is_bound && rows_next(batch);) {
        assert_true(log_read(&columns, batch, reader));
        for (const record *each = reader->records.items; each < reader->records.items + reader->records.count;
             each++)
            g_string_append_printf(found, "%.*s%c", (int)each->host.size, each->host.data,
                                   hosts ? ' ' : "-2345"[each->radio]);
    }
    rows_free(batch);
    sample_free(&first_rows);
    layout_free(shape);
    tacit_error_free(error);
    tacit_options_free(options);
    return g_string_free(found, FALSE);
}

static char *read_radios(const char *values, const char *numbering) {
    g_autoptr(GString) log = g_string_new("imei\trat\n");
    g_auto(GStrv) list = g_strsplit(values, ",", 0);
    for (char **each = list; *each; each++)
        g_string_append_printf(log, IMEI "\t%s\n", *each);
    return read_flows(log->str, NULL, numbering);
}

TEST(radio_types_by_name_and_by_number) {
    static const char *const cases[][3] = {
        {"GERAN,utran,E-UTRAN,NR,WLAN,HSPA+,lte,5G SA,RAT_TYPE_EUTRAN,NB-IoT,,nonsense", "auto",
         "2345-34544--"},
        {"1,2,6,10,3,6.0,51", "auto", "3245-45"},
        {"1000,1001,1004,1006,0,1", "auto", "3245--"},
        {"1,2,5,6,10", "gtpv1", "3234-"},
        {"1,2,3,4,5,6,10,51", "gtpv2", "32--345-"},
        {"1,6,51", "radius", "345"},
        {"2,3,4,5", "generation", "2345"}};
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autofree char *found = read_radios(cases[index][0], cases[index][1]);
        assert_string_equal(found, cases[index][2]);
    }
}

TEST(numbers_that_may_be_generations_are_not_guessed) {
    g_autofree char *found = read_radios("4,4,5,3,2", "auto");
    assert_non_null(strstr(found, "--radio-numbering"));
}

TEST(a_log_of_hosts_needs_no_agents) {
    g_autofree char *found =
        read_flows("imei,sni,query\n" IMEI ",a.example,\n" IMEI ",,b.example\n", "sni,query", "auto");
    assert_string_equal(found, "a.example b.example ");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(radio_types_by_name_and_by_number),
                                       cmocka_unit_test(numbers_that_may_be_generations_are_not_guessed),
                                       cmocka_unit_test(a_log_of_hosts_needs_no_agents)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
