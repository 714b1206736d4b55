#include "ingest/layout.h"

#include "base/error.h"
#include "base/options.h"
#include "model/scrub.h"

enum { LISTED_COLUMNS = 24, LONGEST_LABEL = 40 };

/* A new format's NAME_format is registered here. The first that matches wins, and the last matches anything.
 */
#define TEXT_FORMATS(EACH) EACH(zeek) EACH(w3c) EACH(json_lines) EACH(squid) EACH(combined) EACH(delimited)

#define DECLARE(name) extern const table_format name##_format;
#define ADDRESS(name) &name##_format,
TEXT_FORMATS(DECLARE)
const table_format *const text_formats[] = {TEXT_FORMATS(ADDRESS) NULL};

char *column_name_fold(const char *name) {
    char *folded = g_utf8_strdown(name, -1), *end = folded;
    for (const char *at = folded; *at; at++)
        if (g_ascii_isalnum(*at) || (*at & 0x80))
            *end++ = *at;
    *end = '\0';
    return folded;
}

static bool has_word(const char *words, const char *word) {
    for (slice rest = slice_of(words); rest.size;) {
        slice each = slice_take(&rest, ' ');
        if (each.size == strlen(word) && slice_starts_nocase(each, slice_of(word)))
            return true;
    }
    return false;
}

static bool is_told_by_content(const tacit_options *options) {
    return has_word("auto pcap pcapng capture parquet", option_text(options, "format"));
}

bool format_is_allowed(const table_format *format, const tacit_options *options) {
    const char *wanted = option_text(options, "format");
    return is_told_by_content(options) || has_word(format->name, wanted) ||
           (format->other_names && has_word(format->other_names, wanted));
}

static bool is_binary(slice text) {
    size_t size = MIN(text.size, 512), controls = 0;
    for (size_t index = 0; index < size; index++)
        controls += (unsigned char)text.data[index] < '\t' && text.data[index] != '\1';
    return controls > 2 && controls * 50 > size &&
           !slice_starts(slice_from(text, size - 2), (slice){"\0\0", 2});
}

/* Files that hold enough text to pass for a table. */
static const char *other_kind(slice text) {
    enum { TAR_MAGIC_AT = 257 };
    if (slice_starts(text, (slice){"SQLite format 3", 16}))
        return "a database, not a log; a repository goes after --db";
    if (text.size > TAR_MAGIC_AT && !text.data[TAR_MAGIC_AT - 1] &&
        slice_starts(slice_from(text, TAR_MAGIC_AT), SLICE("ustar")))
        return "a tar archive; unpack it, and give its folder";
    if (slice_starts(text, SLICE("<?xml")) || slice_starts_nocase(text, SLICE("<!doctype html")) ||
        slice_starts_nocase(text, SLICE("<html")))
        return "XML or a web page, not a table; save it as CSV";
    return slice_starts(text, SLICE("{\\rtf")) ? "rich text; save it as plain text" : NULL;
}

layout *layout_detect(slice sample, const tacit_options *options, tacit_error **error) {
    bool by_content = is_told_by_content(options);
    slice text = slice_from(sample, byte_order_mark_size(sample));
    if (by_content && other_kind(text)) {
        fail(error, "this is %s", other_kind(text));
        return NULL;
    }
    if (by_content && is_binary(text)) {
        fail(error, "this is binary data, or UTF-16 without a byte-order mark; save it as UTF-8 text");
        return NULL;
    }
    /* The first that matches, or else the last that is allowed. */
    const table_format *chosen = NULL;
    g_autoptr(GString) names = g_string_new("auto");
    for (const table_format *const *format = text_formats; *format; format++) {
        g_string_append_printf(names, ", %s", *format == &delimited_format ? "tsv, csv" : (*format)->name);
        if (format_is_allowed(*format, options) && (chosen = *format)->matches(text))
            break;
    }
    if (chosen)
        return layout_describe(chosen, sample, options, error);
    fail_misuse(error, "--format takes %s or parquet here, not '%s'", names->str,
                option_text(options, "format"));
    return NULL;
}

layout *layout_new(const table_format *format, const tacit_options *options) {
    layout *self = g_new(layout, 1);
    *self = (layout){.format = format,
                     .decimal_mark = '.',
                     .elastic = NO_COLUMN,
                     .simd = options_simd(options),
                     .time_cell = NO_COLUMN};
    return self;
}

static layout *describe(const table_format *format, const layout *earlier, slice sample,
                        const tacit_options *options, tacit_error **error) {
    layout *self = layout_new(format, options);
    size_t mark = byte_order_mark_size(sample);
    self->earlier = earlier;
    bool described = format->describe(self, slice_from(sample, mark), options, error);
    self->earlier = NULL;
    self->body += mark;
    return layout_finish(self, (slice){sample.data, self->body}, described, error);
}

layout *layout_describe(const table_format *format, slice sample, const tacit_options *options,
                        tacit_error **error) {
    return describe(format, NULL, sample, options, error);
}

