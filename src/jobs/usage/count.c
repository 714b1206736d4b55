#include "base/error.h"
#include "base/options.h"
#include "ingest/log/privacy.h"
#include "ingest/reader/scan.h"
#include "jobs/usage/usage.h"

#include <inttypes.h>
#include <pthread.h>
#include <sodium.h>
#include <stdatomic.h>

/* No phone number is seen on so many handsets. */
enum { CROWD = 5 };

static const skip_reason not_a_number = {"a --sum value is not a number, so only the record is counted",
                                         false};

static const skip_reason no_time = {"it has no time, so it is left out of the span", false};

/* A row's first cells are the log's `by` columns, then the sums, then the distinct ones. */
typedef struct usage_section {
    column_guard guards[MOST_USAGE_COLUMNS];
    char decimal_marks[MOST_USAGE_COLUMNS];
} usage_section;

/* A worker's groups have the values as the log spells them, so that each is masked only once. */
typedef struct usage_worker {
    usage_groups seen;
    uint32_t *shared_ids;
    size_t id_capacity;
    uint32_t *by_row; /* one more than each device's group, unless the log's columns have a say in it */
    buffer key, masked;
    uint64_t without_serial, outside_span;
    char apart[64]; /* from the next worker's cache line */
} usage_worker;

typedef struct counting {
    usage_question *asked;
    const tacit_options *options;
    bool is_settled, by_log;
    unsigned char secret[crypto_shorthash_KEYBYTES];
    usage_groups *groups;
    pthread_mutex_t lock; /* for `groups` */
    usage_worker *workers;
    size_t memory;
    atomic_size_t key_bytes;
    const char *hidden; /* a `by` name that the repository and the log both have */
    int hidden_column;
} counting;

uint32_t usage_groups_add(usage_groups *self, const usage_question *asked, slice key) {
    size_t count = self->keys.count, width = 1 + asked->sum_count;
    uint32_t id = RESERVE(self->figures, self->figure_capacity, (count + 1) * width)
                      ? dictionary_add(&self->keys, key)
                      : NO_ID;
    if (id == count)
        memset(usage_figures(self, asked, id), 0, width * sizeof(amount));
    return id;
}

void usage_groups_free(usage_groups *self) {
    dictionary_free(&self->keys);
    free(self->figures);
    members_free(self->handsets);
    for (size_t index = 0; index < MOST_USAGE_COLUMNS; index++)
        members_free(self->values[index]);
    for (size_t index = 0; index < G_N_ELEMENTS(self->labels); index++)
        g_free(self->labels[index]);
}

static bool check_risk(const counting *self, const char *flag, const char *name, column_risk risk,
                       tacit_error **error) {
    if (risk == COLUMN_PERSONAL)
        return fail_misuse(error,
                           "--%s %s: that column identifies people, and a result never does; choose one such "
                           "as model, tac or cell",
                           flag, name);
    return risk == COLUMN_ORDINARY || self->asked->least_handsets >= CROWD ||
           fail_misuse(error,
                       "--%s %s: its values could be phone numbers, so --min-handsets must be at least %d",
                       flag, name, CROWD);
}

/* The answer's columns hide the log's of the same name, but the log's hide the attributes, such as radio. */
static void settle_columns(counting *self, const layout *shape) {
    usage_question *asked = self->asked;
    for (size_t index = 0; index < asked->by_count; index++) {
        int *column = &asked->by_columns[index], own;
        if (*column >= ANSWER_WIDTH && *column < BUILT_IN_COLUMNS &&
            layout_resolve(shape, "by", asked->by[index], &own, NULL)) {
            say(self->options, TACIT_WARNING,
                "--by %s is the log's column; for the device's, say --by " OWN_PREFIX "%s", asked->by[index],
                device_columns[*column].name);
            *column = NO_COLUMN;
        }
        self->by_log |= *column == NO_COLUMN;
    }
    self->is_settled = true;
}

/* Only their counts are shown, so these may identify people. */
static bool choose_distinct(const counting *self, const layout *shape, GArray *extra, tacit_error **error) {
    const usage_question *asked = self->asked;
    for (size_t index = 0; index < asked->distinct_count; index++) {
        char **label = &self->groups->labels[asked->by_count + asked->sum_count + index];
        int column;
        if (!layout_resolve(shape, "distinct", asked->distinct[index], &column, error))
            return false;
        if (!*label)
            *label = guarded_name(shape, column);
        g_array_append_val(extra, column);
    }
    return true;
}

