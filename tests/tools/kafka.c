/* A Kafka cluster for tests: librdkafka's mock, on loopback, or with an argument a client of that broker.
 * It prints the address, then answers each command on standard input with a line:
 *
 *     create TOPIC PARTITIONS      the mock only
 *     send TOPIC FILE              each line, in which \n stands for a line break, as a message
 *     committed TOPIC              the sum of the offsets of the group "tacit"
 *     fail REQUEST ERROR COUNT     the mock only: answers so many requests with an error, both by number
 *     down, up                     the mock only
 */
#include <stdio.h>

#if TACIT_KAFKA

#include <glib.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>
#include <stdbool.h>
#include <string.h>

enum { PATIENCE_MILLISECONDS = 60000, PARTITIONS = 3 };

static rd_kafka_t *new_client(rd_kafka_type_t type, const char *address) {
    rd_kafka_conf_t *settings = rd_kafka_conf_new();
    const char *const properties[][2] = {
        {"bootstrap.servers", address},
        {"log_level", "2"},
        {"reconnect.backoff.max.ms", "200"},
        {type == RD_KAFKA_PRODUCER ? "sticky.partitioning.linger.ms" : "group.id",
         type == RD_KAFKA_PRODUCER ? "0" : "tacit"}};
    for (size_t index = 0; index < G_N_ELEMENTS(properties); index++)
        rd_kafka_conf_set(settings, properties[index][0], properties[index][1], NULL, 0);
    return rd_kafka_new(type, settings, NULL, 0);
}

static long send_lines(const char *address, const char *topic, const char *path) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return -1;
    rd_kafka_t *producer = new_client(RD_KAFKA_PRODUCER, address);
    long sent = 0;
    for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1, sent++) {
        g_autoptr(GString) message = g_string_new_len(line, end - line);
        g_string_replace(message, "\\n", "\n", 0);
        while (rd_kafka_producev(
                   producer, RD_KAFKA_V_TOPIC(topic), RD_KAFKA_V_VALUE(message->str, message->len),
                   RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_END) == RD_KAFKA_RESP_ERR__QUEUE_FULL)
            rd_kafka_poll(producer, 10);
    }
    bool failed = rd_kafka_flush(producer, PATIENCE_MILLISECONDS);
    rd_kafka_destroy(producer);
    return failed ? -1 : sent;
}

static long committed(const char *address, const char *topic) {
    rd_kafka_t *consumer = new_client(RD_KAFKA_CONSUMER, address);
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(PARTITIONS);
    rd_kafka_topic_partition_list_add_range(list, topic, 0, PARTITIONS - 1);
    long sum = rd_kafka_committed(consumer, list, PATIENCE_MILLISECONDS) ? -1 : 0;
    for (int partition = 0; partition < PARTITIONS; partition++)
        sum += MAX(0, list->elems[partition].offset);
    rd_kafka_topic_partition_list_destroy(list);
    rd_kafka_destroy(consumer);
    return sum;
}

static int number(const char *text) {
    return (int)g_ascii_strtoll(text, NULL, 10);
}

static long obey(rd_kafka_mock_cluster_t *mock, const char *address, char **words) {
    if (!strcmp(words[0], "create"))
        return rd_kafka_mock_topic_create(mock, words[1], number(words[2]), 1);
    if (!strcmp(words[0], "fail")) {
        for (int count = number(words[3]); count; count--)
            rd_kafka_mock_push_request_errors(mock, (int16_t)number(words[1]), 1, number(words[2]));
        return 0;
    }
    if (!strcmp(words[0], "send"))
        return send_lines(address, words[1], words[2]);
    if (!strcmp(words[0], "committed"))
        return committed(address, words[1]);
    return strcmp(words[0], "up") ? rd_kafka_mock_broker_set_down(mock, 1)
                                  : rd_kafka_mock_broker_set_up(mock, 1);
}

int main(int count, char **arguments) {
    rd_kafka_t *host = count > 1 ? NULL : new_client(RD_KAFKA_PRODUCER, "");
    rd_kafka_mock_cluster_t *mock = host ? rd_kafka_mock_cluster_new(host, 1) : NULL;
    const char *address = mock ? rd_kafka_mock_cluster_bootstraps(mock) : arguments[1];
    puts(address);
    for (char line[4096]; !fflush(stdout) && fgets(line, sizeof line, stdin);) {
        g_auto(GStrv) words = g_strsplit(g_strchomp(line), " ", 4);
        printf("%ld\n", obey(mock, address, words));
    }
    if (mock) {
        rd_kafka_mock_cluster_destroy(mock);
        rd_kafka_destroy(host);
    }
    return 0;
}

#else

int main(void) {
    return puts("none") < 0;
}

#endif
