/* What reads single cells of users' tables: numbers, lines of IMEIs, and the names in a TAC list. */
#include "ingest/log/privacy.h"
#include "jobs/catalog/verdict.h"
#include "jobs/lookup/queries.h"
#include "jobs/usage/amount.h"

static void check_amount(slice text, char decimal_mark) {
    amount value, again;
    char written[AMOUNT_TEXT_SIZE];
    if (amount_read(text, decimal_mark, &value) &&
        !(amount_read(slice_of(amount_write(value, written)), '.', &again) && again == value))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice rest = {size ? (const char *)data : "", size}, lines[4];
    queries asked = {.are_tacs = size % 2};
    queries_read_lines(&asked, rest, NULL, NULL);
    queries_free(&asked);

    buffer masked = {0};
    for (size_t index = 0; index < G_N_ELEMENTS(lines); index++) {
        lines[index] = slice_take_line(&rest);
        check_amount(lines[index], index % 2 ? ',' : '.');
        guard_cell((column_guard){COLUMN_ORDINARY, 4 * index}, lines[index], &masked);
    }
    buffer_free(&masked);

    synonyms known = {0};
    synonyms_add(&known, lines[1], lines[0], rest);
    judge_listing(&known, lines[0], lines[1], rest, &(listed_device){lines[2], &lines[3], 1});
    synonyms_free(&known);
    return 0;
}
