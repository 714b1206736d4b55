"""A session is its subscriber's, across protocols, bearers and handovers, in the time that messages state."""

import struct
from dataclasses import replace
from itertools import permutations

import packets
import pytest
from captures import CLIENT, ONE, TWO, capture, extract, extract_at, get, joins
from histories import Histories
from network import START
from signalling import NETWORK, PROTOCOLS, Gtpv1, Gtpv2, Pfcp, Radius, pfcp, u32, v1, v2, vendor
from support import SHARED, needs_pcap, needs_shared, tacit

pytestmark = needs_pcap

IMSI, OTHER_IMSI = "001010000000001", "001010000000002"
A, B = Radius(ONE, CLIENT, imsi=IMSI, control=1), Radius(TWO, CLIENT, imsi=OTHER_IMSI, control=2)
S5 = Gtpv2(ONE, CLIENT, imsi=IMSI, interface="s5")
EPOCH = START // 10**6
tunnelled_protocols = pytest.mark.parametrize("kind", [Gtpv1, Gtpv2, Pfcp])


def joined(histories):
    result = tacit("extract", "-", stdin=packets.pcap(histories.frames(subscribers=30, connections=6)))
    assert len(result.rows) == len(dict(joins(result)))
    return dict(joins(result))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("late", "repeated"), [(0, 0), (0.2, 0.2)])
def test_with_no_message_lost_every_request_is_joined(seed, late, repeated):
    histories = Histories(seed, late=late, repeated=repeated)
    assert joined(histories) == histories.truth


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("lost", [0.05, 0.3])
def test_no_request_gets_a_wrong_imei(seed, lost):
    histories = Histories(seed, lost=lost, late=0.2, repeated=0.2)
    found = joined(histories)
    assert found.items() <= histories.truth.items()
    assert len(found) > (1 - 3 * lost) * len(histories.truth)


def dated_by_delay(second, delay):
    return {"delay": delay}


def dated_by_a_wrong_clock(second, delay):
    return {"timestamp": EPOCH - 7200 + second}


def dated_only_when_late(second, delay):
    return {"timestamp": EPOCH + second} if delay else {}


def stamped_when_sent(second, delay):
    return {"timestamp": EPOCH + second + delay, "delay": delay}


@pytest.mark.parametrize(
    "date", [dated_by_delay, dated_by_a_wrong_clock, dated_only_when_late, stamped_when_sent]
)
def test_buffered_and_repeated_accounting_happens_when_it_says(date):
    def account(record, status, second, delay):
        return second + delay, record.account(status, **date(second, delay))

    moments = [account(A, 1, 0, 0), (5, [get("a")]), (15, [get("nobody")]), (25, [get("b")])]
    moments += [account(B, 1, 20, 500), account(A, 2, 10, 511), account(A, 1, 0, 530), (540, [get("c")])]
    assert joins(extract_at(moments)) == [("a", ONE), ("b", TWO), ("c", TWO)]
    rows = extract_at(moments, "--sessions").rows
    assert [(row["imei"], row["start"][14:19], row["end"][14:19]) for row in rows] == [
        (ONE, "00:00", "00:10"),
        (TWO, "00:20", ""),
    ]


@pytest.mark.parametrize("status", [1, 3])
@pytest.mark.parametrize("seconds", [3, 1000])
def test_an_undated_message_of_a_stopped_session_leaves_the_next_holder_alone(status, seconds):
    moments = [(0, A.create()), (1, A.delete()), (2, B.create()), (seconds, [*A.account(status), get("b")])]
    assert joins(extract_at(moments)) == [("b", TWO)]


def test_a_delay_of_decades_is_not_believed():
    assert joins(extract([*A.create(), *B.account(1, delay=EPOCH), get("b")])) == [("b", TWO)]


def test_late_accounting_is_waited_for_across_files_and_counted_when_it_cannot_be(tmp_path):
    (tmp_path / "1").write_bytes(capture([*A.create(), get("b")], step=25 * 10**6))
    late = [*A.account(2, delay=60), *B.account(1, delay=50), get("c")]
    (tmp_path / "2").write_bytes(capture(late, START + 70 * 10**6))
    assert joins(tacit("extract", tmp_path)) == [("b", TWO), ("c", TWO)]
    assert "misplaced 2 accounting messages" in tacit("learn", tmp_path).err


@pytest.mark.parametrize("status", [2, 3])
def test_a_sessions_duration_dates_the_start_that_was_missed(status):
    moments = [(0, A.create()), (5, [get("a")]), (30, [get("unsure")]), (60, B.account(status, duration=40))]
    assert joins(extract_at(moments)) == [("a", ONE)]
    assert joins(extract_at(moments[1:])) == [("unsure", TWO)]


