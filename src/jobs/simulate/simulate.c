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
};
static const char *const hosts[] = {"news", "video", "maps", "chat", "shop", "mail", "games", "weather"};

enum {
    FIRST_SECOND = 1767225600,
    SECONDS_A_DAY = 86400,
    CELLS = 12,
    FLUSH_BYTES = 1 << 16,
    TETHERING_ONE_IN = 15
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

static void add_row(buffer *out, uint64_t second, const sample_fleet *fleet, GRand *random) {
    int subscriber, day = (int)((second - FIRST_SECOND) / SECONDS_A_DAY);
    const sample_device *owned;
    do {
        subscriber = pick(random, (size_t)fleet->subscribers);
        owned = fleet_device(fleet, subscriber);
    } while (day < owned->first_sold);
    const sample_device *sender = owned;
    /* Routers, and a few phones, carry the traffic of the same three guests. */
    bool has_guests = owned->kind == ROUTER || subscriber % TETHERING_ONE_IN == 1;
    if (has_guests && pick(random, 3) < (owned->kind == ROUTER ? 2 : 1))
        sender = fleet_device(fleet, (subscriber * 131 + pick(random, 3) * 337) % fleet->subscribers);
    int cell = 101 + (subscriber + pick(random, 2)) % CELLS;
    const char *host = hosts[(subscriber % 3 * 3 + pick(random, 3)) % (int)G_N_ELEMENTS(hosts)];
    buffer_printf(out, "%" PRIu64 "\t%s%06d0\t%d\t%s.example.net\t%d\t", second, owned->tac,
                  (int)(subscriber * INT64_C(7919) % 1000000), cell, host, 200 + pick(random, 50000));
    add_agent(out, sender, day, random);
    buffer_add_char(out, '\n');
}

bool tacit_simulate(const tacit_options *options, tacit_writer *write, void *context, tacit_error **error) {
    uint64_t rows = (uint64_t)option_number(options, "rows"), seed = (uint64_t)option_number(options, "seed");
    sample_fleet fleet;
    if (!fleet_make(&fleet, (size_t)option_number(options, "tacs")))
        return fail_memory(error);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    /* Each seed is another day. */
    uint64_t midnight = FIRST_SECOND + (seed + 364) % 365 * SECONDS_A_DAY;
    buffer out = {0};
    buffer_add(&out, SLICE("time\timei\tcell\thost\tbytes\tuser_agent\n"));
    bool ok = true;
    for (uint64_t row = 0; ok && row < rows; row++) {
        add_row(&out, midnight + row * SECONDS_A_DAY / rows, &fleet, random);
        if (out.size >= FLUSH_BYTES || row + 1 == rows) {
            ok = out.failed ? fail_memory(error) : write(context, out.data, out.size, error);
            out.size = 0;
        }
    }
    buffer_free(&out);
    free(fleet.devices);
    return ok;
}
