/* Packets from a network interface. */
#include "base/error.h"
#include "base/options.h"
#include "ingest/capture/packets.h"

#if TACIT_PCAP

#include <pcap/pcap.h>
#include <poll.h>

enum { KERNEL_BUFFER_BYTES = 64 << 20, DELIVERY_MILLISECONDS = 50 };

typedef struct live_reader {
    packet_reader base;
    const tacit_options *options;
    pcap_t *pcap;
    char *name;
    int64_t last_call; /* once asked to stop, when to stop waiting for what the kernel still holds */
} live_reader;

static frame_status end_capture(const live_reader *self) {
    struct pcap_stat counts;
    if (!pcap_stats(self->pcap, &counts) && counts.ps_drop)
        say(self->options, TACIT_WARNING,
            "%s: the kernel dropped %u packets that came too fast; narrow the capture with --filter",
            self->name, counts.ps_drop);
    return FRAMES_ENDED;
}

static bool should_end(live_reader *self) {
    if (!options_stop_requested(self->options))
        return false;
    if (!self->last_call)
        self->last_call = g_get_monotonic_time() + 3 * DELIVERY_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    return g_get_monotonic_time() > self->last_call;
}

static frame_status next_frame(packet_reader *base, int patience, frame *out, tacit_error **error) {
    live_reader *self = (live_reader *)base;
    /* Even endless patience ends, so that a silent link doesn't outlast a cancelled job. */
    for (int left = patience == ENDLESS_PATIENCE ? DELIVERY_MILLISECONDS : patience; !should_end(self);
         left -= DELIVERY_MILLISECONDS) {
        struct pcap_pkthdr *header;
        const unsigned char *bytes;
        int status = pcap_next_ex(self->pcap, &header, &bytes);
        if (status == 1) {
            *out = frame_from_pcap(header, bytes, pcap_datalink(self->pcap));
            return FRAME_READ;
        }
        if (status < 0) {
            fail(error, "cannot capture: %s", pcap_geterr(self->pcap));
            return FRAMES_FAILED;
        }
        if (left <= 0)
            return FRAMES_PAUSED;
        (void)poll(&(struct pollfd){pcap_get_selectable_fd(self->pcap), POLLIN, 0}, 1, DELIVERY_MILLISECONDS);
    }
    return end_capture(self);
}

static void close_reader(packet_reader *base) {
    live_reader *self = (live_reader *)base;
    pcap_close(self->pcap);
    g_free(self->name);
    g_free(self);
}

static bool activate(pcap_t *pcap, tacit_error **error) {
    /* A mirror port's packets are addressed to other machines. */
    pcap_set_promisc(pcap, 1);
    pcap_set_buffer_size(pcap, KERNEL_BUFFER_BYTES);
    pcap_set_timeout(pcap, DELIVERY_MILLISECONDS);
    int status = pcap_activate(pcap);
    if (status == PCAP_ERROR_PERM_DENIED || status == PCAP_ERROR_PROMISC_PERM_DENIED)
        return fail(error, "no permission to capture; run as root, or grant it with "
                           "`setcap cap_net_raw+ep` on the tacit program");
    if (status == PCAP_ERROR_NO_SUCH_DEVICE)
        return fail(error, "there is no such interface; `ip link` lists them");
    char problem[PCAP_ERRBUF_SIZE];
    if (status < 0)
        return fail(error, "cannot capture: %s (%s)", pcap_statustostr(status), pcap_geterr(pcap));
    return !pcap_setnonblock(pcap, 1, problem) || fail(error, "cannot capture: %s", problem);
}

static bool set_filter(pcap_t *pcap, const char *filter, tacit_error **error) {
    struct bpf_program program;
    if (!filter)
        return true;
    if (pcap_compile(pcap, &program, filter, 1, PCAP_NETMASK_UNKNOWN))
        return fail_misuse(error, "--filter: %s; see `man pcap-filter`", pcap_geterr(pcap));
    int status = pcap_setfilter(pcap, &program);
    pcap_freecode(&program);
    return !status || fail(error, "cannot set the filter: %s", pcap_geterr(pcap));
}

packet_reader *packets_open_interface(const char *name, const tacit_options *options, tacit_error **error) {
    char problem[PCAP_ERRBUF_SIZE];
    pcap_t *pcap = pcap_create(name, problem);
    if (!pcap) {
        fail(error, "cannot capture: %s", problem);
        return NULL;
    }
    if (!activate(pcap, error) || !set_filter(pcap, option_text(options, "filter"), error)) {
        pcap_close(pcap);
        return NULL;
    }
    live_reader *self = g_new(live_reader, 1);
    *self = (live_reader){{next_frame, close_reader}, options, pcap, g_strdup(name), 0};
    return &self->base;
}

#else

packet_reader *packets_open_interface(const char *name, const tacit_options *options, tacit_error **error) {
    (void)name, (void)options;
    fail(error, "cannot capture, as tacit was built without libpcap; build it with -DTACIT_PCAP=ON");
    return NULL;
}

#endif
