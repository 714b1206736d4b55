#include "base/error.h"
#include "base/options.h"
#include "jobs/evaluate/marks.h"
#include "model/table.h"

#include <math.h>
#include <tacit/learn.h>

static const double HEAD_SHARE = 0.9;

typedef struct score {
    double right, of;
} score;

static void count(score *self, bool is_right, double weight) {
    self->right += is_right ? weight : 0;
    self->of += weight;
}

static void add_figure(tacit_table *table, const char *name, score counted) {
    table_add_text(table, name);
    table_add_number(table, counted.of > 0 ? 100 * counted.right / counted.of : NAN, 1);
    table_add_number(table, counted.right, 0);
    table_add_number(table, counted.of, 0);
}

static int busiest_first(const void *left_address, const void *right_address) {
    const mark *left = left_address, *right = right_address;
    if (left->records != right->records)
        return left->records > right->records ? -1 : 1;
    return strcmp(left->tac, right->tac);
}

static int by_kind(const void *left, const void *right) {
    return strcmp(((const mark *)left)->kind, ((const mark *)right)->kind);
}

/* The head is of all the traffic, whether or not the list has its TACs. */
static void add_totals(tacit_table *table, const mark *items, const mark *end) {
    double total = 0, covered = 0;
    for (const mark *each = items; each < end; each++)
        total += each->records;
    score head = {0}, all = {0}, records = {0}, precision = {0}, silent = {0};
    for (const mark *each = items; each < end; covered += each++->records) {
        count(&head, each->is_right, each->can_be_named && covered < HEAD_SHARE * total);
        count(&all, each->is_right, each->can_be_named);
        count(&records, each->is_right, each->can_be_named ? each->records : 0);
        count(&precision, each->is_right, each->is_listed && *each->answer);
        count(&silent, !*each->answer, each->is_listed && !*each->truth);
    }
    add_figure(table, "head", head);
    add_figure(table, "all", all);
    add_figure(table, "records", records);
    add_figure(table, "precision", precision);
    add_figure(table, "silent", silent);
}

static void add_kinds(tacit_table *table, mark *items, const mark *end) {
    qsort(items, (size_t)(end - items), sizeof *items, by_kind);
    for (const mark *each = items; each < end;) {
        const char *kind = each->kind;
        score counted = {0};
        for (; each < end && !strcmp(each->kind, kind); each++)
            count(&counted, each->is_right, each->can_be_named);
        g_autofree char *name = g_strconcat("kind ", kind, NULL);
        if (*kind && counted.of > 0)
            add_figure(table, name, counted);
    }
}

static void add_bands(tacit_table *table, const mark *items, const mark *end) {
    static const struct {
        const char *name;
        double least, beyond;
    } bands[] = {{"confidence 0.9 to 1", 0.9, INFINITY},
                 {"confidence 0.8 to 0.9", 0.8, 0.9},
                 {"confidence 0.7 to 0.8", 0.7, 0.8},
                 {"confidence 0.6 to 0.7", 0.6, 0.7},
                 {"confidence below 0.6", 0, 0.6}};
    for (size_t band = 0; band < G_N_ELEMENTS(bands); band++) {
        score counted = {0};
        for (const mark *each = items; each < end; each++)
            if (each->confidence >= bands[band].least && each->confidence < bands[band].beyond)
                count(&counted, each->is_right, each->is_listed && *each->answer);
        if (counted.of > 0)
            add_figure(table, bands[band].name, counted);
    }
}

static tacit_table *list_figures(mark *items, const mark *end) {
    tacit_table *table = table_new("figure #percent #right #of");
    add_totals(table, items, end);
    add_kinds(table, items, end);
    add_bands(table, items, end);
    return table;
}

static tacit_table *list_misses(const mark *items, const mark *end) {
    tacit_table *table = table_new("tac kind truth answer #confidence #records");
    for (const mark *each = items; each < end; each++) {
        if (!each->is_listed || each->is_right || !(*each->answer || each->can_be_named))
            continue;
        const char *const texts[] = {each->tac, each->kind, each->truth, each->answer};
        for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
            table_add_text(table, texts[index]);
        table_add_number(table, each->confidence, 3);
        table_add_number(table, each->records, 0);
    }
    return table;
}

static tacit_table *report(marks *marked, const tacit_options *options, tacit_error **error) {
    size_t size = marked->tacs.count, listed = 0;
    for (size_t index = 0; index < size; index++)
        listed += marked->items[index].is_listed;
    if (!listed) {
        tacit_error_set(error, TACIT_FAILED, "the answers and the truth have no TAC in common");
        return NULL;
    }
    mark *items = marked->items;
    qsort(items, size, sizeof *items, busiest_first);
    say(options, TACIT_SUMMARY,
        "%zu TAC%s scored; left out %zu only in the answers and %zu only in the truth", listed,
        plural(listed), size - listed, marked->unseen);
    return table_finish(option_switch(options, "misses") ? list_misses(items, items + size)
                                                         : list_figures(items, items + size),
                        error);
}

tacit_table *tacit_evaluate(const char *answers, const char *truth, const tacit_options *options,
                            tacit_error **error) {
    marks marked = {0};
    bool ok = (strcmp(answers, "-") != 0 || strcmp(truth, "-") != 0 ||
               fail_misuse(error, "only one of ANSWERS and TRUTH can be standard input")) &&
              marks_read_answers(&marked, answers, options, error) &&
              marks_read_truth(&marked, truth, options, error);
    tacit_table *table = ok ? report(&marked, options, error) : NULL;
    marks_free(&marked);
    return table;
}
