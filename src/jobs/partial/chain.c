#include "jobs/partial/chain.h"

#include "base/error.h"
#include "recognize/jaccard.h"
#include "recognize/keywords.h"

typedef struct extraction {
    const method_settings *settings;
    line_writer *out;
    keyword_index index;
    uint64_t *together; /* by keyword id, for one device */
} extraction;

/* The first round sums each keyword, and the second writes it where it first comes. */
static bool write_words(extraction *self, const evidence_page *page, size_t index, tacit_error **error) {
    partial_line line = {.kind = LINE_WORD, .group = page->devices[index].key};
    sighting_list agents = page_sightings(page, index, EVIDENCE_AGENT);
    for (int round = 0; round < 2; round++)
        for (size_t row = 0; row < agents.count; row++) {
            const uint32_t *list = self->index.lists[agents.items[row]->text];
            for (const uint32_t *id = list + 1; id <= list + list[0]; id++) {
                line.name = self->index.words.texts[*id];
                line.count = self->together[*id];
                self->together[*id] = round ? 0 : line.count + agents.items[row]->records;
                if (round && line.count && !line_write(self->out, &line, error))
                    return false;
            }
        }
    return true;
}

static bool extract_page(void *context, const evidence_page *page, tacit_error **error) {
    extraction *self = context;
    bool ok =
        keyword_index_build(&self->index, page, &self->settings->stop_words, self->settings->threads, error);
    self->together = calloc(self->index.words.count + 1, sizeof *self->together);
    ok = ok && (self->together || fail_memory(error));
    for (size_t index = 0; ok && index < page->device_count; index++)
        ok = write_words(self, page, index, error);
    free(self->together);
    keyword_index_free(&self->index);
    return ok;
}

bool chain_extract(evidence *seen, const method_settings *settings, line_writer *out, tacit_error **error) {
    extraction self = {.settings = settings, .out = out};
    return evidence_read(seen, 0, settings->threads, extract_page, &self, error);
}

static bool count_keyword(void *out, const partial_line *line, tacit_error **error) {
    if (line->kind != LINE_WORD)
        return fail(error, "--step count-keywords takes what --step extract wrote");
    return line_write(out, &(partial_line){.kind = LINE_COUNT, .group = line->name, .count = line->count},
                      error);
}

bool chain_count_keywords(const path_list *files, line_writer *out, tacit_error **error) {
    return lines_read(files, LINES_AS_THEY_COME, count_keyword, out, error);
}

/* A reduce-side join: a group's total sorts first, and its members follow. */
typedef struct join {
    line_writer *out;
    buffer group;
    uint64_t total;
    size_t kept; /* candidates for each device */
    jaccard_shortlist list;
} join;

static bool start_group(join *self, const partial_line *line, tacit_error **error) {
    self->group.size = 0;
    buffer_add(&self->group, line->group);
    self->total = line->count;
    return !self->group.failed || fail_memory(error);
}

static bool check_member(const join *self, const partial_line *line, line_kind wanted, tacit_error **error) {
    if (line->kind != wanted)
        return fail(error, "this step takes the output of --step %s",
                    wanted == LINE_WORD ? "count-tacs and extract" : "count-keywords and filter");
    return (slice_equal(line->group, buffer_text(&self->group)) && line->count <= self->total) ||
           fail(error,
                "its group's total does not come before it; give both inputs of the join, and partition "
                "them by the key's second field");
}

static bool write_pairs(join *self, tacit_error **error) {
    bool ok = true;
    for (size_t index = 0; ok && index < self->list.count; index++) {
        const jaccard_candidate *each = &self->list.items[index];
        partial_line pair = {.kind = LINE_PAIR,
                             .group = each->word,
                             .name = buffer_text(&self->group),
                             .count = each->together,
                             .device_records = self->total};
        ok = line_write(self->out, &pair, error);
    }
    jaccard_shortlist_free(&self->list);
    return ok;
}

static bool filter_line(void *context, const partial_line *line, tacit_error **error) {
    join *self = context;
    if (line->kind == LINE_SKIPPED || line->kind == LINE_KEYED)
        return true;
    if (line->kind == LINE_TOTAL)
        return write_pairs(self, error) && start_group(self, line, error);
    return check_member(self, line, LINE_WORD, error) &&
           (jaccard_offer(&self->list, self->kept, (jaccard_candidate){line->name, line->count, 0}) ||
            fail_memory(error));
}

bool chain_filter(const path_list *files, size_t candidates, line_writer *out, tacit_error **error) {
    join self = {.out = out, .kept = candidates ? candidates : JACCARD_CANDIDATES};
    bool ok = lines_read(files, LINES_SORTED, filter_line, &self, error) && write_pairs(&self, error);
    jaccard_shortlist_free(&self.list);
    buffer_free(&self.group);
    return ok;
}

static bool score_line(void *context, const partial_line *line, tacit_error **error) {
    join *self = context;
    if (line->kind == LINE_COUNT)
        return start_group(self, line, error);
    partial_line score = {.kind = LINE_SCORE,
                          .group = line->name,
                          .name = line->group,
                          .count = line->count,
                          .device_records = line->device_records,
                          .word_records = self->total};
    return check_member(self, line, LINE_PAIR, error) && line_write(self->out, &score, error);
}

bool chain_coefficient(const path_list *files, line_writer *out, tacit_error **error) {
    join self = {.out = out};
    bool ok = lines_read(files, LINES_SORTED, score_line, &self, error);
    buffer_free(&self.group);
    return ok;
}
