/* A gateway buffers its accounting while a server is down, and repeats what was not acknowledged, so a
 * message may come long after its event and out of turn. It says how late it is in Acct-Delay-Time (RFC
 * 2866, 5.2) or Event-Timestamp (RFC 2869, 5.3), in whole seconds. */
#include "ingest/capture/signalling/accounting.h"

enum { DAY_SECONDS = 86400, LONGEST_DELAY_SECONDS = 30 * DAY_SECONDS, UNSAID_DELAY_SECONDS = 60 };
enum { CLOCK_SECONDS = 3600, CLOCK_MESSAGES = 100, ASSUMED_CLOCK_SECONDS = 900 };

/* What is remembered of an Acct-Session-Id. Ids are reused, so the hashes tell whose it was. */
typedef struct history {
    uint32_t second;                  /* of the Start or, once it has stopped, of the Stop */
    uint32_t imsi : 14, handset : 14; /* 0 for unknown */
    uint32_t has_started : 1, has_stopped : 1;
    uint32_t has_own_start : 1; /* rather than only an interim update */
} history;

/* How far a gateway's timestamps lie behind the capture's clock, at the least. */
typedef struct clock_offset {
    int32_t seconds;
    uint32_t is_assumed : 1;
    uint32_t later_messages : 7, minute : 24; /* since one bore it out, and when that was */
} clock_offset;

typedef union memo {
    uint64_t value;
    history history;
    clock_offset clock;
} memo;

static const loss_reason too_late = {
    "accounting message",
    {"it came after requests of its time had been joined, perhaps to the wrong handset", true},
    MISPLACED};

/* Clocks differ, so a timestamp shows only how much later a message is than the gateway's promptest. When all
 * of an hour's are late, it is the clock that has changed. Where prompt messages have no timestamp, the clock
 * is taken to be right unless it is far off. */
static int64_t delay_by_timestamp(capture_run *run, uint64_t gateway, uint32_t timestamp) {
    int64_t second = run->now.time / SECONDS(1);
    int32_t lag = (int32_t)(uint32_t)(second - timestamp);
    uint32_t minute = (uint32_t)(second / 60 & 0xFFFFFF) | 1;
    uint64_t key = RECENT_KEY("time", gateway);
    memo known = {run_recall(run, key, ANY_SECONDS)};
    int64_t delay = timestamp ? (int64_t)lag - known.clock.seconds : 0;
    bool has_changed = delay > (known.clock.is_assumed ? ASSUMED_CLOCK_SECONDS : DAY_SECONDS) ||
                       (known.clock.later_messages >= CLOCK_MESSAGES &&
                        ((minute - known.clock.minute) & 0xFFFFFF) > CLOCK_SECONDS / 60);
    if (!timestamp) {
        known.clock = known.value ? known.clock : (clock_offset){.is_assumed = true};
    } else if (!known.value || delay < 0 || has_changed) {
        known.clock = (clock_offset){.seconds = lag, .minute = minute};
        delay = 0;
    } else if (delay <= 1) { /* Both clocks are rounded. */
        known.clock = (clock_offset){.seconds = known.clock.seconds, .minute = minute};
        delay = 0;
    } else {
        known.clock.later_messages += known.clock.later_messages < CLOCK_MESSAGES;
    }
    run_remember(run, key, known.value);
    return delay;
}

/* A gateway that sets its clock after booting reports decades of delay. */
static int64_t delay_of(capture_run *run, uint64_t gateway, const message *heard) {
    int64_t stated = heard->accounting.delay > LONGEST_DELAY_SECONDS ? 0 : heard->accounting.delay;
    bool tells_clock = heard->accounting.timestamp || heard->action != ACTION_RESTART;
    int64_t by_timestamp = tells_clock ? delay_by_timestamp(run, gateway, heard->accounting.timestamp) : 0;
    return SECONDS(by_timestamp > stated + 1 || !stated ? by_timestamp : stated);
}

/* A gateway gives its address, its name or both. Behind a proxy, only these tell it from others. */
static uint64_t gateway_of(capture_run *run, const envelope *around, const message *heard) {
    uint64_t name = heard->accounting.server_name;
    uint64_t by_name = name ? RECENT_KEY("name", WORDS(around->source), name) : 0;
    if (name && !address_is_set(heard->facts.gateway)) {
        uint64_t known = run_recall(run, by_name, ANY_SECONDS);
        return known ? known : by_name;
    }
    uint64_t by_address = RECENT_KEY(
        "node", WORDS(address_is_set(heard->facts.gateway) ? heard->facts.gateway : around->source));
    if (name)
        run_remember(run, by_name, by_address);
    return by_address;
}

static history history_of(const subscriber_ids *who) {
    return (history){
        .imsi = who->imsi ? RECENT_KEY("imsi", who->imsi) % 0x3FFF + 1 : 0,
        .handset = who->handset.size ? XXH3_64bits(who->handset.digits, HANDSET_DIGITS) % 0x3FFF + 1 : 0};
}

