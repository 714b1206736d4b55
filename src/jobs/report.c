#include "base/error.h"
#include "base/options.h"
#include "lookup/devices.h"
#include "report/page_file.h"
#include "report/repository_page.h"

#include <tacit/report.h>

static const char *name_of(void *devices, slice key) {
    size_t row = devices_find(devices, key);
    const char *source = devices_source(devices, row, COLUMN_NAME);
    return source && strstr(source, "catalogue") ? devices_cell(devices, row, COLUMN_NAME) : "";
}

static bool write_page(buffer *page, repository *store, const tacit_options *options, tacit_error **error) {
    tacit_devices *devices = devices_load(store, NULL, false, error);
    census_request request = {store, (int64_t)option_number(options, "updates"), name_of, devices};
    bool ok = devices && repository_page_write(page, &request, error);
    tacit_devices_free(devices);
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
