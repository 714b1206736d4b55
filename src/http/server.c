/* libmicrohttpd's threads each poll their share of the connections. It times out a silent client, but not one
 * that sends or reads a byte now and then, so a thread of ours hangs up on every exchange that takes too
 * long. */
#include "http/server.h"

#include "base/error.h"
#include "base/json_text.h"
#include "base/options.h"
#include "http/access.h"

#include <errno.h>
#include <microhttpd.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* The connections leave room for the repository's files under the usual limit of 1024 descriptors. */
enum { MOST_CONNECTIONS = 900, MOST_THREADS = 16, HEAD_BYTES = 16 << 10, IDLE_SECONDS = 10 };
/* In a crowd, slow and idle clients make way sooner. */
enum { CROWD = 800 };
static const gint64 LONGEST_EXCHANGE = 30 * G_TIME_SPAN_SECOND, LONGEST_IN_CROWD = G_TIME_SPAN_SECOND;
/* Of all requests and replies on their way. Past it, only requests without a body are taken. */
static const size_t MOST_HELD_BYTES = 256 << 20;
/* A request may be on its way for this long after a connection opens or gets a reply. */
static const gint64 IN_TRANSIT = 100 * G_TIME_SPAN_MILLISECOND;

typedef struct client {
    GList link;
    int socket;
    _Atomic gint64 since; /* it connected, or got its last reply */
    atomic_bool is_asking;

    /* Of the current request. */
    const http_route *route; /* NULL until its head is read */
    size_t path_size;
    buffer body;
    size_t held_bytes;
    bool is_too_large, lacks_room;
} client;

struct http_server {
    const http_route *routes;
    void *context;
    http_access access;
    struct MHD_Daemon *daemon;
    int socket;
    _Atomic uint64_t counts[HTTP_STATUSES];
    atomic_size_t held_bytes;
    atomic_bool is_stopping;

    pthread_t timekeeper;
    pthread_mutex_t lock; /* for `clients` */
    pthread_cond_t stopped;
    GQueue clients;
};

void http_refuse(http_reply *reply, unsigned status, const char *message) {
    reply->status = status;
    reply->body.size = 0;
    reply->body.failed = false;
    json_add_text_member(&reply->body, "{\"error\":", message);
    buffer_printf(&reply->body, ",\"code\":%u}\n", status);
}

static client *client_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void hold(http_server *self, client *asking, size_t bytes) {
    asking->held_bytes += bytes;
    self->held_bytes += bytes;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **own,
                          enum MHD_ConnectionNotificationCode event) {
    http_server *self = context;
    client *each = *own;
    pthread_mutex_lock(&self->lock);
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *own = each = g_new0(client, 1);
        each->link.data = each;
        each->socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        each->since = g_get_monotonic_time();
        g_queue_push_tail_link(&self->clients, &each->link);
    } else {
        g_queue_unlink(&self->clients, &each->link);
        buffer_free(&each->body);
        g_free(each);
    }
    pthread_mutex_unlock(&self->lock);
}

static void *on_request_line(void *context G_GNUC_UNUSED, const char *target G_GNUC_UNUSED,
                             struct MHD_Connection *connection) {
    client *asking = client_of(connection);
    asking->is_asking = true;
    return asking;
}

static void on_request_end(void *context, struct MHD_Connection *connection, void **own G_GNUC_UNUSED,
                           enum MHD_RequestTerminationCode cause G_GNUC_UNUSED) {
    client *asking = client_of(connection);
    buffer_free(&asking->body);
    asking->route = NULL;
    ((http_server *)context)->held_bytes -= asking->held_bytes;
    asking->held_bytes = 0;
    asking->is_too_large = asking->lacks_room = false;
    asking->since = g_get_monotonic_time();
    asking->is_asking = false;
}

/* A decoded %00 must not cut the path short. The path is decoded last, after the query's parts. */
static size_t unescape(void *context G_GNUC_UNUSED, struct MHD_Connection *connection, char *text) {
    return client_of(connection)->path_size = MHD_http_unescape(text);
}

static void release_bytes(void *bytes) {
    g_bytes_unref(bytes);
}