layout *layout_describe_below(const layout *earlier, slice sample, const tacit_options *options,
                              tacit_error **error) {
    return describe(earlier->format, earlier, sample, options, error);
}

layout *layout_finish(layout *self, slice preamble, bool described, tacit_error **error) {
    self->preamble = (slice){g_memdup2(preamble.data, preamble.size), preamble.size};
    char *header = g_malloc0(self->header.size + 1);
    self->header.data = self->header.size ? memcpy(header, self->header.data, self->header.size) : header;
    if (!described || (self->width > MOST_COLUMNS &&
                       !fail(error, "more than %d columns, which is the limit", MOST_COLUMNS))) {
        layout_free(self);
        return NULL;
    }
    if (!self->least_width)
        self->least_width = self->width;
    self->selected = g_new(int, self->width + 1);
    for (; self->selected_count < self->width; self->selected_count++)
        self->selected[self->selected_count] = (int)self->selected_count;
    return self;
}

void layout_select(layout *self, const int *columns, size_t count) {
    int *selected = g_memdup2(columns, count * sizeof *columns);
    g_free(self->selected);
    self->selected = selected;
    self->selected_count = count;
}

void layout_free(layout *self) {
    if (!self)
        return;
    for (size_t column = 0; column < self->width; column++)
        g_free(self->names[column]);
    g_free((void *)self->names);
    g_free((void *)self->header.data);
    g_free((void *)self->preamble.data);
    g_free(self->selected);
    g_free(self->details);
    for (typed_rows *each = self->first_rows; each && each->batch; each++)
        typed_rows_release(each);
    g_free(self->first_rows);
    g_free(self);
}

value_kind layout_column_kind(const layout *self, int column) {
    return self->first_rows ? self->first_rows->batch->columns[column]->kind : VALUE_TEXT;
}

void layout_add_column(layout *self, slice name) {
    if (!(self->width & (self->width - 1)))
        self->names = g_renew(char *, self->names, MAX(1, 2 * self->width));
    name = slice_trim(name);
    self->names[self->width] =
        name.size ? g_utf8_make_valid(name.data, (gssize)name.size) : g_strdup_printf("%zu", self->width + 1);
    self->width++;
}

/* How many columns have this name, give or take case and punctuation, and the first of them. */
static size_t count_named(const layout *self, const char *name, int *first) {
    g_autofree char *valid = g_utf8_make_valid(name, -1), *wanted = column_name_fold(valid);
    size_t count = 0;
    for (size_t column = self->width; *wanted && column--;) {
        g_autofree char *folded = column_name_fold(self->names[column]);
        if (!strcmp(folded, wanted)) {
            *first = (int)column;
            count++;
        }
    }
    return count;
}

int layout_find(const layout *self, const char *names) {
    g_auto(GStrv) list = g_strsplit(names, " ", 0);
    int column = NO_COLUMN;
    for (char **name = list; self->named && *name && !count_named(self, *name, &column);)
        name++;
    return column;
}

/* A row of data may have been taken for the header, and then any cell may be personal, such as a host. */
static bool header_may_be_data(const layout *self) {
    buffer masked = {0};
    bool has_ids = mask_ids(self->header, &masked);
    buffer_free(&masked);
    return has_ids;
}

char *layout_label(const layout *self, int column) {
    if (!self->named || header_may_be_data(self))
        return g_strdup_printf("column %d", column + 1);
    buffer name = {0};
    mask_ids(slice_of(self->names[column]), &name);
    g_autofree char *shown =
        g_utf8_make_valid(buffer_text(&name).data, (gssize)MIN(name.size, LONGEST_LABEL));
    buffer_free(&name);
    return g_strdup_printf("column %d (%s)", column + 1, shown);
}

bool layout_resolve(const layout *self, const char *flag, const char *given, int *column,
                    tacit_error **error) {
    guint64 number;
    if (g_ascii_string_to_unsigned(given, 10, 1, self->width, &number, NULL)) {
        *column = (int)number - 1;
        return true;
    }
    size_t exact = 0;
    for (size_t index = self->width; self->named && index--;)
        if (!strcmp(self->names[index], given)) {
            *column = (int)index;
            exact++;
        }
    size_t count = exact || !self->named ? exact : count_named(self, given, column);
    if (count == 1)
        return true;
    if (!self->named)
        return fail_misuse(error, "--%s %s: there is no header, so give a number from 1 to %zu", flag, given,
                           self->width);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t index = 0; index < MIN(self->width, LISTED_COLUMNS); index++) {
        g_autofree char *label = layout_label(self, (int)index);
        g_string_append_printf(list, "%s%s", index ? ", " : "", label + (index ? strlen("column ") : 0));
    }
    return fail_misuse(error, "--%s %s: %s; there are %s%s", flag, given,
                       count ? "several columns have that name, so give a number" : "no such column",
                       list->str, self->width > LISTED_COLUMNS ? " and more" : "");
}
