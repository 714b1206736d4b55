#include "jobs/learn/count_once.h"

#include "base/options.h"
#include "jobs/learn/gather.h"
#include "store/load.h"

typedef struct counted_input {
    digest opening, whole;
    uint64_t size;
    unsigned char first_mark[MARK_BYTES];
    bool has_content, can_reread, is_table, is_capture;
    bool repeats_evidence; /* of its original */
    uint64_t handset_sum;  /* the same for its rows in any order or format, and cheap; 0 for no rows */
    uint64_t summary;      /* as a load's; 0 until it is needed */
    char *partition;       /* of a table's file that has one */
    const struct counted_input *original; /* that it is, or may be the start of */
    fingerprinter *text;                  /* only of an original, on the second reading */
} counted_input;

typedef struct counter {
    inputs *all;
    const load_request *for_load;
    scan_job job;
    gather *counts;
    counted_input *inputs;
    bool *skipped; /* by input */
    known_starts suspects;
} counter;

typedef struct open_file {
    gather *counts;
    fingerprinter *text;
    _Atomic uint64_t handset_sum;
} open_file;

static void *begin_input(void *context, size_t index G_GNUC_UNUSED) {
    counter *self = context;
    const known_starts *starts = self->job.is_rereading ? &self->suspects
                                 : self->for_load       ? self->for_load->starts
                                                        : NULL;
    return g_memdup2(&(open_file){self->counts, fingerprinter_new(starts), 0}, sizeof(open_file));
}

static bool take(void *file, const scan_step *step, tacit_error **error) {
    return gather_take(((open_file *)file)->counts, step, error);
}

static bool take_and_sum(void *file, const scan_step *step, tacit_error **error) {
    uint64_t sum = 0;
    for (size_t index = 0; index < step->records->count; index++) {
        uint64_t code = step->records->items[index].handset + 1U;
        sum += code * code;
    }
    ((open_file *)file)->handset_sum += sum;
    return take(file, step, error);
}

static void take_text(void *file, slice text) {
    fingerprinter_add(((open_file *)file)->text, text);
}

static void note_input(counter *self, const input_report *report, fingerprinter *text) {
    counted_input *own = &self->inputs[report->index];
    struct stat status;
    const char *path = inputs_file(self->all, report->index, &status);
    own->can_reread = path;
    own->is_table = report->is_table;
    own->is_capture = report->is_capture;
    own->handset_sum = ((open_file *)report->own)->handset_sum;
    if (path && own->is_table && !*(own->partition = path_partition(path)))
        g_clear_pointer(&own->partition, g_free);
    fingerprinter *binary = self->job.preview ? fingerprinter_of_binary(self->all, report) : NULL;
    if (binary || !fingerprinter_result(text)->size) {
        fingerprinter_free(text);
        text = binary;
    }
    if (!text)
        return;
    const fingerprint *print = fingerprinter_result(text);
    own->has_content = true;
    own->whole = print->whole;
    own->opening = print->mark_bytes ? digest_of(fingerprinter_opening(text)) : print->whole;
    own->size = print->size;
    memcpy(own->first_mark, print->marks, MARK_BYTES);
    if (self->for_load)
        g_ptr_array_add(self->for_load->texts, text);
    else
        fingerprinter_free(text);
}

static bool end_input(void *context, const input_report *report, tacit_error **error G_GNUC_UNUSED) {
    counter *self = context;
    g_autofree open_file *file = report->own;
    if (self->job.is_rereading && self->suspects.entries && !self->inputs[report->index].original)
        self->inputs[report->index].text = file->text;
    else if (self->job.is_rereading || report->failure)
        fingerprinter_free(file->text);
    else
        note_input(self, report, file->text);
    tacit_error_free(report->failure);
    return true;
}

/* Those that open alike lie together, the longest first, and equal ones side by side. */
static int by_content(const void *left_address, const void *right_address) {
    const counted_input *left = *(counted_input *const *)left_address,
                        *right = *(counted_input *const *)right_address;
    int order = memcmp(&left->opening, &right->opening, sizeof left->opening);
    if (order || left->size != right->size)
        return order ? order : left->size > right->size ? -1 : 1;
    order = memcmp(&left->whole, &right->whole, sizeof left->whole);
    return order ? order : (left > right) - (left < right);
}

static bool is_equal(const counted_input *one, const counted_input *other) {
    return digest_equal(&one->whole, &other->whole);
}

static void find_suspects(counter *self) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t index = 0; index < self->all->count; index++)
        if (self->inputs[index].has_content)
            g_ptr_array_add(sorted, &self->inputs[index]);
    g_ptr_array_sort(sorted, by_content);
    const counted_input *longest = NULL, *previous = NULL;
    for (guint place = 0; place < sorted->len; previous = sorted->pdata[place++]) {
        counted_input *each = sorted->pdata[place];
        if (!longest || !digest_equal(&each->opening, &longest->opening)) {
            longest = each;
        } else if (is_equal(each, previous)) {
            each->original = previous;
        } else if (each->size < longest->size) {
            each->original = longest;
            known_starts_add(&self->suspects, each->first_mark, each->size);
        }
        self->skipped[each - self->inputs] = each->original;
    }
    known_starts_sort(&self->suspects);
}