static history recall_history(const capture_run *run, uint64_t key, const subscriber_ids *who) {
    history own = history_of(who), known = (memo){run_recall(run, key, DAY_SECONDS)}.history;
    bool is_anothers = (own.imsi && known.imsi && own.imsi != known.imsi) ||
                       (own.handset && known.handset && own.handset != known.handset);
    if (is_anothers || (!known.has_started && !known.has_stopped))
        return own;
    known.imsi |= own.imsi;
    known.handset |= own.handset;
    return known;
}

static void add_change(timeline *events, const session_change *change, change_kind kind, int64_t time) {
    session_change *added = timeline_add(events, EVENT_CHANGE, time, sizeof *added);
    if (added) {
        *added = *change;
        added->kind = kind;
    }
}

/* Acct-Session-Time dates a Start that the capture lacks. The address may have come later, so whoever else
 * had it is only contested until the message's own time. */
static void add_implied_start(timeline *events, session_change change, uint32_t duration) {
    change.start -= SECONDS(duration);
    change.is_implied = true;
    change.facts.place = (whereabouts){0};
    add_change(events, &change, CHANGE_OPEN, change.start);
}

/* For a Start or an interim update under an id that has stopped. True when it is a new session's Start. */
static bool take_after_stop(timeline *events, session_change *change, const message *heard, history known,
                            int64_t earliest) {
    int64_t stop = SECONDS((int64_t)known.second + 1);
    bool is_late = earliest < change->start;
    if (is_late && earliest < stop) {
        if (!known.has_own_start && earliest < stop - SECONDS(1)) {
            add_change(events, change, CHANGE_OPEN, earliest);
            change->start = change->sure = stop; /* The Stop may have left the timeline. */
            add_change(events, change, CHANGE_END, stop);
        }
        return false;
    }
    change->may_be_stale = true;
    return heard->action == ACTION_CREATE &&
           (known.has_started || earliest > stop + SECONDS(UNSAID_DELAY_SECONDS));
}

/* False when it tells nothing new. */
static bool take_record(timeline *events, session_change *change, const message *heard, history *known,
                        bool is_late) {
    int64_t time = change->start, earliest = time - (is_late ? SECONDS(1) : 0);
    uint32_t second = (uint32_t)(time / SECONDS(1));
    bool is_near = ABS((int64_t)second - known->second) <= 2;
    if (heard->action == ACTION_DELETE) {
        if (known->has_stopped && is_near)
            return false;
        if (!known->has_started && !known->has_stopped && heard->accounting.duration)
            add_implied_start(events, *change, heard->accounting.duration);
        add_change(events, change, CHANGE_END, time);
        known->has_stopped = true;
        known->second = second;
        return true;
    }
    if (known->has_stopped ? !take_after_stop(events, change, heard, *known, earliest)
                           : heard->action == ACTION_CREATE && known->has_own_start && is_late && is_near)
        return false;
    if (heard->action == ACTION_CREATE) {
        add_change(events, change, CHANGE_OPEN, earliest);
        *known = history_of(&heard->facts.who);
        known->second = second;
        known->has_own_start = true;
    } else {
        if (!known->has_started && heard->accounting.duration)
            add_implied_start(events, *change, heard->accounting.duration);
        add_change(events, change, CHANGE_UPDATE, earliest);
    }
    known->has_started = true;
    return true;
}

void accounting_take(timeline *events, const envelope *around, const message *heard, uint64_t content) {
    capture_run *run = events->run;
    uint64_t copy_key = RECENT_KEY("acct", WORDS(around->source), content);
    recent_prefetch(&run->recent, copy_key);
    uint64_t gateway = gateway_of(run, around, heard),
             history_key = RECENT_KEY("hist", gateway, heard->target);
    recent_prefetch(&run->recent, history_key);
    session_change change = {.answerer_key = DIGEST(run, gateway, heard->target),
                             .path = DIGEST(run, gateway),
                             .facts = heard->facts,
                             .protocol = RADIUS,
                             .reach = heard->reach};
    key_addresses(run, &change);
    change.gateway_keys[0] = change.answerer_key;
    if (!address_is_set(change.facts.gateway))
        change.facts.gateway = around->source;
    if (run_recall(run, copy_key, COPY_SECONDS))
        return;
    run_remember(run, copy_key, 1);
    int64_t delay = delay_of(run, gateway, heard);
    change.start = change.sure = run->now.time - delay;
    events->lateness = MAX(events->lateness, delay);
    bool is_misplaced = delay && change.start < events->reached;
    if (heard->action == ACTION_RESTART) {
        add_change(events, &change, CHANGE_RESTART, change.start);
    } else {
        memo known = {.history = recall_history(run, history_key, &heard->facts.who)};
        if (!take_record(events, &change, heard, &known.history, delay))
            return;
        run_remember(run, history_key, known.value);
    }
    if (is_misplaced && heard->action != ACTION_UPDATE)
        run_lose(run, &too_late);
}
