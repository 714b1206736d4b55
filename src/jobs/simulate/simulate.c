/* Sample traffic from invented devices and apps. */
#include "base/error.h"
#include "base/memory.h"
#include "base/options.h"
#include "jobs/simulate/sample_devices.h"

#include <inttypes.h>
#include <tacit/learn.h>

/* $M is the model, $B the brand, $C the board and $V a version. Each kind's first two name no model. */
enum { TEMPLATES = 6, VAGUE_TEMPLATES = 2 };
#define REDUCED_CHROME                                                                                       \
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/1$V.0.0.0 Mobile "     \
    "Safari/537.36"
#define DESKTOP "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:1$V.0) Gecko/20100101 Firefox/1$V.0"
static const char *const templates[KINDS][TEMPLATES] = {
    [ANDROID] =
        {REDUCED_CHROME, "okhttp/4.$V.0", "Dalvik/2.1.0 (Linux; U; Android 14; $M Build/UQ1A.2401$V.004)",
         "Mozilla/5.0 (Linux; Android 14; $M Build/UQ1A.2401$V.004; wv) AppleWebKit/537.36 (KHTML, like "
         "Gecko) Version/4.0 Chrome/1$V.0.0.0 Mobile Safari/537.36",
         "PicApp 3.$V Android (34/14; $B; $M; $C; $C; en_GB)", "TramTimes/$V.1 os=android&device=$M&lang=en"},
    [APPS_ONLY] = {REDUCED_CHROME, "okhttp/4.$V.0", "PicApp 3.$V Android (34/14; $B; $M; $C; $C; en_GB)",
                   "TramTimes/$V.1 os=android&device=$M&lang=en"},
    [IPHONE] =
        {"Mozilla/5.0 (iPhone; CPU iPhone OS 18_7 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
         "Version/26.1 Mobile/15E148 Safari/604.1",
         "TramTimes/$V CFNetwork/1498.700.2 Darwin/23.6.0", "PicApp 3.$V ($M; iOS 18_7; en_GB)"},
    [FEATURE_PHONE] = {"MmsClient/1.0", "MmsClient/1.0",
                       "$B-$M/1.$V Profile/MIDP-2.1 Configuration/CLDC-1.1"},
    [ROUTER] = {DESKTOP, "LinkCheck/2.$V"},
    [MODULE] = {"", ""},
};
static const char *const hosts[] = {"news", "video", "maps", "chat", "shop", "mail", "games", "weather"};

enum {
    FIRST_SECOND = 1767225600,
    SECONDS_A_DAY = 86400,
    CELLS = 12,
    FLUSH_BYTES = 1 << 16,
    TETHERING_ONE_IN = 15,
    CLEAR_PERCENT = 10,
};

static int pick(GRand *random, size_t count) {
    return g_rand_int_range(random, 0, (gint32)count);
}

static void add_agent(buffer *out, const sample_device *sender, int day, GRand *random) {
    size_t count = VAGUE_TEMPLATES;
    while (*sender->model && day >= sender->first_named && count < TEMPLATES &&
           templates[sender->kind][count])
        count++;
    int version = 10 + pick(random, 4);
    for (const char *at = templates[sender->kind][pick(random, count)]; *at; at++) {
        if (*at != '$')
            buffer_add_char(out, *at);
        else if (*++at == 'V')
            buffer_printf(out, "%d", version);
        else
            buffer_printf(out, "%s", *at == 'M' ? sender->model : *at == 'B' ? sender->brand : sender->board);
    }
}

static const char *app_host(int subscriber, GRand *random) {
    return hosts[(subscriber % 3 * 3 + pick(random, 3)) % (int)G_N_ELEMENTS(hosts)];
}

/* A third of a device's flows go to its platform or its maker. */
static void add_flow_host(buffer *out, const sample_device *sender, int subscriber, GRand *random) {
    static const char *const platforms[KINDS][2] = {
        [ANDROID] = {"mtalk.google.com", "connectivitycheck.gstatic.com"},
        [APPS_ONLY] = {"mtalk.google.com", "connectivitycheck.gstatic.com"},
        [IPHONE] = {"courier.push.apple.com", "gateway.icloud.com"},
        [ROUTER] = {"www.msftconnecttest.com", "ctldl.windowsupdate.com"}};
    int luck = pick(random, 12);
    g_autofree char *maker = g_ascii_strdown(sender->brand, -1);
    if (sender->kind == MODULE)
        buffer_add(out, SLICE("meters.utility.example"));
    else if (luck < 2 && platforms[sender->kind][luck])
        buffer_printf(out, "%s", platforms[sender->kind][luck]);
    else if (luck < 4 && sender->kind <= APPS_ONLY)
        buffer_printf(out, "%s.%s.example", luck % 2 ? "update" : "push", maker);
    else
        buffer_printf(out, "%s.example.net", app_host(subscriber, random));
}