/* Texts come before the tables that may repeat them. */
static int by_handsets(const void *left_address, const void *right_address) {
    const counted_input *left = *(counted_input *const *)left_address,
                        *right = *(counted_input *const *)right_address;
    if (left->handset_sum != right->handset_sum)
        return left->handset_sum < right->handset_sum ? -1 : 1;
    return left->is_table != right->is_table ? left->is_table - right->is_table
                                             : (left > right) - (left < right);
}

/* Reads it alone, and with its times, as a repository would. */
static bool summarize(counter *self, counted_input *each, tacit_error **error) {
    if (each->summary)
        return true;
    size_t index = (size_t)(each - self->inputs);
    gather *counts = gather_new(self->all->options);
    scan_job job = {.context = counts,
                    .needs_agent = true,
                    .wants_time = true,
                    .is_rereading = true,
                    .take = gather_take};
    evidence *seen =
        scan_some(self->all, index, index + 1, &job, error) ? gather_finish(counts, error) : NULL;
    load_draft *draft = load_draft_new("");
    bool ok = seen && load_draft_fill(draft, seen, error);
    each->summary = draft->facts.summary;
    load_draft_free(draft);
    evidence_free(seen);
    gather_free(counts);
    return ok;
}

/* A pipe stays a suspect, of which count_again only warns. */
static bool compare_table(counter *self, counted_input *table, counted_input *other, tacit_error **error) {
    if (other->original ||
        (table->partition && other->partition && !g_str_equal(table->partition, other->partition)))
        return true;
    if (table->can_reread && other->can_reread &&
        !(summarize(self, table, error) && summarize(self, other, error)))
        return false;
    if (!table->can_reread || !other->can_reread || table->summary == other->summary) {
        table->original = other;
        self->skipped[table - self->inputs] = table->repeats_evidence = true;
    }
    return true;
}

static bool find_repeated_tables(counter *self, tacit_error **error) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (counted_input *each = self->inputs; each < self->inputs + self->all->count; each++)
        if (each->handset_sum && !each->original && !each->is_capture)
            g_ptr_array_add(sorted, each);
    g_ptr_array_sort(sorted, by_handsets);
    for (guint place = 0, first = 0; place < sorted->len; place++) {
        counted_input *each = sorted->pdata[place];
        if (each->handset_sum != ((counted_input *)sorted->pdata[first])->handset_sum)
            first = place;
        for (guint other = first; each->is_table && !each->original && other < place; other++)
            if (!compare_table(self, each, sorted->pdata[other], error))
                return false;
    }
    return true;
}

static void say_of_each(const counter *self, bool are_skipped, const char *relation, const char *result) {
    for (size_t index = 0; index < self->all->count; index++)
        if (self->skipped[index] == are_skipped && self->inputs[index].original)
            say(self->all->options, TACIT_WARNING, "%s: %s %s, %s", inputs_name(self->all, index), relation,
                inputs_name(self->all, (size_t)(self->inputs[index].original - self->inputs)), result);
}

static bool is_copy(const counted_input *each) {
    return !each->original || each->repeats_evidence || is_equal(each, each->original) ||
           fingerprinter_starts_with(each->original->text,
                                     &(fingerprint){.whole = each->whole, .size = each->size}) ==
               STARTS_SURELY;
}

/* First the originals, which shows which suspects they start with, and then the other suspects. */
static bool count_again(counter *self, tacit_error **error) {
    size_t count = self->all->count;
    for (size_t index = 0; index < count; index++)
        if (!self->inputs[index].can_reread) {
            say_of_each(self, true, "it seems to overlap",
                        "and both count in full, since a pipe cannot be read again");
            return true;
        }
    gather_free(self->counts);
    self->counts = gather_new(self->all->options);
    self->job.is_rereading = true;
    self->job.skipped = self->skipped;
    inputs_rewind(self->all);
    if (!scan_some(self->all, 0, count, &self->job, error))
        return false;
    for (size_t index = 0; index < count; index++)
        self->skipped[index] = is_copy(&self->inputs[index]);
    say_of_each(self, true, "its rows are also in", "so not counted again");
    say_of_each(self, false, "it seems to overlap", "and both count in full");
    return scan_some(self->all, 0, count, &self->job, error);
}

static bool leave_out_copies(counter *self, tacit_error **error) {
    find_suspects(self);
    return find_repeated_tables(self, error) &&
           (!memchr(self->skipped, true, self->all->count) || count_again(self, error));
}

evidence *count_once(inputs *all, const load_request *for_load, tacit_error **error) {
    counter self = {all, for_load, .counts = gather_new(all->options),
                    .inputs = g_new0(counted_input, all->count + 1)};
    self.job = (scan_job){.context = &self,
                          .needs_agent = true,
                          .wants_time = for_load || option_given(all->options, "add"),
                          .begin_input = begin_input,
                          .end_input = end_input,
                          .preview = for_load || all->count > 1 ? take_text : NULL,
                          .take = all->count > 1 ? take_and_sum : take};
    self.skipped = g_new0(bool, all->count);
    bool ok = scan_all(all, &self.job, error) && leave_out_copies(&self, error);
    evidence *seen = ok ? gather_finish(self.counts, error) : NULL;
    for (size_t index = 0; index < all->count; index++) {
        fingerprinter_free(self.inputs[index].text);
        g_free(self.inputs[index].partition);
    }
    g_free(self.inputs);
    g_free(self.skipped);
    known_starts_free(&self.suspects);
    gather_free(self.counts);
    return seen;
}
