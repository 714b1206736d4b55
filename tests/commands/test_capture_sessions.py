"""Requests are joined to the handset that held the tunnel or the address, or to none."""

from dataclasses import replace

import packets
import pytest
from captures import AGENT, CLIENT, CLIENT_6, ONE, TWO, capture, extract, get, joins
from network import START, Network
from signalling import PROTOCOLS, Gtpv1, Gtpv2, Pfcp, Radius, tbcd, v1, v2
from support import needs_pcap, tacit

pytestmark = needs_pcap

every_protocol = pytest.mark.parametrize("kind", PROTOCOLS)
tunnelled_protocols = pytest.mark.parametrize("kind", [Gtpv1, Gtpv2, Pfcp])


def test_the_builders_spell_imeis_as_the_specifications_do():
    assert v2(75, tbcd(ONE[:14])) == bytes.fromhex("4b 00 07 00 53 21 43 10 21 43 65")
    assert v1(154, tbcd(ONE)) == bytes.fromhex("9a 00 08 53 21 43 10 21 43 65 70")


@every_protocol
@pytest.mark.parametrize("gateway", ["192.0.2.1", "2001:db8:a::1"])
def test_both_families_inside_and_outside(kind, gateway):
    session = kind(ONE, CLIENT, CLIENT_6, gateway=gateway)
    sent = [get("four"), get("six", "2001:db8:1:1:aaaa::2"), get("next prefix", "2001:db8:1:2::1")]
    result = extract(session.create() + [session.uplink(each) for each in sent] + [get("plain")])
    assert joins(result) == [("four", ONE), ("six", ONE), ("plain", ONE)]
    assert {(row["cell"], row["user_agent"]) for row in result.rows} == {(session.cell_text, AGENT)}
    assert "joined 3 of 4 requests (75.0%)" in result.err


@every_protocol
@pytest.mark.parametrize("imei", [ONE[:14], ONE[:14] + "0", "012345011234569"])
def test_imeis_keep_their_digits(kind, imei):
    assert joins(extract([*kind(imei, CLIENT).create(), get("a")])) == [("a", imei)]


@every_protocol
def test_a_session_holds_only_between_its_start_and_stop(kind):
    session = kind(ONE, CLIENT)
    early, during, late = (session.uplink(get(host)) for host in ("early", "during", "late"))
    result = extract([early, *session.create(), during, *session.delete(), late])
    assert joins(result) == [("during", ONE)]
    assert "skipped 2 requests: no open session" in result.err


@tunnelled_protocols
def test_refusals_change_nothing(kind):
    held, refused = kind(ONE, CLIENT), kind(TWO, CLIENT)
    sent = refused.create(False) + [get("a")] + held.create() + refused.create(False) + held.delete(False)
    assert joins(extract([*sent, held.uplink(get("b"))])) == [("b", ONE)]


@every_protocol
@pytest.mark.parametrize("successor", PROTOCOLS)
@pytest.mark.parametrize("stop_is_lost", [False, True])
def test_reuse_of_an_address_and_a_tunnel(kind, successor, stop_is_lost):
    old, new = kind(ONE, CLIENT), successor(TWO, CLIENT)
    sent = [*old.create(), old.uplink(get("a")), *([] if stop_is_lost else old.delete())]
    sent += [*new.create(), new.uplink(get("b")), get("c"), *new.delete(), get("d")]
    assert joins(extract(sent)) == [("a", ONE), ("b", TWO), ("c", TWO)]


@every_protocol
def test_a_late_stop_leaves_the_next_holder_alone(kind):
    old, new = kind(ONE, CLIENT), kind(TWO, CLIENT, teid=5, control=6)
    assert joins(extract([*old.create(), *new.create(), *old.delete(), get("a")])) == [("a", TWO)]


@every_protocol
def test_a_successor_without_an_imei_is_not_the_old_handset(kind):
    old, new = kind(ONE, CLIENT), kind("", CLIENT)
    result = extract([*old.create(), *new.create(), new.uplink(get("a"))])
    assert not result.rows and "signalling holds no IMEI" in result.err


