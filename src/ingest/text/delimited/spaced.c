#include "ingest/text/delimited/spaced.h"

#include "base/options.h"
#include "ingest/log/roles.h"
#include "ingest/text/delimited/cells.h"
#include "model/imei.h"

enum { SAMPLE_LINES = 200, ABSENT = MOST_COLUMNS };

/* Places among a line's words. */
typedef struct places {
    size_t identity; /* the last IMEI before the agent, or else the first after it */
    size_t product;  /* the first word such as Dalvik/2.1.0, or quoted text with one */
    size_t count;
    bool quoted, has_prose;
} places;

static places find_places(cell_list *words, slice line) {
    if (!cells_cut(words, line, ' ', CUT_QUOTED))
        cells_cut(words, line, ' ', CUT_PLAIN);
    places found = {ABSENT, ABSENT, words->count, false, false};
    size_t tac = ABSENT;
    for (size_t index = 0; index < MIN(words->count, ABSENT); index++) {
        slice word = words->items[index];
        imei id;
        if (found.product == ABSENT && looks_like_agent(word)) {
            found.product = index;
            found.quoted = word.data[0] == '"';
        } else if ((found.product == ABSENT || found.identity == ABSENT) && !imei_parse(word, 0, &id)) {
            *(word.size < HANDSET_DIGITS ? &tac : &found.identity) = index;
        }
    }
    if (found.identity == ABSENT && found.product != ABSENT)
        found.identity = tac;
    found.has_prose = found.identity + 1 < words->count && words->items[found.identity + 1].size &&
                      g_ascii_isalpha(words->items[found.identity + 1].data[0]);
    return found;
}

typedef struct census {
    size_t lines, with_identity, with_agent, quoted, identity_last;
    size_t product, after_identity; /* the earliest of each */
    size_t quoted_width;
} census;

static void count_line(census *self, const places *found) {
    bool has_product = found->product != ABSENT;
    self->lines++;
    self->with_identity += found->identity != ABSENT && (has_product || found->has_prose);
    self->with_agent += has_product;
    self->quoted += found->quoted;
    self->identity_last += found->identity + 1 == found->count && found->identity > found->product;
    self->product = MIN(self->product, found->product);
    self->after_identity = MIN(self->after_identity, found->identity + 1);
    self->quoted_width = found->quoted ? found->count : self->quoted_width;
}

/* Only a header with one word for the agent says how many columns follow it: "User Agent" would add one. */
static size_t name_columns(layout *self, cell_list *words, size_t agent, size_t width) {
    slice names = self->header;
    while (slice_starts(names, SLICE("#")))
        names = slice_from(names, 1);
    find_places(words, names);
    for (size_t column = 0; column < words->count && (column < width || column > agent); column++) {
        bool doubled;
        layout_add_column(self, cell_unwrap(words->items[column], &doubled));
        if (column == agent && !column_is_named(self, (int)agent, agent_names))
            break;
    }
    return MAX(width, self->width);
}

bool spaced_describe(layout *self, slice text, const tacit_options *options, bool declared) {
    census seen = {.product = ABSENT, .after_identity = ABSENT};
    cell_list words = {0};
    layout head = *self;
    bool wants_header = !option_is(options, "header", "no"),
         needs_header = option_is(options, "header", "yes");
    slice rest = text;
    for (uint64_t number = 1; rest.size && number <= SAMPLE_LINES; number++) {
        slice line = slice_take_line(&rest);
        if (!slice_trim(line).size || line.size > LONGEST_LINE)
            continue;
        places found = find_places(&words, line);
        bool is_row = found.identity != ABSENT || found.product != ABSENT;
        if (seen.lines || !wants_header || (is_row && (head.named || !needs_header))) {
            count_line(&seen, &found);
        } else if (line.data[0] != '-' && line.data[0] != '=') {
            head.titles += head.named;
            head.named = true;
            head.header = line;
            head.body = (size_t)(rest.data - text.data);
            head.lines_above_body = number;
        }
    }
    bool is_log = 2 * seen.with_identity > seen.lines || (declared && 2 * seen.with_agent > seen.lines);
    if (is_log) {
        size_t agent = seen.with_agent ? seen.product : seen.after_identity;
        bool quoted = 2 * seen.quoted > seen.with_agent;
        size_t width = quoted ? seen.quoted_width : agent + 1 + (2 * seen.identity_last > seen.lines);
        *self = head;
        self->delimiter = ' ';
        self->elastic = (int)agent;
        width = self->named ? name_columns(self, &words, agent, width) : width;
        while (self->width < width)
            layout_add_column(self, SLICE(""));
    }
    free(words.items);
    return is_log;
}