@pytest.mark.parametrize("status", [7, 8])
@pytest.mark.parametrize("name", ["", "north"])
def test_accounting_on_or_off_ends_that_gateways_sessions(status, name):
    own, other = replace(A, name=name), Radius(TWO, "10.0.0.2", gateway="192.0.2.2")
    sent = [*S5.create(), *own.create(), *other.create(), *Radius("", name=name).account(status)]
    assert joins(extract([*sent, get("a"), get("b", "10.0.0.2")])) == [("b", TWO)]


def echo(kind, counter):
    body = {
        Gtpv1: struct.pack(">BBHII", 0x32, 2, 6, 0, 0) + v1(14, bytes([counter % 256])),
        Gtpv2: struct.pack(">BBHI", 0x40, 2, 9, 0) + v2(3, bytes([counter % 256])),
        Pfcp: struct.pack(">BBHI", 0x20, 2, 12, 0) + pfcp(96, u32(counter)),
    }[kind]
    return packets.udp(S5.gateway, S5.peer, packets.PFCP if kind is Pfcp else packets.GTP_C, body)


@tunnelled_protocols
def test_a_gateway_that_restarted_has_no_sessions(kind):
    sent = [echo(kind, 255), *kind(ONE, CLIENT).create(), echo(kind, 255), echo(kind, 254), get("a")]
    assert joins(extract([*sent, echo(kind, 256), get("b")], "--strict")) == [("a", ONE)]


@pytest.mark.parametrize("first", PROTOCOLS)
@pytest.mark.parametrize("later", PROTOCOLS)
def test_a_later_message_need_not_repeat_the_imei_of_its_subscriber(first, later):
    named, nameless = first(ONE, CLIENT, imsi=IMSI), later("", CLIENT, imsi=IMSI, teid=5, control=6)
    moments = [(0, [*named.create(), get("a")]), (60, [*nameless.create(), nameless.uplink(get("b"))])]
    assert joins(extract_at(moments)) == [("a", ONE), ("b", ONE)]
    stranger = replace(nameless, imsi=OTHER_IMSI)
    assert joins(extract_at([moments[0], (60, [*stranger.create(), get("b")])])) == [("a", ONE)]
    assert joins(extract_at([moments[0], (9, named.delete()), moments[1]])) == [("a", ONE)]


@pytest.mark.parametrize("first", [A, S5], ids=["radius", "s5"])
def test_a_dedicated_bearers_stop_ends_only_the_bearer(first):
    bearer = replace(A, imei="", control=9)
    moments = [(0, first.create()), (60, bearer.create()), (90, [*bearer.delete(), get("a")])]
    assert joins(extract_at(moments)) == [("a", ONE)]
    assert not extract_at([*moments[:2], (90, [*bearer.account(2, vendor(11, b"\xff")), get("a")])]).rows


def test_a_secondary_context_outlives_its_primary():
    session = Gtpv1(ONE, CLIENT)
    sent = [*session.create(), *session.add_bearer(9), *session.drop_bearer(5), get("a")]
    assert joins(extract([*sent, *session.drop_bearer(6), get("b")])) == [("a", ONE)]


@pytest.mark.parametrize(("ended", "silent"), [*permutations([Gtpv2, Pfcp, Radius], 2), (Gtpv1, Radius)])
def test_an_end_in_one_protocol_ends_the_session_in_all(ended, silent):
    one, other = ended(ONE, CLIENT, imsi=IMSI), silent(ONE, CLIENT, imsi=IMSI, teid=5, control=6)
    sent = [*one.create(), *other.create(), get("a"), *one.delete(), get("b")]
    assert joins(extract([*sent, *other.move(), get("c")])) == [("a", ONE), ("c", ONE)]


@pytest.mark.parametrize("seen", [0, 1])
@pytest.mark.parametrize("end", [Gtpv2.delete, Gtpv2.release])
def test_either_half_of_a_deletion_is_enough(end, seen):
    assert not extract([*S5.create(), end(S5)[seen], get("a")]).rows
    assert extract([*S5.create(), S5.drop_bearer()[seen], get("a")]).rows


@pytest.mark.parametrize(
    "seen", [S5, Gtpv2(ONE, CLIENT, gateway="192.0.2.9", anchor=(S5.gateway, S5.control))]
)
def test_a_session_moves_from_4g_to_3g(seen):
    on_3g = Gtpv1("", teid=70, node="192.0.2.201", radio=1)
    sent = [
        *seen.create(),
        *on_3g.move(),
        *(seen.delete() if seen.anchor else []),
        on_3g.uplink(get("a")),
        get("b"),
    ]
    result = extract([*sent, *on_3g.delete(), get("c")], "--radio", "radio")
    assert joins(result) == [("a", ONE), ("b", ONE)]
    assert {(row["cell"], row["radio"]) for row in result.rows} == {(on_3g.cell_text, "3G")}


