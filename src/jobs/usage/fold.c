/* A small group gives up its last value, to join others with the same earlier values; if they are still too
 * few, the value before that; and so on. */
#include "base/error.h"
#include "jobs/usage/usage.h"
#include "model/table.h"

/* In a key, for a value that was given up. No real value holds a control character. */
#define FOLDED "\1"

typedef struct folding {
    const usage_question *asked;
    usage_groups *groups;
    size_t original; /* the groups that were counted come first */
    uint32_t *into;  /* for each of those, the group that shows it */
    headcount *counts;
    dictionary parents; /* keys less their last value */
    headcount *parent_counts;
    bool *is_below_top; /* for each original group; NULL without --top */
    headcount *distinct[MOST_USAGE_COLUMNS];
} folding;

static slice first_values(slice key, size_t count) {
    slice rest = key;
    while (count--)
        slice_take(&rest, '\0');
    return slice_between(key.data, rest.data);
}

static slice parent_of(const folding *self, uint32_t group) {
    return first_values(self->groups->keys.texts[group], self->asked->by_count - 1);
}

static bool count_members(const folding *self, const members *set, size_t size, headcount **counts) {
    free(*counts);
    if ((*counts = calloc(size + 1, sizeof **counts)))
        members_count(set, self->into, *counts);
    return *counts != NULL;
}

static bool count_parents(folding *self) {
    for (size_t group = 0; group < self->original; group++) {
        if ((self->into[group] = dictionary_add(&self->parents, parent_of(self, (uint32_t)group))) == NO_ID)
            return false;
    }
    return count_members(self, self->groups->handsets, self->parents.count, &self->parent_counts);
}

static int largest_of_each_parent_first(const void *left_address, const void *right_address, void *context) {
    const folding *self = context;
    uint32_t left = *(const uint32_t *)left_address, right = *(const uint32_t *)right_address;
    int order = slice_compare(parent_of(self, left), parent_of(self, right));
    amount lead = (amount)headcount_total(&self->counts[left]) - headcount_total(&self->counts[right]);
    if (!lead)
        lead = usage_figures(self->groups, self->asked, left)[0] -
               usage_figures(self->groups, self->asked, right)[0];
    return order  ? order
           : lead ? (lead > 0 ? -1 : 1)
                  : slice_compare(self->groups->keys.texts[left], self->groups->keys.texts[right]);
}

/* --top counts among the groups that share their earlier values. */
static bool rank_groups(folding *self) {
    g_autofree uint32_t *order = g_try_new(uint32_t, self->original + 1);
    if (!order || !(self->is_below_top = calloc(self->original + 1, sizeof(bool))))
        return false;
    memcpy(order, self->into, self->original * sizeof *order);
    qsort_r(order, self->original, sizeof *order, largest_of_each_parent_first, self);
    for (size_t place = self->asked->top; place < self->original; place++)
        self->is_below_top[order[place]] =
            slice_equal(parent_of(self, order[place]), parent_of(self, order[place - self->asked->top]));
    return true;
}

static bool fold_to(folding *self, size_t kept_values) {
    buffer key = {0};
    bool ok = true;
    for (size_t group = 0; ok && group < self->original; group++) {
        bool is_cut = self->is_below_top && self->is_below_top[group] && self->into[group] == group;
        if (!is_cut && headcount_total(&self->counts[self->into[group]]) >= self->asked->least_handsets)
            continue;
        key.size = 0;
        buffer_add(&key, first_values(self->groups->keys.texts[group], kept_values));
        for (size_t index = kept_values; index < self->asked->by_count; index++)
            buffer_add(&key, SLICE(FOLDED "\0"));
        ok = !key.failed &&
             (self->into[group] = usage_groups_add(self->groups, self->asked, buffer_text(&key))) != NO_ID;
    }
    buffer_free(&key);
    return ok && (self->groups->keys.count == self->original ||
                  count_members(self, self->groups->handsets, self->groups->keys.count, &self->counts));
}

static bool fold(folding *self, size_t *folded) {
    for (size_t group = 0; group < self->original; group++)
        self->into[group] = (uint32_t)group;
    bool ok = count_members(self, self->groups->handsets, self->original, &self->counts) &&
              (!self->asked->top || rank_groups(self));
    for (size_t kept = self->asked->by_count; ok && kept--;)
        ok = fold_to(self, kept);
    for (size_t index = 0; ok && index < self->asked->distinct_count; index++)
        ok = count_members(self, self->groups->values[index], self->groups->keys.count,
                           &self->distinct[index]);
    for (size_t group = 0; ok && group < self->original; group++) {
        amount *from = usage_figures(self->groups, self->asked, group),
               *to = usage_figures(self->groups, self->asked, self->into[group]);
        *folded += from != to;
        for (size_t index = 0; from != to && index <= self->asked->sum_count; index++) {
            to[index] += from[index];
            from[index] = 0;
        }
    }
    return ok;
}