@tunnelled_protocols
def test_a_response_without_its_request_frees_the_address(kind):
    old, new = kind(ONE, CLIENT), kind(TWO, CLIENT)
    assert not extract([*old.create(), new.create()[1], new.uplink(get("a")), get("b")]).rows


@tunnelled_protocols
def test_overlapping_pools_join_by_tunnel_only(kind):
    one, two = kind(ONE, CLIENT), kind(TWO, CLIENT, teid=5, control=6, apn="work")
    result = extract([*one.create(), *two.create(), one.uplink(get("a")), two.uplink(get("b")), get("c")])
    assert joins(result) == [("a", ONE), ("b", TWO)]
    assert "skipped 1 request: the address is ambiguous" in result.err


@tunnelled_protocols
def test_two_gateways_give_out_the_same_ids(kind):
    one, two = kind(ONE, CLIENT), kind(TWO, CLIENT, gateway="192.0.2.2")
    first, second = one.create(), two.create()
    sent = [first[0], second[0], second[1], first[1], one.uplink(get("a")), two.uplink(get("b"))]
    assert joins(extract(sent)) == [("a", ONE), ("b", TWO)]


def test_gateways_behind_one_radius_proxy_give_out_the_same_session_id():
    one, two = Radius(ONE, CLIENT, name="north"), Radius(TWO, "10.0.0.2", name="south")
    sent = [*one.create(), *two.create(), get("a"), get("b", "10.0.0.2")]
    assert joins(extract(sent)) == [("a", ONE), ("b", TWO)]


def test_a_borrowed_address_or_an_unknown_tunnel_does_not_join():
    one, other = Gtpv2(ONE, CLIENT), Radius(TWO, "10.0.0.2")
    sent = one.create() + other.create() + Radius(ONE, CLIENT, control=9).create()
    result = extract([*sent, one.uplink(get("a", "10.0.0.2")), replace(one, teid=99).uplink(get("b"))])
    assert not result.rows
    assert "not that of the tunnel's session" in result.err and "no open session has the tunnel" in result.err


def test_radius_names_the_handset_of_a_tunnel():
    tunnel = Pfcp("", CLIENT)
    named = Radius(ONE, CLIENT).create()
    assert joins(extract([*named, tunnel.uplink(get("a"))])) == [("a", ONE)]
    assert joins(extract([*named, *tunnel.create(), tunnel.uplink(get("a"))])) == [("a", ONE)]


@every_protocol
def test_a_handover_changes_the_cell_and_may_change_the_tunnel(kind):
    before = kind(ONE, CLIENT)
    after = replace(before, cell=8, teid=0x101)
    result = extract([*before.create(), before.uplink(get("a")), *after.move(), after.uplink(get("b"))])
    assert [(row["imei"], row["cell"]) for row in result.rows] == [
        (ONE, before.cell_text),
        (ONE, after.cell_text),
    ]


def test_a_session_keeps_its_first_tunnel_and_its_latest():
    moves = [Gtpv2(ONE, CLIENT, teid=teid) for teid in range(1, 200)]
    sent = moves[0].create() + [packet for each in moves[1:] for packet in each.move()]
    sent += [moves[place].uplink(get(str(place))) for place in (0, 1, 190, 198)]
    assert joins(extract(sent)) == [("0", ONE), ("190", ONE), ("198", ONE)]


def test_a_crowd_on_one_address_is_bounded_and_joins_by_tunnel():
    crowd = [Gtpv2(f"{ONE[:8]}{n:06}", CLIENT, teid=n + 1, control=n + 1, apn=f"a{n}") for n in range(100)]
    sent = [packet for each in crowd for packet in each.create()]
    result = extract([*sent, *(each.uplink(get(each.imei)) for each in crowd), get("plain")])
    assert joins(result) == [(each.imei, each.imei) for each in crowd] and "evicted 36" in result.err


def test_a_new_serving_gateway_keeps_the_handset():
    old = Gtpv2(ONE, CLIENT, imsi="001010000000001")
    new = replace(old, imei="", gateway="192.0.2.2")
    sent = [*old.create(), old.uplink(get("a")), *new.create(relocation=True), *old.delete()]
    assert joins(extract([*sent, new.uplink(get("b")), get("c")])) == [("a", ONE), ("b", ONE), ("c", ONE)]


