#include "command.h"

#include <string.h>
#include <unistd.h>

static bool run(const call *self, tacit_error **error) {
    const char *path = call_flag(self, "output");
    bool prints = path ? !strcmp(path, "-") : !isatty(STDOUT_FILENO);
    return (prints || !path || tacit_options_set(self->options, "report", path, error)) &&
           tacit_report(self->options, prints ? write_output : NULL, NULL, error);
}

const command report_command = {
    .name = "report",
    .group = GROUP_EVERYDAY,
    .arguments = "--db FILE -o FILE.html",
    .summary = "Write a repository as one web page with charts",
    .details =
        "The page works offline and can be mailed. It shows how much is recognised, shares by name, brand,\n"
        "type, system and radio, and a table of the busiest 250,000 TACs, each with its evidence. Changes\n"
        "are those of the last load and of the manual answers after it, unless --since or --updates says.\n"
        "For a page about a stream, see --report in cluster and watch.\n\n"
        "Examples:\n"
        "  tacit report --db devices.db -o devices.html\n"
        "  tacit report --db devices.db -o week.html --since 2026-01-05\n",
    .options = "db since updates",
    .flags =
        (const tacit_option_info[]){{"output", "FILE", NULL, "The page, or - for standard output", 'o'}, {0}},
    .run = run,
};
