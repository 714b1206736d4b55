#include "base/error.h"
#include "base/options.h"
#include "ingest/log/roles.h"
#include "lookup/devices.h"
#include "report/page_file.h"
#include "report/repository_page.h"

#include <tacit/report.h>

typedef struct names {
    tacit_devices *devices;
    size_t column; /* 0 when no catalogue has marketing names */
} names;

static const char *name_of(void *context, slice key) {
    const names *self = context;
    return self->column ? devices_row(self->devices, devices_find(self->devices, key))[self->column] : "";
}

static bool write_page(buffer *page, repository *store, const tacit_options *options, tacit_error **error) {
    names known = {devices_load(store, NULL, false, error), 0};
    if (!known.devices)
        return false;
    for (size_t column = known.devices->names->len; column-- > ANSWER_CELLS;)
        if (name_matches(known.devices->names->pdata[column], "marketingname commercialname name"))
            known.column = column;
    census_request request = {store, (int64_t)option_number(options, "updates"), name_of, &known};
    bool ok = repository_page_write(page, &request, error);
    tacit_devices_free(known.devices);
    return ok;
}

bool tacit_report(const tacit_options *options, tacit_writer *write, void *context, tacit_error **error) {
    const char *path = option_text(options, "report");
    if (!path && !write)
        return fail_misuse(error, "name the report's file, as in -o report.html");
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error);
    buffer page = {0};
    bool ok = store && (!path || page_file_check(path, NULL, options, error)) &&
              repository_begin(store, error) && write_page(&page, store, options, error);
    repository_close(store);
    ok = ok && (!path || page_file_save(path, buffer_text(&page), error)) &&
         (!write || write(context, page.data, page.size, error));
    if (ok && path) {
        g_autofree char *size = g_format_size(page.size);
        say(options, TACIT_SUMMARY, "wrote %s (%s); open it in a web browser", path, size);
    }
    buffer_free(&page);
    return ok;
}