def test_a_second_connection_shares_the_control_id_and_ends_alone():
    first = Gtpv2(ONE, CLIENT)
    second = Gtpv2("", "10.9.0.1", teid=5, apn="ims", bearer=6)
    sent = [*first.create(), *second.create(target=first.control), second.uplink(get("a", "10.9.0.1"))]
    sent += [*second.delete(), second.uplink(get("b", "10.9.0.1")), first.uplink(get("c"))]
    assert joins(extract(sent)) == [("a", ONE), ("c", ONE)]


def test_a_piggybacked_message_is_read():
    one, two = Gtpv2(ONE, CLIENT), Gtpv2(TWO, "10.0.0.2", teid=5, control=6)
    first, second = one.create(), two.create()
    both = b"\x58" + first[1][29:] + second[1][28:]
    sent = [first[0], second[0], packets.udp(one.gateway, one.peer, packets.GTP_C, both)]
    assert joins(extract([*sent, get("a"), get("b", "10.0.0.2")])) == [("a", ONE), ("b", TWO)]


def test_an_interim_update_opens_a_session():
    assert joins(extract([*Radius(ONE, CLIENT).move(), get("a")])) == [("a", ONE)]


def test_signalling_that_a_subscriber_sends_is_not_believed():
    session = Gtpv2(ONE, CLIENT)
    inner = session.uplink(Radius(TWO, CLIENT).create()[0])
    assert joins(extract([*session.create(), inner, get("a")])) == [("a", ONE)]


@every_protocol
def test_the_session_table(kind):
    first, second = kind(ONE, CLIENT, CLIENT_6), kind(TWO, CLIENT)
    created = first.create()
    sent = created + created + first.delete() + second.create()
    rows = extract(sent, "--sessions").rows
    assert [(row["address"], row["imei"], bool(row["end"])) for row in rows] == [
        (CLIENT, ONE, True),
        ("2001:db8:1:1::/64", ONE, True),
        (CLIENT, TWO, False),
    ]
    assert rows[0]["start"] == f"2026-01-01T00:00:00.{len(created) - 1}00000Z"
    assert {(row["apn"], row["protocol"]) for row in rows} == {("internet", kind.__name__.lower())}


def test_a_full_table_evicts_idle_sessions_and_says_so():
    busy = Radius(ONE, CLIENT)
    sent = busy.create()
    for number in range(4000):
        sent += Radius(TWO, f"10.1.{number // 250}.{number % 250 + 1}", control=10000 + number).create()
        sent += [get(f"busy{number}")] if number % 400 == 0 else []
    result = extract([*sent, get("idle", "10.1.0.1")], "--memory", "1M")
    assert [imei for _, imei in joins(result)] == [ONE] * 10
    assert "evicted" in result.err and "the session table is full" in result.err


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_request_of_a_simulated_network_joins_across_rotated_files(seed, tmp_path):
    network = Network(seed, concurrent=120)
    frames = list(network.frames(800))
    for part, first in enumerate(range(0, len(frames), 499)):
        (tmp_path / f"gn.pcap{part}").write_bytes(packets.pcap(frames[first : first + 499]))
    result = tacit("extract", tmp_path, "--strict")
    assert len(result.rows) == len(network.truth)
    assert {
        row["host"]: (row["imei"][:14], row["cell"], row["user_agent"]) for row in result.rows
    } == network.truth
    assert result.err.count("\n") == 1 and "800 sessions" in result.err and "(100.0%)" in result.err


@pytest.mark.parametrize(("shift", "joined", "warning"), [(-60, 0, "before"), (7200, 1, "after")])
def test_files_that_do_not_follow_on_get_a_warning(shift, joined, warning, tmp_path):
    (tmp_path / "1").write_bytes(capture(Radius(ONE, CLIENT).create()))
    (tmp_path / "2").write_bytes(capture([get("a")], START + shift * 10**6))
    result = tacit("extract", tmp_path)
    assert len(result.rows) == joined and f"starts {abs(shift)} s {warning} the previous file" in result.err