/* Only a VoLTE registration and a few apps are in clear. */
static void add_flow(buffer *out, const sample_device *owned, const sample_device *sender, int subscriber,
                     int day, GRand *random) {
    int luck = pick(random, 100),
        generation = owned->generation - (owned->generation > 2 && !pick(random, 4));
    bool registers = luck == 0 && owned->kind == ANDROID && *owned->model && day >= owned->first_named;
    if (registers)
        buffer_add(out, SLICE("ims.mnc001.mcc001.3gppnetwork.org"));
    else
        add_flow_host(out, sender, subscriber, random);
    buffer_printf(out, "\t%dG\t%d\t", generation, 200 + pick(random, 50000));
    if (registers)
        buffer_printf(out, "PRD-IR92/13 term-%s/%s-UQ1A.240110 device-type/smart-phone", owned->brand,
                      owned->model);
    else if (luck < CLEAR_PERCENT && (*sender->model || sender->kind == ROUTER))
        add_agent(out, sender, day, random);
}

static void add_row(buffer *out, uint64_t second, const sample_fleet *fleet, bool is_encrypted,
                    GRand *random) {
    int subscriber, day = (int)((second - FIRST_SECOND) / SECONDS_A_DAY);
    const sample_device *owned;
    do {
        subscriber = pick(random, (size_t)fleet->subscribers);
        owned = fleet_device(fleet, subscriber);
    } while (day < owned->first_sold);
    const sample_device *sender = owned;
    /* Routers, and a few phones, carry the traffic of the same three guests. */
    bool has_guests = owned->kind == ROUTER || (owned->kind != MODULE && subscriber % TETHERING_ONE_IN == 1);
    if (has_guests && pick(random, 3) < (owned->kind == ROUTER ? 2 : 1))
        sender = fleet_device(fleet, (subscriber * 131 + pick(random, 3) * 337) % fleet->subscribers);
    int cell = 101 + (subscriber + pick(random, 2)) % CELLS;
    buffer_printf(out, "%" PRIu64 "\t%s%06d0\t%d\t", second, owned->tac,
                  (int)(subscriber * INT64_C(7919) % 1000000), cell);
    if (is_encrypted) {
        add_flow(out, owned, sender, subscriber, day, random);
    } else {
        const char *host = app_host(subscriber, random);
        buffer_printf(out, "%s.example.net\t%d\t", host, 200 + pick(random, 50000));
        add_agent(out, sender, day, random);
    }
    buffer_add_char(out, '\n');
}

bool tacit_simulate(const tacit_options *options, tacit_writer *write, void *context, tacit_error **error) {
    uint64_t rows = (uint64_t)option_number(options, "rows"), seed = (uint64_t)option_number(options, "seed");
    bool is_encrypted = option_switch(options, "encrypted");
    sample_fleet fleet;
    if (!fleet_make(&fleet, (size_t)option_number(options, "tacs"), is_encrypted))
        return fail_memory(error);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    /* Each seed is another day. */
    uint64_t midnight = FIRST_SECOND + (seed + 364) % 365 * SECONDS_A_DAY;
    buffer out = {0};
    buffer_printf(&out, "time\timei\tcell\thost\t%sbytes\tuser_agent\n", is_encrypted ? "radio\t" : "");
    bool ok = true;
    for (uint64_t row = 0; ok && row < rows; row++) {
        add_row(&out, midnight + row * SECONDS_A_DAY / rows, &fleet, is_encrypted, random);
        if (out.size >= FLUSH_BYTES || row + 1 == rows) {
            ok = out.failed ? fail_memory(error) : write(context, out.data, out.size, error);
            out.size = 0;
        }
    }
    buffer_free(&out);
    free(fleet.devices);
    return ok;
}