static bool choose(void *context, const layout *shape, const sample *first_rows, GArray *extra,
                   void *job_section, tacit_error **error) {
    counting *self = context;
    const usage_question *asked = self->asked;
    usage_section *part = job_section;
    if (!self->is_settled)
        settle_columns(self, shape);
    for (size_t index = 0; index < asked->by_count + asked->sum_count; index++) {
        bool is_sum = index >= asked->by_count;
        const char *flag = is_sum ? "sum" : "by",
                   *name = is_sum ? asked->sums[index - asked->by_count] : asked->by[index];
        char **label = &self->groups->labels[index];
        int column;
        if (!is_sum && asked->by_columns[index] != NO_COLUMN) {
            if (!*label)
                *label = g_str_has_prefix(name, OWN_PREFIX)
                             ? g_strdup(name)
                             : g_strdup(devices_column_name(asked->devices, asked->by_columns[index]));
            if (layout_resolve(shape, flag, name, &self->hidden_column, NULL))
                self->hidden = name;
            continue;
        }
        if (!layout_resolve(shape, flag, name, &column, error))
            return false;
        column_guard guard = guard_column(shape, first_rows, column);
        if (!check_risk(self, flag, name, guard.risk, error))
            return false;
        if (!is_sum)
            part->guards[index] = guard;
        else if (!(part->decimal_marks[index - asked->by_count] =
                       asked->decimal_mark ? asked->decimal_mark
                                           : amount_decimal_mark(shape, first_rows, column)))
            return fail(error,
                        "--sum %s: in numbers like 1,234 or 1.234 the mark could stand for thousands or "
                        "decimals; say --decimal point or --decimal comma",
                        name);
        if (!*label)
            *label = guarded_name(shape, column);
        g_array_append_val(extra, column);
    }
    return choose_distinct(self, shape, extra, error);
}

static bool check_time(void *context, const layout *shape G_GNUC_UNUSED,
                       const sample *first_rows G_GNUC_UNUSED, const log_section *bound,
                       tacit_error **error) {
    const counting *self = context;
    return !self->asked->has_span || bound->columns.columns[ROLE_TIME] != NO_COLUMN ||
           fail(error, "found no column of times for --since or --until; name it with --time");
}

static void mask_value(const counting *self, const usage_section *part, size_t index, slice value,
                       buffer *out) {
    size_t start = out->size;
    int column = self->asked->by_columns[index];
    /* The repository's own values were masked on their way in. */
    if (column == NO_COLUMN || column == COLUMN_TAC)
        guard_line(part->guards[index], value, out);
    else
        buffer_add(out, value);
    if (out->size == start && column != NO_COLUMN)
        buffer_add(out, SLICE("(unknown)"));
    buffer_add_char(out, '\0');
}

/* The worker's own id for the group; NO_ID when out of memory. */
static uint32_t find_group(counting *self, usage_worker *own, const usage_section *part,
                           const slice *values) {
    const usage_question *asked = self->asked;
    own->key.size = own->masked.size = 0;
    for (size_t index = 0; index < asked->by_count; index++) {
        uint32_t size = (uint32_t)values[index].size;
        buffer_add(&own->key, (slice){(const char *)&size, sizeof size});
        buffer_add(&own->key, values[index]);
    }
    size_t count = own->seen.keys.count;
    uint32_t id = own->key.failed ? NO_ID : usage_groups_add(&own->seen, asked, buffer_text(&own->key));
    if (id != count)
        return id;
    for (size_t index = 0; index < asked->by_count; index++)
        mask_value(self, part, index, values[index], &own->masked);
    if (own->masked.failed || !RESERVE(own->shared_ids, own->id_capacity, count + 1))
        return NO_ID;
    pthread_mutex_lock(&self->lock);
    own->shared_ids[id] = usage_groups_add(self->groups, asked, buffer_text(&own->masked));
    pthread_mutex_unlock(&self->lock);
    /* Both dictionaries, the figures, and this group's part in folding. */
    self->key_bytes += 2 * own->key.size + 3 * (1 + asked->sum_count) * sizeof(amount) + 160;
    return own->shared_ids[id] == NO_ID ? NO_ID : id;
}

static uint64_t handset_number(const imei *id) {
    uint64_t number = 0;
    for (size_t place = 0; place < HANDSET_DIGITS; place++)
        number = number * 10 + (uint64_t)(id->digits[place] - '0');
    return number;
}

static bool count_distinct(const counting *self, unsigned worker, uint32_t group, const slice *cells) {
    for (size_t index = 0; index < self->asked->distinct_count; index++) {
        slice value = slice_trim(cells[index]);
        if (!value.size || slice_equal(value, SLICE("-")) || slice_equal(value, SLICE("NULL")) ||
            slice_equal(value, SLICE("\\N")))
            continue;
        uint64_t hash;
        crypto_shorthash((unsigned char *)&hash, (const unsigned char *)value.data, value.size, self->secret);
        if (!members_add(self->groups->values[index], worker, (member){hash >> 1, group, TRAIT_UNKNOWN}))
            return false;
    }
    return true;
}

static bool is_in_span(const counting *self, const scan_step *step, const record *request) {
    if (!self->asked->has_span)
        return true;
    if (request->time == NO_TIME) {
        skips_add((skips *)&step->batch->skipped, &no_time, step->batch->lines[request->row]);
        return false;
    }
    bool is_inside = request->time >= self->asked->since && request->time < self->asked->until;
    self->workers[step->worker].outside_span += !is_inside;
    return is_inside;
}

