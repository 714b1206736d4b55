/* The table of every key: its controls as markup, and its rows and their evidence as data for the script. */
#include "base/json_text.h"
#include "report/charts.h"
#include "report/repository_page.h"

/* Bounds the file, at about 200 bytes a row. */
enum { MOST_ROWS = 250000 };

static void add_row(buffer *json, const census *all, const census_row *row) {
    bool changed = !strcmp(row->change, "changed");
    const char *texts[] = {row->key,
                           row->model,
                           row->name,
                           row->brand,
                           row->family,
                           status_wordings[row->status].name,
                           row->first_seen,
                           row->last_seen,
                           all->spans_history ? "" : row->change,
                           !changed                                ? ""
                           : row->old_status < RECOGNISED_STATUSES ? row->old_model
                                                                   : status_wordings[row->old_status].label};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++) {
        buffer_add_char(json, index ? ',' : '[');
        json_add_string(json, slice_of(texts[index]));
    }
    buffer_add_char(json, ',');
    json_add_number(json, row->confidence, 3);
    buffer_printf(json, ",%.0f,%.0f]", row->weights[BY_HANDSETS], row->weights[BY_RECORDS]);
}

static void add_rows(buffer *json, const census *all, size_t count) {
    buffer_printf(json,
                  "{\"noun\":\"%s\",\"columns\":[\"key\",\"model\",\"name\",\"brand\",\"family\",\"status\","
                  "\"first_seen\",\"last_seen\",\"change\",\"was\",\"confidence\",\"handsets\",\"records\"],"
                  "\"rows\":[",
                  all->noun);
    for (size_t index = 0; index < count; index++) {
        buffer_add(json, index ? SLICE(",\n") : SLICE(""));
        add_row(json, all, &all->rows[index]);
    }
    buffer_printf(json, "]}");
}

static void add_controls(buffer *out, const census *all) {
    html_add(
        out,
        "<noscript><p>This table needs JavaScript. Save the file and open it in a web browser.</p></noscript>"
        "<div id='browser' hidden><div class='controls'>"
        "<input type='search' id='search' aria-label='Search' placeholder='%s, model or brand'>"
        "<select id='filter' aria-label='Show'><option value=''>Everything",
        strcmp(all->noun, "TAC") ? "Key" : "TAC, IMEI");
    for (const status_wording *words = status_wordings; words < status_wordings + STATUSES; words++)
        html_add(out, "<option value='%s' title='%s'>%s", words->name, words->meaning, words->label);
    html_add(out,
             "<option value='unnamed'>Still to be named<option value='new'>New<option value='changed'>Changed"
             "</select><button id='download'>Save as CSV</button></div>\n<table><thead><tr>");
    const char *const columns[][3] = {{"key", all->noun, ""},
                                      {"model", "Model", ""},
                                      {"brand", "Brand", "optional"},
                                      {"status", "Status", "optional"},
                                      {"confidence", "Confidence", "number optional"},
                                      {"handsets", "Handsets", "number optional"},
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
    buffer json = {0};
    add_rows(&json, all, count);
    html_add_data(out, "table-data", &json);
    json.size = 0;
    bool ok = add_evidence(&json, all, count, store, error);
    html_add_data(out, "evidence-data", &json);
    buffer_free(&json);
    return ok;
}