static struct MHD_Response *take_body(http_reply *reply) {
    if (!reply->shared)
        return MHD_create_response_from_buffer(reply->body.size, reply->body.data, MHD_RESPMEM_MUST_FREE);
    size_t size;
    const void *data = g_bytes_get_data(reply->shared, &size);
    return MHD_create_response_from_buffer_with_free_callback_cls(size, (void *)data, release_bytes,
                                                                  reply->shared);
}

/* `header` may be NULL. */
static enum MHD_Result send_reply(http_server *self, struct MHD_Connection *connection, http_reply *reply,
                                  const char *header, const char *value) {
    if (reply->body.failed)
        http_refuse(reply, HTTP_UNAVAILABLE, "out of memory");
    struct MHD_Response *response = take_body(reply);
    if (!response) {
        buffer_free(&reply->body);
        g_bytes_unref(reply->shared);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", reply->type ? reply->type : "application/json");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (header)
        MHD_add_response_header(response, header, value);
    if (self->is_stopping)
        MHD_add_response_header(response, "Connection", "close");
    atomic_fetch_add_explicit(&self->counts[reply->status], 1, memory_order_relaxed);
    enum MHD_Result result = MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(http_server *self, struct MHD_Connection *connection, unsigned status,
                              const char *message, const char *header, const char *value) {
    http_reply reply = {0};
    http_refuse(&reply, status, message);
    return send_reply(self, connection, &reply, header, value);
}

static const http_route *find_route(const http_route *routes, slice path) {
    for (const http_route *route = routes; route->path; route++) {
        slice pattern = slice_of(route->path);
        if (slice_end(pattern)[-1] == '*' ? slice_starts(path, (slice){pattern.data, pattern.size - 1})
                                          : slice_equal(path, pattern))
            return route;
    }
    return NULL;
}

static const char *header_of(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path_text,
                                  const char *method, const char *version G_GNUC_UNUSED, const char *upload,
                                  size_t *upload_size, void **own) {
    http_server *self = context;
    client *asking = *own;
    slice path = {path_text, asking->path_size};
    bool is_head = !asking->route;
    const http_route *route = is_head ? find_route(self->routes, path) : asking->route;
    if (is_head) {
        if (!(route && route->is_open) &&
            !http_access_admits(&self->access, header_of(connection, "Authorization")))
            return refuse(self, connection, MHD_HTTP_UNAUTHORIZED,
                          "send the header Authorization: Bearer TOKEN", "WWW-Authenticate",
                          "Basic realm=\"tacit\", Bearer");
        if (!route)
            return refuse(self, connection, HTTP_NOT_FOUND, "no such path", NULL, NULL);
        bool gets = !strcmp(route->method, "GET");
        if (strcmp(method, route->method) != 0 && !(gets && !strcmp(method, "HEAD")))
            return refuse(self, connection, MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes another method",
                          "Allow", gets ? "GET, HEAD" : route->method);
        asking->route = route;
        /* A client that waits for leave to send is refused at once. Another would lose the reply in a reset.
         */
        const char *length = header_of(connection, "Content-Length");
        asking->is_too_large = length && g_ascii_strtoull(length, NULL, 10) > HTTP_LARGEST_BODY;
        if (!asking->is_too_large || !header_of(connection, "Expect"))
            return MHD_YES;
    } else if (*upload_size) {
        asking->is_too_large = asking->is_too_large || asking->body.size + *upload_size > HTTP_LARGEST_BODY;
        asking->lacks_room = asking->lacks_room || self->held_bytes > MOST_HELD_BYTES;
        if (!asking->is_too_large && !asking->lacks_room) {
            buffer_add(&asking->body, (slice){upload, *upload_size});
            hold(self, asking, *upload_size);
        }
        *upload_size = 0;
        return asking->body.failed ? MHD_NO : MHD_YES;
    }
    if (asking->is_too_large)
        return refuse(self, connection, HTTP_TOO_LARGE, "a body may take 1 MiB at most", NULL, NULL);
    if (asking->lacks_room || (asking->body.size && self->held_bytes > MOST_HELD_BYTES))
        return refuse(self, connection, HTTP_UNAVAILABLE, "too many batches are under way", "Retry-After",
                      "1");
    http_reply reply = {.status = HTTP_OK};
    http_request request = {self, slice_from(path, strcspn(route->path, "*")), buffer_text(&asking->body)};
    route->answer(self->context, &request, &reply);
    hold(self, asking, reply.body.size);
    return send_reply(self, connection, &reply, NULL, NULL);
}

/* Runs until the server is stopping and no request is in flight. */
static void *keep_time(void *context) {
    http_server *self = context;
    pthread_mutex_lock(&self->lock);
    for (bool is_busy = true; is_busy;) {
        gint64 until = g_get_monotonic_time() + (self->is_stopping ? IN_TRANSIT / 10 : G_TIME_SPAN_SECOND);
        pthread_cond_clockwait(&self->stopped, &self->lock, CLOCK_MONOTONIC,
                               &(struct timespec){until / G_USEC_PER_SEC, until % G_USEC_PER_SEC * 1000});
        is_busy = !self->is_stopping;
        for (const GList *link = self->clients.head; link; link = link->next) {
            const client *each = link->data;
            gint64 age = g_get_monotonic_time() - each->since;
            if (age > (self->clients.length > CROWD ? LONGEST_IN_CROWD : LONGEST_EXCHANGE))
                shutdown(each->socket, SHUT_RDWR);
            else
                is_busy = is_busy || each->is_asking || age < IN_TRANSIT;
        }
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static bool open_socket(http_server *self, tacit_error **error) {
    http_access *access = &self->access;
    struct sockaddr *address = (struct sockaddr *)&access->address;
    self->socket = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (self->socket >= 0 && !setsockopt(self->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
        !bind(self->socket, address, access->address_size) && !listen(self->socket, SOMAXCONN) &&
        !getsockname(self->socket, address, &access->address_size))
        return true;
    int problem = errno;
    g_autofree char *name = http_access_address(access);
    return fail_as(error, error_code_of(problem), "cannot listen on %s: %s", name, g_strerror(problem));
}

static bool start_threads(http_server *self, unsigned threads, tacit_error **error) {
    self->daemon = MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_ITC | MHD_USE_TURBO, 0, NULL, NULL, on_request, self,
        MHD_OPTION_LISTEN_SOCKET, self->socket, MHD_OPTION_THREAD_POOL_SIZE,
        threads > 1 ? MIN(threads, MOST_THREADS) : 0, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)HEAD_BYTES, MHD_OPTION_NOTIFY_CONNECTION, on_connection, self, MHD_OPTION_URI_LOG_CALLBACK,
        on_request_line, self, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, self,
        MHD_OPTION_UNESCAPE_CALLBACK, unescape, self, MHD_OPTION_END);
    if (self->daemon && !pthread_create(&self->timekeeper, NULL, keep_time, self))
        return true;
    if (self->daemon) {
        MHD_quiesce_daemon(self->daemon);
        MHD_stop_daemon(g_steal_pointer(&self->daemon));
    }
    return fail(error, "cannot start the server's threads");
}

http_server *http_start(const http_route *routes, void *context, unsigned threads,
                        const tacit_options *options, tacit_error **error) {
    http_server *self = g_new0(http_server, 1);
    self->routes = routes;
    self->context = context;
    self->socket = -1;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->stopped, NULL);
    if (!http_access_read(&self->access, options, error) || !open_socket(self, error) ||
        !start_threads(self, threads, error)) {
        http_stop(self);
        return NULL;
    }
    g_autofree char *name = http_access_address(&self->access);
    say(options, TACIT_SUMMARY, "listening on http://%s", name);
    return self;
}

uint64_t http_count(const http_server *self, unsigned status) {
    return self->counts[status];
}

void http_stop(http_server *self) {
    if (!self)
        return;
    if (self->daemon) {
        /* The daemon hands the socket back, but may use its number until it stops. */
        MHD_quiesce_daemon(self->daemon);
        shutdown(self->socket, SHUT_RDWR);
        pthread_mutex_lock(&self->lock);
        self->is_stopping = true;
        pthread_cond_signal(&self->stopped);
        pthread_mutex_unlock(&self->lock);
        pthread_join(self->timekeeper, NULL);
        MHD_stop_daemon(self->daemon);
    }
    if (self->socket >= 0)
        close(self->socket);
    pthread_cond_destroy(&self->stopped);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}