@pytest.mark.parametrize("control", [S5.control, 6])
def test_a_session_moves_to_wifi(control):
    on_4g = replace(S5, radio=6)
    wifi = replace(S5, imei="", interface="s2b", node="192.0.2.201", teid=5, control=control, radio=3, cell=0)
    sent = [*on_4g.create(), get("a"), *wifi.create(relocation=True), *on_4g.release(cause=4), get("b")]
    rows = extract([*sent, *wifi.delete(), get("c")], "--radio", "radio").rows
    assert [(row["imei"], row["cell"], row["radio"]) for row in rows] == [
        (ONE, S5.cell_text, "4G"),
        (ONE, "", ""),
    ]


@pytest.mark.parametrize("cause", [2, 3])
def test_pfcp_causes_that_accept(cause):
    session = Pfcp(ONE, CLIENT, cause=cause)
    assert joins(extract([*session.create(), get("a"), *session.delete(), get("b")])) == [("a", ONE)]


@pytest.mark.parametrize("naming", [A, S5], ids=["radius", "s5"])
@pytest.mark.parametrize("imsi", ["", IMSI])
def test_a_network_instance_need_not_be_the_apn(naming, imsi):
    user_plane = Pfcp("", CLIENT, imsi=imsi, instance="vrf-7", gateway="192.0.2.3")
    sent = [*user_plane.create(), *naming.create(), user_plane.uplink(get("a")), get("b")]
    assert joins(extract(sent)) == [("a", ONE), ("b", ONE)]


@tunnelled_protocols
def test_repeated_exchanges_leave_the_next_holder_alone(kind):
    old, new = kind(ONE, CLIENT), kind(TWO, CLIENT)
    whole = old.create() + old.delete()
    assert joins(extract([*whole, *new.create(), *whole, get("b")])) == [("b", TWO)]


@tunnelled_protocols
def test_a_response_may_be_late_or_overtake_its_request(kind):
    request, response = kind(ONE, CLIENT).create()
    assert joins(extract([request, get("a"), response])) == [("a", ONE)]
    assert joins(extract([response, request, get("a")])) == [("a", ONE)]


def test_packets_out_of_the_order_of_their_times():
    moments = [(0, A.create()), (25, [get("b")]), (20, B.create()), (10, A.delete()), (5, [get("a")])]
    assert joins(extract_at(moments)) == [("b", TWO), ("a", ONE)]


def test_an_unanswered_request_for_an_address_casts_doubt_on_its_holder():
    sent = [*A.create(), get("a"), Pfcp(TWO, CLIENT).create()[0], get("b")]
    assert joins(extract(sent)) == [("a", ONE)]
    assert tacit("learn", "-", stdin=capture(sent)).rows[0]["records"] == "1"


@pytest.mark.parametrize("location", [b"\x87", b"\x89" + NETWORK + b"\0\0\x09"], ids=["ncgi", "tai and ncgi"])
@pytest.mark.parametrize("first", [0x01, 0xF1])
def test_an_nr_cell_follows_four_spare_bits(location, first):
    start = replace(A, cell=0).account(
        1, vendor(22, location + NETWORK + bytes([first, 0x23, 0x45, 0x67, 0x89]))
    )
    assert extract([*start, get("a")]).rows[0]["cell"] == f"001-01-{0x123456789}"


CASE_A, CASE_B = "3512340112345601", "8677001165432101"
CASES = {
    "radius-resent": [CASE_B] * 2,
    "radius-buffered": [CASE_B],
    "radius-off": [],
    "dedicated-bearer": [CASE_A] * 3,
    "wifi-handover": [CASE_A] * 2,
    "lone-interim": [CASE_A] * 2,
    "gtpv2-to-gtpv1": [CASE_A],
    "pfcp-cause-2": [],
    "pfcp-cause-3": [CASE_A],
    "vrf-radius": [CASE_A],
    "vrf-s5": [CASE_A],
    **{f"sip-after-{name}": [CASE_A] for name in ("keepalive", "response")},
    **{f"mirror-{name}": [CASE_A] for name in ("erspan-ip", "pseudowire", "vxlan-8472")},
}


@needs_shared
@pytest.mark.parametrize("name", CASES)
def test_shared_cases(name):
    rows = tacit("extract", SHARED / f"cases/captures/{name}.pcap").rows
    assert [row["imei"][:14] for row in rows] == [imei[:14] for imei in CASES[name]]
    assert all(row["user_agent"] != "Someone-Else" for row in rows)
