#include "command.h"

static bool run(const call *self, tacit_error **error) {
    if (call_flag(self, "interface"))
        stop_on_signals(self);
    return print_table(self, tacit_learn(self->arguments, self->argument_count, self->options, error), error);
}

const command learn_command = {
    .name = "learn",
    .group = GROUP_EVERYDAY,
    .arguments = "INPUT...",
    .most_arguments = ANY_NUMBER,
    .summary = "Recognise the model of each TAC in logs or captures",
    .details = "An INPUT is a file, a folder, or - for standard input, plain or in gzip or zstd. The format\n"
               "and the IMEI and User-Agent columns are found by name and content; the summary says which.\n"
               "With --db it adds the evidence to a repository, each file once, and prints all its answers.\n"
               "A file that cannot be read is then named, the rest are loaded, and the exit status is 1.\n"
               "Limits: 1 MiB a line, 8 KiB an agent, 5 million TACs. Past --memory, it spills to TMPDIR.\n\n"
               "Examples:\n"
               "  tacit learn logs/ > models.tsv\n"
               "  tacit learn monday.tsv.gz --db devices.db\n"
               "  tacit learn lake/day=2026-03-02 --db devices.db --load-id 2026-03-02\n"
               "  tacit learn xdr.gz --imei 7 --agent 58 --output csv\n"
               "  tacit learn day.tsv --method jaccard --coverage 0.9\n"
               "  tacit learn http.log --sessions radius.pcap\n",
    .options = "db " METHOD_OPTIONS " coverage add " LOG_OPTIONS " " EVIDENCE_OPTIONS
               " interface filter wait load-id trust-key",
    .prints_table = true,
    .run = run,
};