static bool count_record(counting *self, const scan_step *step, const record *request, size_t row) {
    const usage_question *asked = self->asked;
    usage_worker *own = &self->workers[step->worker];
    const usage_section *part = step->bound->job;
    const slice *cell = rows_cells(step->batch, request->row);
    uint32_t *known = !self->by_log && row >= FIRST_DEVICE_ROW ? &own->by_row[row] : &(uint32_t){0};
    slice values[MOST_USAGE_COLUMNS];
    for (size_t index = 0; !*known && index < asked->by_count; index++) {
        int column = asked->by_columns[index];
        values[index] = column == NO_COLUMN    ? slice_trim(*cell++)
                        : column == COLUMN_TAC ? request->key
                                               : slice_of(devices_cell(asked->devices, row, column));
    }
    uint32_t group = *known ? *known - 1 : find_group(self, own, part, values);
    if (group == NO_ID)
        return false;
    *known = group + 1;
    amount *figures = usage_figures(&own->seen, asked, group), value;
    figures[0]++;
    bool all_numbers = true;
    for (size_t index = 0; index < asked->sum_count; index++) {
        all_numbers &= amount_read(*cell++, part->decimal_marks[index], &value);
        figures[1 + index] += value;
    }
    if (!all_numbers)
        skips_add((skips *)&step->batch->skipped, &not_a_number, step->batch->lines[request->row]);
    if (!count_distinct(self, step->worker, own->shared_ids[group], cell))
        return false;
    own->without_serial += request->id.size < HANDSET_DIGITS;
    return request->id.size < HANDSET_DIGITS ||
           members_add(self->groups->handsets, step->worker,
                       (member){handset_number(&request->id), own->shared_ids[group],
                                asked->traits ? asked->traits[row] : TRAIT_UNKNOWN});
}

static bool take(void *context, const scan_step *step, tacit_error **error) {
    counting *self = context;
    size_t found[BATCH_ROWS], count = step->records->count;
    for (size_t index = 0; index < count; index++)
        found[index] = devices_find_parsed(self->asked->devices, step->records->items[index].key);
    for (size_t index = 0; index < count; index++)
        if (is_in_span(self, step, &step->records->items[index]) &&
            !count_record(self, step, &step->records->items[index], found[index]))
            return fail_memory(error);
    size_t bytes = self->key_bytes + members_bytes(self->groups->handsets);
    for (size_t index = 0; index < self->asked->distinct_count; index++)
        bytes += members_bytes(self->groups->values[index]);
    return bytes <= self->memory ||
           fail(error, "the groups and their handsets need more than --memory; raise it, or group by a "
                       "column with fewer values");
}

/* Adds the worker's figures to the shared groups, and frees it. */
static void retire(const counting *self, usage_worker *own, bool ok) {
    for (size_t group = 0; ok && group < own->seen.keys.count; group++)
        for (size_t index = 0; index <= self->asked->sum_count; index++)
            usage_figures(self->groups, self->asked, own->shared_ids[group])[index] +=
                usage_figures(&own->seen, self->asked, group)[index];
    usage_groups_free(&own->seen);
    free(own->shared_ids);
    free(own->by_row);
    buffer_free(&own->key);
    buffer_free(&own->masked);
}

static bool prepare(counting *self, unsigned threads) {
    randombytes_buf(self->secret, sizeof self->secret);
    bool ok = (self->groups->handsets = members_new(threads));
    for (size_t index = 0; ok && index < self->asked->distinct_count; index++)
        ok = (self->groups->values[index] = members_new(threads));
    for (unsigned worker = 0; ok && worker < threads; worker++)
        ok = (self->workers[worker].by_row = calloc(devices_rows(self->asked->devices), sizeof(uint32_t)));
    return ok;
}

static bool finish_sets(const counting *self) {
    bool ok = members_finish(self->groups->handsets);
    for (size_t index = 0; ok && index < self->asked->distinct_count; index++)
        ok = members_finish(self->groups->values[index]);
    return ok;
}

bool usage_count(usage_question *asked, inputs *all, usage_groups *out, tacit_error **error) {
    unsigned threads = options_threads(all->options);
    g_autofree usage_worker *workers = g_new0(usage_worker, threads);
    counting self = {.asked = asked,
                     .options = all->options,
                     .groups = out,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .workers = workers,
                     .memory = (size_t)option_number(all->options, "memory")};
    scan_job job = {.context = &self,
                    .wants_time = asked->has_span,
                    .choose = choose,
                    .inspect = check_time,
                    .section_size = sizeof(usage_section),
                    .take = take};
    bool ok = (prepare(&self, threads) || fail_memory(error)) && scan_all(all, &job, error) &&
              (finish_sets(&self) || fail_memory(error));
    uint64_t without_serial = 0;
    for (unsigned worker = 0; worker < threads; worker++) {
        without_serial += workers[worker].without_serial;
        out->outside_span += workers[worker].outside_span;
        retire(&self, &workers[worker], ok);
    }
    if (ok && self.hidden)
        say(all->options, TACIT_WARNING,
            "--by %s is the repository's column; for the log's own, give its number: --by %d", self.hidden,
            self.hidden_column + 1);
    if (ok && without_serial)
        say(all->options, TACIT_WARNING,
            "rows without a serial number count as records but not as handsets (%" PRIu64
            " here); --min-handsets 0 shows every group",
            without_serial);
    return ok;
}
