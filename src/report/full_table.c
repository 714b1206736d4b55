/* The table of every key: its controls as markup, and its rows as data for the scripts. */
#include "base/json_text.h"
#include "report/charts.h"
#include "report/repository_page.h"

/* These bound the file. The rows that come first get the catalogues' cells. */
enum { MOST_ROWS = 250000, MOST_CATALOG_BYTES = 8 << 20 };

/* A row has these cells as they are. Any other text is a place in `texts`, where it stands once. */
static const int plain_columns[] = {COLUMN_TAC,        COLUMN_MODEL,    COLUMN_NAME,
                                    COLUMN_BRAND,      COLUMN_FAMILY,   COLUMN_STATUS,
                                    COLUMN_CONFIDENCE, COLUMN_HANDSETS, COLUMN_RECORDS};

typedef struct data_writer {
    const census *all;
    GArray *columns; /* of a row */
    buffer json;
    dictionary texts;
    size_t catalog_bytes;
} data_writer;

char *table_address(const char *name, const char *value) {
    g_autofree char *escaped = g_uri_escape_string(value, NULL, FALSE);
    return g_strconcat("#all?", name, "=", escaped, NULL);
}

static void add_shared(data_writer *self, const char *text) {
    uint32_t id = dictionary_add(&self->texts, slice_of(text ? text : ""));
    self->json.failed = self->json.failed || id == NO_ID;
    buffer_printf(&self->json, ",%u", id);
}

/* Ends the object, and moves it to the page. */
static void finish_data(data_writer *self, const char *id, buffer *out) {
    buffer_printf(&self->json, ",\"texts\":[");
    for (size_t index = 0; index < self->texts.count; index++) {
        buffer_add(&self->json, index ? SLICE(",\n") : SLICE(""));
        json_add_string(&self->json, self->texts.texts[index]);
    }
    buffer_printf(&self->json, "]}");
    html_add_data(out, id, &self->json);
    self->json.size = 0;
    dictionary_clear(&self->texts);
}

static void add_cells(data_writer *self, size_t device) {
    for (guint index = 0; index < self->columns->len; index++) {
        int column = g_array_index(self->columns, int, index);
        tacit_value value = devices_value(self->all->devices, device, column);
        if (index >= G_N_ELEMENTS(plain_columns) && column_type(column) == TACIT_TEXT) {
            bool is_time = column == COLUMN_FIRST_SEEN || column == COLUMN_LAST_SEEN;
            g_autofree char *day = is_time ? g_strndup(value.text, strlen("2026-01-31")) : NULL;
            add_shared(self, day ? day : value.text);
            continue;
        }
        buffer_add_char(&self->json, index ? ',' : '[');
        if (column_type(column) == TACIT_TEXT)
            json_add_string(&self->json, slice_of(value.text));
        else
            buffer_add(&self->json, slice_of(*value.text ? value.text : "null"));
    }
}

static void add_column_names(data_writer *self) {
    buffer_printf(&self->json, ",\"columns\":[\"key\"");
    for (guint index = 1; index < self->columns->len; index++)
        buffer_printf(&self->json, ",\"%s\"", device_columns[g_array_index(self->columns, int, index)].name);
    buffer_printf(&self->json, ",\"review\",\"band\",\"added\"],\"shared\":[\"band\"");
    for (guint index = G_N_ELEMENTS(plain_columns); index < self->columns->len; index++)
        if (column_type(g_array_index(self->columns, int, index)) == TACIT_TEXT)
            buffer_printf(&self->json, ",\"%s\"",
                          device_columns[g_array_index(self->columns, int, index)].name);
    buffer_add_char(&self->json, ']');
}

