#include "command.h"

#include <unistd.h>

static const tacit_option_info flags[] = {
    {"sessions", NULL, NULL, "Print the session table in place of the requests", 0},
    {"all", NULL, NULL, "Also print requests without a handset, or handsets without a session", 0},
    {0},
};

static bool run(const call *self, tacit_error **error) {
    unsigned wanted = (call_flag(self, "sessions") ? TACIT_EXTRACT_SESSIONS : 0) |
                      (call_flag(self, "all") ? TACIT_EXTRACT_ALL : 0);
    if (call_flag(self, "interface"))
        stop_on_signals(self);
    if (!call_flag(self, "output") && isatty(STDOUT_FILENO) &&
        !tacit_options_set(self->options, "output", "table", error))
        return false;
    return tacit_extract(self->arguments, self->argument_count, wanted, self->options, write_output, NULL,
                         error);
}

const command extract_command = {
    .name = "extract",
    .group = GROUP_PREPARING,
    .arguments = "CAPTURE...",
    .most_arguments = ANY_NUMBER,
    .summary = "Turn packet captures into a log of IMEIs and User-Agents",
    .details =
        "Learns sessions from GTPv1-C, GTPv2-C, PFCP and RADIUS accounting, and prints time, imei, cell,\n"
        "host and user_agent for each HTTP request and SIP REGISTER that it can join to its handset.\n"
        "--hosts host adds a row for each TLS ClientHello and DNS question, and --radio radio a column.\n"
        "A capture is pcap or pcapng, perhaps compressed; a folder of them; or - for standard input.\n"
        "Give rotated files in order: sessions carry over. `tacit learn` also reads captures directly.\n\n"
        "Examples:\n"
        "  tacit extract gn.pcap.gz > requests.tsv\n"
        "  tacit extract s5.pcap --hosts host --radio radio --output csv > flows.csv\n"
        "  tacit extract --sessions radius/ > sessions.tsv\n"
        "  tcpdump -i eth1 -U -w - | tacit extract -\n"
        "  tacit extract --interface eth1 --filter 'not tcp port 443'\n",
    .options = "hosts radio output interface filter strict memory",
    .flags = flags,
    .run = run,
};
