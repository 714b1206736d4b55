#include "unit/check.h"

#include "recognize/learned/agent/phrases.h"

/* So a new row cannot be hidden by an earlier one, or lack its trigger. */
TEST(every_row_reads_its_own_example) {
    agent_parser parser = {0};
    assert_true(agent_parser_init(&parser, &(dictionary){0}));
    g_autofree word_list *agent = g_new0(word_list, 1);
    for (const grammar *row = grammars; row < grammars + grammar_count; row++) {
        words_split(agent, slice_of(row->example), &parser.words);
        grammar_match match = grammars_match(parser.grammars, agent);
        assert_string_equal(match.form ? match.form->example : "no row", row->example);
        assert_true(!(row->flags & FORM_IMS) || agent_may_be_ims(slice_of(row->example)));
        if (strstr(row->pattern, "<model>")) {
            assert_true(match.model.end > match.model.first);
            slice key = words_key(agent, match.model.first, match.model.end);
            assert_true(slice_contains(key, SLICE("qx200")) || slice_equal(key, SLICE("qorexquest")));
            assert_false(slice_contains(key, SLICE("ab1")));
        }
    }
    agent_parser_free(&parser);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_reads_its_own_example)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