/* The updates' times, and each [update, model, status] of the keys that have had several answers. */
static void add_history(data_writer *self) {
    const census *all = self->all;
    buffer *json = &self->json;
    buffer_printf(json, ",\"baseline\":%.0f,\"updates\":[", (double)all->baseline);
    for (guint index = 0; index < all->updates->len; index++)
        buffer_printf(json, "%s%" G_GINT64_FORMAT, index ? "," : "",
                      g_array_index(all->updates, int64_t, index) / 1000);
    buffer_printf(json, "],\"history\":[");
    size_t count = 0;
    for (const census_row *row = all->rows; row < all->rows + all->count + all->removed; row++) {
        if (row->past_count < 2 || count == MOST_ROWS)
            continue;
        buffer_add(json, count++ ? SLICE(",\n[") : SLICE("["));
        json_add_string(json, slice_of(row->key));
        for (const past_answer *past = all->past + row->first_past;
             past < all->past + row->first_past + row->past_count; past++) {
            buffer_printf(json, ",[%" G_GINT64_FORMAT, past->update);
            add_shared(self, past->model);
            add_shared(self, past->status == NO_STATUS ? "" : status_wordings[past->status].name);
            buffer_add_char(json, ']');
        }
        buffer_add_char(json, ']');
    }
    buffer_add_char(json, ']');
}

static void add_rows(data_writer *self, size_t count) {
    const census *all = self->all;
    buffer_printf(&self->json, "{\"noun\":\"%s\",\"isWhole\":%s", all->noun,
                  count == all->count &&
                          devices_rows(all->devices) - devices_seen_end(all->devices) <= MOST_ROWS
                      ? "true"
                      : "false");
    add_column_names(self);
    add_history(self);
    buffer_printf(&self->json, ",\"rows\":[");
    for (const census_row *row = all->rows; row < all->rows + count; row++) {
        buffer_add(&self->json, row > all->rows ? SLICE(",\n") : SLICE(""));
        add_cells(self, row->device);
        buffer_printf(&self->json, ",%d", devices_need_review(all->devices, row->device));
        add_shared(self, row->band == NO_BAND ? "" : confidence_bands[row->band].name);
        buffer_printf(&self->json, ",%" G_GINT64_FORMAT "]",
                      row->past_count ? all->past[row->first_past].update : 0);
    }
    buffer_add_char(&self->json, ']');
}

/* Shared texts, after any of the caller's own. */
static void add_details(data_writer *self, size_t device, const int *columns, size_t count) {
    const tacit_devices *devices = self->all->devices;
    const char *model = devices_cell(devices, device, COLUMN_MODEL);
    for (size_t index = 0; index < count; index++) {
        /* With a tab in place of the model, most reasons are alike. */
        g_autoptr(GString) text = g_string_new(devices_cell(devices, device, columns[index]));
        if (columns[index] == COLUMN_REASON && *model)
            g_string_replace(text, model, "\t", 1);
        add_shared(self, text->str);
    }
    add_shared(self, devices_source(devices, device, COLUMN_NAME));
    add_shared(self, devices_source(devices, device, COLUMN_BRAND));
    for (int column = BUILT_IN_COLUMNS, has_room = self->catalog_bytes < MOST_CATALOG_BYTES;
         has_room && column < devices_width(devices); column++) {
        size_t before = self->json.size, known = self->texts.count;
        const char *cell = devices_cell(devices, device, column);
        add_shared(self, cell);
        self->catalog_bytes += self->json.size - before + (self->texts.count > known ? strlen(cell) : 0);
    }
    buffer_add_char(&self->json, ']');
}

/* What only an opened row needs, and the keys that only a catalogue has. */
static void add_all_details(data_writer *self, size_t count) {
    const tacit_devices *devices = self->all->devices;
    buffer *json = &self->json;
    buffer_printf(json, ",\"headings\":[");
    for (int column = BUILT_IN_COLUMNS; column < devices_width(devices); column++) {
        buffer_add(json, column > BUILT_IN_COLUMNS ? SLICE(",") : SLICE(""));
        json_add_string(json, slice_of(devices_column_name(devices, column)));
    }
    buffer_printf(json, "],\"details\":[");
    for (size_t index = 0; index < count; index++) {
        size_t start = json->size + (index > 0);
        buffer_add(json, index ? SLICE(",") : SLICE(""));
        add_details(self, self->all->rows[index].device, (int[]){COLUMN_REASON, COLUMN_RUNNER_UP}, 2);
        if (!json->failed)
            json->data[start] = '[';
    }
    buffer_printf(json, "],\"listed\":[");
    size_t first = devices_seen_end(devices);
    for (size_t device = first; device < MIN(devices_rows(devices), first + MOST_ROWS); device++) {
        buffer_add(json, device > first ? SLICE(",\n[") : SLICE("["));
        json_add_string(json, slice_of(devices_cell(devices, device, COLUMN_TAC)));
        add_details(self, device, (int[]){COLUMN_NAME, COLUMN_BRAND, COLUMN_TYPE}, 3);
    }
    buffer_add_char(json, ']');
}

