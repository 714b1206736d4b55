#include "base/error.h"
#include "base/options.h"
#include "jobs/lookup/changes.h"
#include "report/page_file.h"
#include "report/repository_page.h"

#include <tacit/report.h>

bool tacit_report(const tacit_options *options, tacit_writer *write, void *context, tacit_error **error) {
    const char *path = option_text(options, "report");
    if (!path && !write)
        return fail_misuse(error, "name the report's file, as in -o report.html");
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error);
    buffer page = {0};
    int64_t baseline;
    bool ok = store && (!path || page_file_check(path, NULL, options, error)) &&
              repository_begin(store, error) && baseline_of_options(store, options, 0, &baseline, error) &&
              repository_page_write(&page, store, baseline, error);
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