/* By the earlier values, as numbers where they are; then the most handsets first, except for TACs. */
static int compare_groups(const void *left_address, const void *right_address, void *context) {
    const folding *self = context;
    uint32_t left_id = *(const uint32_t *)left_address, right_id = *(const uint32_t *)right_address;
    const char *left = self->groups->keys.texts[left_id].data,
               *right = self->groups->keys.texts[right_id].data;
    uint64_t left_count = headcount_total(&self->counts[left_id]),
             right_count = headcount_total(&self->counts[right_id]);
    for (size_t index = 0; index < self->asked->by_count; index++) {
        bool is_tac = self->asked->by_columns[index] == COLUMN_TAC;
        int order = (*left == *FOLDED) - (*right == *FOLDED);
        if (!order && index + 1 == self->asked->by_count && !is_tac)
            order = (left_count < right_count) - (left_count > right_count);
        if (order || (order = is_tac ? strcmp(left, right) : strverscmp(left, right)))
            return order;
        left += strlen(left) + 1;
        right += strlen(right) + 1;
    }
    return 0;
}

/* A log's column may be called records too. */
static void add_column(tacit_table *table, const char *name, const char *ending, tacit_type type) {
    g_autoptr(GString) label = g_string_append(g_string_new(name), ending);
    for (size_t column = 0; column < tacit_table_columns(table); column++)
        if (!strcmp(tacit_table_column_name(table, column), label->str)) {
            g_string_append(label, type != TACIT_TEXT ? "_sum" : "_2");
            column = (size_t)-1;
        }
    table_add_column(table, label->str, type);
}

static tacit_table *new_table(const usage_question *asked, char *const *labels) {
    tacit_table *table = table_new("");
    for (size_t index = 0; index < asked->by_count; index++) {
        bool is_taken = !strcmp(labels[index], "records") || !strcmp(labels[index], "handsets") ||
                        !strcmp(labels[index], "share");
        add_column(table, labels[index], is_taken ? "_value" : "", TACIT_TEXT);
    }
    add_column(table, "records", "", TACIT_INTEGER);
    add_column(table, "handsets", "", TACIT_INTEGER);
    if (asked->share_name) {
        add_column(table, asked->share_name, "_handsets", TACIT_INTEGER);
        add_column(table, asked->share_name, "_unknown", TACIT_INTEGER);
    }
    add_column(table, "share", "", TACIT_REAL);
    for (size_t index = 0; index < asked->sum_count; index++)
        add_column(table, labels[asked->by_count + index], "", TACIT_INTEGER);
    for (size_t index = 0; index < asked->distinct_count; index++)
        add_column(table, labels[asked->by_count + asked->sum_count + index], "_distinct", TACIT_INTEGER);
    return table;
}

static void add_row(const folding *self, uint32_t group, tacit_table *table) {
    const usage_question *asked = self->asked;
    slice key = self->groups->keys.texts[group];
    for (slice rest = key; rest.size;) {
        slice value = slice_take(&rest, '\0');
        table_add(table, slice_equal(value, SLICE(FOLDED)) ? SLICE("(other)") : value);
    }
    const amount *figures = usage_figures(self->groups, asked, group);
    const headcount *count = &self->counts[group];
    uint64_t part = headcount_total(count), whole = part;
    table_add_count(table, (uint64_t)figures[0]);
    table_add_count(table, part);
    if (asked->share_name) {
        table_add_count(table, part = count->by_trait[TRAIT_HELD]);
        table_add_count(table, count->by_trait[TRAIT_UNKNOWN]);
    } else {
        uint32_t parent = dictionary_find(&self->parents, parent_of(self, group));
        whole = parent == NO_ID ? 0 : headcount_total(&self->parent_counts[parent]);
    }
    if (whole)
        table_add_number(table, (double)part / (double)whole, 4);
    else
        table_add_text(table, NULL);
    char text[AMOUNT_TEXT_SIZE];
    for (size_t index = 1; index <= asked->sum_count; index++)
        table_add_value(table, amount_value(figures[index], text));
    for (size_t index = 0; index < asked->distinct_count; index++)
        table_add_count(table, headcount_total(&self->distinct[index][group]));
}

tacit_table *usage_table(const usage_question *asked, usage_groups *groups, size_t *folded,
                         tacit_error **error) {
    folding self = {asked, groups, groups->keys.count,
                    .into = calloc(groups->keys.count + 1, sizeof(uint32_t))};
    tacit_table *table = NULL;
    if ((self.into && (asked->share_name || count_parents(&self)) && fold(&self, folded)) ||
        fail_memory(error)) {
        /* Each group that is shown holds at least one original, so the list fits where those were. */
        size_t shown = 0;
        for (uint32_t group = 0; group < groups->keys.count; group++)
            if (usage_figures(groups, asked, group)[0])
                self.into[shown++] = group;
        qsort_r(self.into, shown, sizeof *self.into, compare_groups, &self);
        table = new_table(asked, groups->labels);
        for (size_t index = 0; index < shown; index++)
            add_row(&self, self.into[index], table);
        table = table_finish(table, error);
    }
    for (size_t index = 0; index < asked->distinct_count; index++)
        free(self.distinct[index]);
    free(self.is_below_top);
    free(self.into);
    free(self.counts);
    free(self.parent_counts);
    dictionary_free(&self.parents);
    return table;
}