static void add_filters(buffer *out) {
    html_add(out, "<select id='filter' name='show' aria-label='Show'><option value=''>Everything"
                  "<option value='review'>Needs review<option value='unnamed'>Still to be named"
                  "<optgroup label='Status'>");
    for (const status_wording *words = status_wordings; words < status_wordings + STATUSES; words++)
        html_add(out, "<option value='%s'>%s", words->name, words->label);
    html_add(out, "</optgroup><optgroup label='Confidence'>");
    for (const confidence_band *band = confidence_bands; band < confidence_bands + BANDS; band++)
        html_add(out, "<option value='%s'>%s", band->name, band->label);
    html_add(out,
             "</optgroup><optgroup label='Changes'><option value='new'>New<option value='changed'>Changed"
             "<option value='removed'>Removed</optgroup></select>"
             "<label id='span' hidden>since <input type='date' id='since'></label>");
}

static void add_controls(buffer *out, const census *all) {
    html_add(
        out,
        "<noscript><p>This table needs JavaScript. Save the file and open it in a web browser.</p></noscript>"
        "<div id='browser' hidden><div class='controls'>"
        "<input type='search' id='search' autocomplete='off' aria-label='Search' placeholder='%s, name or "
        "brand'>",
        strcmp(all->noun, "TAC") ? "Key" : "TAC, IMEI");
    add_filters(out);
    html_add(out, "<button id='download'>Save as CSV</button></div>\n<div class='controls' id='facets'></div>"
                  "<p id='notice' role='status'></p><table><thead><tr>");
    const char *const columns[][3] = {{"key", all->noun, ""},
                                      {"model", "Device", ""},
                                      {"brand", "Brand", ""},
                                      {"status", "Status", ""},
                                      {"confidence", "Confidence", "number"},
                                      {"handsets", "Handsets", "number"},
                                      {"records", "Records", "number"}};
    for (size_t index = 0; index < G_N_ELEMENTS(columns); index++)
        html_add(out, "<th data-sort='%s' class='%s'><button>%s</button>", columns[index][0],
                 columns[index][2], columns[index][1]);
    html_add(out, "</thead><tbody id='rows'></tbody></table><div class='controls'>"
                  "<span id='position' role='status'></span><button id='previous'>Previous</button>"
                  "<button id='next'>Next</button></div></div>\n");
}

bool add_full_table(buffer *out, const census *all, repository *store, tacit_error **error) {
    size_t count = MIN(all->count, MOST_ROWS);
    g_autofree char *title =
        count < all->count ? g_strdup_printf("The busiest %s %ss", figure_count(MOST_ROWS).text, all->noun)
                           : g_strdup_printf("Every %s", all->noun);
    html_begin_card(out, "all", title, true);
    html_add(out, "<p>Choose a row to see its evidence, or a heading to sort by it.</p>");
    add_controls(out, all);
    html_end_card(out);

    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_append_vals(columns, plain_columns, G_N_ELEMENTS(plain_columns));
    for (int column = 0; column < BUILT_IN_COLUMNS; column++)
        if (device_columns[column].uses & IS_ATTRIBUTE || column == COLUMN_FIRST_SEEN ||
            column == COLUMN_LAST_SEEN)
            columns_include(columns, column);
    data_writer data = {.all = all, .columns = columns};
    add_rows(&data, count);
    finish_data(&data, "table-data", out);
    buffer_add_char(&data.json, '{');
    bool ok = add_evidence(&data.json, all, count, store, error);
    add_all_details(&data, count);
    finish_data(&data, "evidence-data", out);
    buffer_free(&data.json);
    dictionary_free(&data.texts);
    return ok;
}
