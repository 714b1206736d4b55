#include "ingest/capture/traffic/names.h"

#include "ingest/capture/wire.h"

/* RFC 8446, 4.1.2 and 5.1, and RFC 6066, 3. */
enum { RECORD_HEADER = 5, HANDSHAKE = 22, CLIENT_HELLO = 1, LONGEST_RECORD = 1 << 14 };
enum { VERSION_AND_RANDOM = 34, SERVER_NAME = 0, HOST_NAME = 0 };
/* RFC 1035, 4.1. */
enum { DNS_HEADER = 12, RESPONSE_OR_OPCODE = 0xF8, LONGEST_LABEL = 63 };

static bool add_to_name(host_name *out, slice part) {
    if (part.size > LONGEST_NAME - out->size)
        return false;
    for (size_t index = 0; index < part.size; index++) {
        char letter = part.data[index];
        if (!g_ascii_isalnum(letter) && letter != '.' && letter != '-' && letter != '_')
            return false;
        out->text[out->size++] = letter;
    }
    return true;
}

bool hello_may_start(slice bytes) {
    return bytes.size && byte_at(bytes, 0) == HANDSHAKE && (bytes.size < 2 || byte_at(bytes, 1) == 3) &&
           (bytes.size < 3 || byte_at(bytes, 2) <= 4) &&
           (bytes.size <= RECORD_HEADER || byte_at(bytes, RECORD_HEADER) == CLIENT_HELLO);
}

/* Reads a handshake message, which its records may cut anywhere. After a failure it gives zeros. */
typedef struct handshake_reader {
    slice stream;
    size_t record_left, message_left;
    name_status failure; /* NAME_FOUND until there is one */
} handshake_reader;

static void start_record(handshake_reader *self) {
    slice header;
    if (!take_bytes(&self->stream, RECORD_HEADER, &header))
        self->failure = NAME_UNFINISHED;
    else if (byte_at(header, 0) != HANDSHAKE || !(self->record_left = be16(header, 3)) ||
             self->record_left > LONGEST_RECORD)
        self->failure = NAME_MALFORMED;
}

/* Skips the bytes when `into` is NULL. */
static void read_bytes(handshake_reader *self, size_t size, char *into) {
    if (!self->failure && size > self->message_left)
        self->failure = NAME_MALFORMED;
    for (slice part; size && !self->failure;) {
        if (!self->record_left) {
            start_record(self);
        } else if (!take_bytes(&self->stream, MIN(size, self->record_left), &part)) {
            self->failure = NAME_UNFINISHED;
        } else {
            into = into ? mempcpy(into, part.data, part.size) : NULL;
            size -= part.size;
            self->record_left -= part.size;
            self->message_left -= part.size;
        }
    }
}

static uint32_t read_number(handshake_reader *self, size_t size) {
    char bytes[4] = {0};
    read_bytes(self, size, bytes + sizeof bytes - size);
    return self->failure ? 0 : be32((slice){bytes, sizeof bytes}, 0);
}

/* Leaves the reader within the vector that follows. */
static void enter_vector(handshake_reader *self) {
    uint32_t size = read_number(self, 2);
    if (!self->failure && size > self->message_left)
        self->failure = NAME_MALFORMED;
    self->message_left = size;
}

static name_status read_server_names(handshake_reader *self, host_name *out) {
    enter_vector(self);
    if (self->message_left)
        enter_vector(self);
    while (self->message_left && !self->failure) {
        char text[LONGEST_NAME];
        bool is_host = read_number(self, 1) == HOST_NAME;
        uint32_t size = read_number(self, 2);
        if (is_host && size > sizeof text)
            return NAME_MALFORMED;
        read_bytes(self, size, is_host ? text : NULL);
        if (is_host && size && !self->failure)
            return add_to_name(out, (slice){text, size}) ? NAME_FOUND : NAME_MALFORMED;
    }
    return self->failure ? self->failure : NAME_ABSENT;
}

name_status hello_server_name(slice stream, host_name *out) {
    out->size = 0;
    handshake_reader reader = {stream, 0, 4, NAME_FOUND};
    uint32_t header = read_number(&reader, 4);
    if (!hello_may_start(stream) || reader.failure == NAME_MALFORMED ||
        (!reader.failure && header >> 16 != CLIENT_HELLO << 8))
        return NAME_OTHER_MESSAGE;
    reader.message_left = header & 0xFFFF;
    read_bytes(&reader, VERSION_AND_RANDOM, NULL);
    read_bytes(&reader, read_number(&reader, 1), NULL); /* session id */
    read_bytes(&reader, read_number(&reader, 2), NULL); /* cipher suites */
    read_bytes(&reader, read_number(&reader, 1), NULL); /* compression methods */
    if (reader.message_left)
        enter_vector(&reader);
    while (reader.message_left && !reader.failure) {
        if (read_number(&reader, 2) == SERVER_NAME)
            return read_server_names(&reader, out);
        read_bytes(&reader, read_number(&reader, 2), NULL);
    }
    return reader.failure ? reader.failure : NAME_ABSENT;
}

/* Only the first question is read, as a query may hold no more (RFC 9619). Nothing precedes its name, so that
 * cannot be compressed. */
name_status dns_question_name(slice message, host_name *out) {
    out->size = 0;
    slice header, length, label;
    if (!take_bytes(&message, DNS_HEADER, &header))
        return NAME_UNFINISHED;
    if (byte_at(header, 2) & RESPONSE_OR_OPCODE || !be16(header, 4))
        return NAME_OTHER_MESSAGE;
    while (take_bytes(&message, 1, &length)) {
        if (!byte_at(length, 0))
            return out->size ? NAME_FOUND : NAME_ABSENT;
        if (byte_at(length, 0) > LONGEST_LABEL)
            return NAME_MALFORMED;
        if (!take_bytes(&message, byte_at(length, 0), &label))
            break;
        if ((out->size && !add_to_name(out, SLICE("."))) || !add_to_name(out, label))
            return NAME_MALFORMED;
    }
    return NAME_UNFINISHED;
}

/* RFC 9000, 17.2.2, and RFC 9369, 3.2. The drafts' versions start with a byte of ones. */
bool is_quic_initial(slice payload) {
    enum { VERSION_1 = 1, VERSION_2 = 0x6B3343CF, FORM_AND_TYPE = 0xB0 };
    uint32_t version = payload.size >= 5 ? be32(payload, 1) : 0;
    bool is_known = version == VERSION_1 || version == VERSION_2 || version >> 8 == 0xFF0000;
    return is_known && (byte_at(payload, 0) & FORM_AND_TYPE) == (version == VERSION_2 ? 0x90 : 0x80);
}
