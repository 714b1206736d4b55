#include "report/repository_page.h"

#include "base/error.h"
#include "base/timestamp.h"
#include "report/assets.h"
#include "report/charts.h"

static void add_introduction(buffer *out, const census *all) {
    html_add(out, "<p>Which models are in use, learned from what the devices say about themselves");
    if (all->first_seen != NO_TIME)
        html_add(out, " in traffic from %s to %s", figure_time(all->first_seen).text,
                 figure_time(all->last_seen).text);
    html_add(out, ". ");
    if (!strcmp(all->noun, "TAC"))
        html_add(out,
                 "A <b>TAC</b> is the first eight digits of a handset's IMEI, and stands for its model. ");
    else
        html_add(out, "A <b>key</b> is the value by which the logs were grouped into devices. ");
    html_add(out, "A <b>record</b> is one request in a log.</p>\n");
    if (all->count)
        html_add(out, "<nav><a href='#all'>Look up a %s</a></nav>\n", all->noun);
}

static void add_share_tile(buffer *out, const census *all, weight by, const char *things) {
    g_autofree char *label = g_strdup_printf("of %s recognised", things);
    html_add_tile(out, figure_share(all->recognised[by], all->totals[by]).text, label, "%s of %s",
                  figure_count(all->recognised[by]).text, figure_count(all->totals[by]).text);
}

static void add_headlines(buffer *out, const census *all) {
    g_autofree char *keys = g_strconcat(all->noun, "s", NULL);
    html_add(out, "<section id='headlines' class='tiles wide'>\n");
    add_share_tile(out, all, BY_RECORDS, "records");
    if (all->totals[BY_HANDSETS])
        add_share_tile(out, all, BY_HANDSETS, "handsets");
    else
        html_add_tile(out, "No", "count of handsets", "the logs had no serial numbers");
    add_share_tile(out, all, BY_KEYS, keys);
    html_add(out, "</section>\n");
}

bool repository_page_write(buffer *out, repository *store, int64_t baseline, tacit_error **error) {
    census all;
    bool ok = census_read(&all, store, baseline, error);
    if (ok) {
        g_autofree char *name = g_filename_display_basename(repository_path(store));
        g_autofree char *script = g_strconcat(asset_devices_js, asset_table_js, NULL);
        page_frame frame = {
            .title = "Devices on the network", .subject = name, .script = all.count ? script : NULL};
        html_begin(out, &frame);
        add_introduction(out, &all);
        html_end_header(out);
        if (all.count) {
            add_headlines(out, &all);
            add_shares(out, &all);
            add_statuses(out, &all);
            add_coverage(out, &all);
            add_confidence(out, &all);
            add_unknowns(out, &all);
            add_changes(out, &all);
            ok = add_full_table(out, &all, store, error);
        } else {
            html_add(out, "<p class='card wide'>No traffic has been loaded yet.</p>\n");
        }
        html_end(out, &frame);
    }
    census_free(&all);
    return ok && (!out->failed || fail_memory(error));
}
