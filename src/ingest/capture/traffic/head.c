#include "ingest/capture/traffic/head.h"

#include "ingest/capture/wire.h"

#define METHOD(name)                                                                                         \
    { name, sizeof(name) - 1 }

enum { LONGEST_METHOD = 24 };

/* Any other token is a method too, but these need no version after them to be told from other text. */
static const slice methods[] = {
    METHOD("GET"),    METHOD("POST"),     METHOD("CONNECT"),   METHOD("REGISTER"), METHOD("HEAD"),
    METHOD("PUT"),    METHOD("OPTIONS"),  METHOD("DELETE"),    METHOD("PATCH"),    METHOD("TRACE"),
    METHOD("REPORT"), METHOD("PROPFIND"), METHOD("PROPPATCH"), METHOD("MKCOL"),    METHOD("COPY"),
    METHOD("MOVE"),   METHOD("LOCK"),     METHOD("UNLOCK"),    METHOD("SEARCH"),   METHOD("M-SEARCH"),
};

#define SIP_VERSION SLICE("SIP/2.0")
/* Far enough to be skipped, and near enough for sequence numbers to compare. */
#define LONGEST_BODY ((uint64_t)1 << 30)

static slice first_token(slice bytes) {
    size_t size = 0;
    while (
        size < MIN(bytes.size, LONGEST_METHOD) &&
        (g_ascii_isupper(bytes.data[size]) || (size && (bytes.data[size] == '-' || bytes.data[size] == '_'))))
        size++;
    return first_bytes(bytes, size);
}

static bool is_usual_method(slice token) {
    for (const slice *method = methods; method < methods + G_N_ELEMENTS(methods); method++)
        if (slice_equal(token, *method))
            return true;
    return false;
}

/* As when a segment that overtook another starts inside a method, or just before it. */
static bool ends_as_usual_method(slice token) {
    for (const slice *method = methods; method < methods + G_N_ELEMENTS(methods); method++) {
        size_t shared = MIN(token.size, method->size);
        if (slice_equal(slice_from(token, token.size - shared), slice_from(*method, method->size - shared)))
            return true;
    }
    return false;
}

static bool may_be_sip_response(slice bytes) {
    return bytes.size && slice_starts(SLICE("SIP/2.0 "), first_bytes(bytes, SIP_VERSION.size + 1));
}

bool head_may_start(slice bytes) {
    slice token = first_token(bytes);
    if (!token.size || token.size == bytes.size)
        return token.size;
    return bytes.data[token.size] == ' ' ? is_usual_method(token) || !ends_as_usual_method(token)
                                         : may_be_sip_response(bytes);
}

bool head_ends_in(slice bytes) {
    return slice_contains(bytes, SLICE("\n\r\n")) || slice_contains(bytes, SLICE("\n\n"));
}

/* False when no line ending follows. */
static bool take_ended_line(slice *rest, slice *line) {
    *line = slice_take_line(rest);
    return rest->data > slice_end(*line) && rest->data[-1] == '\n';
}

static bool is_named(slice name, slice wanted) {
    return name.size == wanted.size && slice_starts_nocase(name, wanted);
}

/* The domain in sip:user@domain:5060;transport=tcp. */
static slice sip_domain(slice target) {
    slice_take(&target, ':');
    target = slice_take(&target, ';');
    const char *at = memrchr(target.data, '@', target.size);
    return at ? slice_between(at + 1, slice_end(target)) : target;
}

static bool read_first_line(slice line, request_head *out) {
    if ((out->is_sip = may_be_sip_response(line)))
        return true;
    slice method = slice_take(&line, ' ');
    const char *space = memrchr(line.data, ' ', line.size);
    if (!space)
        return false;
    slice version = slice_between(space + 1, slice_end(line));
    out->is_sip = is_named(version, SIP_VERSION);
    out->is_request = !out->is_sip || slice_equal(method, SLICE("REGISTER"));
    if (out->is_sip)
        out->host = sip_domain(slice_between(line.data, space));
    return out->is_sip || slice_starts(version, SLICE("HTTP/1."));
}

static uint32_t read_size(slice value, int base) {
    uint64_t size = 0;
    for (size_t index = 0; index < value.size; index++) {
        int digit = g_ascii_xdigit_value(value.data[index]);
        if (digit < 0 || digit >= base)
            break;
        size = MIN(size * (uint64_t)base + (uint64_t)digit, LONGEST_BODY);
    }
    return (uint32_t)size;
}

bool chunk_size_parse(slice line, uint32_t *size) {
    *size = read_size(line, 16);
    return line.size && g_ascii_isxdigit(line.data[0]);
}

/* Only the last coding frames the body. */
static bool ends_in_chunked(slice codings) {
    const slice chunked = SLICE("chunked");
    return codings.size >= chunked.size &&
           is_named(slice_from(codings, codings.size - chunked.size), chunked);
}

/* +sip.instance="<urn:gsma:imei:35123401-123456-0>", perhaps with ;svn=07 before the bracket: RFC 7254. */
static void read_instance(slice contact, request_head *out) {
    const slice prefix = SLICE("<urn:gsma:imei:");
    while (contact.size && !slice_starts_nocase(contact, prefix))
        contact = slice_from(contact, 1);
    if (!skip_bytes(&contact, prefix.size))
        return;
    slice urn = slice_take(&contact, '>');
    imei handset = {0};
    if (!imei_parse(slice_take(&urn, ';'), 0, &handset) && handset.size >= HANDSET_DIGITS)
        out->instance = handset;
}

static void read_field(slice field, request_head *out) {
    slice name = slice_trim(slice_take(&field, ':')), value = slice_trim(field);
    if (is_named(name, SLICE("user-agent")) && !out->agent.size)
        out->agent = value;
    else if (is_named(name, SLICE("host")) && !out->host.size)
        out->host = value;
    else if (is_named(name, SLICE("content-length")) || (out->is_sip && is_named(name, SLICE("l"))))
        out->body_size = read_size(value, 10);
    else if (!out->is_sip)
        out->is_chunked |= is_named(name, SLICE("transfer-encoding")) && ends_in_chunked(value);
    else if (is_named(name, SLICE("contact")) || is_named(name, SLICE("m")))
        read_instance(value, out);
    else if (is_named(name, SLICE("call-id")) || is_named(name, SLICE("i")))
        out->call_id = value;
    else if (is_named(name, SLICE("cseq")))
        out->call_sequence = value;
}

static bool is_folded(slice rest) {
    return rest.size && (rest.data[0] == ' ' || rest.data[0] == '\t');
}

bool head_parse(slice bytes, request_head *out) {
    *out = (request_head){.text = bytes};
    slice rest = bytes, line;
    if (!head_may_start(bytes))
        return false;
    if (!take_ended_line(&rest, &line)) {
        out->is_request = first_token(bytes).size < bytes.size && is_usual_method(first_token(bytes));
        return true;
    }
    if (!read_first_line(line, out))
        return false;
    while (take_ended_line(&rest, &line)) {
        if (!line.size) {
            out->is_whole = true;
            out->text = slice_between(bytes.data, rest.data);
            break;
        }
        const char *field = line.data;
        while (is_folded(rest))
            line = slice_take_line(&rest);
        /* Only the next line's first byte shows that a field is not folded onto it. */
        if (rest.size)
            read_field(slice_between(field, slice_end(line)), out);
    }
    return true;
}
